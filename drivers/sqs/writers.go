package sqs

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/scheduler"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"golang.org/x/sync/errgroup"
)

// A queue does not know which other AWS services use it. So those services are asked.

// maxLookups is how many items of one service are read at once. Their APIs throttle early.
const maxLookups = 4

// writer is something other than a queue that sends its failures to a queue.
type writer struct {
	// name suits a route. The other fields are ARNs.
	name, source, deadLetters string
	// target is where the failed messages were going, if they can be replayed there as they are.
	target string
}

// usage is what other services do with the account's queues.
type usage struct {
	mu      sync.Mutex
	writers []writer
	// readByLambda has the ARNs of the queues that trigger a function.
	readByLambda map[string]bool
}

func (u *usage) add(w writer) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if w.deadLetters != "" && !slices.Contains(u.writers, w) {
		u.writers = append(u.writers, w)
	}
}

// findUsage logs what it cannot read, and returns the rest.
func (b *broker) findUsage(ctx context.Context) *usage {
	u := &usage{readByLambda: map[string]bool{}}
	// These calls only read, so they may be retried when throttled.
	config := b.services.Copy()
	config.RetryMaxAttempts = 3
	var lookups sync.WaitGroup
	for what, find := range map[string]func(context.Context, aws.Config) error{
		"SNS subscriptions": u.findSubscriptions, "Lambda functions": u.findFunctions, "Lambda triggers": u.findTriggers,
		"EventBridge rules": u.findRules, "EventBridge schedules": u.findSchedules,
	} {
		lookups.Go(func() {
			if err := find(ctx, config); err != nil {
				slog.Warn("could not read "+what+"; their dead-letter queues are known only by name", "error", err)
			}
		})
	}
	lookups.Wait()
	return u
}

type pager[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}

// eachItem visits the items of every page, several at once. One failure does not stop the others.
func eachItem[Page, Options, Item any](ctx context.Context, pages pager[Page, Options], items func(Page) []Item, visit func(Item) error) error {
	var visits errgroup.Group
	visits.SetLimit(maxLookups)
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return errors.Join(err, visits.Wait())
		}
		for _, item := range items(page) {
			visits.Go(func() error { return visit(item) })
		}
	}
	return visits.Wait()
}

func (u *usage) findSubscriptions(ctx context.Context, config aws.Config) error {
	client := sns.NewFromConfig(config)
	return eachItem(ctx, sns.NewListSubscriptionsPaginator(client, nil),
		func(page *sns.ListSubscriptionsOutput) (arns []string) {
			for _, subscription := range page.Subscriptions {
				arns = append(arns, aws.ToString(subscription.SubscriptionArn))
			}
			return arns
		},
		func(subscription string) error {
			if !isService(subscription) {
				return nil // It awaits confirmation, and has no ARN yet.
			}
			found, err := client.GetSubscriptionAttributes(ctx, &sns.GetSubscriptionAttributesInput{SubscriptionArn: &subscription})
			if err != nil {
				return err
			}
			var policy redrivePolicy
			_ = json.Unmarshal([]byte(found.Attributes["RedrivePolicy"]), &policy) // Most have none.
			u.add(writer{
				name: nameIn(found.Attributes["TopicArn"]), source: subscription,
				deadLetters: policy.Target, target: found.Attributes["Endpoint"],
			})
			return nil
		})
}

func (u *usage) findFunctions(ctx context.Context, config aws.Config) error {
	client := lambda.NewFromConfig(config)
	return eachItem(ctx, lambda.NewListFunctionsPaginator(client, nil),
		func(page *lambda.ListFunctionsOutput) []lambdatypes.FunctionConfiguration { return page.Functions },
		func(function lambdatypes.FunctionConfiguration) error {
			if function.DeadLetterConfig != nil {
				u.addFunction(function.FunctionArn, function.DeadLetterConfig.TargetArn)
			}
			request := &lambda.ListFunctionEventInvokeConfigsInput{FunctionName: function.FunctionName}
			return eachItem(ctx, lambda.NewListFunctionEventInvokeConfigsPaginator(client, request),
				func(page *lambda.ListFunctionEventInvokeConfigsOutput) []lambdatypes.FunctionEventInvokeConfig {
					return page.FunctionEventInvokeConfigs
				},
				func(invoke lambdatypes.FunctionEventInvokeConfig) error {
					u.addFunction(function.FunctionArn, onFailure(invoke.DestinationConfig))
					return nil
				})
		})
}

func (u *usage) addFunction(function, deadLetters *string) {
	u.add(writer{name: nameIn(aws.ToString(function)), source: aws.ToString(function), deadLetters: aws.ToString(deadLetters)})
}

func onFailure(destinations *lambdatypes.DestinationConfig) *string {
	if destinations == nil || destinations.OnFailure == nil {
		return nil
	}
	return destinations.OnFailure.Destination
}

func (u *usage) findTriggers(ctx context.Context, config aws.Config) error {
	return eachTrigger(ctx, config, nil, func(trigger lambdatypes.EventSourceMappingConfiguration) {
		u.addFunction(trigger.FunctionArn, onFailure(trigger.DestinationConfig))
		u.mu.Lock()
		defer u.mu.Unlock()
		source := aws.ToString(trigger.EventSourceArn)
		u.readByLambda[source] = u.readByLambda[source] || isEnabled(trigger)
	})
}

// eachTrigger visits the event source mappings of one queue, or of all if queueARN is nil.
func eachTrigger(ctx context.Context, config aws.Config, queueARN *string, visit func(lambdatypes.EventSourceMappingConfiguration)) error {
	request := &lambda.ListEventSourceMappingsInput{EventSourceArn: queueARN}
	for pages := lambda.NewListEventSourceMappingsPaginator(lambda.NewFromConfig(config), request); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, trigger := range page.EventSourceMappings {
			visit(trigger)
		}
	}
	return nil
}

func isEnabled(trigger lambdatypes.EventSourceMappingConfiguration) bool {
	return !slices.Contains([]string{"Disabled", "Disabling", "Deleting"}, aws.ToString(trigger.State))
}

// followTokens calls a listing that has no paginator until it returns no token.
func followTokens(list func(token *string) (next *string, err error)) error {
	token, err := list(nil)
	for err == nil && aws.ToString(token) != "" {
		token, err = list(token)
	}
	return err
}

func (u *usage) findRules(ctx context.Context, config aws.Config) error {
	client := eventbridge.NewFromConfig(config)
	return followTokens(func(token *string) (*string, error) {
		page, err := client.ListEventBuses(ctx, &eventbridge.ListEventBusesInput{NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, bus := range page.EventBuses {
			err = errors.Join(err, u.findRulesOfBus(ctx, client, bus.Name))
		}
		return page.NextToken, err
	})
}

func (u *usage) findRulesOfBus(ctx context.Context, client *eventbridge.Client, bus *string) error {
	return followTokens(func(token *string) (*string, error) {
		page, err := client.ListRules(ctx, &eventbridge.ListRulesInput{EventBusName: bus, NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, rule := range page.Rules {
			// A rule has at most five targets, so one page holds them.
			found, err := client.ListTargetsByRule(ctx, &eventbridge.ListTargetsByRuleInput{EventBusName: bus, Rule: rule.Name})
			if err != nil {
				return nil, err
			}
			for _, target := range found.Targets {
				if target.DeadLetterConfig != nil {
					u.add(writer{
						name: aws.ToString(rule.Name), source: aws.ToString(rule.Arn),
						deadLetters: aws.ToString(target.DeadLetterConfig.Arn), target: aws.ToString(target.Arn),
					})
				}
			}
		}
		return page.NextToken, nil
	})
}

func (u *usage) findSchedules(ctx context.Context, config aws.Config) error {
	client := scheduler.NewFromConfig(config)
	return eachItem(ctx, scheduler.NewListSchedulesPaginator(client, nil),
		func(page *scheduler.ListSchedulesOutput) (requests []*scheduler.GetScheduleInput) {
			for _, schedule := range page.Schedules {
				requests = append(requests, &scheduler.GetScheduleInput{Name: schedule.Name, GroupName: schedule.GroupName})
			}
			return requests
		},
		func(request *scheduler.GetScheduleInput) error {
			schedule, err := client.GetSchedule(ctx, request)
			if err == nil && schedule.Target != nil && schedule.Target.DeadLetterConfig != nil {
				u.add(writer{
					name: aws.ToString(schedule.Name), source: aws.ToString(schedule.Arn),
					deadLetters: aws.ToString(schedule.Target.DeadLetterConfig.Arn),
				})
			}
			return err
		})
}
