package replay

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/gateway/internal/timing"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

const (
	publishTimeout = 20 * time.Second
	// parallelAddresses bounds how many addresses of one batch are published to at once.
	parallelAddresses = 32
)

var errLeaseRanOut = errors.New("the route's lease ran out before the send")

// flight is a claimed batch on its way to the broker.
type flight struct {
	claimed []*candidate
	// commits are the claim and the sender's writes since.
	commits []*store.Tx

	// The rest is set once answered is closed. trouble is the broker's error for
	// any letter that it neither took nor refused.
	answered chan struct{}
	outcomes []drivers.Outcome
	ended    store.Instant
	trouble  error
}

// deliver publishes claimed letters and commits the broker's answers.
func (s *sender) deliver(ctx context.Context, claimed []*candidate) (trouble, err error) {
	if len(claimed) == 0 {
		return nil, nil
	}
	// Stopping here would leave the batch in doubt.
	ctx, cancel := timing.WithGrace(ctx)
	defer cancel()
	f := s.launch(ctx, claimed, nil)
	_, err = s.land(ctx, f)
	return f.trouble, err
}

// launch starts publishing, unless there is a cause to hold the batch back.
func (s *sender) launch(ctx context.Context, claimed []*candidate, cause error) *flight {
	f := &flight{claimed: claimed, commits: []*store.Tx{claimed[0].checkedIn}, answered: make(chan struct{})}
	go func() {
		defer close(f.answered)
		f.outcomes = drivers.Outcomes(len(claimed), drivers.Retryable, cmp.Or(cause, errLeaseRanOut))
		if cause == nil && s.lease.Valid() {
			s.publish(ctx, claimed, f.outcomes)
		}
		f.ended = store.Now()
		for _, outcome := range f.outcomes {
			s.Published(s.route.Name, outcome.Status)
			if outcome.Status == drivers.Unknown || outcome.Status == drivers.Retryable {
				f.trouble = cmp.Or(f.trouble, outcome.Err, errors.New("the broker did not answer"))
			}
		}
	}()
	return f
}

// land waits for a flight's answers and commits them, trying until the context ends.
func (s *sender) land(ctx context.Context, f *flight) (commit *store.Tx, err error) {
	<-f.answered
	s.pacer.spend(len(f.claimed), time.Now())
	for backoff := (timing.Backoff{}); ; {
		err = s.Store.Write(ctx, s.routeID, func(tx *store.Tx) error {
			commit = tx
			tx.Continue(f.commits)
			s.settle(tx, f.claimed, f.outcomes, f.ended)
			return nil
		})
		if err == nil || !timing.Sleep(ctx, backoff.Next()) {
			return commit, err
		}
		// The failed write has changed the claim's letters.
		f.commits = nil
		s.logOnce(ctx, err)
	}
}

// publish sends to different addresses at once, unless that could reorder a key.
func (s *sender) publish(ctx context.Context, claimed []*candidate, outcomes []drivers.Outcome) {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	byAddress, addressOfKey := map[string][]int{}, map[string]string{}
	flush := func() {
		var calls errgroup.Group
		calls.SetLimit(parallelAddresses)
		for address, places := range byAddress {
			calls.Go(func() error {
				batch := make([]drivers.Outgoing, len(places))
				for i, place := range places {
					c := claimed[place]
					marker := identity.Marker{Store: s.Store.ID(), Letter: c.Letter, Send: c.send.Number}
					batch[i] = drivers.Outgoing{Message: c.message, Stored: c.stored, Marker: marker.String(), DedupID: marker.DedupID(int64(c.letter.CreateTime))}
				}
				for i, outcome := range s.route.Link.Publish(ctx, address, batch) {
					outcomes[places[i]] = outcome
				}
				return nil
			})
		}
		_ = calls.Wait()
		clear(byAddress)
		clear(addressOfKey)
	}
	for place, c := range claimed {
		if key := cmp.Or(c.letter.OrderKey, string(envelope.Key(c.message))); key != "" {
			if address, seen := addressOfKey[key]; seen && address != c.address {
				flush()
			}
			addressOfKey[key] = c.address
		}
		byAddress[c.address] = append(byAddress[c.address], place)
	}
	flush()
}

func (s *sender) settle(tx *store.Tx, claimed []*candidate, outcomes []drivers.Outcome, ended store.Instant) {
	deposed := s.lease.Check(tx) != nil
	ids := make([]int64, len(claimed))
	for i, c := range claimed {
		ids[i] = c.Letter
	}
	tx.Load(ids)
	for i, c := range claimed {
		l, outcome := tx.Letter(c.Letter), outcomes[i]
		if l == nil {
			continue
		}
		// If this send was also published another time, only the broker's memory of
		// its id kept that from being a duplicate. A stream that deletes handled
		// messages, which is when a driver gives an origin, loses that in a restart.
		mayHaveArrived := outcome.Status == drivers.Confirmed && !outcome.Duplicate || outcome.Status == drivers.Unknown
		if (c.resend || deposed) && mayHaveArrived && (ended > c.send.DedupUntil || outcome.Origin != nil) {
			l.Flags |= store.PossibleDuplicate
		}
		if lookup := identity.OfOrigin(outcome.Origin); lookup != "" {
			tx.Sight(store.Sighting{Lookup: lookup, Letter: l.ID, Send: c.send.Number, Proof: identity.ProofOf(c.send.Digest, outcome.Origin)})
		}
		// The consumer's failure or completion can come first, and wins.
		if !deposed && l.State == dlqv1.State_STATE_SENDING && l.Send == c.send.Number {
			s.record(tx, l, c, outcome)
		}
	}
}

// record applies the broker's answer. With none, the letter stays SENDING for recovery.
func (s *sender) record(tx *store.Tx, l *store.Letter, c *candidate, outcome drivers.Outcome) {
	switch {
	case outcome.Status == drivers.Confirmed:
		if tx.Move(l, policy.Confirm, dlqv1.State_STATE_SENT, ""); s.route.Confirms && !c.send.Flags.Has(store.Elsewhere) {
			l.DueTime = tx.Now.Add(s.route.ConfirmTimeout)
		}
		tx.SetResult(c.send.Job, c.send.Item, store.Result{State: dlqv1.ItemState_ITEM_STATE_SENT}, "")
	case outcome.Status == drivers.Rejected && c.resend:
		doubt(tx, l, c.send, "the first try got no answer, and the broker refused the second: "+outcome.Err.Error())
	case outcome.Status == drivers.Rejected:
		detail := "the broker refused it: " + outcome.Err.Error()
		if c.before.State == dlqv1.State_STATE_IN_DOUBT {
			tx.Move(l, policy.Unclaim, c.before.State, detail)
		} else {
			tx.Move(l, policy.Refuse, dlqv1.State_STATE_DEAD, detail)
		}
		// It was not sent, so this does not count towards replay.max_per_letter.
		l.Replays = c.before.Replays
		tx.Record(l, &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_REFUSED, Send: int32(l.Send), Destination: c.address, Detail: detail})
		tx.SetResult(c.send.Job, c.send.Item, store.Result{State: dlqv1.ItemState_ITEM_STATE_FAILED}, detail)
	case outcome.Status == drivers.Retryable && !c.resend:
		tx.Move(l, policy.Unclaim, c.before.State, c.before.Detail)
		l.StateTime, l.DueTime, l.Send, l.Replays = c.before.StateTime, c.before.DueTime, c.before.Send, c.before.Replays
		if tx.DropSend(c.send); c.send.Job == 0 {
			tx.Route.LadderSent = max(tx.Route.LadderSent-1, 0)
		}
	case c.resend:
		s.unanswered[l.ID]++
	}
}

func doubt(tx *store.Tx, l *store.Letter, send *store.Send, why string) {
	tx.Move(l, policy.Doubt, dlqv1.State_STATE_IN_DOUBT, why)
	tx.Record(l, &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_IN_DOUBT, Send: int32(l.Send), Destination: send.Destination, Detail: why})
	tx.SetResult(send.Job, send.Item, store.Result{State: dlqv1.ItemState_ITEM_STATE_IN_DOUBT}, why)
}
