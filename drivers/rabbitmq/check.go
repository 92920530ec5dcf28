package rabbitmq

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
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
			r.add(danger, named.code, fmt.Sprintf("Queue %q does not exist.", named.queue),
				fmt.Sprintf("Declare it, or correct `%s` or the virtual host in `url`.", named.key))
		} else if err != nil {
			r.add(unknown, "settings-unreadable", fmt.Sprintf("Nothing could be read: %v.", err), "Check the broker's `url` and that it is running.")
			return r.findings
		}
	}
	if route.DeadLetters != "" {
		// A queue that is missing or out of reach has been reported above.
		if found, err := b.consumersOf(ctx, route.DeadLetters); err == nil {
			r.checkConsumers(found)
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
		r.checkReplayTo(t, source)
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
	targets := t.deadLetterTargets(source, nil)
	bind := "Bind the dead-letter queue to that exchange, and set `dead-letter-routing-key` to the binding's key."
	switch {
	case len(targets) == 0:
		r.add(danger, "dead-letters-unroutable",
			fmt.Sprintf("Dead-letter exchange %q is missing or routes to no queue, so dead letters are lost.", name), bind)
	case r.route.DeadLetters == "":
		r.add(warning, "dead-letters-not-drained", fmt.Sprintf("Dead letters go to %q, and the route drains nothing.", targets), "Set `dead_letters`.")
	case !slices.Contains(targets, r.route.DeadLetters):
		r.add(warning, "dead-letters-elsewhere", fmt.Sprintf("Dead letters go to %q, and the route drains %q.", targets, r.route.DeadLetters),
			"Correct `dead_letters`, unless the consumer publishes its failures there itself.")
	}
	if len(targets) > 0 && len(t.deadLetterTargets(source, &source.Name)) == 0 {
		r.add(warning, "replay-unroutable", fmt.Sprintf("A letter that was reported without its routing key is replayed with the key %q. "+
			"If it is then rejected, dead-letter exchange %q routes it to no queue.", source.Name, name),
			"Report the key in the header `"+wire.RoutingKeyHeader+"`, or set `dead-letter-routing-key`.")
	}
	strategy, _ := source.text("dead-letter-strategy")
	if overflow, _ := source.text("overflow"); source.Type != "quorum" || strategy != "at-least-once" || overflow != "reject-publish" {
		r.add(warning, "at-most-once-dead-lettering",
			fmt.Sprintf("Queue %q dead-letters without confirmation, so a dead letter is lost if its target is down or full just then.", source.Name),
			"Use a quorum queue with `dead-letter-strategy: at-least-once` and `overflow: reject-publish`.")
	}
}

func (r *report) checkReplayTo(t *topology, source queue) {
	target, found := t.queues[r.route.ReplayTo]
	if found && len(t.deadLetterTargets(source, nil)) > 0 && len(t.deadLetterTargets(target, nil)) == 0 {
		r.add(danger, "replay-unroutable", fmt.Sprintf("Queue %q dead-letters to no queue, so a replay that it rejects is lost.", target.Name),
			fmt.Sprintf("Give it the dead-letter settings of %q.", source.Name))
	}
}

func (r *report) checkConsumers(found consumers) {
	switch {
	case found.others > 0:
		r.add(danger, "dead-letters-have-consumers", fmt.Sprintf("Queue %q has consumers other than the gateway (%d). "+
			"If it is a live queue, capture takes its healthy messages. If not, the gateway misses some dead letters.", r.route.DeadLetters, found.others),
			"Correct `dead_letters`, or stop the other consumers.")
	case found.unidentified > 0:
		r.add(unknown, "dead-letters-have-consumers", fmt.Sprintf("Queue %q has consumers (%d) that could not be identified. "+
			"Unless they are the gateway's own replicas, capture competes with them.", r.route.DeadLetters, found.unidentified),
			"Set `management`, which shows who they are.")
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
			fmt.Sprintf("Queue %q takes back a consumer's deliveries after %s.", source.Name, words.Duration(time.Duration(milliseconds)*time.Millisecond)),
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
			fmt.Sprintf("Queue %q %s a message that is not captured within %s.", q.Name, fate, words.Duration(time.Duration(ttl)*time.Millisecond)),
			"Remove `message-ttl` from it, and use the route's `retention`.")
	}
}
