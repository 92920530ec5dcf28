package sqs

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
)

// Discover proposes every queue that is not another's dead-letter queue.
func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	if b.account != nil {
		return nil, errors.New("SQS lists only the caller's own queues: remove the broker's `account` key")
	}
	var routes []drivers.Route
	for pages := sqs.NewListQueuesPaginator(b.client, &sqs.ListQueuesInput{MaxResults: aws.Int32(pageSize)}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, url := range page.QueueUrls {
			routes = append(routes, drivers.Route{Source: nameIn(url)})
		}
	}
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(maxRequests)
	for i := range routes {
		requests.Go(func() error {
			q, err := b.describe(ctx, routes[i].Source)
			switch {
			case err == nil:
				routes[i].DeadLetters, _ = q.redrive()
			case errors.Is(err, drivers.ErrNotFound) || isDenied(err):
				// It was just deleted, or is not ours to use.
				routes[i].Source = ""
			default:
				return err
			}
			return nil
		})
	}
	if err := requests.Wait(); err != nil {
		return nil, err
	}
	omitted := map[string]bool{"": true}
	for _, route := range routes {
		omitted[route.DeadLetters] = true
	}
	routes = slices.DeleteFunc(routes, func(route drivers.Route) bool { return omitted[route.Source] })
	slices.SortFunc(routes, func(a, b drivers.Route) int { return strings.Compare(a.Source, b.Source) })
	return routes, nil
}
