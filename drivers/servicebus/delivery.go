package servicebus

import (
	"encoding/binary"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// role is what a link reads. Its values are part of stored identities.
type role byte

const (
	roleSource      role = 's'
	roleDeadLetters role = 'd'
	roleTransfer    role = 't'
	roleCollected   role = 'c'
	// roleCollectorDeadLetters is the dead-letter sub-queue of the entity in dead_letters.
	roleCollectorDeadLetters role = 'x'
)

const identityVersion = 1

// brokerReasons has the broker's own reasons, in the form that normalReason gives.
var brokerReasons = map[string]dlqv1.Reason{
	"maxdeliverycountexceeded":    dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"ttlexpired":                  dlqv1.Reason_REASON_EXPIRED,
	"headersizeexceeded":          dlqv1.Reason_REASON_TOO_LARGE,
	"maxtransferhopcountexceeded": dlqv1.Reason_REASON_UNROUTABLE,
	"session id is null":          dlqv1.Reason_REASON_UNROUTABLE,
	// A forward failed.
	"messagingentitydisabled": dlqv1.Reason_REASON_UNROUTABLE,
	"messagingentitynotfound": dlqv1.Reason_REASON_UNROUTABLE,
	"quotaexceeded":           dlqv1.Reason_REASON_QUEUE_OVERFLOW,
	// A subscription's rule failed.
	"filter":     dlqv1.Reason_REASON_UNROUTABLE,
	"ruleaction": dlqv1.Reason_REASON_UNROUTABLE,
}

// normalReason drops case, a final dot, and what surrounds the name of a .NET exception.
func normalReason(reason string) string {
	reason = strings.TrimSuffix(strings.ToLower(reason), ".")
	return strings.TrimSuffix(strings.TrimPrefix(reason, "microsoft.servicebus.messaging."), "exception")
}

// place is a queue or sub-queue that deliveries come from.
type place struct {
	role        role
	entity      wire.Entity
	incarnation string
	// forwards says that the entity forwards its messages, so no application reads it.
	forwards bool
	// optional says that the receiver can work without this place.
	optional bool
}

func (p place) path() string {
	switch p.role {
	case roleDeadLetters, roleCollectorDeadLetters:
		return p.entity.Path() + deadLetterSuffix
	case roleTransfer:
		return p.entity.Path() + transferSuffix + deadLetterSuffix
	}
	return p.entity.Path()
}

func (p place) delivery(received *azservicebus.ReceivedMessage, handle *handle) drivers.Delivery {
	d := drivers.Delivery{
		Message:  wire.FromReceived(received, p.entity),
		Identity: p.identity(received),
		Handle:   handle,
	}
	switch p.role {
	case roleSource, roleDeadLetters:
		d.Message.Origin.Incarnation = p.incarnation
	case roleTransfer:
		// The message was passing through on its way to an entity that the broker does not
		// name. This origin is no route's source, so a replay needs a destination.
		d.Message.Origin = &dlqv1.Origin{Address: p.entity.Path() + transferSuffix}
	case roleCollected, roleCollectorDeadLetters:
		// Forwarding gave the message a new sequence number, so it has no position.
		source := text(received.DeadLetterSource)
		d.Message.Origin = wire.ParsePath(subQueuePattern.ReplaceAllString(source, "")).Origin()
	}
	if p.role == roleSource {
		d.Count = int(received.DeliveryCount)
		d.Redelivered = d.Count > 1
	} else {
		// A dead-letter queue does not count deliveries, so any of them can be a repeat.
		d.Redelivered = true
		d.Failure = p.failure(received)
	}
	return d
}

// identity leads with the enqueue time, since sequence numbers start again when
// an entity is deleted and created.
func (p place) identity(received *azservicebus.ReceivedMessage) []byte {
	if received.EnqueuedTime == nil || received.SequenceNumber == nil {
		return nil
	}
	identity := binary.BigEndian.AppendUint64([]byte{identityVersion}, uint64(received.EnqueuedTime.UnixMilli()))
	return append(binary.BigEndian.AppendUint64(identity, uint64(*received.SequenceNumber)), byte(p.role))
}

// failure has no times or attempts: the broker records no time of death, and does
// not promise that a delivery count survives the move.
func (p place) failure(received *azservicebus.ReceivedMessage) drivers.Failure {
	reason, description := text(received.DeadLetterReason), text(received.DeadLetterErrorDescription)
	failure := drivers.Failure{NativeReason: reason, Reason: brokerReasons[normalReason(reason)]}
	if reason != "" || description != "" {
		failure.Error = &dlqv1.Error{Type: reason, Message: description}
	}
	switch {
	case failure.Reason != dlqv1.Reason_REASON_UNSPECIFIED:
	case p.role == roleTransfer || p.forwards:
		failure.Reason = dlqv1.Reason_REASON_UNROUTABLE
	case p.role == roleDeadLetters || received.DeadLetterSource != nil:
		failure.Reason = dlqv1.Reason_REASON_REJECTED
	}
	return failure
}

func text(s *string) string {
	if s == nil {
		return ""
	}
	return envelope.Text(*s, len(*s))
}
