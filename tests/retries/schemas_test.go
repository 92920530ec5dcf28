package retries

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

const (
	jsonSchema  = `{"$schema": %q, "type": "object", "properties": {"contact": {"$ref": "contact.json"}}}`
	protoSchema = `syntax = "proto3";
package shop;
import "buf/validate/validate.proto";
message Order { string contact = 1 [(buf.validate.field).string.email = true]; }`
	avroSchema = `{"type": "record", "name": "Order", "fields": [
		{"name": "note", "type": "string"},
		{"name": "contact", "type": {"type": "enum", "name": "Contact", "symbols": ["MAIL", "PHONE"]}}]}`
)

// payloads are one format's orders. The invalid one is wrong at /contact.
type payloads struct{ valid, invalid string }

var (
	jsonOrders  = payloads{`{"contact":"a@example.com"}`, `{"contact":"nobody"}`}
	protoOrders = payloads{"\x0a\x0da@example.com", "\x0a\x06nobody"}
	avroOrders  = payloads{"\x0ahello\x02", "\x0ahello\x0e"}
)

func registered(id byte, orders payloads) payloads {
	frame := string([]byte{0, 0, 0, 0, id})
	if orders == protoOrders {
		frame += "\x00" // The first message of the file.
	}
	return payloads{frame + orders.valid, frame + orders.invalid}
}

// startRegistry stands in for a Confluent registry, with one schema of each format.
func startRegistry(t *testing.T) *httptest.Server {
	schemas := map[string]map[string]string{
		"1": {"schema": avroSchema},
		"2": {"schemaType": "JSON", "schema": `{"properties": {"contact": {"format": "email"}}}`},
		"3": {"schemaType": "PROTOBUF", "schema": protoSchema},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if schema, ok := schemas[strings.TrimPrefix(r.URL.Path, "/schemas/ids/")]; ok {
			assert.NoError(t, json.NewEncoder(w).Encode(schema))
		} else {
			http.Error(w, `{"error_code": 40403, "message": "Schema not found"}`, http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func descriptorSet(t *testing.T) string {
	data, err := proto.Marshal(&descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{{
		Name: new("order.proto"), Package: new("shop"),
		MessageType: []*descriptorpb.DescriptorProto{{Name: new("Order"), Field: []*descriptorpb.FieldDescriptorProto{
			{Name: new("contact"), Number: new(int32(1)), Type: descriptorpb.FieldDescriptorProto_TYPE_STRING.Enum(),
				Label: descriptorpb.FieldDescriptorProto_LABEL_REQUIRED.Enum()},
		}}},
	}}})
	require.NoError(t, err)
	return string(data)
}

func encoded(body, version string) *dlqv1.Message {
	return &dlqv1.Message{
		Body: &dlqv1.Message_Data{Data: []byte(body)}, Headers: []*dlqv1.Header{envelope.NewHeader("version", []byte(version))},
	}
}

func TestEachSchemaFormatGivesTheRightReason(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"draft7.json":  fmt.Sprintf(jsonSchema, "http://json-schema.org/draft-07/schema#"),
		"2020.json":    "\uFEFF" + fmt.Sprintf(jsonSchema, "https://json-schema.org/draft/2020-12/schema") + "\r\n",
		"contact.json": `{"type": "string", "format": "email"}`,
		"order.proto":  protoSchema, "order.binpb": descriptorSet(t), "order.avsc": avroSchema,
	}
	versioned := func(schema string) string { return "version: headers.version, versions: {v1: {" + schema + "}}" }
	registry := fmt.Sprintf("registry: %q", startRegistry(t).URL)
	for _, tt := range []struct {
		name, schema string
		payloads
		unknown string
	}{
		{"JSON Schema draft 7", versioned("json: draft7.json"), jsonOrders, jsonOrders.valid},
		{"JSON Schema 2020-12", versioned("json: 2020.json"), jsonOrders, jsonOrders.valid},
		{"Protobuf source", versioned("proto: order.proto, message: shop.Order"), protoOrders, protoOrders.valid},
		{"Protobuf descriptor set", versioned("proto: order.binpb, message: shop.Order"), payloads{protoOrders.valid, "\x10\x01"}, protoOrders.valid},
		{"Avro", versioned("avro: order.avsc"), avroOrders, avroOrders.valid},
		{"registry Avro", registry, registered(1, avroOrders), registered(9, avroOrders).valid},
		{"registry JSON", registry, registered(2, jsonOrders), registered(9, jsonOrders).valid},
		{"registry Protobuf", registry, registered(3, protoOrders), registered(9, protoOrders).valid},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			b := routebed.Start(t, routebed.Options{Policy: "schema: {" + tt.schema + "}", Files: files})
			// The consumer calls every failure transient.
			letterOf := func(body, version string) *dlqv1.Letter {
				return b.Letter(t, b.Settle(transient, encoded(body, version)).GetLetterId())
			}
			assert.Equal(t, transient, letterOf(tt.valid, "v1").GetReason())
			invalid := letterOf(tt.invalid, "v1")
			assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, invalid.GetReason())
			require.Len(t, invalid.GetViolations(), 1)
			assert.Equal(t, "/contact", invalid.GetViolations()[0].GetPath())
			assert.Equal(t, dlqv1.Reason_REASON_MALFORMED_PAYLOAD, letterOf(tt.valid[:len(tt.valid)-3], "v1").GetReason())
			assert.Equal(t, dlqv1.Reason_REASON_UNKNOWN_SCHEMA, letterOf(tt.unknown, "v2").GetReason())
			b.Expect(&dlqv1.Counts{Received: 4, Retrying: 1, Dead: 3})
		})
	}
}

func TestRegistryDownMakesNothingPermanent(t *testing.T) {
	t.Parallel()
	registry := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(registry.Close)
	b := routebed.New(t, fmt.Sprintf("schema: {registry: %q}, retry: {delayed: [10ms]}", registry.URL))
	orders := registered(1, avroOrders)
	for _, body := range []string{orders.valid, orders.invalid, orders.valid[:8], registered(9, avroOrders).valid} {
		assert.Equal(t, dlqv1.Action_ACTION_PROCESS, b.Screen(encoded(body, "")).GetAction())
		assert.Equal(t, transient, b.Settle(transient, encoded(body, "")).GetReason())
	}
	b.Expect(&dlqv1.Counts{Received: 4, Sent: 4})
}
