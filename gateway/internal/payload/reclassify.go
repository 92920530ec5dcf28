package payload

import (
	"cmp"
	"context"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// Reclassify decides a stored letter's latest failure as if it arrived now. It returns false
// if that needs a body or a schema that cannot be had.
func (in *Inspector) Reclassify(ctx context.Context, letter *dlqv1.Letter, failure *dlqv1.Event) (Decision, bool) {
	stored := in.storedBody(ctx, letter)
	in.addFailureFromBody(letter, stored)
	stored.release()

	var exam *Examination
	switch letter.GetPayloadState() {
	case dlqv1.PayloadState_PAYLOAD_STATE_PRESENT, dlqv1.PayloadState_PAYLOAD_STATE_NULL:
		exam = in.Examine(ctx, letter.GetMessage())
	case dlqv1.PayloadState_PAYLOAD_STATE_MISSING:
		exam = in.ExamineBodiless(letter.GetMessage())
	default:
		// The gateway once saw a body that it cannot read now. Deciding without it would lose what it told.
		if in.readsBody() || !policy.HasErrorText(letter.GetError(), nil) || len(failure.GetViolations()) > 0 {
			return Decision{}, false
		}
		exam = in.ExamineBodiless(letter.GetMessage())
	}
	if exam.Unavailable != nil {
		return Decision{}, false
	}
	given := failure.GetReason()
	if len(failure.GetViolations()) > 0 {
		given = dlqv1.Reason_REASON_UNSPECIFIED // the schema gave that reason
	}
	report := Report{Error: letter.GetError(), Claimed: cmp.Or(failure.GetGivenReason(), given), Attempts: int(failure.GetAttempts())}
	return exam.Classify(report), true
}

// readsBody says whether classifying a failure with error text can depend on its body.
func (in *Inspector) readsBody() bool {
	return in.validates || in.Redacts() || in.groupBy != nil || len(in.rules) > 0
}
