package servicebus

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

const (
	// setupTimeout bounds connecting, signing in and attaching links.
	setupTimeout = 30 * time.Second
	// closeTimeout is how long the broker has to answer a goodbye.
	closeTimeout = 2 * time.Second
)

// connection is an SDK client that lasts as long as one socket. Left alone, the
// SDK reconnects and retries a settlement for most of a minute whatever its
// options say, and closes the socket under every link when one link fails. So
// each receiver and sender has its own, and its calls end when the socket does.
type connection struct {
	client *azservicebus.Client
	life   context.Context
	end    context.CancelFunc
	dialed atomic.Bool
	close  func()
	// detaches counts the links that have been closed.
	detaches atomic.Int64
	// buffered counts the bytes that came since messages were last taken from the SDK.
	buffered atomic.Int64
	// onOverflow is set, before the first call, on a connection that must keep to maxBuffered.
	onOverflow func()
	overflowed atomic.Bool
}

// lostError is final to the SDK, which would otherwise renew tokens in a tight loop.
type lostError struct{ overflow bool }

func (e lostError) Error() string {
	if e.overflow {
		return "over 128 MiB of messages came at once, so the gateway closed the connection and will ask for fewer"
	}
	return "the connection to Service Bus was lost"
}

func (lostError) NonRetriable() {}

func (c *connection) lost() error { return lostError{overflow: c.overflowed.Load()} }

// connect does no I/O. The first call through the connection dials.
func (b *broker) connect() (*connection, error) {
	c := &connection{}
	settings := &azservicebus.ClientOptions{
		ApplicationID: "dlq-gateway",
		RetryOptions:  azservicebus.RetryOptions{MaxRetries: -1},
		// Despite its name, this hook supplies any stream for AMQP to run on.
		NewWebSocketConn: func(ctx context.Context, _ azservicebus.NewWebSocketConnArgs) (net.Conn, error) {
			if c.dialed.Swap(true) {
				c.end()
				return nil, lostError{}
			}
			socket, err := b.dial(ctx)
			if err != nil {
				return nil, err
			}
			context.AfterFunc(c.life, func() { _ = socket.Close() })
			return watchedSocket{Conn: socket, stream: wire.Shield(socket), owner: c}, nil
		},
	}
	var err error
	if b.credential != nil {
		c.client, err = azservicebus.NewClient(b.host.Host, b.credential, settings)
	} else {
		c.client, err = azservicebus.NewClientFromConnectionString(b.connectionString, settings)
	}
	if err != nil {
		return nil, err
	}
	c.life, c.end = context.WithCancel(b.life)
	c.close = sync.OnceFunc(func() {
		defer c.end()
		defer time.AfterFunc(closeTimeout, c.end).Stop()
		_ = c.client.Close(c.life) // The broker frees a lost connection's locks by itself.
	})
	context.AfterFunc(c.life, c.close)
	return c, nil
}

func (b *broker) dial(ctx context.Context) (net.Conn, error) {
	if b.emulator {
		return new(net.Dialer).DialContext(ctx, "tcp", b.endpoint)
	}
	config := cmp.Or(b.tls.Clone(), &tls.Config{MinVersion: tls.VersionTLS12})
	config.ServerName = cmp.Or(config.ServerName, b.host.Hostname())
	return (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", b.endpoint)
}

// do runs a call of the SDK, and cuts it short if the connection is lost.
func (c *connection) do(parent context.Context, call func(context.Context) error) error {
	if c.life.Err() != nil {
		return c.lost()
	}
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	err := contain(func() error { return call(ctx) })
	if err != nil && c.life.Err() != nil && conditionOf(err) == "" {
		return c.lost()
	}
	return explain(err)
}

// setUp is do for the first calls of a connection, which is dropped if they take too long.
func (c *connection) setUp(parent context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(parent, setupTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, c.end)()
	err := c.do(ctx, call)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// watchedSocket tells a connection what the SDK hides. go-amqp is always reading
// from it, and writes one frame at a time.
type watchedSocket struct {
	net.Conn
	stream io.Reader
	owner  *connection
}

func (s watchedSocket) Write(frame []byte) (int, error) {
	const headerSize, detachDescriptor = 8, "\x00\x53\x16"
	if len(frame) > headerSize && bytes.HasPrefix(frame[headerSize:], []byte(detachDescriptor)) {
		s.owner.detaches.Add(1)
	}
	return s.Conn.Write(frame)
}

func (s watchedSocket) Read(p []byte) (int, error) {
	n, err := s.stream.Read(p)
	if c := s.owner; c.onOverflow != nil && c.buffered.Add(int64(n)) > maxBuffered {
		c.overflowed.Store(true)
		c.onOverflow()
		n, err = 0, c.lost()
	}
	if err != nil {
		s.owner.end()
	}
	return n, err
}
