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
)

const identityVersion = 1

// brokerReasons has the broker's own reasons, in lower case and without a final dot.
var brokerReasons = map[string]dlqv1.Reason{
	"maxdeliverycountexceeded":    dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"ttlexpiredexception":         dlqv1.Reason_REASON_EXPIRED,
	"headersizeexceeded":          dlqv1.Reason_REASON_TOO_LARGE,
	"maxtransferhopcountexceeded": dlqv1.Reason_REASON_UNROUTABLE,
	"session id is null":          dlqv1.Reason_REASON_UNROUTABLE,
}

// place is a queue or sub-queue that deliveries come from.
type place struct {
	role        role
	entity      wire.Entity
	incarnation string
}

func (p place) path() string {
	return p.entity.Path() + map[role]string{roleDeadLetters: deadLetterSuffix, roleTransfer: transferSuffix}[p.role]
}

func (p place) delivery(received *azservicebus.ReceivedMessage, handle *handle) drivers.Delivery {
	d := drivers.Delivery{
		Message:  wire.FromReceived(received, p.entity),
		Identity: p.identity(received),
		Handle:   handle,
	}
	d.Message.Origin.Incarnation = p.incarnation
	if p.role == roleCollected {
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
	failure := drivers.Failure{NativeReason: reason, Reason: brokerReasons[strings.TrimSuffix(strings.ToLower(reason), ".")]}
	if reason != "" || description != "" {
		failure.Error = &dlqv1.Error{Type: reason, Message: description}
	}
	switch {
	case failure.Reason != dlqv1.Reason_REASON_UNSPECIFIED:
	case p.role == roleTransfer:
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
