package store

import (
	"context"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// Group is one variant of failure on one route. GroupTree says which variants have merged.
type Group struct {
	Route int64
	policy.Group
	FirstSeen, LastSeen policy.Instant
}

// maxListed is the most variants that a query lists. PostgreSQL can compare each row with the
// whole list, so for more it is quicker to read the route and filter here.
const maxListed = 500

const groupColumns = "route, id, reason, error_type, path, pattern, first_seen, last_seen"

// SaveGroups adds groups to the route, or notes that they were seen again.
func (tx *Tx) SaveGroups(groups []Group) {
	var rows []any
	for _, g := range groups {
		rows = append(rows, tx.Route.ID, g.ID, int64(g.Reason), tx.sealText(envelope.Text(g.ErrorType, maxDetail)),
			tx.sealText(envelope.Text(g.Path, maxDetail)), tx.sealText(envelope.Text(g.Pattern, maxDetail)), int64(g.FirstSeen), int64(g.LastSeen))
	}
	tx.insert("failure_groups ("+groupColumns+")", rows,
		"ON CONFLICT (route, id) DO UPDATE SET last_seen = excluded.last_seen WHERE failure_groups.last_seen < excluded.last_seen")
}

func (tx *Tx) flushFailures() {
	byGroup := map[int64]int64{}
	var groups []Group
	for group, failures := range tx.failures {
		if byGroup[group.ID] == 0 {
			groups = append(groups, Group{Group: group, FirstSeen: tx.Now, LastSeen: tx.Now})
		}
		byGroup[group.ID] += failures
		// Parked letters have a group, but have not failed.
		if group.Reason != dlqv1.Reason_REASON_UNSPECIFIED {
			byGroup[wholeRoute] += failures
			tx.Route.Failures += failures
		}
	}
	tx.SaveGroups(groups)
	var rows []any
	for group, failures := range byGroup {
		rows = append(rows, tx.Route.ID, group, minuteOf(tx.Now), failures)
	}
	tx.insert("activity (route, group_id, minute, failures)", rows,
		"ON CONFLICT (route, group_id, minute) DO UPDATE SET failures = activity.failures + excluded.failures")
}

// Groups returns some groups of a route, by id.
func (s *Store) Groups(ctx context.Context, route int64, ids []int64) (map[int64]Group, error) {
	groups := map[int64]Group{}
	r := s.reader(ctx)
	r.eachGroup("WHERE route = ? AND id {in ints}", args(route, ids), func(g Group) { groups[g.ID] = g })
	return groups, r.err
}

// NewGroups returns the failures of any route that were first seen after a time,
// oldest first.
func (s *Store) NewGroups(ctx context.Context, since policy.Instant) (groups []Group, err error) {
	r := s.reader(ctx)
	r.eachGroup("WHERE first_seen > ? AND reason <> {REASON_UNSPECIFIED} ORDER BY first_seen LIMIT 10000", args(int64(since)),
		func(g Group) { groups = append(groups, g) })
	return groups, r.err
}

func (s *session) eachGroup(rest string, values []any, visit func(Group)) {
	var g Group
	s.each("SELECT "+groupColumns+" FROM failure_groups "+rest, values,
		args(&g.Route, &g.ID, &g.Reason, &g.ErrorType, &g.Path, &g.Pattern, &g.FirstSeen, &g.LastSeen), func() {
			g.ErrorType, g.Path, g.Pattern = s.openText(g.ErrorType), s.openText(g.Path), s.openText(g.Pattern)
			visit(g)
		})
}

// Series is a number of equal spans of whole minutes, the last of which includes the present.
type Series struct {
	Start   policy.Instant
	Step    time.Duration
	Buckets int
}

// SeriesOver covers a window with at most the given number of buckets.
func SeriesOver(window time.Duration, buckets int) Series {
	minutes := int((window + time.Minute - 1) / time.Minute)
	step := (minutes + buckets - 1) / buckets
	buckets = (minutes + step - 1) / step
	start := minuteOf(Now()) + 1 - int64(step*buckets)
	return Series{Start: policy.Instant(start * time.Minute.Microseconds()), Step: time.Duration(step) * time.Minute, Buckets: buckets}
}

// RouteActivity returns the failures of each route over a series.
func (s *Store) RouteActivity(ctx context.Context, routes []int64, series Series) (map[int64][]int64, error) {
	return s.activity(ctx, "route", "group_id = {whole route} AND route {in ints}", routes, args(routes), series)
}

// GroupActivity returns the failures of each of a route's groups over a series.
func (s *Store) GroupActivity(ctx context.Context, route int64, groups []int64, series Series) (map[int64][]int64, error) {
	if len(groups) > maxListed {
		return s.activity(ctx, "group_id", "route = ?", groups, args(route), series)
	}
	return s.activity(ctx, "group_id", "route = ? AND group_id {in ints}", groups, args(route, groups), series)
}

func (s *Store) activity(ctx context.Context, by, where string, ids []int64, values []any, series Series) (map[int64][]int64, error) {
	activity := make(map[int64][]int64, len(ids))
	for _, id := range ids {
		activity[id] = make([]int64, series.Buckets)
	}
	var id, bucket, failures int64
	start := minuteOf(series.Start)
	r := s.reader(ctx)
	r.each("SELECT "+by+", (minute - ?) / ?, CAST(sum(failures) AS BIGINT) FROM activity WHERE minute >= ? AND "+where+" GROUP BY 1, 2",
		append(args(start, int64(series.Step/time.Minute), start), values...), args(&id, &bucket, &failures),
		func() {
			if buckets, wanted := activity[id]; wanted {
				buckets[min(int(bucket), series.Buckets-1)] += failures
			}
		})
	return activity, r.err
}
