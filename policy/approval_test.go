package policy_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/policy"
)

func TestApprovalNeeded(t *testing.T) {
	for facts, want := range map[policy.ApprovalFacts]policy.ApprovalCause{
		{Limit: 100, Letters: 100}:                policy.NoApproval,
		{Limit: 100, Letters: 101}:                policy.OverLimit,
		{Limit: 100, Letters: 40, Recent: 60}:     policy.NoApproval,
		{Limit: 100, Letters: 41, Recent: 60}:     policy.OverLimitTogether,
		{Limit: 100, Letters: 1, NotPlain: true}:  policy.NotPlain,
		{Limit: 100, Recent: 200, NotPlain: true}: policy.NoApproval,
		{Letters: 1}: policy.OverLimit,
	} {
		assert.Equal(t, want, policy.ApprovalNeeded(facts), "%+v", facts)
	}
}

func TestNoSplitOfAJobPassesTheApprovalLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 1))
	for range 200 {
		facts := policy.ApprovalFacts{Limit: random.Int64N(200)}
		for range 100 {
			facts.Letters = random.Int64N(50)
			if policy.ApprovalNeeded(facts) == policy.NoApproval {
				facts.Recent += facts.Letters
			}
		}
		require.LessOrEqual(t, facts.Recent, facts.Limit)
	}
}

func TestOnePersonUnderTwoNames(t *testing.T) {
	ann := policy.Person{Name: "ann@example.com", Subject: "u1"}
	assert.True(t, ann.Is(policy.Person{Name: "u1", Subject: "u1"}), "a token without the name claim")
	assert.True(t, ann.Is(policy.Person{Name: "Ann@example.com"}), "a static token with her name")
	assert.False(t, ann.Is(policy.Person{Name: "bob@example.com", Subject: "u2"}))
	assert.False(t, policy.Person{Name: "ann"}.Is(policy.Person{Name: "bob"}))
}
