package faults

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const (
	lease    = 2 * time.Second
	poll     = 10 * time.Millisecond
	patience = 2 * time.Minute
	pageSize = 1000

	usualMinFreeDisk = "1MiB"
)

// shares is how many messages a wave brings each route of a broker.
var shares = map[level]int64{captureLevel: 75, reportLevel: 35, screenLevel: 15}

// setup says what a run is made of.
type setup struct {
	// replicas is how many gateways share PostgreSQL. Zero is one gateway on SQLite.
	replicas int
	brokers  []func(*testing.T) broker
	// binary replaces the usual build.
	binary string
}

// world is the servers, gateways and applications of one run.
type world struct {
	t            *testing.T
	fleet        *fleet
	journal      *journal
	brokers      map[string]broker
	applications []*application
	// One of postgres and disk holds the store.
	postgres *pgbed.Server
	disk     *disk
	// stopTraffic ends the applications and operators, and waits for them.
	stopTraffic func()
}

func newWorld(t *testing.T, s setup, seed uint64) *world {
	w := &world{t: t, fleet: &fleet{t: t}, journal: &journal{handled: map[string]bool{}}, brokers: map[string]broker{}}
	for _, start := range s.brokers {
		b := start(t)
		w.brokers[b.name()] = b
		for _, level := range []level{captureLevel, reportLevel, screenLevel} {
			w.applications = append(w.applications, &application{
				name: b.name() + "-" + string(level), level: level, broker: b, queue: b.newQueue(t), fleet: w.fleet, journal: w.journal,
				failing: make(chan struct{}, 1), resent: make(chan struct{}, 1),
			})
		}
	}
	w.startGateways(s)
	w.startTraffic(seed)
	return w
}

func (w *world) startGateways(s setup) {
	start := func(store string, link *testbed.Proxy) {
		gateway := gatewaybed.Start(w.t, gatewaybed.Options{Config: w.config(store, usualMinFreeDisk), Binary: s.binary})
		w.fleet.replicas = append(w.fleet.replicas, replica{gateway, link})
		// NATS keeps no advisory until a drain has connected.
		require.Eventually(w.t, func() bool {
			response, err := gateway.Routes.ListRoutes(w.t.Context(), &dlqv1.ListRoutesRequest{})
			return err == nil && !slices.ContainsFunc(response.GetRoutes(), func(r *dlqv1.Route) bool {
				return r.GetHealth().GetState() != dlqv1.HealthState_HEALTH_STATE_OK
			})
		}, patience, 5*poll, "the routes did not become healthy")
	}
	if s.replicas == 0 {
		w.disk = newDisk(w.t)
		start("sqlite:"+w.disk.store(), nil)
		return
	}
	w.postgres = pgbed.Start(w.t)
	url := w.postgres.NewDatabase(w.t)
	for range s.replicas {
		link := testbed.NewProxy(w.t, w.postgres.Addr())
		start(strings.Replace(url, w.postgres.Addr(), link.Addr(), 1), link)
	}
}

func (w *world) config(store, minFreeDisk string) string {
	type object = map[string]any
	brokers, routes := object{}, object{}
	for name, b := range w.brokers {
		settings := b.settings()
		settings["driver"], brokers[name] = name, settings
	}
	for _, a := range w.applications {
		names := a.queue.route()
		route := object{"broker": a.broker.name(), "source": names.Source, "confirms": a.level != captureLevel}
		if names.DeadLetters != "" {
			route["dead_letters"] = names.DeadLetters
		}
		if a.level == screenLevel {
			route["ordering"], route["idempotency_key"] = object{"mode": "hold"}, "payload.id"
		}
		routes[a.name] = route
	}
	text, err := json.MarshalIndent(object{
		"store": store, "min_free_disk": minFreeDisk, "lease": lease.String(), "sweep": "1s", "brokers": brokers, "routes": routes,
		"defaults": object{
			"fan_out": "allow",
			"retry":   object{"delayed": []string{"50ms", "100ms"}, "outage_limit": "off"},
			"replay":  object{"rate": 2000, "max_per_letter": 100},
		},
	}, "", "  ")
	require.NoError(w.t, err)
	return string(text)
}

func (w *world) startTraffic(seed uint64) {
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	for i, a := range w.applications {
		running.Go(func() { a.produce(ctx, rand.New(rand.NewPCG(seed, uint64(i)))) })
		running.Go(func() { a.consume(ctx) })
		running.Go(func() { operate(ctx, w.fleet.caller(i), a.name) })
	}
	w.stopTraffic = func() {
		cancel()
		running.Wait()
	}
	w.t.Cleanup(w.stopTraffic)
}

// wave has every producer publish its share, and does not wait.
func (w *world) wave() {
	for _, a := range w.applications {
		a.owed.Add(shares[a.level])
	}
}

// backlog counts the messages that are yet to be published or handled.
func (w *world) backlog() (count int) {
	for _, a := range w.applications {
		count += int(a.owed.Load())
	}
	_, unhandled := w.journal.progress()
	return count + unhandled
}
