package payload_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
	"github.com/dlq-gateway/dlq/policy/repair"
)

// stepsOf reads steps as repair.Describe writes them.
func stepsOf(text string) (steps []*dlqv1.RepairStep) {
	for step := range strings.SplitSeq(text, "; ") {
		switch verb, rest, _ := strings.Cut(step, " "); verb {
		case "rename":
			from, to, _ := strings.Cut(rest, " to ")
			steps = append(steps, &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Rename{Rename: from}, To: to})
		case "remove":
			steps = append(steps, &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Remove{Remove: rest}})
		default:
			path, value, _ := strings.Cut(rest, " = ")
			steps = append(steps, &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Set{Set: path}, Value: value})
		}
	}
	return steps
}

func repaired(t *testing.T, inspector *payload.Inspector, m *dlqv1.Message, steps string) payload.Outgoing {
	t.Helper()
	compiled, err := payload.CompileRepair(stepsOf(steps))
	require.NoError(t, err, steps)
	return inspector.Repaired(t.Context(), m, "", compiled)
}

// bodyOrProblem puts "!" before a problem.
func bodyOrProblem(out payload.Outgoing) string {
	if out.RepairProblem != "" {
		return "!" + out.RepairProblem
	}
	return string(envelope.Body(out.Message))
}

func TestARepairChangesOnlyWhatItNames(t *testing.T) {
	for _, tc := range []struct{ body, steps, want string }{
		{
			`{"z": 1.10, "customerId": {"b": 1e2, "a": "\u00fc"}, "amount": "12.50", "items": [{"debug": 1, "n": 9007199254740993}, {"n": 2}]}`,
			`rename payload.customerId to payload.customer_id; set payload.amount = decimal(payload.amount); remove payload.items[*].debug`,
			`{"z": 1.10, "customer_id": {"b": 1e2, "a": "\u00fc"}, "amount": 12.50, "items": [{"n": 9007199254740993}, {"n": 2}]}`,
		},
		{"\uFEFF{\r\n  \"b\": 1,\r\n  \"a\": 2\r\n}\r\n", `set payload.c = 'x<'; remove payload.b`, "\uFEFF{\r\n  \"a\": 2,\r\n  \"c\": \"x<\"\r\n}\r\n"},
		{`{"a":null}`, `set payload.a.b.c = 1; set payload["x.y"] = [true, null]`, `{"a":{"b":{"c":1}},"x.y":[true,null]}`},
		{`{"a":{"z":1.0,"y":2},"b":3}`, `rename payload.a to payload.a.inner`, `{"b":3,"a":{"inner":{"z":1.0,"y":2}}}`},
		{`{"a":1,"b":null}`, `rename payload.a to payload.b`, `{"b":1}`},
		{`{"a":1,"b":1}`, `rename payload.a to payload.b`, `{"b":1}`},
		{`{"b":1}`, `rename payload.a to payload.b; remove payload.c.d; remove payload.l[*].x`, `{"b":1}`},
		{`{"a":"old","b":2,"a":"new"}`, `set payload.a = payload.a + '!'`, `{"b":2,"a":"new!"}`},
		{`{"l":[1,2,3]}`, `remove payload.l[0]; set payload.l[1] = 7`, `{"l":[2,7]}`},
		{`{"l":[1, 2, 3]}`, `remove payload.l[*]`, `{"l":[]}`},
		{`[{"p":["1.0","2"]},{"p":[]},{}]`, `set payload[*].p[*] = decimal(item)`, `[{"p":[1.0,2]},{"p":[]},{}]`},
		{`{"l":[{"p":"1.50"}]}`, `set payload.l[*].p = decimal(payload.l[*].p); set payload.l[*].q = 'payload.l[*]'`, `{"l":[{"p":1.50,"q":"payload.l[*]"}]}`},
		{`{"l":[{"a":1},{"c":2}]}`, `rename payload.l[*].a to payload.l[*].b`, `{"l":[{"b":1},{"c":2}]}`},
		{`{"data":{"a":1.50}}`, `set payload = payload.data`, `{"a":1.50}`},
		{`{"a":1}`, `set payload.b = payload.?missing; set payload.c = payload.?a`, `{"a":1,"c":1}`},
		{`{"a":1,"b":2}`, `set payload.c = [has(payload.b), payload.a, size(payload), payload["b"]]`, `{"a":1,"b":2,"c":[true,1,2,2]}`},
		{`{}`, `set payload.id = message.id; set payload.l = [1]; set payload.l = payload.l + [2]; remove payload.l[0]`, `{"id":"m-1","l":[2]}`},

		{`{"a":1,"b":2}`, `rename payload.a to payload.b`, `!step 1 (rename payload.a): the new name already has a value; remove one of the two first`},
		{`{"a":"12,50"}`, `remove payload.x; set payload.a = decimal(payload.a)`, `!step 2 (set payload.a): decimal(): the text is not a number`},
		{`{}`, `set payload.a = decimal(payload.a)`, `!step 1 (set payload.a): no such key: a`},
		{`{"a":1}`, `set payload.a.b = 1`, `!step 1 (set payload.a.b): the path passes through a value that is not an object`},
		{`{"a":{}}`, `remove payload.a[*].b`, `!step 1 (remove payload.a[*].b): the path passes through a value that is not a list`},
		{`{"a":[]}`, `set payload.a[0] = 1`, `!step 1 (set payload.a[0]): the list has no such item`},
		{`{"a":`, `remove payload.a`, `!step 1 (remove payload.a): the payload cannot be decoded: not valid JSON: unexpected end at byte 5`},
	} {
		m := message(tc.body)
		assert.Equal(t, tc.want, bodyOrProblem(repaired(t, payload.Plain(), m, tc.steps)), tc.steps)
		assert.Equal(t, tc.body, string(envelope.Body(m)), "the stored message")
	}
	assert.Contains(t, repaired(t, payload.Plain(), &dlqv1.Message{}, `set payload.a = 1`).RepairProblem, "no body")
}

func TestNumbersInARepairAreExact(t *testing.T) {
	const body = `{"long":12345678901234567890.123456789,"p":0.10,"cents":1250,"l":[1.5]}`
	for value, want := range map[string]string{
		`payload.long`:                           "12345678901234567890.123456789",
		`payload.?long.orValue(0)`:               "12345678901234567890.123456789",
		`decimal(payload.long) + 1`:              "12345678901234567891.123456789",
		`string(payload.p)`:                      `"0.10"`,
		`decimal("0.1") + 0.2`:                   "0.3",
		`3 * payload.p`:                          "0.30",
		`-payload.p`:                             "-0.10",
		`decimal(payload.cents) / 100`:           "12.5",
		`round(decimal(payload.cents) / 100, 2)`: "12.50",
		`round(payload.p / 3, 3)`:                "0.033",
		`round(-0.001, 2)`:                       "0.00",
		`int(decimal("19.99") * 100)`:            "1999",
		`string(payload.p * 100 + 0.5)`:          `"10.50"`,
		`payload.cents / 100`:                    "12",
		`decimal(" +007.50 ")`:                   "7.50",
		`decimal("-.5e3")`:                       "-0.5e3",
		`[0 < payload.p, payload.p == 0.1, payload.cents == 1250.0]`: "[true,true,true]",
		`[1.5 in payload.l, payload.l == [1.50]]`:                    "[true,true]",
		`type(payload.p) == double`:                                  "true",
		`"%.1f".format([payload.p])`:                                 `"0.1"`,
		`timestamp(payload.cents)`:                                   `"1970-01-01T00:20:50Z"`,
	} {
		got := bodyOrProblem(repaired(t, payload.Plain(), message(body), "set payload.x = "+value))
		assert.Equal(t, body[:len(body)-1]+`,"x":`+want+"}", got, value)
	}
	for value, want := range map[string]string{
		`payload.p / 3`:                    "no exact result",
		`payload.p / 0`:                    "division by zero",
		`int(payload.long)`:                "conversion",
		`decimal(payload.l)`:               "want text or a number",
		`decimal("1e999") + payload.cents`: "more than 100 digits",
	} {
		assert.Contains(t, repaired(t, payload.Plain(), message(body), "set payload.x = "+value).RepairProblem, want, value)
	}
	for _, text := range []string{"", ".", "-", "NaN", "Infinity", "0x10", "1_000", "1,5", "1e", "1 2", "١٢"} {
		_, ok := expr.ParseDecimal(text)
		assert.False(t, ok, text)
	}
}

func TestARepairGivesTheSameBytesEveryTime(t *testing.T) {
	m := message(`{"d":1,"a":2,"c":3,"b":4,"e":5}`)
	for range 20 {
		out := repaired(t, payload.Plain(), m, `set payload = payload.map(k, k).join() + {'y': 1, 'x': 2, 'z': 3}.filter(k, true).join()`)
		require.Equal(t, `"abcdexyz"`, bodyOrProblem(out))
	}
}

func TestARepairStopsAtItsLimits(t *testing.T) {
	m := message(`{"s":"` + strings.Repeat("x", 200_000) + `","l":[` + strings.Repeat("1,", 2000) + `1]}`)
	for steps, want := range map[string]string{
		`set payload.x = payload.s.replace('', payload.s)`:                       "memory limit",
		`set payload.x = payload.l.map(n, 'a').join(payload.s)`:                  "memory limit",
		`set payload.x = [payload.s]` + strings.Repeat(".map(a, [a, a, a])", 20): "memory limit",
		`set payload.x = payload.l.map(a, payload.l.map(b, true).size()).size()`: "cost limit",
		`set payload.l[*] = payload.l.filter(n, n > item).size()`:                "cost limit",
		`set payload.l[*] = payload.s`:                                           "size limit",
	} {
		assert.Contains(t, repaired(t, payload.Plain(), m, steps).RepairProblem, want, steps)
	}
	assert.Empty(t, repaired(t, payload.Plain(), m, `set payload.l[*] = decimal(item) * 2; set payload.copy = payload.s`).RepairProblem)
}

func TestMistakesInARepairNameTheirField(t *testing.T) {
	for steps, want := range map[string]string{
		`remove payload.a; remove amount`:              "repair[1].remove: must be a path",
		`remove payload`:                               "repair[0].remove: must name a field",
		`remove payload.*`:                             "repair[0].remove: must be a path",
		`remove headers`:                               "repair[0].remove: must be a path",
		`set headers.DLQ-Replay = 'x'`:                 "repair[0].set: names a header that the gateway writes",
		`set headers["a\nb"] = 'x'`:                    "repair[0].set: must name a header",
		`set payload.a`:                                "repair[0].value: is missing",
		`set payload.a = EUR`:                          "text needs quotes, as in 'EUR'",
		`set payload.a = now()`:                        "undeclared reference to 'now'",
		`set payload.a = attempts`:                     "cannot use attempts",
		`set payload.a = item.b`:                       "the path has no [*]",
		`set payload.a = decimal('x')`:                 "not a number",
		`rename payload.a`:                             "repair[0].to: must be a path",
		`rename payload.a to payload.a`:                "is the same place",
		`rename headers.a to headers.a`:                "is the same place",
		`rename payload.a to headers.a`:                "between the payload and the headers",
		`rename payload.l[*].a to payload.a`:           "same up to the last [*]",
		`rename payload.l[0] to payload.a`:             "cannot move an item",
		strings.Repeat("remove payload.a; ", 64) + "x": "more than 64 steps",
	} {
		_, err := payload.CompileRepair(stepsOf(steps))
		var mistake *problem.Error
		require.ErrorAs(t, err, &mistake, steps)
		assert.Contains(t, mistake.Fields[0].Path+": "+mistake.Fields[0].Description, want)
	}
}

func TestARepairOfHeadersKeepsTheirOrderAndTypes(t *testing.T) {
	m := message("not JSON", "v", "1", "old", "a", "debug", "x", "v", "1b", "debug", "y")
	m.Headers = append(m.Headers, &dlqv1.Header{Name: "n", Value: &dlqv1.Header_Integer{Integer: 1}, WireType: "int8"})
	out := repaired(t, payload.Plain(), m,
		`set headers.v = '2'; rename headers.old to headers.x-new.name; remove headers.debug; set headers.n = headers.n + 1; set headers.big = headers.n * 100`)
	var got []string
	for _, header := range out.Message.GetHeaders() {
		got = append(got, strings.Join(strings.Fields(prototext.Format(header)), " "))
	}
	assert.Equal(t, []string{
		`name: "v" text: "2"`, `name: "x-new.name" text: "a"`, `name: "n" integer: 2 wire_type: "int8"`, `name: "big" integer: 200`,
	}, got)
	assert.Equal(t, "not JSON", bodyOrProblem(out))
	assert.False(t, out.BodyChanged)
	assert.Len(t, m.GetHeaders(), 6, "the stored message")

	_, changes := payload.Plain().Preview(t.Context(), m, out, false)
	require.Len(t, changes, 6)
	assert.Equal(t, []string{"v", "1b", "2"}, []string{changes[0].GetName(), changes[0].GetBefore(), changes[0].GetAfter()})
	assert.Contains(t, repaired(t, payload.Plain(), m, `set headers.v = 'a\r\nb: c'`).RepairProblem, "line break")
}

func TestARepairGoesBackIntoItsEnvelopes(t *testing.T) {
	inspector := compile(t, config.Route{Unwrap: []string{"cloudevents"}})
	const steps = `set payload.amount = decimal(payload.amount); set payload.event = envelope.id`
	const before, after = `{"z":1.0,"amount":"2.50"}`, `{"z":1.0,"amount":2.50,"event":"e-1"}`
	assert.Equal(t, inSNS(inCloudEvent(after)), bodyOrProblem(repaired(t, inspector, message(inSNS(inCloudEvent(before))), steps)))

	out := repaired(t, inspector, message(gzipped(inCloudEvent(before)), "Content-Encoding", "gzip"), steps)
	assert.True(t, strings.HasPrefix(bodyOrProblem(out), "\x1f\x8b"))
	assert.Equal(t, after, inspector.Render(t.Context(), out.Message))
}

// The edited text must decode to the value that the steps worked on, whatever its layout.
func TestEditedJSONAgreesWithTheEditedValue(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var value func(depth int) string
	value = func(depth int) string {
		space := pick("", " ", "\n\t")
		var parts []string
		switch kind := random.IntN(3); {
		case depth == 0 || depth < 3 && kind == 0:
			return pick(`1.50`, `null`, `"a,\"}]\\"`, `true`, `-1e3`)
		case kind == 1 && depth < 3:
			for range random.IntN(3) {
				parts = append(parts, space+value(depth-1)+space)
			}
			return "[" + strings.Join(parts, ",") + space + "]"
		}
		for range random.IntN(4) {
			parts = append(parts, fmt.Sprintf(`%s"%s"%s:%s%s`, space, pick("a", "b", `\u0061`, "c"), space, space, value(depth-1)))
		}
		return "{" + strings.Join(parts, space+",") + space + "}"
	}
	path := func() string { return "payload" + pick(".a", ".b") + pick("", "", ".a", ".c", "[0]", "[*]", "[*].a") }
	edited := 0
	for range 1500 {
		var steps []string
		for range 1 + random.IntN(3) {
			steps = append(steps, pick("remove "+path(), "rename "+path()+" to "+path(), "set "+path()+" = "+pick("2.0", "{'a': [1]}", "payload.?b")))
		}
		compiled, err := repair.Compile(stepsOf(strings.Join(steps, "; ")))
		if err != nil {
			continue
		}
		m := message(value(3))
		want, err := compiled.Apply(repair.Subject{Input: &expr.Input{Payload: jsonBody(m.GetData()), Message: m}, FixedFields: func() bool { return false }})
		if err != nil || len(want.Edits) == 0 {
			continue
		}
		text := bodyOrProblem(payload.Plain().Repaired(t.Context(), m, "", compiled))
		require.True(t, json.Valid([]byte(text)), "%q on %s gives %s", steps, m.GetData(), text)
		got, _ := schemas.ParseJSON(text)
		require.Equal(t, want.Payload, got, "%q on %s", steps, m.GetData())
		edited++
	}
	assert.Greater(t, edited, 200)
}

type jsonBody []byte

func (b jsonBody) Value() (any, error) { return schemas.ParseJSON(string(b)) }

func BenchmarkRepair(b *testing.B) {
	item := `{"sku":"SKU-0123456789","quantity":2,"price":12.50,"name":"A thing with a name"},`
	m := message(`{"customerId":"c","amount":"12.50","status":"paid","items":[` + strings.Repeat(item, 11) + `{}]}`)
	steps, err := payload.CompileRepair(stepsOf(`rename payload.customerId to payload.customer_id; set payload.amount = decimal(payload.amount); ` +
		`set payload.status = payload.?status.optMap(v, v.upperAscii())`))
	require.NoError(b, err)
	inspector := payload.Plain()
	for b.Loop() {
		if out := inspector.Repaired(b.Context(), m, "", steps); !out.Patched {
			b.Fatal(out.RepairProblem)
		}
	}
}
