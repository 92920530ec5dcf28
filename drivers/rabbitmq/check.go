package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	unknown = dlqv1.Severity_SEVERITY_UNKNOWN
	warning = dlqv1.Severity_SEVERITY_WARNING
	danger  = dlqv1.Severity_SEVERITY_DANGER

	// shortTimeout is the least consumer timeout that RabbitMQ recommends.
	shortTimeout = 5 * time.Minute
)

// report gathers the findings of one route.
type report struct {
	route    drivers.Route
	findings []*dlqv1.Finding
}

func (r *report) add(severity dlqv1.Severity, code, message, fix string) {
	r.findings = append(r.findings, &dlqv1.Finding{Severity: severity, Code: code, Message: message, Fix: fix, Route: r.route.Name})
}

func (b *broker) Check(ctx context.Context, route drivers.Route) []*dlqv1.Finding {
	r := &report{route: route}
	for _, named := range []struct{ key, queue, code string }{
		{"source", route.Source, "source-not-found"},
		{"dead_letters", route.DeadLetters, "dead-letters-not-found"},
		{"replay_to", route.ReplayTo, "replay-to-not-found"},
	} {
		if named.queue == "" {
			continue
		}
		if err := b.findQueue(ctx, named.queue); errors.Is(err, drivers.ErrNotFound) {
			r.add(danger, named.code, fmt.Sprintf("Queue %q does not exist, or its node is down.", named.queue),
				fmt.Sprintf("Declare it, or correct `%s` or the virtual host in `url`.", named.key))
		} else if err != nil {
			r.add(unknown, "settings-unreadable", fmt.Sprintf("Nothing could be read: %v.", err), "Check the broker's `url` and that it is running.")
			return r.findings
		}
	}
	t, err := b.management.topology(ctx)
	if err != nil {
		r.add(unknown, "settings-unreadable",
			fmt.Sprintf("Dead-letter exchanges, delivery limits, expiry and length limits were not checked: %v.", err),
			"Set `management` to the management API's URL, and give its user the `management` tag.")
		return r.findings
	}
	source, found := t.queues[route.Source]
	if found {
		r.checkRouting(t, source)
		r.checkSource(source)
	}
	if deadLetters, found := t.queues[route.DeadLetters]; found {
		r.checkDeadLetters(source, deadLetters)
	}
	return r.findings
}

func (r *report) checkRouting(t *topology, source queue) {
	name, ok := source.text("dead-letter-exchange")
	if !ok {
		r.add(danger, "no-dead-letter-exchange",
			fmt.Sprintf("Queue %q has no dead-letter exchange, so what it rejects, expires or gives up on is deleted.", source.Name),
			"Set `dead-letter-exchange` and `dead-letter-routing-key` in a policy for it.")
		return
	}
	targets, replayTargets := t.deadLetterTargets(source, nil), t.deadLetterTargets(source, &source.Name)
	bind := "Bind the dead-letter queue to that exchange, and set `dead-letter-routing-key` to the binding's key."
	switch {
	case len(targets) == 0:
		r.add(danger, "dead-letters-unroutable",
			fmt.Sprintf("Dead-letter exchange %q is missing or routes to no queue, so dead letters are lost.", name), bind)
	case len(replayTargets) == 0:
		r.add(danger, "replay-unroutable", fmt.Sprintf(
			"A replay has the routing key %q. If it fails again, dead-letter exchange %q routes it to no queue.", source.Name, name), bind)
	case r.route.DeadLetters == "":
		r.add(warning, "dead-letters-not-drained", fmt.Sprintf("Dead letters go to %q, and the route drains nothing.", targets), "Set `dead_letters`.")
	case !slices.Contains(targets, r.route.DeadLetters):
		r.add(warning, "dead-letters-elsewhere", fmt.Sprintf("Dead letters go to %q, and the route drains %q.", targets, r.route.DeadLetters),
			"Correct `dead_letters`, unless the consumer publishes its failures there itself.")
	}
	strategy, _ := source.text("dead-letter-strategy")
	if overflow, _ := source.text("overflow"); source.Type != "quorum" || strategy != "at-least-once" || overflow != "reject-publish" {
		r.add(warning, "at-most-once-dead-lettering",
			fmt.Sprintf("Queue %q dead-letters without confirmation, so a dead letter is lost if its target is down or full just then.", source.Name),
			"Use a quorum queue with `dead-letter-strategy: at-least-once` and `overflow: reject-publish`.")
	}
}

func (r *report) checkSource(source queue) {
	if _, limited := source.deliveryLimit(); !limited {
		r.add(warning, "unlimited-deliveries",
			fmt.Sprintf("Queue %q redelivers without limit, so a message that crashes its consumer is never dead-lettered.", source.Name),
			"Use a quorum queue with a `delivery-limit`.")
	}
	if milliseconds, set := source.limit("consumer-timeout"); set && milliseconds < shortTimeout.Milliseconds() {
		r.add(warning, "short-lock",
			fmt.Sprintf("Queue %q takes back a consumer's deliveries after %v.", source.Name, time.Duration(milliseconds)*time.Millisecond),
			fmt.Sprintf("Raise `consumer-timeout` to %d or more.", shortTimeout.Milliseconds()))
	}
	if source.dropsHead() {
		r.add(warning, "replay-evicts", fmt.Sprintf("When queue %q is full, each replay pushes out its oldest message.", source.Name),
			"Set `overflow: reject-publish`.")
	}
}

func (r *report) checkDeadLetters(source, q queue) {
	if q.Type == "stream" {
		r.add(danger, "dead-letters-in-stream", fmt.Sprintf("%q is a stream. The gateway reads only what arrives while it is connected.", q.Name),
			"Dead-letter to a quorum or classic queue.")
	}
	if !q.Durable || q.AutoDelete || q.has("expires") {
		r.add(danger, "dead-letters-not-durable", fmt.Sprintf("Queue %q is deleted, with its messages, on a restart or when it is not in use.", q.Name),
			"Declare it durable, without auto-delete or `expires`.")
	}
	// With an exchange of its own, the queue passes on what it would have deleted.
	severity, fate := danger, "deletes"
	if _, forwards := q.text("dead-letter-exchange"); forwards {
		severity, fate = warning, "dead-letters"
	}
	if limit, limited := q.deliveryLimit(); limited {
		r.add(severity, "dead-letters-delivery-limit", fmt.Sprintf(
			"Queue %q %s a message after %d redeliveries, and every lost connection of the gateway counts as one.", q.Name, fate, limit),
			"Set `delivery-limit: -1` on it.")
	}
	if q.dropsHead() {
		r.add(severity, "dead-letters-size-limit", fmt.Sprintf("When queue %q is full it %s its oldest message.", q.Name, fate),
			"Remove `max-length` and `max-length-bytes` from it.")
	}
	if ttl, set := q.limit("message-ttl"); set {
		if sourceTTL, expires := source.limit("message-ttl"); expires && ttl > sourceTTL {
			severity = warning
		}
		r.add(severity, "dead-letters-expire",
			fmt.Sprintf("Queue %q %s a message that is not captured within %v.", q.Name, fate, time.Duration(ttl)*time.Millisecond),
			"Remove `message-ttl` from it, and use the route's `retention`.")
	}
}
