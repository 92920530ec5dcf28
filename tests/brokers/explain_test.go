package brokers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// testExplain has a consumer with its own client, so only a log has healthy messages to offer
// at first. Whatever the broker adds to a dead letter must not look like a cause.
func testExplain(t *testing.T, bed drivertest.Harness) {
	const good, bad = 30, 10
	g, q := serveQueue(t, bed, nil)
	made := func(first, n int, extra string) (messages []*dlqv1.Message) {
		for i := first; i < first+n; i++ {
			messages = append(messages, order(i, "tenant", "acme"))
			envelope.SetBody(messages[len(messages)-1], fmt.Appendf(nil, `{"amount":%d%s}`, i, extra))
		}
		return messages
	}
	explain := func(filter *dlqv1.Filter) *dlqv1.Explanation {
		response, err := g.Letters.GetExplanation(t.Context(), &dlqv1.GetExplanationRequest{Route: orders, Filter: filter})
		require.NoError(t, err)
		return response.GetExplanation()
	}
	q.Send(t, made(0, good, "")...)
	q.Take(t, good)
	q.Send(t, made(good, bad, `,"discount":5`)...)
	q.Fail(t, bad)
	g.awaitDead(t, orders, bad)

	if _, isLog := drivertest.Open(t, bed).(drivers.LogReader); !isLog {
		require.Zero(t, explain(nil).GetBaseline())
		_, err := g.Messages.Publish(t.Context(), &dlqv1.PublishRequest{Route: orders, Messages: made(100, good, "")})
		require.NoError(t, err)
		q.Take(t, good)
	}
	found := explain(nil)
	require.EqualValues(t, good, found.GetBaseline(), "%v", found)
	require.Len(t, found.GetSegments(), 1, "%v", found)
	require.Equal(t, "has(payload.discount)", found.GetSegments()[0].GetWhere())

	q.Send(t, made(200, bad, "")...)
	q.Fail(t, bad)
	g.awaitDead(t, orders, 2*bad)
	require.Empty(t, explain(&dlqv1.Filter{Where: new("!has(payload.discount)")}).GetSegments())
}
