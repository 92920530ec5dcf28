package store_test

import (
	"maps"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

func keyed(key, body string) func(*store.Letter) {
	return func(l *store.Letter) { l.BusinessKey, l.Digest = key, digest(body) }
}

func ordered(key string, position int64) func(*store.Letter) {
	return func(l *store.Letter) { l.OrderKey, l.Position = key, position }
}

func due(at policy.Instant) func(*store.Letter) { return func(l *store.Letter) { l.DueTime = at } }

func (f *fixture) TestFindsByBusinessKey() {
	first := f.add(dead, keyed(binaryKey, "a"))
	latestTwin := f.add(resolved, keyed(binaryKey, "a"))
	outstanding := []int64{
		f.add(sending, keyed(binaryKey, "b")), f.add(inDoubt, keyed(binaryKey, "c")), f.add(sent, keyed("single", "d")),
		f.add(discarded, keyed(binaryKey, "e"), func(l *store.Letter) { l.Flags = lifecycle.Unsettled }),
	}
	f.add(sent, keyed("unasked", "a"))
	keys := []string{binaryKey, "single", "absent"}

	for id, shared := range map[int64]bool{first: true, latestTwin: true, outstanding[0]: true, outstanding[2]: false} {
		f.Equal(shared, must(f.store.Letter(f.ctx, id)).Flags.Has(lifecycle.SharesKey))
	}
	f.ElementsMatch(outstanding, ask(f, func(tx *store.Tx) []int64 { return store.IDs(tx.Outstanding(keys)) }))
	twins := func(keys ...string) []int64 {
		return ask(f, func(tx *store.Tx) []int64 { return store.IDs(tx.Twins(keys, []identity.Digest{digest("a")})) })
	}
	f.Equal([]int64{latestTwin}, twins(keys...))
	f.Empty(twins("absent"))
}

func (f *fixture) TestTellsApartKeysWithOneHash() {
	const one, another = "order-32009104", "order-51782684"
	f.EqualValues(17651950021843, store.KeyHash(f.route, one))
	f.EqualValues(17651950021843, store.KeyHash(f.route, another))
	find := func(key string) (twins, outstanding []int64) {
		f.write(func(tx *store.Tx) {
			twins, outstanding = store.IDs(tx.Twins([]string{key}, []identity.Digest{digest("a")})), store.IDs(tx.Outstanding([]string{key}))
		})
		return twins, outstanding
	}

	first := f.add(sent, keyed(one, "a"))
	twins, outstanding := find(another)
	f.Empty(twins)
	f.Empty(outstanding)
	f.write(func(tx *store.Tx) { tx.Complete(another, lifecycle.Completion{Time: 10}) })
	f.NoError(f.store.ForgetCompletions(f.ctx, f.route, 20))
	f.Zero(f.rows("completions"))

	second, third := f.add(sent, keyed(another, "a")), f.add(sent, keyed(another, "a"))
	twins, outstanding = find(another)
	f.Equal([]int64{third}, twins)
	f.ElementsMatch([]int64{second, third}, outstanding)
	for _, id := range []int64{second, third} {
		f.True(must(f.store.Letter(f.ctx, id)).Flags.Has(lifecycle.SharesKey))
	}
	twins, _ = find(one)
	f.Equal([]int64{first}, twins)

	f.write(func(tx *store.Tx) {
		tx.Load([]int64{first, third})
		tx.Purge([]*store.Letter{tx.Letter(first), tx.Letter(third)})
	})
	twins, _ = find(another)
	f.Equal([]int64{second}, twins)
	f.Equal(1, f.rows("letter_keys"))
}

func (f *fixture) TestForgetsUnusedCompletions() {
	f.add(resolved, keyed("has a letter", "a"), ordered("has a letter", 1))
	f.add(dead, ordered("is open", 1))
	times := map[string]policy.Instant{binaryKey: 10, "old": 10, "has a letter": 10, "is open": 10, "recent": 30}
	keys := slices.Collect(maps.Keys(times))
	for _, age := range []policy.Instant{5, 0} {
		f.write(func(tx *store.Tx) {
			for key, at := range times {
				tx.Complete(key, lifecycle.Completion{Digest: digest("a"), Time: at - age})
				tx.SetMarks(map[string]lifecycle.Mark{key: {Position: int64(at - age), Time: at - age}})
			}
		})
	}
	completions := func(tx *store.Tx) map[string][]lifecycle.Completion { return tx.Completions(keys) }
	marks := func(tx *store.Tx) map[string]lifecycle.Mark { return tx.Marks(keys) }
	f.Equal([]lifecycle.Completion{{Digest: digest("a"), Time: 10}}, ask(f, completions)[binaryKey])
	f.Equal(lifecycle.Mark{Position: 10, Time: 10}, ask(f, marks)[binaryKey])

	f.NoError(f.store.ForgetCompletions(f.ctx, f.other, 20))
	f.Len(ask(f, completions), len(times))
	f.NoError(f.store.ForgetCompletions(f.ctx, f.route, 20))
	f.Equal([]string{"has a letter", "recent"}, slices.Sorted(maps.Keys(ask(f, completions))))
	f.Equal([]string{"is open", "recent"}, slices.Sorted(maps.Keys(ask(f, marks))))
}

func (f *fixture) TestReleasesParkedHeads() {
	head := f.add(dead, ordered(binaryKey, 1))
	last := f.add(parked, ordered(binaryKey, 9))
	second := f.add(parked, ordered(binaryKey, 5))
	third := f.add(parked, ordered(binaryKey, 5))
	f.add(dead, ordered("another", 1))
	bystander := f.add(parked, ordered("another", 2))
	states := func() []dlqv1.State { return []dlqv1.State{f.state(second), f.state(third), f.state(last)} }

	queues := ask(f, func(tx *store.Tx) map[string]store.Queue { return tx.Queues([]string{binaryKey, binaryKey, "free"}) })
	f.Len(queues, 1)
	f.Equal([]int64{head, 9}, []int64{queues[binaryKey].Head.ID, queues[binaryKey].LastPosition})

	f.move(head, policy.Claim, sending)
	f.write(func(tx *store.Tx) {
		l := load(tx, head)
		move(tx, l, policy.Confirm, sent, "")
		l.DueTime = tx.Now.Add(time.Hour)
	})
	f.Equal([]dlqv1.State{parked, parked, parked}, states(), "a send that awaits its completion holds the key")

	f.move(head, policy.Complete, resolved)
	f.Equal([]dlqv1.State{retrying, parked, parked}, states())
	f.Equal([]int64{second}, store.IDs(must(f.store.Due(f.ctx, f.route, retrying, 10))))
	f.purge(second)
	f.Equal(retrying, f.state(third))
	f.move(third, policy.Discard, discarded)
	f.Equal(retrying, f.state(last))

	f.Equal(retrying, f.state(f.add(parked, ordered("nothing ahead", 1))))
	f.Equal(parked, f.state(bystander))
	f.Equal([]int64{2, 1}, f.summary(f.route).Letters[retrying:dead])
}

func (f *fixture) TestKnowsWhatIsDue() {
	now := store.Now()
	soon, later := now.Add(time.Hour), now.Add(2*time.Hour)
	withWork := func(by policy.Instant) []int64 { return must(f.store.RoutesWithWork(f.ctx, by)) }
	f.add(dead)
	f.add(sent)
	f.Zero(must(f.store.Agenda(f.ctx, f.route)))
	f.Empty(withWork(later))

	f.add(sent, due(soon))
	f.add(retrying, due(later))
	f.Equal(store.Agenda{NextRetry: later, NextTimeout: soon}, must(f.store.Agenda(f.ctx, f.route)))
	f.Empty(withWork(now))
	f.Equal([]int64{f.route}, withWork(soon))

	f.add(sending)
	f.True(must(f.store.Agenda(f.ctx, f.route)).Sending)
	f.Equal([]int64{f.route}, withWork(now))

	second, _, first := f.add(retrying, due(now-2)), f.add(retrying, due(now-1)), f.add(retrying, due(now-3))
	f.Equal([]int64{first, second}, store.IDs(must(f.store.Due(f.ctx, f.route, retrying, 2))))
	f.Empty(must(f.store.Due(f.ctx, f.route, sent, 2)))

	f.write(func(tx *store.Tx) { tx.Route.Paused = true })
	f.startJob(f.other, "", running)
	f.Equal([]int64{f.other}, withWork(later))
}
