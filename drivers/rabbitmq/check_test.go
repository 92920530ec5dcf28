package rabbitmq_test

import (
	"maps"
	"strings"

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

func (f *fixture) bind(queue, exchange, kind, key string) {
	channel := f.bed.Channel(f)
	defer channel.Close()
	require.NoError(f, channel.ExchangeDeclare(exchange, kind, true, false, false, false, nil))
	require.NoError(f, channel.QueueBind(queue, key, exchange, false, nil))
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
			change: func(r *drivers.Route) { f.bind(r.DeadLetters, "narrow", "topic", "orders.*") }, want: []string{"danger replay-unroutable"},
		},
		"exchange that takes any key": {
			source: safeSource(amqp.Table{"x-dead-letter-exchange": "wide"}), change: func(r *drivers.Route) { f.bind(r.DeadLetters, "wide", "topic", "#") },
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

func discover(f *fixture) {
	to := func(queue string) amqp.Table {
		return amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue}
	}
	wait := to("d.looping")
	wait["x-message-ttl"] = 5000
	for name, arguments := range map[string]amqp.Table{
		"d.plain": nil, "d.shared": nil, "d.direct": to("d.shared"), "d.fanned": {"x-dead-letter-exchange": "d.fan"}, "d.by-policy": nil,
		"d.looping": to("d.wait"), "d.wait": wait, "d.transit": nil, "d.transit_error": nil,
	} {
		f.bed.Declare(f, name, arguments)
	}
	f.bind("d.shared", "d.fan", "fanout", "")
	f.bed.Put(f, "policies/%2F/d", map[string]any{"pattern": `^d\.by-policy$`, "definition": map[string]any{"dead-letter-exchange": "d.fan"}})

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
	}, got)
}
