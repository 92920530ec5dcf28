package policy

import (
	"fmt"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// Rule gives its reason to the failures for which When is true.
type Rule struct {
	When   *expr.Program
	Reason dlqv1.Reason
}

// Evidence is what is known of one failure. A reason nobody gave is unspecified.
type Evidence struct {
	// Invalid is the schema's reason, Claimed the consumer's and Native the broker's.
	Invalid, Claimed, Native dlqv1.Reason
	// Input is what the rules see.
	Input *expr.Input
}

// Classify picks a failure's reason and says why. The first to give one wins: the
// schema, the rules in order, the consumer, the broker. A rule that cannot be
// evaluated does not match.
func Classify(rules []Rule, evidence Evidence) (reason dlqv1.Reason, why string) {
	if evidence.Invalid != dlqv1.Reason_REASON_UNSPECIFIED {
		return evidence.Invalid, "the payload fails the route's schema"
	}
	var passedOver string
	for i, rule := range rules {
		matched, err := rule.When.Bool(evidence.Input)
		if err != nil {
			// The error stays out of the explanation: it can quote the payload.
			passedOver += fmt.Sprintf("; rule %d could not be evaluated", i+1)
		} else if matched {
			return rule.Reason, fmt.Sprintf("rule %d matched: %s%s", i+1, rule.When, passedOver)
		}
	}
	switch {
	case evidence.Claimed != dlqv1.Reason_REASON_UNSPECIFIED:
		return evidence.Claimed, "the consumer gave this reason" + passedOver
	case evidence.Native != dlqv1.Reason_REASON_UNSPECIFIED:
		return evidence.Native, "the broker gave this reason" + passedOver
	}
	return dlqv1.Reason_REASON_HANDLER_ERROR, "nothing gave a more exact reason" + passedOver
}
