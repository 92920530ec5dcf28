package rabbitmq

import (
	"math"
	"reflect"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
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
	death := wire.DecisiveDeath(headers["x-death"])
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
	if at, ok := death["time"].(time.Time); ok && isPlausible(at) {
		failure.FirstTime = at
		if deaths == 1 {
			failure.LastTime = at
		}
	}
	return &dlqv1.Origin{Address: envelope.Text(queue, maxShortString)}, failure
}

// isPlausible rules out times in the wrong unit. Some versions of the broker, and
// shovels, divide the time of a death by 1,000, and some clients write milliseconds.
func isPlausible(at time.Time) bool {
	const firstRelease = 1_167_609_600 // RabbitMQ dates from 2007.
	return at.Unix() >= firstRelease && at.Unix() <= time.Now().Add(24*time.Hour).Unix()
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
