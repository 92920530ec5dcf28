package access_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestAHeldErasureLeavesTheValueInNoRequest(t *testing.T) {
	onBothStores(t, func(t *testing.T, database string) {
		s := start(t, setup{route: "approval: {over: 2}", otherRoute: "mail", top: people, database: database})
		ctx, ann := t.Context(), s.As("ann-token")
		const value = "kim@planted.example"
		const body = `{"email":"` + value + `"}`
		s.fail(3, body)
		s.fail(1, `{"email":"stays@other.example"}`)
		must(s.Messages.ReportFailure(ctx, &dlqv1.ReportFailureRequest{
			Route: "mail", Reason: dlqv1.Reason_REASON_REJECTED, Message: &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}},
		}))(t)
		byValue := &dlqv1.Filter{Contains: new(value)}

		// Other requests quote the value in their filters, notes and diffs.
		replay := ann.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: byValue, Patch: `{"a": 1}`, Note: "for " + value})
		require.Contains(t, replay.GetPreviews()[0].GetBefore(), value)
		discard := heldBy(t, errorOf(ann.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: route, Filter: byValue, Note: value})))
		must(s.Platform.Reject(ctx, &dlqv1.RejectRequest{Id: discard, Note: "erase " + value + " instead"}))(t)

		erase := &dlqv1.EraseLettersRequest{Route: "-", Filter: byValue, Note: value + " asked for it", ValidateOnly: true}
		require.Contains(t, must(ann.Letters.EraseLetters(ctx, erase))(t).GetApprovalReason(), "on route orders it has 3 letters")
		erase.ValidateOnly = false
		err := errorOf(ann.Letters.EraseLetters(ctx, erase))
		id := heldBy(t, err)
		require.ErrorContains(t, err, "It erased 1 letter")
		s.AwaitCounts(t, "mail", &dlqv1.Counts{Received: 1, Purged: 1})
		s.AwaitCounts(t, route, &dlqv1.Counts{Received: 4, Dead: 4})
		require.Equal(t, value, s.approval(id).GetFilter().GetContains(), "the approver sees what is to be erased")
		require.Equal(t, database == "", strings.Contains(s.files(), value))

		approve := &dlqv1.ApproveRequest{Id: id, Note: "checked " + value}
		for _, token := range []string{"ann-token", "bob-token"} {
			requireCode(t, codes.PermissionDenied, errorOf(s.As(token).Platform.Approve(ctx, approve)))
		}
		for range 2 {
			require.EqualValues(t, 3, must(s.peer.Platform.Approve(ctx, approve))(t).GetApproval().GetChanged())
		}
		require.False(t, strings.Contains(s.files(), value), "the store's files or the log have the value")
		s.AwaitCounts(t, route, &dlqv1.Counts{Received: 4, Dead: 1, Purged: 3})
		for _, path := range []string{"/v1/approvals", "/v1/replays/" + replay.GetId(), "/v1/replays", "/v1/audit", "/v1/alerts"} {
			code, answer := s.REST(http.MethodGet, path, "")
			require.Equal(t, http.StatusOK, code, answer)
			require.NotContains(t, answer, value, path)
		}
		require.Contains(t, s.audit(), "ann erase 3")

		// A purge and an erasure share one limit. A rejected request forgets its value too.
		must(ann.Letters.PurgeLetters(ctx, &dlqv1.PurgeLettersRequest{Route: route, Filter: s.fail(2, "{}")}))(t)
		other := heldBy(t, errorOf(ann.Letters.EraseLetters(ctx, &dlqv1.EraseLettersRequest{Route: route, Filter: &dlqv1.Filter{Contains: new("stays@")}})))
		require.NotContains(t, must(s.Platform.Reject(ctx, &dlqv1.RejectRequest{Id: other}))(t).String(), "stays@")
		require.EqualValues(t, 1, s.Counts(t, route).GetDead())
	})
}
