package payload_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

func TestARepairOfProtobufKeepsUnknownFields(t *testing.T) {
	inspector := compile(t, config.Route{Schema: &config.Schema{Message: "shop.Order", Proto: schemaFile(t, `
		syntax = "proto3"; package shop; import "google/protobuf/struct.proto";
		message Item { string debug = 1; int64 n = 2; }
		message Order {
			string old = 1; string customer_id = 2; repeated Item items = 3; map<string, Item> by = 4;
			repeated string tags = 5; google.protobuf.Struct extra = 6; int32 small = 7;
		}`)}})
	// Field 15 is in neither message.
	const unknown, item1, item2 = "\x78\x07", "\x1a\x07\x0a\x01d\x10\x01\x78\x01", "\x1a\x04\x10\x02\x78\x02"
	m := message("\x0a\x02c1" + item1 + item2 + unknown)
	for steps, want := range map[string]string{
		`rename payload.old to payload.customer_id`:                                        "\x12\x02c1" + item1 + item2 + unknown,
		`remove payload.old; remove payload.items[*].debug`:                                "\x1a\x04\x10\x01\x78\x01" + item2 + unknown,
		`remove payload.old; remove payload.items[0]; set payload.items[*].n = 2 * item.n`: "\x1a\x04\x10\x04\x78\x02" + unknown,
		`rename payload.customer_id to payload.old`:                                        string(m.GetData()),
		`set payload.typo = 1`:                                                             "!the result does not fit the payload's format: /typo: is not a field of shop.Order",
		`set payload.small = 3000000000`:                                                   "!the result does not fit the payload's format: /small: does not fit the field's type, int32",
		`set payload.items[*].n = 1.5`:                                                     "!the result does not fit the payload's format: /items/0/n: does not fit the field's type, int64",
	} {
		assert.Equal(t, want, bodyOrProblem(repaired(t, inspector, m, steps)), steps)
	}
	out := repaired(t, inspector, message(""), `set payload.by.a.n = 9007199254740993; set payload.by.b = {'n': 1}; set payload.by.a.debug = 'd'; remove payload.by.b; `+
		`set payload.tags = ['a', 'b']; set payload.tags[*] = item.upperAscii(); set payload.extra.x.y = true; set payload.extra.z = 1; remove payload.extra.z`)
	assert.Equal(t, `{"by":{"a":{"debug":"d","n":9007199254740993}},"customer_id":"","extra":{"x":{"y":true}},"items":[],"old":"","small":0,"tags":["A","B"]}`,
		inspector.Render(t.Context(), out.Message), out.RepairProblem)
}

func TestARepairOfAvroKeepsTheBytesOfTheRest(t *testing.T) {
	inspector := compile(t, config.Route{Schema: &config.Schema{Avro: schemaFile(t, `{"type": "record", "name": "Order", "fields": [
		{"name": "old", "type": ["null", "string"]}, {"name": "customer_id", "type": ["null", "string"]},
		{"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
		{"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
			{"name": "debug", "type": ["null", "string"]}, {"name": "n", "type": ["int", "long"]}]}}},
		{"name": "by", "type": {"type": "map", "values": "int"}},
		{"name": "to", "type": ["null", {"type": "record", "name": "To", "fields": [{"name": "a", "type": "int"}, {"name": "b", "type": "int"}]}]}]}`)}})
	// Each n is in the union's second branch, and the map is not in order of name.
	const names, amount, items, by, to = "\x02\x04c1\x00", "\x02\x01", "\x04\x02\x02d\x02\x02\x00\x02\x04\x00", "\x04\x02z\x02\x02a\x04\x00", "\x00"
	m := message(names + amount + items + by + to)
	for steps, want := range map[string]string{
		`rename payload.old to payload.customer_id`:                          "\x00\x02\x04c1" + amount + items + by + to,
		`set payload.amount = decimal('12.50')`:                              names + "\x04\x04\xe2" + items + by + to,
		`remove payload.items[*].debug; set payload.items[*].n = item.n + 1`: names + amount + "\x04\x00\x02\x04\x00\x02\x06\x00" + by + to,
		`remove payload.items[0]`:                                            names + amount + "\x02\x00\x02\x04\x00" + by + to,
		`set payload.by.a = 3; set payload.by.b = 4`:                         names + amount + items + "\x06\x02z\x02\x02a\x06\x02b\x08\x00" + to,
		`set payload.to.a = 1; set payload.to.b = 2`:                         names + amount + items + by + "\x02\x02\x04",
		`set payload.amount = decimal('12.505')`:                             "!the result does not fit the payload's format: /amount: does not fit the field's type, bytes",
		`remove payload.amount`:                                              "!the result does not fit the payload's format: /amount: is required",
		`rename payload.old to payload.typo`:                                 "!the result does not fit the payload's format: /typo: is not a field of the record",
	} {
		assert.Equal(t, want, bodyOrProblem(repaired(t, inspector, m, steps)), steps)
	}
}

func TestARepairKeepsTheRegistrysFrame(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"schema": ` + quoted(avroOrder) + `}`))
	}))
	defer registry.Close()
	inspector := compile(t, config.Route{Schema: &config.Schema{Registry: &config.Registry{URL: registry.URL}}})
	const frame = "\x00\x00\x00\x00\x07"
	assert.Equal(t, frame+"\x04\x02x", bodyOrProblem(repaired(t, inspector, message(frame+"\x02\x02x"), `set payload.id = payload.id + 1`)))
}

func TestARepairCanMoveALetterToAnotherVersionOfItsSchema(t *testing.T) {
	inspector := compile(t, config.Route{Schema: &config.Schema{Version: cel("headers.v"), Versions: map[string]*config.Schema{
		"1": {Avro: schemaFile(t, avroOrder)},
		"2": {Avro: schemaFile(t, `{"type": "record", "name": "Order", "fields": [{"name": "token", "type": "string"}, {"name": "id", "type": "long"}]}`)},
		"3": {Message: "Order", Proto: schemaFile(t, `syntax = "proto3"; message Order { int64 id = 1; string token = 2; }`)},
		"4": {JSON: schemaFile(t, `{"required": ["token"]}`)},
	}}})
	for version, want := range map[string]string{"2": "\x02x\x02", "3": "\x08\x01\x12\x01x", "4": `{"id":1,"token":"x"}`} {
		out := repaired(t, inspector, message("\x02\x02x", "v", "1"), `rename payload.card to payload.token; set headers.v = '`+version+`'`)
		assert.Equal(t, want, bodyOrProblem(out))
		assert.Empty(t, out.Invalid)
	}
	mislabelled := repaired(t, inspector, message("\x08\x01", "v", "1"), `set headers.v = '3'`)
	assert.Equal(t, "\x08\x01", bodyOrProblem(mislabelled))
	assert.Empty(t, mislabelled.Invalid)
}
