package rabbitmq

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	connectTimeout = 15 * time.Second
	closeTimeout   = 2 * time.Second
)

// dialer does TLS itself, so that a headerTap can sit above it.
type dialer struct {
	url string      // always amqp://, with a port
	tls *tls.Config // nil for a plain connection
}

func newDialer(address string, uri amqp.URI, settings *tls.Config) (dialer, error) {
	if uri.CertFile+uri.KeyFile+uri.CACertFile+uri.ServerName != "" {
		return dialer{}, errors.New("url: give certificates and the server name under the `tls` key")
	}
	plain, _ := url.Parse(address) // ParseURI has accepted it
	plain.Scheme, plain.Host = "amqp", net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port))
	d := dialer{url: plain.String()}
	if uri.Scheme == "amqps" {
		d.tls = cmp.Or(settings, &tls.Config{MinVersion: tls.VersionTLS12}).Clone()
		d.tls.ServerName = cmp.Or(d.tls.ServerName, uri.Host)
	} else if settings != nil {
		return dialer{}, errors.New("tls: the url must start with amqps://, or the connection would not be encrypted")
	}
	return d, nil
}

// session is a connection with one channel, and one user at a time. Nothing is
// shared because the client's calls ignore contexts, so that the only way to end
// one is to close its socket, and because a broker that is low on memory stops
// reading a publisher's whole connection, acknowledgements included.
type session struct {
	socket     *socket
	connection *amqp.Connection
	channel    *amqp.Channel
	closes     chan *amqp.Error
}

// dial connects, through tap unless it is nil.
func (d dialer) dial(ctx context.Context, tap *headerTap) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	s := &session{}
	detach := func() bool { return true }
	var err error
	s.connection, err = amqp.DialConfig(d.url, amqp.Config{
		Properties: amqp.Table{"product": "DLQ Gateway", "connection_name": "dlq"},
		Dial: func(network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			s.socket = &socket{Conn: conn, buffer: bufio.NewWriterSize(conn, 64<<10)}
			detach = context.AfterFunc(ctx, func() { _ = conn.Close() })
			var stream net.Conn = s.socket
			if d.tls != nil {
				secure := tls.Client(stream, d.tls)
				if err := secure.HandshakeContext(ctx); err != nil {
					return nil, err
				}
				stream = secure
			}
			if tap != nil {
				stream = tap.attach(stream)
			}
			return stream, nil
		},
	})
	if err == nil {
		s.channel, err = s.connection.Channel()
	}
	if !detach() {
		err = ctx.Err()
	}
	if err != nil {
		if s.socket != nil {
			_ = s.socket.Close()
		}
		return nil, fmt.Errorf("connect to RabbitMQ: %w", err)
	}
	s.closes = s.channel.NotifyClose(make(chan *amqp.Error, 1))
	return s, nil
}

// within runs calls of the client, and ends the session if the context ends first.
func (s *session) within(ctx context.Context, calls func() error) error {
	detach := context.AfterFunc(ctx, func() { _ = s.socket.Close() })
	err := calls()
	if !detach() {
		s.close()
		return ctx.Err()
	}
	if replyCode(err) == amqp.NotFound {
		return fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	return err
}

func (s *session) findQueue(ctx context.Context, name string) error {
	return s.within(ctx, func() error {
		_, err := s.channel.QueueDeclarePassive(name, false, false, false, false, nil)
		return err
	})
}

// whyClosed explains a channel that is known to have closed. It tells only once.
func (s *session) whyClosed() error {
	if reason := <-s.closes; reason != nil {
		return reason
	}
	return amqp.ErrClosed
}

func (s *session) close() {
	giveUp := time.AfterFunc(closeTimeout, func() { _ = s.socket.Close() })
	defer giveUp.Stop()
	_ = s.connection.Close()
}

// replyCode returns the code with which the broker closed a channel, or 0.
func replyCode(err error) int {
	if reply, ok := errors.AsType[*amqp.Error](err); ok && reply.Server {
		return reply.Code
	}
	return 0
}

// socket can gather writes. The client flushes after every message, which would
// cost both ends a system call for each.
type socket struct {
	net.Conn
	mutex     sync.Mutex
	buffer    *bufio.Writer
	gathering bool
}

func (s *socket) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.gathering {
		return s.buffer.Write(data)
	}
	return s.Conn.Write(data)
}

// gather runs writes that wait for no reply. If they cannot be flushed it closes
// the socket, which the client notices.
func (s *socket) gather(writes func()) {
	s.mutex.Lock()
	s.gathering = true
	s.mutex.Unlock()
	writes()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.gathering = false
	if err := s.buffer.Flush(); err != nil {
		_ = s.Close()
	}
}
