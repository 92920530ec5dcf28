package jobs

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/pacing"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// A plan looks for fixes in the first letters of each kind, and then in one of every few.
// A kind is a set of violations.
const (
	triesPerKind = 50
	tryEvery     = 50
	maxKinds     = 100
)

// repairNotes is what a plan learns about repairs while it goes through its letters.
type repairNotes struct {
	// changedBy has a bit for each step of the request that changed a letter.
	changedBy uint64
	repaired  bool
	// invalid has the letters that fail the schema, and unfit those that no new step can help.
	invalid, unfit map[int64]bool
	// seen counts the invalid letters of each kind.
	seen  map[string]int
	fixes []repair.Fix
}

var pathIndex = regexp.MustCompile(`/\d+\b`)

func (n *repairNotes) add(ctx context.Context, route *catalog.Route, c *preflight.Candidate) {
	if n.seen == nil {
		n.invalid, n.unfit, n.seen = map[int64]bool{}, map[int64]bool{}, map[string]int{}
	}
	n.changedBy, n.repaired = n.changedBy|c.ChangedBy, n.repaired || c.Patched
	if c.PatchProblem != "" || c.RepairProblem != "" || len(c.Violations) == 1 && c.Violations[0].GetPath() == "" {
		n.unfit[c.Letter] = true
	}
	if c.Invalid == "" {
		return
	}
	n.invalid[c.Letter] = true
	var parts []string
	for _, violation := range c.Violations {
		parts = append(parts, pathIndex.ReplaceAllString(violation.GetPath(), "/*")+violation.GetMessage())
	}
	slices.Sort(parts)
	kind := strings.Join(slices.Compact(parts), "\n")
	if n.seen[kind] > 0 || len(n.seen) < maxKinds {
		n.seen[kind]++
	}
	if seen := n.seen[kind]; (seen == 0 || seen > triesPerKind) && len(n.invalid)%tryEvery != 0 {
		return
	}
	for _, fix := range route.Inspector.Suggest(ctx, c.Outgoing) {
		if !slices.Contains(n.fixes, fix) {
			n.fixes = append(n.fixes, fix)
		}
	}
}

// warn names the steps that did nothing. Most are a misspelt path.
func (n *repairNotes) warn(notes *warnings, steps int) {
	for i := range steps {
		if n.repaired && n.changedBy&(1<<i) == 0 {
			notes.add(fmt.Sprintf("Step %d of the repair changes none of the letters. Check its path.", i+1))
		}
	}
}

// suggestRepair tries the fixes on the whole selection. It offers them if they make more
// letters valid than they spoil.
func (s *Service) suggestRepair(ctx context.Context, p *planner, items []store.Item, planned *dlqv1.Replay) error {
	if len(p.repairs.fixes) == 0 {
		return nil
	}
	short, guarded := repair.Steps(p.repairs.fixes)
	terms, guarded := p.terms, slices.Concat(p.terms.Repair, guarded)
	terms.Repair = slices.Concat(p.terms.Repair, short)[:min(len(guarded), repair.MaxSteps)]
	var fixed, spoiled int64
	for len(items) > 0 {
		candidates, err := preflight.Prepare(ctx, s.store, p.route, terms, items[:min(len(items), pacing.MaxBatch)])
		if err != nil {
			return err
		}
		if p.repairs.guardSteps(terms.Repair, guarded, candidates) {
			continue
		}
		for _, c := range candidates {
			switch wasInvalid := p.repairs.invalid[c.Letter]; {
			case p.repairs.unfit[c.Letter]:
			case wasInvalid && c.Patched && c.Invalid == "" && c.Unchecked == nil:
				fixed++
			case !wasInvalid && (c.RepairProblem != "" || c.Invalid != ""):
				spoiled++
			}
		}
		items = items[len(candidates):]
	}
	if fixed > spoiled {
		planned.SuggestedRepair, planned.SuggestedRepairFixes = terms.Repair, fixed
	}
	return nil
}

// guardSteps gives its guarded form to each step that failed, and says whether that changed
// any. The short form reads better, but fails on a letter that lacks the field. Where it
// works, both forms do the same, so earlier batches need no second try.
func (n *repairNotes) guardSteps(steps, guarded []*dlqv1.RepairStep, tried []*preflight.Candidate) (changed bool) {
	for _, c := range tried {
		if i := c.MisfitStep - 1; i >= 0 && !n.unfit[c.Letter] && steps[i].GetValue() != guarded[i].GetValue() {
			steps[i], changed = guarded[i], true
		}
	}
	return changed
}
