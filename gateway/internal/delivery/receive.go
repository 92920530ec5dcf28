package delivery

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/routing"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// responseBytes keeps a response within what gRPC clients take by default.
	responseBytes = 3 << 20
	// minWait gives even a caller that will not wait one round trip to the broker.
	minWait = 100 * time.Millisecond
	// lookAhead is how many messages to fetch when those in hand wait for their keys.
	lookAhead = 100
)

// Receive waits for up to limit screened messages and leases them.
func (p *Pool) Receive(ctx context.Context, limit int, wait, period time.Duration) ([]*dlqv1.Delivery, error) {
	timeout := time.NewTimer(max(wait, minWait))
	defer timeout.Stop()
	p.mu.Lock()
	p.waiters++
	p.mu.Unlock()
	defer p.leave()

	for asked := false; ; {
		p.mu.Lock()
		route, failure, changed := p.route, p.failure, p.changed
		picked := p.pick(limit)
		if len(picked) == 0 && (failure == nil || !asked) {
			want := limit
			if len(p.backlog) > 0 {
				want = max(limit, lookAhead)
			}
			p.fetch(want)
			asked, failure = true, nil
		}
		p.mu.Unlock()

		if len(picked) > 0 {
			if deliveries, err := p.screen(ctx, route, picked, limit, period); len(deliveries) > 0 || err != nil {
				return deliveries, err
			}
		} else if failure != nil {
			return nil, failure
		}
		select {
		case <-changed:
		case <-timeout.C:
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.ctx.Done():
			return nil, errClosed
		}
	}
}

// leave stops fetching when the last waiter goes, so that messages stay with the broker.
func (p *Pool) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastCall = time.Now()
	if p.waiters--; p.waiters == 0 && p.stopFetch != nil {
		p.stopFetch()
	}
}

// pick takes the next messages whose keys are free out of the backlog. The caller holds mu.
func (p *Pool) pick(limit int) (picked []*held) {
	own := map[string]bool{}
	p.backlog = slices.DeleteFunc(p.backlog, func(h *held) bool {
		follows := own[h.key] && p.parkedKeys[h.key]
		if !follows && (limit == 0 || p.busyKeys[h.key]) {
			return false
		}
		if !follows {
			limit--
		}
		if h.key != "" {
			own[h.key], p.busyKeys[h.key] = true, true
		}
		picked = append(picked, h)
		return true
	})
	return picked
}

// screen leases the picked messages that pass, settles those that the gateway
// took or skipped, and puts the rest back.
func (p *Pool) screen(ctx context.Context, route *routing.Route, picked []*held, limit int, period time.Duration) ([]*dlqv1.Delivery, error) {
	results, err := p.intake.Screen(ctx, route, examinedOf(picked))
	if err == nil {
		err = ctx.Err()
	}
	passed, back, settled := map[*held]store.Status{}, []*held(nil), []*held(nil)
	var out []*held
	keysOut := map[string]bool{}
	for i, h := range picked {
		switch result := results[i]; {
		case err != nil:
			back = append(back, h)
		case result.Err != nil:
			back = append(back, h)
			keysOut[h.key] = h.key != ""
		case result.Verdict.GetAck():
			settled = append(settled, h)
		case keysOut[h.key]:
			back = append(back, h)
		default:
			passed[h], out = result.Letter, append(out, h)
			keysOut[h.key] = h.key != ""
		}
	}
	n := handOut(out, passed, limit)
	back = slices.DeleteFunc(slices.Clone(picked), func(h *held) bool { return !slices.Contains(back, h) && !slices.Contains(out[n:], h) })

	deliveries := make([]*dlqv1.Delivery, n)
	p.mu.Lock()
	for i, h := range picked {
		delete(p.busyKeys, h.key)
		if delete(p.parkedKeys, h.key); err == nil && results[i].Verdict.GetAction() == dlqv1.Action_ACTION_PARKED {
			p.parkedKeys[h.key] = slices.ContainsFunc(p.backlog, func(next *held) bool { return next.key == h.key })
		}
		if !p.parkedKeys[h.key] {
			delete(p.parkedKeys, h.key)
		}
	}
	for i, h := range out[:n] {
		h.lease = lease{receipt: rand.Text(), period: period, until: time.Now().Add(period)}
		if p.leased[h.receipt] = h; h.key != "" {
			p.busyKeys[h.key] = true
		}
		deliveries[i] = h.describe(passed[h])
	}
	p.putBack(back)
	p.mu.Unlock()
	// If the broker misses this, it delivers again and screening answers the same.
	_ = p.acknowledge(settled)

	if i := slices.IndexFunc(results, func(r intake.Result) bool { return r.Err != nil }); err == nil && n == 0 && i >= 0 {
		err = results[i].Err
	}
	return deliveries, err
}

// handOut returns how many of the passed messages go into one response. A message
// whose last delivery timed out goes alone: if it kills its consumer again, it
// takes no neighbour with it.
func handOut(out []*held, letters map[*held]store.Status, limit int) int {
	n := min(limit, store.Fitting(out, responseBytes, func(h *held) int64 { return int64(len(envelope.Body(h.delivery.Message))) }))
	if suspect := slices.IndexFunc(out[:n], func(h *held) bool { return letters[h].Reason == dlqv1.Reason_REASON_TIMEOUT }); suspect >= 0 {
		return max(suspect, 1)
	}
	return n
}

// putBack returns messages to the front of the backlog, unless the broker has
// them again already. The caller holds mu.
func (p *Pool) putBack(back []*held) {
	if len(back) > 0 && back[0].receiver != p.receiver {
		p.inFlight -= len(back)
		return
	}
	p.backlog = append(back, p.backlog...)
}

func (h *held) describe(letter store.Status) *dlqv1.Delivery {
	message := envelope.Copy(h.delivery.Message)
	envelope.SetBody(message, envelope.Body(message))
	return &dlqv1.Delivery{
		Receipt: h.receipt, Message: message, LeaseExpireTime: timestamppb.New(h.until),
		Attempt: int32(letter.Attempts) + int32(max(h.delivery.Count, 1)),
	}
}

func examinedOf(messages []*held) []*intake.Examined {
	examined := make([]*intake.Examined, len(messages))
	for i, h := range messages {
		examined[i] = h.examined
	}
	return examined
}
