package brokers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

// The gateway hears of each failure twice: from the consumer, which does not acknowledge, and from the broker.
func testReportThenDeadLetter(t *testing.T, bed *rabbitmqbed.Bed) {
	g, q := serveQueue(t, bed, nil)
	failTwice := func() {
		m := q.Fail(t, 1)[0]
		m.Origin = &dlqv1.Origin{Address: q.Route().Source}
		g.report(t, m, dlqv1.Reason_REASON_REJECTED)
	}

	// Two messages with one id and one body look the same to the gateway, so it must keep both.
	q.Send(t, order(1))
	failTwice()
	letters := g.awaitDead(t, orders, 2)
	assert.Equal(t, []bool{false, true}, each(letters, (*dlqv1.Letter).GetPossibleDuplicate))
	requireSame(t, &dlqv1.ReplayCounts{Selected: 2, Sent: 1, Skipped: 1}, g.replayAll(t, orders).GetCounts())

	// The replay has a header that proves which letter it is.
	failTwice()
	gatewaybed.Await(t, "the report and the dead letter to join the letter", func() (failures int) {
		for _, letter := range letters {
			for _, event := range g.Letter(t, letter.GetId()).GetHistory() {
				if kind := event.GetKind(); kind == dlqv1.EventKind_EVENT_KIND_REPORTED || kind == dlqv1.EventKind_EVENT_KIND_CAPTURED {
					failures++
				}
			}
		}
		return failures
	}, func(failures int) bool { return failures == 4 })
	require.EqualValues(t, 2, g.Counts(t, orders).GetReceived())

	// With no id, nothing says that one of the two may stay behind.
	g, q = serveQueue(t, bed, nil)
	q.Send(t, &dlqv1.Message{Body: order(2).GetBody()})
	failTwice()
	assert.Equal(t, []bool{false, true}, each(g.awaitDead(t, orders, 2), (*dlqv1.Letter).GetPossibleDuplicate))
	requireSame(t, &dlqv1.ReplayCounts{Selected: 2, Sent: 2}, g.replayAll(t, orders).GetCounts())
}
