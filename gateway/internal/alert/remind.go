package alert

import (
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// remindEvery is how many evaluations lie between reminders: a minute, by default.
const remindEvery = 12

// remind sends the firing alerts to each Alertmanager again, because it forgets them when it
// restarts. Reminders queue behind other calls, so one cannot arrive after its alert's end.
func (w *Watcher) remind(ctx context.Context, table *catalog.Table) error {
	w.evaluations++
	if w.evaluations%remindEvery != 0 {
		return nil
	}
	for _, route := range table.All {
		for _, webhook := range route.Alerts.Webhooks {
			if webhook.Format != config.FormatAlertmanager {
				continue
			}
			if err := w.remindOne(ctx, route, webhookID(webhook)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Watcher) remindOne(ctx context.Context, route *catalog.Route, webhook string) error {
	firing, err := w.store.Alerts(ctx)
	firing = slices.DeleteFunc(firing, func(a store.Alert) bool { return a.Route != route.ID })
	if err != nil || len(firing) == 0 {
		return err
	}
	owed, err := w.store.NextNotifications(ctx)
	// Reminders must not pile up behind a webhook that is down.
	if err != nil || slices.ContainsFunc(owed, func(n store.Notification) bool { return n.Route == route.ID && n.Webhook == webhook }) {
		return err
	}
	return w.store.Write(ctx, route.ID, func(tx *store.Tx) error {
		for _, a := range firing {
			tx.Notify(webhook, Describe(route, a))
		}
		return nil
	})
}
