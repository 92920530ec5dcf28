package servicebus

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

const (
	deadLetterSuffix = "/$DeadLetterQueue"
	transferSuffix   = "/$Transfer"
	// queuePrefix tells a queue whose name has slashes from topic/subscription.
	queuePrefix = "queue:"
)

var (
	// namePattern also keeps a name from changing the meaning of a URL.
	namePattern     = regexp.MustCompile(`^[A-Za-z0-9][\w.~-]*(/[\w~-][\w.~-]*)*$`)
	subQueuePattern = regexp.MustCompile(`(?i)(/\$Transfer)?/\$DeadLetterQueue$`)
)

// route is a drivers.Route with its names understood.
type route struct {
	source wire.Entity
	// deadLetters is read itself if collected is set, and else through its two sub-queues.
	deadLetters wire.Entity
	collected   bool
	replayTo    string
}

func parseRoute(given drivers.Route) (r route, err error) {
	r.source, err = parseEntity(given.Source)
	if err != nil {
		return r, fmt.Errorf("source: %w", err)
	}
	r.deadLetters, r.replayTo = r.source, r.source.Name
	if given.DeadLetters != "" {
		name := subQueuePattern.ReplaceAllString(given.DeadLetters, "")
		r.collected = name == given.DeadLetters
		r.deadLetters, err = parseEntity(name)
		if err != nil {
			return r, fmt.Errorf("dead_letters: %w", err)
		}
		if r.collected && strings.EqualFold(r.deadLetters.Path(), r.source.Path()) {
			return r, fmt.Errorf("dead_letters: %q is the source itself; leave the key out to drain its dead-letter queues", name)
		}
	}
	if given.ReplayTo != "" {
		r.replayTo, err = parseAddress(given.ReplayTo)
		if err != nil {
			return r, fmt.Errorf("replay_to: %w", err)
		}
	}
	return r, nil
}

// parseEntity reads queue, queue:with/slashes, topic/subscription or topic/Subscriptions/subscription.
func parseEntity(text string) (wire.Entity, error) {
	path, isQueue := strings.CutPrefix(text, queuePrefix)
	if !namePattern.MatchString(path) {
		return wire.Entity{}, fmt.Errorf("%q is not a queue or topic/subscription", text)
	}
	entity := wire.ParsePath(path)
	if slash := strings.LastIndex(path, "/"); !isQueue && entity.Subscription == "" && slash >= 0 {
		entity = wire.Entity{Name: path[:slash], Subscription: path[slash+1:]}
	}
	return entity, nil
}

// spell is the inverse of parseEntity.
func spell(entity wire.Entity) string {
	switch {
	case entity.Subscription != "":
		return entity.Name + "/" + entity.Subscription
	case strings.Contains(entity.Name, "/"):
		return queuePrefix + entity.Name
	}
	return entity.Name
}

// parseAddress reads the name of a queue or topic.
func parseAddress(text string) (string, error) {
	name := strings.TrimPrefix(text, queuePrefix)
	if !namePattern.MatchString(name) || wire.ParsePath(name).Subscription != "" {
		return "", fmt.Errorf("%q is not a queue or a topic, and nothing else can be sent to", text)
	}
	return name, nil
}

// drainPath is the address of the queue that holds most of a route's dead letters.
func (r route) drainPath() string {
	if r.collected {
		return r.deadLetters.Path()
	}
	return r.deadLetters.Path() + deadLetterSuffix
}

// hasSideQueue says that dead_letters does not cover the source's own sub-queues.
func (r route) hasSideQueue() bool {
	return r.collected || !strings.EqualFold(r.deadLetters.Path(), r.source.Path())
}

func (b *broker) DeadLetterQueue(given drivers.Route) (string, error) {
	r, err := parseRoute(given)
	if err != nil {
		return "", err
	}
	return strings.ToLower(r.drainPath()), nil
}
