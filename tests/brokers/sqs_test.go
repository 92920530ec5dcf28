package brokers_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

func discoverRoutes(t *testing.T, brokers keys) map[string]keys {
	t.Helper()
	config, err := yaml.Marshal(keys{"brokers": brokers})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "dlq.yaml")
	require.NoError(t, os.WriteFile(path, config, 0o600))
	output, err := exec.CommandContext(t.Context(), gatewaybed.Binary(t), "discover", "--config", path).Output()
	require.NoError(t, err)
	var proposed struct{ Routes map[string]keys }
	require.NoError(t, yaml.Unmarshal(output, &proposed))
	return proposed.Routes
}

func TestSQSDiscoveredRouteOfAnSNSSubscriptionWorks(t *testing.T) {
	t.Parallel()
	bed := sqsbed.New(t)
	q, brokers := bed.NewQueue(t), keys{"main": brokerKeys(bed)}
	undelivered := bed.Create(t, "undelivered", map[string]string{})
	topics := sns.NewFromConfig(bed.Config)
	topic, err := topics.CreateTopic(t.Context(), &sns.CreateTopicInput{Name: new(orders)})
	require.NoError(t, err)
	_, err = topics.Subscribe(t.Context(), &sns.SubscribeInput{
		TopicArn: topic.TopicArn, Protocol: new("sqs"), Endpoint: new(sqsbed.ARNPrefix + q.Route().Source),
		Attributes: map[string]string{"RedrivePolicy": fmt.Sprintf(`{"deadLetterTargetArn":"%sundelivered"}`, sqsbed.ARNPrefix)},
	})
	require.NoError(t, err)

	routes := discoverRoutes(t, brokers)
	require.NotContains(t, routes, "undelivered", "a dead-letter queue is not a source")
	require.Equal(t, "undelivered", routes[orders]["dead_letters"])

	delete(routes[orders], "capture")
	g := serve(t, brokers, keys{orders: routes[orders]})
	notification := fmt.Sprintf(`{"Type":"Notification","MessageId":"1","TopicArn":%q,"Message":"{}"}`, *topic.TopicArn)
	_, err = bed.Client.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: &undelivered, MessageBody: &notification})
	require.NoError(t, err)
	assert.Equal(t, dlqv1.Reason_REASON_DELIVERY_LIMIT, g.awaitDead(t, orders, 1)[0].GetReason())
	g.replayAll(t, orders)
	assert.Equal(t, []string{notification}, bodies(q.Take(t, 1)))
}

func TestSQSReplayIntoAQueueWithNoRedrivePolicyIsSkipped(t *testing.T) {
	t.Parallel()
	bed := sqsbed.New(t)
	bed.Create(t, "retries", map[string]string{})
	g, q := serveQueue(t, bed, keys{"replay_to": "retries"})
	q.Send(t, order(1))
	q.Fail(t, 1)
	g.awaitDead(t, orders, 1)
	requireSame(t, &dlqv1.ReplayCounts{Selected: 1, Skipped: 1}, g.replayAll(t, orders).GetCounts())

	g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Force: []dlqv1.Skip{dlqv1.Skip_SKIP_NO_WAY_BACK}})
	requireSame(t, &dlqv1.Counts{Received: 1, Sent: 1}, g.Counts(t, orders))
}
