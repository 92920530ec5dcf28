package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// DriverName is the driver's name in configuration and in stored properties.
const DriverName = "servicebus"

const (
	propertiesVersion      = 1
	defaultPriority        = 4
	partitionKeyAnnotation = "x-opt-partition-key"
)

// brokerAnnotations describe one stay in one queue, or would act again on a replay.
var brokerAnnotations = map[any]bool{
	"x-opt-deadletter-source":       true,
	"x-opt-enqueue-sequence-number": true,
	"x-opt-enqueued-time":           true,
	"x-opt-lock-token":              true,
	"x-opt-locked-until":            true,
	"x-opt-message-state":           true,
	"x-opt-partition-id":            true,
	partitionKeyAnnotation:          true,
	"x-opt-scheduled-enqueue-time":  true,
	"x-opt-sequence-number":         true,
	"x-opt-via-partition-key":       true,
}

// keyField says where a message had its key, if not in the session id alone.
type keyField string

const (
	inPartitionKey keyField = "partitionKey"
	inBoth         keyField = "both"
)

// properties is a stored format, in JSON. Byte fields other than UserID hold
// AMQP encodings. The time to live is left out, since it could expire a replay.
type properties struct {
	Body             bodyShape `json:"body,omitzero"`
	Key              keyField  `json:"key,omitempty"`
	CorrelationID    []byte    `json:"correlationId,omitempty"`
	Subject          *string   `json:"subject,omitempty"`
	To               *string   `json:"to,omitempty"`
	ReplyTo          *string   `json:"replyTo,omitempty"`
	ReplyToSessionID *string   `json:"replyToSessionId,omitempty"`
	ContentEncoding  *string   `json:"contentEncoding,omitempty"`
	UserID           []byte    `json:"userId,omitempty"`
	CreationMillis   *int64    `json:"creationMillis,omitempty"`
	GroupSequence    *uint32   `json:"groupSequence,omitempty"`
	Priority         *uint8    `json:"priority,omitempty"`
	Annotations      []byte    `json:"annotations,omitempty"`
	Footer           []byte    `json:"footer,omitempty"`
}

func propertiesOf(m *azservicebus.AMQPAnnotatedMessage) properties {
	p := properties{Annotations: encodeAnnotations(m.MessageAnnotations), Footer: encodeAnnotations(m.Footer)}
	if m.Header != nil && m.Header.Priority != defaultPriority {
		p.Priority = &m.Header.Priority
	}
	native := m.Properties
	if native == nil {
		return p
	}
	p.Subject, p.To, p.ReplyTo, p.ReplyToSessionID = native.Subject, native.To, native.ReplyTo, native.ReplyToGroupID
	p.ContentEncoding, p.UserID, p.GroupSequence = native.ContentEncoding, native.UserID, native.GroupSequence
	if native.CorrelationID != nil {
		p.CorrelationID = encode(native.CorrelationID)
	}
	if native.CreationTime != nil {
		p.CreationMillis = new(native.CreationTime.UnixMilli())
	}
	return p
}

// message returns a message that has these properties and nothing else.
func (p properties) message() (*azservicebus.AMQPAnnotatedMessage, error) {
	m := &azservicebus.AMQPAnnotatedMessage{Properties: &azservicebus.AMQPAnnotatedMessageProperties{
		Subject: p.Subject, To: p.To, ReplyTo: p.ReplyTo, ReplyToGroupID: p.ReplyToSessionID,
		ContentEncoding: p.ContentEncoding, UserID: p.UserID, GroupSequence: p.GroupSequence,
	}}
	if p.Priority != nil {
		m.Header = &azservicebus.AMQPAnnotatedMessageHeader{Priority: *p.Priority}
	}
	if p.CreationMillis != nil {
		m.Properties.CreationTime = new(time.UnixMilli(*p.CreationMillis))
	}
	var err error
	if len(p.CorrelationID) > 0 {
		_, err = decode(p.CorrelationID)
		if err != nil {
			return nil, fmt.Errorf("correlation id: %w", err)
		}
		m.Properties.CorrelationID = Raw(p.CorrelationID)
	}
	m.MessageAnnotations, err = decodeAnnotations(p.Annotations)
	if err != nil {
		return nil, fmt.Errorf("annotations: %w", err)
	}
	m.Footer, err = decodeAnnotations(p.Footer)
	if err != nil {
		return nil, fmt.Errorf("footer: %w", err)
	}
	return m, nil
}

// stored returns nil if there is nothing to store.
func (p properties) stored() *dlqv1.BrokerProperties {
	data, _ := json.Marshal(p) // no field's type can fail
	if string(data) == "{}" {
		return nil
	}
	return &dlqv1.BrokerProperties{Driver: DriverName, Version: propertiesVersion, Data: data}
}

// loadProperties ignores the properties of other drivers.
func loadProperties(stored *dlqv1.BrokerProperties) (p properties, err error) {
	switch {
	case stored.GetDriver() != DriverName:
	case stored.GetVersion() != propertiesVersion:
		err = fmt.Errorf("its properties have version %d, and this release reads version %d", stored.GetVersion(), propertiesVersion)
	case json.Unmarshal(stored.GetData(), &p) != nil:
		err = errors.New("its properties are not in the form that this driver stores")
	}
	return p, err
}

func encodeAnnotations(annotations map[any]any) []byte {
	own := maps.Clone(annotations)
	maps.DeleteFunc(own, func(key, _ any) bool { return brokerAnnotations[key] })
	if len(own) == 0 {
		return nil
	}
	return encode(own)
}

func decodeAnnotations(encoded []byte) (map[any]any, error) {
	if len(encoded) == 0 {
		return nil, nil
	}
	decoded, err := decode(encoded)
	if err != nil {
		return nil, err
	}
	annotations, ok := decoded.(map[any]any)
	if named, isNamed := decoded.(map[string]any); isNamed {
		annotations, ok = map[any]any{}, true
		for key, value := range named {
			annotations[key] = value
		}
	}
	if !ok {
		return nil, errors.New("it is not a map")
	}
	for key, value := range annotations {
		annotations[key] = Raw(encode(value))
		if brokerAnnotations[key] {
			delete(annotations, key)
		}
	}
	return annotations, nil
}
