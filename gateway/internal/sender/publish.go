package sender

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	publishTimeout = 20 * time.Second
	// parallelAddresses bounds how many addresses of one batch are published to at once.
	parallelAddresses = 32
)

var (
	errLeaseRanOut = errors.New("the route's lease ran out before the send")
	errNoAnswer    = errors.New("the broker did not answer")
)

// flight is a claimed batch on its way to the broker.
type flight struct {
	batch []*claimed
	// commits are the claim and the sender's writes since.
	commits []*store.Tx

	// The rest is set once answered is closed.
	answered chan struct{}
	outcomes []drivers.Outcome
	ended    policy.Instant
	// blocker is the broker's error for any letter that it neither took nor refused.
	blocker error
}

// deliver publishes claimed letters and commits the broker's answers.
func (s *routeSender) deliver(ctx context.Context, batch []*claimed) (blocker, err error) {
	// Stopping here would leave the batch in doubt.
	ctx, cancel := timing.WithGrace(ctx)
	defer cancel()
	f := s.launch(ctx, batch, nil)
	_, err = s.land(ctx, f)
	return f.blocker, err
}

// launch starts publishing a batch. Given a blocker, it publishes nothing and answers "try later".
func (s *routeSender) launch(ctx context.Context, batch []*claimed, blocker error) *flight {
	s.chargeBroker(batch)
	f := &flight{batch: batch, commits: []*store.Tx{batch[0].tx}, answered: make(chan struct{})}
	go func() {
		defer close(f.answered)
		f.outcomes = drivers.Outcomes(len(batch), drivers.Retryable, cmp.Or(blocker, errLeaseRanOut))
		if blocker == nil && s.lease.Valid() {
			s.publish(ctx, f)
		}
		f.ended = store.Now()
		for _, outcome := range f.outcomes {
			s.Published(s.route.Name, outcome.Status)
			if outcome.Status == drivers.Unknown || outcome.Status == drivers.Retryable {
				f.blocker = cmp.Or(f.blocker, outcome.Err, errNoAnswer)
			}
		}
	}()
	return f
}

// publish sends to different addresses at once, unless that could reorder a key.
func (s *routeSender) publish(ctx context.Context, f *flight) {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	byAddress, addressOfKey := map[string][]int{}, map[string]string{}
	flush := func() {
		var calls errgroup.Group
		calls.SetLimit(parallelAddresses)
		for address, indexes := range byAddress {
			calls.Go(func() error {
				s.publishTo(ctx, f, address, indexes)
				return nil
			})
		}
		_ = calls.Wait()
		clear(byAddress)
		clear(addressOfKey)
	}
	for i, c := range f.batch {
		if key := cmp.Or(c.letter.OrderKey, string(envelope.Key(c.Message))); key != "" {
			if address, seen := addressOfKey[key]; seen && address != c.Address {
				flush()
			}
			addressOfKey[key] = c.Address
		}
		byAddress[c.Address] = append(byAddress[c.Address], i)
	}
	flush()
}

// publishTo sends some letters of a flight, given by their indexes, and fills in their outcomes.
func (s *routeSender) publishTo(ctx context.Context, f *flight, address string, indexes []int) {
	messages := make([]drivers.Outgoing, len(indexes))
	for i, index := range indexes {
		c := f.batch[index]
		marker, dedupID := c.send.Stamps(s.Store.ID(), c.letter.CreateTime)
		messages[i] = drivers.Outgoing{Message: c.Message, Stored: c.Stored, Marker: marker, DedupID: dedupID}
	}
	for i, outcome := range s.route.Link.Publish(ctx, address, messages) {
		f.outcomes[indexes[i]] = outcome
	}
}
