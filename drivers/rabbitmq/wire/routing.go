package wire

import (
	"strings"

	amqp "github.com/rabbitmq/amqp091-go"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// OriginExchangeHeader names, on a replay, the exchange that the producer used.
	OriginExchangeHeader = "dlq-origin-exchange"
	// RoutingKeyHeader lets a consumer give the routing key of a message that it reports.
	RoutingKeyHeader = "dlq-routing-key"
	// ReplayExchangePrefix starts the name of each exchange that the gateway declares.
	ReplayExchangePrefix = "dlq.replay."
)

// Routing is the exchange and routing key that a producer published with.
type Routing struct {
	// Exchange is empty for the default exchange, and when only the key is known.
	Exchange, Key string
}

// RoutingOf returns how a message was published, if the message tells. It looks
// at the properties, then x-death, then the headers of a report or of Spring.
func RoutingOf(m *dlqv1.Message) (Routing, bool) {
	routing, known := lastRouting(m)
	if routing.Exchange == "" || strings.HasPrefix(routing.Exchange, ReplayExchangePrefix) {
		// A replay does not go through the producer's exchange.
		routing.Exchange, _ = headerText(m, OriginExchangeHeader)
	}
	return routing, known
}

// lastRouting returns the exchange and key that the failing consumer saw.
func lastRouting(m *dlqv1.Message) (Routing, bool) {
	var stored Routing
	if unpackProperties(m.GetProperties(), &amqp.Publishing{}, &stored) == nil && stored != (Routing{}) {
		return stored, true
	}
	death := DeathAtOrigin(m)
	if keys, _ := death["routing-keys"].([]any); len(keys) > 0 {
		if key, ok := keys[0].(string); ok {
			exchange, _ := death["exchange"].(string)
			return Routing{Exchange: exchange, Key: key}, true
		}
	}
	if key, ok := headerText(m, RoutingKeyHeader); ok {
		return Routing{Key: key}, true
	}
	if key, ok := headerText(m, "x-original-routingKey"); ok {
		exchange, _ := headerText(m, "x-original-exchange")
		return Routing{Exchange: exchange, Key: key}, true
	}
	return Routing{}, false
}

func headerText(m *dlqv1.Message, name string) (string, bool) {
	h := envelope.Find(m, name)
	return string(envelope.Value(h)), h.GetValue() != nil
}

// DeathAtOrigin returns the x-death entry of the queue that is a message's origin,
// or nil. Entries of other queues, such as a delay queue, describe earlier steps.
func DeathAtOrigin(m *dlqv1.Message) amqp.Table {
	origin, header := m.GetOrigin().GetAddress(), envelope.Find(m, "x-death")
	if origin == "" || header == nil {
		return nil
	}
	return findDeath(field(header), func(queue string) bool { return queue == origin })
}

// DecisiveDeath returns the entry of an x-death header that says where a message
// failed, or nil.
func DecisiveDeath(deaths any) amqp.Table {
	return findDeath(deaths, func(queue string) bool { return queue != "" })
}

// findDeath returns the newest death that a consumer caused, or else the newest.
// In a retry loop the newest is often just the wait queue's expiry. Any client
// can write x-death, with any types.
func findDeath(deaths any, wanted func(queue string) bool) amqp.Table {
	entries, _ := deaths.([]any)
	var newest amqp.Table
	for _, entry := range entries {
		death, _ := entry.(amqp.Table)
		if queue, _ := death["queue"].(string); !wanted(queue) {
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
