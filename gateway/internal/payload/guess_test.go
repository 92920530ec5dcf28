package payload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func changed(t *testing.T, inspector *payload.Inspector, m *dlqv1.Message, patch, steps string) payload.Outgoing {
	t.Helper()
	if steps == "" {
		return inspector.Outgoing(t.Context(), m, patch)
	}
	compiled, err := payload.CompileRepair(stepsOf(steps))
	require.NoError(t, err, steps)
	return inspector.Repaired(t.Context(), m, patch, compiled)
}

// Two messages differ only in a hidden value. A change that has one of the values in it must look the same on both.
func TestARightGuessLooksLikeAWrongOne(t *testing.T) {
	paths := []string{"payload.card", "payload.person", "headers.token"}
	schema := &config.Schema{JSON: schemaFile(t, `{"additionalProperties": false, "properties": {"card": {}, "person": {}, "note": {}, "x": {}, "y": {},
		"amount": {"type": "number"}, "by": {}}}`)}
	const body = `{"card":"@","note":"card @ failed","by":{"@":{"n":1},"shop":2},"person":{"id-7777-@":"Lee"},"amount":1}`
	for _, route := range []struct {
		config config.Route
		body   string
	}{
		{config.Route{Redact: paths}, body},
		{config.Route{Redact: paths, Schema: schema}, body},
		{config.Route{Redact: []string{"headers.token"}}, `{"amount":1}`},
	} {
		inspector := compile(t, route.config)
		for _, values := range [][2]string{{"4111222233334444", "5500666677778888"}, {"opensesame", "abracadabra"}, {"482193", "770215"}} {
			for _, change := range []struct{ patch, steps string }{
				{patch: `{"x": "@"}`}, {patch: `{"x": ["it is @"]}`}, {patch: `{"@": 1}`}, {patch: `{"amount": "@"}`}, {patch: `{"note": "card @ failed"}`},
				{patch: `{"card": "card @"}`}, {patch: `{"by": {"@": null}}`}, {patch: `{"by": {"@": 5}}`},
				{steps: `set payload.x = '@'`}, {steps: `set payload.x = {'@': 1}`}, {steps: `set payload["@"] = 1`}, {steps: `set payload.amount = '@'`},
				{steps: `set headers.x = '@'`}, {steps: `set headers["@"] = 'a'`}, {steps: `set payload.card = 'card @'`}, {steps: `set headers.token = 'card @'`},
				{steps: `remove headers["by-@"]`}, {steps: `set headers["by-@"] = 'b'`}, {steps: `rename headers["by-@"] to headers.x`},
				{steps: `remove payload.by["@"]`}, {steps: `set payload.by["@"] = 1`}, {steps: `remove payload.by["@"].n`},
				{steps: `rename payload.by["@"] to payload.x`}, {steps: `rename payload.by.shop to payload.by["@"]`},
				{steps: `remove payload.by["[redacted]"]; remove payload.by["@"]`},
				{steps: `remove payload.person["id-7777-@"]`}, {steps: `rename payload.person["id-7777-@"] to payload.x`},
				{steps: `set payload.card = string(payload.person["id-7777-@"])`},
				{`{"x": "@"}`, `set payload.y = size(payload.x)`}, {`{"card": "card @"}`, `set payload.y = payload.note`},
				{`{"by": {"@": {"m": 1}}}`, `remove payload.by["@"].n`}, {`{"by": {"[redacted]": null}}`, `remove payload.by["@"]`},
			} {
				patch, steps := strings.ReplaceAll(change.patch, "@", values[0]), strings.ReplaceAll(change.steps, "@", values[0])
				var shown [2]string
				for i, value := range values {
					m := message(strings.ReplaceAll(route.body, "@", value), "token", value, "by-"+value, "a")
					shown[i] = allShown(t, inspector, m, changed(t, inspector, m, patch, steps))
				}
				assert.Equal(t, shown[0], shown[1], "%v: %s %s", route.config.Redact, patch, steps)
			}
		}
	}
}

func TestARenameDoesNotTellThatAHiddenFieldIsZero(t *testing.T) {
	inspector := compile(t, config.Route{Redact: []string{"payload.debt"}, Schema: &config.Schema{
		Message: "Order", Proto: schemaFile(t, `syntax = "proto3"; message Order { int32 debt = 1; int32 count = 2; int32 spare = 3; }`),
	}})
	for _, steps := range []string{`rename payload.debt to payload.spare`, `rename payload.count to payload.debt`} {
		zero, other := message("\x10\x01"), message("\x08\x07\x10\x01")
		assert.Equal(t, allShown(t, inspector, zero, repaired(t, inspector, zero, steps)), allShown(t, inspector, other, repaired(t, inspector, other, steps)), steps)
	}
}

func TestAPreviewTreatsNewValuesLikeANote(t *testing.T) {
	inspector := compile(t, config.Route{Redact: []string{"payload.card"}})
	m := message(`{"card":"opensesame","amount":"12.50","orderNo":"1234567890","note":"for opensesame"}`)
	out := changed(t, inspector, m, `{"type": "opensesame", "count": 4111222233334444}`,
		`set payload.amount = decimal(payload.amount); rename payload.orderNo to payload.id; rename payload.note to payload.text`)
	for trusted, a := range map[bool]string{true: "opensesame", false: "[redacted]"} {
		text, _ := inspector.Preview(t.Context(), m, out, trusted)
		assert.JSONEq(t, fmt.Sprintf(`{"type":%q,"count":"[redacted]","card":"[redacted]","amount":12.50,"id":"1234567890","text":"for [redacted]"}`, a), text)
	}
}
