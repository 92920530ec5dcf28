package schemas

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestSchemasThatConfluentServes(t *testing.T) {
	registry, id := newFakeRegistry(t), 0
	for name, c := range map[string]struct {
		format
		want string
	}{
		"imports with no reference": {format{registryType: "PROTOBUF", valid: "\x0a\x03\x08\xe8\x0f\x12\x02\x18\x02", schema: `syntax = "proto3";
			import "google/type/date.proto"; import "google/type/money.proto"; import "google/type/datetime.proto";
			import "confluent/meta.proto"; import "confluent/type/decimal.proto";
			message Order {
				option (confluent.message_meta) = {rules: [{name: "n", expr: "true"}]};
				google.type.Date day = 1 [(confluent.field_meta).tags = "PII"];
				confluent.type.Decimal price = 2 [(confluent.field_meta) = {params: [{key: "scale", value: "2"}]}];
			}`}, `{"day":{"day":0,"month":0,"year":2024},"price":{"precision":0,"scale":2,"value":""}}`},
		"defaults of the wrong type": {format{valid: "\x02a\x00\x04", schema: `{"type": "record", "name": "O", "fields": [
			{"name": "a", "type": "string", "default": null}, {"name": "b", "type": ["null", "int"], "default": "null"},
			{"name": "c", "type": {"type": "record", "name": "I", "fields": [{"name": "n", "type": "int", "default": "0"}]}}]}`},
			`{"a":"a","b":null,"c":{"n":2}}`},
		"a hyphen in the namespace": {format{valid: "\x00\x02", schema: `{"type": "record", "name": "O", "namespace": "my-shop.orders", "fields": [
			{"name": "a", "type": {"type": "enum", "name": "E", "symbols": ["X", "Y"]}}, {"name": "b", "type": "my-shop.orders.E"}]}`},
			`{"a":"X","b":"Y"}`},
		"plain bytes":      {format{valid: "\xff\x00\x01", schema: `"bytes"`}, `"/wAB"`},
		"no bytes":         {format{schema: `{"type": "bytes"}`}, `""`},
		"draft 7, unnamed": {format{registryType: "JSON", valid: `[1,"a"]`, schema: `{"items": [{"type": "integer"}]}`}, `[1,"a"]`},
	} {
		id++
		payload := openBody(t, registry.set, registry.add(id, c.format)+c.valid)
		if assert.NoError(t, payload.Validate(), name) {
			assert.Equal(t, c.want, shown(t, payload), name)
		}
	}
	draft7 := registry.add(99, format{registryType: "JSON", schema: `{"items": [{"type": "integer"}]}`})
	assert.Equal(t, "SCHEMA_VIOLATION /0", outcome(openBody(t, registry.set, draft7+`["a"]`)))
}

func TestABadDefaultLeavesTheGoodOnes(t *testing.T) {
	registry := newFakeRegistry(t)
	frame := registry.add(1, format{schema: `{"type": "record", "name": "O", "fields": [{"name": "bad", "type": "int", "default": "x"},
		{"name": "good", "type": "string", "default": "EUR"}, {"name": "worse", "type": "int", "default": null}]}`})
	changed, err := patched(t, registry.set, frame+"\x02\x02a\x04", `{"good": null}`)
	require.NoError(t, err)
	assert.Equal(t, frame+"\x02\x06EUR\x04", changed)
	_, err = patched(t, registry.set, frame+"\x02\x02a\x04", `{"bad": null}`)
	assert.ErrorContains(t, err, "/bad")
}

func TestSchemaIDInAHeader(t *testing.T) {
	registry := newFakeRegistry(t)
	guidFrame := func(f format) string {
		guid := uuid.New()
		registry.answers.Store("/schemas/guids/"+guid.String(), object{"schema": f.schema, "schemaType": f.registryType})
		return "\x01" + string(guid[:])
	}
	open := func(frame, body string) *Payload {
		return openBody(t, registry.set, body, envelope.NewHeader("__value_schema_id", []byte(frame)))
	}
	for i, f := range formats {
		for _, frame := range []string{registry.add(i+1, f), guidFrame(f)} {
			assert.Equal(t, "valid", outcome(open(frame, f.valid)), f.name)
			assert.Equal(t, "SCHEMA_VIOLATION /items/1/status", outcome(open(frame, f.invalid)), f.name)
			same, err := open(frame, f.valid).Patch(object{})
			require.NoError(t, err)
			assert.Equal(t, f.valid, string(same), "a patch adds no frame")
		}
		assert.Equal(t, "valid", outcome(open("junk", registry.add(i+1, f)+f.valid)), "the payload's own frame serves")
	}
	two := guidFrame(format{registryType: "PROTOBUF", schema: `syntax = "proto3"; message A { int32 a = 1; } message B { int32 b = 1; }`})
	assert.Equal(t, `{"b":7}`, shown(t, open(two+"\x02\x02", "\x08\x07")))
	assert.Equal(t, "UNKNOWN_SCHEMA", outcome(open("\x01"+strings.Repeat("g", 16), "{}")))

	registry.trouble.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error_code": 404, "message": "HTTP 404 Not Found"}`, http.StatusNotFound)
	})))
	assert.ErrorIs(t, open(guidFrame(formats[0]), "{}").Validate(), ErrUnusable, "a registry from before GUIDs")
}

func TestPatternsWithLookaround(t *testing.T) {
	for _, c := range []struct{ pattern, good, bad string }{
		{`^(?!test-)[a-z-]+$`, "live-one", "test-one"}, {`^(?=.*\\d)\\w+$`, "a1", "a1\\n"}, {`(?<=#)\\d`, "#1", "1"},
		{`^(a|b)\\1$`, "aa", "ab"}, {`^(?!x)\\p{L}+$`, "é", "1"}, {`^(?!x)a\\-b$`, "a-b", "ab"},
	} {
		set := mustCompile(t, schemaOf(t, "a.json", `{"pattern": "`+c.pattern+`"}`))
		assert.Equal(t, "valid", outcome(openBody(t, set, `"`+c.good+`"`)), c.pattern)
		assert.Equal(t, "SCHEMA_VIOLATION", outcome(openBody(t, set, `"`+c.bad+`"`)), c.pattern)
	}
}

func TestARunawayPatternGivesNoVerdict(t *testing.T) {
	runaway := `"` + strings.Repeat("a", 80) + `!"`
	for _, schema := range []string{`{"items": {"pattern": "^(?!x)(a|aa)+$"}}`, `{"items": {"not": {"pattern": "^(?!x)(a|aa)+$"}}}`} {
		set := mustCompile(t, schemaOf(t, "a.json", schema))
		// Each of these alone would use all the time.
		err := openBody(t, set, "["+strings.Repeat(runaway+",", 10_000)+runaway+"]").Validate()
		assert.ErrorIs(t, err, errPatternLimit)
		assert.NotErrorIs(t, err, ErrUnavailable, "a replay would wait for it")
		assert.Equal(t, "valid", outcome(openBody(t, set, `[]`)))
	}
}
