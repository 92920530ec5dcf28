package nats

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

const (
	info    = dlqv1.Severity_SEVERITY_INFO
	unknown = dlqv1.Severity_SEVERITY_UNKNOWN
	warning = dlqv1.Severity_SEVERITY_WARNING
	danger  = dlqv1.Severity_SEVERITY_DANGER

	shortAckWait = 5 * time.Second
)

// report collects the findings of one route.
type report struct {
	route    drivers.Route
	findings []*dlqv1.Finding
}

func (r *report) add(severity dlqv1.Severity, code, message, fix string) {
	r.findings = append(r.findings, &dlqv1.Finding{Severity: severity, Code: code, Message: message, Fix: fix, Route: r.route.Name})
}

// failed reports an error from reading what a key of the route names.
func (r *report) failed(key string, err error) bool {
	switch {
	case errors.Is(err, drivers.ErrNotFound):
		r.add(danger, strings.ReplaceAll(key, "_", "-")+"-not-found", err.Error()+".", "Create it, or correct the route's "+key+".")
	case err != nil:
		r.add(unknown, "settings-unreadable", fmt.Sprintf("Could not check the route's %s: %v.", key, err),
			"Make the server reachable, and let the user call the JetStream API.")
	}
	return err != nil
}

func (b *broker) Check(ctx context.Context, route drivers.Route) []*dlqv1.Finding {
	r := &report{route: route}
	s, src, err := b.readSource(ctx, route)
	if r.failed("source", err) {
		return r.findings
	}
	r.checkConsumer(src)
	if route.DeadLetters == "" {
		r.checkOriginals(src)
		r.checkLink(s, src)
		r.checkAdvisoryStream(ctx, s, src)
	} else {
		r.checkDeadLetters(ctx, s, src)
	}
	if route.ReplayTo == "" {
		r.checkOrigins(src)
		r.checkDestination(&target{StreamInfo: src.streamInfo})
	} else if stream, err := s.describeStreamFor(ctx, route.ReplayTo); !r.failed("replay_to", err) {
		r.checkDestination(stream)
	}
	return r.findings
}

func (r *report) checkConsumer(src *source) {
	config := &src.consumerInfo.Config
	if config.AckPolicy != jetstream.AckExplicitPolicy {
		r.add(danger, "acks-not-explicit",
			fmt.Sprintf("Consumer %s has ack policy %s, so a failed message can count as handled.", src, config.AckPolicy),
			"Create the consumer with ack_policy explicit.")
	}
	if config.MaxDeliver <= 0 && r.route.DeadLetters == "" {
		r.add(warning, "unlimited-deliveries",
			fmt.Sprintf("Consumer %s redelivers for ever, so only a terminated message becomes a letter.", src), "Set max_deliver.")
	}
	if config.AckWait > 0 && config.AckWait < shortAckWait {
		r.add(warning, "short-lock",
			fmt.Sprintf("Consumer %s waits %s for an ack, so a slow handler spends deliveries on a healthy message.", src, words.Duration(config.AckWait)),
			"Raise ack_wait, and the first backoff step, above the slowest handling time.")
	}
}

// checkOriginals looks at whether a message outlives the advisory about it.
func (r *report) checkOriginals(src *source) {
	config := &src.streamInfo.Config
	if config.Retention != jetstream.LimitsPolicy {
		r.add(danger, "terminate-drops-payload",
			fmt.Sprintf("Stream %s has %s retention, which can delete a terminated message before it is captured.", config.Name, config.Retention),
			"Report the failure to the gateway before terminating, let max_deliver run out, or use limits retention.")
	}
	if limits := evictions(config); limits != "" {
		r.add(warning, "source-evicts",
			fmt.Sprintf("Stream %s has %s, so a failed message can be gone before it is captured.", config.Name, limits),
			"Keep messages for longer than all their deliveries plus the longest outage of the gateway.")
	}
}

func (r *report) checkLink(s *session, src *source) {
	if s.mayBreakLink(src.streamInfo) {
		fits := (s.conn.MaxPayload() - deliveryOverhead) * 3 / 4
		r.add(warning, "originals-exceed-link",
			fmt.Sprintf("Fetching a failed message of more than about %d bytes drops the leaf-node link, and its letter has no payload.", fits),
			fmt.Sprintf("Point url at a server of domain %s, or set max_msg_size on stream %s to %d.", src.streamInfo.Domain, src.stream, fits))
	}
}

func (r *report) checkAdvisoryStream(ctx context.Context, s *session, src *source) {
	q, err := s.findQueue(ctx, r.route, src.consumerName)
	switch {
	case errors.Is(err, errNotRecorded):
		r.add(warning, "advisories-not-captured", "No stream captures this consumer's advisories yet, and the server sends each only once.",
			"Start the gateway with this route, even paused. That creates stream "+advisoryStream+".")
	case errors.Is(err, errSplitAdvisories):
		r.add(danger, "advisories-split", fmt.Sprintf("Nothing is captured, because %v.", err), "Put both subjects in that stream.")
	case !r.failed("advisories", err):
		r.checkHolding(q.stream, src)
		if s.relayDenied.Load() {
			r.add(warning, "advisories-not-relayed",
				fmt.Sprintf("Failures that happen while stream %s elects a leader are not recorded.", q.durable.stream),
				"Let the NATS user subscribe and publish to "+advisoryPrefix+">.")
		}
	}
}

func (r *report) checkDeadLetters(ctx context.Context, s *session, src *source) {
	q, err := s.findQueue(ctx, r.route, src.consumerName)
	if errors.Is(err, errQueueTaken) {
		r.add(danger, "dead-letters-not-drained", fmt.Sprintf("Nothing is captured: %v.", err), "Remove the consumers, or name one in dead_letters.")
		return
	}
	if r.failed("dead_letters", err) {
		return
	}
	others := q.stream.State.Consumers
	durable, err := s.consumerInfo(ctx, q.durable)
	if err == nil {
		others--
	} else if q.borrowed || ignoreNotFound(err) != nil {
		r.failed("dead_letters", err)
		return
	}
	switch {
	case q.borrowed && checkReadable(durable) != nil:
		r.add(danger, "dead-letters-not-drained", fmt.Sprintf("Nothing is captured: %v.", checkReadable(durable)), "Name another consumer in dead_letters.")
	case q.borrowed:
		r.add(borrowingSeverity(r.route), "dead-letters-have-consumers",
			fmt.Sprintf("The gateway reads through consumer %s. If an application reads it too, each gets only some of the messages.", q.durable),
			"Make sure that the stream holds only dead letters, and that nothing else reads this consumer. Then name it in dead_letters.")
	case others > 0:
		r.add(warning, "dead-letters-have-consumers",
			fmt.Sprintf("Stream %s has %d other consumers. It may hold live messages, or something else may retry its dead letters.", q.durable.stream, others),
			"Make sure that the stream holds only dead letters, and that only the gateway sends them again.")
	}
	r.checkDeadLetterStream(q.stream, src)
}

// borrowingSeverity is lower when the user has named the consumer.
func borrowingSeverity(route drivers.Route) dlqv1.Severity {
	if strings.Contains(route.DeadLetters, "/") {
		return warning
	}
	return danger
}

func (r *report) checkDeadLetterStream(stream *jetstream.StreamInfo, src *source) {
	for _, subject := range advisorySubjects(src.consumerName) {
		if matchesAny(stream.Config.Subjects, subject) {
			r.add(danger, "dead-letters-are-advisories",
				fmt.Sprintf("Stream %s holds advisories, which would be captured in place of the messages they point at.", stream.Config.Name),
				"Remove dead_letters: the gateway finds this stream by itself.")
			return
		}
	}
	if src.consumerInfo.Config.MaxDeliver > 0 {
		r.add(warning, "exhausted-not-captured",
			fmt.Sprintf("A message that uses up max_deliver on %s before the application writes it to %s is not captured.", src, stream.Config.Name),
			"Set max_deliver to -1 and count attempts in the application, or remove dead_letters.")
	}
	r.checkHolding(stream, src)
}

// checkHolding looks at a stream in which failures wait for the gateway.
func (r *report) checkHolding(stream *jetstream.StreamInfo, src *source) {
	config := &stream.Config
	if limits := evictions(config); limits != "" {
		severity := warning
		if sourceAge := src.streamInfo.Config.MaxAge; config.MaxAge > 0 && config.MaxAge <= sourceAge {
			severity = danger
		}
		r.add(severity, "dead-letters-expire",
			fmt.Sprintf("Stream %s has %s, so failures can be dropped while the gateway is away.", config.Name, limits),
			"Remove the limit, or raise it above the source's and the longest outage of the gateway.")
	}
	if config.Storage == jetstream.MemoryStorage {
		r.add(danger, "dead-letters-not-durable",
			fmt.Sprintf("Stream %s is kept in memory, so a restart can lose failures that are not yet captured.", config.Name),
			"Create it with file storage.")
	}
	if want := src.streamInfo.Config.Replicas; config.Replicas < want {
		r.add(warning, "dead-letters-few-replicas",
			fmt.Sprintf("Stream %s has %d replicas and the source has %d.", config.Name, config.Replicas, want), "Give it as many as the source.")
	}
}

// checkOrigins looks at whether a message's stored subject leads back to the source.
func (r *report) checkOrigins(src *source) {
	if config := &src.streamInfo.Config; config.Mirror != nil || len(config.Sources) > 0 || config.SubjectTransform != nil {
		r.add(warning, "origin-not-publishable",
			fmt.Sprintf("Stream %s copies or renames messages, so a letter's subject may not lead back to it.", config.Name), "Set replay_to.")
	}
}

func (r *report) checkDestination(stream *target) {
	config := &stream.Config
	if err := stream.refusal(r.route.ReplayTo); err != nil {
		r.add(warning, "replay-refused", fmt.Sprintf("Replays are refused: %v.", err), "Change the stream, or point replay_to at another.")
	}
	if config.Retention != jetstream.WorkQueuePolicy {
		severity := info
		if stream.State.Consumers > 1 {
			severity = warning
		}
		r.add(severity, "replay-fans-out",
			fmt.Sprintf("A replay reaches every matching consumer of stream %s, which has %d.", config.Name, stream.State.Consumers),
			"Point replay_to at a work-queue stream that only this consumer's service reads, or make the others idempotent.")
	}
	if config.MaxMsgsPerSubject > 0 && !config.DiscardNewPerSubject {
		r.add(warning, "replay-evicts",
			fmt.Sprintf("Stream %s keeps %d messages per subject, so a replay can push out a newer one.", config.Name, config.MaxMsgsPerSubject),
			"Point replay_to at another stream.")
	}
}

// evictions lists the limits by which a stream drops old messages.
func evictions(config *jetstream.StreamConfig) string {
	var limits []string
	if config.MaxAge > 0 {
		limits = append(limits, fmt.Sprintf("max_age %s", words.Duration(config.MaxAge)))
	}
	if config.MaxMsgs > 0 && config.Discard == jetstream.DiscardOld {
		limits = append(limits, fmt.Sprintf("max_msgs %d", config.MaxMsgs))
	}
	if config.MaxBytes > 0 && config.Discard == jetstream.DiscardOld {
		limits = append(limits, fmt.Sprintf("max_bytes %d", config.MaxBytes))
	}
	if config.MaxMsgsPerSubject > 0 && !config.DiscardNewPerSubject {
		limits = append(limits, fmt.Sprintf("max_msgs_per_subject %d", config.MaxMsgsPerSubject))
	}
	return strings.Join(limits, " and ")
}
