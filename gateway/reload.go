package gateway

import (
	"context"
	"errors"
	"reflect"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/signin"
)

// apply puts a configuration's brokers, routes and access rules in force, or
// fails and changes nothing. Brokers whose settings are the same stay connected.
func (g *instance) apply(ctx context.Context, c *Config) error {
	opened, err := c.openBrokers(g.links)
	if err != nil {
		return err
	}
	routes, err := c.bindRoutes(opened)
	if err == nil && c != g.config {
		err = g.auth.Reload(c.settings.Auth)
	}
	var table *catalog.Table
	if err == nil {
		table, err = catalog.NewTable(ctx, g.Store, routes, c.drivers, func(removed string) []config.Webhook {
			if before := g.Routes.Load(); before != nil && before.Named(removed) != nil {
				return before.Named(removed).Alerts.Webhooks
			}
			return c.settings.DefaultWebhooks
		})
		if err == nil && c != g.config {
			err = g.Store.SetKeys(ctx, c.settings.Keys)
		}
		if err != nil {
			err = errors.Join(err, g.auth.Reload(g.access))
		}
	}
	if err != nil {
		opened.closeExcept(g.links)
		return err
	}
	for _, route := range routes {
		g.counters.Announce(route.Name)
	}
	for _, route := range table.All {
		route.PublicURL = c.settings.PublicURL
	}
	g.Routes.Store(table)
	g.sessions.Apply(signin.Settings{PublicURL: c.settings.PublicURL, Lifetime: c.settings.Auth.Session})
	g.Pools.Apply(table)
	g.drains.Apply(table.All)
	g.Health.Apply(table.All)
	g.links.closeExcept(opened)
	g.links, g.access = opened, c.settings.Auth
	return nil
}

func (g *instance) reload(ctx context.Context) {
	fresh, err := g.config.reload()
	if err == nil {
		err = g.apply(ctx, fresh)
	}
	if err != nil {
		g.Log.Error("reload failed; the last good configuration stays in force", "error", err)
		return
	}
	g.Log.Info("configuration reloaded", "routes", len(fresh.settings.Routes))
	if !reflect.DeepEqual(fixedAtStart(g.config.settings), fixedAtStart(fresh.settings)) {
		g.Log.Warn("changes to listen, store, min_free_disk, memory_budget, lease, sweep, log, tracing and embedded brokers wait for a restart")
	}
}

func fixedAtStart(c *config.Config) []any {
	embedded := map[string]string{}
	for _, broker := range c.Brokers {
		if broker.Embedded != "" {
			embedded[broker.Embedded] = broker.Config.URL
		}
	}
	return []any{c.Listen, c.Store, c.MinFreeDisk, c.MemoryBudget, c.Lease, c.Sweep, c.Log, c.Tracing, embedded}
}
