package transport

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/emptypb"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/limits"
)

const (
	discard = "POST /v1/routes/orders/letters:discard"
	replay  = "POST /v1/routes/orders/replays"
	report  = "POST /v1/routes/orders/failures"
	list    = "GET /v1/routes/orders/letters"
	all     = `{"filter": {"all": true}}`
)

func TestRESTRefusalsNameTheField(t *testing.T) {
	f := start(t, setup{})
	for _, test := range []struct{ call, body, header, field, says string }{
		{call: discard, body: `{"filter": {"all": true}, "validateOnyl": true}`, field: "validateOnyl", says: "validateOnly"},
		{call: discard, body: `{"filter": {"all": true, "resaon": []}}`, field: "filter.resaon", says: "unknown field"},
		{call: discard, body: `{"Filter": {"all": true}}`, field: "Filter"},
		{call: discard, body: `{"\u001b[2J": 1}`, field: `\x1b[2J`},
		{call: discard, body: `{"filter": {"state": ["STATE_DEAD", "DEAD"]}}`, field: "filter.state[1]", says: "STATE_DEAD"},
		{call: discard, body: `{"filter": {"state": [99]}}`, field: "filter.state", says: "STATE_DEAD"},
		{call: discard, body: `{"filter": {"state": [0]}}`, field: "filter.state[0]"},
		{call: discard, body: `{"filter": {"state": 99}}`, field: "filter.state", says: "array"},
		{call: discard, body: `{"filter": {"ids": [null]}}`, field: "filter.ids[0]"},
		{call: discard, body: `{"filter": {"groupId": ""}}`, field: "filter.groupId"},
		{call: discard, body: `{"filter": {"since": "yesterday"}}`, field: "filter.since", says: "RFC 3339"},
		{call: discard, body: `{"filter": "all"}`, field: "filter", says: "object"},
		{call: discard, body: `{"filter": {"all": true}, "validateOnly": "true"}`, field: "validateOnly", says: "true or false"},
		{call: discard, body: `{"filter": {"ids": ["1"]}, "filter": {"all": true}}`, field: "filter", says: "more than once"},
		{call: discard, body: `{"validateOnly": true, "validate_only": false}`, field: "validate_only", says: "more than once"},
		{call: discard, body: `{"route": "parcels", "filter": {"all": true}}`, field: "route", says: "contradicts"},
		{call: discard, body: all + ` {"validateOnly": true}`, field: "body"},
		{call: discard, body: all + `}`, field: "body"},
		{call: discard, body: `{"filter": {"all": true}`, field: "body"},
		{call: discard, body: `filter.all=true`, field: "body"},
		{call: discard, body: `null`, field: "body"},
		{call: discard, body: `[` + all + `]`, field: "body"},
		{call: discard, body: "\xff\xfe{\x00}\x00", field: "body", says: "UTF-8"},
		{call: discard, field: "filter", says: "required"},
		{call: discard + "?validateOnly=true", body: all, field: "validateOnly", says: "JSON body"},
		{call: discard, body: all, header: "X-HTTP-Method-Override: GET", field: "X-HTTP-Method-Override"},
		{call: discard, body: all, header: "Content-Encoding: gzip", field: "Content-Encoding"},
		{call: discard, body: "\x12\x02\x50\x01", header: "Content-Type: " + checkedType, field: "body"},
		{call: replay, body: all, header: "Idempotency-Key: clé", field: "Idempotency-Key"},
		{call: replay, body: `{"filter": {}, "rate": "NaN"}`, field: "rate"},
		{call: replay, body: `{"filter": {}, "canary": {"observe": "1m"}}`, field: "canary.observe", says: "90s"},
		{call: replay, body: `{"filter": {}, "patch": [1]}`, field: "patch"},
		{call: replay, body: `{"filter": {}, "patch": {"a": "` + "\xff" + `"}}`, field: "patch", says: "UTF-8"},
		{call: replay, body: `{"filter": {}, "patch": {}, "patch": {}}`, field: "patch", says: "more than once"},
		{call: replay, body: `{"patch": ` + strings.Repeat(`{"a":`, limits.Nesting), field: "body", says: "nested"},
		{call: "POST /v1/replays/7:cancel", body: `{"id": "8"}`, field: "id", says: "contradicts"},
		{call: "PATCH /v1/replays/7?rate=5", body: `{"rate": 1}`, field: "rate"},
		{call: report, body: `{"message": {"data": "s3cret!"}}`, field: "message.data", says: "base64"},
		{call: report, body: `{"message": {"text": "s3cret", "data": ""}}`, field: "message.data", says: "together with text"},
		{call: report, body: `{"message": {}, "reason": 99}`, field: "reason"},
		{call: report, body: `{"message": {}, "attempt": 1.5}`, field: "attempt", says: "whole number"},
		{call: report + ":batch", body: `{"failures": [{}, {"message": {"txt": "s3cret"}}]}`, field: "failures[1].message.txt"},
		{call: report + ":batch", body: `{"failures": [` + strings.Repeat("{},", 1000) + `{}]}`, field: "failures", says: "1000"},
		{call: report + ":batch", body: `{"failures": [` + strings.Repeat("{},", limits.RequestItems) + `{}]}`, field: "body", says: "list items"},
		{call: "POST /v1/routes/-/letters:import", body: `{"letters": [{}, {"state": 99}]}`, field: "letters[1].state"},
		{call: list + "?filter.resaon=REASON_TIMEOUT", field: "filter.resaon", says: "reason"},
		{call: list + "?state=STATE_DEAD", field: "state"},
		{call: list + "?filter=STATE_DEAD", field: "filter", says: "filter.ids="},
		{call: list + "?filter.state[]=STATE_DEAD", field: "filter.state[]"},
		{call: list + "?filter.state=DEAD", field: "filter.state", says: "STATE_DEAD"},
		{call: list + "?filter.state=99", field: "filter.state"},
		{call: list + "?filter.state=STATE_DEAD,STATE_SENT", field: "filter.state", says: "repeat the parameter"},
		{call: list + "?filter.since=2026-01-31T09:00:00+01:00", field: "filter.since", says: "%2B"},
		{call: list + "?filter.since.seconds=1", field: "filter.since.seconds"},
		{call: list + "?filter.contains=%FF", field: "filter.contains", says: "UTF-8"},
		{call: list + "?pageSize=1&pageSize=2", field: "pageSize", says: "more than once"},
		{call: list + "?pageSize=1&page_size=2", field: "page_size", says: "more than once"},
		{call: list + "?page_size=-1", field: "pageSize"},
		{call: list + "?pageSize=1;filter.all=true", field: "query"},
		{call: list + "?filter.contains=100%", field: "query"},
		{call: list + "?route=parcels", field: "route", says: "contradicts"},
		{call: list, body: all, field: "body", says: "GET"},
		{call: "GET /v1/caller?owner=billing", field: "owner", says: "takes none"},
		{call: "GET /v1/routes//letters", field: "route"},
		{call: "GET /v1/letters/%FF", field: "id"},
	} {
		t.Run(test.field, func(t *testing.T) {
			var headers []string
			if test.header != "" {
				headers = append(headers, test.header)
			}
			got := f.rest(t, test.call, test.body, headers...)
			assert.Empty(t, f.arrived())
			assert.Equal(t, 4, got.code/100)
			requireNames(t, got.err(t), test.field)
			assert.ErrorContains(t, got.err(t), test.says)
			assert.NotContains(t, got.body, "s3cret")
		})
	}
}

func TestWrongPathsAndMethods(t *testing.T) {
	f := start(t, setup{})
	for call, want := range map[string]int{
		"GET /v1/route":                          404,
		"GET /v1/routes/orders/letters/":         404,
		"GET /%FF":                               404,
		"POST /v1/routes/orders/letters:discrad": 404,
		"POST /v1/routes/orders/letters":         405,
		"POST /v1/routes/orders:puase":           405,
		"GET /v1/routes/orders/letters:purge":    405,
		"DELETE /v1/letters/7":                   405,
	} {
		got := f.rest(t, call, "")
		assert.Equal(t, want, got.code, call)
		assert.ErrorContains(t, got.err(t), "/openapi.json", call)
	}
	assert.Empty(t, f.arrived())
}

func TestRESTRequestsAsPeopleSendThem(t *testing.T) {
	f := start(t, setup{})
	const discarded = `{"route": "orders", "filter": {"all": true}}`
	const patch = "{ \"id\" : 9007199254740993,\r\n\"price\": 1.10, \"note\": \"<é\\\"}>\", \"gone\": null }"
	quotedPatch, err := json.Marshal(patch)
	require.NoError(t, err)
	patched := `{"route": "orders", "filter": {}, "rate": 2, "patch": ` + string(quotedPatch) + `}`
	for name, test := range map[string]struct{ call, body, want string }{
		"curl -d":         {discard, all, discarded},
		"BOM and CRLF":    {discard, "\uFEFF\r\n" + all + "\r\n\r\n", discarded},
		"the same route":  {discard, discarded, discarded},
		"empty body":      {"POST /v1/routes/orders:pause", "", `{"route": "orders"}`},
		"blank body":      {"POST /v1/replays/7:pause", "\n", `{"id": "7"}`},
		"proto names":     {discard, `{"filter": {"all": true}, "validate_only": true}`, `{"route": "orders", "filter": {"all": true}, "validateOnly": true}`},
		"zero rate":       {"PATCH /v1/replays/7", `{"rate": 0}`, `{"id": "7", "rate": 0}`},
		"patch as object": {replay, `{"filter": {}, "patch" : ` + patch + ` , "rate": 2}`, patched},
		"patch as string": {replay, patched, patched},
		"deep payload": {report, `{"message": {"text": "\"` + strings.Repeat("[", 500) + `"}}`,
			`{"route": "orders", "message": {"text": "\"` + strings.Repeat("[", 500) + `"}}`},
		"invalid batch items": {report + ":batch", `{"failures": [{"reason": 99, "message": {"origin": {"partition": -1}}}]}`,
			`{"route": "orders", "failures": [{"reason": 99, "message": {"origin": {"partition": -1}}}]}`},
		"query": {list + "?filter.state=STATE_DEAD&filter.state=STATE_SENT&page_size=5&filter.since=2026-01-31T09:00:00%2B01:00&", "",
			`{"route": "orders", "pageSize": 5, "filter": {"state": ["STATE_DEAD", "STATE_SENT"], "since": "2026-01-31T08:00:00Z"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			require.NoError(t, f.rest(t, test.call, test.body).err(t))
			got := f.only(t).request
			want := got.ProtoReflect().New().Interface()
			require.NoError(t, protojson.Unmarshal([]byte(test.want), want))
			assert.Empty(t, cmp.Diff(want, got, protocmp.Transform()))
		})
	}
}

func TestIdempotencyKeyBecomesMetadata(t *testing.T) {
	f := start(t, setup{})
	require.NoError(t, f.rest(t, replay, all, "Idempotency-Key: fix 42").err(t))
	assert.Equal(t, []string{"fix 42"}, metadata.ValueFromIncomingContext(f.only(t).ctx, "idempotency-key"))
	requireNames(t, f.rest(t, replay, all, "Idempotency-Key: a", "Idempotency-Key: b").err(t), "Idempotency-Key")
}

func TestResponsesIncludeDefaults(t *testing.T) {
	f := start(t, setup{})
	got := f.rest(t, list, "", "Accept: "+checkedType)
	assert.Equal(t, http.StatusOK, got.code)
	assert.Equal(t, "application/json", got.header.Get("Content-Type"))
	assert.JSONEq(t, `{"letters": [], "nextPageToken": "", "unreadable": "0", "warnings": []}`, got.body)
}

func withUnknownField[M proto.Message](message M) M {
	message.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	return message
}

// encoded is a message that marshals to exactly these bytes.
func encoded(wire string) proto.Message {
	message := &emptypb.Empty{}
	message.ProtoReflect().SetUnknown([]byte(wire))
	return message
}

func TestGRPCRefusalsNameTheField(t *testing.T) {
	f := start(t, setup{})
	const discard, screen = dlqv1.LetterService_DiscardLetters_FullMethodName, dlqv1.MessageService_Screen_FullMethodName
	for _, test := range []struct {
		method  string
		request proto.Message
		field   string
	}{
		{discard, withUnknownField(&dlqv1.DiscardLettersRequest{Route: "orders", Filter: &dlqv1.Filter{All: true}}), "#99"},
		{discard, &dlqv1.DiscardLettersRequest{Route: "orders", Filter: withUnknownField(&dlqv1.Filter{All: true})}, "filter.#99"},
		{discard, &dlqv1.DiscardLettersRequest{Route: "orders", Filter: &dlqv1.Filter{State: []dlqv1.State{1, 99}}}, "filter.state"},
		{discard, &dlqv1.DiscardLettersRequest{Filter: &dlqv1.Filter{All: true}}, "route"},
		{discard, encoded("\x0a\x01\xff"), "route"},
		{discard, encoded("\x22\x01\x01"), "validateOnly"},
		{discard, encoded("\x0a\x05a"), "body"},
		{screen, &dlqv1.ScreenRequest{Route: "orders", Messages: []*dlqv1.Message{{}, withUnknownField(&dlqv1.Message{})}}, "messages[1].#99"},
		{screen, encoded(strings.Repeat("\x12\x00", limits.RequestItems+1)), "messages[1000000]"},
	} {
		requireNames(t, f.invoke(test.method, test.request), test.field)
	}
	assert.Empty(t, f.arrived())

	assert.NoError(t, f.invoke(dlqv1.LetterService_ListLetters_FullMethodName, withUnknownField(&dlqv1.ListLettersRequest{Route: "-"})),
		"a newer client can still read")
	assert.Equal(t, codes.Unimplemented, status.Code(f.invoke("/dlq.v1.LetterService/Shred", &emptypb.Empty{})))
}

// damaged draws a copy of valid with a few bytes replaced, added or removed.
func damaged(t *rapid.T, valid []byte, replacement *rapid.Generator[byte]) []byte {
	data := string(valid)
	for range rapid.IntRange(0, 3).Draw(t, "edits") {
		at := rapid.IntRange(0, len(data)-1).Draw(t, "at")
		data = data[:at] + string(rapid.SliceOfN(replacement, 0, 2).Draw(t, "added")) + data[at+rapid.IntRange(0, 1).Draw(t, "cut"):]
	}
	return []byte(data)
}

const sampleReplay = `{"route":"a","filter":{"ids":["1"],"state":["STATE_DEAD",2],"since":"2026-01-31T09:00:00Z"},"rate":1.5,"canary":{"size":1}}`

func TestJSONIsAcceptedOnlyAsProtojsonReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := damaged(t, []byte(sampleReplay), rapid.SampledFrom([]byte("{}[]\",:\\ 1x\xff")))
		var got, want dlqv1.CreateReplayRequest
		found, err := decodeJSON(body, &got), protojson.Unmarshal(body, &want)
		require.Equal(t, err == nil, found == nil)
		require.True(t, err != nil || proto.Equal(&want, &got))
	})
}

func TestAcceptedWireHasNothingDropped(t *testing.T) {
	var sample dlqv1.CreateReplayRequest
	require.NoError(t, protojson.Unmarshal([]byte(sampleReplay), &sample))
	valid, err := proto.Marshal(&sample)
	require.NoError(t, err)
	require.NoError(t, decodeWire(valid, &sample, false))
	rapid.Check(t, func(t *rapid.T) {
		wire := damaged(t, valid, rapid.Byte())
		var got, known dlqv1.CreateReplayRequest
		if err := decodeWire(wire, &got, false); err != nil {
			require.Equal(t, codes.InvalidArgument, status.Code(err))
			return
		}
		require.NoError(t, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(wire, &known))
		require.True(t, proto.Equal(&known, &got))
	})
}
