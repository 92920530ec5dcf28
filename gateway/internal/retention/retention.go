// Package retention discards dead letters that are past their time, purges closed
// ones, and forgets old bookkeeping. It leaves removed routes alone.
package retention

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/bulk"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	actor = "retention"
	batch = 1000
	// Finding what has expired reads many rows. So it is done only checksPerPeriod
	// times in each period of retention, but at least once in maxDelay.
	checksPerPeriod = 1000
	maxDelay        = 10 * time.Minute
	// minJobAge keeps a job's results, and its request id, even if its letters go sooner.
	minJobAge = 7 * 24 * time.Hour
)

// Sweeper is used by one goroutine.
type Sweeper struct {
	store *store.Store
	table *catalog.Table
	next  map[taskKey]time.Time
}

type taskKey struct {
	route int64
	name  string
}

// New returns a sweeper.
func New(letters *store.Store) *Sweeper { return &Sweeper{store: letters} }

// Sweep does whatever is due on every route.
func (s *Sweeper) Sweep(ctx context.Context, table *catalog.Table) error {
	if table != s.table {
		s.table, s.next = table, map[taskKey]time.Time{}
	}
	var failures []error
	for _, route := range table.All {
		if route.Removed {
			continue
		}
		for _, task := range []struct {
			name   string
			period time.Duration
			do     func(context.Context, *catalog.Route) error
		}{
			{"discard", ShortestDead(route), s.discardDead},
			{"purge", route.Retention.Closed, s.purgeClosed},
			{"forget completions", route.IdempotencyWindow, s.forgetCompletions},
			{"forget history", minJobAge, s.forgetHistory},
			{"forget audit entries", route.Retention.Audit, s.forgetAudit},
		} {
			key := taskKey{route.ID, task.name}
			if task.period == 0 || time.Now().Before(s.next[key]) || ctx.Err() != nil {
				continue
			}
			if err := task.do(ctx, route); err != nil {
				failures = append(failures, fmt.Errorf("%s on route %s: %w", task.name, route.Name, err))
				continue
			}
			s.next[key] = time.Now().Add(min(task.period/checksPerPeriod, maxDelay))
		}
	}
	if keep := longestAudit(table); keep > 0 {
		// Some entries, such as sign-ins, belong to no route.
		if err := s.store.ForgetAudit(ctx, table.Housekeeping, store.Now().Add(-keep)); err != nil {
			failures = append(failures, fmt.Errorf("forget audit entries: %w", err))
		}
	}
	if err := s.store.DeleteOrphans(ctx, table.Housekeeping); err != nil {
		failures = append(failures, fmt.Errorf("delete purged bodies: %w", err))
	}
	if err := s.store.Shrink(ctx); err != nil {
		failures = append(failures, fmt.Errorf("give free space back to the disk: %w", err))
	}
	return errors.Join(failures[:min(len(failures), 3)]...)
}

// longestAudit returns the longest time for which a route keeps its audit entries, or zero for ever.
func longestAudit(table *catalog.Table) (longest time.Duration) {
	for _, route := range table.All {
		if route.Retention.Audit == 0 && !route.Removed {
			return 0
		}
		longest = max(longest, route.Retention.Audit)
	}
	return longest
}

// ShortestDead returns the least time for which a route keeps any dead letter, or
// zero if it keeps all for ever.
func ShortestDead(route *catalog.Route) time.Duration {
	shortest := route.Retention.Dead
	for _, keep := range route.Retention.Reasons {
		if keep > 0 && (shortest == 0 || keep < shortest) {
			shortest = keep
		}
	}
	return shortest
}

func (s *Sweeper) discardDead(ctx context.Context, route *catalog.Route) error {
	return s.expire(ctx, route, bulk.Discard, ShortestDead(route), dlqv1.State_STATE_DEAD)
}

func (s *Sweeper) purgeClosed(ctx context.Context, route *catalog.Route) error {
	return s.expire(ctx, route, bulk.Purge, route.Retention.Closed,
		dlqv1.State_STATE_SENT, dlqv1.State_STATE_RESOLVED, dlqv1.State_STATE_DISCARDED)
}

func (s *Sweeper) expire(ctx context.Context, route *catalog.Route, verb bulk.Verb, least time.Duration, states ...dlqv1.State) error {
	now := store.Now()
	expired := func(l *store.Letter) bool {
		return slices.Contains(states, l.State) && route.ExpireTime(l) != 0 && route.ExpireTime(l) <= now
	}
	run := bulk.Run{
		Store: s.store, Route: route.ID, Verb: verb, Note: "expired: it was dead for longer than the route's retention",
		Audit: store.Action{Actor: actor, Name: string(verb)},
		Choose: func(tx *store.Tx, letters []*store.Letter) []*store.Letter {
			inReplay := tx.Selected(store.IDs(letters))
			return slices.DeleteFunc(letters, func(l *store.Letter) bool { return !expired(l) || inReplay[l.ID] })
		},
	}
	cursor := s.store.Find(ctx, store.Query{Routes: []int64{route.ID}, States: states, StateBefore: now.Add(-least)}, 0, false)
	for {
		found, err := cursor.Next(batch)
		if len(found) == 0 || err != nil {
			return err
		}
		found = slices.DeleteFunc(found, func(l *store.Letter) bool { return !expired(l) })
		if err := run.Commit(ctx, store.IDs(found)); err != nil {
			return err
		}
	}
}

func (s *Sweeper) forgetCompletions(ctx context.Context, route *catalog.Route) error {
	return s.store.ForgetCompletions(ctx, route.ID, store.Now().Add(-route.IdempotencyWindow))
}

func (s *Sweeper) forgetAudit(ctx context.Context, route *catalog.Route) error {
	return s.store.ForgetAudit(ctx, route.ID, store.Now().Add(-route.Retention.Audit))
}

func (s *Sweeper) forgetHistory(ctx context.Context, route *catalog.Route) error {
	var endedBefore policy.Instant
	if route.Retention.Closed > 0 {
		endedBefore = store.Now().Add(-max(route.Retention.Closed, minJobAge))
	}
	if err := s.store.ForgetJobs(ctx, route.ID, endedBefore); err != nil {
		return err
	}
	return s.store.Write(ctx, route.ID, func(tx *store.Tx) error {
		tx.ForgetActivity()
		tx.ForgetParts()
		tx.ForgetApprovals(endedBefore)
		return nil
	})
}
