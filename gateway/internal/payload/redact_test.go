package payload_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestRedactionPaths(t *testing.T) {
	for _, tc := range []struct{ path, body, want string }{
		{"payload.card.number", `{"card": {"number": 4111, "brand": "v"}, "number": 1}`, `{"card":{"brand":"v","number":"#"},"number":1}`},
		{"payload.card", `{"card": {"number": 4111}}`, `{"card":"#"}`},
		{"payload", `{"a": 1}`, `"#"`},
		{"payload.card_number", `{"CardNumber": 1, "card": 2}`, `{"CardNumber":"#","card":2}`},
		{"payload.items.sku", `{"items": [{"sku": 1, "n": 2}, [{"sku": 3}]]}`, `{"items":[{"n":2,"sku":"#"},[{"sku":"#"}]]}`},
		{"payload.items[*].sku", `{"items": [{"sku": 1, "n": 2}]}`, `{"items":[{"n":2,"sku":"#"}]}`},
		{"payload.items[1]", `{"items": [1, 2, [3, 4]]}`, `{"items":[1,"#",[3,4]]}`},
		{"payload.*.email", `{"to": {"email": "a"}, "cc": [{"email": "b"}], "id": 1}`, `{"cc":[{"email":"#"}],"id":1,"to":{"email":"#"}}`},
		{`payload["a.b"]`, `{"a.b": 1, "a": {"b": 2}}`, `{"a":{"b":2},"a.b":"#"}`},
		{"payload.card.number", `{"card": "{\"number\": 4111}"}`, `{"card":"#"}`},
		{"payload.card.number", `"{\"card\": {\"number\": 4111}}"`, `"#"`},
		{"payload.card.number", `{"card": {"number": 4111}, "card": null}`, `{"card":null}`},
		{"payload.card.number", `{"card": {"number": 4111`, ``},
		{"headers.token", `{"token": 1`, `{"token": 1`},
	} {
		got := compile(t, config.Route{Redact: []string{tc.path}}).Render(t.Context(), message(tc.body))
		assert.Equal(t, tc.want, strings.ReplaceAll(got, "[redacted]", "#"), "%s in %s", tc.path, tc.body)
	}
}

// The secrets have no digits, so that the masking of groups cannot hide a leak.
const (
	cardSecret   = "swordfish"
	headerSecret = "opensesameopensesame"
)

func assertNoSecret(t *testing.T, text string) {
	t.Helper()
	assert.NotContains(t, text, cardSecret)
	assert.NotContains(t, text, headerSecret)
}

// letterOf stores a failure as intake does.
func letterOf(t *testing.T, inspector *payload.Inspector, m *dlqv1.Message) (*dlqv1.Letter, payload.Decision) {
	quote := "declined " + cardSecret + " with " + headerSecret
	examined := inspector.Examine(t.Context(), m)
	decision := examined.Classify(payload.Report{Error: &dlqv1.Error{Type: "Declined", Message: quote, Stack: "at pay(" + quote + ")"}})
	return &dlqv1.Letter{
		Message: m, PayloadState: dlqv1.PayloadState_PAYLOAD_STATE_PRESENT, Error: decision.Error, Violations: decision.Violations,
		IdempotencyKey: examined.IdempotencyKey(), OrderingKey: examined.OrderingKey(),
		History: []*dlqv1.Event{{Error: decision.Error, Violations: decision.Violations, Detail: decision.Why}},
	}, decision
}

func TestSecretsLeakNowhere(t *testing.T) {
	jsonSchema := &config.Schema{JSON: schemaFile(t, `{"properties": {"card": {"format": "uuid", "additionalProperties": false}}}`)}
	protoSchema := &config.Schema{Message: "Order", Proto: schemaFile(t, `syntax = "proto3"; import "buf/validate/validate.proto";
		message Order { option (buf.validate.message).cel = {id: "card", expression: "'bad card ' + this.card"}; string card = 1; }`)}
	for name, tc := range map[string]struct {
		schema *config.Schema
		body   string
	}{
		"no schema":       {nil, `{"card": "swordfish"}`},
		"violation":       {jsonSchema, `{"card": "swordfish"}`},
		"secret as a key": {jsonSchema, `{"card": {"swordfish": ["swordfish"]}}`},
		"malformed":       {jsonSchema, `{"card": "swordfish`},
		"custom rule":     {protoSchema, "\x0a\x09swordfish"},
		"avro":            {&config.Schema{Avro: schemaFile(t, avroOrder)}, "\x02\x12swordfish"},
	} {
		t.Run(name, func(t *testing.T) {
			route := config.Route{
				Schema: tc.schema, IdempotencyKey: cel(`"k" + payload.card`),
				Ordering: config.Ordering{Mode: config.OrderHold, Key: cel(`headers["X-Token"].substring(1)`)},
			}
			m := message(tc.body, "X-Token", "Bearer "+headerSecret, "tenant", "acme")
			m.Properties = &dlqv1.BrokerProperties{Driver: headerSecret}
			storedBeforeRedaction, _ := letterOf(t, compile(t, route), m)

			route.Redact = []string{"payload.card", "headers.x-token"}
			inspector := compile(t, route)
			require.True(t, inspector.Redacts())
			stored, decision := letterOf(t, inspector, m)
			assert.Equal(t, "declined [redacted] with [redacted]", decision.Group.Pattern)
			assertNoSecret(t, decision.Group.Path+inspector.Render(t.Context(), m))

			listed := proto.CloneOf(stored)
			listed.Message.Body = nil
			for _, letter := range []*dlqv1.Letter{stored, storedBeforeRedaction, listed} {
				before := proto.CloneOf(letter)
				// With no body to say what is secret, the tenant could be.
				tenant := "acme"
				if letter == listed || name == "malformed" {
					tenant = "[redacted]"
				}
				assertSearchIsBlind(t, inspector, letter, tenant)
				require.True(t, proto.Equal(before, letter))

				inspector.Display(t.Context(), letter)
				assertNoSecret(t, protojson.Format(letter)+string(envelope.Body(letter.GetMessage())))
				assert.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_REDACTED, letter.GetPayloadState())
				assert.Equal(t, tenant, letter.GetMessage().GetHeaders()[1].GetText())
				assert.Equal(t, "[redacted]", letter.GetOrderingKey())
			}
			assert.Equal(t, tc.body, string(m.GetData()))
			assert.Equal(t, "Bearer "+headerSecret, m.GetHeaders()[0].GetText())
		})
	}
}

func assertSearchIsBlind(t *testing.T, inspector *payload.Inspector, letter *dlqv1.Letter, tenant string) {
	for _, filter := range []*dlqv1.Filter{
		{Contains: new("sword")}, {Contains: new("sesame")}, {Where: new(`payload.card.startsWith("s")`)},
		{Where: new(`message.text.contains("sword") || error.stack.contains("sword") || headers["X-Token"].contains("sesame")`)},
	} {
		search, err := payload.NewSearch(filter, "", true)
		require.NoError(t, err)
		assert.False(t, match(t, search, inspector, letter).Matches, "%v", filter)
	}
	for _, by := range []string{"payload", "headers", "message", "error"} {
		search, err := payload.NewSearch(&dlqv1.Filter{Contains: new(tenant)}, by, true)
		require.NoError(t, err)
		result := match(t, search, inspector, letter)
		assert.True(t, result.Matches, by)
		assertNoSecret(t, match(t, search, inspector, letter).GroupKey)
	}
}

func TestErrorTextIsScrubbed(t *testing.T) {
	inspector := compile(t, config.Route{Redact: []string{"payload.secret"}})
	padding := strings.Repeat("x", 4090)
	for _, tc := range []struct{ secret, text, want string }{
		{`123`, "cvv 123 of order 91234", "cvv # of order 91234"},
		{`{"n": 4111111111111111, "name": "Zoë \"Z\" Li"}`, `n=x4111111111111111, "Zoë \"Z\" Li", Zo\u00eb \"Z\" Li`, `n=x#, "#", #`},
		{`["abcdef", "abcdefgh"]`, "abcdefgh", "#"},
		{`["", "-", true]`, "a - true", "a - true"},
		{`"swordfish"`, padding + "swordfish", padding + "[redac"},
	} {
		decision := inspector.Examine(t.Context(), message(`{"secret": `+tc.secret+`}`)).Classify(payload.Report{Error: &dlqv1.Error{Message: tc.text}})
		assert.Equal(t, tc.want, strings.ReplaceAll(decision.Error.GetMessage(), "[redacted]", "#"))
	}
}

func TestAListMasksErrorsStoredBeforeRedaction(t *testing.T) {
	letter := &dlqv1.Letter{
		PayloadState: dlqv1.PayloadState_PAYLOAD_STATE_PRESENT, Error: &dlqv1.Error{Message: "card 4111 declined", Stack: "pay(4111)"},
	}
	compile(t, config.Route{Redact: []string{"payload.card"}}).Display(t.Context(), letter)
	assert.Equal(t, "card [redacted] declined", letter.GetError().GetMessage())
	assert.Empty(t, letter.GetError().GetStack())
}

func TestWhatIsNotSecretStaysVisible(t *testing.T) {
	inspector := compile(t, config.Route{
		Schema: &config.Schema{JSON: schemaFile(t, `{"required": ["amount"], "properties": {"card": {"required": ["cvv"]}}}`)},
		Redact: []string{"payload.card.number", "payload.card.cvv"}, IdempotencyKey: cel("payload.card.brand"),
	})
	m := message(`{"card": {"brand": "visa", "number": "swordfish"}}`, "exception", "bad swordfish")
	m.KeyValue = &dlqv1.Message_Key{Key: cardSecret}
	letter, _ := letterOf(t, inspector, m)
	search, err := payload.NewSearch(nil, "payload.card.brand", true)
	require.NoError(t, err)
	assert.Equal(t, "visa", match(t, search, inspector, letter).GroupKey)

	inspector.Display(t.Context(), letter)
	assert.Equal(t, "visa", letter.GetIdempotencyKey())
	assert.Equal(t, "[redacted]", letter.GetMessage().GetKey())
	assert.Equal(t, "bad [redacted]", letter.GetMessage().GetHeaders()[0].GetText())
	var violations []string
	for _, violation := range inspector.RedactViolations(letter.GetViolations()) {
		violations = append(violations, violation.GetPath()+" "+violation.GetMessage())
	}
	assert.Equal(t, []string{"/amount is required", "/card/cvv is required"}, violations)
}
