// Package regroup changes which group a letter is shown in. It merges variants that have one
// cause, and classifies stored letters again. Neither runs on the path that takes letters in.
package regroup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/causes"
)

// passSize is how many new groups one pass looks at, and how many old ones it compares them with.
const passSize = 5000

// turn lets one pass run at a time in this process. Callers that come together would all do the same work.
var turn = make(chan struct{}, 1)

// Merge sorts the new variants of some routes into groups. Any replica may call it at any time:
// a merge is stored under the route's lock and is never undone, so all of them agree.
//
// After patience it starts no new pass, and leaves the rest to the next call. It finishes the
// pass that it is in, so that even a slow machine gets further each time.
func Merge(ctx context.Context, db *store.Store, routes []int64, patience time.Duration) error {
	pending, err := db.UnsortedRoutes(ctx, routes)
	if err != nil || len(pending) == 0 {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var failures []error
	for len(pending) > 0 && waiting.Err() == nil {
		select {
		case turn <- struct{}{}:
		case <-waiting.Done():
			continue
		}
		route := pending[0]
		again, err := mergePass(ctx, db, route)
		<-turn
		pending = pending[1:]
		if err != nil {
			failures = append(failures, fmt.Errorf("merge groups: %w", err))
		} else if again {
			pending = append(pending, route)
		}
	}
	return errors.Join(failures...)
}

// mergePass says whether another pass could find more.
func mergePass(ctx context.Context, db *store.Store, route int64) (again bool, err error) {
	tree, err := db.GroupTree(ctx, route)
	if err != nil {
		return false, err
	}
	groups, unsorted, leftOut := candidates(tree)
	texts, err := db.GroupTexts(ctx, route, tree, groups)
	if err != nil {
		return false, err
	}
	links := slices.DeleteFunc(Links(groups, texts), func(link store.GroupLink) bool { return tree.Root(link.Parent) == link.ID })
	if len(links)+len(unsorted) == 0 {
		return false, nil
	}
	err = db.Write(ctx, route, func(tx *store.Tx) error {
		link(tx, tree, links)
		tx.MarkSorted(unsorted)
		return nil
	})
	// A group that is new can merge in its turn.
	return leftOut || slices.ContainsFunc(links, func(link store.GroupLink) bool { return tree.Of(link.Parent) == nil }), err
}

// candidates returns the groups of one pass and their unsorted variants. Of the old groups,
// it prefers merged ones, then recent ones. leftOut says that there are more unsorted variants.
func candidates(tree *store.GroupTree) (groups []*store.RootGroup, unsorted []int64, leftOut bool) {
	var fresh, old int
	for _, g := range slices.SortedFunc(maps.Values(tree.Roots), func(a, b *store.RootGroup) int {
		return cmp.Or(cmp.Compare(len(b.Variants), len(a.Variants)), cmp.Compare(b.LastSeen, a.LastSeen), cmp.Compare(a.ID, b.ID))
	}) {
		switch {
		case len(g.Unsorted) > 0 && fresh < passSize:
			groups, unsorted, fresh = append(groups, g), append(unsorted, g.Unsorted...), fresh+1
		case len(g.Unsorted) > 0:
			leftOut = true
		case old < passSize:
			groups, old = append(groups, g), old+1
		}
	}
	return groups, unsorted, leftOut
}

// family is what groups must share to merge.
type family struct {
	kind policy.GroupKind
	policy.Group
}

// Links returns the merges that some groups call for.
func Links(groups []*store.RootGroup, texts map[int64]store.GroupText) (links []store.GroupLink) {
	families := map[family][]*store.RootGroup{}
	for _, g := range groups {
		text, ok := texts[g.ID]
		if !ok {
			continue
		}
		sample := text.Sample
		if kind := sample.Kind(); kind == policy.ByExpression {
			links = append(links, store.GroupLink{ID: g.ID, Parent: sample.MergedID(sample.Pattern)})
		} else {
			key := family{kind, policy.Group{Reason: sample.Reason, ErrorType: sample.ErrorType, Path: sample.Path}}
			families[key] = append(families[key], g)
		}
	}
	for key, members := range families {
		if len(members) < 2 {
			continue
		}
		candidates := make([]causes.Candidate, len(members))
		for i, g := range members {
			candidates[i] = causes.Candidate{Pattern: texts[g.ID].Pattern, Variants: len(g.Variants), Merged: g.Merged}
		}
		var mergers []causes.Merger
		if key.kind == policy.ByShape {
			mergers = causes.MergeSilent(candidates)
		} else {
			mergers = causes.MergeTexts(candidates, redact.IsCommonWord)
		}
		for _, merger := range mergers {
			parent := texts[members[0].ID].Sample.MergedID(merger.Pattern)
			if merger.Into >= 0 {
				parent = members[merger.Into].ID
			}
			for _, member := range merger.Members {
				links = append(links, store.GroupLink{ID: members[member.Index].ID, Parent: parent, Spans: member.Spans})
			}
		}
	}
	return links
}

// link stores the links that another replica has not got ahead of, and moves the work
// on each merged group to its new root.
func link(tx *store.Tx, tree *store.GroupTree, wanted []store.GroupLink) {
	if len(wanted) == 0 {
		return
	}
	var ids []int64
	for _, link := range wanted {
		ids = append(ids, link.ID, link.Parent)
	}
	ancestry := tx.Ancestry(ids)
	var links []store.GroupLink
	for _, link := range wanted {
		if ancestry.Root(link.ID) == link.ID && ancestry.Root(link.Parent) != link.ID {
			links, ancestry[link.ID] = append(links, link), link
		}
	}
	tx.Link(links)

	parts := map[int64][]int64{}
	for _, link := range links {
		root := ancestry.Root(link.ID)
		if parts[root] == nil {
			parts[root], ids = []int64{root}, append(ids, root)
		}
		parts[root] = append(parts[root], link.ID)
	}
	states, changed := tx.GroupStates(ids), map[int64]store.GroupState{}
	for root, ids := range parts {
		var merged store.GroupState
		histories := make([]policy.GroupHistory, len(ids))
		for i, id := range ids {
			if g := tree.Roots[id]; g != nil {
				histories[i] = g.GroupHistory
			}
			state, ok := states[id]
			histories[i].ClearTime, merged.Work = state.ClearTime, merged.With(state.Work)
			if ok {
				changed[id] = store.GroupState{}
			}
		}
		merged.ClearTime = policy.MergedClearTime(histories)
		if merged != (store.GroupState{}) {
			changed[root] = merged
		}
	}
	tx.SaveGroupStates(changed)
}
