package schemas

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
)

const everyAvroType = `{"type": "record", "name": "Order", "namespace": "shop", "fields": [
	{"name": "name", "type": "string"},
	{"name": "paid", "type": "boolean"},
	{"name": "ratio", "type": "float"},
	{"name": "blob", "type": "bytes"},
	{"name": "code", "type": {"type": "fixed", "name": "Code", "size": 2}},
	{"name": "other", "type": ["null", "Code"]},
	{"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
	{"name": "day", "type": {"type": "int", "logicalType": "date"}},
	{"name": "time", "type": {"type": "int", "logicalType": "time-millis"}},
	{"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2}},
	{"name": "uuid", "type": {"type": "fixed", "name": "UUID", "size": 16, "logicalType": "uuid"}},
	{"name": "counts", "type": {"type": "map", "values": "long"}},
	{"name": "currency", "type": "string", "default": "EUR"},
	{"name": "link", "type": ["null", {"type": "record", "name": "Link", "fields": [
		{"name": "n", "type": ["int", "long"]}, {"name": "label", "type": "string", "default": "none"}, {"name": "next", "type": ["null", "Link"]}]}]}
]}`

const everyAvroText = `{"at":"2026-01-02T03:04:05.006Z","blob":"/w==","code":"YWI=","counts":{"a":1},"currency":"USD","day":"2026-01-02T00:00:00Z",` +
	`"link":{"label":"x","n":5,"next":null},"name":"é","other":"Y2Q=","paid":true,"ratio":0.1,"time":"1h2m0s","total":123456789012345678.91,` +
	`"uuid":"01000000-0000-0000-0000-000000000000"}`

// everyAvroValue is encoded by the library alone.
func everyAvroValue(t testing.TB) string {
	total, _ := new(big.Rat).SetString("123456789012345678.91")
	body, err := avro.MustParse(everyAvroType).Encode(map[string]any{
		"name": "é", "paid": true, "ratio": float32(0.1), "blob": []byte{0xff}, "code": []byte("ab"), "other": []byte("cd"),
		"at": time.Date(2026, 1, 2, 3, 4, 5, 6e6, time.UTC), "day": time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC), "time": 62 * time.Minute,
		"total": total, "uuid": [16]byte{1}, "counts": map[string]any{"a": 1}, "currency": "USD",
		"link": map[string]any{"n": map[string]any{"long": 5}, "label": "x", "next": nil},
	})
	require.NoError(t, err)
	return string(body)
}

func TestAvroValuesSurviveBeingPatchedIn(t *testing.T) {
	set, body := mustCompile(t, schemaOf(t, "a.avsc", everyAvroType)), everyAvroValue(t)
	assert.Equal(t, everyAvroText, shown(t, openBody(t, set, body)))
	rewritten, err := patched(t, set, body, everyAvroText)
	require.NoError(t, err)
	assert.Equal(t, everyAvroText, shown(t, openBody(t, set, rewritten)))
	for size := range len(body) {
		assert.Regexp(t, "^MALFORMED_PAYLOAD /", outcome(openBody(t, set, body[:size])), "cut to %d bytes", size)
	}
}

func TestAvroPatches(t *testing.T) {
	set, body := mustCompile(t, schemaOf(t, "a.avsc", everyAvroType)), everyAvroValue(t)
	changed, err := patched(t, set, body, `{"currency": null, "other": null, "counts": {"a": null, "z": 1, "b": 9007199254740993},
		"link": {"next": {"n": 4294967296}}}`)
	require.NoError(t, err)
	var read map[string]any
	_, err = avro.MustParse(everyAvroType).Decode([]byte(changed), &read)
	require.NoError(t, err)
	assert.Equal(t, "EUR", read["currency"])
	assert.Nil(t, read["other"])
	assert.Equal(t, map[string]any{"b": int64(9007199254740993), "z": int64(1)}, read["counts"])
	assert.Equal(t, map[string]any{
		"n": int64(5), "label": "x", "next": map[string]any{"n": int64(4294967296), "label": "none", "next": nil},
	}, read["link"], "n keeps its branch of the union")
	assert.Less(t, strings.Index(changed, "\x02b"), strings.Index(changed, "\x02z"), "map keys are sorted")

	for patch, want := range map[string]string{
		`{"name": null}`:           "/name: is required",
		`{"name": 1}`:              "/name: does not fit the field's type, string",
		`{"counts": {"a": 1.5}}`:   "/counts/a: does not fit the field's type, long",
		`{"link": {"colour": 1}}`:  "/link/colour: is not a field of the record",
		`{"link": {"n": "seven"}}`: "/link/n: does not fit the field's type, union",
	} {
		_, err := patched(t, set, body, patch)
		assert.EqualError(t, err, want)
	}
}

func TestAvroFaults(t *testing.T) {
	const list = `{"type": "record", "name": "L", "fields": [{"name": "next", "type": ["null", "L"]}]}`
	for _, tc := range []struct{ schema, body, want string }{
		{list, "\x02\x04", "/next/next: is none of the union's types"},
		{list, "\x00\x00", "data after the last field"},
		{list, strings.Repeat("\x02", maxDepth) + "\x00", "levels of nesting"},
		{list, strings.Repeat("\xff", 11), "overflows"},
		{`{"type": "array", "items": "null"}`, "\xfe\xff\xff\xff\x0f\x00", "too many values"},
		{`{"type": "array", "items": "boolean"}`, "\x03\x04\x01\x07\x00", "/1: is not a valid boolean"},
		{`"string"`, "\x02\xff", "is not a valid string"},
	} {
		assert.ErrorContains(t, openBody(t, mustCompile(t, schemaOf(t, "a.avsc", tc.schema)), tc.body).Validate(), tc.want)
	}
}
