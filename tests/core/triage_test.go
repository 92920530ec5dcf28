package core_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func changeBody(filter *dlqv1.Filter, fields ...string) string {
	return "{" + strings.Join(append(fields, `"filter": `+protojson.Format(filter)), ", ") + "}"
}

// change applies a verb such as "discard", with any further JSON fields, and returns the count.
func (r *rig) change(t *testing.T, verb string, filter *dlqv1.Filter, fields ...string) int {
	t.Helper()
	response := &dlqv1.PurgeLettersResponse{} // It has the fields of every verb's answer.
	r.Call(http.MethodPost, "/v1/routes/orders/letters:"+verb, changeBody(filter, fields...), response)
	return int(response.GetCount())
}

// incident reports five failures, one call each, and returns their letters.
func (r *rig) incident(t *testing.T) []*dlqv1.Letter {
	t.Helper()
	keyed := message("e-3", `{"amount": 30, "shop": "north"}`)
	keyed.KeyValue = &dlqv1.Message_Key{Key: "customer-77"}
	noDiscount := func(code int) *dlqv1.Error {
		return &dlqv1.Error{Type: "NoDiscount", Message: fmt.Sprintf("no discount %d", code)}
	}
	for _, failure := range []*dlqv1.Failure{
		{Message: message("e-1", `{"amount": 10, "shop": "north", "city": "Århus"}`, header("tenant", "acme")), Reason: rejected, Error: noDiscount(17)},
		{Message: message("e-2", `{"amount": 9007199254740993, "shop": "south"}`), Reason: rejected, Error: noDiscount(4711)},
		{Message: keyed, Reason: rejected, Error: noDiscount(5)},
		{Message: message("e-4", `{"amount": 40, "shop": "north"}`), Reason: timeout, Error: &dlqv1.Error{Type: "Slow", Message: "100% busy"}, Attempt: new(int32(9))},
		{Message: message("e-5", `not json`), Reason: dlqv1.Reason_REASON_MALFORMED_PAYLOAD},
	} {
		r.report(t, failure)
	}
	return r.AllLetters(t, orders, nil)
}

func TestFilters(t *testing.T) {
	r := start(t, "fan_out: allow, retry: {delayed: [1h]}")
	letters := r.incident(t)
	ids := idsOf(letters)
	for name, test := range map[string]struct {
		filter *dlqv1.Filter
		want   []int
	}{
		"none":               {nil, []int{0, 1, 2, 3, 4}},
		"ids":                {byID(ids[3], ids[1], ids[1], "999999"), []int{1, 3}},
		"state":              {&dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_RETRYING, dlqv1.State_STATE_SENT}}, []int{3}},
		"reasons":            {&dlqv1.Filter{Reason: []dlqv1.Reason{timeout, dlqv1.Reason_REASON_MALFORMED_PAYLOAD}}, []int{3, 4}},
		"group":              {&dlqv1.Filter{GroupId: new(letters[0].GetGroupId())}, []int{0, 1, 2}},
		"unknown group":      {&dlqv1.Filter{GroupId: new("0000000000000000")}, nil},
		"error type":         {&dlqv1.Filter{ErrorType: new("Slow")}, []int{3}},
		"part of error type": {&dlqv1.Filter{ErrorType: new("slo%")}, nil},
		"since":              {&dlqv1.Filter{Since: letters[3].GetCreateTime()}, []int{3, 4}},
		"until":              {&dlqv1.Filter{Until: letters[1].GetCreateTime()}, []int{0}},
		"text in payload":    {&dlqv1.Filter{Contains: new("åRHUS")}, []int{0}},
		"text in id":         {&dlqv1.Filter{Contains: new("E-2")}, []int{1}},
		"text in key":        {&dlqv1.Filter{Contains: new("customer-7")}, []int{2}},
		"text in header":     {&dlqv1.Filter{Contains: new("ACME")}, []int{0}},
		"text in error":      {&dlqv1.Filter{Contains: new("%")}, []int{3}},
		"where payload":      {&dlqv1.Filter{Where: new("payload.amount <= 30")}, []int{0, 2}},
		"where 64 bits":      {&dlqv1.Filter{Where: new("payload.amount == 9007199254740993")}, []int{1}},
		"where one off":      {&dlqv1.Filter{Where: new("payload.amount == 9007199254740992")}, nil},
		"where header":       {&dlqv1.Filter{Where: new(`headers.tenant == "acme"`)}, []int{0}},
		"where the rest":     {&dlqv1.Filter{Where: new(`attempts == 9 && error.type == "Slow" && message.id == "e-4"`)}, []int{3}},
		"all must match":     {&dlqv1.Filter{Reason: []dlqv1.Reason{rejected}, Contains: new("north"), Since: letters[1].GetCreateTime()}, []int{2}},
		"all widens nothing": {&dlqv1.Filter{All: true, ErrorType: new("Slow")}, []int{3}},
	} {
		assert.Equal(t, each(test.want, func(i int) string { return ids[i] }), idsOf(r.AllLetters(t, orders, test.filter)), name)
	}

	page := &dlqv1.ListLettersResponse{}
	r.Call(http.MethodGet, "/v1/routes/-/letters?filter.reason=REASON_TIMEOUT&filter.reason=REASON_REJECTED&filter.contains=north", "", page)
	assert.Equal(t, []string{ids[0], ids[2], ids[3]}, idsOf(page.GetLetters()))
	assert.Nil(t, page.GetLetters()[0].GetMessage().GetBody(), "lists omit bodies unless asked")
	assert.Empty(t, page.GetLetters()[0].GetHistory())
}

func TestPagesAreStable(t *testing.T) {
	r := start(t, "")
	ids := r.bury(t, numbered(0, 20)...)
	for _, newestFirst := range []bool{false, true} {
		want := idsOf(r.AllLetters(t, orders, &dlqv1.Filter{State: []dlqv1.State{dead}}))
		request := &dlqv1.ListLettersRequest{Route: orders, Filter: &dlqv1.Filter{State: []dlqv1.State{dead}}, PageSize: 3, NewestFirst: newestFirst}
		if newestFirst {
			slices.Reverse(want)
		}
		var got []string
		for {
			page, err := r.Letters.ListLetters(t.Context(), request)
			require.NoError(t, err)
			got = append(got, idsOf(page.GetLetters())...)
			if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
				break
			}
			// The letter that the token points at leaves the selection, and another arrives.
			r.change(t, "discard", byID(got[len(got)-1]))
			if ids = append(ids, r.bury(t, numbered(len(ids), 1)...)...); !newestFirst {
				want = append(want, ids[len(ids)-1])
			}
		}
		assert.Equal(t, want, got, "newest first: %v", newestFirst)
	}
}

func TestPageTokenServesOnlyItsOwnCall(t *testing.T) {
	r := start(t, "")
	r.incident(t)
	replay := r.RunReplay(t, replayOf(everything))
	page := &dlqv1.ListLettersResponse{}
	r.Call(http.MethodGet, "/v1/routes/orders/letters?pageSize=1", "", page)
	require.NotEmpty(t, page.GetNextPageToken())
	for call, want := range map[string]int{
		"/v1/routes/orders/letters?":                               http.StatusOK,
		"/v1/routes/-/letters?":                                    http.StatusBadRequest,
		"/v1/routes/orders/letters?newestFirst=true&":              http.StatusBadRequest,
		"/v1/routes/orders/letters?filter.reason=REASON_REJECTED&": http.StatusBadRequest,
		"/v1/routes/orders/letters:export?":                        http.StatusBadRequest,
		"/v1/routes/orders/groups?":                                http.StatusBadRequest,
		"/v1/replays?":                                             http.StatusBadRequest,
		"/v1/replays/" + replay.GetId() + "/items?":                http.StatusBadRequest,
	} {
		status, body := r.REST(http.MethodGet, call+"pageSize=1&pageToken="+page.GetNextPageToken(), "")
		if assert.Equal(t, want, status, "%s %s", call, body) && want != http.StatusOK {
			assert.Contains(t, body, "pageToken", call)
		}
	}
}

func TestGroups(t *testing.T) {
	r := start(t, "")
	letters := r.incident(t)
	list := func(filter *dlqv1.Filter, by string) (groups []*dlqv1.Group) {
		for request := (&dlqv1.ListGroupsRequest{Route: orders, Filter: filter, By: by, PageSize: 2}); ; {
			page, err := r.Letters.ListGroups(t.Context(), request)
			require.NoError(t, err)
			groups = append(groups, page.GetGroups()...)
			if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
				return groups
			}
		}
	}
	sizes := func(groups []*dlqv1.Group) []int64 { return each(groups, (*dlqv1.Group).GetCount) }

	groups := list(nil, "")
	require.Equal(t, []int64{3, 1, 1}, sizes(groups))
	assert.Equal(t, letters[0].GetGroupId(), groups[0].GetId())
	assert.Equal(t, "NoDiscount", groups[0].GetErrorType())
	assert.Equal(t, rejected, groups[0].GetReason())
	assert.Regexp(t, `^no discount \D+$`, groups[0].GetPattern())
	assert.Equal(t, []int64{2, 1}, sizes(list(&dlqv1.Filter{Contains: new("north")}, "")))

	shops := list(&dlqv1.Filter{Reason: []dlqv1.Reason{rejected, timeout}}, "payload.shop")
	assert.Equal(t, []string{"north", "south"}, each(shops, (*dlqv1.Group).GetId))
	assert.Equal(t, []int64{3, 1}, sizes(shops))
	assert.Equal(t, []int64{3, 1, 1}, sizes(list(nil, "payload.shop")), "a letter with no such field still counts")

	r.change(t, "discard", &dlqv1.Filter{GroupId: new(groups[0].GetId())})
	assert.Equal(t, []int64{1, 1}, sizes(list(nil, "")))
	assert.Equal(t, []int64{3}, sizes(list(&dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DISCARDED}}, "")))
}

func TestClosingLetters(t *testing.T) {
	r := prepare(t, natsbed.Spec{})
	r.serve(t, "", routeEntry("other", r.nats.NewSource(t, natsbed.Spec{}), ""))
	ids := r.bury(t, numbered(0, 6)...)
	foreign, err := r.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{Route: "other", Message: message("x", "x"), Reason: rejected})
	require.NoError(t, err)

	for _, step := range []struct {
		verb   string
		filter *dlqv1.Filter
		count  int
		after  *dlqv1.Counts
	}{
		{"purge", everything, 0, &dlqv1.Counts{Dead: 6}},
		{"discard", byID(ids[0], ids[1], ids[2], foreign.GetVerdict().GetLetterId()), 3, &dlqv1.Counts{Dead: 3, Discarded: 3}},
		{"discard", byID(ids[0]), 0, &dlqv1.Counts{Dead: 3, Discarded: 3}},
		{"restore", byID(ids[0], ids[5]), 1, &dlqv1.Counts{Dead: 4, Discarded: 2}},
		{"resolve", byID(ids[1], ids[3]), 1, &dlqv1.Counts{Dead: 3, Discarded: 2, Resolved: 1}},
		{"purge", everything, 3, &dlqv1.Counts{Dead: 3, Purged: 3}},
		{"restore", everything, 0, &dlqv1.Counts{Dead: 3, Purged: 3}},
		{"purge", byID(ids[4]), 1, &dlqv1.Counts{Dead: 2, Purged: 4}},
	} {
		before := r.Counts(t, orders)
		assert.Equal(t, step.count, r.change(t, step.verb, step.filter, `"validateOnly": true`), step.verb)
		status, body := r.REST(http.MethodPost, "/v1/routes/orders/letters:"+step.verb, changeBody(step.filter, `"expectedCount": 5`))
		assert.Equal(t, http.StatusBadRequest, status, body)
		assert.Contains(t, body, "expectedCount")
		requireSame(t, before, r.Counts(t, orders))

		assert.Equal(t, step.count, r.change(t, step.verb, step.filter, fmt.Sprint(`"expectedCount": `, step.count), `"note": "why `+step.verb+`"`))
		step.after.Received = 6
		requireSame(t, step.after, r.Counts(t, orders))
	}

	assert.Equal(t, []string{ids[0], ids[5]}, idsOf(r.AllLetters(t, orders, nil)))
	restored := r.Letter(t, ids[0])
	require.Equal(t, []string{"REPORTED", "DISCARDED", "RESTORED"}, kinds(restored))
	assert.Equal(t, "why discard", restored.GetHistory()[1].GetDetail())
	_, err = r.Letters.GetLetter(t.Context(), &dlqv1.GetLetterRequest{Id: ids[1]})
	requireCode(t, codes.NotFound, err)
	requireSame(t, &dlqv1.Counts{Received: 1, Dead: 1}, r.Counts(t, "other"))
}
