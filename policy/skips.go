package policy

import (
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// skipRules has every cause to skip a letter. When several apply, the first one is given.
var skipRules = []struct {
	cause    dlqv1.Skip
	forcible bool
}{
	// A job finds this one when it starts, before it looks at any letter.
	{dlqv1.Skip_SKIP_IN_ANOTHER_REPLAY, true},

	// The letter cannot be sent.
	{dlqv1.Skip_SKIP_WRONG_STATE, false},
	{dlqv1.Skip_SKIP_NO_PAYLOAD, false},
	{dlqv1.Skip_SKIP_UNREADABLE, false},
	{dlqv1.Skip_SKIP_NOT_A_MESSAGE, false},
	{dlqv1.Skip_SKIP_NO_DESTINATION, false},
	{dlqv1.Skip_SKIP_WOULD_BE_DROPPED, false},
	{dlqv1.Skip_SKIP_PATCH_FAILED, false},
	{dlqv1.Skip_SKIP_REPAIR_FAILED, false},

	// Sending it would be pointless.
	{dlqv1.Skip_SKIP_ALREADY_SENT, true},
	{dlqv1.Skip_SKIP_ALREADY_PROCESSED, true},
	{dlqv1.Skip_SKIP_DUPLICATE, true},
	{dlqv1.Skip_SKIP_KEY_CONFLICT, true},
	{dlqv1.Skip_SKIP_SUPERSEDED, true},

	// Sending it would be risky.
	{dlqv1.Skip_SKIP_STILL_INVALID, true},
	{dlqv1.Skip_SKIP_REPLAY_LIMIT, true},
	{dlqv1.Skip_SKIP_IN_DOUBT, true},
	{dlqv1.Skip_SKIP_NO_WAY_BACK, true},

	// It is not its turn.
	{dlqv1.Skip_SKIP_KEY_HELD, false},
}

// Skips are the causes found against sending one letter, each with its detail for a person.
// The zero value has none.
type Skips map[dlqv1.Skip]string

// Add notes a cause. If the cause is there already, its first detail stays.
func (s *Skips) Add(cause dlqv1.Skip, detail string) {
	if *s == nil {
		*s = Skips{}
	}
	if !s.Has(cause) {
		(*s)[cause] = detail
	}
}

// Has says whether any of the causes was found.
func (s Skips) Has(causes ...dlqv1.Skip) bool {
	for _, cause := range causes {
		if _, found := s[cause]; found {
			return true
		}
	}
	return false
}

// First returns the first cause that force does not override, or SKIP_UNSPECIFIED.
func (s Skips) First(force []dlqv1.Skip) dlqv1.Skip {
	if len(s) == 0 {
		return dlqv1.Skip_SKIP_UNSPECIFIED
	}
	for _, rule := range skipRules {
		overridden := rule.forcible && slices.Contains(force, rule.cause)
		if s.Has(rule.cause) && !overridden {
			return rule.cause
		}
	}
	return dlqv1.Skip_SKIP_UNSPECIFIED
}

// Forcible says whether a replay may override a cause.
func Forcible(cause dlqv1.Skip) bool {
	for _, rule := range skipRules {
		if rule.cause == cause {
			return rule.forcible
		}
	}
	return false
}
