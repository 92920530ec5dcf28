// Package kafkadlq puts DLQ Gateway around a franz-go group consumer.
package kafkadlq

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers/kafka/wire"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/middleware"
)

// Handler handles a record and leaves committing it to the middleware. An error or
// a panic is a failure, which is retried unless it is a [*dlq.PermanentError].
type Handler func(ctx context.Context, record *kgo.Record) error

// Middleware ties a consumer to its route. Every field is required.
type Middleware struct {
	Client *dlq.Client
	Route  string
	// Consumer reads the route's source. It needs kgo.ConsumerGroup and kgo.DisableAutoCommit.
	Consumer *kgo.Client
}

var errOptions = errors.New("kafkadlq: the consumer needs kgo.ConsumerGroup and kgo.DisableAutoCommit, " +
	"so that a record is committed only when the gateway says so")

// Run polls and handles one record at a time until ctx ends, then finishes the one in
// hand and returns nil. It commits each record when the gateway says to. It returns an
// error if the consumer is closed or denied access, or if the gateway refuses it.
func (m Middleware) Run(ctx context.Context, handler Handler) error {
	group, _ := m.Consumer.OptValue(kgo.ConsumerGroup).(string)
	manual, _ := m.Consumer.OptValue(kgo.DisableAutoCommit).(bool)
	if group == "" || !manual {
		return errOptions
	}
	defer m.Consumer.AllowRebalance()
	return middleware.Run(ctx, m.Client, m.Route,
		func() ([]*kgo.Record, error) { return m.poll(ctx) },
		func(record *kgo.Record) error { return m.handle(ctx, group, record, handler) })
}

func (m Middleware) poll(ctx context.Context) ([]*kgo.Record, error) {
	m.Consumer.AllowRebalance() // For a consumer with kgo.BlockRebalanceOnPoll.
	fetches := m.Consumer.PollRecords(ctx, 1)
	if records := fetches.Records(); len(records) > 0 {
		return records, nil
	}
	for _, failed := range fetches.Errors() {
		if ctx.Err() != nil || endsRun(failed.Err) {
			return nil, failed.Err
		}
		m.Client.Logger().WarnContext(ctx, "a fetch from Kafka failed", "route", m.Route, "error", failed.Err)
	}
	return nil, nil
}

// endsRun is false for the errors that the client recovers from, such as a lost group session.
func endsRun(err error) bool {
	return errors.Is(err, kgo.ErrClientClosed) || errors.Is(err, kerr.TopicAuthorizationFailed) ||
		errors.Is(err, kerr.GroupAuthorizationFailed) || errors.Is(err, kerr.SaslAuthenticationFailed)
}

func (m Middleware) handle(ctx context.Context, group string, record *kgo.Record, handler Handler) error {
	message := wire.Decode(record)
	message.Origin = wire.Origin(record.Topic, group, record.Partition, record.Offset)
	settled := false
	err := middleware.Handle(ctx, m.Client, m.Route, middleware.Delivery{
		Message: message,
		Handle:  func(ctx context.Context) error { return handler(ctx, record) },
		Ack: func(ctx context.Context) error {
			settled = true
			return m.Consumer.CommitRecords(ctx, record)
		},
	})
	if !settled {
		// Otherwise another Run on this consumer would start after the record, and commit past it.
		m.Consumer.SetOffsets(map[string]map[int32]kgo.EpochOffset{
			record.Topic: {record.Partition: {Epoch: record.LeaderEpoch, Offset: record.Offset}},
		})
	}
	return err
}
