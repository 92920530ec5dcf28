package schemas

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestJSONViolations(t *testing.T) {
	const draft7 = `"$schema": "http://json-schema.org/draft-07/schema#", `
	for _, tc := range []struct{ schema, body, want string }{
		{`{"properties": {"a": {"required": ["b/c"]}}}`, `{"a": {}}`, "/a/b~1c: is required"},
		{`{"dependentRequired": {"a": ["b"]}}`, `{"a": 1}`, "/b: is required"},
		{`{` + draft7 + `"dependencies": {"a": ["b"]}}`, `{"a": 1}`, "/b: is required"},
		{`{"additionalProperties": false}`, `{"a": 1}`, "/a: is not allowed"},
		{`{"unevaluatedProperties": false}`, `{"a": 1}`, "/a: is not allowed"},
		{`{"propertyNames": {"maxLength": 1}}`, `{"ab": 1}`, "/ab: is not an allowed name"},
		{`{"prefixItems": [true, {"type": "string"}]}`, `[1, 2]`, "/1: got number, want string"},
		{`{` + draft7 + `"items": [true, {"type": "string"}]}`, `[1, 2]`, "/1: got number, want string"},
		{`{"contains": {"type": "string"}}`, `[1]`, "no items match contains schema"},
		{`{"format": "email"}`, `"secret"`, "must be a valid email"},
		{`{` + draft7 + `"format": "date-time"}`, `"secret"`, "must be a valid date-time"},
		{`{"pattern": "^a"}`, `"secret"`, "must match the pattern ^a"},
		{`{"minimum": 0.01}`, `0`, "must be at least 0.01"},
		{`{"maximum": 9007199254740992}`, `9007199254740993`, "must be at most 9007199254740992"},
		{`{"exclusiveMinimum": 0}`, `0`, "must be greater than 0"},
		{`{"exclusiveMaximum": 0}`, `0`, "must be less than 0"},
		{`{"multipleOf": 0.01}`, `0.015`, "must be a multiple of 0.01"},
		{`{"$dynamicAnchor": "n", "type": "array", "items": {"$dynamicRef": "#n"}}`, `[[1]]`, "/0/0: got number, want array"},
		{`{}`, ``, "not valid JSON: unexpected end at byte 0"},
	} {
		assert.EqualError(t, openBody(t, mustCompile(t, schemaOf(t, "a.json", tc.schema)), tc.body).Validate(), tc.want, tc.schema)
	}
}

func TestViolationsAreBounded(t *testing.T) {
	set := mustCompile(t, schemaOf(t, "a.json", `{"items": {"type": "string"}}`))
	fault, _ := errors.AsType[*Fault](openBody(t, set, "["+strings.Repeat("1,", 500)+"1]").Validate())
	assert.Len(t, fault.Violations, maxViolations)
}

func TestReferencesAreLocal(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()

	for _, id := range []string{"", `"$id": "` + server.URL + `/v1/order.json", `} {
		set := mustCompile(t, schemaOf(t,
			"order.json", `{`+id+`"properties": {"total": {"$ref": "common/money.json#/$defs/money"}}}`,
			"common/money.json", "\uFEFF"+`{"$defs": {"money": {"required": ["currency"]}}}`))
		assert.Equal(t, "SCHEMA_VIOLATION /total/currency", outcome(openBody(t, set, `{"total": {}}`)))
	}
	for _, keyword := range []string{"$ref", "$schema"} {
		_, err := Compile(schemaOf(t, "a.json", `{"`+keyword+`": "`+server.URL+`/b.json"}`))
		assert.ErrorContains(t, err, "only to local files")
	}
}

func TestJSONLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, within := range []string{nested(maxDepth), "1e999", "1e-0000999", "\uFEFF{}", `"` + strings.Repeat("a", 16<<20) + `"`} {
		_, err := ParseJSON(within)
		assert.NoError(t, err)
	}
	for want, text := range map[string]string{
		"levels of nesting":     nested(maxDepth + 1),
		"oversized number":      "1e999999999",
		"oversized number that": strings.Repeat("9", maxNumberLength+1),
		"values":                "[" + strings.Repeat("null,", maxValues) + "null]",
		"invalid UTF-8":         "\"\xff\"",
	} {
		_, err := ParseJSON(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestMergePatchOfJSON(t *testing.T) {
	for _, tc := range []struct{ body, patch, want string }{
		{`{"b": 1.10, "a": 12345678901234567890123}`, `{"c": 1E2}`, `{"a":12345678901234567890123,"b":1.10,"c":1E2}`},
		{`{"a": {"b": 1, "c": null}, "d": 2}`, `{"a": {"b": null, "e": "<é>"}, "d": null}`, `{"a":{"c":null,"e":"<é>"}}`},
		{`{"a": [1, 2]}`, `{"a": [null]}`, `{"a":[null]}`},
		{`{"a": 1}`, `{"a": {"b": {"c": null}}}`, `{"a":{"b":{}}}`},
		{`[1]`, `{"a": 1}`, `{"a":1}`},
	} {
		got, err := patched(t, None(), tc.body, tc.patch)
		require.NoError(t, err)
		assert.Equal(t, tc.want, got)
	}
}

func FuzzParseJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -0.5e+3, true, false, null], "a": {}, "é\n": "\ud83d\ude00\ud800"}`, " [ ] ", `{"a" 1}`, `{"a":1,}`, `[1,]`, `[1 2]`,
		`01`, `-`, `1.`, `1e`, `+1`, `nul`, `"\x"`, `"\`, "\"\n\"", `{1:2}`, `1 1`, "\x00", "1\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseJSON(text)
		wrapped := `{"skipped": ` + text + `, "kept": 1}`
		whole, wholeErr := ParseJSON(wrapped)
		skimmed, skimErr := parseJSON(wrapped, skimmer{"kept": true})
		require.Equal(t, wholeErr, skimErr)
		if fields, ok := whole.(map[string]any); ok {
			require.Equal(t, map[string]any{"kept": fields["kept"]}, skimmed)
		}
		text = strings.TrimPrefix(text, byteOrderMark)
		if !json.Valid([]byte(text)) || !utf8.ValidString(text) {
			require.Error(t, err)
			return
		}
		if err != nil {
			require.Regexp(t, "nesting|oversized", err.Error())
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&want))
		require.Equal(t, want, got)
	})
}

var scalars = []any{
	nil, true, "", "a", "éé", "a@b.co", json.Number("0"), json.Number("1"), json.Number("1.0"), json.Number("-1"), json.Number("0.5"),
	json.Number("1.00000000000000000001"), json.Number("9007199254740992"), json.Number("9007199254740993"), json.Number("1e400"),
}

func drawValue(t *rapid.T, depth int) any {
	switch shape := rapid.IntRange(0, 3).Draw(t, "shape"); {
	case depth > 0 && shape == 0:
		return []any{drawValue(t, depth-1), drawValue(t, depth-1)}[:rapid.IntRange(0, 2).Draw(t, "size")]
	case depth > 0 && shape == 1:
		return map[string]any{rapid.SampledFrom([]string{"a", "b"}).Draw(t, "name"): drawValue(t, depth-1)}
	}
	return rapid.SampledFrom(scalars).Draw(t, "scalar")
}

func drawSchema(t *rapid.T, depth int) any {
	bound := func() any { return rapid.SampledFrom(scalars[6:]).Draw(t, "bound") }
	count := func() any { return rapid.IntRange(0, 2).Draw(t, "count") }
	part := func() any {
		if depth == 0 {
			return rapid.Bool().Draw(t, "boolean")
		}
		return drawSchema(t, depth-1)
	}
	parts := func() any { return []any{part(), part()} }
	keywords := []struct {
		name string
		draw func() any
	}{
		{"type", func() any {
			return rapid.SampledFrom([]any{"null", "boolean", "string", "number", "integer", "array", "object", []any{"integer", "null"}}).Draw(t, "type")
		}},
		{"minimum", bound}, {"maximum", bound}, {"exclusiveMinimum", bound}, {"exclusiveMaximum", bound},
		{"minLength", count}, {"maxLength", count}, {"minItems", count}, {"maxItems", count}, {"minProperties", count},
		{"const", func() any { return drawValue(t, 1) }}, {"enum", func() any { return []any{drawValue(t, 1), "other"} }},
		{"pattern", func() any { return "^a" }}, {"format", func() any { return "email" }}, {"required", func() any { return []any{"a"} }},
		{"properties", func() any { return map[string]any{"a": part()} }}, {"additionalProperties", part}, {"items", part},
		{"unevaluatedProperties", part}, {"not", part}, {"allOf", parts}, {"anyOf", parts}, {"oneOf", parts}, {"prefixItems", parts},
		{"$ref", func() any { return "#/definitions/small" }},
	}
	schema := map[string]any{}
	for range rapid.IntRange(1, 3).Draw(t, "keywords") {
		keyword := rapid.SampledFrom(keywords).Draw(t, "keyword")
		schema[keyword.name] = keyword.draw()
	}
	return schema
}

func TestShortcutAcceptsOnlyWhatTheLibraryDoes(t *testing.T) {
	var valid, accepted int
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			schema := drawSchema(t, 2).(map[string]any)
			schema["definitions"] = map[string]any{"small": map[string]any{"maximum": 1, "maxLength": 1}}
			if rapid.Bool().Draw(t, "draft 7") {
				schema["$schema"] = "http://json-schema.org/draft-07/schema#"
			}
			text, err := json.Marshal(schema)
			require.NoError(t, err)
			compiled, err := compileJSON("file:///a.json", source{text: string(text)}, jsonschema.Draft2020, nil)
			require.NoError(t, err)
			for _, value := range append([]any{drawValue(t, 2), drawValue(t, 2), drawValue(t, 2), drawValue(t, 2)}, scalars...) {
				verdict := compiled.schema.Validate(value)
				if verdict == nil {
					valid++
				}
				if compiled.shortcut.accepts(value, 0) {
					accepted++
					require.NoError(t, verdict, "%s accepts %v", text, value)
				}
			}
		}
	})
	assert.Greater(t, accepted, valid*9/10)
}

func TestAReferenceCycleEnds(t *testing.T) {
	set := mustCompile(t, schemaOf(t, "a.json", `{"anyOf": [{"$ref": "#"}, {"type": "string"}]}`))
	assert.Equal(t, "valid", outcome(openBody(t, set, `"a"`)))
	assert.Equal(t, "SCHEMA_VIOLATION", outcome(openBody(t, set, `1`)))
}
