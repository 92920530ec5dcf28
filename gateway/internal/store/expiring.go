package store

import (
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// Expiry is those dead letters of a route that one period of retention is about to discard.
type Expiry struct {
	Route   int64
	Reasons []dlqv1.Reason
	// DeadBy is the latest time at which such a letter became dead.
	DeadBy policy.Instant
	// SparesKeys leaves out letters with an ordering key.
	SparesKeys bool
}

// isExpiring returns the condition for a letter to be in any of the expiries.
func isExpiring(expiries []Expiry) (condition string, values []any) {
	parts := []string{"1 = 0"}
	for _, e := range expiries {
		part := "route + 0 = ? AND reason {in ints} AND state_time <= ?"
		if e.SparesKeys {
			part += " AND order_key IS NULL"
		}
		parts, values = append(parts, part), append(values, e.Route, int64s(e.Reasons), int64(e.DeadBy))
	}
	return "state + 0 = {STATE_DEAD} AND " + anyOf(parts), values
}

// anyOf joins conditions with OR, in halves, because SQLite limits how deep an expression can be.
func anyOf(conditions []string) string {
	if len(conditions) == 1 {
		return "(" + conditions[0] + ")"
	}
	half := len(conditions) / 2
	return "(" + anyOf(conditions[:half]) + " OR " + anyOf(conditions[half:]) + ")"
}
