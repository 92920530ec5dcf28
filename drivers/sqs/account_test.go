package sqs_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/scheduler"
	schedulertypes "github.com/aws/aws-sdk-go-v2/service/scheduler/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	awssqs "github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/sqs"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

const functionARN = "arn:aws:lambda:us-east-1:123456789012:function:"

func (f *fixture) create(names ...string) {
	for _, name := range names {
		f.bed.Create(f, name, map[string]string{})
	}
}

func (f *fixture) createWithRedrive(name, deadLetters string) {
	f.bed.Create(f, name, map[string]string{"RedrivePolicy": sqsbed.RedrivePolicy(deadLetters, 3)})
}

// discover returns the routes that mention a prefix, since the tests share an account.
func (f *fixture) discover(prefix string) (routes []drivers.Route) {
	all, err := f.broker.Discover(f.ctx)
	require.NoError(f, err)
	for _, route := range all {
		if strings.HasPrefix(route.Source, prefix) || strings.HasPrefix(route.DeadLetters, prefix) {
			_, err := f.broker.DeadLetterQueue(route)
			assert.NoError(f, err)
			routes = append(routes, route)
		}
	}
	return routes
}

// playLambda answers for Lambda, which moto runs only with Docker. Each answer is for the end of a path.
func (f *fixture) playLambda(answers map[string]string) {
	f.Cleanup(f.bed.Intercept(func(call sqsbed.Call) (int, []byte) {
		for path, answer := range answers {
			if strings.HasSuffix(strings.TrimSuffix(call.Path, "/"), path) {
				return http.StatusOK, []byte(answer)
			}
		}
		return call.Forward()
	}))
}

func trigger(queue, state string) string {
	return fmt.Sprintf(`{"EventSourceArn":%q,"FunctionArn":%q,"State":%q}`, sqsbed.ARNPrefix+queue, functionARN+"reader", state)
}

func discoverTellsQueuesApart(f *fixture) {
	f.create("a-alone", "a-last", "a-bus", "a-bus_error", "a-bus_skipped", "a-OldDLQ", "a-alerts")
	f.createWithRedrive("a-second-try", "a-last")
	f.createWithRedrive("a-first-try", "a-second-try")
	f.createWithRedrive("a-watched", "a-alerts")
	f.playLambda(map[string]string{"event-source-mappings": `{"EventSourceMappings":[` + trigger("a-alerts", "Enabled") + `,` + trigger("a-last", "Disabled") + `]}`})
	assert.ElementsMatch(f, []drivers.Route{
		{Source: "a-alone"}, {Source: "a-bus", DeadLetters: "a-bus_error"},
		{Source: "a-first-try"}, {Source: "a-second-try", DeadLetters: "a-last"},
		{Source: "a-watched"}, {Source: "a-alerts"},
	}, f.discover("a-"))
}

func discoverAsksOtherServices(f *fixture) {
	f.create("b-work", "b-1", "b-2", "b-3", "b-4", "b-5", "b-6")
	arn := func(name string) *string { return new(sqsbed.ARNPrefix + name) }
	topics := sns.NewFromConfig(f.bed.Config)
	topic, err := topics.CreateTopic(f.ctx, &sns.CreateTopicInput{Name: new("orders")})
	require.NoError(f, err)
	subscription, err := topics.Subscribe(f.ctx, &sns.SubscribeInput{
		TopicArn: topic.TopicArn, Protocol: new("sqs"), Endpoint: arn("b-work"),
		Attributes: map[string]string{"RedrivePolicy": fmt.Sprintf(`{"deadLetterTargetArn":%q}`, *arn("b-1"))},
	})
	require.NoError(f, err)

	events := eventbridge.NewFromConfig(f.bed.Config)
	rule, err := events.PutRule(f.ctx, &eventbridge.PutRuleInput{Name: new("paid"), EventPattern: new(`{"source":["shop"]}`)})
	require.NoError(f, err)
	shared := &eventtypes.DeadLetterConfig{Arn: arn("b-2")}
	_, err = events.PutTargets(f.ctx, &eventbridge.PutTargetsInput{Rule: new("paid"), Targets: []eventtypes.Target{
		{Id: new("1"), Arn: arn("b-work"), DeadLetterConfig: shared}, {Id: new("2"), Arn: new(functionARN + "mail"), DeadLetterConfig: shared},
	}})
	require.NoError(f, err)

	schedule, err := scheduler.NewFromConfig(f.bed.Config).CreateSchedule(f.ctx, &scheduler.CreateScheduleInput{
		Name: new("nightly"), ScheduleExpression: new("rate(1 day)"), FlexibleTimeWindow: &schedulertypes.FlexibleTimeWindow{Mode: "OFF"},
		Target: &schedulertypes.Target{
			Arn: arn("b-work"), RoleArn: new("arn:aws:iam::123456789012:role/r"), DeadLetterConfig: &schedulertypes.DeadLetterConfig{Arn: arn("b-3")},
		},
	})
	require.NoError(f, err)

	onFailure := func(name string) string {
		return fmt.Sprintf(`"DestinationConfig":{"OnFailure":{"Destination":%q}}`, *arn(name))
	}
	bill := functionARN + "bill"
	f.playLambda(map[string]string{
		"functions":                fmt.Sprintf(`{"Functions":[{"FunctionName":"bill","FunctionArn":%q,"DeadLetterConfig":{"TargetArn":%q}}]}`, bill, *arn("b-4")),
		"event-invoke-config/list": `{"FunctionEventInvokeConfigs":[{` + onFailure("b-5") + `}]}`,
		"event-source-mappings":    fmt.Sprintf(`{"EventSourceMappings":[{"FunctionArn":%q,%s}]}`, bill, onFailure("b-6")),
	})
	assert.ElementsMatch(f, []drivers.Route{
		{Source: "b-work"},
		{Name: "orders", Source: *subscription.SubscriptionArn, DeadLetters: "b-1", ReplayTo: "b-work"},
		{Name: "paid", Source: *rule.RuleArn, DeadLetters: "b-2"},
		{Name: "nightly", Source: *schedule.ScheduleArn, DeadLetters: "b-3"},
		{Name: "bill", Source: bill, DeadLetters: "b-4"}, {Name: "bill", Source: bill, DeadLetters: "b-5"}, {Name: "bill", Source: bill, DeadLetters: "b-6"},
	}, f.discover("b-"))
}

// readDeadLetter receives one message of a route's dead-letter queue, as another program would.
func (f *fixture) readDeadLetter(queue *sqsbed.Queue, hideSeconds int32) {
	url := strings.Replace(queue.URL, queue.Route().Source, queue.Route().DeadLetters, 1)
	got, err := f.bed.Client.ReceiveMessage(f.ctx, &awssqs.ReceiveMessageInput{QueueUrl: &url, WaitTimeSeconds: 5})
	require.NoError(f, err)
	require.Len(f, got.Messages, 1)
	_, err = f.bed.Client.ChangeMessageVisibility(f.ctx, &awssqs.ChangeMessageVisibilityInput{
		QueueUrl: &url, ReceiptHandle: got.Messages[0].ReceiptHandle, VisibilityTimeout: hideSeconds,
	})
	require.NoError(f, err)
}

func checkFindsOtherConsumers(f *fixture) {
	queue := f.standard()
	route := queue.Route()
	f.deliver(route.DeadLetters, text("a"), text("b"))
	assert.Empty(f, f.findings(route))
	f.readDeadLetter(queue, 600)
	assert.Equal(f, []string{"warning dead-letters-in-use"}, f.findings(route))
	f.drain(route, 1)
	assert.Empty(f, f.findings(route), "the gateway may be holding them itself")

	f.playLambda(map[string]string{"event-source-mappings": `{"EventSourceMappings":[` + trigger(route.DeadLetters, "Enabled") + `]}`})
	assert.Equal(f, []string{"danger dead-letters-in-use"}, f.findings(route))
	f.intercept("", func(sqsbed.Call) (int, []byte) { return refusal(http.StatusForbidden, "AccessDeniedException") })
	assert.Equal(f, []string{"unknown consumers-unreadable"}, f.findings(route))
}

func checkReadsKeys(f *fixture) {
	keys := kms.NewFromConfig(f.bed.Config)
	key, err := keys.CreateKey(f.ctx, &kms.CreateKeyInput{})
	require.NoError(f, err)
	f.create("c-work")
	routeUnder := func(name, keyID string) drivers.Route {
		f.bed.Create(f, name, map[string]string{"KmsMasterKeyId": keyID, "MessageRetentionPeriod": "1209600"})
		return drivers.Route{Source: "arn:aws:sns:us-east-1:123456789012:orders", DeadLetters: name, ReplayTo: "c-work"}
	}
	own := routeUnder("c-own", *key.KeyMetadata.KeyId)
	assert.Equal(f, []string{"info kms-key"}, f.findings(own))
	_, err = keys.DisableKey(f.ctx, &kms.DisableKeyInput{KeyId: key.KeyMetadata.KeyId})
	require.NoError(f, err)
	assert.Equal(f, []string{"danger kms-key-unusable"}, f.findings(own))
	assert.Equal(f, []string{"danger kms-key-unusable"}, f.findings(routeUnder("c-absent", "alias/absent")))

	managed := routeUnder("c-managed", "alias/aws/sqs")
	assert.Equal(f, []string{"danger kms-key-unusable"}, f.findings(managed))
	managed.Source = functionARN + "bill"
	assert.Empty(f, f.findings(managed), "a function writes with its own role")

	f.intercept("TrentService.DescribeKey", func(sqsbed.Call) (int, []byte) { return refusal(http.StatusBadRequest, "AccessDeniedException") })
	assert.Equal(f, []string{"unknown kms-key-unreadable"}, f.findings(own))
}

func backlogAndRedeliveryTime(f *fixture) {
	route, counter := f.standard().Route(), f.broker.(drivers.BacklogCounter)
	source, err := f.broker.Source(f.ctx, route)
	require.NoError(f, err)
	assert.Equal(f, sqsbed.MaxReceives*30*time.Second, source.RedeliveryTime)

	f.deliver(route.DeadLetters, times(3, text("a"))...)
	held, receiver := f.drain(route, 3)
	require.NoError(f, receiver.Ack(f.ctx, held[:1]))
	backlog, err := counter.Backlog(f.ctx, route)
	require.NoError(f, err)
	assert.EqualValues(f, 2, backlog)

	_, err = counter.Backlog(f.ctx, drivers.Route{Source: route.Source, DeadLetters: "absent"})
	assert.ErrorIs(f, err, drivers.ErrNotFound)
	f.intercept("GetQueueAttributes", func(sqsbed.Call) (int, []byte) { return refusal(http.StatusForbidden, "AccessDenied") })
	_, err = counter.Backlog(f.ctx, route)
	assert.ErrorIs(f, err, drivers.ErrUnknown)
}

func failureIsLostWithoutRedrive(f *fixture) {
	queue := f.standard()
	route := queue.Route()
	queue.Send(f, text("a"))
	queue.Fail(f, 1)
	dead, _ := f.drain(route, 1)
	_, err := f.broker.(drivers.BacklogCounter).Backlog(f.ctx, route)
	require.NoError(f, err)
	describe := func(address string) drivers.Destination {
		destination, err := f.broker.Destination(f.ctx, address)
		require.NoError(f, err)
		return destination
	}
	assert.Nil(f, describe(route.Source).LosesFailure)

	f.create("no-redrive")
	loses := describe("no-redrive").LosesFailure
	assert.Contains(f, loses(dead[0].Message), "no redrive policy")
	assert.Empty(f, loses(text("reported by a consumer, which will report it again")))

	_, err = f.bed.Client.DeleteQueue(f.ctx, &awssqs.DeleteQueueInput{QueueUrl: new(strings.Replace(queue.URL, route.Source, route.DeadLetters, 1))})
	require.NoError(f, err)
	assert.Contains(f, describe(route.Source).LosesFailure(dead[0].Message), "no longer exists")
}

func attemptsIgnoreOtherReaders(f *fixture) {
	queue := f.standard()
	queue.Send(f, text("a"))
	queue.Fail(f, 1)
	f.readDeadLetter(queue, 0)
	dead, _ := f.drain(queue.Route(), 1)
	assert.Equal(f, sqsbed.MaxReceives, dead[0].Failure.Attempts)
}

func roleIsAssumed(f *fixture) {
	queue, settings := f.standard(), f.bed.Settings()
	settings["role_arn"], settings["external_id"] = "arn:aws:iam::123456789012:role/dlq", "shared-word"
	broker, err := sqs.Driver().Open(drivertest.Config(f, settings))
	require.NoError(f, err)
	defer broker.Close()
	f.broker = broker

	var trusted atomic.Bool
	var assumed atomic.Int32
	f.Cleanup(f.bed.Intercept(func(call sqsbed.Call) (int, []byte) {
		if strings.Contains(string(call.Body), "Action=AssumeRole") {
			assert.Contains(f, string(call.Body), "ExternalId=shared-word")
			if !trusted.Load() {
				return http.StatusForbidden, []byte(`<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>`)
			}
			assumed.Add(1)
		} else if call.Action == "SendMessageBatch" {
			assert.Contains(f, call.Signature, "Credential=ASIA", "it is signed with the role's key")
		}
		return call.Forward()
	}))
	assert.Equal(f, []drivers.Status{drivers.Retryable}, f.publish(queue.Route().Source, text("a")), "SQS did not refuse it")
	trusted.Store(true)
	f.deliver(queue.Route().Source, text("b"))
	assert.Equal(f, "b", queue.Take(f, 1)[0].GetText())
	assert.EqualValues(f, 1, assumed.Load())
}
