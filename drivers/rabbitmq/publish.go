package rabbitmq

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// maxFlight is how many messages can wait for their confirms at once.
	maxFlight = 1024
	// smallBody is a size that any broker is taken to allow.
	smallBody = 4 << 10
)

var errNacked = errors.New("the queue refused the message: it is full, and its overflow is reject-publish")

// publisher is a session in confirm mode.
type publisher struct {
	*session
	returns chan amqp.Return
	// largestTaken is the largest body that the broker is known to take.
	largestTaken int
	// writable has the exchanges that have taken a message from this session.
	writable map[string]bool
}

func newPublisher(ctx context.Context, d *dialer) (*publisher, error) {
	s, err := d.dial(ctx, nil)
	if err != nil {
		return nil, err
	}
	if err := s.within(ctx, func() error { return s.channel.Confirm(false) }); err != nil {
		s.close()
		return nil, err
	}
	returns := s.channel.NotifyReturn(make(chan amqp.Return, maxFlight))
	return &publisher{session: s, returns: returns, largestTaken: smallBody, writable: map[string]bool{}}, nil
}

// pending is a message on its way, and the place for its outcome.
type pending struct {
	amqp.Publishing
	exchange, key string
	outcome       *drivers.Outcome
}

func settle(messages []pending, status drivers.Status, err error) {
	for _, m := range messages {
		*m.outcome = drivers.Outcome{Status: status, Err: err}
	}
}

func (b *broker) Publish(ctx context.Context, address string, messages []drivers.Outgoing) []drivers.Outcome {
	if err := checkAddress(address); err != nil {
		return drivers.Outcomes(len(messages), drivers.Rejected, err)
	}
	p, err := b.sessions.take(ctx)
	if err != nil {
		return drivers.Outcomes(len(messages), drivers.Retryable, err)
	}
	outcomes := make([]drivers.Outcome, len(messages))
	unsent := make([]pending, 0, len(messages))
	for i, message := range messages {
		m, err := prepare(message, address, p.connection.Config.FrameSize)
		if err != nil {
			outcomes[i] = drivers.Outcome{Status: drivers.Rejected, Err: err}
			continue
		}
		m.outcome = &outcomes[i]
		unsent = append(unsent, m)
	}
	b.sendAll(ctx, p, address, unsent)
	return outcomes
}

// sendAll gives every message an outcome, and hands the publisher back to the pool.
func (b *broker) sendAll(ctx context.Context, p *publisher, queue string, unsent []pending) {
	unsent = b.chooseExchanges(ctx, p, queue, unsent)
	for len(unsent) > 0 {
		flight := unsent[:p.flightSize(unsent)]
		rest := unsent[len(flight):]
		sendErr := p.send(ctx, queue, flight)
		if sendErr == nil {
			unsent = rest
			continue
		}
		b.sessions.put(p)
		// A refusal says something about a message only if that message went alone.
		code := replyCode(sendErr)
		forbidden, invalid := code == amqp.AccessRefused, code == amqp.PreconditionFailed
		switch {
		case len(flight) > 1 || !forbidden && !invalid:
			settle(rest, drivers.Retryable, sendErr)
			return
		case forbidden && flight[0].exchange == "":
			settle(unsent, drivers.Rejected, sendErr)
			return
		case invalid:
			settle(flight, drivers.Rejected, sendErr)
			unsent = rest
		}
		var err error
		p, err = b.sessions.take(ctx)
		if err != nil {
			settle(unsent, drivers.Retryable, err)
			return
		}
		if forbidden {
			// This user may set up the exchange, but may not write to it.
			b.noExchange.add(queue)
			unsent = b.useDefaultExchange(ctx, p, queue, unsent)
		}
	}
	b.sessions.put(p)
}

// flightSize says how many messages to send before waiting. The broker refuses
// a message that is too large or forbidden by closing the channel, which would
// leave all those around it in doubt. So one that might be refused goes alone.
func (p *publisher) flightSize(messages []pending) int {
	size := 0
	for size < min(len(messages), maxFlight) && len(messages[size].Body) <= p.largestTaken && p.writable[messages[size].exchange] {
		size++
	}
	return max(size, 1)
}

// send publishes a flight and records its outcomes. After an error the
// session may have ended.
func (p *publisher) send(ctx context.Context, queue string, flight []pending) error {
	var confirms []*amqp.DeferredConfirmation
	err := p.within(ctx, func() error {
		var failed bool
		p.socket.gather(func() {
			for _, m := range flight {
				confirm, err := p.channel.PublishWithDeferredConfirm(m.exchange, m.key, true, false, m.Publishing)
				if err != nil {
					failed = true
					return
				}
				confirms = append(confirms, confirm)
			}
		})
		for _, confirm := range confirms {
			<-confirm.Done()
		}
		if failed || p.channel.IsClosed() {
			return p.whyClosed()
		}
		return nil
	})

	// A write that failed may still have got through; those after it never began.
	attempted := min(len(confirms)+1, len(flight))
	settle(flight[:attempted], drivers.Unknown, err)
	settle(flight[attempted:], drivers.Retryable, err)
	var nacked []pending
	for i, confirm := range confirms {
		if confirm.Acked() {
			*flight[i].outcome = drivers.Outcome{Status: drivers.Confirmed}
			p.largestTaken = max(p.largestTaken, len(flight[i].Body))
			p.writable[flight[i].exchange] = true
		} else if err == nil {
			nacked = append(nacked, flight[i])
		}
	}
	p.rejectReturned(queue, flight)
	if len(nacked) > 0 {
		// A queue that crashed nacks too, and may have stored the message first.
		_, err = p.inspect(ctx, queue)
		if err != nil {
			// Not wrapped: the code of this refusal says nothing about the messages.
			err = errors.New("the broker did not confirm, and the queue does not answer: " + err.Error())
			settle(nacked, drivers.Unknown, err)
		} else {
			settle(nacked, drivers.Retryable, errNacked)
		}
	}
	return err
}

// rejectReturned corrects the outcomes of unroutable messages, which the broker
// returns and then confirms all the same. Returns come in order and have no
// delivery tag, so they are matched by content.
func (p *publisher) rejectReturned(queue string, flight []pending) {
	for len(p.returns) > 0 {
		returned := <-p.returns
		for len(flight) > 0 {
			m := flight[0]
			flight = flight[1:]
			if m.MessageId == returned.MessageId && bytes.Equal(m.Body, returned.Body) && marker(m.Headers) == marker(returned.Headers) {
				*m.outcome = drivers.Outcome{Status: drivers.Rejected, Err: fmt.Errorf("queue %q: %w", queue, drivers.ErrNotFound)}
				break
			}
		}
	}
}

func marker(headers amqp.Table) string {
	text, _ := headers[envelope.MarkerHeader].(string)
	return text
}
