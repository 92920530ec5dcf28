package budget

import (
	"context"
	"sync"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

// ErrBusy refuses a call that waited in vain for memory.
var ErrBusy = problem.New(problem.ResourceExhausted,
	"the gateway is busy: other calls are using its memory_budget; try again shortly")

const (
	// smallCall is the most that a call takes from SmallCalls at a time.
	smallCall = 256 << 10
	// bodyCopies is how many times a stored body is in memory while it is read,
	// decoded and written to a response.
	bodyCopies = 4
	// smallRead is the size above which a read reserves a full batch. A scan that
	// starts small then does not have to wait again each time its batches grow.
	smallRead = 1 << 20
)

// Call is the memory of one API call, from before its request is read until its
// response is written.
type Call struct {
	budget *Budget

	mu                        sync.Mutex
	request, bodies, decoding reservation
	ended                     bool
}

type reservation struct {
	share *Share
	bytes int64
}

func (r *reservation) release() {
	if r.share != nil {
		r.share.add(-r.bytes)
	}
	*r = reservation{}
}

// holderKey finds the holder, in a context, that ReserveBodies charges.
type holderKey struct{}

type holder interface {
	reserveBodies(ctx context.Context, bytes int64) error
}

// NewCall starts a call that holds nothing yet. End must follow.
func (b *Budget) NewCall() *Call { return &Call{budget: b} }

// WithCall returns a context in which ReserveBodies charges the call.
func WithCall(ctx context.Context, call *Call) context.Context {
	return context.WithValue(ctx, holderKey{}, call)
}

// ReserveRequest makes sure that the call has this many bytes for its request.
func (c *Call) ReserveRequest(ctx context.Context, bytes int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.grow(ctx, &c.request, bytes)
}

// ReserveBodies comes before reading stored letters of this total size. It charges the
// API call or the background work that the context belongs to, if any. That keeps the
// reservation for its next batch, so it must not pile batches up.
func ReserveBodies(ctx context.Context, bytes int64) error {
	if h, ok := ctx.Value(holderKey{}).(holder); ok {
		return h.reserveBodies(ctx, bytes)
	}
	return nil
}

func (c *Call) reserveBodies(ctx context.Context, bytes int64) error {
	if bytes > smallRead {
		bytes = max(bytes, drivers.BatchBytes)
	}
	bytes *= bodyCopies
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bodies.bytes >= bodyCopies*drivers.BatchBytes && bytes > c.bodies.bytes {
		// One letter is larger than a batch. A scan that is under way is not refused for it.
		c.bodies.share.add(bytes - c.bodies.bytes)
		c.bodies.bytes = bytes
	}
	return c.grow(ctx, &c.bodies, bytes)
}

// grow replaces a reservation with a larger one. The caller holds mu.
func (c *Call) grow(ctx context.Context, held *reservation, bytes int64) error {
	if bytes <= smallCall {
		return c.growIn(ctx, c.budget.SmallCalls, held, bytes)
	}
	return c.growIn(ctx, c.budget.LargeCalls, held, bytes)
}

func (c *Call) growIn(ctx context.Context, share *Share, held *reservation, bytes int64) error {
	if c.ended {
		return context.Canceled
	}
	if bytes <= held.bytes {
		return nil
	}
	// What the call already has in the share must not stand in its own way.
	needed := min(bytes, share.Limit/2)
	if held.share == share {
		needed = max(needed-held.bytes, 0)
	}
	if !share.take(ctx, needed) {
		if err := ctx.Err(); err != nil {
			return err
		}
		return ErrBusy
	}
	share.add(bytes - needed)
	held.release()
	*held = reservation{share, bytes}
	return nil
}

// End gives back all that the call holds.
func (c *Call) End() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	c.request.release()
	c.bodies.release()
	c.decoding.release()
}
