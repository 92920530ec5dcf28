package sqs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

const (
	info    = dlqv1.Severity_SEVERITY_INFO
	unknown = dlqv1.Severity_SEVERITY_UNKNOWN
	warning = dlqv1.Severity_SEVERITY_WARNING
	danger  = dlqv1.Severity_SEVERITY_DANGER

	shortLock        = 10 * time.Second
	longestRetention = 14 * 24 * time.Hour
	// pageSize must be given, or a listing stops at 1,000 without a token.
	pageSize = 1000
)

// report gathers the findings of one route.
type report struct {
	*broker
	route    drivers.Route
	findings []*dlqv1.Finding
}

func (r *report) add(severity dlqv1.Severity, code, message, fix string) {
	r.findings = append(r.findings, &dlqv1.Finding{Severity: severity, Code: code, Message: message, Fix: fix, Route: r.route.Name})
}

func (b *broker) Check(ctx context.Context, route drivers.Route) []*dlqv1.Finding {
	r := &report{broker: b, route: route}
	var source *queue
	if !isService(route.Source) {
		source = r.read(ctx, "source", route.Source, "source-not-found")
	} else if route.ReplayTo == "" {
		r.add(warning, "no-destination", "The source is not a queue, so its letters have nowhere to be replayed to.", "Set `replay_to` to a queue.")
	}
	deadLetters := r.read(ctx, "dead_letters", route.DeadLetters, "dead-letters-not-found")
	r.read(ctx, "replay_to", route.ReplayTo, "replay-to-not-found")
	if source != nil {
		r.checkSource(source)
	}
	if deadLetters != nil {
		r.checkRetention(source, deadLetters)
		r.checkDeadLetters(ctx, deadLetters)
		r.checkConsumers(ctx, deadLetters)
	}
	return r.findings
}

// read returns a queue's settings, or nil once it has reported why not.
func (r *report) read(ctx context.Context, key, name, missingCode string) *queue {
	if name == "" {
		return nil
	}
	q, err := r.describe(ctx, name)
	switch {
	case errors.Is(err, drivers.ErrNotFound):
		r.add(danger, missingCode, fmt.Sprintf("Queue %q does not exist, or these credentials cannot see it.", name),
			fmt.Sprintf("Correct `%s`, or the broker's `region` or `account`.", key))
	case err != nil:
		r.add(unknown, "settings-unreadable", fmt.Sprintf("Nothing could be read of %v.", err), "Check the broker's `url`, `region` and credentials.")
	case q.hidden != nil:
		r.add(unknown, "settings-unreadable", fmt.Sprintf("The settings of queue %q were not checked: %v.", name, q.hidden),
			"Allow sqs:GetQueueAttributes on it.")
	default:
		r.checkKey(ctx, q)
		return q
	}
	return nil
}

func (r *report) checkSource(source *queue) {
	target, maxReceives := source.redrive()
	switch {
	case target == "":
		r.add(danger, "no-redrive-policy",
			fmt.Sprintf("Queue %q has no redrive policy, so a failing message is redelivered until it expires and is deleted.", source.name),
			"Give it a RedrivePolicy that names a dead-letter queue.")
	case r.route.DeadLetters == "":
		r.add(warning, "dead-letters-not-drained", fmt.Sprintf("Dead letters go to %q, and the route drains nothing.", target), "Set `dead_letters`.")
	case r.route.DeadLetters != target:
		r.add(warning, "dead-letters-elsewhere", fmt.Sprintf("Dead letters go to %q, and the route drains %q.", target, r.route.DeadLetters),
			"Correct `dead_letters`, unless the consumer sends its failures there itself.")
	}
	if maxReceives == 1 {
		r.add(warning, "single-delivery", fmt.Sprintf("Queue %q dead-letters a message after one receive, even one that was lost on the way.", source.name),
			"Raise maxReceiveCount.")
	}
	if lock := source.seconds("VisibilityTimeout"); lock < shortLock {
		r.add(warning, "short-lock", fmt.Sprintf("Queue %q delivers a message again if its handler takes over %s.", source.name, words.Duration(lock)),
			"Raise VisibilityTimeout well above the slowest handling.")
	}
}

func (r *report) checkRetention(source, deadLetters *queue) {
	const retention = "MessageRetentionPeriod"
	kept := deadLetters.seconds(retention)
	if source != nil && !isFIFO(deadLetters.name) && kept <= source.seconds(retention) {
		r.add(danger, "dead-letters-expire", fmt.Sprintf(
			"Queue %q keeps messages no longer than %q, counted from when they were first sent, so one that fails late expires on arrival.",
			deadLetters.name, source.name), "Give the dead-letter queue a longer MessageRetentionPeriod than its source.")
	} else if kept < longestRetention {
		r.add(info, "dead-letters-short-retention", fmt.Sprintf("Queue %q deletes what is not captured within %s.", deadLetters.name, words.Duration(kept)),
			fmt.Sprintf("Raise its MessageRetentionPeriod to %d.", longestRetention/time.Second))
	}
}

func (r *report) checkDeadLetters(ctx context.Context, q *queue) {
	if target, maxReceives := q.redrive(); target != "" {
		r.add(warning, "dead-letters-delivery-limit",
			fmt.Sprintf("Queue %q has a redrive policy, so it may have a consumer. It moves a message on to %q after %d receives, counting those in its source.",
				q.name, target, maxReceives),
			"If it has a consumer, do not drain it. Otherwise remove its RedrivePolicy.")
	}
	var others []string
	pages := sqs.NewListDeadLetterSourceQueuesPaginator(r.client, &sqs.ListDeadLetterSourceQueuesInput{QueueUrl: &q.url, MaxResults: aws.Int32(pageSize)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			r.add(unknown, "sources-unreadable", fmt.Sprintf("Whether other queues share %q was not checked: %v.", q.name, err),
				"Allow sqs:ListDeadLetterSourceQueues on it.")
			return
		}
		for _, url := range page.QueueUrls {
			if name := nameIn(url); name != r.route.Source {
				others = append(others, name)
			}
		}
	}
	slices.Sort(others)
	if len(others) > 0 {
		r.add(info, "dead-letters-shared", fmt.Sprintf("Queue %q also takes the dead letters of %q.", q.name, others),
			"Give each a route with the same `dead_letters`, or mark one route `catch_all`.")
	}
}
