// Package budget bounds the bytes of messages that the process holds in memory.
//
// The budget is split into fixed shares, so no kind of work can starve another.
// Every wait ends: a caller is then refused, and background work goes on with
// one batch. That is why holding some bytes while waiting for more cannot
// deadlock.
package budget

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Budget is the memory of one process.
type Budget struct {
	// SmallCalls is kept apart, so that an ack or a small report never waits behind large calls.
	SmallCalls, LargeCalls *Share
	// Decoding is apart from LargeCalls, or calls that fill that share would wait for each other.
	Decoding *Share
	// Leases holds what consumers have received and not yet settled.
	Leases         *Share
	Capture, Sends *Share
}

// patience is how long work waits for room.
const patience = 5 * time.Second

// New divides a total, in bytes, into shares.
func New(total int64) *Budget {
	sixteenth := total / 16
	return &Budget{
		SmallCalls: &Share{Name: "small_calls", Limit: sixteenth, patience: patience},
		LargeCalls: &Share{Name: "large_calls", Limit: 6 * sixteenth, patience: patience},
		Decoding:   &Share{Name: "decoding", Limit: 2 * sixteenth, patience: patience},
		// A consumer's own wait is often one second, so a longer one here would give it nothing.
		Leases:  &Share{Name: "leases", Limit: 3 * sixteenth, patience: 50 * time.Millisecond},
		Capture: &Share{Name: "capture", Limit: 2 * sixteenth, patience: patience},
		// No one waits for a send, and the holders give their bytes back after each round.
		Sends: &Share{Name: "sends", Limit: 2 * sixteenth, patience: 6 * patience},
	}
}

// Shares returns every share.
func (b *Budget) Shares() []*Share {
	return []*Share{b.SmallCalls, b.LargeCalls, b.Decoding, b.Leases, b.Capture, b.Sends}
}

// Share is one part of the budget. It serves its waiters in order.
type Share struct {
	Name     string
	Limit    int64
	patience time.Duration

	mu      sync.Mutex
	used    int64
	waiting []*waiter
}

type waiter struct {
	bytes   int64
	granted chan struct{}
}

// Used returns the bytes that are taken now.
func (s *Share) Used() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.used
}

// fits admits something larger than the whole share when half of the share is free.
// It could never run otherwise. The caller holds mu.
func (s *Share) fits(bytes int64) bool { return s.used+min(bytes, s.Limit/2) <= s.Limit }

// tryTake takes bytes if that needs no wait.
func (s *Share) tryTake(bytes int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) > 0 || !s.fits(bytes) {
		return false
	}
	s.used += bytes
	return true
}

// take returns false if there is no room before its patience or the context ends.
func (s *Share) take(ctx context.Context, bytes int64) bool {
	if s.tryTake(bytes) {
		return true
	}
	own := &waiter{bytes: bytes, granted: make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, own)
	s.grant()
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	select {
	case <-own.granted:
		return true
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	place := slices.Index(s.waiting, own)
	if place < 0 {
		return true // It was granted at the last moment.
	}
	s.waiting = slices.Delete(s.waiting, place, place+1)
	s.grant()
	return false
}

// add takes bytes without waiting, even past the limit. A negative number gives them back.
func (s *Share) add(bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used += bytes
	s.grant()
}

// grant wakes the first waiters that fit. The caller holds mu.
func (s *Share) grant() {
	for len(s.waiting) > 0 && s.fits(s.waiting[0].bytes) {
		s.used += s.waiting[0].bytes
		close(s.waiting[0].granted)
		s.waiting = s.waiting[1:]
	}
}
