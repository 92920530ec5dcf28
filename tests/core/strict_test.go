package core_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// namedFields returns the fields in the details of a REST error.
func namedFields(t *testing.T, body string) (fields []string) {
	t.Helper()
	problem := &spb.Status{}
	require.NoError(t, protojson.Unmarshal([]byte(body), problem), body)
	for _, detail := range status.FromProto(problem).Details() {
		if bad, ok := detail.(*errdetails.BadRequest); ok {
			fields = append(fields, each(bad.GetFieldViolations(), (*errdetails.BadRequest_FieldViolation).GetField)...)
		}
	}
	return fields
}

func TestTyposAreRefusedAndChangeNothing(t *testing.T) {
	const (
		base    = "/v1/routes/orders"
		discard = "POST " + base + "/letters:discard"
		replay  = "POST " + base + "/replays"
		report  = "POST " + base + "/failures"
		list    = "GET " + base + "/letters"
		all     = `{"filter": {"all": true}}`
		asCurl  = "Content-Type: application/x-www-form-urlencoded"
	)
	r := start(t, "")
	ids := r.bury(t, numbered(0, 3)...)
	r.change(t, "discard", byID(ids[0]))
	before := r.AllLetters(t, orders, nil)

	for _, test := range []struct{ call, body, field string }{
		{discard, `{"filter": {"all": true}, "validateOnyl": true}`, "validateOnyl"},
		{discard, `{"filter": {"all": true, "resaon": ["REASON_TIMEOUT"]}}`, "filter.resaon"},
		{discard, `{"filter": {"all": true, "reason": ["REASON_TIMEUOT"]}}`, "filter.reason[0]"},
		{discard, `{"filter": {"all": true, "state": [99]}}`, "filter.state"},
		{discard, `{"filter": {"all": true, "state": 99}}`, "filter.state"},
		{discard, `{"filter": {"contains": ""}}`, "filter.contains"},
		{discard, `{"filter": {"ids": []}}`, "filter"},
		{discard, `{"filter": {"ids": ["one"]}}`, "filter.ids[0]"},
		{discard, `{"filter": {"all": false}}`, "filter"},
		{discard, `{"filter": {"where": "paylaod.amount > 0"}}`, "filter.where"},
		{discard, `{"filter": {"where": "attempts"}}`, "filter.where"},
		{discard, `{"filter": {"all": true}`, "body"},
		{discard, `filter.all=true`, "body"},
		{discard, `{}`, "filter"},
		{discard + "?validateOnly=true", all, "validateOnly"},
		{"POST /v1/routes/-/letters:discard", all, "route"},
		{"POST " + base + "/letters:restore", `{"filter": {}}`, "filter"},
		{"POST " + base + "/letters:resolve", `{"filter": {}}`, "filter"},
		{"POST " + base + "/letters:purge", `{"filter": {}}`, "filter"},
		{"POST " + base + ":pause", `{"ntoe": "x"}`, "ntoe"},
		{replay, `{"filter": {}}`, "filter"},
		{replay, `{"filter": {"all": true}, "dryRun": true}`, "dryRun"},
		{replay, `{"filter": {"all": true}, "rate": -1}`, "rate"},
		{replay, `{"filter": {"all": true}, "force": ["SKIP_WRONG_STATE"]}`, "force[0]"},
		{replay, `{"filter": {"all": true}, "destination": "no.such.subject"}`, "destination"},
		{replay, `{"filter": {"all": true}, "patch": "{"}`, "patch"},
		{replay + "?validateOnly=true", all, "validateOnly"},
		{report, `{"mesage": {"text": "x"}}`, "mesage"},
		{report, `{"message": {"text": "x"}, "reason": "TIMEOUT"}`, "reason"},
		{report, `{"message": {"text": "x"}, "attempt": 0}`, "attempt"},
		{report, `{}`, "message"},
		{list + "?filter.resaon=REASON_TIMEOUT", "", "filter.resaon"},
		{list + "?filter.state=99", "", "filter.state"},
		{list + "?pageToken=nonsense", "", "pageToken"},
		{"GET " + base + "/groups?by=payload.", "", "by"},
	} {
		method, path, _ := strings.Cut(test.call, " ")
		code, body := r.REST(method, path, test.body, asCurl)
		if assert.Equal(t, 4, code/100, "%v: %s", test, body) {
			assert.Contains(t, namedFields(t, body), test.field, "%v: %s", test, body)
		}
	}

	for path, want := range map[string]int{
		base + "/letters":                   http.StatusMethodNotAllowed,
		base + "/letters:discrad":           http.StatusNotFound,
		"/v1/routes/odrers/letters:discard": http.StatusNotFound,
	} {
		code, body := r.REST(http.MethodPost, path, all, asCurl)
		assert.Equal(t, want, code, "%s: %s", path, body)
	}

	// A newer client's field could be the one that narrows the call.
	newer := &dlqv1.Filter{All: true}
	newer.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	for _, filter := range []*dlqv1.Filter{newer, {All: true, State: []dlqv1.State{99}}} {
		_, err := r.Letters.DiscardLetters(t.Context(), &dlqv1.DiscardLettersRequest{Route: orders, Filter: filter})
		requireCode(t, codes.InvalidArgument, err)
		assert.ErrorContains(t, err, "filter")
	}

	requireSame(t, before, r.AllLetters(t, orders, nil))
	assert.False(t, r.Route(t, orders).GetPaused())
	assert.Empty(t, r.replayIDs(t))
	r.requireDelivered(t)

	code, body := r.REST(http.MethodPost, base+"/letters:discard", all, asCurl)
	require.Equal(t, http.StatusOK, code, body)
	requireSame(t, &dlqv1.Counts{Received: 3, Discarded: 3}, r.Counts(t, orders))
}
