package payload_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func gzipped(text string) string {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func inSNS(body string) string {
	return `{"Type": "Notification", "MessageId": "n-1", "TopicArn": "arn:orders", "Message": ` + quoted(body) + `}`
}

func inCloudEvent(body string) string {
	return `{"specversion": "1.0", "id": "e-1", "source": "shop", "type": "placed", "data": ` + body + `}`
}

func inKombu(body, headers string) string {
	return inBase64(`{"body": "` + inBase64(body) + `", "content-type": "application/json", "headers": ` + headers +
		`, "properties": {"body_encoding": "base64", "delivery_info": {}}}`)
}

func inEasyNetQ(body string) string {
	return `{"RoutingKey": "k", "Exchange": "x", "Queue": "billing", "Exception": "Shop.Gone: no discount\n at Bill()", "Message": ` +
		quoted(body) + `, "BasicProperties": {"MessageId": "inner"}}`
}

func stored(m *dlqv1.Message) *dlqv1.Letter {
	return &dlqv1.Letter{Message: m, PayloadState: dlqv1.PayloadState_PAYLOAD_STATE_PRESENT}
}

func search(t *testing.T, inspector *payload.Inspector, letter *dlqv1.Letter, filter *dlqv1.Filter) payload.Result {
	s, err := payload.NewSearch(filter, "", inspector.Redacts())
	require.NoError(t, err)
	return match(t, s, inspector, letter)
}

func TestSchemasRulesAndKeysSeeTheInnerBody(t *testing.T) {
	inspector := compile(t, config.Route{
		Unwrap: []string{"cloudevents"}, IdempotencyKey: cel(`envelope.id + "/" + payload.order`),
		Schema: &config.Schema{
			Version:  cel("envelope.type"),
			Versions: map[string]*config.Schema{"placed": {JSON: schemaFile(t, `{"required": ["order"]}`)}},
		},
		Rules: []config.Rule{{When: cel(`payload.order == "o-1" && envelope.TopicArn == "arn:orders"`), Reason: dlqv1.Reason_REASON_REJECTED}},
	})
	examined := inspector.Examine(t.Context(), message(gzipped(inSNS(inCloudEvent(`{"order": "o-1"}`))), "Content-Encoding", "gzip"))
	assert.Equal(t, "e-1/o-1", examined.IdempotencyKey())
	assert.Equal(t, dlqv1.Reason_REASON_REJECTED, examined.Classify(payload.Report{}).Reason)

	assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, inspector.Examine(t.Context(), message(inCloudEvent(`{}`))).Invalid)
	assert.Equal(t, dlqv1.Reason_REASON_MALFORMED_PAYLOAD, inspector.Examine(t.Context(), message(gzipped("{}")[:15], "Content-Encoding", "gzip")).Invalid)
	pointer := message(`["software.amazon.payloadoffloading.PayloadS3Pointer", {"s3Key": "k"}]`)
	assert.Zero(t, inspector.Examine(t.Context(), pointer).Invalid)
}

func TestABinaryPayloadInsideAnEnvelope(t *testing.T) {
	avro := compile(t, config.Route{Schema: &config.Schema{Avro: schemaFile(t, avroOrder)}})
	m := message(gzipped("\x80\x01\x02x"), "Content-Encoding", "gzip")
	out := avro.Outgoing(t.Context(), m, `{"card": "y"}`)
	assert.Equal(t, `{"card":"x","id":64}`, avro.Render(t.Context(), m))
	assert.Equal(t, `{"card":"y","id":64}`, avro.Render(t.Context(), out.Message))
}

func TestContainsReachesEveryLayer(t *testing.T) {
	const order = `{"city": "Z\u00fcrich", "card": {"number": "4111111111111111"}}`
	for _, redact := range [][]string{nil, {"payload.card.number"}, {"headers.token"}} {
		inspector := compile(t, config.Route{Unwrap: []string{"none"}, Redact: redact})
		for i, body := range []string{gzipped(order), inSNS(order), inKombu(order, "{}"), gzipped(inSNS(inBase64(gzipped(order))))} {
			letter := stored(message(body))
			assert.True(t, search(t, inspector, letter, &dlqv1.Filter{Contains: new("ZÜRICH")}).Matches, "%v %d", redact, i)
			assert.Zero(t, search(t, inspector, letter, &dlqv1.Filter{Contains: new("Bern")}), "%v %d", redact, i)
			hidden := len(redact) > 0 && redact[0] == "payload.card.number"
			assert.Equal(t, !hidden, search(t, inspector, letter, &dlqv1.Filter{Contains: new("41111")}).Matches, "%v %d", redact, i)
		}
	}
}

func TestOutgoing(t *testing.T) {
	const fault = `{"messageType": ["urn:message:MassTransit:Fault[[Shop:Order]]"], "message": {"faultId": "f"}}`
	task := func(kwargs string) string {
		return inKombu(`[[], `+kwargs+`, {}]`, `{"task": "bill", "id": "t-1", "expires": "2020-01-01T00:00:00+00:00"}`)
	}
	connect := func(body string) string {
		return `{"schema": {"type": "struct", "fields": [{"field": "a"}]}, "payload": ` + body + `}`
	}
	for name, tc := range map[string]struct {
		unwrap            string
		message           *dlqv1.Message
		patch, body, says string
	}{
		"wrapped":           {"", message(inSNS(`{"a": 1}`)), "", inSNS(`{"a": 1}`), ""},
		"record":            {"", message(inEasyNetQ(`{"a": 1}`)), `{"b": 2}`, `{"a":1,"b":2}`, ""},
		"record in record":  {"", message(inEasyNetQ(inEasyNetQ(`{"a": 1}`))), "", `{"a": 1}`, ""},
		"record, as asked":  {"none", message(inEasyNetQ(`1`)), "", inEasyNetQ(`1`), ""},
		"closed":            {"", message(inCloudEvent(`1`)), "", inCloudEvent(`1`), "unwrap: [cloudevents]"},
		"closed on purpose": {"none", message(inCloudEvent(`1`)), "", inCloudEvent(`1`), ""},
		"celery":            {"celery", message(task(`{"a": 1}`)), `{"kwargs": {"a": 2}}`, task(`{"a":2}`), "past their expires field"},
		"celery misfit":     {"celery", message(task(`{}`)), `{"a": 2}`, task(`{}`), "does not fit the celery envelope"},
		"connect":           {"connect", message(connect(`{"a": 1}`)), `{"b": 2}`, connect(`{"a":1,"b":2}`), "its Connect schema lacks"},
		"s3":                {"", message(`["com.amazon.sqs.javamessaging.MessageS3Pointer", {}]`), "", `["com.amazon.sqs.javamessaging.MessageS3Pointer", {}]`, "only their pointers"},
		"truncated":         {"", message(`{"a`, "IS_PAYLOAD_TRUNCATED", "true"), "", `{"a`, "cut its body short"},
		"fault event":       {"", message(fault), "", fault, "only tells of a failure"},
	} {
		out := compile(t, config.Route{Unwrap: strings.Fields(tc.unwrap)}).Outgoing(t.Context(), tc.message, tc.patch)
		says := out.NotAMessage + out.PatchProblem + strings.Join(out.Warnings, " ")
		assert.Equal(t, tc.body, string(envelope.Body(out.Message)), name)
		assert.Equal(t, tc.body != string(tc.message.GetData()), out.BodyChanged, name)
		assert.Contains(t, says, tc.says, name)
		assert.Equal(t, tc.says == "", says == "", name)
	}
}

func TestARecordStoredWithoutItsFailureIsStillRead(t *testing.T) {
	m := message(inEasyNetQ(`{"a": 1}`))
	out := payload.Plain().Outgoing(t.Context(), m, "")
	assert.Equal(t, "billing", out.Message.GetOrigin().GetAddress())
	assert.Equal(t, "inner", out.Message.GetId())
	assert.True(t, search(t, payload.Plain(), stored(m), &dlqv1.Filter{Where: new(`error.type == "Shop.Gone" && payload.a == 1`)}).Matches)

	letter := stored(m)
	payload.Plain().Display(t.Context(), letter)
	assert.Equal(t, "no discount", letter.GetError().GetMessage())
	assert.Equal(t, "billing", letter.GetMessage().GetOrigin().GetAddress())
	assert.Nil(t, m.GetOrigin())
}

// Only two large bodies are open at once, so a use that kept its place would stop the rest.
func TestLargeBodiesTakeTurns(t *testing.T) {
	inspector := compile(t, config.Route{
		Schema: &config.Schema{JSON: schemaFile(t, `{}`)}, IdempotencyKey: cel("payload.id"), Redact: []string{"payload.card"},
	})
	m := message(gzipped(fmt.Sprintf(`{"id": "o-1"%s}`, strings.Repeat(" ", 1<<20))), "Content-Encoding", "gzip")
	var uses sync.WaitGroup
	for range 3 {
		uses.Go(func() {
			examined := inspector.Examine(t.Context(), m)
			assert.Equal(t, "o-1", examined.IdempotencyKey())
			assert.Equal(t, "gone", examined.Classify(payload.Report{Error: &dlqv1.Error{Message: "gone"}}).Error.GetMessage())
			assert.Equal(t, `{"a":1,"id":"o-1"}`, after(t, inspector, m, inspector.Outgoing(t.Context(), m, `{"a": 1}`)))
			assert.Equal(t, `{"id":"o-1"}`, inspector.Render(t.Context(), m))
			assert.Zero(t, search(t, inspector, stored(m), &dlqv1.Filter{Contains: new("absent")}))
			assert.Empty(t, inspector.CheckEnvelopes(t.Context(), []*dlqv1.Message{m}))
		})
	}
	uses.Wait()
}

func TestWhatCannotBeEvaluatedIsNotAMiss(t *testing.T) {
	redacting := compile(t, config.Route{Redact: []string{"payload.card"}})
	cut, unreadable := stored(message(`{"card": "41`, "tenant", "acme")), payload.Result{Unreadable: true}
	cut.Error = &dlqv1.Error{Type: "TimeoutException"}
	for _, tc := range []struct {
		inspector *payload.Inspector
		filter    *dlqv1.Filter
		want      payload.Result
	}{
		{payload.Plain(), &dlqv1.Filter{Where: new(`payload.a == 1`)}, unreadable},
		{payload.Plain(), &dlqv1.Filter{Where: new(`headers.absent == 1`)}, payload.Result{}},
		{payload.Plain(), &dlqv1.Filter{Where: new(`payload.a == 1`), Contains: new("absent")}, payload.Result{}},
		{redacting, &dlqv1.Filter{Where: new(`headers.tenant != "acme"`)}, unreadable},
		{redacting, &dlqv1.Filter{Contains: new("acme")}, unreadable},
		{redacting, &dlqv1.Filter{Where: new(`error.type == "TimeoutException"`)}, payload.Result{Matches: true}},
	} {
		assert.Equal(t, tc.want, search(t, tc.inspector, cut, tc.filter), "%v", tc.filter)
	}
}
