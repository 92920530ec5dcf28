package store_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const shortLease = 200 * time.Millisecond

func addOne(tx *store.Tx) error {
	create(tx, letterIn(dead))
	return nil
}

// holding runs work under the first route's lease, and says whether it got it.
func (f *fixture) holding(s *store.Store, period time.Duration, work func(context.Context, *store.Lease)) bool {
	return must(s.WithLease(f.ctx, f.route, period, work))
}

func (f *fixture) awaitLoss(held context.Context, lease *store.Lease) {
	f.ErrorIs(lease.Write(f.ctx, addOne), store.ErrLeaseLost)
	f.Eventually(func() bool { return held.Err() != nil && !lease.Valid() }, patience, tick, "the old holder is told")
}

func (f *fixture) TestFencesLease() {
	f.True(f.holding(f.store, shortLease, func(held context.Context, old *store.Lease) {
		f.NoError(old.Write(f.ctx, addOne))
		f.True(f.holding(f.store, patience, func(_ context.Context, current *store.Lease) {
			f.awaitLoss(held, old)
			f.NoError(current.Write(f.ctx, addOne))
		}))
	}))
	f.EqualValues(2, f.summary(f.route).Received)
}

func (f *fixture) TestRenewsLease() {
	f.True(f.holding(f.store, shortLease, func(held context.Context, lease *store.Lease) {
		start := time.Now()
		f.Eventually(func() bool { return time.Since(start) > 2*shortLease && lease.Valid() }, patience, tick)
		f.NoError(held.Err())
	}))
}

func oneReplicaHoldsLease(t *testing.T, server *pgbed.Server) {
	f := newFixture(t, server.NewDatabase(t))
	link := testbed.NewProxy(t, server.Addr())
	remote := newFixture(t, strings.Replace(f.url, server.Addr(), link.Addr(), 1)).store
	idle := func(context.Context, *store.Lease) {}

	f.True(f.holding(remote, patience, func(context.Context, *store.Lease) { f.False(f.holding(f.store, patience, idle)) }))
	f.True(f.holding(f.store, patience, idle), "a lease that was given up is free at once")

	f.True(f.holding(remote, shortLease, func(held context.Context, lease *store.Lease) {
		restore := link.Cut()
		f.Eventually(func() bool { return f.holding(f.store, patience, idle) }, patience, tick, "a silent replica's lease runs out")
		f.False(lease.Valid(), "and it knows, without asking")
		restore()
		f.Eventually(func() bool { return held.Err() != nil }, patience, tick)
		f.awaitLoss(held, lease)
	}))
	f.Zero(f.summary(f.route).Received)
}
