package schemas

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const everyProtoType = `syntax = "proto3";
package shop;
import "buf/validate/validate.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
message Order {
  string order_id = 1 [(buf.validate.field).required = true];
  uint64 big = 2;
  float ratio = 3;
  bytes blob = 4;
  map<string, int32> counts = 5 [(buf.validate.field).map.values.int32.gt = 0];
  google.protobuf.Timestamp at = 6;
  google.protobuf.Int64Value limit = 7;
  Order parent = 8;
  oneof payment { string card = 9; bool cash = 10; }
}`

func TestProtoValuesAndPatches(t *testing.T) {
	set := mustCompile(t, schemaOf(t, "a.proto", everyProtoType))
	assert.EqualError(t, openBody(t, set, "").Validate(), "/order_id: is required")

	const unknownField = "\xf8\x01\x07"
	body, err := patched(t, set, unknownField, `{"orderId": "o-1", "big": 18446744073709551615, "ratio": 0.1, "blob": "/w==",
		"counts": {"a": 1, "b": 2, "c": 3}, "at": "2026-01-02T03:04:05Z", "limit": 9007199254740993, "card": "x"}`)
	require.NoError(t, err)
	assert.Equal(t, `{"at":"2026-01-02T03:04:05Z","big":18446744073709551615,"blob":"/w==","card":"x","counts":{"a":1,"b":2,"c":3},`+
		`"limit":9007199254740993,"order_id":"o-1","ratio":0.1}`, shown(t, openBody(t, set, body)))

	const patch = `{"counts": {"a": null, "d/e": 0}, "at": null, "limit": null, "big": 0, "cash": true, "parent": {"ratio": "NaN"}}`
	changed, err := patched(t, set, body, patch)
	require.NoError(t, err)
	assert.Equal(t, `{"big":0,"blob":"/w==","cash":true,"counts":{"b":2,"c":3,"d/e":0},"order_id":"o-1",`+
		`"parent":{"big":0,"blob":"","counts":{},"order_id":"","ratio":"NaN"},"ratio":0.1}`, shown(t, openBody(t, set, changed)))
	assert.Equal(t, "SCHEMA_VIOLATION /counts/d~1e /parent/order_id", outcome(openBody(t, set, changed)))
	assert.Contains(t, changed, unknownField)
	for range 20 {
		again, _ := patched(t, set, body, patch)
		require.Equal(t, changed, again)
	}

	_, err = patched(t, set, body, `{"parent": {"colour": 1}}`)
	assert.EqualError(t, err, "/parent/colour: is not a field of shop.Order")
	_, err = patched(t, set, body, `{"big": "many"}`)
	assert.EqualError(t, err, "/big: does not fit the field's type, uint64")
}

func TestProtoNestingLimit(t *testing.T) {
	var body []byte
	for range maxDepth + 1 {
		body = protowire.AppendBytes([]byte{8<<3 | 2}, body)
	}
	assert.Equal(t, "MALFORMED_PAYLOAD", outcome(openBody(t, mustCompile(t, schemaOf(t, "a.proto", everyProtoType)), string(body))))
}

func TestProtoImportsAndRequiredFields(t *testing.T) {
	schema := schemaOf(t, "a.proto", `syntax = "proto2"; package shop; import "lib/item.proto";
		message Order { required int32 id = 1; repeated Item items = 2; optional Item gift = 3; map<string, Item> named = 4; }`)
	schema.ImportPaths = []string{folder(t, "lib/item.proto", "\uFEFF"+`syntax = "proto2"; package shop; message Item { required string sku = 1; }`)}
	assert.Equal(t, "SCHEMA_VIOLATION /gift/sku /id /items/0/sku /named/k/sku",
		outcome(openBody(t, mustCompile(t, schema), "\x12\x00\x1a\x00\x22\x05\x0a\x01k\x12\x00")))
}

func TestDescriptorSets(t *testing.T) {
	f := formats[1]
	set, _, err := readDescriptors(schemaOf(t, f.file, f.schema), readSource)
	require.NoError(t, err)
	for _, first := range []int{0, len(set.GetFile()) - 1} { // with its imports, then without
		set.File = set.GetFile()[first:]
		encoded, err := proto.Marshal(set)
		require.NoError(t, err)
		checkFormat(t, mustCompile(t, schemaOf(t, "order.binpb", string(encoded))), f, "")
	}
}

func TestARuleThatFailsToEvaluateCondemnsNothing(t *testing.T) {
	set := mustCompile(t, schemaOf(t, "a.proto", `syntax = "proto3"; package shop; import "buf/validate/validate.proto";
		message Order { int64 n = 1 [(buf.validate.field).cel = {id: "n", message: "too big", expression: "10 / this > 1"}]; }`))
	assert.Equal(t, "unavailable", outcome(openBody(t, set, "")))
	assert.Equal(t, "SCHEMA_VIOLATION /n", outcome(openBody(t, set, "\x08\x09")))
}
