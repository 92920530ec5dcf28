package brokers_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func testFrameworks(t *testing.T, bed drivertest.Harness) {
	errorQueue := bed.NewQueue(t)
	g, q := serveQueue(t, bed, keys{"dead_letters": entityOf(errorQueue)})
	const errorType, says = "shop.NoDiscount", "no such discount"
	frameworks := []struct {
		origin, errorType, message string
		more                       []string
		reason                     dlqv1.Reason
	}{
		{"dlq-origin", "dlq-error-type", "dlq-error-message", []string{"dlq-reason", "missing-entity"}, dlqv1.Reason_REASON_MISSING_ENTITY},
		{"__connect.errors.topic", "__connect.errors.exception.class.name", "__connect.errors.exception.message",
			[]string{"__connect.errors.stage", "VALUE_CONVERTER"}, dlqv1.Reason_REASON_MALFORMED_PAYLOAD},
		{"kafka_dlt-original-topic", "kafka_dlt-exception-fqcn", "kafka_dlt-exception-message", nil, dlqv1.Reason_REASON_HANDLER_ERROR},
		{"x-original-topic", "x-exception-fqcn", "x-exception-message", nil, dlqv1.Reason_REASON_HANDLER_ERROR},
		{"MT-Fault-InputAddress", "MT-Fault-ExceptionType", "MT-Fault-Message", []string{"MT-Reason", "fault"}, dlqv1.Reason_REASON_HANDLER_ERROR},
		{"NServiceBus.FailedQ", "NServiceBus.ExceptionInfo.ExceptionType", "NServiceBus.ExceptionInfo.Message",
			[]string{"NServiceBus.Retries", "3"}, dlqv1.Reason_REASON_HANDLER_ERROR},
	}
	var originals []*dlqv1.Message
	var failureHeaders []string
	for i, f := range frameworks {
		failure := order(i, append(f.more, f.origin, addressOf(q), f.errorType, errorType, f.message, says)...)
		failureHeaders = append(failureHeaders, each(failure.GetHeaders(), envelope.Name)...)
		originals = append(originals, order(i, "tenant", "acme"))
		failure.Headers = append(failure.Headers, originals[i].GetHeaders()...)
		errorQueue.Send(t, failure)

		letter := g.awaitDead(t, orders, i+1)[i]
		assert.Equal(t, f.reason, letter.GetReason(), f.origin)
		assert.Equal(t, addressOf(q), letter.GetMessage().GetOrigin().GetAddress(), f.origin)
		requireSame(t, &dlqv1.Error{Type: errorType, Message: says}, letter.GetError())
	}

	g.replayAll(t, orders)
	arrived := q.Take(t, len(originals))
	requireFaithful(t, originals, arrived)
	for _, m := range arrived {
		for _, header := range m.GetHeaders() {
			assert.NotContains(t, failureHeaders, envelope.Name(header))
		}
	}
}

// failer makes a message of a source arrive in the shared queue.
type failer func(*testing.T, drivertest.Queue, *dlqv1.Message)

func failNatively(t *testing.T, q drivertest.Queue, m *dlqv1.Message) {
	q.Send(t, m)
	q.Fail(t, 1)
}

func testSharedErrorQueue(t *testing.T, bed drivertest.Harness) {
	shared := bed.NewQueue(t)
	testSharedQueue(t, bed, entityOf(shared), func() drivertest.Queue { return bed.NewQueue(t) },
		func(t *testing.T, q drivertest.Queue, m *dlqv1.Message) {
			failed := envelope.Copy(m)
			failed.Headers = append(failed.Headers, envelope.NewHeader("dlq-origin", []byte(addressOf(q))))
			shared.Send(t, failed)
		})
}

func testSharedQueue(t *testing.T, bed drivertest.Harness, shared string, newSource func() drivertest.Queue, fail failer) {
	billing, shipping, unknown := newSource(), newSource(), newSource()
	g := serve(t, keys{"main": brokerKeys(bed)}, keys{
		"billing":  routeKeys(billing, keys{"dead_letters": shared}),
		"shipping": routeKeys(shipping, keys{"dead_letters": shared}),
		"rest":     routeKeys(newSource(), keys{"dead_letters": shared, "catch_all": true}),
	})
	fail(t, shipping, order(1))
	fail(t, unknown, order(2))
	fail(t, billing, order(3))
	for route, want := range map[string]*dlqv1.Message{"shipping": order(1), "rest": order(2), "billing": order(3)} {
		requireFaithful(t, []*dlqv1.Message{want}, messagesOf(g.awaitDead(t, route, 1)))
	}

	g.replayAll(t, "shipping")
	requireFaithful(t, []*dlqv1.Message{order(1)}, shipping.Take(t, 1))
	requireSame(t, []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_NO_DESTINATION, Count: 1}}, g.replayAll(t, "rest").GetSkips())
	require.True(t, billing.Empty(t) && unknown.Empty(t), "a replay reached another source")

	g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "rest", Filter: &dlqv1.Filter{All: true}, Destination: addressOf(unknown)})
	requireFaithful(t, []*dlqv1.Message{order(2)}, unknown.Take(t, 1))
}
