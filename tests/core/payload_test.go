package core_test

import (
	"bytes"
	"encoding/base64"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/limits"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func (r *rig) requirePayload(t *testing.T, id string, want []byte) {
	t.Helper()
	status, body := r.REST(http.MethodGet, "/v1/letters/"+id+"/payload", "")
	require.Equal(t, http.StatusOK, status)
	require.True(t, bytes.Equal(want, []byte(body)), "the raw payload differs")
}

func TestBinaryFields(t *testing.T) {
	r := start(t, "ordering: {mode: supersede}, confirms: true")
	for _, awkward := range []string{"nul\x00byte", "\xff\xfe\x00"} {
		m := message(awkward, "", header("value", awkward))
		envelope.SetKey(m, []byte(awkward))
		envelope.SetBody(m, []byte(awkward))
		sendable := envelope.Copy(m)
		m.Headers = append(m.Headers, header(awkward, "name"), header("empty", ""), &dlqv1.Header{Name: "null"},
			&dlqv1.Header{Name: "n", Value: &dlqv1.Header_Integer{Integer: math.MinInt64}, WireType: "int64"},
			&dlqv1.Header{Name: "n", Value: &dlqv1.Header_Unsigned{Unsigned: math.MaxUint64}},
			&dlqv1.Header{Name: "real", Value: &dlqv1.Header_Real{Real: math.Inf(-1)}},
			&dlqv1.Header{Name: "flag", Value: &dlqv1.Header_Boolean{}},
			&dlqv1.Header{Name: "time", Value: &dlqv1.Header_Time{Time: timestamppb.New(time.Unix(1, 1))}})
		m.Properties = &dlqv1.BrokerProperties{Driver: "other", Version: 7, Data: []byte(awkward)}

		failure := &dlqv1.Failure{Message: m, Reason: rejected, RequestId: "r\x00", Error: &dlqv1.Error{Type: "T\x00", Message: "m\x00", Stack: "s\x00"}}
		id := r.report(t, failure)[0]
		assert.Equal(t, []string{id}, r.report(t, failure))
		requireSame(t, m, r.Letter(t, id).GetMessage())
		overREST := &dlqv1.GetLetterResponse{}
		r.Call(http.MethodGet, "/v1/letters/"+id, "", overREST)
		requireSame(t, m, overREST.GetLetter().GetMessage())
		r.requirePayload(t, id, []byte(awkward))
		assert.Equal(t, 1, r.change(t, "discard", &dlqv1.Filter{ErrorType: new("T\x00"), Contains: new("\x00")}, `"note": "n\u0000"`))

		request := replayOf(byID(r.bury(t, sendable)...))
		request.RequestId, request.Note = "r\x00"+id, "n\x00"
		requireSame(t, &dlqv1.ReplayCounts{Selected: 1, Sent: 1}, r.RunReplay(t, request).GetCounts())
		arrived := r.queue.Take(t, 1)
		assert.Empty(t, drivertest.Diff(sendable, arrived[0]))
		_, err := r.Messages.Complete(t.Context(), &dlqv1.CompleteRequest{Route: orders, Messages: arrived})
		require.NoError(t, err)
	}
	requireSame(t, &dlqv1.Counts{Received: 4, Discarded: 2, Resolved: 2}, r.Counts(t, orders))

	empty, null := r.bury(t, message("empty", ""))[0], r.bury(t, &dlqv1.Message{})[0]
	assert.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_PRESENT, r.Letter(t, empty).GetPayloadState())
	assert.NotNil(t, r.Letter(t, empty).GetMessage().GetBody())
	r.requirePayload(t, empty, nil)
	assert.Equal(t, dlqv1.PayloadState_PAYLOAD_STATE_NULL, r.Letter(t, null).GetPayloadState())
	assert.Nil(t, r.Letter(t, null).GetMessage().GetBody())
}

func TestErrorTextIsCutAndNeverReplayed(t *testing.T) {
	r := start(t, "")
	long, m := strings.Repeat("€", 20_000), message("e-1", "one")
	got := r.Letter(t, r.report(t, &dlqv1.Failure{Message: m, Reason: rejected, Error: &dlqv1.Error{Type: long, Message: long, Stack: long}})[0]).GetError()
	for limit, text := range map[int]string{256: got.GetType(), 4 << 10: got.GetMessage(), 32 << 10: got.GetStack()} {
		assert.Len(t, text, limit-limit%utf8.RuneLen('€'))
	}
	r.RunReplay(t, replayOf(everything))
	assert.NotContains(t, r.queue.Take(t, 1)[0].String(), "€")
}

func TestLargestMessage(t *testing.T) {
	r := prepare(t, natsbed.Spec{}, func(o *server.Options) { o.MaxPayload = limits.MessageBytes + 4096 })
	r.serve(t, "")
	body := make([]byte, limits.MessageBytes)
	_, err := rand.NewChaCha8([32]byte{}).Read(body)
	require.NoError(t, err)
	response := &dlqv1.ReportFailureResponse{}
	r.Call(http.MethodPost, "/v1/routes/orders/failures",
		`{"reason": "REASON_REJECTED", "message": {"data": "`+base64.StdEncoding.EncodeToString(body)+`"}}`, response)
	id := response.GetVerdict().GetLetterId()
	r.requirePayload(t, id, body)

	r.RunReplay(t, replayOf(everything))
	require.True(t, bytes.Equal(body, r.queue.Fail(t, 1)[0].GetData()), "the replay differs")
	letter := r.awaitHistory(t, id, "REPORTED", "SENT", "CAPTURED")
	assert.EqualValues(t, limits.MessageBytes, letter.GetPayloadSize())
	assert.True(t, bytes.Equal(body, letter.GetMessage().GetData()), "the letter's body differs")
	assert.EqualValues(t, limits.MessageBytes, r.Route(t, orders).GetStoredBytes())
}
