package frameworks_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

const (
	handlerError = dlqv1.Reason_REASON_HANDLER_ERROR
	malformed    = dlqv1.Reason_REASON_MALFORMED_PAYLOAD
	wrapper      = "org.springframework.kafka.listener.ListenerExecutionFailedException"
	causedStack  = "org.springframework.Wrapper: failed\r\n\tat a.b(C.java:1)\r\nCaused by: shop.NoDiscount: gone\r\nCaused by: java.io.IOException"
)

// headers takes names and values in turn, and puts a prefix before each name.
func headers(prefix string, pairs ...string) []*dlqv1.Header {
	var all []*dlqv1.Header
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, envelope.NewHeader(prefix+pair[0], []byte(pair[1])))
	}
	return all
}

func be32(n int32) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }
func be64(n int64) string { return string(binary.BigEndian.AppendUint64(nil, uint64(n))) }

func at(topic, group string, partition int32, offset string) *dlqv1.Origin {
	return &dlqv1.Origin{Address: topic, Consumer: group, Partition: &partition, Position: offset}
}

// kept must survive Strip, and say nothing to Read.
var kept = headers("",
	"tenant", "acme", "traceparent", "00-ab-cd-01", "x-original-url", "/cart", "source_id", "7",
	"__TypeId__", "shop.Order", "spring_json_header_types", "{}", "__value_schema_id", "\x01\xff",
	"MT-Host-Info", "{}", "MT-Fault-Address", "rabbitmq://h/faults", "rbs2-msg-id", "m1", "MT-MessageType", "urn:message:Order", "NServiceBus.MessageId", "m1",
	"NServiceBus.EnclosedMessageTypes", "Order", "NServiceBus.TimeSent", "2026-03-01 14:05:09:123456 Z",
	"dlq-key", "42", "dlq-replay", "marker", "dlq-message-id", "m1", "\xff", "binary name",
)

func TestFrameworks(t *testing.T) {
	for framework, list := range examples {
		for _, e := range list {
			t.Run(framework+"/"+e.name, func(t *testing.T) {
				all := slices.Concat(kept[:4], e.headers, kept[4:])
				before := slices.Clone(all)
				got, ok := frameworks.Read(&dlqv1.Message{Headers: all, Body: &dlqv1.Message_Text{Text: "{}"}})
				require.True(t, ok)
				e.want.Framework = framework
				assert.Empty(t, cmp.Diff(e.want, got, protocmp.Transform()))
				want := slices.Concat(kept[:4], e.stays, kept[4:])
				assert.Empty(t, cmp.Diff(want, frameworks.Strip(all), protocmp.Transform()))
				assert.Equal(t, before, all, "Strip modified its argument")
			})
		}
	}
}

func TestEveryBuiltinEntryIsValidAndHasAnExample(t *testing.T) {
	for name, entry := range frameworks.Builtin() {
		assert.NoError(t, entry.Check(), name)
		assert.NotEmpty(t, examples[name], name)
	}
}

func TestCommonNamesStayUnlessTheirFrameworkIsRecognised(t *testing.T) {
	own := headers("", "retries", "2", "expires", "never", "attempts", "7", "exception-type", "none", "retry-count", "2",
		"source_topic", "orders", "x-error-message", "m", "retry_info", "none", "HandledCount", "1", "task", "ship")
	_, found := frameworks.Read(&dlqv1.Message{Headers: own})
	assert.False(t, found)
	assert.Equal(t, own, frameworks.Strip(own))
}

func TestCountersGoEvenWithNoFailureBesideThem(t *testing.T) {
	assert.Empty(t, frameworks.Strip(headers("", "MT-Redelivery-Count", "2", "NServiceBus.Retries", "1",
		"retry_topic-attempts", be32(2), "rbs2-defer-count", "3")))
}

func TestStreamsDeadLetterWithNoRecordIsNotAMessage(t *testing.T) {
	streams := headers("__streams.errors.", "exception", "a.B", "topic", "orders", "partition", "0", "offset", "7")
	for name, c := range map[string]struct {
		message *dlqv1.Message
		want    bool
	}{
		"no key and no value":  {&dlqv1.Message{Headers: streams}, true},
		"a tombstone":          {&dlqv1.Message{Headers: streams, KeyValue: &dlqv1.Message_Key{Key: "k"}}, false},
		"a value with no key":  {&dlqv1.Message{Headers: streams, Body: &dlqv1.Message_Data{Data: []byte{0}}}, false},
		"under dlq-* headers":  {&dlqv1.Message{Headers: slices.Concat(streams, headers("dlq-", "reason", "timeout"))}, true},
		"of another framework": {&dlqv1.Message{Headers: headers("", "__connect.errors.topic", "orders")}, false},
	} {
		got, _ := frameworks.Read(c.message)
		assert.Equal(t, c.want, got.NotAMessage, name)
	}
}

func TestDeclaredEntries(t *testing.T) {
	named := func(header string) []frameworks.Field { return []frameworks.Field{{Header: header}} }
	set := frameworks.NewSet(map[string]frameworks.Entry{
		"acme":      {When: named("acme-queue"), Origin: named("acme-queue"), Remove: named("acme-*")},
		"watermill": {When: named("reason_poisoned"), ErrorMessage: named("reason_poisoned")},
	})
	read := func(pairs ...string) frameworks.Failure {
		failure, _ := set.Read(&dlqv1.Message{Headers: headers("", pairs...)})
		return failure
	}
	assert.Equal(t, "a", read("Acme-Queue", "a", "rbs2-source-queue", "b").Origin.GetAddress(), "it wins over a built-in entry")
	assert.Equal(t, "b", read("dlq-origin", "b", "acme-queue", "a").Origin.GetAddress(), "but not over the dlq-* headers")
	assert.Nil(t, read("reason_poisoned", "boom", "topic_poisoned", "a").Origin, "it replaces the entry of its name")
	assert.Empty(t, set.Strip(headers("", "acme-queue", "a", "ACME-tries", "2", "rbs2-source-queue", "b")))
}

func TestOrdinaryMessageCostsNoAllocation(t *testing.T) {
	m := &dlqv1.Message{Headers: kept}
	var found bool
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, found = frameworks.Read(m)
		frameworks.Strip(kept)
	}))
	assert.False(t, found)
}

// FuzzRead gives one header of an example any value.
func FuzzRead(f *testing.F) {
	var all []example
	for _, list := range examples {
		all = append(all, list...)
	}
	slices.SortFunc(all, func(a, b example) int { return strings.Compare(a.name, b.name) })
	for i, e := range all {
		for j := range e.headers {
			f.Add(uint(i), uint(j), []byte("sb://h/%ff\xff\x00:"))
			f.Add(uint(i), uint(j), []byte(`{"table":{"error":{"table":{"%":[{"bytes":1}]}},"attempts":{}}}`))
		}
	}
	f.Fuzz(func(t *testing.T, i, j uint, value []byte) {
		mutated := slices.Clone(all[i%uint(len(all))].headers)
		j %= uint(len(mutated))
		wireType := mutated[j].GetWireType()
		mutated[j] = envelope.NewHeader(mutated[j].GetName(), value)
		mutated[j].WireType = wireType

		got, _ := frameworks.Read(&dlqv1.Message{Headers: mutated})
		for _, s := range []string{
			got.NativeReason, got.Error.GetType(), got.Error.GetMessage(), got.Error.GetStack(),
			got.Origin.GetAddress(), got.Origin.GetConsumer(), got.Origin.GetPosition(),
		} {
			require.True(t, utf8.ValidString(s) && !strings.Contains(s, "\x00"), "%q", s)
		}
		require.GreaterOrEqual(t, got.Attempts, 0)
		require.GreaterOrEqual(t, got.Origin.GetPartition(), int32(0))
		require.NoError(t, timestamppb.New(got.LastTime).CheckValid())
		replayed, _ := frameworks.Read(&dlqv1.Message{Headers: frameworks.Strip(mutated)})
		require.Equal(t, frameworks.Failure{Framework: replayed.Framework}, replayed, "a replay still tells of the failure")
	})
}
