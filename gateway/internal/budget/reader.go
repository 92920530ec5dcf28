package budget

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// messageOverhead is about what the structures around one message take.
	messageOverhead = 1 << 10
	// smallBatch is what a reader that holds nothing may take from a full share.
	// One stuck route then slows the others down, but does not stop them.
	smallBatch = 256 << 10
	// idleAfter is when a Receive is taken to be waiting on an empty queue. It then
	// gives its reservation back.
	idleAfter = 250 * time.Millisecond
)

// Reader takes messages from a broker within a share. A batch's size is known only
// when it has arrived, so the reader reserves by the size of the last one. One
// goroutine at a time calls Receive, and any may call Release.
type Reader struct {
	share *Share
	held  atomic.Int64
	// average is the size of a message in the last batch, or zero.
	average int64
}

// NewReader returns a reader that holds nothing.
func (s *Share) NewReader() *Reader { return &Reader{share: s} }

// Receive waits for room, then for up to limit deliveries. They stay charged until Release.
func (r *Reader) Receive(ctx context.Context, receiver drivers.Receiver, limit int) ([]drivers.Delivery, error) {
	limit, reserved, err := r.reserve(ctx, limit)
	if err != nil {
		return nil, err
	}
	unreserve := sync.OnceFunc(func() { r.share.add(-reserved) })
	defer unreserve()
	defer time.AfterFunc(idleAfter, unreserve).Stop()
	return r.ReceiveNow(ctx, receiver, limit)
}

// ReceiveNow is Receive without the wait for room.
func (r *Reader) ReceiveNow(ctx context.Context, receiver drivers.Receiver, limit int) ([]drivers.Delivery, error) {
	deliveries, err := receiver.Receive(ctx, limit)
	if err != nil || len(deliveries) == 0 {
		return nil, err
	}
	bytes := sizeOf(deliveries)
	r.average = bytes / int64(len(deliveries))
	r.held.Add(bytes)
	r.share.add(bytes)
	return deliveries, nil
}

// reserve returns how many messages to ask for, and the bytes that it took for them.
func (r *Reader) reserve(ctx context.Context, limit int) (int, int64, error) {
	bytes := min(int64(limit)*r.average, max(drivers.BatchBytes, r.average))
	for waited := false; ctx.Err() == nil; waited = true {
		if r.share.tryTake(bytes) {
			return limit, bytes, nil
		}
		if r.held.Load() == 0 && r.average == 0 {
			return 1, 0, nil
		}
		if r.held.Load() == 0 && (waited || r.average <= smallBatch) {
			return min(limit, max(int(smallBatch/r.average), 1)), 0, nil
		}
		if r.wait(ctx, bytes) {
			return limit, bytes, nil
		}
	}
	return 0, 0, ctx.Err()
}

// wait is short for a reader of small messages. It may go on as soon as it holds nothing.
func (r *Reader) wait(ctx context.Context, bytes int64) bool {
	if r.average <= smallBatch {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
	}
	return r.share.take(ctx, bytes)
}

// Release gives back the bytes of deliveries that Receive returned.
func (r *Reader) Release(deliveries ...drivers.Delivery) {
	bytes := sizeOf(deliveries)
	r.held.Add(-bytes)
	r.share.add(-bytes)
}

// ReleaseAll gives back whatever is still charged. The reader must not be used afterwards.
func (r *Reader) ReleaseAll() { r.share.add(-r.held.Swap(0)) }

// sizeOf counts what can be large. proto.Size would take far longer.
func sizeOf(deliveries []drivers.Delivery) (bytes int64) {
	const headerOverhead = 16
	for _, d := range deliveries {
		m := d.Message
		size := len(m.GetData()) + len(m.GetText()) + len(m.GetId()) + len(m.GetIdData()) + len(m.GetKey()) + len(m.GetKeyData()) +
			len(m.GetContentType()) + len(m.GetProperties().GetData()) + len(m.GetOrigin().GetAddress())
		for _, h := range m.GetHeaders() {
			size += len(h.GetName()) + len(h.GetNameData()) + len(h.GetText()) + len(h.GetData()) + headerOverhead
		}
		bytes += int64(size) + messageOverhead
	}
	return bytes
}
