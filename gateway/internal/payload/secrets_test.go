package payload_test

import (
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// everyProperty stands for a driver whose one property is what it stored.
var everyProperty = drivers.Driver{Name: "test", ReadProperties: func(m *dlqv1.Message) map[string]string {
	return map[string]string{"correlation_id": string(m.GetProperties().GetData())}
}}

// plantedLetter has a secret in every part but the body, as if stored before `redact` was set.
func plantedLetter(body, secret string) *dlqv1.Letter {
	m := message(body, "copy", secret, secret, "1", "argsrepr", "('"+secret[:9]+"...")
	envelope.SetID(m, []byte("id-"+secret))
	envelope.SetKey(m, []byte("\xff"+secret))
	m.ContentType, m.Properties = secret, &dlqv1.BrokerProperties{Data: []byte(secret)}
	m.Origin = &dlqv1.Origin{Address: "cards." + secret, Position: secret, Consumer: secret, Stream: secret, Incarnation: secret}
	failure := &dlqv1.Error{Type: secret + "Error", Message: "bad " + secret, Stack: secret}
	violations := []*dlqv1.Violation{{Path: "/by/" + secret, Message: secret}}
	return &dlqv1.Letter{
		Message: m, PayloadState: dlqv1.PayloadState_PAYLOAD_STATE_PRESENT, Error: failure, Violations: violations,
		NativeReason: secret, StateDetail: secret, IdempotencyKey: secret, OrderingKey: secret,
		History: []*dlqv1.Event{{Error: failure, Violations: violations, NativeReason: secret, Detail: secret, Destination: secret}},
	}
}

func TestNoManglingUncoversASecret(t *testing.T) {
	var inspectors []*payload.Inspector
	for _, unwrap := range []string{"", "none", "gzip cloudevents celery"} {
		inspector, err := payload.Compile(&config.Route{Redact: []string{"payload.card.number"}, Unwrap: strings.Fields(unwrap)}, everyProperty)
		require.NoError(t, err)
		inspectors = append(inspectors, inspector)
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`7[1-9]{15}|z[g-z]{11}`).Draw(t, "secret")
		body := fmt.Sprintf(rapid.SampledFrom([]string{
			`{"card": {"number": %q}, "copy": %[1]q}`, `{"card": %q, "copy": %[1]q}`, `{"copy": %q, "card": "{\"number\": \"%[1]s\"}"}`,
			`{"card": [{"number": {"full": %q}}]}`, `{"card": {"number": %q}, "card": null}`, `{"raw": "<card><number>%s</number></card>"}`,
		}).Draw(t, "shape"), secret)
		for range rapid.IntRange(0, 3).Draw(t, "manglings") {
			body = rapid.SampledFrom([]func(string) string{
				quoted, inBase64, gzipped, inSNS, inCloudEvent, inEasyNetQ,
				func(body string) string {
					if strings.HasPrefix(body, "{") {
						body = `[[` + body + `], {}, {}]`
					}
					return inKombu(body, `{"task": "t", "id": "i"}`)
				},
				func(body string) string { return body[:rapid.IntRange(0, len(body)).Draw(t, "cut")] },
			}).Draw(t, "mangling")(body)
		}
		for _, inspector := range inspectors {
			letter := plantedLetter(body, secret)
			for _, by := range []string{"payload", "envelope", "headers", "properties", "message", "error"} {
				s, err := payload.NewSearch(nil, by, true)
				require.NoError(t, err)
				result, err := s.Match(t.Context(), inspector, letter)
				require.NoError(t, err)
				require.NotContains(t, result.GroupKey, secret[:9], by)
			}
			s, err := payload.NewSearch(&dlqv1.Filter{Contains: new(secret[:9])}, "", true)
			require.NoError(t, err)
			result, err := s.Match(t.Context(), inspector, letter)
			require.NoError(t, err)
			require.False(t, result.Matches)

			inspector.Display(t.Context(), letter)
			require.NotContains(t, prototext.Format(letter), secret[:9])
		}
	})
}

func TestAChangeOfUnwrapUncoversNothing(t *testing.T) {
	const card = `{"card": "swordfish", "item": "marmalade"}`
	task := message(`[[], `+card+`, {}]`, "task", "bill", "id", "t-1", "kwargsrepr", "{'card': 'swordf...")
	for _, tc := range []struct {
		message *dlqv1.Message
		paths   []string
	}{
		{message(inCloudEvent(card)), []string{"payload.card", "payload.data.card"}},
		{message(inSNS(inCloudEvent(card))), []string{"payload.card", "payload.data.card", "payload.Message.data.card"}},
		{task, []string{"payload.card", "payload.kwargs.card", "payload[1].card"}},
	} {
		for _, path := range tc.paths {
			for _, unwrap := range [][]string{nil, {"none"}, {"cloudevents", "celery"}} {
				letter := stored(tc.message)
				compile(t, config.Route{Redact: []string{path}, Unwrap: unwrap}).Display(t.Context(), letter)
				assert.NotContains(t, letter.String(), "swordf", "%s %v", path, unwrap)
				assert.Contains(t, letter.String(), "marmalade", "%s %v", path, unwrap)
			}
		}
	}
}

func TestAHiddenHeaderIsHiddenWhereverItIs(t *testing.T) {
	const attributes = `{"Type": "Notification", "TopicArn": "a", "Message": "{}", "MessageAttributes": {"token": {"Type": "String", "Value": "swordfish"}}}`
	for _, unwrap := range [][]string{nil, {"none"}} {
		inspector := compile(t, config.Route{Redact: []string{"headers.token"}, Unwrap: unwrap})
		for i, m := range []*dlqv1.Message{
			message(attributes), message(attributes[:len(attributes)-2]), message(inKombu("{}", `{"token": "swordfish"}`)),
			message(`{"copy": "swordfish"}`, "token", "swordfish"), message(gzipped("swordfish"), "token", "swordfish"),
			message("{}", "NServiceBus.AmazonSQS.Headers", `{"token": "swordfish"}`),
		} {
			letter := stored(m)
			letter.Error = &dlqv1.Error{Message: "bad swordfish"}
			assert.False(t, search(t, inspector, letter, &dlqv1.Filter{Contains: new("swordf")}).Matches, "%v %d", unwrap, i)
			inspector.Display(t.Context(), letter)
			assert.NotContains(t, letter.String(), "swordf", "%v %d", unwrap, i)
			if len(m.GetData()) > len("{}") {
				assert.NotEqual(t, m.GetData(), envelope.Body(letter.GetMessage()), "%v %d", unwrap, i)
			}
		}
	}
}

func TestPropertiesAndEnvelopeFieldsCanBeHidden(t *testing.T) {
	inspector, err := payload.Compile(&config.Route{Redact: []string{"properties.correlation_id", "envelope.MessageId"}}, everyProperty)
	require.NoError(t, err)
	letter := stored(message(inSNS(`{"a": "swordfish"}`)))
	letter.Message.Properties = &dlqv1.BrokerProperties{Data: []byte("swordfish")}
	assert.True(t, search(t, inspector, letter, &dlqv1.Filter{Where: new(`envelope.MessageId == "[redacted]" && envelope.TopicArn == "arn:orders"`)}).Matches)
	inspector.Display(t.Context(), letter)
	assert.Equal(t, map[string]string{"correlation_id": "[redacted]"}, letter.GetBrokerProperties())
	assert.Equal(t, `{"a":"[redacted]"}`, letter.GetDecodedPayload())
}

func TestAChangedSecretIsStillRecognised(t *testing.T) {
	const number, email = "4012888888881881", "ann.lee@shop.example"
	inspector := compile(t, config.Route{Redact: []string{"payload.card"}})
	examined := inspector.Examine(t.Context(), message(`{"card": {"number": `+number+`, "email": "`+email+`", "pin": "4821"}}`))
	for text, want := range map[string]string{
		"4012-8888-8888-1881": "#", number[:12] + "...": "#...", "ANN.LEE@SHOP.EXAMPLE": "#", "?to=" + url.QueryEscape(email): "?to=#",
		hex.EncodeToString([]byte(number)): "#", inBase64(number): "#==", inBase64("n=" + number + ";"): "bj00#Ow==",
		"pin4821 of order 948210": "pin# of order 948210", `card={"card":"another"}`: `card={"card":"#"}`,
	} {
		shown := examined.Classify(payload.Report{Error: &dlqv1.Error{Message: text}}).Error.GetMessage()
		assert.Equal(t, want, strings.ReplaceAll(shown, "[redacted]", "#"), text)
	}
}

func FuzzDisplay(f *testing.F) {
	for _, body := range []string{`{"card": {"number": "4111 é"}, "a": "4111 É"}`, inSNS(inBase64(gzipped(`{"card": "x"}`))), inKombu("[[], {}, {}]", "{}")} {
		f.Add([]byte(body), "card 4111 é")
	}
	inspector := compile(f, config.Route{Redact: []string{"payload.card.number", "headers.token"}, Unwrap: []string{"gzip", "cloudevents"}})
	f.Fuzz(func(t *testing.T, body []byte, text string) {
		letter := stored(message(string(body), "token", text, text, text))
		letter.Error = &dlqv1.Error{Message: envelope.Clean(text)}
		inspector.Display(t.Context(), letter)
		_, err := proto.Marshal(letter)
		require.NoError(t, err, "what is shown must be valid text")
	})
}
