package nats

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	maxDeliverType = "io.nats.jetstream.advisory.v1.max_deliver"
	terminatedType = "io.nats.jetstream.advisory.v1.terminated"

	// pipelineDepth is how many originals are fetched or deleted at once.
	pipelineDepth = 16
)

// removalReasons are what the server says when it terminates a message itself.
var removalReasons = []string{"Message deleted by stream limits", "Unacknowledged message was deleted"}

// advisory is the server's pointer to a message that a consumer gave up on.
type advisory struct {
	Type       string    `json:"type"`
	Time       time.Time `json:"timestamp"`
	Stream     string    `json:"stream"`
	Consumer   string    `json:"consumer"`
	Sequence   uint64    `json:"stream_seq"`
	Deliveries uint64    `json:"deliveries"`
	Reason     string    `json:"reason"`

	// original is the message that now has that sequence, or nil.
	original *storedMessage
}

// parseAdvisory returns nil for anything but an advisory about the source.
func parseAdvisory(data []byte, source consumerName) *advisory {
	var a advisory
	if json.Unmarshal(data, &a) != nil || a.Type != maxDeliverType && a.Type != terminatedType ||
		(consumerName{a.Stream, a.Consumer}) != source || a.Sequence == 0 || a.Time.IsZero() {
		return nil
	}
	return &a
}

func (a *advisory) failure() drivers.Failure {
	failure := drivers.Failure{
		Reason: dlqv1.Reason_REASON_DELIVERY_LIMIT, NativeReason: "max_deliver",
		Attempts: int(min(a.Deliveries, math.MaxInt32)), LastTime: a.Time,
	}
	if a.Type == terminatedType {
		failure.Reason, failure.NativeReason = dlqv1.Reason_REASON_REJECTED, "terminated"
	}
	if slices.Contains(removalReasons, a.Reason) {
		failure.Reason = dlqv1.Reason_REASON_EXPIRED
	}
	if a.Reason != "" {
		failure.Error = &dlqv1.Error{Message: a.Reason}
	}
	return failure
}

// apply turns the delivery of an advisory into that of the message it points at.
// stream is the source as it is now, or nil if it has been deleted.
func (a *advisory) apply(delivery *drivers.Delivery, stream *jetstream.StreamInfo) {
	source := consumerName{a.Stream, a.Consumer}
	delivery.Failure, delivery.Missing = a.failure(), true
	if stream == nil || a.Time.Before(stream.Created) {
		// The sequence now means another message, if any. The zero time stands
		// for whichever earlier incarnation it belonged to.
		delivery.Message = &dlqv1.Message{Origin: newOrigin(source, incarnation(time.Time{}), "", a.Sequence)}
		return
	}
	// A message can be announced more than once, and is still one failure.
	delivery.Identity = identity(byPosition, stream.Created, a.Sequence)
	if a.original == nil {
		delivery.Message = &dlqv1.Message{Origin: newOrigin(source, incarnation(stream.Created), "", a.Sequence)}
		return
	}
	delivery.Message, delivery.Missing = decodeStored(a.original), false
	delivery.Message.Origin = newOrigin(source, incarnation(stream.Created), a.original.Subject, a.Sequence)
	if a.Type == maxDeliverType && stream.Config.Retention == jetstream.WorkQueuePolicy && !stream.Config.DenyDelete {
		delivery.Handle.(*entry).exhausted = &position{stream.Created, a.Sequence}
	}
}

// advisoryReceiver hands out the messages that a source's advisories point at.
type advisoryReceiver struct {
	*receiver
	source consumerName
}

func (r advisoryReceiver) Receive(ctx context.Context, limit int) ([]drivers.Delivery, error) {
	messages, err := r.next(ctx, limit)
	if err != nil {
		return nil, err
	}
	advisories, err := r.fetchOriginals(ctx, messages)
	var stream *jetstream.StreamInfo
	if err == nil {
		// Read after the originals, so that none can be from a later incarnation.
		stream, err = r.sourceStream(ctx)
	}
	if err != nil {
		r.putBack(messages)
		return nil, err
	}
	r.putBack(messages[len(advisories):])
	deliveries, err := r.deliver(messages[:len(advisories)])
	for i := range deliveries {
		if advisories[i] != nil {
			advisories[i].apply(&deliveries[i], stream)
		}
	}
	return deliveries, err
}

// sourceStream returns nil for a stream that has been deleted.
func (r advisoryReceiver) sourceStream(ctx context.Context) (*jetstream.StreamInfo, error) {
	stream, err := r.session.streamInfo(ctx, r.source.stream)
	if errors.Is(err, drivers.ErrNotFound) {
		return nil, nil
	}
	return stream, err
}

// fetchOriginals returns the advisories of as many leading messages as fill a batch.
func (r advisoryReceiver) fetchOriginals(ctx context.Context, messages []*nats.Msg) ([]*advisory, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pipelineDepth)
	var advisories []*advisory
	var size atomic.Int64
	for _, msg := range messages {
		if size.Load() >= drivers.BatchBytes {
			break
		}
		a := parseAdvisory(msg.Data, r.source)
		if advisories = append(advisories, a); a == nil {
			continue
		}
		group.Go(func() (err error) {
			if a.original, err = r.session.getMessage(ctx, a.Stream, a.Sequence); a.original != nil {
				size.Add(int64(len(a.original.Header) + len(a.original.Data)))
			}
			if errors.Is(err, drivers.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	return advisories, group.Wait()
}

// Ack also deletes exhausted originals, which a work queue would keep for ever.
// It does so last: after a crash the other way round, an advisory would come back
// without its message.
func (r advisoryReceiver) Ack(ctx context.Context, deliveries []drivers.Delivery) error {
	if err := r.receiver.Ack(ctx, deliveries); err != nil {
		return err
	}
	var exhausted []*position
	for i := range deliveries {
		if original := deliveries[i].Handle.(*entry).exhausted; original != nil {
			exhausted = append(exhausted, original)
		}
	}
	if len(exhausted) == 0 {
		return nil
	}
	stream, err := r.sourceStream(ctx)
	if stream == nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pipelineDepth)
	for _, original := range exhausted {
		if original.created.Equal(stream.Created) {
			group.Go(func() error { return r.session.deleteMessage(ctx, r.source.stream, original.sequence) })
		}
	}
	return group.Wait()
}
