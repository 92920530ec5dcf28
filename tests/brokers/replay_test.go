package brokers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func testLifecycle(t *testing.T, bed drivertest.Harness) {
	g, q := serveQueue(t, bed, nil)
	sent := order(1, "tenant", "acme")
	sent.ContentType, sent.KeyValue = "application/json", &dlqv1.Message_Key{Key: "42"}
	q.Send(t, sent)
	q.Fail(t, 1)
	letter := g.awaitDead(t, orders, 1)[0]
	assert.Equal(t, bed.Features().Reason, letter.GetReason())
	assert.Equal(t, addressOf(q), letter.GetMessage().GetOrigin().GetAddress())
	assert.Equal(t, "e-1", letter.GetIdempotencyKey())
	assert.Empty(t, drivertest.Diff(sent, letter.GetMessage()))
	require.True(t, q.Empty(t), "it was resent unasked")

	replay := g.replayAll(t, orders)
	assert.Empty(t, drivertest.Diff(sent, q.Fail(t, 1)[0]))
	g.awaitDead(t, orders, 1)
	again := g.Letter(t, letter.GetId())
	assert.Equal(t, []string{"CAPTURED", "SENT", "CAPTURED"}, kinds(again))
	assert.EqualValues(t, 1, again.GetReplayCount())
	assert.False(t, again.GetPossibleDuplicate())
	requireSame(t, letter.GetMessage(), again.GetMessage())
	requireSame(t, &dlqv1.ReplayCounts{Selected: 1, Sent: 1, Returned: 1}, g.Replay(t, replay.GetId()).GetCounts())

	g.replayAll(t, orders)
	assert.Empty(t, drivertest.Diff(sent, q.Take(t, 1)[0]))
	assert.True(t, q.Empty(t))
	requireSame(t, &dlqv1.Counts{Received: 1, Sent: 1}, g.Counts(t, orders))
}

// requireFaithful requires one faithful copy of each message, in any order.
func requireFaithful(t *testing.T, want, got []*dlqv1.Message) {
	t.Helper()
	require.Len(t, got, len(want))
	got = slices.Clone(got)
	for _, m := range want {
		var differences []string
		i := slices.IndexFunc(got, func(other *dlqv1.Message) bool {
			if bodyOf(other) != bodyOf(m) {
				return false
			}
			differences = append(differences, drivertest.Diff(m, other))
			return differences[len(differences)-1] == ""
		})
		require.GreaterOrEqual(t, i, 0, "no faithful copy of %v\n%s", m, strings.Join(differences, "\n"))
		got = slices.Delete(got, i, i+1)
	}
}

func testRoundTrip(t *testing.T, bed drivertest.Harness) {
	const count, seed = 60, 7
	g, q := serveQueue(t, bed, nil)
	sent := rapid.SliceOfN(bed.Messages(), count, count).Example(seed)
	q.Send(t, sent...)
	q.Fail(t, count)
	requireFaithful(t, sent, messagesOf(g.awaitDead(t, orders, count)))
	requireSame(t, &dlqv1.ReplayCounts{Selected: count, Sent: count}, g.replayAll(t, orders).GetCounts())
	requireFaithful(t, sent, q.Take(t, count))

	// It has no room for the gateway's headers, and must still be known when it returns.
	largest := strings.Repeat("x", bed.Features().LargestBody)
	q.Send(t, &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: "big"}, Body: &dlqv1.Message_Text{Text: largest}})
	q.Fail(t, 1)
	waiting := &dlqv1.Counts{Received: count + 1, Sent: count, Dead: 1}
	g.AwaitCounts(t, orders, waiting)
	requireSame(t, &dlqv1.ReplayCounts{Selected: 1, Sent: 1}, g.replayAll(t, orders).GetCounts())
	require.True(t, largest == bodyOf(q.Fail(t, 1)[0]), "the largest body differs")
	g.AwaitCounts(t, orders, waiting)
}

func testRefusal(t *testing.T, bed drivertest.Harness) {
	g, q := serveQueue(t, bed, nil)
	g.report(t, order(1), rejected)
	refused := g.report(t, q.Refused(), rejected).GetLetterId()
	g.report(t, order(2), rejected)

	replay := g.replayAll(t, orders)
	requireSame(t, &dlqv1.ReplayCounts{Selected: 3, Sent: 2, Failed: 1}, replay.GetCounts())
	requireFaithful(t, []*dlqv1.Message{order(1), order(2)}, q.Take(t, 2))
	assert.True(t, q.Empty(t))

	letter := g.Letter(t, refused)
	assert.Equal(t, dlqv1.State_STATE_DEAD, letter.GetState())
	assert.Equal(t, []string{"REPORTED", "SENDING", "REFUSED"}, kinds(letter))
	assert.Regexp(t, `(?i)refused.*(size|large|exceed|bytes|binary|text)`, letter.GetStateDetail())
	failed, err := g.Replays.ListReplayItems(t.Context(), &dlqv1.ListReplayItemsRequest{Id: replay.GetId(), State: dlqv1.ItemState_ITEM_STATE_FAILED})
	require.NoError(t, err)
	requireSame(t, []*dlqv1.ReplayItem{{LetterId: refused, State: dlqv1.ItemState_ITEM_STATE_FAILED, Detail: letter.GetStateDetail()}}, failed.GetItems())
}

func testLadder(t *testing.T, bed drivertest.Harness) {
	g, q := serveQueue(t, bed, keys{
		"fan_out": "allow",
		"retry":   keys{"captured": true, "delayed": []string{"20ms", "40ms"}},
		// RabbitMQ's rejection would be permanent.
		"rules": []keys{{"when": "true", "reason": "timeout"}},
	})
	sent := order(1, "tenant", "acme")
	q.Send(t, sent)
	q.Fail(t, 1)

	first := q.Take(t, 1)[0]
	verdict := g.report(t, first, timeout)
	assert.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, verdict.GetAction())
	second := q.Fail(t, 1)[0]
	requireFaithful(t, []*dlqv1.Message{sent, sent}, []*dlqv1.Message{first, second})

	g.awaitDead(t, orders, 1)
	letter := g.Letter(t, verdict.GetLetterId())
	assert.Equal(t, []string{"CAPTURED", "SENT", "REPORTED", "SENT", "CAPTURED"}, kinds(letter))
	assert.Contains(t, letter.GetStateDetail(), "ladder")
	assert.Zero(t, letter.GetReplayCount())
	assert.True(t, q.Empty(t))
}

func testTenAttributes(t *testing.T, bed drivertest.Harness) {
	g, q := serveQueue(t, bed, nil)
	full := func(tenant string) *dlqv1.Message {
		m := order(1, "tenant", tenant)
		m.IdValue = nil
		for i := range 9 {
			m.Headers = append(m.Headers, envelope.NewHeader(fmt.Sprint("h", i), []byte("v")))
		}
		return m
	}
	q.Send(t, full("acme"))
	q.Fail(t, 1)
	id := g.awaitDead(t, orders, 1)[0].GetId()
	g.replayAll(t, orders)
	arrived := q.Fail(t, 1)[0]
	assert.ElementsMatch(t, each(full("acme").GetHeaders(), envelope.Name), each(arrived.GetHeaders(), envelope.Name))
	g.awaitDead(t, orders, 1)
	assert.Equal(t, []string{"CAPTURED", "SENT", "CAPTURED"}, kinds(g.Letter(t, id)))

	// While that letter is out again, the same body with other attributes is another message.
	g.replayAll(t, orders)
	q.Take(t, 1)
	q.Send(t, full("globex"))
	q.Fail(t, 1)
	g.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Sent: 1, Dead: 1})
}
