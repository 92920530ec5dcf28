package wire

import (
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const subscriptionsSegment = "subscriptions"

// Entity is a queue, or a subscription of a topic.
type Entity struct {
	// Name is the queue or the topic.
	Name string
	// Subscription is empty for a queue.
	Subscription string
}

// ParsePath reads the broker's own spelling of an entity: a queue's name, or
// topic/Subscriptions/name in any letter case.
func ParsePath(path string) Entity {
	segments := strings.Split(path, "/")
	if n := len(segments); n >= 3 && strings.EqualFold(segments[n-2], subscriptionsSegment) {
		return Entity{Name: strings.Join(segments[:n-2], "/"), Subscription: segments[n-1]}
	}
	return Entity{Name: path}
}

// Path is the address at which the entity is read.
func (e Entity) Path() string {
	if e.Subscription == "" {
		return e.Name
	}
	return e.Name + "/Subscriptions/" + e.Subscription
}

// Origin names the entity as the origin of a message. It is nil for the zero Entity.
func (e Entity) Origin() *dlqv1.Origin {
	if e.Name == "" {
		return nil
	}
	return &dlqv1.Origin{Address: e.Name, Consumer: e.Subscription}
}
