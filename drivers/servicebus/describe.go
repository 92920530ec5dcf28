package servicebus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/Azure/go-amqp"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (b *broker) Source(ctx context.Context, given drivers.Route) (drivers.Source, error) {
	r, err := parseRoute(given)
	if err != nil {
		return drivers.Source{}, err
	}
	look, cancel := halfOf(ctx)
	defer cancel()
	incarnation, err := b.incarnation(look, r.source)
	if err != nil && !errors.Is(err, drivers.ErrNotFound) {
		if err = b.probe(ctx, r.source.Path()+deadLetterSuffix); conditionOf(err) == amqp.ErrCondNotAllowed {
			err = nil // It exists, but forwards its dead letters.
		}
	}
	if err != nil {
		return drivers.Source{}, fmt.Errorf("%s: %w", given.Source, err)
	}
	return drivers.Source{Address: r.source.Name, Incarnation: incarnation, Resolve: r.resolve}, nil
}

// resolve takes a subscription from the origin's consumer or from a full path. An
// origin that names only the topic belongs to any of its subscriptions.
func (r route) resolve(origin *dlqv1.Origin) (string, bool) {
	named := wire.ParsePath(origin.GetAddress())
	if r.source.Subscription != "" {
		named.Subscription = cmp.Or(named.Subscription, origin.GetConsumer(), r.source.Subscription)
	}
	if !strings.EqualFold(named.Path(), r.source.Path()) {
		return "", false
	}
	return r.source.Name, true
}

// probe finds out whether a path can be read, without the administration API.
func (b *broker) probe(ctx context.Context, path string) error {
	conn, err := b.connect()
	if err != nil {
		return err
	}
	defer conn.close()
	if _, err := conn.attach(ctx, path); !needsSession(err) {
		return err
	}
	return nil
}

func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	address, err := parseAddress(address)
	if err != nil {
		return drivers.Destination{}, fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	look, cancel := halfOf(ctx)
	defer cancel()
	known, err := b.destinationSettings(look, address)
	if errors.Is(err, drivers.ErrNotFound) {
		return drivers.Destination{}, fmt.Errorf("%s: %w", address, err)
	}
	if err != nil {
		return b.hiddenDestination(ctx, address)
	}
	// A queue that forwards may well end at a topic.
	destination := drivers.Destination{DedupWindow: known.dedup, MaxBytes: known.maxBytes, FansOut: known.forwardTo != ""}
	if known.topic {
		subscriptions, err := b.subscriptions(ctx, address)
		destination.FansOut = err != nil || len(subscriptions) != 1 || value(subscriptions[0].ForwardTo) != ""
	}
	return destination, nil
}

// hiddenDestination asks over AMQP. What can be both sent to and read is a queue.
func (b *broker) hiddenDestination(ctx context.Context, address string) (drivers.Destination, error) {
	s, err := b.openSender(ctx, address)
	if err != nil {
		return drivers.Destination{}, err
	}
	s.conn.close()
	return drivers.Destination{FansOut: b.probe(ctx, address) != nil}, nil
}

func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	queues, err := list(ctx, b.admin.NewListQueuesPager(nil), func(page admin.ListQueuesResponse) []admin.QueueItem { return page.Queues })
	if err != nil {
		return nil, fmt.Errorf("listing queues, which needs the Manage right: %w", err)
	}
	topics, err := list(ctx, b.admin.NewListTopicsPager(nil), func(page admin.ListTopicsResponse) []admin.TopicItem { return page.Topics })
	if err != nil {
		return nil, fmt.Errorf("listing topics: %w", err)
	}
	var routes []drivers.Route
	collectors := map[string]bool{}
	isTopic := map[string]bool{}
	for _, topic := range topics {
		isTopic[strings.ToLower(topic.TopicName)] = true
	}
	propose := func(entity wire.Entity, forwardDeadLettersTo *string) {
		proposed := drivers.Route{Source: spell(entity)}
		// Which subscription of a topic to drain is for a person to say; Check asks.
		if target := forwardTarget(value(forwardDeadLettersTo)); target != "" && !isTopic[strings.ToLower(target)] {
			proposed.DeadLetters = spell(wire.Entity{Name: target})
			collectors[strings.ToLower(target)] = true
		}
		routes = append(routes, proposed)
	}
	for _, topic := range topics {
		subscriptions, err := b.subscriptions(ctx, topic.TopicName)
		if err != nil {
			return nil, fmt.Errorf("listing the subscriptions of %s: %w", topic.TopicName, err)
		}
		for _, s := range subscriptions {
			propose(wire.Entity{Name: topic.TopicName, Subscription: s.SubscriptionName}, s.ForwardDeadLetteredMessagesTo)
		}
	}
	for _, queue := range queues {
		propose(wire.Entity{Name: queue.QueueName}, queue.ForwardDeadLetteredMessagesTo)
	}
	return slices.DeleteFunc(routes, func(r drivers.Route) bool {
		return collectors[strings.ToLower(strings.TrimPrefix(r.Source, queuePrefix))]
	}), nil
}

// forwardTarget returns the entity in a forwarding setting, which is a URL or a name.
func forwardTarget(setting string) string {
	target, err := url.Parse(setting)
	if err != nil {
		return setting
	}
	return strings.Trim(target.Path, "/")
}
