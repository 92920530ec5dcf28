package policy

import (
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// ApprovalCause is why a call needs a second person.
type ApprovalCause int

const (
	// NoApproval lets the call go ahead.
	NoApproval ApprovalCause = iota
	// NotPlain is for a replay that alters its letters, skips a check or sends elsewhere.
	NotPlain
	// OverLimit is for a call with too many letters.
	OverLimit
	// OverLimitTogether is for a call that has too many together with its caller's recent ones.
	OverLimitTogether
)

// ApprovalFacts describe a call on a route that asks for approval.
type ApprovalFacts struct {
	// Limit is the most letters that need no approval.
	Limit   int64
	Letters int64
	// Recent counts the letters of the caller's like calls that lately went ahead unapproved.
	Recent   int64
	NotPlain bool
}

// ApprovalNeeded decides whether a call must wait. A call with no letters does nothing, and never waits.
func ApprovalNeeded(f ApprovalFacts) ApprovalCause {
	switch {
	case f.Letters == 0:
		return NoApproval
	case f.NotPlain:
		return NotPlain
	case f.Letters > f.Limit:
		return OverLimit
	case f.Letters+f.Recent > f.Limit:
		return OverLimitTogether
	}
	return NoApproval
}

// LikeActions returns the actions that share one limit with this one, because they have the same effect.
func LikeActions(action dlqv1.ApprovalAction) []dlqv1.ApprovalAction {
	switch action {
	case dlqv1.ApprovalAction_APPROVAL_ACTION_DISCARD, dlqv1.ApprovalAction_APPROVAL_ACTION_RESOLVE:
		return []dlqv1.ApprovalAction{dlqv1.ApprovalAction_APPROVAL_ACTION_DISCARD, dlqv1.ApprovalAction_APPROVAL_ACTION_RESOLVE}
	case dlqv1.ApprovalAction_APPROVAL_ACTION_PURGE, dlqv1.ApprovalAction_APPROVAL_ACTION_ERASE:
		return []dlqv1.ApprovalAction{dlqv1.ApprovalAction_APPROVAL_ACTION_PURGE, dlqv1.ApprovalAction_APPROVAL_ACTION_ERASE}
	}
	return []dlqv1.ApprovalAction{action}
}

// Person is who asks for an approval, or decides on one.
type Person struct {
	// Name is what the audit log shows.
	Name string
	// Subject is the identity provider's id for the person. It is empty for any other caller.
	Subject string
}

// Is says whether two callers may be one person. The provider's tokens for one
// person do not all have the claim that gives the name, so the subject counts too.
func (p Person) Is(other Person) bool {
	return strings.EqualFold(p.Name, other.Name) || p.Subject != "" && p.Subject == other.Subject
}

// Key is the same for all of a person's calls.
func (p Person) Key() string {
	if p.Subject != "" {
		return "subject:" + p.Subject
	}
	return "name:" + strings.ToLower(p.Name)
}
