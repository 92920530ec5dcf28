package approval

import (
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Describe returns a request in the API's form. It is not yet redacted.
func Describe(route *catalog.Route, request *store.Approval) *dlqv1.Approval {
	a := proto.CloneOf(request.Words)
	a.Id, a.Route, a.Action, a.State = strconv.FormatInt(request.ID, 10), route.Name, request.Action, request.State
	a.Reason, a.Count, a.Changed = request.Reason, request.Letters, request.Changed
	a.Requester, a.Decider = request.Requester.Name, request.Decider
	a.CreateTime, a.DecideTime = request.CreateTime.Proto(), request.DecideTime.Proto()
	if request.State == pending {
		a.ExpireTime = request.ExpireTime.Proto()
	}
	if request.Job != 0 {
		a.ReplayId = strconv.FormatInt(request.Job, 10)
	}
	return a
}

// DescribePolicy returns a route's rule, or nil if it has none.
func DescribePolicy(route *catalog.Route) *dlqv1.ApprovalPolicy {
	rule := route.Approval
	if !rule.Required {
		return nil
	}
	return &dlqv1.ApprovalPolicy{Over: rule.Over, Window: durationpb.New(rule.Window), Expiry: durationpb.New(rule.Expiry)}
}
