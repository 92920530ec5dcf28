package servicebus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/Azure/go-amqp"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// maxRuleReads is the most subscriptions of a topic whose rules are read. Each takes a call.
	maxRuleReads = 20
	// assumedFilters stands for the rules of a topic whose subscriptions cannot be listed.
	assumedFilters = 3
)

func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	address, err := parseAddress(address)
	if err != nil {
		return drivers.Destination{}, fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	adminCtx, cancel := halfOf(ctx)
	defer cancel()
	known, err := b.destinationSettings(adminCtx, address)
	if errors.Is(err, drivers.ErrNotFound) {
		return drivers.Destination{}, fmt.Errorf("%s: %w", address, err)
	}
	if err != nil {
		return b.hiddenDestination(ctx, address)
	}
	destination := drivers.Destination{DedupWindow: known.dedup, MaxBytes: known.maxBytes}
	if !known.topic {
		// A queue that forwards can end at a topic.
		destination.FansOut, destination.MaxRate = known.forwardTo != "", b.credits.sendRate(0)
		return destination, nil
	}
	t, err := b.readTopic(ctx, address)
	if err != nil {
		destination.FansOut, destination.MaxRate = true, b.credits.sendRate(assumedFilters)
		return destination, nil
	}
	destination.FansOut = len(t.subscriptions) != 1 || t.subscriptions[0].forwards
	destination.MaxRate = b.credits.sendRate(t.filterCount())
	destination.Drops, destination.DropsMessage = t.drops(), t.dropsMessage
	return destination, nil
}

// hiddenDestination asks over AMQP. What can be both sent to and read is a queue.
func (b *broker) hiddenDestination(ctx context.Context, address string) (drivers.Destination, error) {
	s, err := b.acquire(ctx, address)
	if err != nil {
		return drivers.Destination{}, err
	}
	b.release(s, true)
	err = b.probeRecently(ctx, address)
	if conditionOf(err) == amqp.ErrCondNotAllowed {
		return drivers.Destination{FansOut: true, MaxRate: b.credits.sendRate(assumedFilters)}, nil
	}
	return drivers.Destination{FansOut: err != nil, MaxRate: b.credits.sendRate(0)}, nil
}

// topic is a snapshot of who gets a topic's messages.
type topic struct {
	name          string
	subscriptions []subscription
}

type subscription struct {
	name     string
	forwards bool
	// filters has one entry for each rule. Rules that were not read count as one that passes all.
	filters []filter
}

func (b *broker) readTopic(ctx context.Context, name string) (topic, error) {
	listed, err := b.subscriptions(ctx, name)
	if err != nil {
		return topic{}, err
	}
	t := topic{name: name, subscriptions: make([]subscription, len(listed))}
	var reads errgroup.Group
	for i, item := range listed {
		s := &t.subscriptions[i]
		*s = subscription{name: item.SubscriptionName, forwards: value(item.ForwardTo) != "", filters: []filter{{}}}
		if len(listed) <= maxRuleReads {
			reads.Go(func() error {
				if filters, err := b.filters(ctx, name, s.name); err == nil {
					s.filters = filters
				}
				return nil
			})
		}
	}
	return t, reads.Wait()
}

func (b *broker) filters(ctx context.Context, topic, subscription string) (filters []filter, err error) {
	rules, err := list(ctx, b.admin.NewListRulesPager(topic, subscription, nil),
		func(page admin.ListRulesResponse) []admin.RuleProperties { return page.Rules })
	for _, rule := range rules {
		filters = append(filters, readFilter(rule.Filter))
	}
	return filters, err
}

func (t topic) filterCount() (n int) {
	for _, s := range t.subscriptions {
		n += len(s.filters)
	}
	return n
}

func (s subscription) canReceive() bool {
	return slices.ContainsFunc(s.filters, func(f filter) bool { return !f.never })
}

// drops says why the topic delivers no message at all.
func (t topic) drops() string {
	switch {
	case len(t.subscriptions) == 0:
		return fmt.Sprintf("topic %s has no subscription", t.name)
	case !slices.ContainsFunc(t.subscriptions, subscription.canReceive):
		return fmt.Sprintf("no subscription of topic %s has a rule that can match", t.name)
	}
	return ""
}

// dropsMessage says why a replay would miss the subscription where it failed. A
// message from elsewhere may go to any subscription.
func (t topic) dropsMessage(m *dlqv1.Message) string {
	native, err := wire.ToAMQP(m)
	if err != nil {
		return "" // Publish refuses it, with the cause.
	}
	readers, whose := t.subscriptions, "topic "+t.name
	if own := t.subscriptionOf(m.GetOrigin()); own >= 0 {
		readers = t.subscriptions[own : own+1]
		whose = fmt.Sprintf("subscription %s/%s", t.name, readers[0].name)
	}
	for _, s := range readers {
		if slices.ContainsFunc(s.filters, func(f filter) bool { return f.mayMatch(native) }) {
			return ""
		}
	}
	return fmt.Sprintf("no rule of %s matches the message", whose)
}

// subscriptionOf returns the index of the subscription that an origin names, or -1.
func (t topic) subscriptionOf(origin *dlqv1.Origin) int {
	named := entityOf(origin)
	if !strings.EqualFold(named.Name, t.name) {
		return -1
	}
	return slices.IndexFunc(t.subscriptions, func(s subscription) bool { return strings.EqualFold(s.name, named.Subscription) })
}
