package alert

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/explain"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/words"
)

const (
	maxCauses, maxCauseBytes = 3, 300
	// causeTimeout is the longest that an explanation, and then the groups, hold up a call.
	causeTimeout = 10 * time.Second
	// explainFor is how long after firing a call is worth an explanation, which reads every
	// letter. Later tries and reminders have the groups.
	explainFor = time.Minute
)

// causeFinder says what an alert's letters have in common. It does so for each call, and
// not when the alert fires, so that the store holds no further copy of their values.
type causeFinder struct {
	explainer explain.Explainer
	// turn lets one explanation run at a time. An outage can fire hundreds of alerts at once.
	turn *semaphore.Weighted
}

// find returns nothing if it fails: the alert matters more than its causes.
func (f causeFinder) find(ctx context.Context, route *catalog.Route, a *dlqv1.Alert) (lines []string) {
	filter := lettersOf(a)
	if filter == nil || a.GetResolveTime() != nil {
		return nil
	}
	if time.Since(a.GetFireTime().AsTime()) < explainFor {
		lines = f.segments(ctx, route, filter)
	}
	if len(lines) == 0 {
		lines = f.groups(ctx, route, filter)
	}
	for i, line := range lines {
		lines[i] = envelope.Text(strings.Join(strings.Fields(line), " "), maxCauseBytes)
	}
	return lines
}

// segments returns only proven causes.
func (f causeFinder) segments(ctx context.Context, route *catalog.Route, filter *dlqv1.Filter) (lines []string) {
	ctx, cancel := context.WithTimeout(ctx, causeTimeout)
	defer cancel()
	if f.turn.Acquire(ctx, 1) != nil {
		return nil
	}
	defer f.turn.Release(1)
	found, err := f.explainer.Explain(ctx, route, filter)
	if err != nil || found.GetBaseline() == 0 {
		return nil
	}
	for _, segment := range found.GetSegments()[:min(len(found.GetSegments()), maxCauses)] {
		lines = append(lines, fmt.Sprintf("%s: %s (%s of letters, %s of healthy messages)", words.Count(segment.GetCount(), "letter"),
			segment.GetSummary(), words.Percent(segment.GetShare()), words.Percent(segment.GetBaselineShare())))
	}
	return lines
}

func (f causeFinder) groups(ctx context.Context, route *catalog.Route, filter *dlqv1.Filter) (lines []string) {
	ctx, cancel := context.WithTimeout(ctx, causeTimeout)
	defer cancel()
	selection, err := search.Select(f.explainer.Store, []*catalog.Route{route}, filter, explain.FailedStates, "")
	if err != nil {
		return nil
	}
	groups, _, err := selection.Groups(ctx, 0, maxCauses)
	if err != nil {
		return nil
	}
	for _, g := range groups {
		parts := []string{words.Count(g.GetCount(), "letter"), words.Enum(g.GetReason()), g.GetErrorType(), g.GetPath(), g.GetPattern()}
		lines = append(lines, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "))
	}
	return lines
}
