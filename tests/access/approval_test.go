package access_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const people = `
auth:
  tokens:
    - {name: root, token: root-token, role: admin}
    - {name: ann, token: ann-token, role: admin}
    - {name: ann, token: ann-second-token, role: admin}
    - {name: bob, token: bob-token, role: operator}
    - {name: vic, token: vic-token, role: viewer}
`

const (
	awaiting  = dlqv1.ReplayState_REPLAY_STATE_AWAITING_APPROVAL
	done      = dlqv1.ReplayState_REPLAY_STATE_DONE
	cancelled = dlqv1.ReplayState_REPLAY_STATE_CANCELLED
)

var everything = &dlqv1.Filter{All: true}

func requireCode(t *testing.T, want codes.Code, err error) {
	t.Helper()
	require.Equal(t, want, status.Code(err), "%v", err)
}

func errorOf[T any](_ T, err error) error { return err }

// heldBy returns the request that a failed call names.
func heldBy(t *testing.T, err error) string {
	t.Helper()
	requireCode(t, codes.FailedPrecondition, err)
	details := status.Convert(err).Details()
	require.Len(t, details, 1, "%v", err)
	info := details[0].(*errdetails.ErrorInfo)
	require.Equal(t, "APPROVAL_REQUIRED", info.GetReason())
	return info.GetMetadata()["approvalIds"]
}

func (s *site) approval(id string) *dlqv1.Approval {
	s.t.Helper()
	return must(s.Platform.GetApproval(s.t.Context(), &dlqv1.GetApprovalRequest{Id: id}))(s.t).GetApproval()
}

// newWebhook returns its URL, and a function that waits for a call with all of some texts.
func newWebhook(t *testing.T) (string, func(texts ...string)) {
	var mu sync.Mutex
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A short body fails the wait.
		mu.Lock()
		defer mu.Unlock()
		bodies = append(bodies, string(body))
	}))
	t.Cleanup(server.Close)
	return server.URL, func(texts ...string) {
		t.Helper()
		gatewaybed.Await(t, fmt.Sprint("a webhook call with ", texts), func() []string {
			mu.Lock()
			defer mu.Unlock()
			return slices.Clone(bodies)
		}, func(bodies []string) bool {
			return slices.ContainsFunc(bodies, func(body string) bool {
				return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(body, text) })
			})
		})
	}
}

func TestALargeReplayWaitsForAnotherPerson(t *testing.T) {
	onBothStores(t, func(t *testing.T, database string) {
		hook, awaitCall := newWebhook(t)
		s := start(t, setup{route: fmt.Sprintf("approval: {over: 3}, alerts: {webhook: %q}", hook), top: people, database: database})
		ctx, ann, bob := t.Context(), s.As("ann-token"), s.peer.As("bob-token")
		s.fail(4, `"first"`)

		request := &dlqv1.CreateReplayRequest{Route: route, Filter: everything, ValidateOnly: true, Rate: 100, RequestId: "once"}
		require.Equal(t, "it has 4 letters, and the limit is 3", ann.StartReplay(t, request).GetApprovalReason())
		request.ValidateOnly = false
		held := ann.StartReplay(t, request)
		id := held.GetId()
		require.Equal(t, awaiting, held.GetState())
		require.Equal(t, id, ann.StartReplay(t, request).GetId(), "a repeat makes no second request")
		awaitCall("firing", "ALERT_KIND_APPROVAL", "ann asks to replay 4 letters")

		approve := &dlqv1.ApproveReplayRequest{Id: id, Note: "the fix is out"}
		for _, token := range []string{"ann-token", "ann-second-token", "vic-token"} {
			requireCode(t, codes.PermissionDenied, errorOf(s.As(token).Replays.ApproveReplay(ctx, approve)))
		}
		requireCode(t, codes.FailedPrecondition, errorOf(ann.Replays.ResumeReplay(ctx, &dlqv1.ResumeReplayRequest{Id: id})))
		requireCode(t, codes.FailedPrecondition, errorOf(ann.Replays.PauseReplay(ctx, &dlqv1.PauseReplayRequest{Id: id})))
		requireCode(t, codes.FailedPrecondition, errorOf(ann.Replays.UpdateReplay(ctx, &dlqv1.UpdateReplayRequest{Id: id, Rate: proto.Float64(0)})))
		s.Restart()
		s.requireNothingElseSent()

		s.fail(2, `"too late"`)
		must(s.Routes.PauseRoute(ctx, &dlqv1.PauseRouteRequest{Route: route}))(t)
		for range 2 {
			must(bob.Replays.ApproveReplay(ctx, approve))(t)
		}
		requireCode(t, codes.FailedPrecondition, errorOf(bob.Replays.RejectReplay(ctx, &dlqv1.RejectReplayRequest{Id: id})))
		requireCode(t, codes.PermissionDenied, errorOf(ann.Replays.UpdateReplay(ctx, &dlqv1.UpdateReplayRequest{Id: id, Rate: proto.Float64(0)})))
		must(ann.Replays.UpdateReplay(ctx, &dlqv1.UpdateReplayRequest{Id: id, Rate: proto.Float64(50)}))(t)
		must(s.Routes.ResumeRoute(ctx, &dlqv1.ResumeRouteRequest{Route: route}))(t)
		s.AwaitReplay(t, id, done)
		require.Equal(t, slices.Repeat([]string{`"first"`}, 4), s.take(4))
		s.requireNothingElseSent()
		awaitCall("resolved", "ALERT_KIND_APPROVAL")

		decided := s.approval(held.GetApprovalId())
		assert.Equal(t, []string{"ann", "bob", "the fix is out"}, []string{decided.GetRequester(), decided.GetDecider(), decided.GetDecisionNote()})
		assert.Equal(t, []string{"ann approval.request 4", "bob approval.approve 4", "ann replay 4", "ann replay.update 4"},
			slices.DeleteFunc(s.audit(), func(line string) bool { return strings.HasPrefix(line, "root") }))
	})
}

func TestAReplayThatIsNotPlainAlwaysWaits(t *testing.T) {
	t.Parallel()
	s := start(t, setup{route: "approval: {over: 100}, redact: [payload.card]", top: people})
	ctx, ann, bob := t.Context(), s.As("ann-token"), s.As("bob-token")
	const body = `{"amount":1,"card":"4111111111111111"}`
	sent := ann.RunReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: s.fail(1, body)})
	s.take(1)

	for reason, request := range map[string]*dlqv1.CreateReplayRequest{
		"it has a patch":             {Filter: s.fail(1, body), Patch: `{"amount": 2}`},
		"it has a repair":            {Filter: s.fail(1, body), Repair: []*dlqv1.RepairStep{{Action: &dlqv1.RepairStep_Remove{Remove: "payload.amount"}}}},
		"it has another destination": {Filter: s.fail(1, body), Destination: s.queue.Subject},
		"it has forced checks":       {Filter: everything, RedoOf: sent.GetId()},
	} {
		request.Route = route
		held := ann.StartReplay(t, request)
		require.Equal(t, awaiting, held.GetState(), reason)
		require.Equal(t, reason, held.GetApprovalReason())
		rejected := must(bob.Replays.RejectReplay(ctx, &dlqv1.RejectReplayRequest{Id: held.GetId()}))(t).GetReplay()
		require.Equal(t, cancelled, rejected.GetState())
		require.Equal(t, "rejected by bob", rejected.GetStateDetail())
		requireCode(t, codes.FailedPrecondition, errorOf(bob.Replays.ApproveReplay(ctx, &dlqv1.ApproveReplayRequest{Id: held.GetId()})))
	}

	withdrawn := ann.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: s.fail(1, body), Patch: `{"amount": 3}`})
	must(ann.Replays.CancelReplay(ctx, &dlqv1.CancelReplayRequest{Id: withdrawn.GetId()}))(t)
	requireCode(t, codes.FailedPrecondition, errorOf(bob.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: withdrawn.GetApprovalId()})))
	s.requireNothingElseSent()

	filter := s.fail(1, body)
	filter.Ids = append(filter.Ids, s.fail(1, "not JSON").GetIds()...)
	held := ann.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: filter, Patch: `{"amount": 777}`})
	seen := bob.Replay(t, held.GetId())
	assert.Equal(t, "waiting for approval", seen.GetStateDetail())
	assert.Equal(t, []int64{1, 1}, []int64{seen.GetCounts().GetPending(), seen.GetCounts().GetSkipped()}, "the plan")
	assert.Contains(t, seen.GetPreviews()[0].GetAfter(), "777", "the diff")
	assert.NotNil(t, seen.GetEstimatedDuration())
	assert.NotRegexp(t, testbed.CardDigits, seen.String())
	must(bob.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: held.GetApprovalId()}))(t)
	assert.JSONEq(t, `{"amount":777,"card":"4111111111111111"}`, s.take(1)[0])
}

func TestSmallJobsAddUp(t *testing.T) {
	onBothStores(t, func(t *testing.T, database string) {
		s := start(t, setup{route: "approval: {over: 6}", top: people, database: database})
		clients := []*gatewaybed.Client{s.As("ann-token"), s.peer.As("ann-second-token")}
		var started atomic.Int64
		var calls sync.WaitGroup
		for i := range 12 {
			toSend, toClose := s.fail(2, `"small"`), s.fail(2, "{}")
			client := clients[i%2]
			calls.Go(func() {
				created, err := client.Replays.CreateReplay(t.Context(), &dlqv1.CreateReplayRequest{Route: route, Filter: toSend})
				if assert.NoError(t, err) && created.GetReplay().GetState() != awaiting {
					started.Add(1)
				}
			})
			calls.Go(func() {
				var err error
				if i%4 < 2 {
					_, err = client.Letters.DiscardLetters(t.Context(), &dlqv1.DiscardLettersRequest{Route: route, Filter: toClose})
				} else {
					_, err = client.Letters.ResolveLetters(t.Context(), &dlqv1.ResolveLettersRequest{Route: route, Filter: toClose})
				}
				assert.Contains(t, []codes.Code{codes.OK, codes.FailedPrecondition}, status.Code(err), "%v", err)
			})
		}
		calls.Wait()
		require.EqualValues(t, 3, started.Load())
		s.take(6)
		s.requireNothingElseSent()
		counts := s.Counts(t, route)
		require.EqualValues(t, 6, counts.GetDiscarded()+counts.GetResolved())
		require.Len(t, must(s.Platform.ListApprovals(t.Context(), &dlqv1.ListApprovalsRequest{}))(t).GetApprovals(), 18)
	})
}

func TestAHeldChangeFailsAndLaterTakesOnlyItsOwnLetters(t *testing.T) {
	onBothStores(t, func(t *testing.T, database string) {
		s := start(t, setup{route: "approval: {over: 2}", top: people, database: database})
		ctx, ann, bob := t.Context(), s.As("ann-token"), s.peer.As("bob-token")
		first := s.fail(4, "{}")

		discard := &dlqv1.DiscardLettersRequest{Route: route, Filter: everything, Note: "test orders", ValidateOnly: true}
		require.NotEmpty(t, must(ann.Letters.DiscardLetters(ctx, discard))(t).GetApprovalReason())
		discard.ValidateOnly = false
		id := heldBy(t, errorOf(ann.Letters.DiscardLetters(ctx, discard)))
		code, body := ann.REST(http.MethodPost, "/v1/routes/orders/letters:discard", `{"filter": {"all": true}}`)
		require.Equal(t, http.StatusBadRequest, code)
		require.Regexp(t, `"approvalIds":\s*"`+id+`"`, body, "a repeat makes no second request")
		require.Equal(t, first.GetIds(), s.approval(id).GetLetterIds())
		s.AwaitCounts(t, route, &dlqv1.Counts{Received: 4, Dead: 4})

		s.fail(1, "{}")
		must(bob.Letters.ResolveLetters(ctx, &dlqv1.ResolveLettersRequest{Route: route, Filter: &dlqv1.Filter{Ids: first.GetIds()[:1]}}))(t)
		requireCode(t, codes.PermissionDenied, errorOf(ann.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: id})))
		require.EqualValues(t, 3, must(bob.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: id}))(t).GetApproval().GetChanged())
		s.AwaitCounts(t, route, &dlqv1.Counts{Received: 5, Dead: 1, Resolved: 1, Discarded: 3})

		// A letter that is open again is no longer one that the purge was approved for.
		purge := heldBy(t, errorOf(ann.Letters.PurgeLetters(ctx, &dlqv1.PurgeLettersRequest{Route: route, Filter: everything})))
		must(bob.Letters.RestoreLetters(ctx, &dlqv1.RestoreLettersRequest{Route: route, Filter: &dlqv1.Filter{Ids: first.GetIds()[1:2]}}))(t)
		must(bob.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: id}))(t)
		requireCode(t, codes.PermissionDenied, errorOf(bob.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: purge})))
		requireCode(t, codes.PermissionDenied, errorOf(bob.Platform.Reject(ctx, &dlqv1.RejectRequest{Id: purge})))
		must(s.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: purge}))(t)
		s.AwaitCounts(t, route, &dlqv1.Counts{Received: 5, Dead: 2, Purged: 3})
		assert.Equal(t, []string{
			"ann approval.request 4", "bob resolve 1", "bob approval.approve 4", "ann discard 3",
			"ann approval.request 4", "bob restore 1", "root approval.approve 4", "ann purge 3",
		}, s.audit())
	})
}

func TestRequestsExpireAndOldJobsStopCounting(t *testing.T) {
	t.Parallel()
	s := start(t, setup{route: "approval: {over: 1, expiry: 200ms, window: 200ms}", top: people})
	ctx, ann, bob := t.Context(), s.As("ann-token"), s.As("bob-token")
	must(ann.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: route, Filter: s.fail(1, "{}")}))(t)
	discard := heldBy(t, errorOf(ann.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: route, Filter: s.fail(2, "{}")})))
	held := ann.StartReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: everything})

	require.Equal(t, "nobody approved it in time", s.AwaitReplay(t, held.GetId(), cancelled).GetStateDetail())
	for _, id := range []string{discard, held.GetApprovalId()} {
		require.Equal(t, dlqv1.ApprovalState_APPROVAL_STATE_EXPIRED, s.approval(id).GetState())
		requireCode(t, codes.FailedPrecondition, errorOf(bob.Platform.Approve(ctx, &dlqv1.ApproveRequest{Id: id})))
	}
	require.Contains(t, s.audit(), "retention approval.expire 2")
	must(ann.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: route, Filter: s.fail(1, "{}")}))(t)
	s.AwaitCounts(t, route, &dlqv1.Counts{Received: 4, Dead: 2, Discarded: 2})
	s.requireNothingElseSent()
}

func TestApprovalOnTheCommandLine(t *testing.T) {
	t.Parallel()
	s := start(t, setup{route: "approval: {over: 1}", top: people})
	s.fail(2, `{"amount":1}`)
	const needsAttention, denied = 3, 5

	asked := s.cli(needsAttention, "", "replay", route, "--all", "--patch", `{"amount":777}`, "--yes", "--detach", "--token", "ann-token")
	require.Contains(t, asked, "dlq replays approve 1")
	require.Contains(t, s.cli(denied, "", "replays", "approve", "1", "--token", "ann-token"), "another person")
	require.Contains(t, s.cli(1, "n\n", "replays", "approve", "1", "--token", "bob-token"), "777")
	s.cli(0, "y\n", "replays", "approve", "1", "--token", "bob-token")
	s.cli(0, "", "replays", "watch", "1", "--token", "ann-token")
	require.Equal(t, []string{`{"amount":777}`, `{"amount":777}`}, s.take(2))

	s.fail(2, "{}")
	require.Contains(t, s.cli(needsAttention, "", "letters", "discard", route, "--all", "--yes", "--token", "ann-token"), "dlq approvals approve 2")
	require.Regexp(t, `2 +orders +discard +2 +pending`, s.cli(0, "", "approvals", "--state", "pending", "--token", "vic-token"))
	s.cli(0, "", "approvals", "reject", "2", "--note", "these are real", "--token", "bob-token")
	require.Contains(t, s.cli(0, "", "approvals", "show", "2", "--token", "ann-token"), "these are real")
	require.EqualValues(t, 2, s.Counts(t, route).GetDead())

	file := s.WriteFile("open.yaml", "brokers: {main: {driver: nats, url: 'nats://127.0.0.1:1'}}\nroutes: {a: {broker: main, source: A/b, approval: {over: 1}}}")
	require.Contains(t, s.cli(1, "", "config", "check", file), "approval needs auth")
}
