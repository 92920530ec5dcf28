package brokers_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

const crowdLatency = 20 * time.Millisecond

// crowd is many routes whose dead letters wait on one queue, behind a slow link.
type crowd struct {
	broker, routes keys
	// letters is how many each route has.
	letters map[string]int64
}

// sqsCrowd spreads letters over the first of the routes. It counts the requests that move no message.
func sqsCrowd(t *testing.T, bed *sqsbed.Bed, routes, failing, letters int) (c crowd, questions *atomic.Int64) {
	c = crowd{broker: brokerKeys(bed), routes: keys{}, letters: map[string]int64{}}
	c.broker["visibility_timeout"] = "60s"
	bed.SetLatency(crowdLatency)
	queue := bed.Create(t, "shared-dlq", map[string]string{"MessageRetentionPeriod": "1209600"})
	var sources []string
	for range routes {
		source := bed.NewSource(t, "shared-dlq")
		sources, c.routes[source.Route().Source] = append(sources, source.Route().Source), routeKeys(source, nil)
	}
	entries := make([]types.SendMessageBatchRequestEntry, letters)
	for i := range entries {
		source := sources[i%failing]
		c.letters[source]++
		entries[i] = types.SendMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), MessageBody: new(fmt.Sprint(source, " ", i))}
	}
	for batch := range slices.Chunk(entries, 10) {
		_, err := bed.Client.SendMessageBatch(t.Context(), &sqs.SendMessageBatchInput{QueueUrl: &queue, Entries: batch})
		require.NoError(t, err)
	}

	// Failing each message for real takes minutes on the emulator, so its body names its source.
	questions = &atomic.Int64{}
	bed.Intercept(func(call sqsbed.Call) (int, []byte) {
		status, answer := call.Forward()
		if !strings.Contains(call.Action, "Message") {
			questions.Add(1)
		}
		var received struct{ Messages []map[string]any }
		if call.Action != "ReceiveMessage" || status != http.StatusOK || json.Unmarshal(answer, &received) != nil {
			return status, answer
		}
		for _, message := range received.Messages {
			source, _, _ := strings.Cut(message["Body"].(string), " ")
			message["Attributes"].(map[string]any)["DeadLetterQueueSourceArn"] = "arn:aws:sqs:us-east-1:123456789012:" + source
		}
		answer, _ = json.Marshal(received) // It was JSON a moment ago.
		return status, answer
	})
	return c, questions
}

// serviceBusCrowd forwards dead letters to one queue. The gateway's key has no Manage right.
func serviceBusCrowd(t *testing.T, routes, failing, letters int) crowd {
	bed := servicebusbed.NewStandIn(t)
	c := crowd{broker: brokerKeys(bed), routes: keys{}, letters: map[string]int64{}}
	c.broker["url"] = bed.ConnectionString("listen", servicebusbed.Secret)
	bed.CreateQueue(t, "shared-dlq", admin.QueueProperties{LockDuration: new("PT1M")})
	for i := range routes {
		name := fmt.Sprint("source-", i)
		source := bed.CreateQueue(t, name, admin.QueueProperties{LockDuration: new("PT1M"), ForwardDeadLetteredMessagesTo: bed.ForwardTo("shared-dlq")})
		c.routes[name] = keys{"source": name, "dead_letters": "shared-dlq"}
		if i >= failing {
			continue
		}
		for n := range letters / failing {
			source.Send(t, &dlqv1.Message{Body: &dlqv1.Message_Text{Text: fmt.Sprint(name, " ", n)}})
		}
		source.Reject(t, letters/failing, azservicebus.DeadLetterOptions{})
		c.letters[name] = int64(letters / failing)
	}
	bed.SetLatency(crowdLatency)
	return c
}

// drain starts a gateway, and returns how long it took to give every letter to its route.
func (c crowd) drain(t *testing.T) time.Duration {
	var total int64
	for _, letters := range c.letters {
		total += letters
	}
	g := launch(t, keys{"main": c.broker}, c.routes)
	start, got := time.Now(), map[string]int64{}
	gatewaybed.Await(t, fmt.Sprint(total, " letters"), func() (received int64) {
		time.Sleep(50 * time.Millisecond) // Listing hundreds of routes takes time from the gateway.
		listed, err := g.Routes.ListRoutes(t.Context(), &dlqv1.ListRoutesRequest{})
		require.NoError(t, err)
		for _, route := range listed.GetRoutes() {
			if n := route.GetCounts().GetReceived(); n > 0 {
				got[route.GetName()], received = n, received+n
			}
		}
		return received
	}, func(received int64) bool { return received >= total })
	took := time.Since(start)
	require.Equal(t, c.letters, got)
	return took
}

func TestSharedQueueIsDrainedWithoutDescribingEveryRoute(t *testing.T) {
	t.Parallel()
	const routes, failing, letters = 80, 4, 60
	c, questions := sqsCrowd(t, sqsbed.New(t), routes, failing, letters)
	took := c.drain(t)
	// The health checks ask a burst of questions at the start, and then a few each second.
	require.Less(t, questions.Load(), int64(2*failing+80+7*took.Seconds()))
}

// It logs the times for a person to compare.
func TestThreeHundredRoutesOnOneQueue(t *testing.T) {
	testbed.Full(t)
	const letters = 2100
	for _, shape := range []struct{ routes, failing int }{{1, 1}, {300, 1}, {300, 300}} {
		name := fmt.Sprintf("%d of %d routes fail", shape.failing, shape.routes)
		t.Run("sqs/"+name, func(t *testing.T) {
			c, questions := sqsCrowd(t, sqsbed.NewElasticMQ(t), shape.routes, shape.failing, letters)
			t.Logf("drained in %s, with %d questions", c.drain(t), questions.Load())
		})
		t.Run("servicebus/"+name, func(t *testing.T) {
			t.Logf("drained in %s", serviceBusCrowd(t, shape.routes, shape.failing, letters).drain(t))
		})
	}
}
