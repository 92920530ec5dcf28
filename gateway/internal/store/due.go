package store

import (
	"context"
	"database/sql"

	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// RoutesWithWork returns the routes, not paused, that have a running job, an
// unfinished send, or a letter due by the given time.
func (s *Store) RoutesWithWork(ctx context.Context, by policy.Instant) ([]int64, error) {
	r := s.reader(ctx)
	routes := r.ints(`SELECT id FROM routes r WHERE NOT paused AND received > purged AND (
			EXISTS (SELECT 1 FROM letters WHERE route + 0 = r.id + 0 AND state IN ({STATE_RETRYING}, {STATE_SENT}) AND due_time > 0 AND due_time <= ?)
			OR EXISTS (SELECT 1 FROM counts WHERE route = r.id AND group_id = {whole route} AND state = {STATE_SENDING} AND letters > 0))
		UNION SELECT r.id FROM routes r WHERE NOT paused AND EXISTS (SELECT 1 FROM jobs WHERE route = r.id AND state = {REPLAY_STATE_RUNNING})`, int64(by))
	return routes, r.err
}

// Agenda is what waits for a route's sender. Times are zero if nothing is due.
type Agenda struct {
	NextRetry, NextTimeout policy.Instant
	// Sending says that some letter is SENDING.
	Sending bool
}

// Agenda returns a route's agenda.
func (s *Store) Agenda(ctx context.Context, route int64) (Agenda, error) {
	const nextDue = "(SELECT min(due_time) FROM letters WHERE route + 0 = ? AND state = ? AND due_time > 0)"
	var retry, timeout, sending sql.NullInt64
	r := s.reader(ctx)
	r.row("SELECT "+nextDue+", "+nextDue+", (SELECT letters FROM counts WHERE route = ? AND group_id = {whole route} AND state = {STATE_SENDING})",
		args(route, int64(dlqv1.State_STATE_RETRYING), route, int64(dlqv1.State_STATE_SENT), route), &retry, &timeout, &sending)
	return Agenda{NextRetry: policy.Instant(retry.Int64), NextTimeout: policy.Instant(timeout.Int64), Sending: sending.Int64 > 0}, r.err
}

// Due returns letters in a state whose due time has come, the longest due first.
func (s *Store) Due(ctx context.Context, route int64, state dlqv1.State, limit int) ([]*Letter, error) {
	r := s.reader(ctx)
	letters := r.letters("WHERE route + 0 = ? AND state = ? AND due_time > 0 AND due_time <= ? ORDER BY due_time LIMIT ?",
		route, int64(state), int64(Now()), limit)
	return letters, r.err
}
