package rabbitmq

import (
	"encoding/binary"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestReadDeaths(t *testing.T) {
	at := time.Unix(17e8, 0)
	for name, c := range map[string]struct {
		deaths any
		queue  string
		want   drivers.Failure
	}{
		"absent":       {},
		"not an array": {deaths: "text"},
		"no queue":     {deaths: []any{5, amqp.Table{"queue": 5, "reason": "rejected"}}},
		"retry loop": {
			deaths: []any{
				amqp.Table{"queue": "wait", "reason": "expired", "count": int64(3)},
				amqp.Table{"queue": "work", "reason": "rejected", "count": int32(3), "time": at},
			},
			queue: "work", want: drivers.Failure{Reason: dlqv1.Reason_REASON_REJECTED, NativeReason: "rejected", Attempts: 3, FirstTime: at},
		},
		"newest of two expiries": {
			deaths: []any{amqp.Table{"queue": "b", "reason": "expired"}, amqp.Table{"queue": "a", "reason": "expired"}},
			queue:  "b", want: drivers.Failure{Reason: dlqv1.Reason_REASON_EXPIRED, NativeReason: "expired"},
		},
		"time in the wrong unit": {
			deaths: []any{amqp.Table{"queue": "q", "reason": "rejected", "count": int64(1), "time": time.Unix(1731579, 0)}},
			queue:  "q", want: drivers.Failure{Reason: dlqv1.Reason_REASON_REJECTED, NativeReason: "rejected", Attempts: 1},
		},
		"wrong types": {
			deaths: []any{amqp.Table{"queue": "q", "reason": "bored", "count": "1", "time": time.Unix(17e11, 0)}},
			queue:  "q", want: drivers.Failure{NativeReason: "bored"},
		},
	} {
		origin, failure := readDeaths(amqp.Table{"x-death": c.deaths})
		assert.Equal(t, c.queue, origin.GetAddress(), name)
		assert.Equal(t, c.want, failure, name)
	}
}

func TestMatchesTopic(t *testing.T) {
	for _, c := range []struct {
		pattern, key string
		want         bool
	}{
		{"#", "", true}, {"#", "a.b", true}, {"*", "", false}, {"*", "a.b", false}, {"a.*", "a.b", true}, {"a.#", "a", true},
		{"a.#.d", "a.b.c.d", true}, {"a.#.d", "a.b.c", false}, {"", "", true}, {"", "a", false}, {"a", "b", false},
	} {
		assert.Equal(t, c.want, matchesTopic(c.pattern, c.key), "%q against %q", c.key, c.pattern)
	}
}

func FuzzReadDeaths(f *testing.F) {
	f.Add([]byte("\x05queueS\x00\x00\x00\x01q\x06reasonS\x00\x00\x00\x08rejected\x05countb\x01\x04timeT\x00\x00\x00\x00\x60\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, death []byte) {
		origin, failure := readDeaths(amqp.Table{"x-death": []any{wire.ParseTable(death)}})
		_, err := proto.Marshal(origin)
		require.NoError(t, err)
		require.GreaterOrEqual(t, failure.Attempts, 0)
		require.NoError(t, timestamppb.New(failure.FirstTime).CheckValid())
	})
}

func FuzzCutTable(f *testing.F) {
	f.Add([]byte("\x02\x00\x01\x00\x00\x00\x18\x00\x3c\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xb0\x00\x01t\x00\x00\x00\x03\x01hV\x02\xce"))
	f.Fuzz(func(t *testing.T, frame []byte) {
		rest, table, err := cutTable(frame)
		if err != nil || len(rest) == len(frame) {
			return
		}
		require.Len(t, frame, len(rest)+4+len(table))
		require.Zero(t, rest[flagsOffset]&headersFlag)
		require.EqualValues(t, len(rest)-frameStart-1, binary.BigEndian.Uint32(rest[3:]))
	})
}
