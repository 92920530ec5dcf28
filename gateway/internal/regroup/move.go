package regroup

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"
)

// move keeps the books for letters that go to other variants, and returns the ids that it made.
//
// Every id that a letter was shown under goes on selecting it. The id of a listed group must
// select just the letters that it counts, so a group that loses letters goes on under a new id.
// fresh has the ids that earlier batches of the same call made. They need no successor.
func move(tx *store.Tx, changes []change, fresh map[int64]bool) (successors []int64) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.group.ID == c.row.Group })
	if len(changes) == 0 {
		return nil
	}
	tx.Regrouping()
	tx.SaveGroups(variantsOf(changes))
	var ids []int64
	for _, c := range changes {
		ids = append(ids, c.row.Group, c.group.ID)
	}
	ancestry := tx.Ancestry(ids)
	var former []store.FormerGroup
	retired := map[int64]bool{}
	for _, c := range changes {
		former = append(former, store.FormerGroup{Group: c.row.Group, Letter: c.row.ID})
		for _, link := range ancestry.Chain(c.row.Group) {
			if !fresh[link.Parent] {
				former = append(former, store.FormerGroup{Group: link.Parent, Letter: c.row.ID})
			}
		}
		if root := ancestry.Root(c.row.Group); !fresh[root] {
			retired[root] = true
		}
	}
	tx.RememberGroups(former)

	var roots []int64
	for _, id := range ids {
		roots = append(roots, ancestry.Root(id))
	}
	states := tx.GroupStates(roots)
	var links []store.GroupLink
	for id := range retired {
		link := store.GroupLink{ID: id, Parent: policy.SuccessorID(id)}
		links, successors, ancestry[id] = append(links, link), append(successors, link.Parent), link
		states[link.Parent], states[id] = states[id], store.GroupState{}
	}
	tx.Link(links)
	// The work follows the letters into a group that has none.
	for _, c := range changes {
		from, to := ancestry.Root(c.row.Group), ancestry.Root(c.group.ID)
		if state := states[to]; state.Work == (policy.Work{}) {
			state.Work = states[from].Work
			states[to] = state
		}
	}
	tx.SaveGroupStates(states)
	return successors
}

// variantsOf dates each new variant by its letters, so that old failures raise no alert as new ones.
func variantsOf(changes []change) []store.Group {
	variants := map[int64]store.Group{}
	for _, c := range changes {
		v := variants[c.group.ID]
		v.Group = c.group
		v.FirstSeen = min(cmp.Or(v.FirstSeen, c.row.CreateTime), c.row.CreateTime)
		v.LastSeen = max(v.LastSeen, c.row.CreateTime, c.row.FailureTime)
		variants[c.group.ID] = v
	}
	return slices.Collect(maps.Values(variants))
}
