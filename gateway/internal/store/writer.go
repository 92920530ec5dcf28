package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// Writes that wait together share a commit. These limit how many, and for how long,
// because the first write and other replicas wait meanwhile.
const (
	maxSharedWrites = 64
	maxSharedTime   = 50 * time.Millisecond
)

type urgency int

const (
	ordinary urgency = iota
	// urgent is for renewing a lease, which must not lapse behind a flood of reports.
	urgent
	// lastResort is for a write that found the disk full. It gets a commit of its own, and the reserve.
	lastResort
)

type write struct {
	ctx     context.Context
	route   int64
	change  func(*Tx) error
	urgency urgency
	// besideClaims leaves the route's claims open.
	besideClaims bool
	err          error
	done         chan struct{}
}

// Write runs change with the route locked, and returns once it is durable. If
// change or any of its statements fails, nothing of it is kept. Writes that wait
// together share a commit without sharing their errors.
//
// change holds up other writes, so it does no other I/O. Once it has started,
// the context no longer stops it.
func (s *Store) Write(ctx context.Context, route int64, change func(*Tx) error) error {
	return s.enqueue(ctx, route, change, ordinary)
}

// WriteEvenIfFull is Write for a small change that helps to free space, such as a purge.
// On a full disk it runs change a second time, with the space that is kept in reserve.
func (s *Store) WriteEvenIfFull(ctx context.Context, route int64, change func(*Tx) error) error {
	return s.write(ctx, route, change, ordinary)
}

// write is WriteEvenIfFull with an urgency.
func (s *Store) write(ctx context.Context, route int64, change func(*Tx) error, urgency urgency) error {
	err := s.enqueue(ctx, route, change, urgency)
	if errors.Is(err, errDiskFull) {
		return s.enqueue(ctx, route, change, lastResort)
	}
	return err
}

func (s *Store) enqueue(ctx context.Context, route int64, change func(*Tx) error, urgency urgency) error {
	return s.submit(&write{ctx: ctx, route: route, change: change, urgency: urgency})
}

func (s *Store) submit(w *write) error {
	w.done = make(chan struct{})
	lane := s.engine.lane(w.route)
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return fmt.Errorf("%w: it is closed", ErrUnavailable)
	}
	waiting, running := s.lanes[lane]
	s.lanes[lane] = append(waiting, w)
	if !running {
		s.busy.Go(func() { s.runLane(lane) })
	}
	s.mu.Unlock()
	<-w.done
	return w.err
}

// Rehearse runs change without a lock and keeps nothing of it. It says whether
// change wanted to write.
func (s *Store) Rehearse(ctx context.Context, route int64, change func(*Tx) error) (wrote bool, err error) {
	tx := s.newTx(s.reader(ctx), route, true)
	if tx.Route.openClaims > 0 && s.closeClaims(tx.session, []int64{route}) {
		tx = s.newTx(tx.session, route, true)
	}
	if tx.err == nil {
		tx.fail(change(tx))
	}
	return tx.dirty(), tx.err
}

func (s *Store) runLane(lane int64) {
	for {
		s.mu.Lock()
		waiting := s.lanes[lane]
		if len(waiting) == 0 {
			delete(s.lanes, lane)
			s.mu.Unlock()
			return
		}
		s.lanes[lane] = nil
		s.mu.Unlock()

		taken, err := s.commit(waiting[:min(len(waiting), maxSharedWrites)])
		for _, w := range waiting[:taken] {
			if w.err == nil {
				w.err = err
			}
			close(w.done)
		}
		s.mu.Lock()
		s.lanes[lane] = append(waiting[taken:], s.lanes[lane]...)
		slices.SortStableFunc(s.lanes[lane], func(a, b *write) int { return cmp.Compare(b.urgency, a.urgency) })
		s.mu.Unlock()
	}
}

// commit applies the first of the writes, at least one, and returns how many.
func (s *Store) commit(writes []*write) (taken int, err error) {
	if writes[0].urgency == lastResort {
		writes = writes[:1]
	}
	// If the transaction cannot begin, every write gets that error.
	taken = len(writes)
	err = s.engine.transact(writes[0].urgency == lastResort, func(shared *session) {
		if len(writes) == 1 {
			shared.fail(s.apply(*shared, writes[0]))
			return
		}
		start := time.Now()
		for i, w := range writes {
			s.applyInSavepoint(shared, w)
			if shared.err != nil || time.Since(start) >= maxSharedTime {
				taken = i + 1
				return
			}
		}
	})
	return taken, err
}

func (s *Store) applyInSavepoint(shared *session, w *write) {
	shared.exec("SAVEPOINT one")
	w.err = s.apply(*shared, w)
	if w.err != nil {
		shared.exec("ROLLBACK TO SAVEPOINT one")
		if shared.err != nil {
			// The database gave up the whole transaction, for this write's reason.
			shared.err = w.err
		}
	}
	shared.exec("RELEASE SAVEPOINT one")
}

// apply runs one write on its own copy of the session, so that its error stays its own.
func (s *Store) apply(own session, w *write) (err error) {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a write panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	tx := s.newTx(&own, w.route, false)
	if !w.besideClaims {
		tx.closeClaims()
	}
	if tx.err == nil {
		tx.fail(w.change(tx))
	}
	tx.flush()
	return tx.err
}
