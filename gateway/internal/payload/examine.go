package payload

import (
	"cmp"
	"context"
	"errors"

	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// maxViolationText bounds a violation's path and its message, in bytes.
const maxViolationText = 512

// Examination is what a route makes of one message. It is for one goroutine, and
// the message must not change while it is in use.
type Examination struct {
	// Invalid is unspecified when the payload is valid, null or unchecked.
	Invalid dlqv1.Reason
	// Violations are bounded in number and size, and already redacted.
	Violations []*dlqv1.Violation
	// Unavailable says why the payload could not be checked.
	Unavailable error

	inspector  *Inspector
	body       body
	input      expr.Input
	view       *redact.View
	unredacted []*dlqv1.Violation
}

// Report is what a consumer or a broker said of a failure.
type Report struct {
	Error           *dlqv1.Error
	Claimed, Native dlqv1.Reason
	Attempts        int
}

// Decision is a classified failure, fit to store: its texts are cut to size and
// quote no redacted value.
type Decision struct {
	Reason dlqv1.Reason
	// Given is the reason that it would have without the schema and the rules, if that differs.
	Given      dlqv1.Reason
	Why        string
	Error      *dlqv1.Error
	Violations []*dlqv1.Violation
	Group      policy.Group
}

func (in *Inspector) newExamination(b body) *Examination {
	e := &Examination{inspector: in, body: b}
	e.input = expr.Input{Payload: &e.body, Around: &e.body, Message: b.message}
	return e
}

// ExamineBodiless examines a message whose body is missing, rather than null.
func (in *Inspector) ExamineBodiless(m *dlqv1.Message) *Examination {
	return in.newExamination(body{inspector: in, message: m, missing: true})
}

// Identify is Examine without the schema check, for a caller that wants only the keys.
func (in *Inspector) Identify(ctx context.Context, m *dlqv1.Message) *Examination {
	return in.newExamination(in.bodyOf(ctx, m))
}

// Examine checks a message against the route's schema.
func (in *Inspector) Examine(ctx context.Context, m *dlqv1.Message) *Examination {
	e := in.Identify(ctx, m)
	if !in.validates {
		return e
	}
	defer e.release()
	err := e.body.validate()
	fault, invalid := errors.AsType[*schemas.Fault](err)
	if !invalid {
		e.Unavailable = err
		return e
	}
	e.Invalid, e.unredacted = fault.Reason, fault.Violations
	violations := fault.Violations
	if in.Redacts() {
		violations = e.redacted().Violations(violations)
	}
	e.Violations = shorten(violations)
	return e
}

func shorten(violations []*dlqv1.Violation) (short []*dlqv1.Violation) {
	for _, violation := range violations {
		short = append(short, &dlqv1.Violation{
			Path:    envelope.Text(violation.GetPath(), maxViolationText),
			Message: envelope.Text(violation.GetMessage(), maxViolationText),
		})
	}
	return short
}

func (e *Examination) release() {
	if e.body.hasSlot {
		e.view = nil
	}
	e.body.release()
}

// redacted is for a route that redacts.
func (e *Examination) redacted() *redact.View {
	if e.view == nil {
		e.view = e.body.view()
	}
	return e.view
}

// IdempotencyKey returns the value of the route's expression or, where that gives
// none, the message's id. It can be empty, and can hold any bytes.
func (e *Examination) IdempotencyKey() string {
	if key := e.evaluate(e.inspector.idempotencyKey); key != "" {
		return key
	}
	if id := e.body.message.GetId(); id != "" {
		return id
	}
	if id := e.body.message.GetIdData(); len(id) > 0 {
		return string(id)
	}
	// A failure record has no id of its own, and keeps that of its message.
	return string(envelope.ID(e.inspector.Original(e.body.message)))
}

// OrderingKey is empty when the route keeps no order or the message has no key.
func (e *Examination) OrderingKey() string {
	switch {
	case !e.inspector.ordered:
		return ""
	case e.inspector.orderingKey == nil:
		return string(envelope.Key(e.body.message))
	}
	return e.evaluate(e.inspector.orderingKey)
}

func (e *Examination) evaluate(key *expr.Program) string {
	if key == nil {
		return ""
	}
	defer e.release()
	text, _ := key.Text(&e.input) // a message without the field has no key
	return text
}

// Classify decides the reason and the group of a failure. Rules see the error as it
// was reported.
func (e *Examination) Classify(report Report) Decision {
	defer e.release()
	e.input.Error, e.input.Attempts = report.Error, report.Attempts
	decision := Decision{Violations: e.Violations}
	decision.Reason, decision.Why = policy.Classify(e.inspector.rules, policy.Evidence{
		Invalid: e.Invalid, Claimed: report.Claimed, Native: report.Native, Input: &e.input,
	})
	if given := cmp.Or(report.Claimed, report.Native, dlqv1.Reason_REASON_HANDLER_ERROR); given != decision.Reason {
		decision.Given = given
	}
	if e.Unavailable != nil {
		decision.Why += "; the schema could not be checked"
	}
	if failure := report.Error; failure != nil {
		// Redaction comes first: the cut could leave half of a secret.
		if e.inspector.Redacts() {
			failure = e.redacted().Error(failure)
		}
		decision.Error = policy.TrimError(failure)
	}
	decision.Group = e.groupOf(decision)
	return decision
}
