// Package schematrial says what a new schema would make of a route's letters and of its
// healthy messages. It changes nothing.
package schematrial

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/healthy"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	listedViolations = 20
	// countedViolations bounds the different violations in memory. Their paths can hold ids.
	countedViolations = 10_000
)

// Run tries the request's schema.
func Run(ctx context.Context, letters *store.Store, samples *healthy.Samples, route *catalog.Route, request *dlqv1.TestSchemaRequest,
) (*dlqv1.TestSchemaResponse, error) {
	proposed, err := route.Inspector.WithSchema(request.GetSchema(), request.GetFiles())
	if err != nil {
		return nil, problem.Field("schema", "%v", err)
	}
	selection, err := search.Select(letters, []*catalog.Route{route}, request.GetFilter(), search.UnsettledStates, "")
	if err != nil {
		return nil, err
	}
	items, err := selection.Items(ctx)
	if err != nil {
		return nil, err
	}
	stored := newTrial(route.Inspector, proposed)
	stored.outcome.Unreadable = selection.Unreadable()
	err = search.ReadItems(ctx, letters, items, runtime.GOMAXPROCS(0), func(id int64, content *dlqv1.Letter) {
		if content.GetMessage().GetBody() == nil && content.GetPayloadState() != dlqv1.PayloadState_PAYLOAD_STATE_NULL {
			stored.addUnreadable()
			return
		}
		stored.add(ctx, content.GetMessage(), id)
	})
	if err != nil {
		return nil, err
	}
	baseline, err := samples.Baseline(ctx, letters, route)
	if err != nil {
		return nil, err
	}
	passing := newTrial(route.Inspector, proposed)
	for _, m := range baseline.Messages {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		passing.add(ctx, m, 0)
	}
	return &dlqv1.TestSchemaResponse{Letters: stored.result(), Healthy: passing.result()}, nil
}

// trial counts the outcomes of some messages. It is safe for concurrent use.
type trial struct {
	today, proposed *payload.Inspector

	mu      sync.Mutex
	outcome *dlqv1.SchemaOutcome
	broken  map[rule]*breaches
}

type rule struct{ path, message string }

// breaches counts the messages that break a rule. letter is the oldest of them, or zero.
type breaches struct{ count, letter int64 }

func newTrial(today, proposed *payload.Inspector) *trial {
	return &trial{today: today, proposed: proposed, outcome: &dlqv1.SchemaOutcome{}, broken: map[rule]*breaches{}}
}

func (t *trial) addUnreadable() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outcome.Unreadable++
}

func (t *trial) add(ctx context.Context, m *dlqv1.Message, letter int64) {
	exam := t.proposed.Examine(ctx, m)
	if exam.Unavailable != nil {
		t.addUnreadable()
		return
	}
	validToday := t.today.Examine(ctx, m).Invalid == dlqv1.Reason_REASON_UNSPECIFIED
	t.mu.Lock()
	defer t.mu.Unlock()
	if exam.Invalid == dlqv1.Reason_REASON_UNSPECIFIED {
		t.outcome.Valid++
		if !validToday {
			t.outcome.NewlyValid++
		}
		return
	}
	t.outcome.Invalid++
	if validToday {
		t.outcome.NewlyInvalid++
	}
	rules := map[rule]bool{}
	for _, violation := range exam.Violations {
		rules[rule{anyIndex(violation.GetPath()), violation.GetMessage()}] = true
	}
	for r := range rules {
		if b := t.broken[r]; b != nil {
			b.count, b.letter = b.count+1, min(b.letter, letter)
		} else if len(t.broken) < countedViolations {
			t.broken[r] = &breaches{1, letter}
		}
	}
}

func anyIndex(pointer string) string {
	steps := strings.Split(pointer, "/")
	for i, step := range steps {
		if step != "" && strings.Trim(step, "0123456789") == "" {
			steps[i] = "*"
		}
	}
	return strings.Join(steps, "/")
}

func (t *trial) result() *dlqv1.SchemaOutcome {
	t.outcome.Total = t.outcome.GetValid() + t.outcome.GetInvalid() + t.outcome.GetUnreadable()
	rules := slices.SortedFunc(maps.Keys(t.broken), func(a, b rule) int {
		return cmp.Or(cmp.Compare(t.broken[b].count, t.broken[a].count), cmp.Compare(a.path, b.path), cmp.Compare(a.message, b.message))
	})
	for _, r := range rules[:min(len(rules), listedViolations)] {
		counted := &dlqv1.ViolationCount{Path: r.path, Message: r.message, Count: t.broken[r].count}
		if letter := t.broken[r].letter; letter != 0 {
			counted.LetterId = strconv.FormatInt(letter, 10)
		}
		t.outcome.Violations = append(t.outcome.Violations, counted)
	}
	return t.outcome
}
