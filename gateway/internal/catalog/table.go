// Package catalog joins each route's configuration to its row in the store, its
// compiled schema and its broker. A reload replaces the whole Table.
package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// Current holds the table in force.
type Current = atomic.Pointer[Table]

// Table is every route, configured or removed. It never changes.
type Table struct {
	// Housekeeping is the id of the row whose lease covers retention and alerts.
	Housekeeping int64
	// All is sorted by name.
	All    []*Route
	byName map[string]*Route
	byID   map[int64]*Route
}

// NewTable registers the configured routes, which have no ID yet, and adds those
// that only the store remembers. webhooks says where to send the alerts of those.
func NewTable(ctx context.Context, letters *store.Store, configured []*Route, available []drivers.Driver,
	webhooks func(route string) []config.Webhook,
) (*Table, error) {
	t := &Table{byName: map[string]*Route{}, byID: map[int64]*Route{}}
	profiles := map[string]store.Profile{}
	for _, route := range configured {
		t.byName[route.Name] = route
		profiles[route.Name] = store.Profile{Owner: route.Owner, Redact: strings.Join(route.Redact, "\n")}
	}
	rows, err := letters.Register(ctx, profiles)
	if err != nil {
		return nil, fmt.Errorf("register the routes: %w", err)
	}
	t.Housekeeping = rows[store.Housekeeping].ID
	delete(rows, store.Housekeeping)
	for name, row := range rows {
		if t.byName[name] == nil {
			t.byName[name], err = removed(row, available, webhooks(name))
			if err != nil {
				return nil, err
			}
		}
		t.byName[name].ID = row.ID
		t.byID[row.ID] = t.byName[name]
	}
	t.All = slices.SortedFunc(maps.Values(t.byName), func(a, b *Route) int { return cmp.Compare(a.Name, b.Name) })
	return t, nil
}

func removed(row store.Route, available []drivers.Driver, webhooks []config.Webhook) (*Route, error) {
	settings := &config.Route{
		Route: drivers.Route{Name: row.Name}, Owner: row.Owner, Ordering: config.Ordering{Mode: config.OrderNone},
		Alerts: config.Alerts{Webhooks: webhooks},
		Redact: strings.FieldsFunc(row.Redact, func(r rune) bool { return r == '\n' }),
	}
	inspector, err := payload.Compile(settings, available...)
	return &Route{Route: settings, Inspector: inspector, Removed: true}, err
}

// Named returns a route, or nil.
func (t *Table) Named(name string) *Route { return t.byName[name] }

// ByID returns a route, or nil.
func (t *Table) ByID(id int64) *Route { return t.byID[id] }

// IDs returns the ids of routes.
func IDs(routes []*Route) []int64 {
	ids := make([]int64, len(routes))
	for i, route := range routes {
		ids[i] = route.ID
	}
	return ids
}
