package receive

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/relay"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// A receipt is the key of the replica that holds the message, then random text.
const (
	randomLength  = 26
	receiptLength = relay.KeyLength + randomLength
)

func newReceipt(holder relay.Key) string { return string(holder) + rand.Text()[:randomLength] }

type verb string

const (
	ack    verb = "ack"
	nack   verb = "nack"
	extend verb = "extend"
)

// request is a call on receipts of one route.
type request struct {
	verb     verb
	route    int64
	receipts []string
	// failure is for nack, and period for extend.
	failure *dlqv1.Failure
	period  time.Duration
}

// Ack is Pool.Ack, on the replicas that hold the messages.
func (p *Pools) Ack(ctx context.Context, route int64, receipts []string) ([]intake.Result, error) {
	return p.toHolders(ctx, request{verb: ack, route: route, receipts: receipts})
}

// Nack is Pool.Nack, on the replica that holds the message.
func (p *Pools) Nack(ctx context.Context, route int64, receipt string, failure *dlqv1.Failure) (*dlqv1.Verdict, error) {
	results, err := p.toHolders(ctx, request{verb: nack, route: route, receipts: []string{receipt}, failure: failure})
	if err != nil {
		return nil, err
	}
	return results[0].Verdict, nil
}

// Extend is Pool.Extend, on the replicas that hold the messages.
func (p *Pools) Extend(ctx context.Context, route int64, receipts []string, period time.Duration) ([]intake.Result, error) {
	return p.toHolders(ctx, request{verb: extend, route: route, receipts: receipts, period: period})
}

// holderOf returns this replica for text that is no receipt, which it will then not find.
func (p *Pools) holderOf(receipt string) relay.Key {
	if len(receipt) != receiptLength {
		return p.relay.Key()
	}
	return relay.Key(receipt[:relay.KeyLength])
}

// toHolders gives each holder its share of the receipts. The call fails only if every share does.
func (p *Pools) toHolders(ctx context.Context, whole request) ([]intake.Result, error) {
	first := p.holderOf(whole.receipts[0])
	if !slices.ContainsFunc(whole.receipts, func(receipt string) bool { return p.holderOf(receipt) != first }) {
		return p.toHolder(ctx, first, whole)
	}
	places := map[relay.Key][]int{}
	for i, receipt := range whole.receipts {
		holder := p.holderOf(receipt)
		places[holder] = append(places[holder], i)
	}
	results := make([]intake.Result, len(whole.receipts))
	callErrors := make([]error, len(whole.receipts))
	var calls sync.WaitGroup
	for holder, own := range places {
		calls.Go(func() {
			share := whole
			share.receipts = make([]string, len(own))
			for i, place := range own {
				share.receipts[i] = whole.receipts[place]
			}
			answers, err := p.toHolder(ctx, holder, share)
			for i, place := range own {
				results[place].Err, callErrors[place] = err, err
				if err == nil {
					results[place] = answers[i]
				}
			}
		})
	}
	calls.Wait()
	if slices.Contains(callErrors, nil) {
		return results, nil
	}
	// NOT_FOUND would tell the caller to give up receipts that may still work.
	return nil, cmp.Or(cmp.Or(slices.DeleteFunc(slices.Clone(callErrors), isNotFound)...), callErrors[0])
}

func isNotFound(err error) bool {
	typed, ok := errors.AsType[*problem.Error](err)
	return ok && typed.Kind == problem.NotFound
}

func (p *Pools) toHolder(ctx context.Context, holder relay.Key, r request) ([]intake.Result, error) {
	if holder == p.relay.Key() {
		return p.serve(ctx, r)
	}
	return p.forward(ctx, holder, r)
}

// serve answers a request from this replica's own pool.
func (p *Pools) serve(ctx context.Context, r request) ([]intake.Result, error) {
	pool, err := p.For(r.route)
	if err != nil {
		return nil, err
	}
	switch r.verb {
	case ack:
		return pool.Ack(ctx, r.receipts)
	case extend:
		return pool.Extend(r.receipts, r.period)
	case nack:
		verdict, err := pool.Nack(ctx, r.receipts[0], r.failure)
		return []intake.Result{{Verdict: verdict}}, err
	}
	return nil, problem.New(problem.Unavailable, "the replica that holds the message does not know the call %q", r.verb)
}
