package receive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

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
		p.reexamine()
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

// reexamine reads the keys of messages that were fetched while the schema registry was down.
func (p *Pool) reexamine() {
	for {
		p.mu.Lock()
		route, at := p.route, slices.IndexFunc(p.backlog, func(h *held) bool { return h.examined.Incomplete() })
		if at < 0 {
			p.mu.Unlock()
			return
		}
		stale := p.backlog[at]
		p.mu.Unlock()

		examined, key := p.examine(route, stale.delivery)
		if examined.Incomplete() {
			return
		}
		p.mu.Lock()
		if slices.Contains(p.backlog, stale) {
			stale.examined, stale.key = examined, key
		}
		p.mu.Unlock()
	}
}

// leave stops fetching when the last waiter goes, so that messages stay with the broker.
func (p *Pool) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastCall = time.Now()
	p.waiters--
	if p.waiters == 0 && p.stopFetch != nil {
		p.stopFetch()
	}
}

// pick takes the next messages whose keys are free out of the backlog. The caller holds mu.
func (p *Pool) pick(limit int) (picked []*held) {
	if p.recovering {
		return nil
	}
	own, behindUnreadableKey := map[string]bool{}, false
	p.backlog = slices.DeleteFunc(p.backlog, func(h *held) bool {
		follows := own[h.key] && p.parkedKeys[h.key]
		if behindUnreadableKey || !follows && (limit == 0 || p.busyKeys[h.key]) {
			return false
		}
		// A message whose key cannot be read may be ahead of any that follows.
		behindUnreadableKey = h.examined.Incomplete()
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
func (p *Pool) screen(ctx context.Context, route *catalog.Route, picked []*held, limit int, period time.Duration) ([]*dlqv1.Delivery, error) {
	results, err := p.intake.Screen(ctx, route, examinedOf(picked))
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		results = slices.Repeat([]intake.Result{{Err: err}}, len(picked))
	}
	out := handOut(picked, results, limit)

	var deliveries []*dlqv1.Delivery
	var settled, back []*held
	p.mu.Lock()
	for _, h := range picked {
		delete(p.busyKeys, h.key)
		delete(p.parkedKeys, h.key)
	}
	for i, h := range picked {
		verdict := results[i].Verdict
		switch {
		case out[h]:
			h.lease = lease{receipt: newReceipt(p.holder), period: period, until: time.Now().Add(period)}
			p.leased[h.receipt] = h
			if p.unsettled[h] {
				p.leases.Add(1)
			}
			if h.key != "" {
				p.busyKeys[h.key] = true
			}
			deliveries = append(deliveries, h.describe(results[i].Letter))
		case verdict.GetAck():
			settled = append(settled, h)
		default:
			back, err = append(back, h), cmp.Or(err, results[i].Err)
		}
		if verdict.GetAction() == dlqv1.Action_ACTION_PARKED && slices.ContainsFunc(p.backlog, func(next *held) bool { return next.key == h.key }) {
			p.parkedKeys[h.key] = true
		}
	}
	p.putBack(back)
	p.mu.Unlock()
	// If the broker misses this, it delivers again and screening answers the same.
	_ = p.acknowledge(settled)
	if len(deliveries) > 0 {
		return deliveries, nil
	}
	return nil, err
}

// handOut chooses the messages for one response, at most one of each key. A
// message whose last delivery timed out goes alone: if it kills its consumer
// again, it takes no neighbour with it.
func handOut(picked []*held, results []intake.Result, limit int) map[*held]bool {
	out, keysSeen, bytes := map[*held]bool{}, map[string]bool{}, 0
	for i, h := range picked {
		if results[i].Verdict.GetAck() || h.key != "" && keysSeen[h.key] {
			continue
		}
		keysSeen[h.key] = true
		if results[i].Err != nil {
			continue
		}
		timedOutBefore := results[i].Letter.Reason == dlqv1.Reason_REASON_TIMEOUT
		bytes += proto.Size(h.delivery.Message)
		if len(out) > 0 && (timedOutBefore || bytes > responseBytes) {
			break
		}
		out[h] = true
		if timedOutBefore || len(out) == limit {
			break
		}
	}
	return out
}

// putBack returns messages to the front of the backlog, unless the broker has
// them again already. The caller holds mu.
func (p *Pool) putBack(back []*held) {
	switch {
	case len(back) == 0:
	case back[0].receiver == p.receiver:
		p.backlog = append(back, p.backlog...)
	default:
		p.forget(back)
	}
}

func (h *held) describe(letter lifecycle.Status) *dlqv1.Delivery {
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
