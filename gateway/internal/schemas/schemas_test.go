package schemas

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// folder writes files, given as a name and then its text, and returns their folder.
func folder(t testing.TB, files ...string) string {
	dir := filepath.Join(t.TempDir(), "my schemas")
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	return dir
}

// schemaOf configures the first of the files, in the format that its name implies.
func schemaOf(t testing.TB, files ...string) *config.Schema {
	schema := &config.Schema{At: config.Position{File: "dlq.yaml", Line: 7}}
	switch path := filepath.Join(folder(t, files...), files[0]); filepath.Ext(path) {
	case ".json":
		schema.JSON = path
	case ".avsc":
		schema.Avro = path
	default:
		schema.Proto, schema.Message = path, "shop.Order"
	}
	return schema
}

func mustCompile(t testing.TB, schema *config.Schema) *Set {
	set, err := Compile(schema)
	require.NoError(t, err)
	return set
}

func openBody(t testing.TB, set *Set, body string, headers ...*dlqv1.Header) *Payload {
	return set.Open(t.Context(), []byte(body), &dlqv1.Message{Body: &dlqv1.Message_Data{Data: []byte(body)}, Headers: headers}, nil)
}

// outcome sums up a validation as "valid", "unavailable", or the reason and the paths.
func outcome(payload *Payload) string {
	err := payload.Validate()
	if err == nil {
		return "valid"
	}
	fault, invalid := errors.AsType[*Fault](err)
	if !invalid {
		return "unavailable"
	}
	summary := strings.TrimPrefix(fault.Reason.String(), "REASON_")
	for _, violation := range fault.Violations {
		summary += " " + violation.GetPath()
	}
	return strings.TrimSpace(summary)
}

func shown(t testing.TB, payload *Payload) string {
	value, err := payload.Value()
	require.NoError(t, err)
	text, err := FormatJSON(value)
	require.NoError(t, err)
	return string(text)
}

func patched(t testing.TB, set *Set, body, patch string) (string, error) {
	changes, err := ParseJSON(patch)
	require.NoError(t, err)
	result, err := openBody(t, set, body).Patch(changes.(map[string]any))
	return string(result), err
}

// format is one small order schema with sample payloads. The second item of the
// invalid one has a bad status.
type format struct {
	name, file, schema, registryType string
	valid, invalid                   string
}

var formats = []format{
	{
		name: "json", file: "order.json", registryType: "JSON",
		schema: `{
			"properties": {"id": {"type": "integer"}, "items": {"items": {"properties": {"status": {"enum": ["NEW", "PAID"]}}}}}
		}`,
		valid:   `{"id":9007199254740993,"items":[{"status":"PAID"}]}`,
		invalid: `{"id":1,"items":[{"status":"PAID"},{"status":"LOST"}]}`,
	},
	{
		name: "proto", file: "order.proto", registryType: "PROTOBUF",
		schema: `syntax = "proto3";
			package shop;
			import "buf/validate/validate.proto";
			message Order { int64 id = 1; repeated Item items = 2; }
			message Item { Status status = 1 [(buf.validate.field).enum.defined_only = true]; }
			enum Status { NEW = 0; PAID = 1; }`,
		valid:   "\x08\x81\x80\x80\x80\x80\x80\x80\x10\x12\x02\x08\x01",
		invalid: "\x08\x01\x12\x02\x08\x01\x12\x02\x08\x07",
	},
	{
		name: "avro", file: "order.avsc",
		schema: `{"type": "record", "name": "Order", "fields": [
			{"name": "id", "type": "long"},
			{"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
				{"name": "status", "type": {"type": "enum", "name": "Status", "symbols": ["NEW", "PAID"]}}]}}}]}`,
		valid:   "\x82\x80\x80\x80\x80\x80\x80\x20\x02\x02\x00",
		invalid: "\x02\x04\x02\x0e\x00",
	},
}

// checkFormat holds a set to what every format must do. Its payloads start with frame.
func checkFormat(t *testing.T, set *Set, f format, frame string) {
	valid := frame + f.valid
	assert.Equal(t, "valid", outcome(openBody(t, set, valid)))
	assert.Equal(t, `{"id":9007199254740993,"items":[{"status":"PAID"}]}`, shown(t, openBody(t, set, valid)))
	assert.Equal(t, "SCHEMA_VIOLATION /items/1/status", outcome(openBody(t, set, frame+f.invalid)))
	assert.Regexp(t, "^MALFORMED_PAYLOAD", outcome(openBody(t, set, valid[:len(valid)-1])))

	same, err := patched(t, set, valid, `{}`)
	require.NoError(t, err)
	assert.Equal(t, valid, same)
	changed, err := patched(t, set, valid, `{"items": [{"status": "NEW"}, {"status": "PAID"}]}`)
	require.NoError(t, err)
	assert.Equal(t, `{"id":9007199254740993,"items":[{"status":"NEW"},{"status":"PAID"}]}`, shown(t, openBody(t, set, changed)))
}

func TestEveryFormat(t *testing.T) {
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) {
			clean := mustCompile(t, schemaOf(t, f.file, f.schema))
			checkFormat(t, clean, f, "")
			assert.Equal(t, f.name, clean.Describe()[0].GetFormat())

			fromWindows := mustCompile(t, schemaOf(t, f.file, "\uFEFF"+strings.ReplaceAll(f.schema, "\n", "\r\n")))
			checkFormat(t, fromWindows, f, "")
			assert.Equal(t, f.schema, fromWindows.Describe()[0].GetDefinition())
		})
	}
}

func TestVersionFromAHeader(t *testing.T) {
	schema := &config.Schema{Version: config.Expression{Source: "headers.version"}, Versions: map[string]*config.Schema{}}
	for _, f := range formats {
		schema.Versions[f.name] = schemaOf(t, f.file, f.schema)
	}
	set := mustCompile(t, schema)
	version := func(name string) *dlqv1.Header { return envelope.NewHeader("version", []byte(name)) }
	for _, f := range formats {
		assert.Equal(t, "valid", outcome(openBody(t, set, f.valid, version(f.name))))
		assert.Equal(t, "SCHEMA_VIOLATION /items/1/status", outcome(openBody(t, set, f.invalid, version(f.name))))
		assert.Equal(t, "UNKNOWN_SCHEMA", outcome(openBody(t, set, f.valid, version("xml"))))
		assert.Equal(t, "UNKNOWN_SCHEMA", outcome(openBody(t, set, f.valid)))
	}
	schema.DefaultVersion = "avro"
	assert.Equal(t, "valid", outcome(openBody(t, mustCompile(t, schema), formats[2].valid)))
}

func TestVersionFromAField(t *testing.T) {
	for _, f := range formats {
		set := mustCompile(t, &config.Schema{
			Version:  config.Expression{Source: "payload.id"},
			Versions: map[string]*config.Schema{"2": schemaOf(t, f.file, f.schema), "9007199254740993": schemaOf(t, f.file, f.schema)},
		})
		assert.Equal(t, "valid", outcome(openBody(t, set, f.valid)), f.name)
		assert.Regexp(t, "^MALFORMED_PAYLOAD", outcome(openBody(t, set, f.valid[:3])), f.name)
		unknown, err := patched(t, set, f.valid, `{"id": 3}`)
		require.NoError(t, err)
		assert.Equal(t, "UNKNOWN_SCHEMA /id", outcome(openBody(t, set, unknown)), f.name)
		repaired, err := patched(t, set, unknown, `{"id": 2}`)
		require.NoError(t, err, f.name)
		assert.Equal(t, "valid", outcome(openBody(t, set, repaired)), f.name)
	}
}

func TestJSONVersionsUseTheirOwnSchema(t *testing.T) {
	set := mustCompile(t, &config.Schema{
		Version: config.Expression{Source: "payload.v"}, DefaultVersion: "1",
		Versions: map[string]*config.Schema{"1": schemaOf(t, "a.json", `{"required": ["a"]}`), "2": schemaOf(t, "b.json", `{"required": ["b"]}`)},
	})
	assert.Equal(t, "SCHEMA_VIOLATION /a", outcome(openBody(t, set, `{}`)))
	assert.Equal(t, "SCHEMA_VIOLATION /b", outcome(openBody(t, set, `{"v": 2}`)))
}

func TestASchemaSavedAsUTF16Works(t *testing.T) {
	saved := "\xff\xfe"
	for _, character := range "{\"required\": [\"a\"]}\r\n" {
		saved += string(character) + "\x00"
	}
	set := mustCompile(t, schemaOf(t, "a.json", saved))
	assert.Equal(t, "SCHEMA_VIOLATION /a", outcome(openBody(t, set, `{}`)))
}

func TestBadSchemasNameFileAndLine(t *testing.T) {
	const header = "syntax = \"proto3\";\npackage shop;\n"
	for _, tc := range []struct {
		want  string
		files []string
	}{
		{`a.json:3: not valid JSON`, []string{"a.json", "{\n\"type\": \"object\",\n}"}},
		{`a.json:4: /properties/id/type: `, []string{"a.json", "{\"properties\": {\n\"a\": {\"type\": \"string\"},\n\"id\": {\n\"type\": \"int\"}}}"}},
		{`a.json:3: /allOf/1/minimum: `, []string{"a.json", "{\"allOf\": [\n{},\n{\"minimum\": \"1\"}]}"}},
		{`a.json:2: .*regex`, []string{"a.json", "{\n\"pattern\": \"(\"}"}},
		{`a.json:2: .*not found`, []string{"a.json", "{\n\"$ref\": \"#/$defs/gone\"}"}},
		{`a.json:2: .*gone.json`, []string{"a.json", "{\n\"$ref\": \"gone.json\"}"}},
		{`b.json:2: /required: `, []string{"a.json", `{"$ref": "b.json"}`, "b.json", "{\n\"required\": 1}"}},
		{`b.json:2: not valid JSON`, []string{"a.json", `{"$ref": "b.json"}`, "b.json", "{\n,}"}},
		{`a.json: the file is not UTF-8`, []string{"a.json", "{\"title\": \"caf\xe9\"}"}},
		{`a.json:1: the schema is empty`, []string{"a.json", "\ufeff\r\n"}},
		{`a.avsc:1: the schema is empty`, []string{"a.avsc", ""}},
		{`a.avsc:2: not valid JSON`, []string{"a.avsc", "{\n'type'"}},
		{`a.avsc:3: .*lung`, []string{"a.avsc", "{\"type\": \"record\", \"name\": \"A\",\n\"fields\": [{\"name\": \"id\",\n\"type\": \"lung\"}]}"}},
		{`a.proto:3:\d+: .*Gone`, []string{"a.proto", header + "message Order { Gone a = 1; }"}},
		{`a.proto:3:\d+: .*gone.proto`, []string{"a.proto", header + `import "gone.proto";`}},
		{`no message "shop.Order"`, []string{"a.proto", header + "message Other {}"}},
		{`a.proto:5: the rules of Item`, []string{"a.proto", header + "import \"buf/validate/validate.proto\";\nmessage Order { Item a = 1; }\n" +
			`message Item { string b = 1 [(buf.validate.field).cel = {id: "x", expression: "this +"}]; }`}},
		{`nor a descriptor set`, []string{"a.binpb", "not a set"}},
	} {
		_, err := Compile(schemaOf(t, tc.files...))
		if assert.Error(t, err, tc.want) {
			assert.Regexp(t, "^dlq.yaml:7: schema: .*"+tc.want, err.Error())
		}
	}
}

// FuzzDecoding feeds every decoder. What decodes must have a JSON form, and must
// keep its value through a patch that changes nothing.
func FuzzDecoding(f *testing.F) {
	registry := newFakeRegistry(f)
	sets := []*Set{registry.set, mustCompile(f, schemaOf(f, "all.avsc", everyAvroType)), mustCompile(f, schemaOf(f, "all.proto", everyProtoType))}
	for i, format := range formats {
		frame := registry.add(i+1, format)
		require.Equal(f, "valid", outcome(openBody(f, registry.set, frame+format.valid)))
		sets = append(sets, mustCompile(f, schemaOf(f, format.file, format.schema)))
		for _, body := range []string{format.valid, format.invalid} {
			f.Add(body)
			f.Add(frame + body)
		}
	}
	f.Add(everyAvroValue(f))
	f.Fuzz(func(t *testing.T, body string) {
		for _, set := range sets {
			payload := openBody(t, set, body)
			if _, err := payload.Value(); err != nil {
				require.NotEqual(t, "valid", outcome(payload))
				continue
			}
			same, err := payload.Patch(map[string]any{})
			require.NoError(t, err)
			if before := shown(t, payload); before[0] == '{' {
				require.Equal(t, before, shown(t, openBody(t, set, string(same))))
				require.Equal(t, outcome(payload), outcome(openBody(t, set, string(same))))
			}
		}
	})
}
