package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	// dedupMargin is the part of a dedup window that is too late to start a resend in.
	dedupMargin = 0.1
	// maxUnanswered bounds the resends of one letter outside its dedup window.
	maxUnanswered = 5
)

// recoverSends deals with letters that were claimed and have no answer, after a
// crash, a takeover or a silent broker. The same dedup id goes out again where
// the broker would drop a repeat, or where a flagged duplicate is preferred.
// Any other letter becomes IN_DOUBT.
func (s *sender) recoverSends(ctx context.Context) (time.Duration, error) {
	if wait := s.recovery.remaining(); wait > 0 {
		return wait, nil
	}
	allowed, wait := s.pacer.allow(s.route.Replay.Rate, time.Now())
	if allowed == 0 {
		return wait, nil
	}
	candidates, t, err := s.unfinished(ctx, allowed)
	if err != nil || len(candidates) == 0 {
		return poll, err
	}
	if s.unanswered == nil || len(s.unanswered) > 10*maxBatch {
		s.unanswered = map[int64]int{}
	}
	var resends []*candidate
	var trouble error
	err = s.lease.Write(ctx, func(tx *store.Tx) error {
		newChecks(tx, s.route, t, candidates, reservations{})
		for _, c := range candidates {
			l := c.letter
			if l == nil || l.State != dlqv1.State_STATE_SENDING || l.Send != c.send.Number {
				continue
			}
			window := c.send.DedupUntil.Sub(c.send.ClaimTime)
			if c.unreachable == nil {
				window = min(window, c.destination.DedupWindow)
			}
			safe := tx.Now < c.send.ClaimTime.Add(time.Duration(float64(window)*(1-dedupMargin)))
			preferred := (t.job == 0 || s.route.Replay.ResendInDoubt) && s.unanswered[l.ID] < maxUnanswered
			switch {
			case !safe && !preferred:
				doubt(tx, l, c.send, "the broker's answer was lost, and sending again could deliver it twice")
			case errors.Is(c.unreachable, catalog.ErrBroker):
				trouble = c.unreachable
			case c.message == nil || c.outgoingDigest(l) != c.send.Digest:
				doubt(tx, l, c.send, "the broker's answer was lost, and the same payload could not be made again")
			default:
				if c.resend = true; !safe {
					l.Flags |= store.PossibleDuplicate
				}
				resends = append(resends, c)
			}
		}
		return nil
	})
	if err == nil && len(resends) > 0 {
		trouble, err = s.deliver(ctx, resends)
	}
	if s.recovery.note(trouble); trouble != nil {
		s.logOnce(ctx, trouble)
	}
	return 0, err
}

// unfinished rebuilds the first SENDING letters of one job, or of the ladder.
func (s *sender) unfinished(ctx context.Context, limit int) ([]*candidate, terms, error) {
	query := store.Query{Routes: []int64{s.routeID}, States: []dlqv1.State{dlqv1.State_STATE_SENDING}}
	letters, err := s.Store.Find(ctx, query, 0, false).Next(maxBatch)
	if err != nil || len(letters) == 0 {
		return nil, terms{}, err
	}
	sends, err := s.Store.Sends(ctx, store.IDs(letters))
	if err != nil {
		return nil, terms{}, err
	}
	sortBySource(letters)
	var first *store.Send
	var items []store.Item
	for _, l := range letters {
		if send := sends.Get(l.ID, l.Send); send != nil && len(items) < limit {
			if first = cmp.Or(first, send); send.Job == first.Job {
				items = append(items, store.Item{Letter: l.ID, Size: l.Weight()})
			}
		}
	}
	if first == nil {
		return nil, terms{}, nil
	}
	t := terms{job: first.Job}
	if job, err := s.Store.Job(ctx, first.Job); err == nil {
		t.patch = job.Request.GetPatch()
	} else if !errors.Is(err, store.ErrNotFound) {
		return nil, t, err
	}
	candidates, err := prepare(ctx, s.Store, s.route, t, items)
	for _, c := range candidates {
		all := sends[c.Letter]
		if c.send = all[len(all)-1]; c.stored != nil {
			c.locate(ctx, s.route, c.send.Destination)
		}
	}
	return candidates, t, err
}

func sortBySource(letters []*store.Letter) {
	slices.SortFunc(letters, func(a, b *store.Letter) int {
		return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.ID, b.ID))
	})
}

// timeOutConfirmations puts in doubt the sent letters that no consumer completed in time.
func (s *sender) timeOutConfirmations(ctx context.Context) error {
	due, err := s.Store.Due(ctx, s.routeID, dlqv1.State_STATE_SENT, maxBatch)
	if err != nil {
		return err
	}
	return s.lease.Write(ctx, func(tx *store.Tx) error {
		tx.Load(store.IDs(due))
		for _, seen := range due {
			switch l := tx.Letter(seen.ID); {
			case l == nil || l.State != dlqv1.State_STATE_SENT || l.DueTime != seen.DueTime:
			case !s.route.Confirms:
				l.DueTime = 0
			default:
				why := fmt.Sprintf("the broker took it, but no consumer completed it within %s", s.route.ConfirmTimeout)
				tx.Move(l, policy.Doubt, dlqv1.State_STATE_IN_DOUBT, why)
				tx.Record(l, &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_IN_DOUBT, Send: int32(l.Send), Detail: why})
			}
		}
		return nil
	})
}
