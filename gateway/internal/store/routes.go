package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/pacing"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Housekeeping names the row whose lease covers retention and alerts. It is no route.
const Housekeeping = ""

// wholeRoute is the group that counts every letter of a route.
const wholeRoute = 0

// Profile is the configuration that still guards a route's letters once it is removed.
type Profile struct {
	Owner string
	// Redact has one field on each line.
	Redact string
}

// Route is a route's row. It outlives the route's configuration.
type Route struct {
	ID   int64
	Name string
	Profile
	// Received always equals Purged plus the letters in every state.
	Received, Purged int64
	// Failures counts first failures and returns alike.
	Failures int64
	Paused   bool
	// PauseDetail says why the gateway paused the route by itself.
	PauseDetail string
	// Unmarked says that some send had no room for its marker.
	Unmarked bool
	// Retries is the ladder's recent record.
	Retries pacing.Retries
	// ReturnDelay is about how long failed sends have taken to come back.
	ReturnDelay time.Duration
	// Version grows whenever a letter of the route changes.
	Version     int64
	openClaims  int64
	leaseHolder string
	leaseEpoch  int64
	leaseUntil  policy.Instant
	keyState    string
}

// changingRouteColumns are those that a Tx writes.
var changingRouteColumns = []string{
	"received", "purged", "failures", "version", "paused", "pause_detail", "unmarked", "return_delay",
	"ladder_sent", "ladder_returned", "ladder_time", "outage_since", "outage_barred", "lease_holder", "lease_epoch", "lease_until",
	"open_claims",
}

var (
	routeColumns = "id, name, owner, redact, key_state, " + strings.Join(changingRouteColumns, ", ")
	updateRoute  = "UPDATE routes SET " + strings.Join(changingRouteColumns, " = ?, ") + " = ? WHERE id = ?"
)

// fields points to the values of routeColumns.
func (r *Route) fields() []any {
	return args(&r.ID, &r.Name, &r.Owner, &r.Redact, &r.keyState,
		&r.Received, &r.Purged, &r.Failures, &r.Version, &r.Paused, &r.PauseDetail, &r.Unmarked, &r.ReturnDelay,
		&r.Retries.Sent, &r.Retries.Returned, &r.Retries.LastSendTime, &r.Retries.OutageSince, &r.Retries.NoOutageUntil,
		&r.leaseHolder, &r.leaseEpoch, &r.leaseUntil, &r.openClaims)
}

func (tx *Tx) flushRoute() {
	r := tx.Route
	if r == tx.storedRoute {
		return
	}
	tx.exec(updateRoute, r.Received, r.Purged, r.Failures, r.Version, r.Paused, r.PauseDetail, r.Unmarked, int64(r.ReturnDelay),
		r.Retries.Sent, r.Retries.Returned, int64(r.Retries.LastSendTime), int64(r.Retries.OutageSince), int64(r.Retries.NoOutageUntil),
		r.leaseHolder, r.leaseEpoch, int64(r.leaseUntil), r.openClaims, r.ID)
	tx.storedRoute = r
}

// Register gives each route a row with its profile. It returns
// every row by name, those of routes that are no longer configured included.
func (s *Store) Register(ctx context.Context, profiles map[string]Profile) (map[string]Route, error) {
	r := s.reader(ctx)
	known := r.routes()
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(profiles)), func(name string) bool {
		row, found := known[name]
		return found && row.Profile == profiles[name]
	})
	if len(changed) > 0 && r.err == nil {
		// With this row locked, the encryption key cannot change.
		r.fail(s.WriteEvenIfFull(ctx, s.housekeeping, func(tx *Tx) error {
			var rows []any
			for _, name := range changed {
				rows = append(rows, name, profiles[name].Owner, profiles[name].Redact, tx.Route.keyState)
			}
			tx.insert("routes (name, owner, redact, key_state)", rows, "ON CONFLICT (name) DO UPDATE SET owner = excluded.owner, redact = excluded.redact")
			return nil
		}))
	}
	known = r.routes()
	return known, r.err
}

func (s *session) routes() map[string]Route {
	routes := map[string]Route{}
	var route Route
	s.each("SELECT "+routeColumns+" FROM routes", nil, route.fields(), func() { routes[route.Name] = route })
	return routes
}

// Route returns one route's row.
func (s *Store) Route(ctx context.Context, id int64) (route Route, err error) {
	r := s.reader(ctx)
	r.row("SELECT "+routeColumns+" FROM routes WHERE id = ?", args(id), route.fields()...)
	return route, r.err
}

// Summary is a route with its counts, all from one moment.
type Summary struct {
	Route
	// Letters is indexed by state.
	Letters [dlqv1.State_STATE_DISCARDED + 1]int64
	Bytes   int64
	// OldestDead and OldestParked are times of creation.
	OldestDead, OldestParked policy.Instant
}

// Summaries returns the summaries of routes, by id.
func (s *Store) Summaries(ctx context.Context, routes []int64) (map[int64]*Summary, error) {
	summaries := map[int64]*Summary{}
	var route Route
	var state, letters, bytes, oldest sql.NullInt64
	r := s.reader(ctx)
	r.each("SELECT "+routeColumns+`, c.state, c.letters, c.bytes, CASE WHEN c.letters > 0 AND c.state IN ({STATE_PARKED}, {STATE_DEAD}) THEN
			(SELECT create_time FROM letters l WHERE l.route = c.route AND l.state = c.state ORDER BY l.route, l.state, l.id LIMIT 1) END
		FROM routes r LEFT JOIN counts c ON c.route = r.id AND c.group_id = {whole route} WHERE r.id {in ints}`,
		args(routes), append(route.fields(), &state, &letters, &bytes, &oldest), func() {
			summary := summaries[route.ID]
			if summary == nil {
				summary = &Summary{Route: route}
				summaries[route.ID] = summary
			}
			summary.Letters[state.Int64] = letters.Int64
			summary.Bytes += bytes.Int64
			switch dlqv1.State(state.Int64) {
			case dlqv1.State_STATE_DEAD:
				summary.OldestDead = policy.Instant(oldest.Int64)
			case dlqv1.State_STATE_PARKED:
				summary.OldestParked = policy.Instant(oldest.Int64)
			}
		})
	return summaries, r.err
}

// Usage returns how many letters, and how many bytes of bodies, the route had
// when this Tx began.
func (tx *Tx) Usage() (letters, bytes int64) {
	tx.row(`SELECT CAST(coalesce(sum(letters), 0) AS BIGINT), CAST(coalesce(sum(bytes), 0) AS BIGINT)
		FROM counts WHERE route = ? AND group_id = {whole route}`, args(tx.Route.ID), &letters, &bytes)
	return letters, bytes
}
