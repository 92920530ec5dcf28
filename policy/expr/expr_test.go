package expr_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
)

type payload struct {
	text  string
	reads int
}

func (p *payload) Value() (value any, err error) {
	p.reads++
	decoder := json.NewDecoder(strings.NewReader(p.text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func input() *expr.Input {
	return &expr.Input{
		Payload: &payload{text: `{"id": 9007199254740993, "max": 18446744073709551615, "huge": 123456789012345678901234567890,
			"price": 9.5, "name": "Ann", "none": null, "items": [{"id": 9007199254740993}, {"id": 2}], "tags": {"b": 1, "a": "x"}}`},
		Message: &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: "e-1"}, KeyValue: &dlqv1.Message_KeyData{KeyData: []byte{0xff}},
			Body:   &dlqv1.Message_Data{Data: []byte("a,b")},
			Origin: &dlqv1.Origin{Address: "orders", Partition: new(int32(3))},
			Headers: []*dlqv1.Header{
				{Name: "tenant", Value: &dlqv1.Header_Text{Text: "old"}},
				{Name: "tenant", Value: &dlqv1.Header_Data{Data: []byte("acme")}},
				{Name: "x-count", Value: &dlqv1.Header_Integer{Integer: 7}},
				{Name: "big", Value: &dlqv1.Header_Unsigned{Unsigned: 1 << 63}},
				{Name: "ratio", Value: &dlqv1.Header_Real{Real: 0.5}},
				{Name: "urgent", Value: &dlqv1.Header_Boolean{Boolean: true}},
				{Name: "sent", Value: &dlqv1.Header_Time{Time: &timestamppb.Timestamp{Seconds: 86400}}},
				{Name: "null"},
			},
		},
		Error:    &dlqv1.Error{Type: "NotFound", Message: "No such order"},
		Attempts: 4,
	}
}

func TestConditions(t *testing.T) {
	for _, source := range []string{
		`payload.id == 9007199254740993 && payload.id != 9007199254740992`,
		`payload.items.exists(i, i.id == 9007199254740993) && !payload.items.exists(i, i.id == 9007199254740992)`,
		`payload.max == 18446744073709551615u && payload.max != 18446744073709551614u`,
		`payload.price > 9 && payload.id > 1.5 && payload.items[1].id == 2.0`,
		`payload.none == null && !has(payload.absent) && payload.?absent.orValue(1) == 1`,
		`headers.tenant == "acme" && headers["x-count"] == 7 && headers["null"] == null && !("other" in headers)`,
		`headers.big > 1 && headers.ratio < 1 && headers.urgent && headers.sent == timestamp("1970-01-02T00:00:00Z")`,
		`message.id == "e-1" && message.key == b"\xff" && message.text.split(",")[1] == "b"`,
		`message.origin.address == "orders" && message.origin.partition == 3`,
		`error.type == "NotFound" && error.message.lowerAscii().matches("^no such") && error.stack == "" && attempts >= 4`,
		`payload.items.all(error, error.id > 0)`,
	} {
		program, err := expr.CompileCondition(source)
		require.NoError(t, err, source)
		got, err := program.Bool(input())
		assert.NoError(t, err, source)
		assert.True(t, got, source)
	}
}

func TestText(t *testing.T) {
	for source, want := range map[string]string{
		`payload.id`:          "9007199254740993",
		`payload.items[0].id`: "9007199254740993",
		`payload["huge"]`:     "123456789012345678901234567890",
		`payload.name + "/" + string(payload.id)`: "Ann/9007199254740993",
		`payload.?name`:              "Ann",
		`[payload.name, payload.id]`: `["Ann","9007199254740993"]`,
		`payload.tags`:               `{"a":"x","b":1}`,
		`headers["x-count"]`:         "7",
		`message.key`:                "\xff",
		`attempts > 3`:               "true",
	} {
		program, err := expr.Compile(source)
		require.NoError(t, err, source)
		got, err := program.Text(input())
		assert.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	for _, source := range []string{`payload.absent`, `payload.none`, `payload.?absent`, `payload.name.first`} {
		program, err := expr.Compile(source)
		require.NoError(t, err, source)
		_, err = program.Text(input())
		assert.Error(t, err, source)
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		`payload.a ==`:                   "column 13",
		`paylod.a == 1`:                  "undeclared reference to 'paylod'",
		`amount > 1`:                     "write a field as payload.name",
		`payload.a = 1`:                  "compare with ==",
		`error.typ == "x"`:               `error has no field "typ"; it has message, stack, type`,
		`message.origin.topic == "x"`:    `message.origin has no field "topic"`,
		`message.id.x == 1`:              "message.id has no fields",
		`attempts + 1`:                   "gives int, not bool",
		`error.message.matches("(")`:     "missing closing",
		strings.Repeat("(", 200) + "1":   "recursion",
		strings.Repeat("true && ", 1000): "size exceeds limit",
	} {
		_, err := expr.CompileCondition(source)
		assert.ErrorContains(t, err, want)
	}
}

func TestEvaluationErrors(t *testing.T) {
	long := &expr.Input{Payload: &payload{text: "[" + strings.Repeat("1,", 400) + "1]"}}
	for _, tc := range []struct {
		source string
		input  *expr.Input
		want   string
	}{
		{`[payload].all(p, p.all(a, p.all(b, p.all(c, a + b + c > 0))))`, long, "cost limit"},
		{`payload.name`, input(), "gives string, not bool"},
		{`payload == null`, &expr.Input{}, "payload"},
		{`!has(payload.a)`, &expr.Input{Payload: &payload{text: "{"}}, "payload"},
	} {
		program, err := expr.CompileCondition(tc.source)
		require.NoError(t, err)
		_, err = program.Bool(tc.input)
		assert.ErrorContains(t, err, tc.want, tc.source)
	}
}

func TestPayloadIsReadOnlyWhenNeeded(t *testing.T) {
	program, err := expr.CompileCondition(`attempts == 4 || payload.id == 1`)
	require.NoError(t, err)
	in := input()
	_, err = program.Bool(in)
	require.NoError(t, err)
	assert.Zero(t, in.Payload.(*payload).reads)
}

func TestReads(t *testing.T) {
	for source, want := range map[string][][]string{
		`payload.card["number"] + headers.a`:  {{"payload", "card", "number"}, {"headers", "a"}},
		`payload[headers.field].x`:            {{"payload"}, {"headers", "field"}},
		`payload.items.map(i, i.sku)`:         {{"payload", "items"}},
		`[payload].map(payload, payload.sku)`: {{"payload"}},
		`[1].map(payload, .payload.sku)`:      {{"payload", "sku"}},
		`payload.?card.number`:                {{"payload"}},
	} {
		program, err := expr.Compile(source)
		require.NoError(t, err)
		assert.Equal(t, want, program.Reads(), source)
	}
}
