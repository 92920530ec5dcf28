// Package metrics serves the gateway's Prometheus metrics. Labels are bounded by
// the configuration and by enums; nothing from a message becomes one.
package metrics

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/health"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const scrapeTimeout = 5 * time.Second

func routeMetric(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"route", "owner"}, labels...), nil)
}

var (
	storeUp     = prometheus.NewDesc("dlq_store_up", "Whether the store answered this scrape.", nil, nil)
	letters     = routeMetric("dlq_letters", "Letters in each state.", "state")
	received    = routeMetric("dlq_letters_received_total", "Letters ever created.")
	purged      = routeMetric("dlq_letters_purged_total", "Letters deleted for good.")
	storedBytes = routeMetric("dlq_stored_bytes", "Size of the stored bodies.")
	oldestDead  = routeMetric("dlq_oldest_dead_seconds", "Age of the oldest dead letter, or 0.")
	paused      = routeMetric("dlq_route_paused", "Whether the route's sends are paused.")
	stalled     = routeMetric("dlq_capture_stalled", "Whether this replica should be taking in dead letters and is not.")
	backlog     = routeMetric("dlq_broker_backlog", "Dead letters that wait on the broker. Routes that share a queue show the same count.")
	dangers     = routeMetric("dlq_route_dangers", "Broker settings that the latest check found could lose messages.")
	memoryUsed  = prometheus.NewDesc("dlq_memory_used_bytes", "Bytes taken from a share of memory_budget.", []string{"share"}, nil)
	memoryLimit = prometheus.NewDesc("dlq_memory_limit_bytes", "Size of a share of memory_budget.", []string{"share"}, nil)
	firing      = routeMetric("dlq_alerts_firing", "Alerts that are firing.", "kind")
)

// Counters count what this replica does.
type Counters struct {
	failures, sends *prometheus.CounterVec
}

// NewCounters returns counters at zero.
func NewCounters() *Counters {
	return &Counters{
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "dlq_failures_total", Help: "Failures that this replica stored.",
		}, []string{"route", "reason"}),
		sends: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "dlq_sends_total", Help: "Retries and replays that this replica published, by the broker's answer.",
		}, []string{"route", "outcome"}),
	}
}

// Announce starts a route's counts of sends at zero, so that a rate sees their first rise.
func (c *Counters) Announce(route string) {
	for status := drivers.Unknown; status <= drivers.Retryable; status++ {
		c.sends.WithLabelValues(route, status.String())
	}
}

// Failed counts a stored failure.
func (c *Counters) Failed(route string, reason dlqv1.Reason) {
	c.failures.WithLabelValues(route, label(reason.String(), "REASON_")).Inc()
}

// Published counts a broker's answer to a send.
func (c *Counters) Published(route string, status drivers.Status) {
	c.sends.WithLabelValues(route, status.String()).Inc()
}

func label(name, prefix string) string { return strings.ToLower(strings.TrimPrefix(name, prefix)) }

// Handler serves the counters, and the state of every route as the store has it.
func (c *Counters) Handler(letters *store.Store, routes *catalog.Current, monitor *health.Monitor, memory *budget.Budget) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(c.failures, c.sends, routeCollector{letters, routes, monitor}, memoryCollector{memory},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type routeCollector struct {
	store  *store.Store
	routes *catalog.Current
	health *health.Monitor
}

func (routeCollector) Describe(descriptions chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{storeUp, letters, received, purged, storedBytes, oldestDead, paused, stalled, backlog, dangers, firing} {
		descriptions <- d
	}
}

func (c routeCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	routes := c.routes.Load().All
	summaries, err := c.store.Summaries(ctx, catalog.IDs(routes))
	var alerts []store.Alert
	if err == nil {
		alerts, err = c.store.Alerts(ctx)
	}
	out <- prometheus.MustNewConstMetric(storeUp, prometheus.GaugeValue, oneIf(err == nil))
	if err != nil {
		return
	}
	for _, route := range routes {
		summary := summaries[route.ID]
		emit := func(d *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(d, kind, value, append([]string{route.Name, route.Owner}, labels...)...)
		}
		for state := dlqv1.State_STATE_RETRYING; state <= dlqv1.State_STATE_DISCARDED; state++ {
			emit(letters, prometheus.GaugeValue, float64(summary.Letters[state]), label(state.String(), "STATE_"))
		}
		emit(received, prometheus.CounterValue, float64(summary.Received))
		emit(purged, prometheus.CounterValue, float64(summary.Purged))
		emit(storedBytes, prometheus.GaugeValue, float64(summary.Bytes))
		emit(oldestDead, prometheus.GaugeValue, oneIf(summary.OldestDead != 0)*store.Now().Sub(summary.OldestDead).Seconds())
		emit(paused, prometheus.GaugeValue, oneIf(summary.Paused))
		now := c.health.Of(route, summary)
		emit(stalled, prometheus.GaugeValue, oneIf(now.Stalled()))
		emit(dangers, prometheus.GaugeValue, float64(len(now.Dangers)))
		if now.Backlog != nil {
			emit(backlog, prometheus.GaugeValue, float64(*now.Backlog))
		}
		byKind := map[dlqv1.AlertKind]float64{}
		for _, a := range alerts {
			if a.Route == route.ID {
				byKind[a.Kind]++
			}
		}
		for kind, count := range byKind {
			emit(firing, prometheus.GaugeValue, count, label(kind.String(), "ALERT_KIND_"))
		}
	}
}

type memoryCollector struct{ budget *budget.Budget }

func (memoryCollector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- memoryUsed
	descriptions <- memoryLimit
}

func (c memoryCollector) Collect(out chan<- prometheus.Metric) {
	for _, share := range c.budget.Shares() {
		out <- prometheus.MustNewConstMetric(memoryUsed, prometheus.GaugeValue, float64(share.Used()), share.Name)
		out <- prometheus.MustNewConstMetric(memoryLimit, prometheus.GaugeValue, float64(share.Limit), share.Name)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
