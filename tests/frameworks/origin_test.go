package frameworks_test

import (
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

const acme = `
frameworks:
  acme:
    when: acme-queue
    origin: acme-queue
    error_message: {header: acme-error, path: text}
    attempts: {header: acme-retries, add: 1}
    remove: acme-*
`

// These dead letters are written by the test, in each framework's format.
func TestLettersOfASharedErrorQueue(t *testing.T) {
	bed := rabbitmqbed.New(t)
	declare := func(queue string) (errorQueue string) {
		bed.Declare(t, queue+".errors", nil)
		bed.Declare(t, queue, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue + ".errors"})
		return queue + ".errors"
	}
	letter := func(body string, headers amqp.Table) amqp.Publishing {
		return amqp.Publishing{Body: []byte(body), Headers: headers}
	}
	// takeOnly returns the queue's one message. The replay has ended, so no other is on its way.
	takeOnly := func(t *testing.T, queue string) amqp.Delivery {
		require.Equal(t, 1, bed.Depth(t, queue))
		return bed.Settle(t, queue, 1, rabbitmqbed.Acknowledge)[0]
	}

	t.Run("Rebus failures of another queue are not sent to this one", func(t *testing.T) {
		errorQueue := declare("a")
		gateway := startGateway(t, bed, "a", errorQueue)
		for _, queue := range []string{"b", "a"} {
			bed.Publish(t, errorQueue, letter("for "+queue, amqp.Table{"rbs2-msg-id": queue, "rbs2-source-queue": queue, "rbs2-error-details": "boom"}))
		}
		gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 2, Dead: 2})
		replayAll(t, gateway)
		got := takeOnly(t, "a")
		assert.Equal(t, "for a", string(got.Body))
		assert.Equal(t, "a", got.Headers["rbs2-msg-id"])
		assert.NotContains(t, got.Headers, "rbs2-source-queue")
		assert.EqualValues(t, 1, skips(t, gateway)[dlqv1.Skip_SKIP_NO_DESTINATION])
	})

	t.Run("an old x-death does not hide the origin or the bad JSON of MassTransit", func(t *testing.T) {
		errorQueue := declare("billing")
		gateway := startGateway(t, bed, "billing", errorQueue)
		bed.Publish(t, errorQueue, letter("{", amqp.Table{
			"x-death":   []any{amqp.Table{"queue": "billing_delay", "reason": "expired", "count": int64(1), "time": time.Now().Add(-time.Hour)}},
			"MT-Reason": "fault", "MT-Fault-InputAddress": "rabbitmq://localhost/billing", "MT-Fault-ExceptionType": "System.Text.Json.JsonReaderException",
		}))
		gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 1, Dead: 1})
		want := failure{"billing", dlqv1.Reason_REASON_MALFORMED_PAYLOAD, "System.Text.Json.JsonReaderException", 1}
		assert.Equal(t, want, failureOf(gateway.AllLetters(t, route, nil)[0]))
		replayAll(t, gateway)
		assert.Equal(t, "{", string(takeOnly(t, "billing").Body))
	})

	t.Run("a skipped letter is sent once its origin is mapped", func(t *testing.T) {
		keys := object{"source": "shop.billing", "dead_letters": declare("shop.billing")}
		gateway := gatewaybed.Start(t, gatewaybed.Options{Config: configuration(t, bed, keys)})
		for _, topic := range []string{"other", "shop"} {
			bed.Publish(t, "shop.billing.errors", letter("for "+topic, amqp.Table{"reason_poisoned": "boom", "topic_poisoned": topic}))
		}
		gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 2, Dead: 2})
		require.EqualValues(t, 2, skips(t, gateway)[dlqv1.Skip_SKIP_NO_DESTINATION])

		gateway.WriteFile("dlq.yaml", configuration(t, bed, keys)+"frameworks: {watermill: {origin: {header: topic_poisoned, as: $value.billing}}}")
		gateway.Restart()
		replayAll(t, gateway)
		assert.Equal(t, "for shop", string(takeOnly(t, "shop.billing").Body))
	})

	for source, target := range map[string]string{"stored": "stored", "diverted": "diverted.retry"} {
		t.Run("letters "+source+" before their framework was declared", func(t *testing.T) {
			errorQueue := declare(source)
			keys := object{"source": source, "dead_letters": errorQueue}
			if target != source {
				declare(target)
				keys["replay_to"] = target
			}
			gateway := gatewaybed.Start(t, gatewaybed.Options{Config: configuration(t, bed, keys)})
			fail := func(queue string) {
				bed.Publish(t, errorQueue, letter("for "+queue, amqp.Table{"acme-queue": queue, "acme-error": amqp.Table{"text": "boom"}, "acme-retries": 2}))
			}
			fail("other")
			fail(source)
			gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 2, Dead: 2})
			require.Empty(t, gateway.AllLetters(t, route, nil)[0].GetMessage().GetOrigin().GetAddress())

			gateway.WriteFile("dlq.yaml", configuration(t, bed, keys)+acme)
			gateway.Restart()
			replayAll(t, gateway)
			got := takeOnly(t, target)
			assert.Equal(t, "for "+source, string(got.Body))
			assert.NotContains(t, got.Headers, "acme-retries")

			fail("third")
			gateway.AwaitCounts(t, route, &dlqv1.Counts{Received: 3, Dead: 2, Sent: 1})
			newest := gateway.AllLetters(t, route, nil)[2]
			assert.Equal(t, failure{"third", handlerError, "", 3}, failureOf(newest))
			assert.Equal(t, "boom", newest.GetError().GetMessage())
		})
	}
}
