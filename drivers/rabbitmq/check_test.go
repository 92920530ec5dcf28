package rabbitmq_test

import (
	"maps"
	"slices"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
)

// findings returns each finding as "severity code".
func (f *fixture) findings(route drivers.Route) (found []string) {
	for _, finding := range f.broker.Check(f.ctx, route) {
		assert.NotEmpty(f, finding.GetFix())
		severity := strings.ToLower(strings.TrimPrefix(finding.GetSeverity().String(), "SEVERITY_"))
		found = append(found, severity+" "+finding.GetCode())
	}
	return found
}

func safeSource(changes amqp.Table) amqp.Table {
	arguments := amqp.Table{"x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish"}
	maps.Copy(arguments, changes)
	return arguments
}

// listen attaches an application's consumer to a queue, until the test ends.
func (f *fixture) listen(queue string) {
	channel := f.bed.Channel(f)
	f.Cleanup(func() { _ = channel.Close() })
	_, err := channel.Consume(queue, "", false, false, false, false, nil)
	require.NoError(f, err)
}

func checkFindings(f *fixture) {
	for name, c := range map[string]struct {
		source, deadLetters amqp.Table
		change              func(*drivers.Route)
		want                []string
	}{
		"safe":    {source: safeSource(nil)},
		"classic": {want: []string{"warning at-most-once-dead-lettering", "warning unlimited-deliveries"}},
		"careless source": {
			source: safeSource(amqp.Table{"x-overflow": "drop-head", "x-max-length": 5, "x-consumer-timeout": 60000, "x-delivery-limit": -1}),
			want:   []string{"warning at-most-once-dead-lettering", "warning unlimited-deliveries", "warning short-lock", "warning replay-evicts"},
		},
		"default quorum DLQ": {source: safeSource(nil), deadLetters: amqp.Table{"x-queue-type": "quorum"}, want: []string{"danger dead-letters-delivery-limit"}},
		"limit lifted by a policy": {source: safeSource(nil), deadLetters: amqp.Table{"x-queue-type": "quorum"}, change: func(r *drivers.Route) {
			f.bed.Put(f, "policies/%2F/"+r.Name, map[string]any{"pattern": "^" + r.DeadLetters, "definition": map[string]any{"delivery-limit": -1}})
		}},
		"lossy DLQ": {
			source: safeSource(nil), deadLetters: amqp.Table{"x-message-ttl": 1000, "x-max-length": 5, "x-expires": 600000},
			want: []string{"danger dead-letters-not-durable", "danger dead-letters-size-limit", "danger dead-letters-expire"},
		},
		"DLQ outlasts its source": {
			source: safeSource(amqp.Table{"x-message-ttl": 1000}), deadLetters: amqp.Table{"x-message-ttl": 2000}, want: []string{"warning dead-letters-expire"},
		},
		"stream":           {source: safeSource(nil), deadLetters: amqp.Table{"x-queue-type": "stream"}, want: []string{"danger dead-letters-in-stream"}},
		"missing exchange": {source: safeSource(amqp.Table{"x-dead-letter-exchange": "gone"}), want: []string{"danger dead-letters-unroutable"}},
		"exchange that knows only the producer's key": {
			source: safeSource(amqp.Table{"x-dead-letter-exchange": "narrow"}),
			change: func(r *drivers.Route) { f.bed.Bind(f, r.DeadLetters, "narrow", "topic", "orders.*") }, want: []string{"warning replay-unroutable"},
		},
		"replay_to with no exchange": {source: safeSource(nil), change: func(r *drivers.Route) {
			r.ReplayTo = r.Source + ".bare"
			f.bed.Declare(f, r.ReplayTo, nil)
		}, want: []string{"danger replay-unroutable"}},
		"exchange that takes any key": {
			source: safeSource(amqp.Table{"x-dead-letter-exchange": "wide"}), change: func(r *drivers.Route) { f.bed.Bind(f, r.DeadLetters, "wide", "topic", "#") },
		},
		"no exchange": {source: safeSource(nil), change: func(r *drivers.Route) {
			r.Source += ".bare"
			f.bed.Declare(f, r.Source, amqp.Table{"x-queue-type": "quorum"})
		}, want: []string{"danger no-dead-letter-exchange"}},
		"not drained": {source: safeSource(nil), change: func(r *drivers.Route) { r.DeadLetters = "" }, want: []string{"warning dead-letters-not-drained"}},
		"wrong DLQ": {
			source: safeSource(nil), change: func(r *drivers.Route) { r.DeadLetters = "typo" }, want: []string{"danger dead-letters-not-found", "warning dead-letters-elsewhere"},
		},
		"missing queues": {
			change: func(r *drivers.Route) { r.Source, r.ReplayTo = "typo", "another/typo" },
			want:   []string{"danger source-not-found", "danger replay-to-not-found"},
		},
	} {
		route := f.bed.NewQueueWith(f, c.source, c.deadLetters).Route()
		if c.change != nil {
			c.change(&route)
		}
		assert.Equal(f, c.want, f.findings(route), name)
	}
}

func checkWithoutManagement(f *fixture) {
	route := f.bed.NewQueueWith(f, nil, nil).Route()
	for want, management := range map[string]string{
		"no `management` key": "",
		"401":                 strings.Replace(f.bed.ManagementURL(), ":guest", ":wr0ng", 1),
	} {
		f.broker = f.open(map[string]any{"url": f.bed.URL(), "management": management})
		assert.Equal(f, []string{"unknown settings-unreadable"}, f.findings(route))
		_, err := f.broker.Discover(f.ctx)
		require.ErrorContains(f, err, want)
		assert.NotContains(f, err.Error(), "wr0ng")
	}
}

func checkTellsReplicasFromOtherConsumers(f *fixture) {
	route := f.bed.NewQueue(f).Route()
	f.drain(route)
	assert.Empty(f, f.findings(route), "its own consumer")

	// The management API learns of consumers a little late.
	settles := func(want ...string) {
		require.Eventually(f, func() bool {
			found := f.findings(route)
			assert.Subset(f, append([]string{"unknown dead-letters-have-consumers"}, want...), found)
			return slices.Equal(found, want)
		}, patience, 200*time.Millisecond)
	}
	f.broker = f.open(map[string]any{"url": f.bed.URL()})
	assert.Equal(f, []string{"unknown dead-letters-have-consumers", "unknown settings-unreadable"}, f.findings(route))
	f.broker = f.open(map[string]any{
		"url":        f.user("checker", "management", `^amq\.default$`, `\.dlq$`),
		"management": strings.Replace(f.bed.ManagementURL(), "guest:guest@", "", 1),
	})
	settles()
	f.listen(route.DeadLetters)
	settles("danger dead-letters-have-consumers")
}

func discover(f *fixture) {
	to := func(queue string) amqp.Table {
		return amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue}
	}
	delayTo := func(queue string) amqp.Table {
		arguments := to(queue)
		arguments["x-message-ttl"] = 5000
		return arguments
	}
	for name, arguments := range map[string]amqp.Table{
		"d.plain": nil, "d.shared": nil, "d.direct": to("d.shared"), "d.fanned": {"x-dead-letter-exchange": "d.fan"}, "d.by-policy": nil,
		"d.looping": to("d.wait"), "d.wait": delayTo("d.looping"), "d.transit": nil, "d.transit_error": nil,
		// Live queues behind delay queues: one is read, the others' consumers are down.
		"d.orders": nil, "d.orders.delay": delayTo("d.orders"), "d.error-mail": nil, "d.error-mail.delay": delayTo("d.error-mail"),
		"d.jobs": nil, "d.scheduled": to("d.jobs"),
		// Overflow into a queue that has producers of its own.
		"d.fast": to("d.slow"), "d.slow": nil,
		"d.idle": delayTo("d.idle.dlq"), "d.idle.dlq": nil, "d.handled": to("d.handled.dlq"), "d.handled.dlq": nil,
	} {
		f.bed.Declare(f, name, arguments)
	}
	f.bed.Bind(f, "d.shared", "d.fan", "fanout", "")
	f.bed.Put(f, "policies/%2F/d", map[string]any{"pattern": `^d\.by-policy$`, "definition": map[string]any{"dead-letter-exchange": "d.fan"}})
	f.bed.Bind(f, "d.slow", "d.events", "topic", "#")
	for _, queue := range []string{"d.direct", "d.fanned", "d.by-policy", "d.orders", "d.fast", "d.handled.dlq"} {
		f.listen(queue)
	}
	f.drain(drivers.Route{Source: "d.direct", DeadLetters: "d.shared"})

	routes, err := f.broker.Discover(f.ctx)
	require.NoError(f, err)
	got := map[string]string{}
	for _, route := range routes {
		if strings.HasPrefix(route.Source, "d.") {
			got[route.Source] = route.DeadLetters
		}
	}
	assert.Equal(f, map[string]string{
		"d.plain": "", "d.direct": "d.shared", "d.fanned": "d.shared", "d.by-policy": "d.shared", "d.looping": "", "d.transit": "d.transit_error",
		"d.orders": "", "d.error-mail": "", "d.jobs": "", "d.scheduled": "", "d.fast": "", "d.slow": "",
		"d.idle": "d.idle.dlq", "d.handled": "", "d.handled.dlq": "",
	}, got)
}
