package store_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

var (
	allStates  = []dlqv1.State{retrying, parked, dead, sending, inDoubt, sent, resolved, discarded}
	allChanges = []policy.Change{
		policy.Claim, policy.Unclaim, policy.Confirm, policy.Refuse, policy.Doubt, policy.Fail, policy.GiveUp,
		policy.Park, policy.Release, policy.Complete, policy.Resolve, policy.Discard, policy.Restore,
	}
	anyState   = rapid.SampledFrom(allStates)
	anyGroup   = rapid.SampledFrom([]policy.Group{timeouts, crashes, stalls})
	anyInstant = rapid.Map(rapid.Int64Range(1, 6), func(n int64) policy.Instant { return policy.Instant(n) })
)

// row is what the model remembers of a letter.
type row struct {
	route, bytes     int64
	state            dlqv1.State
	group            policy.Group
	created, entered policy.Instant
}

// model is a store as a map, with a query as a plain filter.
type model struct {
	*fixture
	routes           []int64
	rows             map[int64]row
	received, purged map[int64]int64
}

func (f *fixture) TestAgreesWithModel() {
	rapid.Check(f.t, func(t *rapid.T) {
		m := &model{
			fixture: f, routes: []int64{f.newRoute(), f.newRoute()},
			rows: map[int64]row{}, received: map[int64]int64{}, purged: map[int64]int64{},
		}
		for range rapid.IntRange(1, 5).Draw(t, "writes") {
			m.change(t)
			m.checkCounts(t)
			m.checkQuery(t)
		}
	})
}

// change creates, moves and purges letters in one write, which sometimes fails at its end.
func (m *model) change(t *rapid.T) {
	route := rapid.SampledFrom(m.routes).Draw(t, "route")
	rows := maps.Clone(m.rows)
	var steps []func(*store.Tx)
	var purged int64
	for _, id := range m.matching(store.Query{Routes: []int64{route}}) {
		r := rows[id]
		change, to := rapid.SampledFrom(allChanges).Draw(t, "change"), anyState.Draw(t, "to")
		if change.AppliesTo(r.state) {
			for !change.Allows(r.state, to) {
				to = to%discarded + 1
			}
			r.state, r.group, r.entered = to, anyGroup.Draw(t, "group"), anyInstant.Draw(t, "entered")
			rows[id] = r
			steps = append(steps, func(tx *store.Tx) {
				l := load(tx, id)
				move(tx, l, change, to, "moved")
				l.Group, l.Reason, l.StateTime = r.group.ID, r.group.Reason, r.entered
				tx.CountFailure(r.group)
			})
		} else if to == discarded {
			delete(rows, id)
			purged++
			steps = append(steps, func(tx *store.Tx) { tx.Purge([]*store.Letter{load(tx, id)}) })
		}
	}
	created := rapid.IntRange(0, 20).Draw(t, "created")
	for range created {
		r := row{route: route, state: anyState.Draw(t, "state"), group: anyGroup.Draw(t, "group"), created: anyInstant.Draw(t, "time")}
		l := letterIn(r.state)
		l.CreateTime, l.Group, l.Reason = r.created, r.group.ID, r.group.Reason
		if rapid.Bool().Draw(t, "has a body") {
			r.bytes = l.Size
		} else {
			l.Payload = dlqv1.PayloadState_PAYLOAD_STATE_OMITTED
		}
		steps = append(steps, func(tx *store.Tx) {
			create(tx, l)
			tx.CountFailure(r.group)
			rows[l.ID] = r
		})
	}
	var outcome error
	if rapid.IntRange(0, 5).Draw(t, "luck") == 5 {
		outcome = errRefused
	}
	require.Equal(t, outcome, m.store.Write(m.ctx, route, func(tx *store.Tx) error {
		for _, step := range steps {
			step(tx)
		}
		return outcome
	}))
	if outcome == nil {
		m.rows = rows
		m.received[route] += int64(created)
		m.purged[route] += purged
	}
}

func (m *model) checkCounts(t *rapid.T) {
	for id, got := range must(m.store.Summaries(m.ctx, m.routes)) {
		want := store.Summary{Route: got.Route}
		want.Received, want.Purged = m.received[id], m.purged[id]
		letters := m.matching(store.Query{Routes: []int64{id}})
		for _, letter := range slices.Backward(letters) {
			r := m.rows[letter]
			want.Letters[r.state]++
			want.Bytes += r.bytes
			switch r.state {
			case dead:
				want.OldestDead = r.created
			case parked:
				want.OldestParked = r.created
			}
		}
		require.Equal(t, want, *got)
		require.Equal(t, got.Received, got.Purged+int64(len(letters)))
	}
}

func (m *model) checkQuery(t *rapid.T) {
	sometimes := func(what string) bool { return rapid.IntRange(0, 3).Draw(t, what) == 3 }
	q := store.Query{Routes: m.routes[:rapid.IntRange(1, 2).Draw(t, "routes")]}
	if sometimes("by id") {
		q.IDs = rapid.SliceOfN(rapid.SampledFrom(append(slices.Sorted(maps.Keys(m.rows)), -1)), 1, 10).Draw(t, "ids")
	}
	if sometimes("by state") {
		q.States = rapid.SliceOfN(anyState, 1, 4).Draw(t, "states")
	}
	if sometimes("by reason") {
		q.Reasons = []dlqv1.Reason{anyGroup.Draw(t, "reason").Reason, dlqv1.Reason_REASON_EXPIRED}
	}
	if sometimes("by group") {
		q.Group = new(anyGroup.Draw(t, "group").ID)
	}
	if sometimes("by error type") {
		q.ErrorType = new(rapid.SampledFrom([]string{"Slow", "Crash", "", "no\x00such"}).Draw(t, "error type"))
	}
	if sometimes("since") {
		q.Since = new(anyInstant.Draw(t, "since"))
	}
	if sometimes("until") {
		q.Until = new(anyInstant.Draw(t, "until"))
	}
	if sometimes("by state time") {
		q.StateBefore = anyInstant.Draw(t, "state before")
	}
	want := m.matching(q)
	groups := map[store.GroupKey]int64{}
	for _, id := range want {
		groups[store.GroupKey{Route: m.rows[id].route, Group: m.rows[id].group.ID}]++
	}
	counted, err := m.store.CountByGroup(m.ctx, q)
	require.NoError(t, err)
	require.Equal(t, groups, counted)

	descending := rapid.Bool().Draw(t, "descending")
	if descending {
		slices.Reverse(want)
	}
	require.Equal(t, want, m.pages(t, q, descending, rapid.IntRange(2, 20).Draw(t, "page size")))
	require.Equal(t, want, m.parts(t, q, descending, rapid.IntRange(1, 8).Draw(t, "part size")))
}

// parts reads a query to its end, and checks that every way to read a part gives the same letters.
func (f *fixture) parts(t require.TestingT, q store.Query, descending bool, size int) (ids []int64) {
	cursor := f.store.Find(f.ctx, q, 0, descending)
	for part := must(cursor.NextPart(size)); part != nil; part = must(cursor.NextPart(size)) {
		rows := must(part.Letters(f.ctx))
		letters := store.IDs(rows)
		ids = append(ids, letters...)

		var items, sifted []int64
		for _, item := range must(part.Items(f.ctx)) {
			items = append(items, item.Letter)
		}
		require.ElementsMatch(t, letters, items)
		if kept := must(part.Sift(f.ctx, func(raw store.Raw) bool { return raw.ID%2 == 0 })); kept != nil {
			sifted = store.IDs(must(kept.Letters(f.ctx)))
		}
		require.ElementsMatch(t, store.IDs(slices.DeleteFunc(rows, func(l *store.Letter) bool { return l.ID%2 == 0 && l.Payload == present })), sifted)
	}
	return ids
}

func (m *model) matching(q store.Query) (ids []int64) {
	for id, r := range m.rows {
		if slices.Contains(q.Routes, r.route) && admits(q.IDs, id) && admits(q.States, r.state) && admits(q.Reasons, r.group.Reason) &&
			(q.Group == nil || *q.Group == r.group.ID) && (q.ErrorType == nil || *q.ErrorType == r.group.ErrorType) &&
			(q.Since == nil || r.created >= *q.Since) && (q.Until == nil || r.created < *q.Until) &&
			(q.StateBefore == 0 || r.entered <= q.StateBefore) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func admits[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// pages reads a query to its end, with a new cursor for every other page.
func (f *fixture) pages(t require.TestingT, q store.Query, descending bool, size int) (ids []int64) {
	cursor := f.store.Find(f.ctx, q, 0, descending)
	for n := 0; ; n++ {
		page, err := cursor.Next(size)
		require.NoError(t, err)
		if len(page) == 0 {
			return ids
		}
		require.LessOrEqual(t, len(page), size)
		require.Zero(t, len(ids)%size, "only the last page is short")
		if ids = append(ids, store.IDs(page)...); n%2 == 0 {
			cursor = f.store.Find(f.ctx, q, ids[len(ids)-1], descending)
		}
	}
}

func (f *fixture) TestPagesAcrossManyRanges() {
	profiles := map[string]store.Profile{}
	for i := range 55 {
		profiles[fmt.Sprint("team-", i)] = store.Profile{}
	}
	rows := must(f.store.Register(f.ctx, profiles))
	var routes, want []int64
	for name := range profiles {
		routes = append(routes, rows[name].ID)
		f.writeTo(rows[name].ID, func(tx *store.Tx) {
			for i, state := range allStates {
				l := letterIn(state)
				l.Group = int64(i + 1)
				create(tx, l)
				tx.CountFailure(policy.Group{ID: l.Group, Reason: l.Reason})
				want = append(want, l.ID)
			}
		})
	}
	f.add(dead)

	f.Equal(want, f.pages(f.t, store.Query{Routes: routes}, false, 300))
	slices.Reverse(want)
	f.Equal(want, f.pages(f.t, store.Query{Routes: routes, Reasons: []dlqv1.Reason{crashes.Reason}}, true, 300))
	f.Empty(f.pages(f.t, store.Query{}, false, 10), "no routes, no letters")
}
