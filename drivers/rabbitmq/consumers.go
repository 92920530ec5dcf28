package rabbitmq

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// The gateway's consumer tags start with one of these.
const (
	drainTag   = "dlq-gateway-capture-"
	receiveTag = "dlq-gateway-receive-"
)

// drains is this process's readers of dead-letter queues.
type drains struct {
	mutex sync.Mutex
	all   []*receiver
}

func (d *drains) add(r *receiver) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.all = append(slices.DeleteFunc(d.all, (*receiver).hasEnded), r)
}

func (d *drains) of(queue string) []*receiver {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(d.all), func(r *receiver) bool { return r.queue != queue || r.hasEnded() })
}

// consumers counts who reads a queue, apart from the gateway's capture.
type consumers struct {
	others int
	// unidentified ones can be other replicas of the gateway.
	unidentified int
}

// consumersOf joins two sources. AMQP gives an exact count but no names. The
// management API gives names, but can be a few seconds behind.
func (b *broker) consumersOf(ctx context.Context, queue string) (consumers, error) {
	state, err := b.inspect(ctx, queue)
	if err != nil && !isHidden(err) {
		return consumers{}, err
	}
	local := len(b.drains.of(queue))
	if err == nil && state.Consumers <= local {
		return consumers{}, nil
	}
	// Without the tags, the consumers count as unidentified.
	tags, _ := b.management.consumerTags(ctx, queue)
	var found consumers
	for _, tag := range tags {
		if !strings.HasPrefix(tag, drainTag) {
			found.others++
		}
	}
	found.unidentified = max(state.Consumers-max(len(tags), local), 0)
	return found, nil
}

func (c consumers) any() bool { return c.others+c.unidentified > 0 }
