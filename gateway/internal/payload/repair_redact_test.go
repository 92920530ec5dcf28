package payload_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func guardedRoute(t *testing.T) *payload.Inspector {
	return compile(t, config.Route{Redact: []string{
		"payload.card.number", "payload.card.cvv", "payload.old_card.number", "payload.salary", "payload.pins[1]", "payload.person", "headers.token", "headers.key",
	}})
}

func guardedMessage(card, cvv, token string) *dlqv1.Message {
	m := message(fmt.Sprintf(`{"card":{"number":%q,"cvv":%s,"brand":"v"},"note":"card %s","by":{%q:1},"salary":"%s.50","pins":[7,%s],`+
		`"person":{"name":"%s","debug":1},"json":%s,"n":"2"}`, card, cvv, card, card, cvv, cvv, token, quoted(`{"card":{"cvv":`+cvv+`}}`)), "token", token, "copy", cvv)
	envelope.SetKey(m, []byte(card))
	return m
}

// after is the payload of an operator's preview.
func after(t *testing.T, inspector *payload.Inspector, m *dlqv1.Message, out payload.Outgoing) string {
	text, _ := inspector.Preview(t.Context(), m, out, true)
	return text
}

// allShown is everything that a plan tells operators and viewers about one letter.
func allShown(t *testing.T, inspector *payload.Inspector, m *dlqv1.Message, out payload.Outgoing) string {
	shown := fmt.Sprintln(out.PatchProblem, out.RepairProblem, out.ChangedBy, out.Invalid, out.Violations, out.Warnings)
	if out.Invalid != "" {
		shown += fmt.Sprintln(inspector.Suggest(t.Context(), out))
	}
	for _, trusted := range []bool{true, false} {
		if out.Patched {
			shown += fmt.Sprintln(inspector.Preview(t.Context(), m, out, trusted))
		}
	}
	return shown
}

func TestARepairCannotBringAHiddenValueIntoView(t *testing.T) {
	inspector := guardedRoute(t)
	for _, steps := range []string{
		`set payload.x = payload.card.number`, `set payload.x = string(payload.card.cvv)`, `set payload.x = payload.card`, `set headers.x = payload.card.cvv`,
		`set payload.x = payload.card.number.reverse()`, `set payload.x = payload["ca" + "rd"].number`, `set payload.x = payload.?card.?cvv.orValue(0)`,
		`set payload.x = [payload].map(p, p.card.cvv)`, `set payload.pins[*] = item + 1`, `set payload.x = '%s'.format([payload.card])`,
		`set payload.x = headers.token`, `set payload.x = headers.copy`, `set payload.x = message.key.reverse()`, `set payload.x = message.text.reverse()`,
		`set payload.x = payload.note.reverse()`, `set payload.x = payload.json.reverse()`, `set payload.x = payload.person.name`,
		`set payload.x = payload.card.cvv > 500`, `set payload.card.cvv = payload.card.cvv > 500 ? 1 / 0 : 1`, `set payload.x = timestamp(payload.card.number)`,
		`set payload.x = {'a': 1}[payload.card.number]`, `set payload.x = int(payload.person.name)`, `set payload.x = size(payload.card.number)`,
		`rename payload.card.cvv to payload.cvv`, `rename payload.card to payload.c`, `rename payload.card to payload.old_card`, `rename headers.token to headers.t`,
		`rename payload.person.name to payload.name`, `remove payload.pins[0]`, `rename payload.card to payload.data.card; rename payload.data to payload.d`,
		`rename payload.note to payload.m; set payload.x = payload.m.reverse()`, `rename payload.card.cvv to payload.t; set payload.x = payload.t + 1; remove payload.t`,
		`set payload.guess = 123; rename payload.guess to payload.card.cvv`, `set headers.guess = 'opensesame'; rename headers.guess to headers.token`,
		`set payload.salary = decimal(payload.salary); set payload.x = payload.salary + 1`,
	} {
		one := repaired(t, inspector, guardedMessage("4111222233334444", "123", "opensesame"), steps)
		other := repaired(t, inspector, guardedMessage("5500666677778888", "987", "abracadabra"), steps)
		if one.RepairProblem == "" {
			// It ran without the hidden values, so it shows the same whatever they are.
			stored := guardedMessage("4111222233334444", "123", "opensesame")
			assert.Fail(t, "the repair was applied", "%s: %s", steps, after(t, inspector, stored, one))
		}
		assert.Equal(t, one.RepairProblem, other.RepairProblem, "the problem must not depend on a hidden value: %s", steps)
	}
}

func TestWhatARepairShowsDoesNotDependOnHiddenValues(t *testing.T) {
	inspector := guardedRoute(t)
	for _, steps := range []string{
		`set payload.x = payload.by.map(k, k.reverse())`, `set payload.x = payload.card == {'number': '4111222233334444', 'cvv': 123, 'brand': 'v'}`,
		`set payload.x = 123 in payload.pins`, `set payload.x = payload.pins.exists(p, p == 123) || true`,
		`set payload.card.cvv = 123`, `set headers.token = 'opensesame'`, `rename headers.token to headers.key`, `remove payload.card`,
	} {
		shown := func(m *dlqv1.Message) string {
			out := repaired(t, inspector, m, steps)
			return allShown(t, inspector, m, out)
		}
		assert.Equal(t, shown(guardedMessage("4111222233334444", "123", "opensesame")), shown(guardedMessage("5500666677778888", "987", "abracadabra")), steps)
	}
}

func TestARepairWorksAroundHiddenValuesAndOnThem(t *testing.T) {
	inspector, m := guardedRoute(t), guardedMessage("4111222233334444", "123", "opensesame")
	for steps, want := range map[string]string{
		`set payload.n = decimal(payload.n)`:                       `"n":2}`,
		`set payload.card.brand = payload.card.brand.upperAscii()`: `{"card":{"number":"4111222233334444","cvv":123,"brand":"V"}`,
		`set payload.salary = decimal(payload.salary.trim())`:      `"salary":123.50`,
		`set payload.x = has(payload.card.cvv)`:                    `"x":true`,
		`rename payload.card to payload.Card`:                      `{"Card":{"number":"4111222233334444"`,
		`rename payload.card.number to payload.old_card.number`:    `"old_card":{"number":"4111222233334444"}`,
		`rename payload.note to payload.comment`:                   `"comment":"card 4111222233334444"`,
		`remove payload.person.debug`:                              `"person":{"name":"opensesame"}`,
		`set payload.pins[0] = 8`:                                  `"pins":[8,123]`,
	} {
		out := repaired(t, inspector, m, steps)
		assert.Contains(t, bodyOrProblem(out), want, steps)
		assert.NotRegexp(t, "4111|123|opensesame", after(t, inspector, m, out), steps)
	}
}

func TestARepairCannotUncoverAValueByNamingAnotherSchema(t *testing.T) {
	version := func(field string) *config.Schema {
		return &config.Schema{Message: "Order", Proto: schemaFile(t, `syntax = "proto3"; message Order { int32 `+field+` = 1; }`)}
	}
	inspector := compile(t, config.Route{Redact: []string{"payload.cvv"}, Schema: &config.Schema{
		Version: cel("headers.v"), Versions: map[string]*config.Schema{"1": version("cvv"), "2": version("count")},
	}})
	m := message("\x08\x7b", "v", "1")
	assert.Contains(t, repaired(t, inspector, m, `set headers.v = '2'`).RepairProblem, "another schema")
	assert.Empty(t, repaired(t, inspector, m, `set headers.other = '2'`).RepairProblem)
}
