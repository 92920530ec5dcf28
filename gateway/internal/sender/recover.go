package sender

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// recoverSends deals with letters that were claimed and have no answer, after a crash, a
// takeover or a silent broker. It returns how long to wait, or zero if it did something.
func (s *routeSender) recoverSends(ctx context.Context) (time.Duration, error) {
	limit, wait := s.routeBudget()
	wait = max(wait, s.recoveryDelay.remaining())
	if wait > 0 {
		return wait, nil
	}
	unanswered, err := s.loadUnanswered(ctx, limit)
	if err != nil || len(unanswered) == 0 {
		return poll, err
	}
	resends, blocker, err := s.reclaim(ctx, unanswered)
	if err == nil && len(resends) > 0 {
		blocker, err = s.deliver(ctx, resends)
	}
	s.backOff(ctx, &s.recoveryDelay, blocker)
	return 0, err
}

// loadUnanswered builds again the first SENDING letters of one job, or of the ladder.
func (s *routeSender) loadUnanswered(ctx context.Context, limit int) ([]*claimed, error) {
	query := store.Query{Routes: []int64{s.routeID}, States: []dlqv1.State{dlqv1.State_STATE_SENDING}}
	letters, err := s.Store.Find(ctx, query, 0, false).Next(pacing.MaxBatch)
	if err != nil {
		return nil, err
	}
	sends, err := s.Store.Sends(ctx, store.IDs(letters))
	if err != nil {
		return nil, err
	}
	latest := map[int64]*lifecycle.Send{}
	for _, l := range letters {
		latest[l.ID] = sends.Get(l.ID, l.Send)
	}
	items := slices.DeleteFunc(itemsInSourceOrder(letters), func(item store.Item) bool { return latest[item.Letter] == nil })
	if len(items) == 0 {
		return nil, nil
	}
	terms := preflight.Terms{Job: latest[items[0].Letter].Job}
	items = slices.DeleteFunc(items, func(item store.Item) bool { return latest[item.Letter].Job != terms.Job })

	job, err := s.Store.Job(ctx, terms.Job)
	if err == nil {
		terms.Patch, terms.Repair = job.Request.GetPatch(), job.Request.GetRepair()
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	candidates, err := preflight.Prepare(ctx, s.Store, s.route, terms, items[:min(len(items), limit)])
	unanswered := make([]*claimed, len(candidates))
	for i, c := range candidates {
		unanswered[i] = &claimed{Candidate: c, send: latest[c.Letter], resend: true}
		c.Locate(ctx, s.route, latest[c.Letter].Destination)
	}
	return unanswered, err
}

// reclaim returns the sends to publish again, and puts the others in doubt.
func (s *routeSender) reclaim(ctx context.Context, unanswered []*claimed) (resends []*claimed, blocker, err error) {
	err = s.lease.Write(ctx, func(tx *store.Tx) error {
		tx.Load(lettersOf(unanswered))
		var flagged []int64
		for _, c := range unanswered {
			l := tx.Letter(c.Letter)
			if l == nil || l.State != dlqv1.State_STATE_SENDING || l.Send != c.send.Number {
				continue
			}
			c.letter, c.tx = l, tx
			recovery, step := lifecycle.Recover(l.Status, lifecycle.Unanswered{
				Send: c.send, BrokerAway: errors.Is(c.Unreachable, catalog.ErrBroker), DedupWindow: c.Destination.DedupWindow,
				CannotResend: cannotResend(c), PreferDuplicate: s.route.Replay.ResendInDoubt,
			}, tx.Now)
			tx.Apply(l, c.send, step)
			switch recovery {
			case lifecycle.WaitForBroker:
				blocker = c.Unreachable
			case lifecycle.ResendFlagged:
				flagged = append(flagged, l.ID)
				fallthrough
			case lifecycle.ResendSafely:
				resends = append(resends, c)
			}
		}
		tx.CountResends(flagged)
		return nil
	})
	return resends, blocker, err
}

func cannotResend(c *claimed) string {
	switch {
	case c.Message == nil || c.Digest(c.letter) != c.send.Digest:
		return "the same payload could not be made again"
	case c.Destination.Drops != "":
		return "sending again would not help: " + c.Destination.Drops
	}
	return ""
}
