package search

import (
	"context"
	"sync"
	"sync/atomic"
)

// Progress counts the letters that one call reads. A nil one counts nothing.
type Progress struct{ read, total atomic.Int64 }

type progressKey struct{}

// ProgressOf returns the progress of a context's call, or nil if nobody watches it.
func ProgressOf(ctx context.Context) *Progress {
	p, _ := ctx.Value(progressKey{}).(*Progress)
	return p
}

// Start begins a pass over at most this many letters.
func (p *Progress) Start(total int64) {
	if p != nil {
		p.read.Store(0)
		p.total.Store(total)
	}
}

// Advance counts letters that were read.
func (p *Progress) Advance(letters int) {
	if p != nil {
		p.read.Add(int64(letters))
	}
}

// Watched has the running calls that their callers have named. The zero value is ready.
type Watched struct{ calls sync.Map }

type callName struct{ caller, id string }

// Add returns a context whose searches report their progress, until end is called.
func (w *Watched) Add(ctx context.Context, caller, id string) (_ context.Context, end func()) {
	p := &Progress{}
	w.calls.Store(callName{caller, id}, p)
	return context.WithValue(ctx, progressKey{}, p), func() { w.calls.CompareAndDelete(callName{caller, id}, p) }
}

// Progress returns zeros for a call that is not running.
func (w *Watched) Progress(caller, id string) (read, total int64) {
	found, ok := w.calls.Load(callName{caller, id})
	if !ok {
		return 0, 0
	}
	p := found.(*Progress)
	total = p.total.Load()
	return min(p.read.Load(), total), total
}
