// Package kafka is the driver for Apache Kafka.
package kafka

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

// callTimeout bounds a question to a cluster that has stopped answering.
const callTimeout = 15 * time.Second

// Driver returns the driver named "kafka".
func Driver() drivers.Driver {
	return drivers.Driver{Name: "kafka", Open: open}
}

type broker struct {
	settings settings
	options  []kgo.Opt
	// client asks about topics and groups. Receivers and publishers have their own.
	client *kgo.Client
	admin  *kadm.Client

	mu     sync.Mutex
	closed bool
	idle   []*producer
	// feeds holds the pairs that routes have named. A dead letter that points at a
	// record is followed only along one, so that it cannot expose another topic.
	feeds map[feed]bool
}

// feed says that failures of a source topic go to a dead-letter topic.
type feed struct{ source, deadLetters string }

func open(config drivers.Config) (drivers.Broker, error) {
	s, err := readSettings(config)
	if err != nil {
		return nil, err
	}
	options, err := clientOptions(config, s)
	if err != nil {
		return nil, err
	}
	b := &broker{settings: s, options: options, feeds: map[feed]bool{}}
	if b.client, err = b.newClient(); err != nil {
		return nil, err
	}
	b.admin = kadm.NewClient(b.client)
	return b, nil
}

func (b *broker) newClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(b.options, options)...)
}

func (b *broker) DeadLetterQueue(route drivers.Route) (string, error) {
	src, err := parseRoute(route)
	if err != nil {
		return "", err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.feeds[feed{src.topic, route.DeadLetters}] = true
	return route.DeadLetters, nil
}

func (b *broker) hasFeed(f feed) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.feeds[f]
}

func (b *broker) Drain(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	name, err := b.DeadLetterQueue(route)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return nil, errors.New("the route has no dead_letters topic to drain")
	}
	return b.join(ctx, source{name, b.settings.GroupPrefix + name}, b.deadLetterDecoder)
}

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	src, err := parseRoute(route)
	if err != nil {
		return nil, err
	}
	return b.join(ctx, src, func() decoder { return src.decode })
}

// Source leaves the incarnation empty, because topic ids do not sort by age.
func (b *broker) Source(ctx context.Context, route drivers.Route) (drivers.Source, error) {
	src, err := parseRoute(route)
	if err != nil {
		return drivers.Source{}, err
	}
	if _, err := b.describe(ctx, src.topic); err != nil {
		return drivers.Source{}, err
	}
	return drivers.Source{Address: src.topic, Resolve: src.resolve}, nil
}

func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	if _, err := b.describe(ctx, address); err != nil {
		return drivers.Destination{}, err
	}
	var destination drivers.Destination
	if limits, err := b.limits(ctx, address); err == nil {
		destination.MaxBytes = int(max(limits.batchBytes-batchOverhead, 0))
	}
	readers, err := b.readers(ctx)
	destination.FansOut = err != nil || len(readers[address]) > 1
	return destination, ctx.Err()
}

func (b *broker) Close() error {
	b.mu.Lock()
	idle := b.idle
	b.idle, b.closed = nil, true
	b.mu.Unlock()
	for _, p := range idle {
		p.client.Close()
	}
	b.client.Close()
	return nil
}
