package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

// requestTimeout bounds a dial, a write, and the wait for an answer.
const requestTimeout = 10 * time.Second

// inboundBytes bounds the large answers that are under way on one connection. By
// default, the server cuts a connection for which it holds 64 MiB.
const inboundBytes = 44 << 20

var (
	errClosed       = errors.New("the NATS broker is closed")
	errDisconnected = errors.New("the connection to NATS was lost")
	errDenied       = errors.New("the NATS user may not publish to")
	errNoAnswer     = errors.New("NATS did not answer")
)

// connector keeps the one connection that all of a broker's routes share.
type connector struct {
	url     string
	domain  string
	options []nats.Option
	dials   singleflight.Group

	mu      sync.Mutex
	current *session
	closed  bool
}

// connect returns the live session, dialling if there is none.
func (c *connector) connect(ctx context.Context) (*session, error) {
	if s, err := c.live(); s != nil || err != nil {
		return s, err
	}
	select {
	case result := <-c.dials.DoChan("", func() (any, error) { return c.redial() }):
		return result.Val.(*session), result.Err
	case <-ctx.Done():
		return nil, fmt.Errorf("connect to NATS: %w", ctx.Err())
	}
}

func (c *connector) live() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if c.current != nil && c.current.conn.IsConnected() {
		return c.current, nil
	}
	return nil, nil
}

func (c *connector) redial() (*session, error) {
	if s, err := c.live(); s != nil || err != nil {
		return s, err
	}
	s, err := dial(c.url, c.domain, c.options)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		s.conn.Close()
		return nil, errClosed
	}
	c.current = s
	return s, nil
}

func (c *connector) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.current != nil {
		c.current.conn.Close()
	}
}

// session is one connection, which is never resumed: the client's own reconnect
// would send buffered messages after the driver has reported on them.
type session struct {
	conn      *nats.Conn
	js        jetstream.JetStream
	apiPrefix string
	// remote says that the JetStream domain is across a leaf-node link.
	remote     bool
	unanswered unanswered
	// clustered says that streams and consumers may have elected leaders.
	clustered bool
	// closed is closed with the connection.
	closed    chan struct{}
	closeOnce sync.Once
	inbound   *semaphore.Weighted
	// relayDenied says that the server refused a subscription or a publish of the relay.
	relayDenied atomic.Bool
	streams     streamCache
	// advisoryStreamMu keeps the stream from being created between the lookups of its two subjects.
	advisoryStreamMu sync.RWMutex

	mu    sync.Mutex
	waits map[*wait]struct{}
}

// wait is a caller that expects answers to what it publishes on a subject.
type wait struct {
	subject string
	end     context.CancelCauseFunc
}

func dial(url, domain string, options []nats.Option) (*session, error) {
	s := &session{
		apiPrefix: jetstream.DefaultAPIPrefix, closed: make(chan struct{}), inbound: semaphore.NewWeighted(inboundBytes), waits: map[*wait]struct{}{},
	}
	if domain != "" {
		s.apiPrefix = "$JS." + domain + ".API."
	}
	var err error
	s.conn, err = nats.Connect(url, slices.Concat(options, []nats.Option{
		nats.NoReconnect(), nats.ClosedHandler(s.onClose), nats.ErrorHandler(s.onError),
	})...)
	if err != nil {
		return nil, err
	}
	s.remote = domain != "" && domain != s.conn.ConnectedDomain()
	// This server cannot tell whether another domain is a cluster.
	s.clustered = s.remote || s.conn.ConnectedClusterName() != ""
	s.js, err = jetstream.NewWithAPIPrefix(s.conn, s.apiPrefix)
	if err != nil {
		s.conn.Close()
		return nil, err
	}
	return s, nil
}

// reserve waits until answers of this size fit on the connection. A size past the
// whole budget waits until it is alone.
func (s *session) reserve(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, inboundBytes)
	if err := s.inbound.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	return func() { s.inbound.Release(bytes) }, nil
}

// watch returns a context that also ends, with a cause, when no answer can come:
// the connection is lost, or the server refuses a publish to the subject. The
// server reports a refusal apart from the request, which would only time out.
func (s *session) watch(ctx context.Context, subject string) (_ context.Context, stop func()) {
	ctx, end := context.WithCancelCause(ctx)
	w := &wait{subject, end}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waits[w] = struct{}{}
	return ctx, func() {
		end(nil)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.waits, w)
	}
}

func (s *session) onClose(*nats.Conn) {
	s.closeOnce.Do(func() { close(s.closed) })
	s.mu.Lock()
	defer s.mu.Unlock()
	for w := range s.waits {
		w.end(errDisconnected)
	}
}

func (s *session) onError(_ *nats.Conn, _ *nats.Subscription, err error) {
	if !errors.Is(err, nats.ErrPermissionViolation) {
		return
	}
	if strings.Contains(err.Error(), advisoryPrefix) {
		s.relayDenied.Store(true)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for w := range s.waits {
		if strings.HasSuffix(err.Error(), "Publish to "+strconv.Quote(w.subject)) {
			w.end(fmt.Errorf("%w %s", errDenied, w.subject))
		}
	}
}

// call runs one request to a subject, and says why if it was cut short.
func call[T any](ctx context.Context, s *session, subject string, request func(context.Context) (T, error)) (T, error) {
	ctx, stop := s.watch(ctx, subject)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, errNoAnswer)
	defer cancel()
	result, err := request(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}
