package api

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/search"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// addFilters gives each group of a list the filter that selects its letters.
func addFilters(groups []*dlqv1.Group, request *dlqv1.ListGroupsRequest) {
	for _, group := range groups {
		filter := &dlqv1.Filter{}
		proto.Merge(filter, request.GetFilter())
		if len(filter.GetState()) == 0 && len(filter.GetIds()) == 0 && !filter.GetBlocking() {
			filter.State = search.UnsettledStates
		}
		if request.GetBy() == "" {
			filter.GroupId = new(group.GetId())
		} else {
			filter.Expression, filter.Equals = new(request.GetBy()), new(group.GetId())
		}
		group.Filter = filter
	}
}

// hasValues says whether a grouping by an expression found a value for any letter.
func hasValues(groups []*dlqv1.Group) bool {
	return slices.ContainsFunc(groups, func(group *dlqv1.Group) bool { return group.GetId() != "" })
}
