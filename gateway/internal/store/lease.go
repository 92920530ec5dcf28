package store

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// ErrLeaseLost says that another replica has taken over.
var ErrLeaseLost = errors.New("another replica has taken over")

// Lease makes one replica the only one to send for a route, or to do the housekeeping.
type Lease struct {
	store        *Store
	route, epoch int64
	period       time.Duration
	validUntil   atomic.Pointer[time.Time]
}

// WithLease runs work if the row's lease is free, renewing it meanwhile, and says
// whether it did. The context of work ends if the lease is lost.
func (s *Store) WithLease(ctx context.Context, route int64, period time.Duration, work func(context.Context, *Lease)) (bool, error) {
	lease := &Lease{store: s, route: route, period: period}
	take := func(tx *Tx) error {
		if tx.Route.leaseHolder != s.engine.holder() && tx.Route.leaseUntil > tx.clock {
			return ErrLeaseLost
		}
		tx.Route.leaseHolder = s.engine.holder()
		tx.Route.leaseEpoch++
		lease.epoch = tx.Route.leaseEpoch
		return nil
	}
	// Asking first keeps waiting replicas off the lock.
	look := s.newTx(s.reader(ctx), route, true)
	err := cmp.Or(look.err, take(look))
	if err == nil {
		err = lease.extend(ctx, take)
	}
	if errors.Is(err, ErrLeaseLost) {
		return false, nil
	} else if err != nil {
		return false, err
	}

	held, stop := context.WithCancel(ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		defer stop()
		lease.renew(held)
	}()
	work(held, lease)
	stop()
	<-renewing
	// If this fails, the lease runs out by itself.
	_ = lease.Write(context.WithoutCancel(ctx), func(tx *Tx) error {
		tx.Route.leaseUntil = 0
		return nil
	})
	return true, nil
}

func (l *Lease) renew(ctx context.Context) {
	ticker := time.NewTicker(l.period / 4)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if errors.Is(l.extend(ctx, l.Check), ErrLeaseLost) {
				return
			}
		}
	}
}

func (l *Lease) extend(ctx context.Context, check func(*Tx) error) error {
	until := time.Now().Add(l.period)
	err := l.store.write(ctx, l.route, func(tx *Tx) error {
		err := check(tx)
		tx.Route.leaseUntil = tx.clock.Add(l.period)
		return err
	}, urgent)
	if err == nil {
		l.validUntil.Store(&until)
	}
	return err
}

// Valid says whether no other replica can have the lease yet.
func (l *Lease) Valid() bool { return time.Now().Before(*l.validUntil.Load()) }

// Check returns ErrLeaseLost if another replica has taken the lease.
func (l *Lease) Check(tx *Tx) error {
	if tx.Route.leaseEpoch != l.epoch {
		return ErrLeaseLost
	}
	return nil
}

// Write is Store.Write, refused with ErrLeaseLost once another replica has the lease.
func (l *Lease) Write(ctx context.Context, change func(*Tx) error) error {
	return l.store.Write(ctx, l.route, func(tx *Tx) error {
		if err := l.Check(tx); err != nil {
			return err
		}
		return change(tx)
	})
}
