package replay

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// ladder is a sender's memory of its retries.
type ladder struct {
	obstacle
	probing probing
}

// ladderTurn sends the letters whose rung has come. It returns how long to wait,
// or zero if it did something.
func (s *sender) ladderTurn(ctx context.Context, nextRetry store.Instant) (time.Duration, error) {
	if nextRetry == 0 {
		return poll, nil
	}
	probing, err := s.watchForOutage(ctx)
	if err != nil {
		return 0, err
	}
	wait := max(nextRetry.Sub(store.Now()), s.ladder.remaining())
	if probing {
		wait = max(wait, time.Until(s.ladder.probing.next))
	}
	if wait > 0 {
		return wait, nil
	}
	allowed, wait := s.pacer.allow(s.route.Replay.Rate, time.Now())
	if allowed == 0 {
		return wait, nil
	} else if probing {
		allowed = 1
	}
	due, err := s.Store.Due(ctx, s.routeID, dlqv1.State_STATE_RETRYING, allowed)
	if err != nil || len(due) == 0 {
		return poll, err
	}
	sortBySource(due)
	items := make([]store.Item, len(due))
	for i, l := range due {
		items[i] = store.Item{Letter: l.ID, Replays: l.Replays, Size: l.Weight()}
	}
	candidates, err := prepare(ctx, s.Store, s.route, ladderTerms, items)
	if err != nil {
		return 0, err
	}
	trouble := impediment(candidates, ladderTerms)
	if trouble == nil {
		var claimed []*candidate
		if claimed, err = s.claimRetries(ctx, candidates); err == nil {
			trouble, err = s.deliver(ctx, claimed)
		}
		if probing && trouble == nil && len(claimed) > 0 {
			s.ladder.probing.sent(claimed[0].send, s.route.Retry.Probe)
		}
	}
	if s.ladder.note(trouble); trouble != nil {
		s.logOnce(ctx, trouble)
	}
	return 0, err
}

func (s *sender) claimRetries(ctx context.Context, candidates []*candidate) (claimed []*candidate, err error) {
	err = s.lease.Write(ctx, func(tx *store.Tx) error {
		k := newChecks(tx, s.route, ladderTerms, candidates, reservations{})
		for _, c := range candidates {
			l := c.letter
			if tx.Route.Paused || l == nil || l.State != dlqv1.State_STATE_RETRYING || l.DueTime > tx.Now {
				continue
			}
			cause, detail := k.skip(c)
			objection := s.route.FanOutObjection(c.address, c.destination)
			switch {
			case k.ahead(l) != nil:
				tx.Move(l, policy.Park, dlqv1.State_STATE_PARKED, "")
				tx.Record(l, &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_PARKED, Send: int32(l.Send)})
			case cause == dlqv1.Skip_SKIP_SUPERSEDED && c.guessedStale:
				giveUp(tx, l, dlqv1.State_STATE_DEAD, cause.String()+": "+detail)
			case cause != dlqv1.Skip_SKIP_UNSPECIFIED:
				giveUp(tx, l, policy.AfterLadderSkip(cause), cause.String()+": "+detail)
			case objection != "":
				giveUp(tx, l, dlqv1.State_STATE_DEAD, objection)
			default:
				k.claim(c)
				claimed = append(claimed, c)
			}
		}
		return nil
	})
	return claimed, err
}

func giveUp(tx *store.Tx, l *store.Letter, to dlqv1.State, why string) {
	tx.Move(l, policy.GiveUp, to, why)
	tx.Record(l, &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_SKIPPED, Send: int32(l.Send), Detail: why})
}
