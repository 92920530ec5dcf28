package payload_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const avroOrder = `{"type": "record", "name": "Order", "fields": [{"name": "id", "type": "long"}, {"name": "card", "type": "string"}]}`

func schemaFile(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "schema.proto")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func compile(t testing.TB, route config.Route) *payload.Inspector {
	inspector, err := payload.Compile(&route)
	require.NoError(t, err)
	return inspector
}

func cel(source string) config.Expression {
	return config.Expression{At: config.Position{File: "dlq.yaml", Line: 9}, Source: source}
}

// message takes a body, then the name and the value of each header.
func message(body string, headers ...string) *dlqv1.Message {
	m := &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: "m-1"}, Body: &dlqv1.Message_Data{Data: []byte(body)}}
	for i := 0; i < len(headers); i += 2 {
		m.Headers = append(m.Headers, envelope.NewHeader(headers[i], []byte(headers[i+1])))
	}
	return m
}

func TestTheSchemaOverrulesEveryoneElse(t *testing.T) {
	inspector := compile(t, config.Route{
		Schema: &config.Schema{JSON: schemaFile(t, `{"required": ["amount"], "additionalProperties": {"type": "number"}}`)},
		Rules:  []config.Rule{{When: cel(`payload.amount > 100 && error.type == "Limit" && attempts == 2`), Reason: dlqv1.Reason_REASON_REJECTED}},
	})
	report := payload.Report{Error: &dlqv1.Error{Type: "Limit"}, Claimed: dlqv1.Reason_REASON_TIMEOUT, Attempts: 2}
	for _, tc := range []struct {
		examined *payload.Examination
		want     dlqv1.Reason
		path     string
	}{
		{inspector.Examine(t.Context(), message(`{"amount": 1}`)), dlqv1.Reason_REASON_TIMEOUT, ""},
		{inspector.Examine(t.Context(), message(`{"amount": 101}`)), dlqv1.Reason_REASON_REJECTED, ""},
		{inspector.Examine(t.Context(), message(`{}`)), dlqv1.Reason_REASON_SCHEMA_VIOLATION, "/amount"},
		{inspector.Examine(t.Context(), message(`{"amo`)), dlqv1.Reason_REASON_MALFORMED_PAYLOAD, ""},
		{inspector.Examine(t.Context(), message(``)), dlqv1.Reason_REASON_MALFORMED_PAYLOAD, ""},
		{inspector.Examine(t.Context(), &dlqv1.Message{}), dlqv1.Reason_REASON_TIMEOUT, ""},
		{inspector.ExamineBodiless(message(`{}`)), dlqv1.Reason_REASON_TIMEOUT, ""},
		{payload.Plain().Examine(t.Context(), message(`{"amo`)), dlqv1.Reason_REASON_TIMEOUT, ""},
	} {
		decision := tc.examined.Classify(report)
		assert.NoError(t, tc.examined.Unavailable)
		assert.Equal(t, tc.want, decision.Reason)
		assert.Equal(t, tc.want, decision.Group.Reason)
		assert.Equal(t, tc.path, decision.Group.Path)
		assert.Equal(t, "Limit", decision.Error.GetType())
	}

	longName := inspector.Examine(t.Context(), message(`{"amount": 1, "\u0000`+strings.Repeat("é", 1000)+`": true}`))
	assert.Equal(t, "/\uFFFD"+strings.Repeat("é", 254), longName.Violations[0].GetPath())
	assert.Equal(t, "json", inspector.Schemas()[0].GetFormat())
}

func TestARegistryThatIsDown(t *testing.T) {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	inspector := compile(t, config.Route{
		Schema: &config.Schema{Registry: &config.Registry{URL: down.URL}},
		Rules:  []config.Rule{{When: cel(`!has(payload.id)`), Reason: dlqv1.Reason_REASON_REJECTED}},
	})
	m := message("\x00\x00\x00\x00\x01\x02")
	examined := inspector.Examine(t.Context(), m)
	assert.ErrorIs(t, examined.Unavailable, payload.ErrUnavailable)
	assert.Equal(t, dlqv1.Reason_REASON_HANDLER_ERROR, examined.Classify(payload.Report{}).Reason)
	_, err := inspector.Patch(t.Context(), m, `{"id": 1}`)
	assert.ErrorIs(t, err, payload.ErrUnavailable)
}

func TestKeys(t *testing.T) {
	keyed := message(`{"event": 9007199254740993, "order": "o-1"}`)
	keyed.KeyValue = &dlqv1.Message_KeyData{KeyData: []byte{0xff}}
	byPayload := config.Route{IdempotencyKey: cel("payload.event"), Ordering: config.Ordering{Mode: config.OrderHold, Key: cel("payload.order")}}
	for _, tc := range []struct {
		route                 config.Route
		message               *dlqv1.Message
		idempotency, ordering string
	}{
		{config.Route{Ordering: config.Ordering{Mode: config.OrderNone}}, keyed, "m-1", ""},
		{config.Route{Ordering: config.Ordering{Mode: config.OrderSupersede}}, keyed, "m-1", "\xff"},
		{byPayload, keyed, "9007199254740993", "o-1"},
		{byPayload, message(`{}`), "m-1", ""},
		{byPayload, &dlqv1.Message{IdValue: &dlqv1.Message_IdData{IdData: []byte{0}}}, "\x00", ""},
		{byPayload, nil, "", ""},
	} {
		examined := compile(t, tc.route).Examine(t.Context(), tc.message)
		assert.Equal(t, tc.idempotency, examined.IdempotencyKey())
		assert.Equal(t, tc.ordering, examined.OrderingKey())
	}
}

func TestMistakesInARouteNameTheirPlace(t *testing.T) {
	at := config.Position{File: "dlq.yaml", Line: 9}
	for want, route := range map[string]config.Route{
		"rules[0].when: the expression gives int":  {Rules: []config.Rule{{When: cel("1")}}},
		"idempotency_key: a key cannot use error":  {IdempotencyKey: cel("error.type")},
		"ordering.key: column 1: undeclared":       {Ordering: config.Ordering{Key: cel("order_id")}},
		"schema.version: column":                   {Schema: &config.Schema{Version: cel("("), Versions: map[string]*config.Schema{"1": {}}}},
		"schema: registry.url must be":             {Schema: &config.Schema{At: at, Registry: &config.Registry{URL: "registry:8081"}}},
		`redact: "card.number" is not a path`:      {At: at, Redact: []string{"card.number"}},
		`redact: "payload..a" is not a path`:       {At: at, Redact: []string{"payload..a"}},
		`redact: "headers.x-auth-*" is not a path`: {At: at, Redact: []string{"headers.x-auth-*"}},
	} {
		_, err := payload.Compile(&route)
		assert.ErrorContains(t, err, "dlq.yaml:9: "+want)
	}
}

func TestPatch(t *testing.T) {
	original := message(`{"id": 9007199254740993}`, "tenant", "acme")
	patched, err := payload.Plain().Patch(t.Context(), original, `{"currency": "EUR"}`)
	require.NoError(t, err)
	assert.Equal(t, `{"currency":"EUR","id":9007199254740993}`, patched.GetText())
	assert.Equal(t, original.GetHeaders(), patched.GetHeaders())
	assert.Equal(t, `{"id": 9007199254740993}`, string(original.GetData()))

	for _, patch := range []string{`{"a":`, `[]`, `null`, `"{}"`} {
		var mistake *problem.Error
		require.ErrorAs(t, payload.CheckPatch(patch), &mistake, patch)
		assert.Equal(t, "patch", mistake.Fields[0].Path)
	}
	assert.NoError(t, payload.CheckPatch(`{"a": null}`))
	_, err = payload.Plain().Patch(t.Context(), message("a,b"), `{}`)
	assert.EqualError(t, err, "patch: the payload cannot be decoded: not valid JSON: unexpected character at byte 0")
	_, err = payload.Plain().Patch(t.Context(), &dlqv1.Message{}, `{}`)
	assert.EqualError(t, err, "patch: the message has no body to patch")
}

func TestDisplayWithoutRedaction(t *testing.T) {
	avro := compile(t, config.Route{Schema: &config.Schema{Avro: schemaFile(t, avroOrder)}})
	for _, tc := range []struct {
		inspector           *payload.Inspector
		body, text, decoded string
	}{
		{payload.Plain(), `{ "a": 1 }`, `{ "a": 1 }`, ""},
		{payload.Plain(), "\xff", "", ""},
		{avro, "\x80\x01\x02x", "", `{"card":"x","id":64}`},
		{avro, "\x80", "", ""},
	} {
		stored := message(tc.body)
		letter := &dlqv1.Letter{Message: stored, PayloadState: dlqv1.PayloadState_PAYLOAD_STATE_PRESENT}
		tc.inspector.Display(t.Context(), letter)
		assert.Equal(t, tc.text, letter.GetMessage().GetText())
		assert.Equal(t, tc.body, string(envelope.Body(letter.GetMessage())))
		assert.Equal(t, tc.decoded, letter.GetDecodedPayload())
		assert.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_PRESENT, letter.GetPayloadState())
		assert.Equal(t, tc.body, string(stored.GetData()))
		assert.Equal(t, tc.text+tc.decoded, tc.inspector.Render(t.Context(), stored))
	}
}

func match(t *testing.T, search *payload.Search, inspector *payload.Inspector, letter *dlqv1.Letter) payload.Result {
	result, err := search.Match(t.Context(), inspector, letter)
	require.NoError(t, err)
	return result
}

func TestSearch(t *testing.T) {
	avro := compile(t, config.Route{Schema: &config.Schema{Avro: schemaFile(t, avroOrder)}})
	letter := &dlqv1.Letter{
		Message:  message(`{"city": "Z\u00fcrich \"HB\"", "total": 12}`, "Tenant", "acme"),
		Error:    &dlqv1.Error{Message: "No such discount"},
		Attempts: new(int32(5)),
	}
	matches := func(inspector *payload.Inspector, letter *dlqv1.Letter, filter *dlqv1.Filter) bool {
		search, err := payload.NewSearch(filter, "", true)
		require.NoError(t, err)
		assert.Equal(t, filter != nil, search.NeedsBody())
		return match(t, search, inspector, letter).Matches
	}
	for text, want := range map[string]bool{`ZÜRICH "hb"`: true, "TOTAL": true, "tenant": true, "ACME": true, "M-1": true, "no such": true, "Bern": false} {
		assert.Equal(t, want, matches(payload.Plain(), letter, &dlqv1.Filter{Contains: &text}), text)
	}
	for where, want := range map[string]bool{`payload.total > 10 && attempts == 5`: true, `payload.total > 12`: false, `payload.absent != 1`: false} {
		assert.Equal(t, want, matches(payload.Plain(), letter, &dlqv1.Filter{Where: &where}), where)
	}
	assert.True(t, matches(payload.Plain(), letter, nil))
	assert.False(t, matches(payload.Plain(), letter, &dlqv1.Filter{Contains: new("Bern"), Where: new("true")}))
	assert.True(t, matches(avro, &dlqv1.Letter{Message: message("\x80\x01\x02x")}, &dlqv1.Filter{Contains: new("64"), Where: new(`payload.card == "x"`)}))

	for by, want := range map[string]string{`headers.Tenant`: "acme", `payload.total / 10`: "1", `payload.absent`: "", `b"\xff"`: "\uFFFD"} {
		search, err := payload.NewSearch(nil, by, true)
		require.NoError(t, err)
		assert.Equal(t, want, match(t, search, payload.Plain(), letter).GroupKey)
	}

	var mistake *problem.Error
	_, err := payload.NewSearch(&dlqv1.Filter{Where: new("")}, "", true)
	require.ErrorAs(t, err, &mistake)
	assert.Equal(t, "filter.where", mistake.Fields[0].Path)
	_, err = payload.NewSearch(nil, "tenant", true)
	require.ErrorAs(t, err, &mistake)
	assert.Equal(t, "by", mistake.Fields[0].Path)
}

// BenchmarkIntake is what capture asks of a route for each 1 KiB order.
func BenchmarkIntake(b *testing.B) {
	const schema = `{"type": "object", "required": ["event_id", "order_id", "customer", "items"], "additionalProperties": false, "properties": {
		"event_id": {"type": "string", "minLength": 1}, "order_id": {"type": "integer", "minimum": 1},
		"currency": {"enum": ["EUR", "USD"]}, "created": {"type": "string", "format": "date-time"}, "note": {"type": "string"},
		"customer": {"type": "object", "properties": {"name": {"type": "string"}, "country": {"type": "string", "pattern": "^[A-Z]{2}$"}}},
		"items": {"type": "array", "minItems": 1, "items": {"type": "object", "required": ["sku", "quantity"], "properties": {
			"sku": {"type": "string"}, "quantity": {"type": "integer", "minimum": 1}, "price": {"type": "number", "minimum": 0}}}}}}`
	start := `{"event_id":"e-123456","order_id":123456,"currency":"EUR","created":"2026-01-02T03:04:05Z","customer":{"name":"A Customer","country":"DE"},` +
		`"items":[` + strings.Repeat(`{"sku":"SKU-000123","quantity":2,"price":19.99},`, 7) + `{"sku":"SKU-1","quantity":1,"price":0}],"note":"`
	m := message(fmt.Sprintf(`%-1022s"}`, start))
	report := payload.Report{Error: &dlqv1.Error{Type: "DiscountNotFound", Message: "discount SPRING24 not found for order 123456"}}
	for name, inspector := range map[string]*payload.Inspector{
		"plain":          payload.Plain(),
		"schema and key": compile(b, config.Route{Schema: &config.Schema{JSON: schemaFile(b, schema)}, IdempotencyKey: cel("payload.event_id")}),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				examined := inspector.Examine(b.Context(), m)
				if examined.IdempotencyKey() == "" || examined.Classify(report).Reason != dlqv1.Reason_REASON_HANDLER_ERROR {
					b.Fatal(examined.Violations)
				}
			}
		})
	}
}
