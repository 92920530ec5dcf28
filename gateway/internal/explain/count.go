package explain

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	stats "github.com/dlq-gateway/dlq/policy/explain"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// counter counts segments exactly, over every letter.
type counter struct {
	tallies []*tally

	mu                                sync.Mutex
	letters, undecodable, unexplained int64
}

// tally is the count of one segment.
type tally struct {
	stats.Segment
	program  *expr.Program
	filter   *dlqv1.Filter
	isShared bool

	count int64
	first failure
}

// failure is when a letter first failed, as far as its content tells.
type failure struct {
	time   policy.Instant
	letter int64
}

func (f failure) before(other failure) bool {
	return cmp.Or(cmp.Compare(f.time, other.time), cmp.Compare(f.letter, other.letter)) < 0
}

func newCounter(filter *dlqv1.Filter, segments, shared []stats.Segment) (*counter, error) {
	c := &counter{}
	for i, segment := range slices.Concat(segments, shared) {
		t := &tally{Segment: segment, filter: proto.CloneOf(filter), isShared: i >= len(segments)}
		var err error
		t.program, err = expr.CompileCondition(segment.Where())
		if err != nil {
			// Its paths are too long or too deep for an expression.
			continue
		}
		where, err := narrow(filter.GetWhere(), segment.Where())
		if err != nil {
			return nil, err
		}
		t.filter.All, t.filter.Where = false, &where
		c.tallies = append(c.tallies, t)
	}
	return c, nil
}

// narrow joins a caller's expression, which can be empty, to a segment's.
func narrow(where, further string) (string, error) {
	if where == "" {
		return further, nil
	}
	// A comment at the end of the caller's needs a line break after it.
	for _, ending := range []string{"", "\n"} {
		both := "(" + where + ending + ") && " + further
		if _, err := expr.CompileCondition(both); err == nil {
			return both, nil
		}
	}
	return "", problem.Field("filter.where", "leaves no room for a segment's conditions; shorten it")
}

func (t *tally) selects(look payload.Look) bool {
	answer := t.Test(look.Input())
	if answer == stats.AskCEL || answer == stats.Yes && look.Masked() {
		return look.Passes(t.program)
	}
	return answer == stats.Yes
}

// skimming returns an inspector that decodes no more of each payload than the segments test.
func (c *counter) skimming(inspector *payload.Inspector) *payload.Inspector {
	var fields []string
	for _, t := range c.tallies {
		names, ok := t.PayloadFields()
		if !ok {
			return inspector
		}
		fields = append(fields, names...)
	}
	return inspector.Skimming(fields)
}

func (c *counter) count(ctx context.Context, letters *store.Store, route *catalog.Route, items []store.Item) error {
	inspector := c.skimming(route.Inspector)
	err := search.ReadItems(ctx, letters, items, runtime.GOMAXPROCS(0), func(id int64, content *dlqv1.Letter) {
		failed := policy.At(cmp.Or(content.GetFirstFailureTime(), content.GetHistory()[0].GetTime()).AsTime())
		inspector.LookAt(ctx, asLetter(content), func(look payload.Look) {
			selected := make([]*tally, 0, 16)
			for _, t := range c.tallies {
				if t.selects(look) {
					selected = append(selected, t)
				}
			}
			c.add(selected, look.Decodes(), failure{failed, id})
		})
	})
	if err != nil {
		return err
	}
	return c.backdate(ctx, letters)
}

// backdate is for brokers that tell only of the last failure. That time is in a letter's row,
// and can be long before the gateway took the letter.
func (c *counter) backdate(ctx context.Context, letters *store.Store) error {
	for _, t := range c.tallies {
		row, err := letters.Letter(ctx, t.first.letter)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return err
		}
		if row.FailureTime != 0 {
			t.first.time = min(t.first.time, row.FailureTime)
		}
	}
	return nil
}

func (c *counter) add(selected []*tally, decodes bool, failed failure) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.letters++
	if !decodes {
		c.undecodable++
	}
	if len(selected) == 0 || selected[0].isShared {
		c.unexplained++
	}
	for _, t := range selected {
		t.count++
		if t.count == 1 || failed.before(t.first) {
			t.first = failed
		}
	}
}

func (c *counter) report(explanation *dlqv1.Explanation) {
	explanation.Letters, explanation.Unexplained = c.letters, c.unexplained
	explanation.Unreadable += c.undecodable
	slices.SortStableFunc(c.tallies, func(a, b *tally) int { return cmp.Compare(b.count, a.count) })
	for _, t := range c.tallies {
		segment := &dlqv1.Segment{
			Where: t.filter.GetWhere(), Filter: t.filter, Summary: t.Summary(), FirstFailureTime: t.first.time.Proto(),
			Count: t.count, Share: float64(t.count) / float64(c.letters), BaselineShare: t.BaselineShare,
		}
		switch {
		case t.count == 0:
		case !t.isShared:
			explanation.Segments = append(explanation.Segments, segment)
		case t.count == c.letters:
			explanation.Shared = append(explanation.Shared, segment)
		}
	}
}
