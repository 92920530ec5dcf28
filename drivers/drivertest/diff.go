package drivertest

import (
	"cmp"
	"regexp"
	"slices"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

var (
	// failureHeaders are added by a broker to a dead letter, and must not be replayed.
	failureHeaders = regexp.MustCompile(`^(x-death|x-(first|last)-death-.*|DeadLetter(Reason|ErrorDescription))$`)
	// transportHeaders belong to one publish or delivery of a message.
	transportHeaders = regexp.MustCompile(`^(dlq-replay|dlq-message-id|Nats-Msg-Id|Nats-Expected-Stream|x-(delivery|acquired)-count)$`)
)

// Diff describes how got falls short of being the same message as want, and is
// empty for a faithful copy. It ignores the origin, the gateway's stamps, headers
// that a broker or framework adds, the order of differently named headers, and
// whether id, key and body are spelled as text or data. Header types count.
// Properties count when both messages have them, as only a driver can encode them.
func Diff(want, got *dlqv1.Message) string {
	want, got = essence(want), essence(got)
	if want.Properties == nil || got.Properties == nil {
		want.Properties, got.Properties = nil, nil
	}
	return diffExactly(want, got)
}

func essence(original *dlqv1.Message) *dlqv1.Message {
	m := envelope.Copy(original)
	envelope.RestoreID(m)
	envelope.SetID(m, envelope.ID(m))
	envelope.SetKey(m, envelope.Key(m))
	envelope.SetBody(m, envelope.Body(m))
	m.Origin, m.Headers = nil, nil
	for _, header := range frameworks.Strip(original.GetHeaders()) {
		switch name := envelope.Name(header); {
		case failureHeaders.MatchString(name), transportHeaders.MatchString(name):
		case name == "dlq-key" && m.KeyValue == nil:
			envelope.SetKey(m, envelope.Value(header))
		case name == "Content-Type" && m.ContentType == "":
			m.ContentType = string(envelope.Value(header))
		default:
			m.Headers = append(m.Headers, header)
		}
	}
	slices.SortStableFunc(m.Headers, func(a, b *dlqv1.Header) int { return cmp.Compare(envelope.Name(a), envelope.Name(b)) })
	return m
}

func diffExactly(want, got *dlqv1.Message) string {
	if proto.Equal(want, got) { // A diff of a large body takes seconds, even an empty one.
		return ""
	}
	return gocmp.Diff(want, got, protocmp.Transform(), cmpopts.EquateNaNs())
}

// capture reads a dead letter as the gateway does: framework headers fill in
// what the driver leaves unset, and are then left off.
func capture(delivery drivers.Delivery) (*dlqv1.Message, dlqv1.Reason) {
	failure, _ := frameworks.Read(delivery.Message)
	m := envelope.Copy(delivery.Message)
	m.Origin = cmp.Or(m.GetOrigin(), failure.Origin)
	m.Headers = frameworks.Strip(m.GetHeaders())
	return m, cmp.Or(delivery.Failure.Reason, failure.Reason)
}
