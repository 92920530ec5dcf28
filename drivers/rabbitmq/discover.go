package rabbitmq

import (
	"context"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/drivers"
)

// Discover proposes every lasting queue that is not a dead-letter or wait queue.
func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	t, err := b.management.topology(ctx)
	if err != nil {
		return nil, err
	}
	var routes []drivers.Route
	holdsDeadLetters := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(t.queues)) {
		q := t.queues[name]
		if q.Exclusive || q.AutoDelete || q.Type == "stream" {
			continue
		}
		route := drivers.Route{Source: name, DeadLetters: t.proposeDeadLetters(q)}
		holdsDeadLetters[route.DeadLetters] = true
		routes = append(routes, route)
	}
	return slices.DeleteFunc(routes, func(route drivers.Route) bool {
		return holdsDeadLetters[route.Source] || route.DeadLetters == "" && t.inRetryLoop(t.queues[route.Source])
	}), nil
}

// proposeDeadLetters names a queue only when it is the sole candidate. Draining
// the wrong one would take messages that are not dead.
func (t *topology) proposeDeadLetters(source queue) string {
	candidates := slices.DeleteFunc(t.deadLetterTargets(source, nil), func(name string) bool {
		// A queue that dead-letters in turn is a stage of the user's own flow.
		_, forwards := t.queues[name].text("dead-letter-exchange")
		return forwards
	})
	if len(candidates) == 1 {
		return candidates[0]
	}
	// MassTransit moves faults itself, to a queue named after the source.
	if faults, ok := t.queues[source.Name+"_error"]; ok {
		return faults.Name
	}
	return ""
}

// inRetryLoop says whether q holds another queue's failures for a while and then
// hands them back.
func (t *topology) inRetryLoop(q queue) bool {
	return q.waits() && slices.ContainsFunc(t.deadLetterTargets(q, nil), func(name string) bool {
		return name != q.Name && slices.Contains(t.deadLetterTargets(t.queues[name], nil), q.Name)
	})
}
