package rabbitmq

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	connectTimeout = 15 * time.Second
	closeTimeout   = 2 * time.Second
)

// session is a connection with one user at a time. There are two reasons not to
// share it. The client's calls ignore contexts, so the only way to end one is to
// close the socket. And a broker that is low on memory stops reading a publisher's
// whole connection, acknowledgements included.
type session struct {
	socket     *socket
	tap        *tap // nil unless the session consumes
	connection *amqp.Connection
	channel    *amqp.Channel
	closes     chan *amqp.Error
	// spare is the channel of aside, or nil.
	spare *amqp.Channel
}

// within runs calls of the client, and ends the session if the context ends first.
func (s *session) within(ctx context.Context, calls func() error) error {
	detach := context.AfterFunc(ctx, func() { _ = s.socket.Close() })
	err := calls()
	if !detach() {
		s.close()
		return ctx.Err()
	}
	if isMissing(err) {
		return fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	return err
}

// aside runs calls that the broker may refuse. A refusal closes the channel that
// it came on, so these calls get a channel of their own.
func (s *session) aside(ctx context.Context, calls func(*amqp.Channel) error) error {
	return s.within(ctx, func() (err error) {
		if s.spare == nil {
			s.spare, err = s.connection.Channel()
			if err != nil {
				return err
			}
		}
		if err = calls(s.spare); err != nil {
			s.spare = nil
		}
		return err
	})
}

// inspect returns a queue's counts of ready messages and of consumers.
func (s *session) inspect(ctx context.Context, name string) (state amqp.Queue, err error) {
	err = s.aside(ctx, func(channel *amqp.Channel) (err error) {
		state, err = channel.QueueDeclarePassive(name, false, false, false, false, nil)
		return err
	})
	return state, err
}

// whyClosed returns the reason that the channel closed. Only the first call gets it.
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

// isMissing says whether the broker answered that a queue does not exist. The same
// code, with other words, says that the queue's node is down.
func isMissing(err error) bool {
	return replyCode(err) == amqp.NotFound && strings.Contains(err.Error(), "NOT_FOUND - no queue ")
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
