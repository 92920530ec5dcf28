// Package scenariobed holds the one table of scenarios that every SDK and every
// middleware must pass against the real gateway.
//
// A language takes part with a small program that runs a consumer and asserts nothing.
// It reads DLQ_ADDRESS, DLQ_TOKEN, DLQ_ROUTE and DLQ_LEASE_MS. Middleware also reads
// BROKER_URL and BROKER_SOURCE. Its handler prints "handle ATTEMPT TRACE_ID BODY", with
// attempt 0 in middleware and "-" for no trace. It then obeys one line of standard input:
//
//	ok         return
//	fail       throw "cannot bill", caused by "ledger is closed"
//	permanent  throw the permanent error "no such discount", with MISSING_ENTITY
//	wrapped    throw "cannot bill", caused by that permanent error
//	transient  throw the transient error "slow down", with RATE_LIMITED
//	refused    throw "cannot bill", caused by an HTTP call to REFUSED_ADDRESS
//	timeout    throw "cannot bill", caused by an HTTP call to SILENT_ADDRESS that times out
//	lease      wait until the lease is lost, print "lost", and return
//
// On SIGTERM the program stops its consumer, prints "stopping", and exits once the
// consumer has returned. If the consumer ends with an error, it prints that and fails.
package scenariobed

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

const (
	// shortLock leaves a loaded machine over two seconds for each renewal.
	shortLock = 4 * time.Second
	longLock  = 5 * time.Minute
)

type scenario struct {
	name string
	run  func(*testing.T, *trial)
	// lock is the length of the gateway's lease, or of the broker's lock in middleware.
	lock time.Duration
}

var common = []scenario{
	{"poison message", poisonMessage, longLock},
	{"inline retry", inlineRetry, longLock},
	{"gateway away", gatewayAway, longLock},
	{"shutdown mid-message", shutdownMidMessage, longLock},
	{"held key", heldKey, longLock},
	{"errors", describedErrors, longLock},
	{"trace context", traceContext, longLock},
}

// Consumer runs the table on a program that receives through the gateway.
func Consumer(t *testing.T, command func() *exec.Cmd) {
	t.Helper()
	run(t, NATS(natsbed.New(t)), command, false, append(slices.Clone(common),
		scenario{"lost lease", lostLease, shortLock},
		scenario{"slow handler", slowHandler, shortLock},
		scenario{"refusal", refusal, longLock},
	))
}

// Middleware runs the table on a program that keeps its own client of a broker.
// It leaves out the scenarios that are named.
func Middleware(t *testing.T, broker Broker, command func() *exec.Cmd, without ...string) {
	t.Helper()
	scenarios := append(slices.Clone(common),
		scenario{"faithful replay", faithfulReplay, longLock},
		scenario{"report and dead letter", reportAndDeadLetter, shortLock},
		scenario{"shutdown in an outage", shutdownInAnOutage, shortLock},
		scenario{"refusal", refusal, shortLock},
	)
	if broker.locksExpire {
		scenarios = append(scenarios, scenario{"slow handler", slowHandler, shortLock})
	}
	run(t, broker, command, true, slices.DeleteFunc(scenarios, func(s scenario) bool { return slices.Contains(without, s.name) }))
}

// NATSOutage checks that middleware outlasts a restart of its server, and ends if its consumer is deleted.
// It is apart from the table, whose scenarios share a server.
func NATSOutage(t *testing.T, command func() *exec.Cmd) {
	t.Helper()
	bed := natsbed.New(t)
	run(t, NATS(bed), command, true, []scenario{{"server restart", func(t *testing.T, r *trial) {
		p := r.start()
		r.answer(p, r.send(1), "ok")
		gatewaybed.Await(t, "the acknowledgement", func() bool { return r.queue.Empty(t) }, func(empty bool) bool { return empty })
		bed.Restart(t)
		r.answer(p, r.send(2), "ok")

		stream, consumer, _ := strings.Cut(r.queue.Route().Source, "/")
		require.NoError(t, bed.JetStream().DeleteConsumer(t.Context(), stream, consumer))
		require.False(t, p.awaitExit(), "the program ended cleanly")
	}, longLock}})
}

// run starts one gateway, with a route for each scenario. On each route an order needs
// an order_id, which is its ordering key. A failure gets two inline retries and is then dead.
func run(t *testing.T, broker Broker, command func() *exec.Cmd, middleware bool, scenarios []scenario) {
	type object = map[string]any
	trials, routes := make([]*trial, len(scenarios)), object{}
	for i, s := range scenarios {
		brokerLock := longLock
		if middleware {
			brokerLock = s.lock
		}
		queue := broker.newQueue(t, brokerLock)
		trials[i] = &trial{broker: broker, queue: queue, route: queue.Route().Name, command: command, middleware: middleware, lock: s.lock}
		route := object{
			"broker": "main", "source": queue.Route().Source, "confirms": true, "fan_out": "allow",
			"schema":   object{"json": "order.json"},
			"retry":    object{"inline": []string{"10ms", "10ms"}, "delayed": []string{}},
			"ordering": object{"mode": "hold", "key": "payload.order_id"},
		}
		if deadLetters := queue.Route().DeadLetters; deadLetters != "" {
			route["dead_letters"] = deadLetters
		}
		routes[trials[i].route] = route
	}
	settings := broker.harness.Settings()
	settings["driver"] = broker.harness.Driver().Name
	config, err := json.Marshal(object{
		"brokers": object{"main": settings}, "routes": routes, "sweep": "250ms",
		"auth": object{"tokens": []object{{"name": "tester", "token": sdkbed.Token, "role": "admin"}}},
	})
	require.NoError(t, err)
	gateway := gatewaybed.Start(t, gatewaybed.Options{
		Config: string(config), Token: sdkbed.Token, Files: map[string]string{"order.json": `{"required": ["order_id"]}`},
	})
	for i, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := trials[i]
			r.t, r.gateway, r.link = t, gateway, testbed.NewProxy(t, gateway.GRPCAddr)
			gateway.AwaitHealth(t, r.route, dlqv1.HealthState_HEALTH_STATE_OK)
			s.run(t, r)
		})
	}
}
