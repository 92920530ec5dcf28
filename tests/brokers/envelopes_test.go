package brokers_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

var withOrderSchema = keys{"schema": keys{"json": "order.json"}}

func jsonOf(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func textMessage(body string) *dlqv1.Message {
	return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}}
}

func (g gateway) countWhere(t *testing.T, where string) int {
	t.Helper()
	return len(g.AllLetters(t, orders, &dlqv1.Filter{Where: &where}))
}

func snsNotification(message string) string {
	return "{\n  \"Type\" : \"Notification\",\n  \"MessageId\" : \"n-1\",\n  \"TopicArn\" : \"arn:aws:sns:us-east-1:1:orders\",\n" +
		"  \"Message\" : " + jsonOf(message) + ",\n  \"Signature\" : \"c2ln\"\n}"
}

func testSNS(t *testing.T, bed *sqsbed.Bed) {
	g, q := serveQueue(t, bed, keys{"schema": keys{"json": "order.json"}, "redact": []string{"payload.card.number"}})
	valid, invalid := snsNotification(`{"amount": 5, "card": {"number": "4111111111111111"}}`), snsNotification(`{"discount": "SPRING"}`)
	q.Send(t, textMessage(valid), textMessage(invalid))
	q.Fail(t, 2)
	letters := g.awaitDead(t, orders, 2)

	assert.Equal(t, dlqv1.Reason_REASON_DELIVERY_LIMIT, letters[0].GetReason())
	assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, letters[1].GetReason())
	assert.Equal(t, []string{"sns"}, letters[0].GetEnvelopes())
	assert.JSONEq(t, `{"amount": 5, "card": {"number": "[redacted]"}}`, letters[0].GetDecodedPayload())
	assert.NotContains(t, letters[0].String(), "41111111")
	assert.Equal(t, 1, g.countWhere(t, `payload.discount == "SPRING" && envelope.TopicArn.endsWith(":orders")`))

	g.replayAll(t, orders)
	assert.Equal(t, []string{valid}, bodies(q.Take(t, 1)), "the stored bytes go back exactly")

	patch := &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Patch: `{"amount": 7}`, ValidateOnly: true}
	assert.Contains(t, strings.Join(g.StartReplay(t, patch).GetWarnings(), " "), "breaks the SNS signature")
	patch.ValidateOnly = false
	g.RunReplay(t, patch)
	assert.Equal(t, []string{snsNotification(`{"amount":7,"discount":"SPRING"}`)}, bodies(q.Take(t, 1)))
}

func sendToDeadLetters(t *testing.T, bed *sqsbed.Bed, queue, body string, attributes map[string]types.MessageAttributeValue) {
	t.Helper()
	found, err := bed.Client.GetQueueUrl(t.Context(), &sqs.GetQueueUrlInput{QueueName: &queue})
	require.NoError(t, err)
	_, err = bed.Client.SendMessage(t.Context(), &sqs.SendMessageInput{QueueUrl: found.QueueUrl, MessageBody: &body, MessageAttributes: attributes})
	require.NoError(t, err)
}

func testLambdaRecords(t *testing.T, bed *sqsbed.Bed) {
	const function = "arn:aws:lambda:us-east-1:123456789012:function:bill"
	q := bed.NewQueue(t)
	route := routeKeys(q, keys{"source": function, "replay_to": q.Route().Source, "schema": keys{"json": "order.json"}})
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{orders: route})
	const start = `{"version": "1.0", "requestContext": {"functionArn": "` + function + `", "approximateInvokeCount": 3, "condition": `
	sendToDeadLetters(t, bed, q.Route().DeadLetters, start+`"RetriesExhausted"}, "requestPayload": {"amount": 5},
		"responsePayload": {"errorType": "NoDiscount", "errorMessage": "gone", "trace": ["at bill"]}}`, nil)
	sendToDeadLetters(t, bed, q.Route().DeadLetters, start+`"RetryAttemptsExhausted"}, "KinesisBatchInfo": {"shardId": "s-1"}}`, nil)
	letters := g.awaitDead(t, orders, 2)

	requireSame(t, &dlqv1.Error{Type: "NoDiscount", Message: "gone", Stack: "at bill"}, letters[0].GetError())
	assert.Equal(t, function, letters[0].GetMessage().GetOrigin().GetAddress())
	assert.Equal(t, []string{"lambda-batch"}, letters[1].GetEnvelopes())
	assert.Empty(t, append(letters[0].GetViolations(), letters[1].GetViolations()...))

	requireSame(t, []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_NOT_A_MESSAGE, Count: 1}}, g.replayAll(t, orders).GetSkips())
	assert.Equal(t, []string{`{"amount": 5}`}, bodies(q.Take(t, 1)))
	assert.True(t, q.Empty(t))
}

func testNServiceBusOnSQS(t *testing.T, bed *sqsbed.Bed) {
	const packed = "NServiceBus.AmazonSQS.Headers"
	g, q := serveQueue(t, bed, withOrderSchema)
	own := keys{"NServiceBus.MessageId": "n-1", "NServiceBus.EnclosedMessageTypes": "Shop.Order"}
	failed := keys{
		"NServiceBus.FailedQ": q.Route().Source, "NServiceBus.Retries": "3",
		"NServiceBus.ExceptionInfo.ExceptionType": "Shop.NoDiscount", "NServiceBus.ExceptionInfo.Message": "gone",
	}
	maps.Copy(failed, own)
	body := base64.StdEncoding.EncodeToString([]byte("\uFEFF" + `{"amount": 1}`))
	wrapped := `{"Headers":` + jsonOf(failed) + `,"Body":"` + body + `","S3BodyKey":null}`
	sendToDeadLetters(t, bed, q.Route().DeadLetters, wrapped, nil)
	sendToDeadLetters(t, bed, q.Route().DeadLetters, `{"amount": 2}`,
		map[string]types.MessageAttributeValue{packed: {DataType: aws.String("String"), StringValue: aws.String(jsonOf(failed))}})
	for _, letter := range g.awaitDead(t, orders, 2) {
		assert.Equal(t, dlqv1.Reason_REASON_HANDLER_ERROR, letter.GetReason())
		assert.Equal(t, "Shop.NoDiscount", letter.GetError().GetType())
		assert.Equal(t, q.Route().Source, letter.GetMessage().GetOrigin().GetAddress())
	}

	replay := g.replayAll(t, orders)
	sent := q.(*sqsbed.Queue).TakeNative(t, 2)
	assert.JSONEq(t, jsonOf(keys{"Headers": own, "Body": body, "S3BodyKey": nil}), *sent[0].Body)
	assert.Equal(t, `{"amount": 2}`, *sent[1].Body)
	assert.JSONEq(t, jsonOf(own), *sent[1].MessageAttributes[packed].StringValue)

	// NServiceBus writes its failure into the body again, and copies the attributes.
	sendToDeadLetters(t, bed, q.Route().DeadLetters, wrapped, sent[0].MessageAttributes)
	g.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Dead: 1, Sent: 1})
	assert.EqualValues(t, 1, g.Replay(t, replay.GetId()).GetCounts().GetReturned())
}

func gzipOf(text string) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return packed.Bytes()
}

func testCompressionAndProperties(t *testing.T, bed *rabbitmqbed.Bed) {
	g, q := serveQueue(t, bed, withOrderSchema)
	source := q.Route().Source
	bed.Bind(t, source, "shop-"+source, "topic", "order.*")
	small, bomb := gzipOf(`{"amount": 5, "discount": "SPRING"}`), gzipOf(strings.Repeat(" ", 20<<20))
	bed.PublishTo(t, "shop-"+source, "order.placed",
		amqp.Publishing{Body: small, ContentEncoding: "gzip", Type: "Placed", CorrelationId: "c-1", AppId: "shop", Timestamp: time.Unix(1772359200, 0)},
		amqp.Publishing{Body: bomb, ContentEncoding: "gzip"},
		amqp.Publishing{Body: []byte(`{"specversion": "1.0", "id": "e", "source": "s", "type": "t", "amount": 1, "data": {}}`)})
	bed.Settle(t, source, 3, rabbitmqbed.Reject)
	letters := g.awaitDead(t, orders, 3)

	assert.Equal(t, `{"amount": 5, "discount": "SPRING"}`, letters[0].GetDecodedPayload())
	assert.Equal(t, map[string]string{
		"routing_key": "order.placed", "exchange": "shop-" + source, "type": "Placed", "correlation_id": "c-1", "app_id": "shop",
		"timestamp": "2026-03-01T10:00:00Z", "content_encoding": "gzip",
	}, letters[0].GetBrokerProperties())
	assert.Equal(t, 1, g.countWhere(t, `payload.amount == 5 && properties.routing_key == "order.placed" && properties.correlation_id == "c-1"`))
	assert.Equal(t, "the body expands to more than 16 MiB", letters[1].GetPayloadProblem())
	assert.Equal(t, rejected, letters[1].GetReason(), "a body past the limit may be valid")

	found, err := g.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: orders, Filter: &dlqv1.Filter{Contains: new("spring")}})
	require.NoError(t, err)
	assert.Len(t, found.GetLetters(), 1)
	assert.EqualValues(t, 1, found.GetUnreadable())

	checked, err := g.Routes.CheckRoute(t.Context(), &dlqv1.CheckRouteRequest{Route: orders})
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(checked.GetFindings()), "unwrap: [cloudevents]")
	plan := g.StartReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, ValidateOnly: true})
	assert.Contains(t, fmt.Sprint(plan.GetWarnings()), "unwrap: [cloudevents]")

	g.replayAll(t, orders)
	sent := bed.Settle(t, source, 3, rabbitmqbed.Acknowledge)
	assert.Equal(t, [][]byte{small, bomb}, [][]byte{sent[0].Body, sent[1].Body})
	assert.Equal(t, "gzip", sent[0].ContentEncoding)
}

// easyNetQRecord is what EasyNetQ writes when the consumer of a queue throws.
func easyNetQRecord(queue, body string, headers keys) amqp.Publishing {
	return amqp.Publishing{Type: "EasyNetQ.SystemMessages.Error, EasyNetQ", Body: []byte(jsonOf(keys{
		"RoutingKey": "order.placed", "Exchange": "Shop.Order, Shop", "Queue": queue, "Message": body, "DateTime": "2026-03-01T10:00:00.1234567Z",
		"Exception": "Shop.NoDiscountException: no discount\r\n   at Shop.Billing.Handle()",
		"BasicProperties": keys{
			"DeliveryMode": 2, "Type": "Shop.Order, Shop", "CorrelationId": "c-1", "MessageId": "m-" + queue, "Priority": 3, "Headers": headers,
		},
	}))}
}

func testEasyNetQ(t *testing.T, bed *rabbitmqbed.Bed) {
	g, q := serveQueue(t, bed, withOrderSchema)
	source, errors := q.Route().Source, q.Route().DeadLetters
	headers := keys{
		"tenant": keys{"Type": 14, "Value": []byte("acme")}, "version": keys{"Type": 6, "Value": 2},
		"tags": keys{"Type": 15, "Value": []any{keys{"Type": 14, "Value": []byte("new")}, keys{"Type": 2, "Value": true}}},
	}
	bed.Publish(t, errors, easyNetQRecord(source, `{"amount": 5}`, headers), easyNetQRecord("another", `{"amount": 6}`, nil))
	letter := g.awaitDead(t, orders, 2)[0]

	assert.Equal(t, "Shop.NoDiscountException: no discount", letter.GetError().GetType()+": "+letter.GetError().GetMessage())
	assert.Equal(t, dlqv1.Reason_REASON_HANDLER_ERROR, letter.GetReason())
	assert.Equal(t, source, letter.GetMessage().GetOrigin().GetAddress())
	assert.Equal(t, 2, g.countWhere(t, `properties.type == "Shop.Order, Shop" && properties.routing_key == "order.placed"`))
	assert.Equal(t, "m-"+source, letter.GetIdempotencyKey())

	replay := g.replayAll(t, orders)
	requireSame(t, []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_NO_DESTINATION, Count: 1}}, replay.GetSkips())
	sent := bed.Settle(t, source, 1, rabbitmqbed.Acknowledge)[0]
	assert.Equal(t, `{"amount": 5}`, string(sent.Body))
	assert.Equal(t, []any{"Shop.Order, Shop", "c-1", "m-" + source, uint8(3), "order.placed"},
		[]any{sent.Type, sent.CorrelationId, sent.MessageId, sent.Priority, sent.RoutingKey})
	assert.Equal(t, []any{"acme", int32(2), []any{"new", true}}, []any{sent.Headers["tenant"], sent.Headers["version"], sent.Headers["tags"]})

	// A second failure makes a new record, with the gateway's header inside it.
	headers[envelope.MarkerHeader] = keys{"Type": 14, "Value": []byte(sent.Headers[envelope.MarkerHeader].(string))}
	bed.Publish(t, errors, easyNetQRecord(source, `{"amount": 5}`, headers))
	g.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Dead: 2})
	assert.EqualValues(t, 1, g.Replay(t, replay.GetId()).GetCounts().GetReturned())
}
