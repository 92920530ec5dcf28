package schemas

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const benchSchema = `{"type": "object", "required": ["order_id", "event_id", "currency", "customer", "items"], "properties": {
	"order_id": {"type": "integer", "minimum": 0}, "event_id": {"type": "string", "minLength": 32}, "currency": {"enum": ["EUR", "USD"]},
	"customer": {"type": "object", "required": ["id", "email"], "properties": {"id": {"type": "integer"}, "email": {"type": "string"}}},
	"items": {"type": "array", "minItems": 1, "items": {"type": "object", "required": ["sku", "quantity", "price"], "properties": {
		"sku": {"type": "string"}, "quantity": {"type": "integer", "minimum": 1}, "price": {"type": "number", "minimum": 0}}}},
	"note": {"type": "string"}}}`

// benchOrder has the shape and size of the orders that `make bench` captures.
var benchOrder = `{"order_id":70123,"event_id":"5feceb66ffc86f38d952786c6d696c79","currency":"EUR",` +
	`"customer":{"id":312,"email":"c312@example.com"},"items":[` +
	strings.TrimSuffix(strings.Repeat(`{"sku":"SKU-20417","name":"Walnut desk organiser","quantity":2,"price":19.99},`, 5), ",") +
	`],"note":"` + strings.Repeat("Leave the parcel at the front desk. ", 14) + `"}`

func parseWithStandardLibrary(text string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkJSON sets the parser and the shortcut beside the libraries. Each earns its
// place only while it is twice as fast. Compare cpu-ns/op, which includes garbage
// collection and does not depend on what else the machine is doing.
func BenchmarkJSON(b *testing.B) {
	fast := mustCompile(b, schemaOf(b, "order.json", benchSchema)).only.(*jsonCodec)
	library := &jsonCodec{schema: fast.schema, patterns: fast.patterns}
	order, err := ParseJSON(benchOrder)
	require.NoError(b, err)
	parsed := func(string) (any, error) { return order, nil }

	for _, c := range []struct {
		name  string
		parse func(string) (any, error)
		codec *jsonCodec
	}{
		{"parse/own", ParseJSON, &jsonCodec{}},
		{"parse/library", parseWithStandardLibrary, &jsonCodec{}},
		{"validate/shortcut", parsed, fast},
		{"validate/library", parsed, library},
		{"both/own", ParseJSON, fast},
		{"both/without-parser", parseWithStandardLibrary, fast},
		{"both/without-shortcut", ParseJSON, library},
		{"both/libraries", parseWithStandardLibrary, library},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			start := cpuTime(b)
			for b.Loop() {
				root, err := c.parse(benchOrder)
				if err == nil {
					err = (&jsonDocument{codec: c.codec, root: root}).validate()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/op")
		})
	}
}
