package search

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// workers is how many parts one search reads at once. One more than there are cores
// keeps them busy while the oldest part is awaited.
var workers = runtime.GOMAXPROCS(0) + 1

// partSizes says how many letters the first part has, and the largest. Each has twice the one before.
type partSizes struct{ first, most int }

// readParts reads a cursor's parts on every core. It passes the results to use, in order and
// on the caller's goroutine, until use returns false.
func readParts[T any](ctx context.Context, cursor *store.Cursor, sizes partSizes, read func(context.Context, *store.Part) (T, error), use func(T) bool) error {
	type reading struct {
		part   *store.Part
		result T
		err    error
		done   chan struct{}
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	start := func(part *store.Part) *reading {
		r := &reading{part: part, done: make(chan struct{})}
		running.Go(func() {
			defer close(r.done)
			defer func() {
				// A panic's own words could quote a payload.
				if cause := recover(); cause != nil {
					r.err = fmt.Errorf("a search panicked: %T\n%s", cause, debug.Stack())
				}
			}()
			r.result, r.err = read(ctx, part)
		})
		return r
	}

	progress := ProgressOf(ctx)
	progress.Start(cursor.AtMost)
	var queue []*reading
	// The first part is often enough for a page, so it is read alone.
	for size, atOnce, ended := sizes.first, 1, false; ; atOnce = workers {
		for ; !ended && len(queue) < atOnce; size = min(2*size, sizes.most) {
			part, err := cursor.NextPart(size)
			if err != nil {
				return err
			}
			ended = part == nil
			if !ended {
				queue = append(queue, start(part))
			}
		}
		if len(queue) == 0 {
			return nil
		}
		oldest := queue[0]
		queue[0], queue = nil, queue[1:]
		<-oldest.done
		if oldest.err != nil || !use(oldest.result) {
			return oldest.err
		}
		progress.Advance(oldest.part.Size)
	}
}
