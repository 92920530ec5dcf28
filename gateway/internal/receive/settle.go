package receive

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// expiryRetry is the wait before an expired lease is reported again after a failure.
const expiryRetry = time.Second

// lease is a consumer's hold on a message. The pool's mutex guards it.
type lease struct {
	receipt string
	period  time.Duration
	until   time.Time
	// settling says that a call is committing the message's outcome.
	settling bool
	// settlingSince is when that call began.
	settlingSince time.Time
	// reportAfter delays the report of an expired lease.
	reportAfter time.Time
}

func (l *lease) live(now time.Time) bool { return !l.settling && now.Before(l.until) }

// beginSettling marks the deliveries of live receipts as settling. The others are nil.
func (p *Pool) beginSettling(receipts []string) (*catalog.Route, []*held) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastCall = time.Now()
	settling := make([]*held, len(receipts))
	for i, receipt := range receipts {
		if h := p.leased[receipt]; h != nil && h.live(p.lastCall) {
			h.settling, h.settlingSince, settling[i] = true, p.lastCall, h
		}
	}
	return p.route, settling
}

// release gives deliveries back to their consumer, with more time.
func (p *Pool) release(settling []*held, more time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, h := range settling {
		if !h.settlingSince.IsZero() {
			// The time that the gateway took is not the consumer's.
			h.until = h.until.Add(time.Since(h.settlingSince))
		}
		h.until = h.until.Add(more)
		h.settling, h.settlingSince, h.reportAfter = false, time.Time{}, time.Now().Add(expiryRetry)
	}
}

// Ack completes deliveries, then acknowledges them with the broker.
func (p *Pool) Ack(ctx context.Context, receipts []string) ([]intake.Result, error) {
	route, settling := p.beginSettling(receipts)
	results := make([]intake.Result, len(receipts))
	var live []*held
	for _, h := range settling {
		if h != nil {
			live = append(live, h)
		}
	}
	if len(live) == 0 {
		return nil, errReceipt
	}
	completed, err := p.intake.Complete(ctx, route, examinedOf(live))
	if err != nil {
		p.release(live, 0)
		return nil, err
	}
	err = p.acknowledge(live)
	for i, h := range settling {
		if h == nil {
			results[i].Err = errReceipt
			continue
		}
		results[i], completed = completed[0], completed[1:]
		if err != nil {
			results[i] = intake.Result{Err: problem.New(problem.Aborted,
				"the completion is recorded, but the broker missed the acknowledgement and may deliver the message again: %v", err)}
		}
	}
	return results, nil
}

// Nack reports a delivery's failure, and acknowledges it with the broker once the
// gateway has it. The failure's message and request id are filled in.
func (p *Pool) Nack(ctx context.Context, receipt string, failure *dlqv1.Failure) (*dlqv1.Verdict, error) {
	route, settling := p.beginSettling([]string{receipt})
	if settling[0] == nil {
		return nil, errReceipt
	}
	failure.Message, failure.RequestId = settling[0].delivery.Message, receipt
	results, err := p.intake.Report(ctx, route, []*dlqv1.Failure{failure})
	if err == nil {
		err = results[0].Err
	}
	if err != nil {
		p.release(settling, 0)
		return nil, err
	}
	verdict := results[0].Verdict
	if !verdict.GetAck() {
		p.release(settling, verdict.GetRetryAfter().AsDuration())
	} else if err := p.acknowledge(settling); err != nil {
		verdict.Detail = "the broker missed the acknowledgement, and may deliver the message again"
	}
	return verdict, nil
}

// Extend starts leases afresh. A zero period is each one's first.
func (p *Pool) Extend(receipts []string, period time.Duration) ([]intake.Result, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, err := time.Now(), errReceipt
	results := make([]intake.Result, len(receipts))
	for i, receipt := range receipts {
		h := p.leased[receipt]
		if h == nil || !h.live(now) {
			results[i].Err = errReceipt
			continue
		}
		h.until = now.Add(cmp.Or(period, h.period))
		results[i].Verdict, err = &dlqv1.Verdict{Action: dlqv1.Action_ACTION_PROCESS}, nil
	}
	return results, err
}

// expire reports each lease that ran out as a timeout.
func (p *Pool) expire() {
	var expired []*held
	var failures []*dlqv1.Failure
	p.mu.Lock()
	route, now := p.route, time.Now()
	for _, h := range p.leased {
		if !h.settling && now.After(h.until) && now.After(h.reportAfter) {
			h.settling = true
			expired, failures = append(expired, h), append(failures, &dlqv1.Failure{
				Message: h.delivery.Message, RequestId: h.receipt, Reason: dlqv1.Reason_REASON_TIMEOUT,
				Error: &dlqv1.Error{Type: "LeaseExpired", Message: fmt.Sprintf("the consumer did not settle the delivery within %s", words.Duration(h.period))},
			})
		}
	}
	p.mu.Unlock()
	if len(expired) == 0 {
		return
	}
	results, err := p.intake.Report(p.ctx, route, failures)
	var stored, unstored []*held
	for i, h := range expired {
		if err == nil && results[i].Err == nil {
			stored = append(stored, h)
		} else {
			unstored = append(unstored, h)
		}
	}
	p.release(unstored, 0)
	// acknowledge logs a failure, and the broker then delivers again.
	_ = p.acknowledge(stored)
}
