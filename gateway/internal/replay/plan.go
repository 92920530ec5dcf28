package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// previews is how many letters show what a patch does.
const previews = 3

// plan runs a job's checks over its selection, and changes nothing.
func (s *Service) plan(ctx context.Context, route *catalog.Route, job *store.Job, items []store.Item) (*dlqv1.Replay, error) {
	t := jobTerms(route, 0, job.Request)
	job.Tally = store.Tally{}
	reserved, going := reservations{}, map[int64]bool{}
	var notes warnings
	var shown []*dlqv1.PatchPreview
	notes.about(route, job.Request, nil)
	for len(items) > 0 {
		candidates, err := prepare(ctx, s.Store, route, t, items[:min(len(items), maxBatch)])
		if err != nil {
			return nil, err
		}
		items = items[len(candidates):]
		notes.about(route, job.Request, candidates)
		_, err = s.Store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
			if tx.Route.Paused {
				notes.add("The route is paused, and sends nothing until it is resumed.")
			}
			k := newChecks(tx, route, t, candidates, reserved)
			for _, c := range candidates {
				job.Tally[predict(k, c, going)]++
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, c := range candidates {
			if t.patch != "" && c.message != nil && len(shown) < previews {
				shown = append(shown, preview(ctx, route, c))
			}
		}
	}
	job.Warnings = notes
	planned := Describe(route, job)
	planned.Previews = shown
	return planned, nil
}

// predict says what a job would do with a candidate. going has the heads of keys
// that it would send.
func predict(k *checks, c *candidate, going map[int64]bool) store.Result {
	cause, _ := k.skip(c)
	if cause == dlqv1.Skip_SKIP_UNSPECIFIED {
		head := k.ahead(c.letter)
		if head == nil || going[head.ID] || !waitsForPerson(head) {
			if k.reserve(c.letter); head == nil && k.route.Holds() {
				going[c.Letter] = true
			}
			return store.Result{State: itemPending}
		}
		cause = dlqv1.Skip_SKIP_KEY_HELD
	}
	return store.Result{State: dlqv1.ItemState_ITEM_STATE_SKIPPED, Skip: cause}
}

func preview(ctx context.Context, route *catalog.Route, c *candidate) *dlqv1.PatchPreview {
	p := &dlqv1.PatchPreview{
		LetterId: strconv.FormatInt(c.Letter, 10), Before: route.Inspector.Render(ctx, c.stored),
		Violations: c.violations, Problem: c.details[dlqv1.Skip_SKIP_PATCH_FAILED],
	}
	if c.patched {
		p.After = route.Inspector.Render(ctx, c.message)
	} else if c.unchecked != nil {
		p.Problem = c.unchecked.Error()
	}
	return p
}

// warnings are what a person should know before a job runs, each said once.
type warnings []string

func (w *warnings) add(warning string) {
	if !slices.Contains(*w, warning) {
		*w = append(*w, warning)
	}
}

func (w *warnings) about(route *catalog.Route, request *dlqv1.CreateReplayRequest, candidates []*candidate) {
	if !route.Confirms {
		w.add("No consumer confirms on this route, so the gateway cannot tell whether a message was already processed.")
	}
	if len(request.GetForce()) > 0 {
		w.add(fmt.Sprintf("These checks are overridden: %v.", request.GetForce()))
	}
	for _, c := range candidates {
		switch {
		case errors.Is(c.unreachable, drivers.ErrNotFound):
			w.add("The destination does not exist, so the broker will refuse these letters.")
		case c.unreachable != nil:
			w.add("The broker cannot be reached, so destinations are unchecked. The replay waits for it.")
		case c.destination.FansOut:
			w.add("The destination can fan out: its other subscribers will get these messages too.")
		}
		if c.unchecked != nil {
			w.add("The schema registry cannot be reached, so payloads are unchecked. The replay waits for it.")
		}
	}
}
