package sqs

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
)

// usageTimeout bounds the search through other services.
const usageTimeout = time.Minute

// deadLetterName matches what people and frameworks call a queue of failures.
var deadLetterName = regexp.MustCompile(`(?i)dlq|dead[-_]?letter|(^|[-_])(errors?|skipped|poison|failed|failures)(\.fifo)?$`)

// Discover proposes a route for each queue that is not a dead-letter queue, and for
// each subscription, function, rule and schedule that has one.
func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	if b.account != nil {
		return nil, errors.New("SQS lists only the caller's own queues: replace the broker's `account` key with `role_arn`")
	}
	queues, err := b.listQueues(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, usageTimeout)
	defer cancel()
	return propose(queues, b.findUsage(ctx)), nil
}

func (b *broker) listQueues(ctx context.Context) ([]*queue, error) {
	var names []string
	for pages := sqs.NewListQueuesPaginator(b.client, &sqs.ListQueuesInput{MaxResults: aws.Int32(pageSize)}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, url := range page.QueueUrls {
			names = append(names, nameIn(url))
		}
	}
	queues := make([]*queue, len(names))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(maxRequests)
	for i, name := range names {
		requests.Go(func() (err error) {
			queues[i], err = b.describe(ctx, name)
			if errors.Is(err, drivers.ErrNotFound) || isDenied(err) {
				return nil // It was just deleted, or is not ours to use.
			}
			return err
		})
	}
	err := requests.Wait()
	return slices.DeleteFunc(queues, func(q *queue) bool { return q == nil }), err
}

// inventory is an account's queues, and who uses them.
type inventory struct {
	*usage
	byName map[string]*queue
	// writerCounts has how many queues and writers send their failures to each queue.
	writerCounts map[string]int
}

func propose(queues []*queue, used *usage) (routes []drivers.Route) {
	in := inventory{usage: used, byName: map[string]*queue{}, writerCounts: map[string]int{}}
	for _, q := range queues {
		in.byName[q.name] = q
	}
	for _, q := range queues {
		in.writerCounts[in.deadLettersOf(q)]++
	}
	for _, w := range in.writers {
		in.writerCounts[in.nameOf(w.deadLetters)]++
	}
	for _, q := range queues {
		if in.isLive(q.name) || !in.holdsDeadLetters(q) {
			routes = append(routes, drivers.Route{Source: q.name, DeadLetters: in.unlessLive(in.deadLettersOf(q))})
		}
	}
	for _, w := range in.writers {
		route := drivers.Route{Name: w.name, Source: w.source, DeadLetters: in.unlessLive(in.nameOf(w.deadLetters))}
		// With several writers, a letter could be replayed to another one's target.
		if target := in.nameOf(w.target); in.writerCounts[route.DeadLetters] == 1 && target != route.DeadLetters {
			route.ReplayTo = target
		}
		if route.DeadLetters != "" {
			routes = append(routes, route)
		}
	}
	slices.SortFunc(routes, func(a, b drivers.Route) int {
		return cmp.Or(strings.Compare(a.Source, b.Source), strings.Compare(a.DeadLetters, b.DeadLetters))
	})
	return slices.Compact(routes)
}

// nameOf returns the name of the listed queue that has this ARN, or nothing.
func (in inventory) nameOf(arn string) string {
	if q := in.byName[nameIn(arn)]; q != nil && (q.hidden != nil || q.arn() == arn) {
		return q.name
	}
	return ""
}

// deadLettersOf returns a queue's redrive target, or else its MassTransit error queue.
func (in inventory) deadLettersOf(q *queue) string {
	if target, _ := q.redrive(); target != "" {
		return target
	}
	name, _ := strings.CutSuffix(q.name, ".fifo")
	if errorQueue := in.byName[name+"_error"+q.name[len(name):]]; errorQueue != nil {
		return errorQueue.name
	}
	return ""
}

// isLive says that a queue has a consumer. A redrive policy does nothing without one.
func (in inventory) isLive(name string) bool {
	q := in.byName[name]
	if q == nil {
		return false
	}
	target, _ := q.redrive()
	return target != "" || in.readByLambda[q.arn()]
}

func (in inventory) unlessLive(name string) string {
	if in.isLive(name) {
		return ""
	}
	return name
}

func (in inventory) holdsDeadLetters(q *queue) bool {
	return in.writerCounts[q.name] > 0 || deadLetterName.MatchString(q.name)
}
