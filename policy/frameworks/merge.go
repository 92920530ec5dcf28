package frameworks

import (
	"cmp"
	"strconv"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Merge joins the broker's account of a dead letter with a framework's. The
// framework knows better why it gave a message up, and the broker where it was.
//
// RabbitMQ's x-death is the exception, because it stays on a message for good. It
// can tell of a delay queue that the message passed through before it failed.
func Merge(broker, told Failure, list []*dlqv1.Header) Failure {
	if told.Reason == dlqv1.Reason_REASON_UNSPECIFIED && told.Error == nil && told.Origin == nil {
		// The framework only counted.
		broker.Attempts = max(broker.Attempts, told.Attempts)
		broker.NativeReason = cmp.Or(told.NativeReason, broker.NativeReason)
		broker.LastTime = cmp.Or(told.LastTime, broker.LastTime)
		return broker
	}
	if death, found := deathIn(list, broker.Origin.GetAddress()); found {
		sameQueue := told.Origin.GetAddress() == broker.Origin.GetAddress()
		switch {
		case sameQueue && death.rejected:
		case death.rejected && told.Origin == nil:
		case death.rejected && told.isBefore(death):
			return broker
		default:
			broker = Failure{}
		}
	}
	merged := told
	if broker.Origin.GetAddress() != "" || told.Origin == nil {
		merged.Origin = broker.Origin
	}
	merged.Reason = cmp.Or(told.Reason, broker.Reason)
	merged.NativeReason = cmp.Or(told.NativeReason, broker.NativeReason)
	merged.Error = cmp.Or(told.Error, broker.Error)
	merged.Attempts = cmp.Or(told.Attempts, broker.Attempts)
	merged.FirstTime = cmp.Or(told.FirstTime, broker.FirstTime)
	merged.LastTime = cmp.Or(told.LastTime, broker.LastTime)
	return merged
}

// isBefore says whether a rejection is known to have come after this failure.
func (f *Failure) isBefore(d death) bool {
	return f.WrittenOnRetry || !f.LastTime.IsZero() && f.LastTime.Before(d.time)
}

// death is what x-death says about one queue.
type death struct {
	// rejected says that a consumer caused it, and not the queue's TTL or length limit.
	rejected bool
	time     time.Time
}

func deathIn(list []*dlqv1.Header, queue string) (d death, found bool) {
	header := (&headers{list: list}).find("x-death")
	if header == nil || queue == "" {
		return death{}, false
	}
	entries, _ := parseTree(header).([]any)
	for _, entry := range entries {
		table, _ := entry.(map[string]any)
		if nodeText(table["queue"]) != queue {
			continue
		}
		found = true
		if reason := nodeText(table["reason"]); reason == "rejected" || reason == "delivery_limit" {
			seconds, _ := strconv.ParseUint(nodeText(table["time"]), 10, 32) // An unreadable time is long ago.
			return death{rejected: true, time: time.Unix(int64(seconds), 0)}, true
		}
	}
	return death{}, found
}
