package frameworks_test

import (
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

func TestMergeChoosesTheNewerAccount(t *testing.T) {
	const rejected = dlqv1.Reason_REASON_REJECTED
	before, after := failedAt.Add(-time.Hour), failedAt.Add(time.Hour)
	massTransit := amqp.Table{"MT-Reason": "fault", "MT-Fault-InputAddress": "rabbitmq://h/orders", "MT-Fault-Timestamp": "2026-03-01T14:05:09Z"}
	spring := amqp.Table{"x-original-exchange": "", "x-original-routingKey": "orders"}
	springByExchange := amqp.Table{"x-original-exchange": "shop", "x-original-routingKey": "created"}
	rascal := amqp.Table{"rascal": amqp.Table{"originalQueue": "orders", "error": amqp.Table{"message": "gone"}}}

	for _, c := range []struct {
		name      string
		framework amqp.Table
		// The broker names this queue. It has an x-death entry unless death is empty.
		queue, death string
		at           time.Time

		origin string
		reason dlqv1.Reason
		// brokerTime says that the broker's time of first failure is kept.
		brokerTime bool
	}{
		{"a delay queue before MassTransit", massTransit, "delay", "expired", before, "orders", handlerError, false},
		{"a delay queue before Spring", spring, "delay", "expired", before, "orders", handlerError, false},
		{"a delay queue is no origin", springByExchange, "delay", "expired", before, "", handlerError, false},
		{"an error queue that overflowed", massTransit, "orders_error", "maxlen", after, "orders", handlerError, false},
		{"an older rejection elsewhere", massTransit, "other", "rejected", before, "orders", handlerError, false},
		{"a newer rejection elsewhere", massTransit, "other", "rejected", after, "other", rejected, true},
		{"a retry loop names the queue", springByExchange, "orders", "delivery_limit", before, "orders", handlerError, true},
		{"Rascal rejects", rascal, "orders", "rejected", after, "orders", handlerError, true},
		{"Rascal forwards to a consumer that rejects", rascal, "other", "rejected", after, "other", rejected, true},
		{"a counter changes no origin", amqp.Table{"retry-count": int64(1)}, "orders", "expired", after, "orders", rejected, true},
		{"another broker's own record", massTransit, "other", "", before, "other", handlerError, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			list := amqpHeaders(c.framework)
			if c.death != "" {
				list = append(list, amqpHeaders(amqp.Table{"x-death": []any{amqp.Table{"queue": c.queue, "reason": c.death, "time": c.at}}})...)
			}
			told, found := frameworks.Read(&dlqv1.Message{Headers: list})
			assert.True(t, found)
			merged := frameworks.Merge(frameworks.Failure{Origin: from(c.queue), Reason: rejected, FirstTime: c.at}, told, list)
			assert.Equal(t, c.origin, merged.Origin.GetAddress())
			assert.Equal(t, c.reason, merged.Reason)
			assert.Equal(t, c.brokerTime, !merged.FirstTime.IsZero())

			again := frameworks.Merge(frameworks.Failure{Origin: merged.Origin}, told, list)
			assert.Equal(t, c.origin, again.Origin.GetAddress(), "a replay reads another origin than capture did")
		})
	}
}
