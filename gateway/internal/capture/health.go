package capture

import (
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Health is whether a route is working, as this replica sees it.
type Health struct {
	State   dlqv1.HealthState
	Message string
}

// Stalled says whether the route should be taking in dead letters and is not.
func (h Health) Stalled() bool {
	return h.State == dlqv1.HealthState_HEALTH_STATE_CONNECTING || h.State == dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN ||
		h.State == dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED || h.State == dlqv1.HealthState_HEALTH_STATE_NOT_FOUND
}

// RouteHealth returns the gravest of a route's troubles.
func (d *Drains) RouteHealth(route *catalog.Route, summary *store.Summary) Health {
	if route.Removed {
		return Health{State: dlqv1.HealthState_HEALTH_STATE_REMOVED, Message: "it is no longer configured; its sends and retention are paused"}
	}
	health := Health{State: dlqv1.HealthState_HEALTH_STATE_OK}
	d.mu.Lock()
	running := d.running[queueKey{route.Link, route.Queue}]
	d.mu.Unlock()
	if running != nil {
		running.mu.Lock()
		health = Health{State: running.status.State, Message: running.status.Message}
		running.mu.Unlock()
	}
	full := d.store.Room()
	if full == nil {
		full = route.CheckQuota(summary.Received-summary.Purged, summary.Bytes)
	}
	switch {
	case full != nil:
		health.State, health.Message = dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED, full.Error()
	case health.State == dlqv1.HealthState_HEALTH_STATE_OK && summary.Letters[dlqv1.State_STATE_RETRYING] > 0 &&
		route.InOutage(summary.Route, store.Now()):
		health.State, health.Message = dlqv1.HealthState_HEALTH_STATE_PROBING, "most retries come back, so only probes are sent"
	}
	return health
}
