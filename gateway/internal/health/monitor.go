package health

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/capture"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Options are the parts of a Monitor.
type Options struct {
	Store  *store.Store
	Drains *capture.Drains
	// Sweep sets how often brokers are asked.
	Sweep time.Duration
	// Replicated says that other replicas may be capturing into the same store.
	Replicated bool
	Log        *slog.Logger
}

// Monitor watches the brokers of the routes in force. It is safe for concurrent use.
type Monitor struct {
	options   Options
	intervals intervals

	// mu also guards the facts in every watcher.
	mu       sync.Mutex
	watchers map[drivers.Broker]*watcher
}

// New returns a monitor that watches nothing yet.
func New(options Options) *Monitor {
	return &Monitor{options: options, intervals: intervalsFor(options.Sweep), watchers: map[drivers.Broker]*watcher{}}
}

// Apply watches these routes and no others. When it returns, nothing more is asked
// of a broker that no route uses.
func (m *Monitor) Apply(routes []*catalog.Route) {
	byBroker := map[drivers.Broker][]*catalog.Route{}
	for _, route := range routes {
		if !route.Removed {
			byBroker[route.Link] = append(byBroker[route.Link], route)
		}
	}
	var ending []*watcher
	m.mu.Lock()
	for link, w := range m.watchers {
		if byBroker[link] == nil {
			w.stop()
			ending = append(ending, w)
			delete(m.watchers, link)
		}
	}
	for link, own := range byBroker {
		if m.watchers[link] == nil {
			m.watchers[link] = m.startWatcher(link)
		}
		m.watchers[link].watch(own)
	}
	m.mu.Unlock()
	for _, w := range ending {
		w.loops.Wait()
	}
}

// Of returns a route's health. It asks no broker.
func (m *Monitor) Of(route *catalog.Route, summary *store.Summary) Health {
	if route.Removed {
		return Health{State: dlqv1.HealthState_HEALTH_STATE_REMOVED, Message: "it is no longer configured; its sends and retention are paused"}
	}
	e := evidence{
		now: time.Now(), capture: m.options.Drains.Progress(route), full: m.options.Store.Room(),
		probing: summary.Letters[dlqv1.State_STATE_RETRYING] > 0 && route.InOutage(summary.Route, store.Now()),
	}
	if e.full == nil {
		e.full = route.CheckQuota(summary.Received-summary.Purged, summary.Bytes)
	}
	var health Health
	m.mu.Lock()
	if w := m.watchers[route.Link]; w != nil {
		if facts := w.routes[route.ID]; facts != nil {
			e.source, health.Dangers = facts.sourceErr, facts.dangers
		}
		if queue := w.queues[route.Queue]; queue != nil {
			e.backlog, e.silentSince = queue.backlog, w.silentSince
		}
	}
	m.mu.Unlock()
	if e.backlog.known {
		health.Backlog = &e.backlog.count
	}
	health.State, health.Message = judge(e, m.intervals)
	return health
}

// Check reads the broker's settings behind a route now, and keeps the dangers for its health.
func (m *Monitor) Check(ctx context.Context, route *catalog.Route) []*dlqv1.Finding {
	findings := route.Check(ctx)
	if ctx.Err() != nil {
		return findings
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	w := m.watchers[route.Link]
	if w == nil || w.routes[route.ID] == nil || w.routes[route.ID].route != route {
		return findings
	}
	facts := w.routes[route.ID]
	dangers := slices.DeleteFunc(slices.Clone(findings), func(f *dlqv1.Finding) bool { return f.GetSeverity() != dlqv1.Severity_SEVERITY_DANGER })
	for _, danger := range dangers {
		known := slices.ContainsFunc(facts.dangers, func(f *dlqv1.Finding) bool { return f.GetCode() == danger.GetCode() })
		if !known {
			m.options.Log.Warn("a broker setting can lose messages", "route", route.Name, "code", danger.GetCode(), "fix", danger.GetFix())
		}
	}
	facts.dangers = dangers
	return findings
}
