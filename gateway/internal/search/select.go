// Package search finds the letters that match a filter, counts them by group, and reads them. It changes nothing.
package search

import (
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// UnsettledStates are the states before a letter is sent or closed.
var UnsettledStates = []dlqv1.State{
	dlqv1.State_STATE_RETRYING, dlqv1.State_STATE_PARKED, dlqv1.State_STATE_DEAD, dlqv1.State_STATE_SENDING, dlqv1.State_STATE_IN_DOUBT,
}

// Selection is the letters of some routes that match a filter. It serves one call.
type Selection struct {
	store   *store.Store
	routes  map[int64]*catalog.Route
	query   store.Query
	matcher *payload.Search
	// unreadable has the ids of the letters that the matcher could not evaluate.
	unreadable []int64
	assignee   *string
	// groups is how many groups the latest call of Groups or Regroup found.
	groups int
}

// Select compiles a filter, which may be nil. usual is the states to match if the
// filter names no states, ids or blocking letters, and by is an expression for Regroup.
func Select(letters *store.Store, routes []*catalog.Route, filter *dlqv1.Filter, usual []dlqv1.State, by string) (*Selection, error) {
	if filter == nil {
		filter = &dlqv1.Filter{}
	}
	matcher, err := payload.NewSearch(filter, by, slices.ContainsFunc(routes, func(r *catalog.Route) bool { return r.Inspector.Redacts() }))
	if err != nil {
		return nil, err
	}
	q := store.Query{Routes: catalog.IDs(routes), States: filter.GetState(), Reasons: filter.GetReason(), ErrorType: filter.ErrorType}
	if len(q.States) == 0 && len(filter.GetIds()) == 0 && !filter.GetBlocking() {
		q.States = usual
	}
	for _, text := range filter.GetIds() {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, problem.Field("filter.ids", "%q is not a letter's id", text)
		}
		q.IDs = append(q.IDs, id)
	}
	if filter.GroupId != nil {
		id, err := strconv.ParseUint(filter.GetGroupId(), 16, 64)
		if err != nil {
			return nil, problem.Field("filter.groupId", "%q is not a group's id", filter.GetGroupId())
		}
		q.Group = new(int64(id))
	}
	if q.ErrorType != nil {
		q.ErrorType = new(envelope.Clean(*q.ErrorType))
	}
	q.Since, q.Until = Bound(filter.GetSince()), Bound(filter.GetUntil())
	q.FailedSince, q.FailedUntil = Bound(filter.GetFailedSince()), Bound(filter.GetFailedUntil())
	q.Blocking, q.Expiring = filter.GetBlocking(), filter.GetExpiring()
	if q.Expiring {
		for _, route := range routes {
			q.Expiries = append(q.Expiries, route.Expiries(store.Now())...)
		}
	}
	if filter.MaxId != nil {
		id, err := strconv.ParseInt(filter.GetMaxId(), 10, 64)
		if err != nil {
			return nil, problem.Field("filter.maxId", "%q is not a letter's id", filter.GetMaxId())
		}
		q.MaxID = &id
	}
	s := &Selection{store: letters, routes: map[int64]*catalog.Route{}, query: q, matcher: matcher}
	for _, route := range routes {
		s.routes[route.ID] = route
	}
	return s, nil
}

// Bound converts an optional time of a request.
func Bound(t *timestamppb.Timestamp) *policy.Instant {
	if t == nil {
		return nil
	}
	return new(policy.At(t.AsTime()))
}

// Routes returns the routes that the selection covers, in no order.
func (s *Selection) Routes() []*catalog.Route { return slices.Collect(maps.Values(s.routes)) }
