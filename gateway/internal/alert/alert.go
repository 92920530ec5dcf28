// Package alert watches routes for conditions that need their owners, and tells
// webhooks when one starts and ends. Alerts and pending calls are in the store, so
// they survive a restart and pass from one replica to the next.
package alert

import (
	"context"
	"log/slog"
	"strconv"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/health"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Watcher is used by one goroutine, on the replica that has the housekeeping lease.
type Watcher struct {
	store  *store.Store
	health *health.Monitor
	log    *slog.Logger
	// evaluations counts the calls of Evaluate.
	evaluations int
	// samples are each route's recent totals of failures, oldest first.
	samples      map[int64][]sample
	stalledSince map[int64]time.Time
	// clearedGroups has each route's new groups whose letters were all dealt with once.
	clearedGroups map[int64]map[int64]bool
}

// NewWatcher returns a watcher with no memory of the past.
func NewWatcher(letters *store.Store, monitor *health.Monitor, log *slog.Logger) *Watcher {
	return &Watcher{
		store: letters, health: monitor, log: log,
		samples: map[int64][]sample{}, stalledSince: map[int64]time.Time{}, clearedGroups: map[int64]map[int64]bool{},
	}
}

// Describe returns an alert as the API and webhooks show it.
func Describe(route *catalog.Route, a store.Alert) *dlqv1.Alert {
	described := &dlqv1.Alert{
		Id: strconv.FormatInt(a.ID, 10), Route: route.Name, Owner: route.Owner, Kind: a.Kind, Summary: a.Summary, FireTime: a.FireTime.Proto(),
	}
	if a.Kind == approvalKind {
		described.ApprovalId = strconv.FormatInt(a.Group, 10)
	} else if a.Group != 0 {
		described.GroupId = search.GroupID(a.Group)
	}
	described.Url, described.Runbook = linkOf(route, described), route.Runbook
	route.Inspector.Redaction().Alert(described)
	return described
}

// Evaluate fires and resolves alerts to match the routes as they are now.
func (w *Watcher) Evaluate(ctx context.Context, table *catalog.Table) error {
	summaries, err := w.store.Summaries(ctx, catalog.IDs(table.All))
	if err != nil {
		return err
	}
	alerts, err := w.store.Alerts(ctx)
	if err != nil {
		return err
	}
	approvals, err := w.store.OpenApprovals(ctx)
	if err != nil {
		return err
	}
	groups, err := w.watchedGroups(ctx, table, summaries)
	if err != nil {
		return err
	}
	for _, route := range table.All {
		firing := map[store.Condition]store.Alert{}
		for _, a := range alerts {
			if a.Route == route.ID {
				firing[a.Condition] = a
			}
		}
		view := &view{Watcher: w, route: route, summary: summaries[route.ID], firing: firing, wanted: map[store.Condition]string{}}
		view.checkApprovals(approvals)
		if err := view.evaluate(ctx, groups[route.ID]); err != nil {
			return err
		}
		if err := view.commit(ctx); err != nil {
			return err
		}
	}
	return w.remind(ctx, table)
}

// commit stores the difference between the alerts that fire and those that should.
func (v *view) commit(ctx context.Context) error {
	same := len(v.firing) == len(v.wanted)
	for condition, a := range v.firing {
		same = same && v.wanted[condition] == a.Summary
	}
	if same {
		return nil
	}
	var changed []*dlqv1.Alert
	err := v.store.Write(ctx, v.route.ID, func(tx *store.Tx) error {
		for condition, a := range v.firing {
			if summary, ok := v.wanted[condition]; ok {
				tx.Reword(a.ID, summary)
			} else if tx.ResolveAlert(a.ID) {
				changed = append(changed, Describe(v.route, a))
				changed[len(changed)-1].ResolveTime = tx.Now.Proto()
			}
		}
		for condition, summary := range v.wanted {
			if _, known := v.firing[condition]; known {
				continue
			}
			if a, fired := tx.Fire(condition, summary); fired {
				changed = append(changed, Describe(v.route, a))
			}
		}
		for _, a := range changed {
			for _, webhook := range v.route.Alerts.Webhooks {
				tx.Notify(webhookID(webhook), a)
			}
		}
		return nil
	})
	for _, a := range changed {
		if err == nil {
			// A summary can quote an error, so it stays out of the log.
			v.log.Warn("alert "+phase(a), "route", a.GetRoute(), "owner", a.GetOwner(), "kind", a.GetKind().String(), "alert", a.GetId())
		}
	}
	return err
}

func phase(a *dlqv1.Alert) string {
	if a.GetResolveTime() != nil {
		return "resolved"
	}
	return "firing"
}
