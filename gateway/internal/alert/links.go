package alert

import (
	"net/url"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// linkOf returns the console's page for what needs the action, or "" with no public_url.
func linkOf(route *catalog.Route, a *dlqv1.Alert) string {
	if route.PublicURL == "" {
		return ""
	}
	if a.GetApprovalId() != "" {
		return route.PublicURL + "/#/approvals/" + a.GetApprovalId()
	}
	page := route.PublicURL + "/#/routes/" + url.PathEscape(route.Name)
	if a.GetGroupId() != "" {
		return page + "/letters?groupId=" + a.GetGroupId()
	}
	switch a.GetKind() {
	case dlqv1.AlertKind_ALERT_KIND_AGE:
		return page + "/letters?state=STATE_DEAD&order=oldest"
	case dlqv1.AlertKind_ALERT_KIND_IN_DOUBT:
		return page + "/letters?state=STATE_IN_DOUBT"
	case dlqv1.AlertKind_ALERT_KIND_PARKED:
		// Nothing can be done with a parked letter. The one ahead of it needs the action.
		return page + "/letters?blocking=true"
	case dlqv1.AlertKind_ALERT_KIND_EXPIRY:
		return page + "/letters?expiring=true&order=oldest"
	case dlqv1.AlertKind_ALERT_KIND_AUTO_REPLAY_STOPPED:
		return page + "/replays"
	}
	// A route's page has its health, its groups and its explanation.
	return page
}

// lettersOf selects the failed letters behind an alert. It is nil if the alert is not about how they failed.
func lettersOf(a *dlqv1.Alert) *dlqv1.Filter {
	dead := []dlqv1.State{dlqv1.State_STATE_DEAD}
	if a.GetGroupId() != "" {
		return &dlqv1.Filter{GroupId: new(a.GetGroupId())}
	}
	switch a.GetKind() {
	case dlqv1.AlertKind_ALERT_KIND_DEPTH, dlqv1.AlertKind_ALERT_KIND_AGE, dlqv1.AlertKind_ALERT_KIND_AUTO_REPLAY_STOPPED:
		return &dlqv1.Filter{State: dead}
	case dlqv1.AlertKind_ALERT_KIND_RATE, dlqv1.AlertKind_ALERT_KIND_ROUTE_REMOVED:
		return &dlqv1.Filter{}
	case dlqv1.AlertKind_ALERT_KIND_IN_DOUBT:
		return &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_IN_DOUBT}}
	case dlqv1.AlertKind_ALERT_KIND_PARKED:
		return &dlqv1.Filter{Blocking: true}
	case dlqv1.AlertKind_ALERT_KIND_EXPIRY:
		return &dlqv1.Filter{Expiring: true, State: dead}
	}
	return nil
}
