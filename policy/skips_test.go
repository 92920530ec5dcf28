package policy_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

func everySkip() (causes []dlqv1.Skip) {
	for number := 1; number < len(dlqv1.Skip_name); number++ {
		causes = append(causes, dlqv1.Skip(number))
	}
	return causes
}

func obstaclesOf(causes ...dlqv1.Skip) (obstacles policy.Obstacles) {
	for _, cause := range everySkip() {
		obstacles.Note(cause, slices.Contains(causes, cause))
	}
	return obstacles
}

func TestEveryCauseSkipsAndOnlySomeCanBeForced(t *testing.T) {
	var unforceable []string
	for _, cause := range everySkip() {
		assert.Equal(t, cause, obstaclesOf(cause).Skip(nil))
		if obstaclesOf(cause).Skip(everySkip()) == cause {
			unforceable = append(unforceable, cause.String())
		}
	}
	assert.Equal(t, []string{"SKIP_WRONG_STATE", "SKIP_NO_PAYLOAD", "SKIP_NO_DESTINATION", "SKIP_KEY_HELD", "SKIP_PATCH_FAILED"}, unforceable)
}

func TestTheMoreUsefulCauseIsGiven(t *testing.T) {
	for _, pair := range [][2]dlqv1.Skip{
		{dlqv1.Skip_SKIP_WRONG_STATE, dlqv1.Skip_SKIP_ALREADY_PROCESSED},
		{dlqv1.Skip_SKIP_NO_PAYLOAD, dlqv1.Skip_SKIP_STILL_INVALID},
		{dlqv1.Skip_SKIP_PATCH_FAILED, dlqv1.Skip_SKIP_STILL_INVALID},
		{dlqv1.Skip_SKIP_ALREADY_PROCESSED, dlqv1.Skip_SKIP_IN_DOUBT},
		{dlqv1.Skip_SKIP_SUPERSEDED, dlqv1.Skip_SKIP_REPLAY_LIMIT},
	} {
		assert.Equal(t, pair[0], obstaclesOf(pair[:]...).Skip(nil), "against %s", pair[1])
	}
}

func TestALetterIsSentOnlyIfEveryCauseIsForced(t *testing.T) {
	causes := rapid.SliceOfN(rapid.SampledFrom(everySkip()), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		noted, force := causes.Draw(t, "noted"), causes.Draw(t, "force")
		standing := slices.DeleteFunc(slices.Clone(noted), func(cause dlqv1.Skip) bool {
			return policy.Forceable(cause) && slices.Contains(force, cause)
		})
		if len(standing) == 0 {
			standing = []dlqv1.Skip{dlqv1.Skip_SKIP_UNSPECIFIED}
		}
		require.Contains(t, standing, obstaclesOf(noted...).Skip(force))
	})
}

func TestASkippedRetryNeverWaitsForTheLadder(t *testing.T) {
	closed := map[dlqv1.Skip]dlqv1.State{}
	for _, cause := range everySkip() {
		state := policy.AfterLadderSkip(cause)
		assert.True(t, policy.GiveUp.Allows(retrying, state), "%s leads to %s", cause, state)
		if state != dead {
			closed[cause] = state
		}
	}
	assert.Equal(t, map[dlqv1.Skip]dlqv1.State{dlqv1.Skip_SKIP_ALREADY_PROCESSED: resolved, dlqv1.Skip_SKIP_SUPERSEDED: discarded}, closed)
}
