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

	// life ends when the broker closes.
	life     context.Context
	end      context.CancelFunc
	scanning sync.WaitGroup

	mu     sync.Mutex
	closed bool
	idle   []*producer
	scan   *groupScan
	// feeds holds the pairs that routes have named. A share group's dead letter is followed
	// only to such a source, so that a forged one cannot expose another topic.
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
	b.client, err = b.newClient()
	if err != nil {
		return nil, err
	}
	b.life, b.end = context.WithCancel(context.Background())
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
	return b.join(ctx, source{name, b.drainGroup(name)}, true)
}

// drainGroup names the group that drains a dead-letter topic.
func (b *broker) drainGroup(deadLetters string) string { return b.settings.GroupPrefix + deadLetters }

func (b *broker) Consume(ctx context.Context, route drivers.Route) (drivers.Receiver, error) {
	src, err := parseRoute(route)
	if err != nil {
		return nil, err
	}
	return b.join(ctx, src, false)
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

// Destination assumes that every topic fans out. Kafka cannot list the readers that have
// no group, such as MirrorMaker and Spark. It never sets Drops: a topic keeps a record
// for whoever reads it later.
func (b *broker) Destination(ctx context.Context, address string) (drivers.Destination, error) {
	if _, err := b.describe(ctx, address); err != nil {
		return drivers.Destination{}, err
	}
	destination := drivers.Destination{FansOut: true, FanOutAssumed: true}
	if limits, err := b.limits(ctx, address); err == nil {
		destination.MaxBytes = int(max(limits.batchBytes-batchOverhead, 0))
		destination.Compacts = limits.compacts
	}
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
	b.end()
	b.scanning.Wait()
	b.client.Close()
	return nil
}
