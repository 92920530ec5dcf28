package nats

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	maxDeliverType = "io.nats.jetstream.advisory.v1.max_deliver"
	terminatedType = "io.nats.jetstream.advisory.v1.terminated"

	// maxClockSkew is how far the clocks of a cluster's servers may differ.
	maxClockSkew = time.Minute
)

// removalReasons are what the server says when it terminates a message itself.
var removalReasons = []string{"Message deleted by stream limits", "Unacknowledged message was deleted"}

// advisory is the server's pointer to a message that a consumer gave up on.
type advisory struct {
	ID         string    `json:"id"`
	Domain     string    `json:"domain"`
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

// isAbout says whether the advisory is about this source, and not about an earlier
// stream or another server's stream of the same name.
func (a *advisory) isAbout(src *source) bool {
	switch consumer := src.consumerInfo; {
	case src.streamInfo == nil:
		return false
	case a.Time.Before(src.streamInfo.Created):
		// A stream that was restored from a backup is new, but its messages keep their times.
		return a.original != nil && !a.original.Time.After(a.Time)
	case a.original != nil && a.original.Time.Sub(a.Time) > maxClockSkew:
		// The stream went back to a backup, and has used the sequence again.
		return false
	case consumer != nil && consumer.Cluster != nil && consumer.Cluster.Leader == "":
		// During an election any replica answers, and its progress can be behind.
		return true
	case consumer != nil && consumer.Created.Before(a.Time):
		// Leaf nodes with no domain send advisories that look like our own.
		return a.Sequence <= consumer.Delivered.Stream || a.original == nil
	}
	return true
}

// apply turns the delivery of an advisory into that of the message it points at.
func (a *advisory) apply(delivery *drivers.Delivery, src *source) {
	delivery.Failure, delivery.Missing = a.failure(), true
	if !a.isAbout(src) {
		// The sequence means another message here, if any. The zero time stands for
		// whichever stream it belonged to.
		delivery.Message = &dlqv1.Message{Origin: newOrigin(src.consumerName, incarnation(time.Time{}), "", a.Sequence)}
		return
	}
	stream := src.streamInfo
	// A message can be announced more than once, and is still one failure.
	delivery.Identity = identity(byPosition, stream.Created, a.Sequence)
	if a.original == nil {
		delivery.Message = &dlqv1.Message{Origin: newOrigin(src.consumerName, incarnation(stream.Created), "", a.Sequence)}
		return
	}
	delivery.Message, delivery.Missing = decodeStored(a.original), false
	delivery.Message.Origin = newOrigin(src.consumerName, incarnation(stream.Created), a.original.Subject, a.Sequence)
	if a.Type == maxDeliverType && stream.Config.Retention == jetstream.WorkQueuePolicy && !stream.Config.DenyDelete {
		delivery.Handle.(*entry).exhausted = &position{stream.Created, a.Sequence}
	}
}
