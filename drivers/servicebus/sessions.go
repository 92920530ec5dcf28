package servicebus

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"golang.org/x/sync/singleflight"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// sessionWait is how long the broker is asked to wait for a session with messages.
	sessionWait = 30 * time.Second
	// sessionReadWait is how long an accepted session has to produce its first message.
	sessionReadWait = 5 * time.Second
)

// sessionFeed reads a session entity. It locks whichever session has messages,
// takes one batch, and lets go once all of that batch is acknowledged. A session
// thus keeps its order, and a slow one does not hold up the others.
type sessionFeed struct {
	reader
	lock time.Duration
	// next brings the outcome of the search that is under way, if any.
	next chan sessionBatch
}

type sessionBatch struct {
	deliveries []drivers.Delivery
	err        error
}

// fetch leaves its search running when the context ends: a request for a session
// that is dropped half way can leave that session locked.
func (f *sessionFeed) fetch(ctx context.Context, n int) ([]drivers.Delivery, error) {
	if f.conn.life.Err() != nil {
		return nil, f.conn.lost()
	}
	if f.next == nil {
		f.next = make(chan sessionBatch)
		go f.search(f.next, n)
	}
	select {
	case batch := <-f.next:
		f.next = nil
		return batch.deliveries, batch.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (f *sessionFeed) search(result chan<- sessionBatch, n int) {
	defer close(result)
	var batch sessionBatch
	session, err := f.accept()
	if err == nil {
		batch.deliveries, err = f.take(session, n)
	}
	if !errors.Is(err, context.DeadlineExceeded) && !hasCode(err, azservicebus.CodeTimeout) {
		batch.err = err
	}
	select {
	case result <- batch:
	case <-f.conn.life.Done():
	case <-time.After(shortestLock / 5):
		if len(batch.deliveries) > 0 {
			f.release(session) // Nobody is receiving now, so another reader may have it.
		}
	}
}

func (f *sessionFeed) accept() (session *azservicebus.SessionReceiver, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), sessionWait)
	defer cancel()
	err = f.conn.do(ctx, func(ctx context.Context) (err error) {
		session, err = f.conn.client.AcceptNextSessionForQueue(ctx, f.place.path(), nil)
		return err
	})
	return session, err
}

func (f *sessionFeed) take(session *azservicebus.SessionReceiver, n int) ([]drivers.Delivery, error) {
	ctx, cancel := context.WithTimeout(context.Background(), sessionReadWait)
	defer cancel()
	messages, err := f.read(ctx, session, n)
	if err != nil {
		f.release(session)
		return nil, err
	}
	if len(messages) == 0 {
		// The batch was lost. Letting go now would bring the same session straight back.
		time.AfterFunc(2*f.lock, func() { f.release(session) })
	}

	var completed atomic.Int64
	var renewals singleflight.Group
	renew := func(ctx context.Context) error {
		_, err, _ := renewals.Do("", func() (any, error) { return nil, session.RenewSessionLock(ctx, nil) })
		return err
	}
	deliveries := make([]drivers.Delivery, len(messages))
	for i, message := range messages {
		deliveries[i] = f.place.delivery(message, &handle{renew: renew, complete: func(ctx context.Context) error {
			err := session.CompleteMessage(ctx, message, nil)
			if err == nil && completed.Add(1) == int64(len(messages)) {
				f.release(session)
			}
			return err
		}})
	}
	return deliveries, nil
}

func (f *sessionFeed) release(session *azservicebus.SessionReceiver) {
	ctx, cancel := context.WithTimeout(f.conn.life, setupTimeout)
	defer cancel()
	_ = session.Close(ctx) // If this fails, the session's lock runs out instead.
}
