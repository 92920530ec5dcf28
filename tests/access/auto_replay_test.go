package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestARuleWaitsForApprovalAndDoesNotAskAgainAfterARejection(t *testing.T) {
	t.Parallel()
	s := start(t, setup{route: "approval: {over: 3}, auto_replay: [{name: all, after: 1ms}]", top: people})
	ctx := t.Context()
	awaitRule := func(state dlqv1.AutoReplayState, detail string) *dlqv1.AutoReplay {
		return gatewaybed.Await(t, "the rule to say "+detail, func() *dlqv1.AutoReplay {
			return must(s.Replays.ListAutoReplays(ctx, &dlqv1.ListAutoReplaysRequest{Route: route}))(t).GetAutoReplays()[0]
		}, func(rule *dlqv1.AutoReplay) bool { return rule.GetState() == state && rule.GetStateDetail() == detail })
	}
	s.fail(4, `"held"`)
	first := awaitRule(dlqv1.AutoReplayState_AUTO_REPLAY_STATE_ACTIVE, "waiting: replay 1 is awaiting approval").GetLastReplayId()
	must(s.As("bob-token").Replays.RejectReplay(ctx, &dlqv1.RejectReplayRequest{Id: first}))(t)
	awaitRule(dlqv1.AutoReplayState_AUTO_REPLAY_STATE_STOPPED, "replay 1 was cancelled, or was not approved")
	assert.Regexp(t, `orders +all +after 1ms +stopped +1 +- +replay 1 was cancelled`, s.cli(0, "", "auto-replay", "--token", "vic-token"))

	assert.Contains(t, s.cli(0, "", "auto-replay", "resume", route, "all", "--token", "bob-token"), "Rule all of orders is active.")
	second := awaitRule(dlqv1.AutoReplayState_AUTO_REPLAY_STATE_ACTIVE, "waiting: replay 2 is awaiting approval").GetLastReplayId()
	require.Equal(t, int64(4), s.Counts(t, route).GetDead())
	must(s.As("bob-token").Replays.ApproveReplay(ctx, &dlqv1.ApproveReplayRequest{Id: second}))(t)
	assert.Len(t, s.take(4), 4)
	assert.Contains(t, s.cli(0, "", "auto-replay", "pause", route, "all", "--token", "bob-token"), "Rule all of orders is paused.")
	s.requireNothingElseSent()
}
