package payload_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/policy/repair"
)

const strictOrder = `{
	"required": ["customer_id"], "additionalProperties": false,
	"properties": {
		"customer_id": {"type": "string"}, "amount": {"type": "number", "minimum": 0}, "quantity": {"type": "integer"}, "unit-price": {"type": "number"},
		"status": {"enum": ["PAID", "OPEN"]}, "tier": {"enum": ["Pro", "Free"]}, "tags": {"items": {"enum": ["gift"]}},
		"items": {"items": {"$ref": "#/$defs/item"}}, "total": {"$ref": "#/$defs/money"}},
	"$defs": {
		"item": {"required": ["n"], "properties": {"price": {"type": ["number", "null"]}, "n": {"default": 1}}},
		"money": {"required": ["currency", "value"], "properties": {"currency": {"default": "EUR"}, "value": {"type": "number"}}}}}`

func suggestion(t *testing.T, inspector *payload.Inspector, body string) string {
	t.Helper()
	invalid := inspector.Outgoing(t.Context(), message(body), "")
	require.NotEmpty(t, invalid.Invalid, body)
	fixes := inspector.Suggest(t.Context(), invalid)
	short, _ := repair.Steps(fixes)
	steps := repair.Describe(short)
	if steps != "" {
		out := repaired(t, inspector, message(body), steps)
		assert.Empty(t, out.RepairProblem+out.Invalid, steps)
	}
	return steps
}

func TestSuggestions(t *testing.T) {
	inspector := compile(t, config.Route{Schema: &config.Schema{JSON: schemaFile(t, strictOrder)}})
	const valid = `{"customer_id":"c",`
	for body, want := range map[string]string{
		valid + `"amount":"12.50"}`:                            `set payload.amount = decimal(payload.amount)`,
		valid + `"unit-price":"1"}`:                            `set payload["unit-price"] = decimal(payload["unit-price"])`,
		valid + `"items":[{"n":1,"price":"1"},{"price":"2"}]}`: `set payload.items[*].price = decimal(item.price); set payload.items[*].n = item.?n.orValue(1)`,
		`{"customerId":"c"}`:                                   `rename payload.customerId to payload.customer_id`,
		`{"cust_id":"c"}`:                                      `rename payload.cust_id to payload.customer_id`,
		`{"client":"c"}`:                                       `rename payload.client to payload.customer_id`,
		valid + `"qty":"3"}`:                                   `rename payload.qty to payload.quantity; set payload.quantity = decimal(payload.quantity)`,
		valid + `"total":{"value":1}}`:                         `set payload.total.currency = payload.?total.optMap(v, v.?currency.orValue("EUR"))`,
		valid + `"total":{"value":1,"Currency":"USD"}}`:        `rename payload.total.Currency to payload.total.currency`,
		valid + `"status":"paid"}`:                             `set payload.status = payload.status.upperAscii()`,
		valid + `"tags":["Gift"]}`:                             `set payload.tags[*] = item.lowerAscii()`,
		valid + `"tier":"PRO"}`:                                `set payload.tier = {"free": "Free", "pro": "Pro"}[?payload.tier.lowerAscii()].orValue(payload.tier)`,

		// No step would make these valid, or it would be a guess at a meaning.
		valid + `"amount":"-1"}`:                        "",
		valid + `"amount":"12,50"}`:                     "",
		valid + `"amount":"1","status":"lost"}`:         "",
		valid + `"amount_cents":1250}`:                  "",
		valid + `"total":{"currency":"EUR","cents":1}}`: "",
		`{}`:    "",
		`{"a":`: "",
	} {
		assert.Equal(t, want, suggestion(t, inspector, body), body)
	}
}

func TestTheGuardedFormLeavesOtherLettersAsTheyAre(t *testing.T) {
	inspector := compile(t, config.Route{Schema: &config.Schema{JSON: schemaFile(t, strictOrder)}})
	const broken = `{"customerId":"c","amount":"1","tier":"PRO","tags":["Gift"],"items":[{"price":"1"}],"total":{"value":1}}`
	_, guarded := repair.Steps(inspector.Suggest(t.Context(), inspector.Outgoing(t.Context(), message(broken), "")))
	steps := repair.Describe(guarded)
	require.Empty(t, repaired(t, inspector, message(broken), steps).Invalid, steps)
	for _, body := range []string{`{"customer_id":"c"}`, `{"customer_id":"c","amount":1.10,"tier":"Pro","tags":[],"items":[{"n":2,"price":null}]}`} {
		assert.Equal(t, body, bodyOrProblem(repaired(t, inspector, message(body), steps)), steps)
	}
}

func TestSuggestionsForProtobuf(t *testing.T) {
	inspector := compile(t, config.Route{Schema: &config.Schema{Message: "Order", Proto: schemaFile(t, `
		syntax = "proto2"; import "buf/validate/validate.proto";
		message Order {
			optional string status = 1 [(buf.validate.field).string = {in: ["PAID"]}];
			required string currency = 2 [default = "EUR"];
		}`)}})
	assert.Equal(t, `set payload.currency = payload.?currency.orValue("EUR"); set payload.status = payload.status.upperAscii()`, suggestion(t, inspector, "\x0a\x04paid"))
}

func TestASuggestionSaysNothingOfAHiddenValue(t *testing.T) {
	inspector := compile(t, config.Route{Schema: &config.Schema{JSON: schemaFile(t, strictOrder)}, Redact: []string{"payload.amount", "payload.customer_id"}})
	assert.Empty(t, suggestion(t, inspector, `{"customer_id":"c","amount":"12.50"}`))
	assert.Equal(t, `set payload.quantity = decimal(payload.quantity)`, suggestion(t, inspector, `{"customer_id":"c","amount":12.50,"quantity":"3"}`))
}
