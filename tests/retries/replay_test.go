package retries

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

type skips = map[dlqv1.Skip]int64

func TestOnePatchRepairsAGroupThatLacksAField(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, routebed.OrderSchema)
	var group string
	for n := range 5 {
		id := b.Screen(routebed.Text(fmt.Sprint("e-", n), fmt.Sprintf(`{"order_id":%d}`, n))).GetLetterId()
		group = b.Letter(t, id).GetGroupId()
	}
	b.Screen(routebed.Text("of-another-group", `{"currency":"EUR"}`))
	request := &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{GroupId: &group}}

	assert.Equal(t, skips{dlqv1.Skip_SKIP_STILL_INVALID: 5}, routebed.Skips(b.RunReplay(t, request)))
	assert.Zero(t, b.Queue.Stored())
	b.Expect(&dlqv1.Counts{Received: 6, Dead: 6})

	request.Patch = `{"currency":"EUR"}`
	assert.EqualValues(t, 5, b.RunReplay(t, request).GetCounts().GetSent())
	for n, arrival := range b.Queue.Arrivals(5) {
		assert.JSONEq(t, fmt.Sprintf(`{"order_id":%d,"currency":"EUR"}`, n), arrival.GetText())
		assert.Equal(t, dlqv1.Action_ACTION_PROCESS, b.Screen(arrival.Message).GetAction())
		b.Settle(handled, arrival.Message)
	}
	b.Expect(&dlqv1.Counts{Received: 6, Dead: 1, Resolved: 5})
}

func TestPatchIsPreviewedKeepsNumbersAndLeavesTheOriginal(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, routebed.OrderSchema)
	const original = `{ "order_id": 9007199254740993, "total": 0.10000000000000000001, "coupon": "X" }`
	const patched = `{"currency":"EUR","order_id":9007199254740993,"ref":18446744073709551617,"total":0.10000000000000000001}`
	id := b.Screen(routebed.Text("repairable", original)).GetLetterId()
	b.Screen(routebed.Text("still-invalid", `{"order_id":"x"}`))
	b.Screen(routebed.Text("not-json", `{"order_id":`))
	replay := func(validateOnly bool) *dlqv1.Replay {
		var response dlqv1.CreateReplayResponse
		b.Call(http.MethodPost, "/v1/routes/orders/replays", fmt.Sprintf(
			`{"filter": {"all": true}, "validateOnly": %t, "patch": {"currency": "EUR", "coupon": null, "ref": 18446744073709551617}}`,
			validateOnly), &response)
		return response.GetReplay()
	}
	wantSkips := skips{dlqv1.Skip_SKIP_STILL_INVALID: 1, dlqv1.Skip_SKIP_PATCH_FAILED: 1}

	plan := replay(true)
	assert.Empty(t, plan.GetId())
	assert.EqualValues(t, 1, plan.GetCounts().GetPending())
	assert.Equal(t, wantSkips, routebed.Skips(plan))
	previews := plan.GetPreviews()
	require.Len(t, previews, 3)
	assert.JSONEq(t, original, previews[0].GetBefore())
	assert.Regexp(t, `(?s)EUR.*9007199254740993.*18446744073709551617`, previews[0].GetAfter())
	require.Len(t, previews[1].GetViolations(), 1)
	assert.Equal(t, "/order_id", previews[1].GetViolations()[0].GetPath())
	assert.NotEmpty(t, previews[2].GetProblem())
	b.RequireSentInAll(0)

	assert.Equal(t, wantSkips, routebed.Skips(b.AwaitReplay(t, replay(false).GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE)))
	sent := b.Queue.Next()
	assert.Equal(t, patched, sent.GetText())
	assert.Equal(t, id, b.Settle(permanent, sent).GetLetterId(), "the patched message is the same letter")
	_, payload := b.REST(http.MethodGet, "/v1/letters/"+id+"/payload", "")
	assert.Equal(t, original, payload)
}

func TestMaxPerLetterCountsOnlyJobs(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "replay: {max_per_letter: 2}, retry: {delayed: [10ms]}")
	id := b.Settle(transient, order()).GetLetterId()
	b.Settle(transient, b.Queue.Next())
	request := routebed.Only(id)
	for range 2 {
		require.EqualValues(t, 1, b.RunReplay(t, request).GetCounts().GetSent())
		require.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, b.Settle(transient, b.Queue.Next()).GetAction())
	}
	assert.Equal(t, skips{dlqv1.Skip_SKIP_REPLAY_LIMIT: 1}, routebed.Skips(b.RunReplay(t, request)))
	assert.Equal(t, 3, b.Queue.Stored())

	request.Force = []dlqv1.Skip{dlqv1.Skip_SKIP_REPLAY_LIMIT}
	b.RunReplay(t, request)
	assert.EqualValues(t, 3, b.AwaitState(t, id, dlqv1.State_STATE_SENT).GetReplayCount())
}

func TestReplayToAnotherDestination(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "")
	quarantine := routebed.Read(t, b.NATS.NewSource(t, natsbed.Spec{}))
	stray := order()
	stray.Origin = &dlqv1.Origin{Address: quarantine.Subject}
	request := routebed.Only(b.Settle(permanent, stray).GetLetterId())
	assert.Equal(t, skips{dlqv1.Skip_SKIP_NO_DESTINATION: 1}, routebed.Skips(b.RunReplay(t, request)), "a message cannot choose where it goes")

	request.Destination = "no.such.subject"
	_, err := b.Replays.CreateReplay(t.Context(), request)
	assert.Equal(t, codes.InvalidArgument, status.Code(err))

	request.Destination = quarantine.Subject
	b.RunReplay(t, request)
	assert.Equal(t, stray.GetText(), quarantine.Next().GetText())
	assert.Equal(t, 1, quarantine.Stored())
	assert.Zero(t, b.Queue.Stored())
}

func TestLettersThatShareAKeyAreSentOnce(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "idempotency_key: payload.order_id")
	b.SettleAll(permanent, []*dlqv1.Message{
		routebed.Text("first", `{"order_id":1,"total":5}`),
		routebed.Text("twin", `{"order_id":1,"total":5}`),
		routebed.Text("rival", `{"order_id":1,"total":6}`),
	})
	want := skips{dlqv1.Skip_SKIP_DUPLICATE: 1, dlqv1.Skip_SKIP_KEY_CONFLICT: 1}
	plan := routebed.Everything()
	plan.ValidateOnly = true
	assert.Equal(t, want, routebed.Skips(b.StartReplay(t, plan)))
	assert.Equal(t, want, routebed.Skips(b.RunReplay(t, routebed.Everything())))
	assert.Equal(t, "first", routebed.ProducerID(b.Queue.Next()))
	b.Expect(&dlqv1.Counts{Received: 3, Sent: 1, Dead: 2})
}

func TestUnconfirmedSendsFallInDoubt(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, confirm_timeout: 300ms")
	b.SettleAll(permanent, routebed.Orders("e", 3))
	b.RunReplay(t, routebed.Everything())
	sends := b.Queue.Arrivals(3)
	b.Expect(&dlqv1.Counts{Received: 3, InDoubt: 3})
	assert.Equal(t, skips{dlqv1.Skip_SKIP_IN_DOUBT: 3}, routebed.Skips(b.RunReplay(t, routebed.Everything())))
	b.RequireSentInAll(3)

	b.Settle(handled, sends[0].Message)
	b.Settle(permanent, sends[1].Message)
	b.Expect(&dlqv1.Counts{Received: 3, Resolved: 1, Dead: 1, InDoubt: 1})

	letter := b.AllLetters(t, route, nil)[2]
	assert.Contains(t, letter.GetStateDetail(), "no consumer completed it within 300 milliseconds")
	assert.False(t, letter.GetPossibleDuplicate())
	request := routebed.Only(letter.GetId())
	request.Force = []dlqv1.Skip{dlqv1.Skip_SKIP_IN_DOUBT}
	b.RunReplay(t, request)
	assert.Equal(t, "e-2", routebed.ProducerID(b.Queue.Next()))
	assert.True(t, b.Letter(t, letter.GetId()).GetPossibleDuplicate())
}
