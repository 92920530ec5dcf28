package core_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestExhaustedAndTerminatedMessagesAreCapturedAndReplayed(t *testing.T) {
	r := prepare(t, natsbed.Spec{Stream: func(c *jetstream.StreamConfig) { c.AllowRollup = true }})
	r.serve(t, "")
	own := []*dlqv1.Header{header("tenant", "acme"), header("via", "a"), header("via", "b")}
	exhausted, terminated := message("e-1", "", own...), message("e-2", "two\r\n", own...)
	envelope.SetBody(exhausted, []byte{0, 0xff, '\n'})

	controlled := envelope.Copy(exhausted)
	controlled.Headers = append([]*dlqv1.Header{
		header("Nats-Rollup", "sub"), header("Nats-Expected-Last-Sequence", "0"), header("Nats-Expected-Last-Subject-Sequence", "0"),
	}, own...)
	r.queue.Send(t, controlled)
	r.queue.Fail(t, 1)
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Dead: 1})
	r.queue.Send(t, terminated)
	require.NoError(t, r.queue.Fetch(t, 1)[0].TermWithReason("no such discount"))
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Dead: 2})

	letters := r.AllLetters(t, orders, nil)
	for i, want := range []struct {
		id, position, native, says string
		reason                     dlqv1.Reason
		attempts                   int32
	}{
		{"e-1", "1", "max_deliver", "", dlqv1.Reason_REASON_DELIVERY_LIMIT, natsbed.MaxDeliver},
		{"e-2", "2", "terminated", "no such discount", rejected, 1},
	} {
		got, origin := letters[i], letters[i].GetMessage().GetOrigin()
		assert.Equal(t, want.id, got.GetMessage().GetId())
		assert.Equal(t, want.reason, got.GetReason())
		assert.Equal(t, want.native, got.GetNativeReason())
		assert.Equal(t, want.says, got.GetError().GetMessage())
		assert.Equal(t, want.attempts, got.GetAttempts())
		assert.Equal(t, r.queue.Subject, origin.GetAddress())
		assert.Equal(t, want.position, origin.GetPosition())
		assert.Equal(t, r.queue.Route().Source, origin.GetStream()+"/"+origin.GetConsumer())
	}

	// Both ids are still inside the stream's duplicate window of two minutes.
	requireSame(t, &dlqv1.ReplayCounts{Selected: 2, Sent: 2}, r.RunReplay(t, replayOf(everything)).GetCounts())
	arrived := r.queue.Take(t, 2)
	assert.Empty(t, drivertest.Diff(exhausted, arrived[0]))
	assert.Empty(t, drivertest.Diff(terminated, arrived[1]))
	info, err := r.queue.Stream.Info(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 4, info.State.Msgs, "the replay rolled the stream up")
	assert.Empty(t, drivertest.Diff(controlled, r.Letter(t, letters[0].GetId()).GetMessage()), "the stored original was edited")
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Sent: 2})
}

func TestSchemaViolationIsDeadAtOnceAndNotReplayed(t *testing.T) {
	r := start(t, withSchema)
	report := func(text string) *dlqv1.Verdict {
		response, err := r.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
			Route: orders, Message: message("e-1", text), Reason: timeout, Attempt: new(int32(1)),
		})
		require.NoError(t, err)
		return response.GetVerdict()
	}
	valid := report(`{"amount": 12}`)
	assert.Equal(t, dlqv1.Action_ACTION_RETRY_INLINE, valid.GetAction())
	assert.False(t, valid.GetAck())

	invalid := report(`{"amount": "twelve"}`)
	assert.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, invalid.GetAction())
	assert.True(t, invalid.GetAck())
	letter := r.Letter(t, invalid.GetLetterId())
	assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, letter.GetReason())
	assert.Equal(t, dlqv1.FailureClass_FAILURE_CLASS_PERMANENT, letter.GetFailureClass())
	assert.Equal(t, []string{"/amount"}, each(letter.GetViolations(), (*dlqv1.Violation).GetPath))

	requireSkipped(t, dlqv1.Skip_SKIP_STILL_INVALID, r.RunReplay(t, replayOf(everything)))
	r.requireDelivered(t)
	requireSame(t, &dlqv1.Counts{Received: 1, Dead: 1}, r.Counts(t, orders))
}

func TestClassificationOrder(t *testing.T) {
	r := start(t, withSchema+`, rules: [{when: 'error.type == "NoDiscount"', reason: MISSING_ENTITY}, {when: 'payload.absent > 1', reason: EXPIRED}]`)
	for _, test := range []struct {
		name, text, errorType string
		claimed, want         dlqv1.Reason
	}{
		{"unparsable payload", `{"amount"`, "NoDiscount", timeout, dlqv1.Reason_REASON_MALFORMED_PAYLOAD},
		{"schema before rule", `{}`, "NoDiscount", timeout, dlqv1.Reason_REASON_SCHEMA_VIOLATION},
		{"rule before consumer", `{"amount": 1}`, "NoDiscount", timeout, dlqv1.Reason_REASON_MISSING_ENTITY},
		{"rule that cannot be evaluated", `{"amount": 1}`, "Slow", timeout, timeout},
		{"no reason given", `{"amount": 1}`, "Boom", 0, dlqv1.Reason_REASON_HANDLER_ERROR},
	} {
		id := r.report(t, &dlqv1.Failure{Message: message(test.name, test.text), Error: &dlqv1.Error{Type: test.errorType}, Reason: test.claimed})[0]
		assert.Equal(t, test.want, r.Letter(t, id).GetReason(), test.name)
	}
}

func TestBadItemOfABatchFailsAlone(t *testing.T) {
	r := start(t, "")
	response := &dlqv1.BatchReportFailuresResponse{}
	r.Call(http.MethodPost, "/v1/routes/orders/failures:batch", `{"failures": [
		{"message": {"text": "first"}, "reason": "REASON_REJECTED"},
		{"reason": "REASON_REJECTED"},
		{"message": {"text": "attempt"}, "attempt": 0},
		{"message": {"text": "inline"}, "attempt": 1},
		{"message": {"text": "last"}, "reason": "REASON_REJECTED"}]}`, response)
	verdicts := response.GetVerdicts()
	require.Equal(t, []dlqv1.Action{dlqv1.Action_ACTION_DEAD_LETTERED, 0, 0, dlqv1.Action_ACTION_RETRY_INLINE, dlqv1.Action_ACTION_DEAD_LETTERED},
		each(verdicts, (*dlqv1.Verdict).GetAction))
	assert.Equal(t, []bool{true, false, false, false, true}, each(verdicts, (*dlqv1.Verdict).GetAck))
	for i, field := range map[int]string{1: "message", 2: "attempt"} {
		assert.EqualValues(t, codes.InvalidArgument, verdicts[i].GetStatus().GetCode())
		assert.Contains(t, verdicts[i].GetStatus().GetMessage(), field)
	}
	assert.Equal(t, []string{"first", "last"}, bodies(each(r.AllLetters(t, orders, nil), (*dlqv1.Letter).GetMessage)))
}

func TestVanishedOriginalIsALetterWithoutPayload(t *testing.T) {
	r := start(t, withSchema)
	restore := r.nats.Cut()
	messages := numbered(1, 2)
	r.queue.Send(t, messages...)
	r.queue.Fail(t, 2)
	require.NoError(t, r.queue.Stream.DeleteMsg(t.Context(), 1))
	restore()
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 2, Dead: 2})

	letters := r.AllLetters(t, orders, &dlqv1.Filter{Where: new(`message.origin.position == "1"`)})
	require.Len(t, letters, 1)
	assert.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_MISSING, letters[0].GetPayloadState())
	assert.Equal(t, dlqv1.Reason_REASON_DELIVERY_LIMIT, letters[0].GetReason(), "a missing payload is not an invalid one")
	status, _ := r.REST(http.MethodGet, "/v1/letters/"+letters[0].GetId()+"/payload", "")
	assert.Equal(t, 4, status/100, "a missing payload is not an empty one")

	replay := r.RunReplay(t, replayOf(everything))
	requireSame(t, []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_NO_PAYLOAD, Count: 1}}, replay.GetSkips())
	r.requireDelivered(t, messages[1])
}

func TestUnparsableDeadLetterStallsNothing(t *testing.T) {
	r := start(t, withSchema)
	const garbage = "{\"stream_seq\": \xff"
	subject := "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + strings.Replace(r.queue.Route().Source, "/", ".", 1)
	require.NoError(t, r.nats.JetStream().Conn().Publish(subject, []byte(garbage)))
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Dead: 1})

	messages := []*dlqv1.Message{message("deep", strings.Repeat("[", 100_000)), message("empty", ""), message("good", `{"amount": 1}`)}
	r.queue.Send(t, messages...)
	r.queue.Fail(t, len(messages))
	r.AwaitCounts(t, orders, &dlqv1.Counts{Received: 4, Dead: 4})
	assert.ElementsMatch(t, append(bodies(messages), garbage), bodies(each(r.AllLetters(t, orders, nil), (*dlqv1.Letter).GetMessage)))
	assert.Len(t, r.AllLetters(t, orders, &dlqv1.Filter{Reason: []dlqv1.Reason{dlqv1.Reason_REASON_DELIVERY_LIMIT}}), 1)
}
