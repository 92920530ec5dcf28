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

func skipsOf(causes ...dlqv1.Skip) (skips policy.Skips) {
	for _, cause := range causes {
		skips.Add(cause, "")
	}
	return skips
}

func TestEveryCauseSkipsAndOnlySomeCanBeForced(t *testing.T) {
	var unforcible []string
	for _, cause := range everySkip() {
		assert.Equal(t, cause, skipsOf(cause).First(nil))
		if skipsOf(cause).First(everySkip()) == cause {
			unforcible = append(unforcible, cause.String())
		}
	}
	assert.Equal(t, []string{
		"SKIP_WRONG_STATE", "SKIP_NO_PAYLOAD", "SKIP_NO_DESTINATION", "SKIP_KEY_HELD", "SKIP_PATCH_FAILED",
		"SKIP_WOULD_BE_DROPPED", "SKIP_UNREADABLE", "SKIP_NOT_A_MESSAGE", "SKIP_REPAIR_FAILED",
	}, unforcible)
}

func TestTheMoreUsefulCauseIsGiven(t *testing.T) {
	for _, pair := range [][2]dlqv1.Skip{
		{dlqv1.Skip_SKIP_WRONG_STATE, dlqv1.Skip_SKIP_ALREADY_PROCESSED},
		{dlqv1.Skip_SKIP_NO_PAYLOAD, dlqv1.Skip_SKIP_STILL_INVALID},
		{dlqv1.Skip_SKIP_PATCH_FAILED, dlqv1.Skip_SKIP_STILL_INVALID},
		{dlqv1.Skip_SKIP_REPAIR_FAILED, dlqv1.Skip_SKIP_STILL_INVALID},
		{dlqv1.Skip_SKIP_ALREADY_PROCESSED, dlqv1.Skip_SKIP_IN_DOUBT},
		{dlqv1.Skip_SKIP_SUPERSEDED, dlqv1.Skip_SKIP_REPLAY_LIMIT},
	} {
		assert.Equal(t, pair[0], skipsOf(pair[:]...).First(nil), "against %s", pair[1])
	}
}

func TestALetterIsSentOnlyIfEveryCauseIsForced(t *testing.T) {
	causes := rapid.SliceOfN(rapid.SampledFrom(everySkip()), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		noted, force := causes.Draw(t, "noted"), causes.Draw(t, "force")
		standing := slices.DeleteFunc(slices.Clone(noted), func(cause dlqv1.Skip) bool {
			return policy.Forcible(cause) && slices.Contains(force, cause)
		})
		if len(standing) == 0 {
			standing = []dlqv1.Skip{dlqv1.Skip_SKIP_UNSPECIFIED}
		}
		require.Contains(t, standing, skipsOf(noted...).First(force))
	})
}
