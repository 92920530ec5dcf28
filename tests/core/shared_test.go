package core_test

import (
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestDeadLetterOfNoRouteIsNotSentToTheOnlyRoutesConsumer(t *testing.T) {
	r := prepare(t, natsbed.Spec{DeadLetterStream: true})
	other := r.nats.NewSource(t, natsbed.Spec{})
	other.DeadSubject = r.queue.DeadSubject
	r.serve(t, "replay_to: "+r.queue.Subject+", retry: {captured: true, delayed: [1ms]}")

	theirs, ours := message("e-1", "theirs"), message("e-2", "ours")
	other.Send(t, theirs)
	other.Fail(t, 1)
	r.queue.Send(t, ours)
	r.queue.Fail(t, 1)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Dead: 1, Sent: 1})
	requireSkipped(t, dlqv1.Skip_SKIP_NO_DESTINATION, r.RunReplay(t, replayOf(everything)))
	r.requireDelivered(t, ours)

	explicit := replayOf(everything)
	explicit.Destination = other.Subject
	r.RunReplay(t, explicit)
	assert.Equal(t, []string{"theirs"}, bodies(other.Take(t, 1)))
}

// Each delivery counts, since some brokers delete a message after too many.
func TestLetterWhoseOwnerCannotBeFoundIsHeldWhileOthersGoOn(t *testing.T) {
	r := prepare(t, natsbed.Spec{DeadLetterStream: true}, func(o *server.Options) {
		// Nothing answers a question about this stream until the test does.
		require.NoError(t, o.ProcessConfigString(`mappings: {"$JS.API.STREAM.INFO.HIDDEN": nowhere}`))
	})
	stream := r.queue.Route().DeadLetters
	config := r.config(routeEntry(orders, r.queue, "catch_all: true"), "  hidden: {source: HIDDEN/billing, dead_letters: "+stream+"}\n")
	r.Gateway = gatewaybed.Start(t, gatewaybed.Options{Config: strings.Replace(config, "ack_wait: 2s", "ack_wait: 5m", 1)})
	r.AwaitHealth(t, orders, healthy)

	stranger := r.nats.NewSource(t, natsbed.Spec{})
	stranger.DeadSubject = r.queue.DeadSubject
	stranger.Send(t, message("e-1", "from a source that may be the hidden one"))
	stranger.Fail(t, 1)
	r.AwaitHealth(t, "hidden", dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN)

	r.queue.Send(t, message("e-2", "ours"))
	r.queue.Fail(t, 1)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Dead: 1})
	assert.Equal(t, "ours", r.AllLetters(t, orders, nil)[0].GetMessage().GetText())
	assert.Equal(t, healthy, r.Route(t, orders).GetHealth().GetState())
	requireSame(t, &dlqv1.Counts{}, r.Counts(t, "hidden"))

	_, err := r.nats.JetStream().Conn().Subscribe("nowhere", func(question *nats.Msg) {
		_ = question.Respond([]byte(`{"error": {"code": 404, "err_code": 10059, "description": "stream not found"}}`)) // It is asked again.
	})
	require.NoError(t, err)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Dead: 2})
	drain, err := r.nats.JetStream().Consumer(t.Context(), stream, "dlq-gateway")
	require.NoError(t, err)
	assert.EqualValues(t, 2, drain.CachedInfo().Delivered.Consumer, "each letter is delivered once")
}
