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
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	actor = "retention"
	batch = 1000
	// Finding what has expired reads many rows, so it is done only lateness times
	// in each period of retention, but at least once in maxDelay.
	lateness = 1000
	maxDelay = 10 * time.Minute
	// minJobAge keeps a job's results, and its request id, even if its letters go sooner.
	minJobAge = 7 * 24 * time.Hour
)

// Sweeper is used by one goroutine.
type Sweeper struct {
	store *store.Store
	table *catalog.Table
	next  map[chore]time.Time
}

type chore struct {
	route int64
	name  string
}

// New returns a sweeper.
func New(letters *store.Store) *Sweeper { return &Sweeper{store: letters} }

// Sweep does whatever is due on every route.
func (s *Sweeper) Sweep(ctx context.Context, table *catalog.Table) error {
	if table != s.table {
		s.table, s.next = table, map[chore]time.Time{}
	}
	var failures []error
	for _, route := range table.All {
		if route.Removed {
			continue
		}
		for _, job := range []struct {
			name   string
			period time.Duration
			do     func(context.Context, *catalog.Route) error
		}{
			{"discard", ShortestDead(route), s.discardDead},
			{"purge", route.Retention.Closed, s.purgeClosed},
			{"forget completions", route.IdempotencyWindow, s.forgetCompletions},
			{"forget history", minJobAge, s.forgetHistory},
		} {
			key := chore{route.ID, job.name}
			if job.period == 0 || time.Now().Before(s.next[key]) || ctx.Err() != nil {
				continue
			}
			if err := job.do(ctx, route); err != nil {
				failures = append(failures, fmt.Errorf("%s on route %s: %w", job.name, route.Name, err))
				continue
			}
			s.next[key] = time.Now().Add(min(job.period/lateness, maxDelay))
		}
	}
	if err := s.store.DeleteOrphans(ctx, table.Housekeeping); err != nil {
		failures = append(failures, fmt.Errorf("delete purged bodies: %w", err))
	}
	return errors.Join(failures[:min(len(failures), 3)]...)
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
		return l != nil && slices.Contains(states, l.State) && route.ExpireTime(l) != 0 && route.ExpireTime(l) <= now
	}
	cursor := s.store.Find(ctx, store.Query{Routes: []int64{route.ID}, States: states, StateBefore: now.Add(-least)}, 0, false)
	var entry int64
	for {
		found, err := cursor.Next(batch)
		if len(found) == 0 || err != nil {
			return err
		}
		ids := store.IDs(slices.DeleteFunc(found, func(l *store.Letter) bool { return !expired(l) }))
		if len(ids) == 0 {
			continue
		}
		err = s.store.Write(ctx, route.ID, func(tx *store.Tx) error {
			tx.Load(ids)
			var selected map[int64]bool
			if verb == bulk.Discard {
				selected = tx.Selected(ids)
			}
			var letters []*store.Letter
			for _, id := range ids {
				if l := tx.Letter(id); expired(l) && !selected[id] {
					letters = append(letters, l)
				}
			}
			bulk.Change(tx, letters, verb, actor, "expired: it was dead for longer than the route's retention")
			if n := int64(len(letters)); entry != 0 {
				tx.AuditMore(entry, n)
			} else if n > 0 {
				entry = tx.Audit(store.Action{Actor: actor, Name: string(verb), Letters: n})
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

func (s *Sweeper) forgetCompletions(ctx context.Context, route *catalog.Route) error {
	return s.store.ForgetCompletions(ctx, route.ID, store.Now().Add(-route.IdempotencyWindow))
}

func (s *Sweeper) forgetHistory(ctx context.Context, route *catalog.Route) error {
	var endedBefore store.Instant
	if route.Retention.Closed > 0 {
		endedBefore = store.Now().Add(-max(route.Retention.Closed, minJobAge))
	}
	if err := s.store.ForgetJobs(ctx, route.ID, endedBefore); err != nil {
		return err
	}
	return s.store.Write(ctx, route.ID, func(tx *store.Tx) error {
		tx.ForgetActivity()
		return nil
	})
}
