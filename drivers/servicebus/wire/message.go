// Package wire converts between Azure Service Bus messages and the gateway's.
// The driver and the Go SDK's middleware share it, so that a message has the same
// payload, id and origin whether it is reported or drained.
package wire

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// The application properties in which the broker explains a dead letter.
const (
	ReasonHeader      = "DeadLetterReason"
	DescriptionHeader = "DeadLetterErrorDescription"
)

const (
	// keyHeader carries a key that cannot be a session id.
	keyHeader = "dlq-key"
	// maxKeyLength is the broker's limit on a session id or partition key.
	maxKeyLength = 128
)

// FromReceived converts a message that a consumer read from an entity. The zero
// Entity leaves the origin unset. Headers are sorted by name, and the body is
// bytes that it shares with received.
func FromReceived(received *azservicebus.ReceivedMessage, from Entity) *dlqv1.Message {
	native := received.RawAMQPMessage
	if native == nil { // built by hand, as in a handler's unit test
		native = &azservicebus.AMQPAnnotatedMessage{
			ApplicationProperties: received.ApplicationProperties,
			Body:                  azservicebus.AMQPAnnotatedMessageBody{Data: [][]byte{received.Body}},
			Properties:            &azservicebus.AMQPAnnotatedMessageProperties{MessageID: received.MessageID},
		}
	}
	m := &dlqv1.Message{Origin: from.Origin()}
	if m.Origin != nil && received.SequenceNumber != nil {
		m.Origin.Position = strconv.FormatInt(*received.SequenceNumber, 10)
	}
	if received.ContentType != nil {
		m.ContentType = envelope.Text(*received.ContentType, len(*received.ContentType))
	}
	if native.Properties != nil {
		envelope.SetID(m, idBytes(native.Properties.MessageID))
	}

	rest := propertiesOf(native)
	var key, payload []byte
	key, rest.Key = keyOf(received)
	headers := unshield(native.ApplicationProperties)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := headers[name]
		if carried, ok := value.([]byte); ok && name == keyHeader && key == nil {
			key = append([]byte{}, carried...)
			continue
		}
		m.Headers = append(m.Headers, toHeader(name, value))
	}
	payload, rest.Body = flatten(native.Body)
	envelope.SetKey(m, key)
	envelope.SetRawBody(m, payload)
	envelope.RestoreID(m)
	m.Properties = rest.stored()
	return m
}

func idBytes(id any) []byte {
	switch id := id.(type) {
	case nil:
		return nil
	case []byte:
		return id
	}
	return fmt.Append(nil, id)
}

func keyOf(received *azservicebus.ReceivedMessage) ([]byte, keyField) {
	session, partition := received.SessionID, received.PartitionKey
	switch {
	case session != nil && partition != nil:
		return []byte(*session), inBoth
	case session != nil:
		return []byte(*session), ""
	case partition != nil:
		return []byte(*partition), inPartitionKey
	}
	return nil, ""
}

// ToAMQP converts a message for sending, with stamps after its own headers and
// without the broker's account of a failure. Of headers that share a name, the
// last wins. An error means that Service Bus cannot carry the message.
func ToAMQP(m *dlqv1.Message, stamps ...*dlqv1.Header) (*azservicebus.AMQPAnnotatedMessage, error) {
	rest, err := loadProperties(m.GetProperties())
	if err != nil {
		return nil, err
	}
	native, err := rest.message()
	if err != nil {
		return nil, err
	}
	native.Body, err = rest.Body.frame(envelope.Body(m))
	if err != nil {
		return nil, err
	}
	if id := envelope.ID(m); !utf8.Valid(id) {
		native.Properties.MessageID = id
	} else if len(id) > 0 {
		native.Properties.MessageID = string(id)
	}
	if m.GetContentType() != "" {
		native.Properties.ContentType = new(m.GetContentType())
	}

	native.ApplicationProperties = map[string]any{}
	for _, header := range slices.Concat(m.GetHeaders(), stamps) {
		name := envelope.Name(header)
		if !utf8.ValidString(name) {
			return nil, errors.New("a header's name is not UTF-8, which Service Bus requires")
		}
		if name == ReasonHeader || name == DescriptionHeader {
			continue
		}
		native.ApplicationProperties[name], err = fromHeader(header)
		if err != nil {
			return nil, err
		}
	}
	setKey(native, envelope.Key(m), rest.Key)
	if len(native.ApplicationProperties) == 0 {
		native.ApplicationProperties = nil
	}
	return native, nil
}

func setKey(native *azservicebus.AMQPAnnotatedMessage, key []byte, field keyField) {
	if key == nil {
		return
	}
	if len(key) == 0 || !utf8.Valid(key) || utf8.RuneCount(key) > maxKeyLength {
		native.ApplicationProperties[keyHeader] = key
		return
	}
	if field != inPartitionKey {
		native.Properties.GroupID = new(string(key))
	}
	if field != "" {
		if native.MessageAnnotations == nil {
			native.MessageAnnotations = map[any]any{}
		}
		native.MessageAnnotations[partitionKeyAnnotation] = string(key)
	}
}
