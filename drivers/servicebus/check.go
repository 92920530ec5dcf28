package servicebus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/Azure/go-amqp"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

const (
	info    = dlqv1.Severity_SEVERITY_INFO
	unknown = dlqv1.Severity_SEVERITY_UNKNOWN
	warning = dlqv1.Severity_SEVERITY_WARNING
	danger  = dlqv1.Severity_SEVERITY_DANGER
)

const (
	comfortableLock = 30 * time.Second
	manyDeliveries  = 1000
)

// checker gathers the findings of one route.
type checker struct {
	*broker
	route
	name     string
	findings []*dlqv1.Finding
}

func (b *broker) Check(ctx context.Context, given drivers.Route) []*dlqv1.Finding {
	r, err := parseRoute(given)
	c := &checker{broker: b, route: r, name: given.Name}
	if err != nil {
		c.add(danger, "invalid-route", err.Error(), "Correct the route.")
		return c.findings
	}
	source, err := b.entitySettings(ctx, r.source)
	if c.read("source-not-found", r.source.Path(), err) {
		c.checkSource(ctx, source)
		c.checkForwarding(source)
	}
	if errors.Is(err, drivers.ErrNotFound) {
		return c.findings
	}
	if r.collected {
		collector, err := b.entitySettings(ctx, r.deadLetters)
		if c.read("dead-letters-not-found", r.deadLetters.Path(), err) {
			c.checkCollector(collector)
		}
	}
	destination, err := b.destinationSettings(ctx, r.replayTo)
	if c.read("replay-to-not-found", r.replayTo, err) {
		c.checkDestination(ctx, destination)
	}
	c.checkDeadLetters(ctx)
	return c.findings
}

// add leaves out a repeat, since one entity can be both source and destination.
func (c *checker) add(severity dlqv1.Severity, code, message, fix string) {
	if !slices.ContainsFunc(c.findings, func(f *dlqv1.Finding) bool { return f.GetMessage() == message }) {
		c.findings = append(c.findings, &dlqv1.Finding{Severity: severity, Code: code, Message: message, Fix: fix, Route: c.name})
	}
}

// read says whether settings were read, and reports why not.
func (c *checker) read(missingCode, path string, err error) bool {
	if errors.Is(err, drivers.ErrNotFound) {
		c.add(danger, missingCode, fmt.Sprintf("%s: %v.", path, err), "Create it, or correct the route. Write a queue whose name has slashes as queue:a/b.")
	} else if err != nil {
		c.add(unknown, "settings-unreadable", fmt.Sprintf("The settings of %s could not be read: %v.", path, err),
			"Give the credential the Manage right or the Data Owner role, and let it reach the namespace over HTTPS.")
	}
	return err == nil
}

func (c *checker) checkEntity(path string, s settings) {
	if s.idleDelete > 0 {
		c.add(danger, "auto-delete", fmt.Sprintf("%s is deleted, with its dead letters, after %s without use.", path, words.Duration(s.idleDelete)),
			"Turn off AutoDeleteOnIdle.")
	}
	if s.status != "" && s.status != admin.EntityStatusActive {
		c.add(warning, "entity-disabled", fmt.Sprintf("%s has the status %s, so capture or replay will wait.", path, s.status),
			"Set its status to Active.")
	}
}

func (c *checker) checkSource(ctx context.Context, s settings) {
	path := c.source.Path()
	c.checkEntity(path, s)
	if c.source.Subscription != "" {
		topic, err := c.destinationSettings(ctx, c.source.Name)
		if c.read("source-not-found", c.source.Name, err) {
			c.checkEntity(c.source.Name, topic)
		}
		if topic.ttl > 0 && (s.ttl == 0 || topic.ttl < s.ttl) {
			s.ttl = topic.ttl
		}
	}
	const keepExpired = "Turn on DeadLetteringOnMessageExpiration."
	if !s.keepsExpired && s.ttl > 0 {
		c.add(danger, "expired-messages-dropped", fmt.Sprintf("%s deletes a message that has waited %s.", path, words.Duration(s.ttl)), keepExpired)
	} else if !s.keepsExpired {
		c.add(info, "expired-messages-dropped", path+" deletes a message whose own time to live runs out.", keepExpired)
	}
	if s.dropsFilterErrors {
		c.add(danger, "filter-errors-dropped", path+" drops a message on which one of its rules fails.",
			"Turn on DeadLetteringOnFilterEvaluationExceptions.")
	}
	if s.lock > 0 && s.lock < comfortableLock {
		c.add(warning, "short-lock", fmt.Sprintf("%s locks a message for only %s, so a slow handler gets it twice.", path, words.Duration(s.lock)),
			"Set LockDuration to a minute or more.")
	}
	if s.maxDeliveries >= manyDeliveries {
		c.add(warning, "unlimited-deliveries", fmt.Sprintf("%s delivers a failing message %d times before dead-lettering it.", path, s.maxDeliveries),
			"Set MaxDeliveryCount to about 10.")
	}
}

func (c *checker) checkForwarding(source settings) {
	target := source.forwardDeadLettersTo
	switch {
	case target != "" && (!c.collected || !strings.EqualFold(target, c.deadLetters.Name)):
		c.add(danger, "dead-letters-elsewhere", fmt.Sprintf("%s forwards its dead letters to %s, which this route does not drain.", c.source.Path(), target),
			fmt.Sprintf("If nothing else reads %s, set dead_letters to it or, for a topic, to one of its subscriptions.", spell(wire.Entity{Name: target})))
	case target != "" && source.counts.DeadLetters > 0:
		c.add(warning, "dead-letters-stuck", fmt.Sprintf("%s holds %d dead letters that it has not forwarded to %s.", c.source.Path(), source.counts.DeadLetters, target),
			"If they stay, clear ForwardDeadLetteredMessagesTo. The gateway then drains them.")
	}
}

func (c *checker) checkCollector(s settings) {
	path := c.deadLetters.Path()
	c.checkEntity(path, s)
	if s.ttl > 0 && !s.keepsExpired {
		c.add(danger, "dead-letters-expire", fmt.Sprintf("%s deletes a dead letter that has waited %s.", path, words.Duration(s.ttl)),
			"Remove its DefaultMessageTimeToLive.")
	}
	if s.forwardTo != "" {
		c.add(danger, "dead-letters-in-use", fmt.Sprintf("%s forwards every message to %s, so it cannot be drained.", path, s.forwardTo),
			"Set dead_letters to a queue that only the gateway reads.")
	} else if s.forwardDeadLettersTo != "" {
		c.add(warning, "dead-letters-in-use", fmt.Sprintf("%s forwards dead letters of its own, so it may have a consumer.", path),
			"Set dead_letters to a queue that only the gateway reads.")
	}
	if s.dedup > 0 {
		c.add(danger, "dead-letters-deduplicated", path+" drops a dead letter whose message id it has seen lately.",
			"Collect dead letters in a queue without duplicate detection.")
	}
}

func (c *checker) checkDestination(ctx context.Context, s settings) {
	c.checkEntity(c.replayTo, s)
	if s.dedup == 0 {
		c.add(info, "no-duplicate-detection", c.replayTo+" does not detect duplicates, so a replay cut off by a crash waits as IN_DOUBT.",
			"Create it with RequiresDuplicateDetection.")
	}
	if !s.topic {
		return
	}
	t, err := c.readTopic(ctx, c.replayTo)
	own := t.subscriptionOf(c.source.Origin())
	switch {
	case !c.read("replay-to-not-found", c.replayTo, err):
	case t.drops() != "":
		c.add(danger, "replay-unrouted", fmt.Sprintf("A replay would be accepted and dropped: %s.", t.drops()),
			"Set replay_to to a queue or topic that the consumer reads.")
	case own >= 0 && !t.subscriptions[own].canReceive():
		c.add(danger, "replay-unrouted", c.source.Path()+" has no rule that can match, so it would not get a replay.",
			"Give it a rule, or set replay_to to a queue that the consumer reads.")
	case len(t.subscriptions) > 1:
		c.add(warning, "replay-fans-out", fmt.Sprintf("A replay to %s can reach all %d of its subscriptions.", c.replayTo, len(t.subscriptions)),
			"Set replay_to to a queue that only this consumer reads, or have the other consumers screen their messages.")
	}
}

// checkDeadLetters peeks, which takes no lock and counts as no delivery.
func (c *checker) checkDeadLetters(ctx context.Context) {
	// The broker allows no receiver on an entity that forwards. Its settings have shown that, if they were read.
	if err := c.probe(ctx, c.drainPath()); conditionOf(err) != amqp.ErrCondNotAllowed || !c.foundForwarding() {
		c.checkReadable(c.drainPath(), err)
	}
	if !c.hasSideQueue() {
		return
	}
	side := c.source.Path() + deadLetterSuffix
	if err := c.probeRecently(ctx, side); conditionOf(err) != amqp.ErrCondNotAllowed {
		c.checkReadable(side, err)
	}
}

func (c *checker) foundForwarding() bool {
	return slices.ContainsFunc(c.findings, func(f *dlqv1.Finding) bool {
		return f.GetSeverity() == danger && (f.GetCode() == "dead-letters-elsewhere" || f.GetCode() == "dead-letters-in-use")
	})
}

func (c *checker) checkReadable(path string, err error) {
	if err != nil {
		c.add(unknown, "dead-letters-unreadable", fmt.Sprintf("%s could not be read: %v.", path, err),
			"Give the credential the Listen right or the Data Receiver role, and let it reach the namespace over AMQP.")
	}
}
