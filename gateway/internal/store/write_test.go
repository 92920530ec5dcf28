package store_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

var errRefused = errors.New("refused by the test")

func (f *fixture) TestFailingWriteSparesItsCommit() {
	existing := f.add(dead)
	cancelled, cancel := context.WithCancel(f.ctx)
	cancel()
	fine := func(*store.Tx) error { return nil }
	writes := []struct {
		ctx     context.Context
		end     func(*store.Tx) error
		problem string
	}{
		{f.ctx, fine, ""},
		{f.ctx, func(*store.Tx) error { return errRefused }, errRefused.Error()},
		{f.ctx, fine, ""},
		{f.ctx, func(*store.Tx) error { panic("a bug") }, "a bug"},
		{f.ctx, func(tx *store.Tx) error {
			twin := letterIn(dead)
			twin.ID = existing
			create(tx, twin)
			return nil
		}, store.ErrUnavailable.Error()},
		{cancelled, fine, context.Canceled.Error()},
		{f.ctx, fine, ""},
	}

	// While one write holds the lane, the others queue for the next commit.
	holding, release := make(chan struct{}), make(chan struct{})
	var all sync.WaitGroup
	errs := make([]error, len(writes)+1)
	all.Go(func() {
		errs[len(writes)] = f.store.Write(f.ctx, f.route, func(*store.Tx) error {
			close(holding)
			<-release
			return nil
		})
	})
	<-holding
	for i, w := range writes {
		all.Go(func() {
			errs[i] = f.store.Write(w.ctx, f.route, func(tx *store.Tx) error {
				create(tx, letterIn(dead))
				tx.Audit(store.Action{Name: "create"})
				return w.end(tx)
			})
		})
		f.Eventually(func() bool { return f.store.Queued(f.route) == i+1 }, patience, tick)
	}
	close(release)
	all.Wait()

	for i, w := range writes {
		if w.problem == "" {
			f.NoError(errs[i])
		} else {
			f.ErrorContains(errs[i], w.problem)
		}
	}
	f.NoError(errs[len(writes)])
	f.EqualValues(4, f.summary(f.route).Received)
	f.EqualValues(4, f.summary(f.route).Letters[dead])
	f.Equal([]int{4, 4, 3}, []int{f.rows("letters"), f.rows("contents"), f.rows("audit")})
}

func (f *fixture) TestConcurrentWritesBalance() {
	const writers, each = 16, 40
	contested := f.add(dead)
	errs := make([]error, writers)
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			errs[i] = f.store.Write(f.ctx, []int64{f.route, f.other}[i%2], func(tx *store.Tx) error {
				letters := make([]*store.Letter, each)
				for i := range letters {
					letters[i] = letterIn(retrying)
				}
				create(tx, letters...)
				if l := load(tx, contested); l != nil && l.State == dead {
					move(tx, l, policy.Claim, sending, "")
					tx.Audit(store.Action{Name: "claim"})
				}
				return nil
			})
		})
	}
	all.Wait()
	f.NoError(errors.Join(errs...))
	f.Equal(1, f.rows("audit"), "one writer claims the letter")
	f.Equal(writers*each+1, f.rows("letters"))
	f.EqualValues(writers*each/2, f.summary(f.other).Letters[retrying])
	f.Equal([2]int64{writers*each/2 + 1, 4 * (writers*each/2 + 1)}, ask(f, func(tx *store.Tx) (usage [2]int64) {
		usage[0], usage[1] = tx.Usage()
		return usage
	}))
}

func (f *fixture) TestGuardsTransitions() {
	id := f.add(discarded)
	err := f.store.Write(f.ctx, f.route, func(tx *store.Tx) error {
		move(tx, load(tx, id), policy.Claim, sending, "")
		return nil
	})
	f.ErrorContains(err, `"claim" cannot lead from STATE_DISCARDED to STATE_SENDING`)
	f.Equal(discarded, f.state(id))

	for _, drift := range []string{"state = 7", "send = 1"} {
		id := f.add(dead)
		err := f.store.Write(f.ctx, f.route, func(tx *store.Tx) error {
			l := load(tx, id)
			tx.Exec("UPDATE letters SET "+drift+" WHERE id = ?", id)
			move(tx, l, policy.Claim, sending, "")
			return nil
		})
		f.ErrorContains(err, "1 of 1 letters were no longer STATE_DEAD", drift)
		f.Equal(dead, f.state(id))
	}

	var foreign *store.Letter
	f.writeTo(f.other, func(tx *store.Tx) { foreign = load(tx, id) })
	f.Nil(foreign, "a Tx sees only its own route")
	f.ErrorIs(f.store.Write(f.ctx, -1, func(*store.Tx) error { return errRefused }), store.ErrNotFound)
}

func (f *fixture) TestRehearsalKeepsNothing() {
	id := f.add(dead)
	for name, test := range map[string]struct {
		change func(*store.Tx)
		wrote  bool
	}{
		"read":     {func(tx *store.Tx) { load(tx, id) }, false},
		"create":   {func(tx *store.Tx) { create(tx, letterIn(dead)) }, true},
		"move":     {func(tx *store.Tx) { move(tx, load(tx, id), policy.Discard, discarded, "") }, true},
		"record":   {func(tx *store.Tx) { tx.Record(load(tx, id), &dlqv1.Event{}) }, true},
		"complete": {func(tx *store.Tx) { tx.Complete("key", lifecycle.Completion{}) }, true},
	} {
		f.Equal(test.wrote, must(f.store.Rehearse(f.ctx, f.route, func(tx *store.Tx) error {
			test.change(tx)
			return nil
		})), name)
	}
	f.Equal(dead, f.state(id))
	f.Equal([]int{1, 0, 0}, []int{f.rows("letters"), f.rows("events"), f.rows("completions")})
}

func (f *fixture) TestNeverReusesIDs() {
	first := f.add(dead)
	f.purge(first)
	second := f.add(dead)
	f.Greater(second, first)

	f.write(func(tx *store.Tx) { tx.SkipIDs(500) })
	f.EqualValues(500, f.add(dead, func(l *store.Letter) { l.ID = 500 }))
	f.write(func(tx *store.Tx) { tx.SkipIDs(3) })
	f.Greater(f.add(dead), int64(500))

	var occupants map[int64]*store.Letter
	f.writeTo(f.other, func(tx *store.Tx) { occupants = tx.Occupants([]int64{first, second, 499}) })
	f.Len(occupants, 1)
	f.Equal(f.route, occupants[second].Route)
}

func (f *fixture) TestTouchesOnlyTheLettersNamed() {
	for name, places := range map[string][]int{
		"a run": {3, 1, 2}, "a dense range": {1, 2, 4}, "a repeat that hides a gap": {1, 1, 3}, "a sparse range": {0, 7},
	} {
		var all, named []int64
		for range 8 {
			all = append(all, f.add(dead))
		}
		for _, place := range places {
			named = append(named, all[place])
		}
		f.ElementsMatch(slices.Compact(slices.Clone(named)), slices.Collect(maps.Keys(must(f.store.Contents(f.ctx, named, false)))), name)
		f.write(func(tx *store.Tx) {
			tx.Load(named)
			for _, id := range all {
				if l := tx.Letter(id); l != nil {
					move(tx, l, policy.Discard, discarded, "")
				}
			}
		})
		for _, id := range all {
			f.Equal(slices.Contains(named, id), f.state(id) == discarded, name)
		}
	}
}

func (f *fixture) TestContinuesOnlyUnchangedLetters() {
	claim := func() (id int64, commit *store.Tx) {
		id = f.add(dead)
		f.write(func(tx *store.Tx) {
			commit = tx
			move(tx, load(tx, id), policy.Claim, sending, "")
		})
		return id, commit
	}
	after := func(commit *store.Tx, id int64) *store.Letter {
		return ask(f, func(tx *store.Tx) *store.Letter {
			tx.Continue([]*store.Tx{commit})
			return load(tx, id)
		})
	}

	id, commit := claim()
	f.Same(commit.Letter(id), after(commit, id))

	id, commit = claim()
	f.move(id, policy.Complete, resolved)
	f.Equal(resolved, after(commit, id).State)

	id, commit = claim()
	f.purge(id)
	f.Nil(after(commit, id))
}
