package servicebus

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// A read waits this long for the rest of a burst. Messages that come later are
	// handed back and cost credits again, so a metered namespace gets the long wait.
	shortLinger, longLinger = 10 * time.Millisecond, 100 * time.Millisecond
	// maxMisses is how many reads in a row can bring nothing before the link is given up.
	maxMisses = 100
)

// attach opens a receiving link, which the SDK does only on first use, by peeking.
func (c *connection) attach(ctx context.Context, path string) (*azservicebus.Receiver, error) {
	link, err := c.client.NewReceiverForQueue(path, nil)
	if err != nil {
		return nil, err
	}
	err = c.setUp(ctx, func(ctx context.Context) error {
		err := contain(func() error {
			_, err := link.PeekMessages(ctx, 1, nil)
			return err
		})
		c.buffered.Store(0)
		if errors.Is(err, errUnreadable) {
			return nil // The link is open all the same.
		}
		return err
	})
	if err != nil {
		_ = c.setUp(ctx, link.Close) // Otherwise the SDK keeps it until the connection ends.
		return nil, err
	}
	return link, nil
}

type messageLink interface {
	ReceiveMessages(context.Context, int, *azservicebus.ReceiveMessagesOptions) ([]*azservicebus.ReceivedMessage, error)
}

// reader keeps a message that the SDK cannot decode from stalling the rest. The
// SDK loses the batch around such a message, by a panic or by dropping the link,
// and all of it comes back together when its locks run out. So from then on the
// reader takes one message at a time, until the bad one has stayed away for
// longer than any lock.
type reader struct {
	conn        *connection
	place       place
	linger      time.Duration
	singleUntil time.Time
	misses      int
}

// read returns no messages and no error for a lost batch.
func (r *reader) read(ctx context.Context, link messageLink, n int) (messages []*azservicebus.ReceivedMessage, err error) {
	single := time.Now().Before(r.singleUntil)
	if single {
		n = 1
	}
	err = r.conn.do(ctx, func(ctx context.Context) (err error) {
		messages, err = link.ReceiveMessages(ctx, n, &azservicebus.ReceiveMessagesOptions{TimeAfterFirstMessage: r.linger})
		return err
	})
	r.conn.buffered.Store(0)
	switch {
	case len(messages) > 0:
		r.misses = 0
		return messages, nil
	case r.conn.life.Err() != nil && err == nil:
		return nil, r.conn.lost()
	case errors.Is(err, errUnreadable):
		// The message is locked, so the next read moves on.
	case err != nil:
		r.misses = 0
		return nil, err
	default:
		r.misses++
		if r.misses > maxMisses {
			return nil, errors.New("the link keeps closing before a message can be read")
		}
	}
	if !single {
		slog.Warn("a Service Bus read was lost, perhaps to a message that the Azure SDK cannot decode; reading one message at a time",
			"queue", r.place.path(), "cause", err)
	}
	r.singleUntil = time.Now().Add(longestLock + time.Minute)
	return nil, nil
}

// linkFeed reads an entity without sessions, or a sub-queue, which never has any.
type linkFeed struct {
	reader
	// link is nil if the broker refused it.
	link *azservicebus.Receiver
}

// reattach replaces the link with a new one.
func (f *linkFeed) reattach(ctx context.Context) error {
	if old := f.link; old != nil {
		f.link = nil
		if err := f.conn.setUp(ctx, old.Close); err != nil {
			return err
		}
	}
	link, err := f.conn.attach(ctx, f.place.path())
	if err == nil {
		f.link = link
	}
	return err
}

func (f *linkFeed) fetch(ctx context.Context, n int) ([]drivers.Delivery, error) {
	link := f.link
	if link == nil {
		return nil, f.conn.do(ctx, func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		})
	}
	messages, err := f.read(ctx, link, n)
	deliveries := make([]drivers.Delivery, len(messages))
	for i, message := range messages {
		deliveries[i] = f.place.delivery(message, &handle{
			complete: func(ctx context.Context) error { return link.CompleteMessage(ctx, message, nil) },
			renew: func(ctx context.Context) error {
				scratch := *message // The SDK writes the new expiry into it.
				return link.RenewMessageLock(ctx, &scratch, nil)
			},
		})
	}
	return deliveries, err
}
