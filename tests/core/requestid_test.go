package core_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestReusedRequestIDDoesNotHideTheFailureOfAnUnmarkedSend(t *testing.T) {
	r := start(t, "fan_out: allow, retry: {delayed: [1ms]}")
	failAt := func(position string) string {
		return r.report(t, &dlqv1.Failure{Message: r.at(position, message("e-1", "one")), Reason: timeout, RequestId: "q"})[0]
	}
	id := failAt("900")
	r.AwaitState(t, id, dlqv1.State_STATE_SENT)
	require.Equal(t, id, failAt("900"))
	require.Equal(t, dlqv1.State_STATE_SENT, r.Letter(t, id).GetState(), "a true repeat changes nothing")

	for range 2 {
		require.Equal(t, id, failAt("1"))
		assert.Equal(t, []string{"REPORTED", "SENT", "REPORTED"}, kinds(r.Letter(t, id)))
		requireSame(t, &dlqv1.Counts{Received: 1, Dead: 1}, r.Counts(t, orders))
	}
}

func TestAnonymousTwinIsFlaggedWhateverItsRequestID(t *testing.T) {
	r := start(t, "")
	for body, requestIDs := range map[string][2]string{"first only": {"a", ""}, "second only": {"", "b"}, "both": {"c", "d"}} {
		var flagged []bool
		for _, requestID := range requestIDs {
			anonymous := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}}
			id := r.report(t, &dlqv1.Failure{Message: anonymous, Reason: rejected, RequestId: requestID})[0]
			flagged = append(flagged, r.Letter(t, id).GetPossibleDuplicate())
		}
		assert.Equal(t, []bool{false, true}, flagged, body)
	}
	requireSame(t, &dlqv1.Counts{Received: 6, Dead: 6}, r.Counts(t, orders))
}
