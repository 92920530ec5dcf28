package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	info    = dlqv1.Severity_SEVERITY_INFO
	unknown = dlqv1.Severity_SEVERITY_UNKNOWN
	warning = dlqv1.Severity_SEVERITY_WARNING
	danger  = dlqv1.Severity_SEVERITY_DANGER

	defaultRetention = 7 * 24 * time.Hour
)

// checker gathers the findings of one route.
type checker struct {
	broker   *broker
	route    drivers.Route
	findings []*dlqv1.Finding
}

// inspected is a topic that exists. Its limits are nil if they could not be read.
type inspected struct {
	topic
	limits *limits
}

func (b *broker) Check(ctx context.Context, route drivers.Route) []*dlqv1.Finding {
	c := &checker{broker: b, route: route}
	src, err := parseRoute(route)
	if err != nil {
		c.add(danger, "invalid-route", err.Error(), "Correct the route in the configuration.")
		return c.findings
	}
	from := c.inspect(ctx, src.topic, "source-not-found")
	var dead *inspected
	if route.DeadLetters == "" {
		c.add(info, "dead-letters-not-drained", "The route drains no topic, so only failures that its consumer reports are kept.",
			"If a framework or share group writes dead letters, name their topic in dead_letters.")
	} else {
		dead = c.inspect(ctx, route.DeadLetters, "dead-letters-not-found")
	}
	if dead != nil {
		c.checkDeadLetters(dead, from)
		c.checkLosses(ctx, dead.topic)
	}
	to := from
	if cmp.Or(route.ReplayTo, src.topic) != src.topic {
		to = c.inspect(ctx, route.ReplayTo, "replay-to-not-found")
	}
	if to != nil {
		c.checkReplays(to)
		c.checkReaders(ctx, src, dead, to)
	}
	return c.findings
}

func (c *checker) add(severity dlqv1.Severity, code, message, fix string) {
	c.findings = append(c.findings, &dlqv1.Finding{Severity: severity, Code: code, Message: message, Fix: fix, Route: c.route.Name})
}

// inspect returns nil, and adds a finding, if the topic is missing or out of reach.
func (c *checker) inspect(ctx context.Context, name, missingCode string) *inspected {
	t, err := c.broker.describe(ctx, name)
	if errors.Is(err, drivers.ErrNotFound) {
		c.add(danger, missingCode, fmt.Sprintf("Topic %s does not exist.", name), "Create it, or correct its name in the route.")
		return nil
	}
	if err != nil {
		c.add(unknown, "settings-unreadable", fmt.Sprintf("Could not describe %v", err), "Check url, tls and sasl, and allow Describe on the topic.")
		return nil
	}
	l, err := c.broker.limits(ctx, name)
	if err != nil {
		c.add(unknown, "settings-unreadable", fmt.Sprintf("Could not read the retention, compaction and size limit of topic %s: %v", name, err),
			"Allow DescribeConfigs on the topic.")
		return &inspected{topic: t}
	}
	return &inspected{t, &l}
}

func (c *checker) checkDeadLetters(dead, from *inspected) {
	if dead.replicas < 2 {
		c.add(warning, "dead-letters-few-replicas", fmt.Sprintf("Topic %s has one replica, so one failed disk loses the dead letters not yet captured.", dead.name),
			"Raise its replication factor to 3.")
	}
	l := dead.limits
	if l == nil {
		return
	}
	if l.compacts {
		c.add(danger, "dead-letters-compacted", fmt.Sprintf("Topic %s is compacted: it keeps only the latest dead letter of each key, and refuses those without one.", dead.name),
			"Set its cleanup.policy to delete.")
	}
	if l.retentionMillis == defaultRetention.Milliseconds() {
		c.add(warning, "dead-letters-short-retention", fmt.Sprintf("Topic %s has Kafka's default retention and deletes dead letters after 7 days, captured or not.", dead.name),
			"Set its retention.ms to -1, or to longer than capture could ever be stopped.")
	}
	if l.retentionBytes >= 0 {
		c.add(warning, "dead-letters-size-limit", fmt.Sprintf("Topic %s deletes its oldest dead letters once a partition holds %d bytes, captured or not.", dead.name, l.retentionBytes),
			"Set its retention.bytes to -1.")
	}
	if from == nil || from.limits == nil {
		return
	}
	if kept := from.limits.retentionMillis; l.retentionMillis >= 0 && (kept < 0 || l.retentionMillis <= kept) {
		c.add(danger, "dead-letters-expire", fmt.Sprintf("Topic %s keeps records no longer than its source %s. Kafka Connect and Kafka Streams "+
			"give a dead letter the source's timestamp, so an old record can expire as soon as it fails.", dead.name, from.name),
			"Set the dead-letter topic's retention.ms to -1, or well above the source's.")
	}
	if l.batchBytes < from.limits.batchBytes {
		c.add(warning, "dead-letters-smaller-messages", fmt.Sprintf("Topic %s takes %d bytes at once and its source %d, so a large record cannot be dead-lettered.",
			dead.name, l.batchBytes, from.limits.batchBytes), "Raise its max.message.bytes above the source's, with room for a stack trace.")
	}
}

// checkLosses reports dead letters that Kafka deleted before they were captured.
func (c *checker) checkLosses(ctx context.Context, dead topic) {
	ledgers, err := c.broker.committedLedgers(ctx, dead)
	if err != nil {
		c.add(unknown, "progress-unreadable", fmt.Sprintf("Could not tell whether dead letters were deleted before capture: %v", err),
			fmt.Sprintf("Allow Read on topic %s and on group %s.", dead.name, c.broker.drainGroup(dead.name)))
		return
	}
	var lost, early int64
	var noticed time.Time
	for _, l := range ledgers {
		if l.loss.early {
			early += l.loss.records
			continue
		}
		lost += l.loss.records
		if l.loss.noticed.After(noticed) {
			noticed = l.loss.noticed
		}
	}
	const fix = "Set its retention.ms and retention.bytes to -1, and keep capture running. This finding ends 7 days after the last deletion."
	if lost > 0 {
		c.add(danger, "dead-letters-lost", fmt.Sprintf("Topic %s deleted up to %d dead letters that were never captured. This was noticed on %s.",
			dead.name, lost, noticed.UTC().Format(time.DateOnly)), fix)
	}
	if early > 0 {
		c.add(warning, "dead-letters-deleted-earlier", fmt.Sprintf("Topic %s deleted up to %d dead letters while group %s had no offset. "+
			"Either capture had not begun, or it was stopped for so long that Kafka forgot the group.", dead.name, early, c.broker.drainGroup(dead.name)), fix)
	}
}

func (c *checker) checkReplays(to *inspected) {
	if to.limits != nil && to.limits.compacts {
		c.add(warning, "replay-to-compacted", fmt.Sprintf("Topic %s is compacted, so a replayed record would replace any newer one of its key. "+
			"Unless the route has an ordering.mode, letters are skipped as SUPERSEDED.", to.name),
			"Set replay_to to a topic that is not compacted, use ordering.mode: supersede, or force the skip in a replay.")
	}
}
