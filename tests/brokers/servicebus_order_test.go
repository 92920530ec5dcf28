package brokers_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

// servePartitioned returns three versions of one order, oldest first, as the consumer got
// them. They lie in three partitions, and the newest has the lowest sequence number.
func servePartitioned(t *testing.T, mode string) (gateway, *servicebusbed.Queue, []*dlqv1.Message) {
	const fillers = 14 // The stand-in's 16 partitions take turns.
	bed := serviceBus(t)
	q := bed.CreateQueue(t, "orders", admin.QueueProperties{EnablePartitioning: new(true), LockDuration: new("PT1M")})
	q.Send(t, numbered(fillers)...)
	q.Take(t, fillers)
	for version := range 3 {
		q.Send(t, &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: fmt.Sprint("v", version)},
			Body:    &dlqv1.Message_Text{Text: fmt.Sprintf(`{"order":7,"version":%d}`, version)},
		})
	}
	versions := q.Take(t, 3)
	positions := each(versions, func(m *dlqv1.Message) int {
		position, err := strconv.Atoi(m.GetOrigin().GetPosition())
		require.NoError(t, err)
		return position
	})
	require.Less(t, positions[2], positions[0])
	return serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(q, keys{
		"confirms": true, "ordering": keys{"mode": mode, "key": "payload.order"}, "retry": keys{"delayed": "20ms"},
	})}), q, versions
}

func (g gateway) screenOne(t *testing.T, m *dlqv1.Message) dlqv1.Action {
	t.Helper()
	response, err := g.Messages.Screen(t.Context(), &dlqv1.ScreenRequest{Route: orders, Messages: []*dlqv1.Message{m}})
	require.NoError(t, err)
	return response.GetVerdicts()[0].GetAction()
}

func (g gateway) screenAndComplete(t *testing.T, m *dlqv1.Message) {
	t.Helper()
	require.Equal(t, dlqv1.Action_ACTION_PROCESS, g.screenOne(t, m), bodyOf(m))
	_, err := g.Messages.Complete(t.Context(), &dlqv1.CompleteRequest{Route: orders, Messages: []*dlqv1.Message{m}})
	require.NoError(t, err)
}

func TestServiceBusSupersedeKeepsANewerMessageOfAnotherPartition(t *testing.T) {
	g, q, versions := servePartitioned(t, "supersede")
	g.screenAndComplete(t, versions[0])
	require.Equal(t, dlqv1.Action_ACTION_PROCESS, g.screenOne(t, versions[2]))
	require.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, g.report(t, versions[2], timeout).GetAction())

	retried := q.Take(t, 1)[0]
	assert.Equal(t, bodyOf(versions[2]), bodyOf(retried))
	g.screenAndComplete(t, retried)
	g.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Resolved: 1})
}

func TestServiceBusHoldKeepsOrderAcrossPartitions(t *testing.T) {
	g, q, versions := servePartitioned(t, "hold")
	first := g.report(t, versions[0], rejected).GetLetterId()
	for _, later := range versions[1:] {
		require.Equal(t, dlqv1.Action_ACTION_PARKED, g.screenOne(t, later), bodyOf(later))
	}
	g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{Ids: []string{first}}})
	for _, want := range versions {
		got := q.Take(t, 1)[0]
		require.Equal(t, bodyOf(want), bodyOf(got))
		g.screenAndComplete(t, got)
	}
	g.AwaitCounts(t, orders, &dlqv1.Counts{Received: 3, Resolved: 3})
}
