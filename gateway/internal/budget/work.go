package budget

import (
	"context"
	"sync"
)

// smallWork is what background work takes without waiting. A broker that hangs
// with large batches in hand then does not slow down the sends of other routes.
const smallWork = 1 << 20

// work is the memory of one round of background work.
type work struct {
	share *Share

	mu    sync.Mutex
	bytes int64
	ended bool
}

// StartWork returns a context in which ReserveBodies waits for room in the share,
// and is never refused. end gives back all that was reserved.
func (s *Share) StartWork(ctx context.Context) (_ context.Context, end func()) {
	w := &work{share: s}
	return context.WithValue(ctx, holderKey{}, w), func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		s.add(-w.bytes)
		w.bytes, w.ended = 0, true
	}
}

func (w *work) reserveBodies(ctx context.Context, bytes int64) error {
	w.mu.Lock()
	more, first, ended := bytes*bodyCopies-w.bytes, w.bytes <= smallWork, w.ended
	w.mu.Unlock()
	if more <= 0 || ended {
		return nil
	}
	// Work that is under way does not wait again, since others may be waiting for it.
	if more <= smallWork || !first || !w.share.take(ctx, more) {
		w.share.add(more)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		w.share.add(-more)
	} else {
		w.bytes += more
	}
	return nil
}
