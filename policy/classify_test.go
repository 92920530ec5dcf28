package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/expr"
)

func TestClassifyTakesTheFirstReason(t *testing.T) {
	const (
		invalid = dlqv1.Reason_REASON_SCHEMA_VIOLATION
		ruled   = dlqv1.Reason_REASON_MISSING_ENTITY
		claimed = dlqv1.Reason_REASON_TIMEOUT
		native  = dlqv1.Reason_REASON_DELIVERY_LIMIT
	)
	rule := func(source string, reason dlqv1.Reason) policy.Rule {
		when, err := expr.CompileCondition(source)
		require.NoError(t, err)
		return policy.Rule{When: when, Reason: reason}
	}
	matching, other := rule("attempts == 3", ruled), rule("attempts > 0", dlqv1.Reason_REASON_REJECTED)
	missing, broken := rule("attempts == 4", ruled), rule("payload.amount > 1", ruled)

	for _, tc := range []struct {
		rules    []policy.Rule
		evidence policy.Evidence
		want     dlqv1.Reason
		why      string
	}{
		{[]policy.Rule{matching}, policy.Evidence{Invalid: invalid, Claimed: claimed, Native: native}, invalid, "the payload fails the route's schema"},
		{[]policy.Rule{missing, matching, other}, policy.Evidence{Claimed: claimed, Native: native}, ruled, "rule 2 matched: attempts == 3"},
		{[]policy.Rule{missing}, policy.Evidence{Claimed: claimed, Native: native}, claimed, "the consumer gave this reason"},
		{[]policy.Rule{broken}, policy.Evidence{Native: native}, native, "the broker gave this reason; rule 1 could not be evaluated"},
		{nil, policy.Evidence{}, dlqv1.Reason_REASON_HANDLER_ERROR, "nothing gave a more exact reason"},
	} {
		tc.evidence.Input = &expr.Input{Attempts: 3}
		reason, why := policy.Classify(tc.rules, tc.evidence)
		assert.Equal(t, tc.want, reason, tc.why)
		assert.Equal(t, tc.why, why)
	}
}
