package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

const (
	// previews is how many letters show what a patch or a repair does. Up to maxPreviews
	// do, where the first letters leave a step of the repair unseen.
	previews    = 3
	maxPreviews = 8
	// maxExamples is how many letters show a cause to skip, if their payloads fail in different ways.
	maxExamples = 3
)

// planner runs a job's checks over its selection, batch by batch.
type planner struct {
	route *catalog.Route
	terms preflight.Terms
	held  holds
	// outstanding and heads are what the batches so far would have sent.
	outstanding preflight.Outstanding
	heads       map[int64]bool

	tally    store.Tally
	examples map[dlqv1.Skip][]*dlqv1.ReplayItem
	flagged  int
	previews []*dlqv1.PatchPreview
	repairs  repairNotes
}

func newPlanner(route *catalog.Route, job *store.Job) *planner {
	return &planner{
		route: route, terms: preflight.JobTerms(route, job), outstanding: preflight.Outstanding{},
		heads: map[int64]bool{}, tally: store.Tally{}, examples: map[dlqv1.Skip][]*dlqv1.ReplayItem{},
	}
}

// plan says what a job would do, and changes nothing.
func (s *Service) plan(ctx context.Context, route *catalog.Route, job *store.Job, items []store.Item) (*dlqv1.Replay, error) {
	p := newPlanner(route, job)
	notes := warningsAbout(route, job.Request)
	_, err := s.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
		if tx.Route.Paused {
			notes.add("The route is paused, and sends nothing until it is resumed.")
		}
		p.held = heldByOthers(tx, job.Request)
		return nil
	})
	progress := search.ProgressOf(ctx)
	progress.Start(int64(len(items)))
	for rest := items; len(rest) > 0 && err == nil; {
		var candidates []*preflight.Candidate
		candidates, err = s.planBatch(ctx, p, rest[:min(len(rest), pacing.MaxBatch)])
		notes.addFor(candidates)
		rest = rest[len(candidates):]
		progress.Advance(len(candidates))
	}
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		missing, err := s.missingFields(ctx, route, job.Request)
		if err != nil {
			return nil, err
		}
		notes = append(notes, missing...)
	}
	if p.flagged > 0 {
		notes.add(fmt.Sprintf("Letters to send that are flagged as possible duplicates: %d.", p.flagged))
	}
	p.repairs.warn(&notes, len(p.terms.Repair))

	job.Tally, job.Warnings = p.tally, notes
	planned := Describe(route, job)
	planned.Previews = p.previews
	for _, skip := range planned.GetSkips() {
		planned.SkipExamples = append(planned.SkipExamples, p.examples[skip.GetCause()]...)
	}
	return planned, s.suggestRepair(ctx, p, items, planned)
}

// planBatch plans as many of the items as fit in one batch, and returns them.
func (s *Service) planBatch(ctx context.Context, p *planner, items []store.Item) ([]*preflight.Candidate, error) {
	candidates, err := preflight.Prepare(ctx, s.store, p.route, p.terms, items)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		showsNewStep := c.ChangedBy&^p.repairs.changedBy != 0 && len(p.previews) < maxPreviews
		if p.terms.Changes() && c.Message != nil && (len(p.previews) < previews || showsNewStep) {
			p.previews = append(p.previews, preview(ctx, p.route, c))
		}
		p.repairs.add(ctx, p.route, c)
	}
	_, err = s.store.Rehearse(ctx, p.route.ID, func(tx *store.Tx) error {
		checker := preflight.NewChecker(tx, p.route, p.terms, candidates, p.outstanding)
		for _, c := range candidates {
			p.predict(checker, c)
		}
		return nil
	})
	return candidates, err
}

// predict counts a letter, and says whether the job would send it.
func (p *planner) predict(checker *preflight.Checker, c *preflight.Candidate) bool {
	if detail := p.held.explain(c.Letter); detail != "" {
		p.skip(c, dlqv1.Skip_SKIP_IN_ANOTHER_REPLAY, detail)
		return false
	}
	finding := checker.Check(c)
	turn, cause, detail := checker.ForJob(finding, p.heads)
	if turn == lifecycle.Never {
		p.skip(c, cause, detail)
		return false
	}
	checker.Going(finding.Letter)
	p.tally[store.Result{State: itemPending}]++
	if turn == lifecycle.Now && p.route.Holds() {
		p.heads[c.Letter] = true
	}
	if finding.Letter.Flags.Has(lifecycle.PossibleDuplicate) {
		p.flagged++
	}
	return true
}

func (p *planner) skip(c *preflight.Candidate, cause dlqv1.Skip, detail string) {
	p.tally[store.Result{State: itemSkipped, Skip: cause}]++
	examples, wanted := p.examples[cause], 1
	if cause == dlqv1.Skip_SKIP_REPAIR_FAILED || cause == dlqv1.Skip_SKIP_PATCH_FAILED || cause == dlqv1.Skip_SKIP_STILL_INVALID {
		wanted = maxExamples
	}
	detail = envelope.Clean(detail)
	if len(examples) < wanted && !slices.ContainsFunc(examples, func(e *dlqv1.ReplayItem) bool { return e.GetDetail() == detail }) {
		p.examples[cause] = append(examples, &dlqv1.ReplayItem{LetterId: strconv.FormatInt(c.Letter, 10), State: itemSkipped, Skip: cause, Detail: detail})
	}
}

func preview(ctx context.Context, route *catalog.Route, c *preflight.Candidate) *dlqv1.PatchPreview {
	p := &dlqv1.PatchPreview{
		LetterId: strconv.FormatInt(c.Letter, 10), Before: route.Inspector.Render(ctx, c.Stored),
		Violations: c.Violations, Problem: cmp.Or(c.PatchProblem, c.RepairProblem),
	}
	if c.Patched {
		p.After, p.HeaderChanges = route.Inspector.Preview(ctx, c.Stored, c.Outgoing, auth.MayReadPayloads(ctx, route.Name))
	} else if c.Unchecked != nil {
		p.Problem = c.Unchecked.Error()
	}
	return p
}
