package rabbitmq

import (
	"math"
	"reflect"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

var reasons = map[string]dlqv1.Reason{
	"rejected":       dlqv1.Reason_REASON_REJECTED,
	"delivery_limit": dlqv1.Reason_REASON_DELIVERY_LIMIT,
	"expired":        dlqv1.Reason_REASON_EXPIRED,
	"maxlen":         dlqv1.Reason_REASON_QUEUE_OVERFLOW,
}

// readDeaths reads x-death, which any client can write with any types.
func readDeaths(headers amqp.Table) (*dlqv1.Origin, drivers.Failure) {
	death := decisiveDeath(headers)
	if death == nil {
		return nil, drivers.Failure{}
	}
	queue, _ := death["queue"].(string)
	reason, _ := death["reason"].(string)
	deaths := count(death["count"])
	failure := drivers.Failure{Reason: reasons[reason], NativeReason: envelope.Text(reason, maxShortString)}
	// Only a rejection is one attempt. A delivery_limit death hides how many it took.
	if reason == "rejected" {
		failure.Attempts = deaths
	}
	// The time is that of the first death for this queue and reason.
	if at, ok := death["time"].(time.Time); ok && at.Unix() > 0 && at.Unix() <= math.MaxUint32 {
		failure.FirstTime = at
		if deaths == 1 {
			failure.LastTime = at
		}
	}
	return &dlqv1.Origin{Address: envelope.Text(queue, maxShortString)}, failure
}

// decisiveDeath returns the newest death that a consumer caused, or else the
// newest. In a retry loop the newest is often just the wait queue's expiry.
func decisiveDeath(headers amqp.Table) amqp.Table {
	entries, _ := headers["x-death"].([]any)
	var newest amqp.Table
	for _, entry := range entries {
		death, _ := entry.(amqp.Table)
		if queue, _ := death["queue"].(string); queue == "" {
			continue
		}
		if reason, _ := death["reason"].(string); reason == "rejected" || reason == "delivery_limit" {
			return death
		}
		if newest == nil {
			newest = death
		}
	}
	return newest
}

// count reads a counter of any integer type. It is 0 for anything implausible.
func count(value any) int {
	var n int64
	if v := reflect.ValueOf(value); v.CanInt() {
		n = v.Int()
	} else if v.CanUint() {
		n = int64(v.Uint())
	}
	if n < 0 || n >= math.MaxInt32 {
		return 0
	}
	return int(n)
}
