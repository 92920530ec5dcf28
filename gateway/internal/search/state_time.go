package search

import "github.com/dlq-gateway/dlq/policy"

// EnteredState narrows a selection to the letters that entered their state after one time
// and no later than another. Zero is no bound.
func (s *Selection) EnteredState(after, until policy.Instant) {
	s.query.StateAfter, s.query.StateBefore = after, until
}
