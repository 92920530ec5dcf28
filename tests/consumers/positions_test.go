package consumers

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

func TestMessageIsNotParkedBehindLaterOnesOfItsKey(t *testing.T) {
	t.Parallel()
	const parked = dlqv1.Action_ACTION_PARKED
	b := routebed.New(t, "confirms: true, ordering: {mode: hold, key: payload.order_id}, "+routebed.OrderSchema)
	valid := func(id string) *dlqv1.Message {
		return b.Queue.Deliver(routebed.Text(id, `{"order_id":42,"currency":"EUR"}`))
	}
	first, invalid, third, fourth := valid("first"), b.Queue.Deliver(event{42, 2}.message()), valid("third"), valid("fourth")
	require.Equal(t, []dlqv1.Action{process, deadLettered, parked}, screenOn(t, b, route, first, invalid, third))

	// The consumer crashed before it handled any, and has them again.
	assert.Equal(t, []dlqv1.Action{process, skip, skip, parked}, screenOn(t, b, route, first, invalid, third, fourth))
	b.Settle(handled, first)
	b.Expect(&dlqv1.Counts{Received: 3, Dead: 1, Parked: 2})
}

func TestSupersedeClosesNothingWithoutPositions(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "confirms: true, ordering: {mode: supersede, key: payload.order_id}, retry: {delayed: [10ms]}")
	_, err := b.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: route})
	require.NoError(t, err)
	waiting := b.Settle(transient, event{42, 2}.message()).GetLetterId()
	b.Settle(transient, event{43, 2}.message())
	b.Settle(handled, event{42, 1}.message())
	_, err = b.Routes.ResumeRoute(t.Context(), &dlqv1.ResumeRouteRequest{Route: route})
	require.NoError(t, err)

	onItsWay := b.Queue.Next()
	b.Settle(handled, event{43, 1}.message())
	assert.Equal(t, process, b.Screen(onItsWay).GetAction())
	b.Expect(&dlqv1.Counts{Received: 2, Dead: 1, Sent: 1})
	assert.Contains(t, b.Letter(t, waiting).GetStateDetail(), "SUPERSEDED")
	assert.Equal(t, skips{dlqv1.Skip_SKIP_SUPERSEDED: 1}, routebed.Skips(b.RunReplay(t, routebed.Only(waiting))))
}
