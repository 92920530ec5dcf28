package servicebus

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

// listedEntity is a queue or a subscription, with the entities that it forwards to.
type listedEntity struct {
	wire.Entity
	forwardTo, forwardDeadLettersTo string
}

// Discover proposes every queue and subscription, except queues that collect dead letters.
func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	b.learnTier(ctx)
	entities, err := b.listEntities(ctx)
	if err != nil {
		return nil, err
	}
	drainable := drainableQueues(entities)
	var routes []drivers.Route
	collectors := map[string]bool{}
	for _, entity := range entities {
		proposed := drivers.Route{Source: spell(entity.Entity)}
		if drainable[strings.ToLower(entity.forwardDeadLettersTo)] {
			proposed.DeadLetters = spell(wire.Entity{Name: entity.forwardDeadLettersTo})
			collectors[strings.ToLower(proposed.DeadLetters)] = true
		}
		routes = append(routes, proposed)
	}
	return slices.DeleteFunc(routes, func(r drivers.Route) bool { return collectors[strings.ToLower(r.Source)] }), nil
}

// drainableQueues returns the queues that show no sign of live traffic, in lower case.
// A queue is live if it forwards anything, or if ordinary messages are forwarded to it.
func drainableQueues(entities []listedEntity) map[string]bool {
	drainable := map[string]bool{}
	for _, entity := range entities {
		if entity.Subscription == "" && entity.forwardTo == "" && entity.forwardDeadLettersTo == "" {
			drainable[strings.ToLower(entity.Name)] = true
		}
	}
	for _, entity := range entities {
		delete(drainable, strings.ToLower(entity.forwardTo))
	}
	return drainable
}

func (b *broker) listEntities(ctx context.Context) (entities []listedEntity, err error) {
	queues, err := list(ctx, b.admin.NewListQueuesPager(nil), func(page admin.ListQueuesResponse) []admin.QueueItem { return page.Queues })
	if err != nil {
		return nil, fmt.Errorf("listing queues, which needs the Manage right: %w", err)
	}
	topics, err := list(ctx, b.admin.NewListTopicsPager(nil), func(page admin.ListTopicsResponse) []admin.TopicItem { return page.Topics })
	if err != nil {
		return nil, fmt.Errorf("listing topics: %w", err)
	}
	add := func(entity wire.Entity, forwardTo, forwardDeadLettersTo *string) {
		entities = append(entities, listedEntity{entity, forwardTarget(forwardTo), forwardTarget(forwardDeadLettersTo)})
	}
	for _, topic := range topics {
		subscriptions, err := b.subscriptions(ctx, topic.TopicName)
		if err != nil {
			return nil, fmt.Errorf("listing the subscriptions of %s: %w", topic.TopicName, err)
		}
		for _, s := range subscriptions {
			add(wire.Entity{Name: topic.TopicName, Subscription: s.SubscriptionName}, s.ForwardTo, s.ForwardDeadLetteredMessagesTo)
		}
	}
	for _, queue := range queues {
		add(wire.Entity{Name: queue.QueueName}, queue.ForwardTo, queue.ForwardDeadLetteredMessagesTo)
	}
	return entities, nil
}

// forwardTarget returns the entity in a forwarding setting, which is a URL or a name.
func forwardTarget(setting *string) string {
	target, err := url.Parse(value(setting))
	if err != nil {
		return value(setting)
	}
	return strings.Trim(target.Path, "/")
}
