package rabbitmq

import (
	"context"
	"errors"
	"sync"
)

// maxPublishers bounds the connections that concurrent calls open.
const maxPublishers = 16

var errClosed = errors.New("the connection to RabbitMQ was closed")

// pool lends out publishers, and replaces those that have broken.
type pool struct {
	dialer *dialer
	lent   chan struct{}

	mutex  sync.Mutex
	idle   []*publisher
	closed bool
}

func newPool(d *dialer) *pool {
	return &pool{dialer: d, lent: make(chan struct{}, maxPublishers)}
}

func (p *pool) take(ctx context.Context) (*publisher, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case p.lent <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s, err := p.reuse()
	if s == nil && err == nil {
		s, err = newPublisher(ctx, p.dialer)
	}
	if err != nil {
		<-p.lent
	}
	return s, err
}

func (p *pool) reuse() (*publisher, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, errClosed
	}
	for len(p.idle) > 0 {
		s := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if !s.connection.IsClosed() && !s.channel.IsClosed() {
			return s, nil
		}
		_ = s.socket.Close()
	}
	return nil, nil
}

func (p *pool) put(s *publisher) {
	p.mutex.Lock()
	keep := !p.closed && !s.channel.IsClosed()
	if keep {
		p.idle = append(p.idle, s)
	}
	p.mutex.Unlock()
	if !keep {
		s.close()
	}
	<-p.lent
}

func (p *pool) close() {
	p.mutex.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mutex.Unlock()
	var closing sync.WaitGroup
	for _, s := range idle {
		closing.Go(s.close)
	}
	closing.Wait()
}
