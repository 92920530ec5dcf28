// Package wire translates between SQS messages and the gateway's envelope.
// What it writes is stored, so its forms are fixed.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// Driver is the name of the driver, in configuration and in stored properties.
	Driver = "sqs"

	keyAttribute         = "dlq-key"
	contentTypeAttribute = "Content-Type"
	// noKeyGroup starts the FIFO group of messages that have no key.
	noKeyGroup = "dlq-no-key"

	propertiesVersion = 1
)

// properties is stored as JSON.
type properties struct {
	// Trace is the AWSTraceHeader.
	Trace string `json:"trace,omitempty"`
	// Group says that the key was the MessageGroupId.
	Group bool `json:"group,omitempty"`
	// Failure names the attributes that an AWS service added to describe a failure.
	Failure []string `json:"failure,omitempty"`
	// Redriven says that a redrive policy moved the message to its dead-letter queue.
	Redriven bool `json:"redriven,omitempty"`
}

func readProperties(stored *dlqv1.BrokerProperties) (p properties, err error) {
	switch {
	case stored.GetDriver() != Driver:
	case stored.GetVersion() != propertiesVersion:
		err = fmt.Errorf("the message's SQS properties have version %d, and this release reads version %d", stored.GetVersion(), propertiesVersion)
	case json.Unmarshal(stored.GetData(), &p) != nil:
		err = errors.New("the message's SQS properties are damaged")
	}
	return p, err
}

// Decode returns a message with no origin and its attributes sorted by name. Its
// id is the one that a producer gave the gateway, or else SQS's own. Encode will
// leave off failureAttributes.
func Decode(from *types.Message, failureAttributes []string) *dlqv1.Message {
	m := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: aws.ToString(from.Body)}}
	for _, name := range slices.Sorted(maps.Keys(from.MessageAttributes)) {
		h := header(name, from.MessageAttributes[name])
		switch {
		case name == keyAttribute && h.WireType == "":
			envelope.SetKey(m, envelope.Value(h))
		case name == contentTypeAttribute && h.WireType == "" && h.GetText() != "":
			m.ContentType = h.GetText()
		default:
			m.Headers = append(m.Headers, h)
		}
	}
	envelope.RestoreID(m)
	if m.IdValue == nil {
		envelope.SetID(m, []byte(aws.ToString(from.MessageId)))
	}
	p := properties{Trace: from.Attributes["AWSTraceHeader"], Failure: failureAttributes, Redriven: from.Attributes["DeadLetterQueueSourceArn"] != ""}
	if group := from.Attributes["MessageGroupId"]; group != "" && !strings.HasPrefix(group, noKeyGroup) && m.KeyValue == nil {
		envelope.SetKey(m, []byte(group))
		p.Group = true
	}
	if p.Trace != "" || p.Group || p.Failure != nil || p.Redriven {
		data, _ := json.Marshal(p) // strings and booleans cannot fail
		m.Properties = &dlqv1.BrokerProperties{Driver: Driver, Version: propertiesVersion, Data: data}
	}
	return m
}

// WasRedriven says that a message is known to have been dead-lettered by a redrive policy.
func WasRedriven(m *dlqv1.Message) bool {
	p, err := readProperties(m.GetProperties())
	return err == nil && p.Redriven
}

// header keeps numbers as text, since they can have 38 digits. Plain String and
// Binary are the natural types.
func header(name string, attribute types.MessageAttributeValue) *dlqv1.Header {
	h := &dlqv1.Header{Name: name, WireType: aws.ToString(attribute.DataType)}
	if baseType(h.WireType) == "Binary" {
		h.Value = &dlqv1.Header_Data{Data: attribute.BinaryValue}
	} else {
		h.Value = &dlqv1.Header_Text{Text: aws.ToString(attribute.StringValue)}
	}
	if h.WireType == "String" || h.WireType == "Binary" {
		h.WireType = ""
	}
	return h
}
