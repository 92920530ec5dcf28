package sender

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

// land waits for a flight's answers and commits them, trying until the context ends.
func (s *routeSender) land(ctx context.Context, f *flight) (commit *store.Tx, err error) {
	<-f.answered
	s.pacer.Spend(len(f.batch), time.Now())
	var backoff timing.Backoff
	for {
		err = s.Store.WriteBesideClaims(ctx, s.routeID, func(tx *store.Tx) error {
			commit = tx
			tx.Continue(f.commits)
			s.settle(tx, f)
			return nil
		})
		if err == nil || !timing.Sleep(ctx, backoff.Next()) {
			return commit, err
		}
		// The failed write has changed the claim's copies of the letters.
		f.commits = nil
		s.logOnce(ctx, err)
	}
}

// settle applies the broker's answers. It runs even if the lease is lost, to flag late sends.
func (s *routeSender) settle(tx *store.Tx, f *flight) {
	leaseLost := s.lease.Check(tx) != nil
	tx.Load(lettersOf(f.batch))
	for i, c := range f.batch {
		l, outcome := tx.Letter(c.Letter), f.outcomes[i]
		if l == nil {
			continue
		}
		if lookup := identity.OfOrigin(outcome.Origin); lookup != "" {
			tx.Sight(match.Sighting{Lookup: lookup, Letter: l.ID, Send: c.send.Number, Proof: identity.ProofOf(c.send.Digest, outcome.Origin)})
		}
		attempt := lifecycle.Attempt{
			Send: c.send, Before: c.before, Resend: c.resend, LeaseLost: leaseLost,
			Answer: answerOf(outcome), EndTime: f.ended, ConfirmTimeout: s.route.CompletionTimeout(),
			// A driver gives an origin for a stream that deletes handled messages, and their dedup ids with them.
			BrokerForgets: outcome.Origin != nil,
		}
		if outcome.Err != nil {
			attempt.Error = outcome.Err.Error()
		}
		step, neverLeft := lifecycle.Settle(l.Status, attempt, tx.Now)
		tx.Apply(l, c.send, step)
		if neverLeft {
			tx.DropSend(c.send)
			if c.send.Job == 0 {
				tx.Route.Retries.Sent = max(tx.Route.Retries.Sent-1, 0)
			}
		}
	}
}

func answerOf(outcome drivers.Outcome) lifecycle.Answer {
	switch {
	case outcome.Status == drivers.Confirmed && outcome.Duplicate:
		return lifecycle.SeenBefore
	case outcome.Status == drivers.Confirmed:
		return lifecycle.Stored
	case outcome.Status == drivers.Rejected:
		return lifecycle.Refused
	case outcome.Status == drivers.Retryable:
		return lifecycle.TryLater
	}
	return lifecycle.Silence
}

// timeOutCompletions puts in doubt the sent letters that no consumer completed in time.
func (s *routeSender) timeOutCompletions(ctx context.Context) error {
	due, err := s.Store.Due(ctx, s.routeID, dlqv1.State_STATE_SENT, pacing.MaxBatch)
	if err != nil {
		return err
	}
	return s.lease.Write(ctx, func(tx *store.Tx) error {
		ids := store.IDs(due)
		tx.Load(ids)
		sends := tx.Sends(ids)
		for _, seen := range due {
			if l := tx.Letter(seen.ID); l != nil && l.State == seen.State && l.DueTime == seen.DueTime {
				tx.Apply(l, sends.Get(l.ID, l.Send), lifecycle.TimeOut(l.Status, s.route.CompletionTimeout(), tx.Now))
			}
		}
		return nil
	})
}
