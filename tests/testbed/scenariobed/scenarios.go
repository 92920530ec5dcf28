package scenariobed

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const (
	dead     = dlqv1.State_STATE_DEAD
	parked   = dlqv1.State_STATE_PARKED
	resolved = dlqv1.State_STATE_RESOLVED
)

// poisonMessage: neither an invalid message nor one that always fails stops the next.
func poisonMessage(t *testing.T, r *trial) {
	r.queue.Send(t, &dlqv1.Message{Body: &dlqv1.Message_Text{Text: `{"customer":"no order id"}`}})
	p := r.start()
	r.awaitLetters(dead)
	poison := r.send(1)
	r.answer(p, poison, "fail", "fail", "fail")
	r.answer(p, r.send(2), "ok")

	letters := r.finish(p, dead, dead)
	assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, letters[0].GetReason())
	assert.Equal(t, dlqv1.Reason_REASON_HANDLER_ERROR, letters[1].GetReason())
	assert.Equal(t, poison, string(envelope.Body(letters[1].GetMessage())))
}

// inlineRetry: a retry that succeeds leaves no letter.
func inlineRetry(_ *testing.T, r *trial) {
	p := r.start()
	r.answer(p, r.send(1), "fail", "transient", "ok")
	r.finish(p)
}

// lostLease: the handler hears of it, its late success counts for nothing, and the consumer goes on.
func lostLease(t *testing.T, r *trial) {
	p := r.start()
	p.awaitCall(r.send(1))
	restore := r.link.Cut()
	letter := r.awaitLetters(dead)[0]
	assert.Equal(t, dlqv1.Reason_REASON_TIMEOUT, letter.GetReason())
	restore()
	p.tell("lease")
	p.awaitLine("lost")

	r.answer(p, r.send(2), "ok")
	p.terminate()
	p.awaitCleanExit()
	assert.Equal(t, dead, r.gateway.Letter(t, letter.GetId()).GetState())
}

// slowHandler: a handler keeps its message past the length of the lock. A rival would get it otherwise.
func slowHandler(_ *testing.T, r *trial) {
	p := r.start()
	p.awaitCall(r.send(1))
	rival := r.start()
	time.Sleep(r.lock + time.Second)
	r.answer(rival, r.send(2), "ok")
	rival.terminate()
	rival.awaitCleanExit()
	p.tell("ok")
	r.finish(p)
}

// gatewayAway: the consumer waits before a message and after it, and handles it once.
func gatewayAway(t *testing.T, r *trial) {
	restore := r.link.Cut()
	body := r.send(1)
	p := r.start()
	p.awaitOutage()
	assert.Empty(t, p.calls(), "the handler saw an unscreened message")
	restore()

	p.awaitCall(body)
	restore = r.link.Cut()
	p.tell("permanent")
	p.awaitOutage()
	restore()

	r.answer(p, r.send(2), "ok")
	assert.Equal(t, dlqv1.Reason_REASON_MISSING_ENTITY, r.finish(p, dead)[0].GetReason())
}

// shutdownMidMessage: the message in hand is finished, with its retries. The next is left for the next process.
func shutdownMidMessage(_ *testing.T, r *trial) {
	p, first := r.start(), r.send(1)
	p.awaitCall(first)
	second := r.send(2)
	p.terminate()
	p.tell("fail")
	p.awaitCall(first)
	p.tell("ok")
	p.awaitCleanExit()

	p = r.start()
	r.answer(p, second, "ok")
	r.finish(p)
}

// heldKey: a failure holds back its key and no other. Once it is replayed, the rest follow in order.
func heldKey(_ *testing.T, r *trial) {
	p, first := r.start(), r.send(1)
	r.answer(p, first, "permanent")
	second := r.send(1)
	head := r.awaitLetters(dead, parked)[0]
	r.answer(p, r.send(2), "ok")

	r.replay(head)
	for _, body := range []string{first, second} {
		p.awaitCall(body)
		p.tell("ok")
	}
	r.finish(p, resolved, resolved)
}

// describedErrors: a letter has the error's causes, and the reason that they imply.
func describedErrors(t *testing.T, r *trial) {
	cases := []struct {
		command string
		calls   int
		reason  dlqv1.Reason
		message string
	}{
		{"fail", 3, dlqv1.Reason_REASON_HANDLER_ERROR, `^cannot bill: ledger is closed$`},
		{"permanent", 1, dlqv1.Reason_REASON_MISSING_ENTITY, `^no such discount$`},
		{"wrapped", 1, dlqv1.Reason_REASON_MISSING_ENTITY, `^cannot bill: no such discount$`},
		{"transient", 3, dlqv1.Reason_REASON_RATE_LIMITED, `^slow down$`},
		{"refused", 3, dlqv1.Reason_REASON_DEPENDENCY_UNAVAILABLE, `^cannot bill: .*((?i)refused|ConnectException)`},
		{"timeout", 3, dlqv1.Reason_REASON_TIMEOUT, `^cannot bill: .`},
	}
	p := r.start()
	for i, c := range cases {
		r.answer(p, r.send(i), slices.Repeat([]string{c.command}, c.calls)...)
	}
	for i, letter := range r.finish(p, slices.Repeat([]dlqv1.State{dead}, len(cases))...) {
		assert.Equal(t, cases[i].reason, letter.GetReason(), cases[i].command)
		assert.Regexp(t, cases[i].message, letter.GetError().GetMessage(), cases[i].command)
	}
}

// traceContext: each call of the handler runs in its own message's trace, or in none.
func traceContext(t *testing.T, r *trial) {
	const first, second = "4bf92f3577b34da6a3ce929d0e0e4736", "0af7651916cd43dd8448eb211c80319c"
	p := r.start()
	for i, c := range []struct{ name, value, want string }{
		{"traceparent", "00-" + first + "-00f067aa0ba902b7-01", first},
		{"tenant", "acme", ""},
		{"Traceparent", "00-" + second + "-b7ad6b7169203331-00", second},
		{"traceparent", "not a trace", ""},
	} {
		body := r.send(i, envelope.NewHeader(c.name, []byte(c.value)))
		for _, command := range []string{"fail", "ok"} {
			assert.Equal(t, c.want, p.awaitCall(body).traceID, "%s: %s", c.name, c.value)
			p.tell(command)
		}
	}
	r.finish(p)
}

// refusal: a consumer that the gateway refuses ends with the error, and takes no message with it.
func refusal(t *testing.T, r *trial) {
	body := r.send(1)
	p := r.start("DLQ_ROUTE=no-such-route")
	assert.False(t, p.awaitExit(), "the program ended cleanly")
	assert.Contains(t, p.Output(), "no-such-route")

	p = r.start()
	r.answer(p, body, "ok")
	r.finish(p)
}

// shutdownInAnOutage: without the gateway's word, middleware acknowledges nothing.
func shutdownInAnOutage(_ *testing.T, r *trial) {
	p, body := r.start(), r.send(1)
	p.awaitCall(body)
	restore := r.link.Cut()
	p.tell("permanent")
	p.awaitOutage()
	p.terminate()
	p.awaitCleanExit()
	restore()

	p = r.start()
	r.answer(p, body, "ok")
	r.finish(p)
}

// faithfulReplay: a reported letter has all that the producer sent, and handling its replay resolves it.
func faithfulReplay(t *testing.T, r *trial) {
	const body = `{"order_id":1,"note":"é"}`
	requireFaithful := r.broker.sendSample(t, r.queue, body)
	p := r.start()
	r.answer(p, body, "permanent")
	letter := r.awaitLetters(dead)[0]
	requireFaithful(letter.GetMessage())

	r.replay(letter)
	r.answer(p, body, "ok")
	r.finish(p, resolved)
}

// reportAndDeadLetter: a consumer dies between its report and its acknowledgement,
// and the broker later dead-letters the message.
func reportAndDeadLetter(t *testing.T, r *trial) {
	p := r.start()
	p.awaitCall(r.send(1))
	r.link.DropReplies()
	p.tell("permanent")
	reported := r.awaitLetters(dead)[0]
	p.Kill()
	r.queue.Fail(t, 1)

	if !r.broker.harness.Features().Identity {
		// Nothing proves that the two are one message, so both are kept.
		letters := gatewaybed.Await(t, "a second letter",
			func() []*dlqv1.Letter { return r.gateway.AllLetters(t, r.route, nil) },
			func(letters []*dlqv1.Letter) bool { return len(letters) == 2 })
		assert.True(t, letters[1].GetPossibleDuplicate())
		return
	}
	gatewaybed.Await(t, "the dead letter to join the report",
		func() []*dlqv1.Event { return r.gateway.Letter(t, reported.GetId()).GetHistory() },
		func(history []*dlqv1.Event) bool {
			return slices.ContainsFunc(history, func(e *dlqv1.Event) bool { return e.GetKind() == dlqv1.EventKind_EVENT_KIND_CAPTURED })
		})
	letters := r.gateway.AllLetters(t, r.route, nil)
	require.Len(t, letters, 1)
	assert.Equal(t, dlqv1.Reason_REASON_MISSING_ENTITY, letters[0].GetReason())
	assert.False(t, letters[0].GetPossibleDuplicate())
}
