package platform_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	notFound = dlqv1.HealthState_HEALTH_STATE_NOT_FOUND
	paused   = dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED
)

func (s *site) awaitRoute(route, what string, done func(*dlqv1.Route) bool) *dlqv1.Route {
	s.t.Helper()
	return gatewaybed.Await(s.t, what, func() *dlqv1.Route { return s.Route(s.t, route) }, done)
}

func (s *site) awaitAlert(kind dlqv1.AlertKind, summary string) {
	s.t.Helper()
	gatewaybed.Await(s.t, fmt.Sprintf("an alert %v with %q", kind, summary), func() []*dlqv1.Alert { return s.alerts("") }, func(alerts []*dlqv1.Alert) bool {
		return slices.ContainsFunc(alerts, func(a *dlqv1.Alert) bool { return a.GetKind() == kind && strings.Contains(a.GetSummary(), summary) })
	})
}

func TestMistypedNameIsNotFoundRatherThanBrokerDown(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {source: {broker: main, source: ODRERS/billing}, queue: {source: @orders, dead_letters: ODRERS_DLQ}}")
	for _, route := range []string{"source", "queue"} {
		s.AwaitHealth(t, route, notFound)
		require.Contains(t, s.Route(t, route).GetHealth().GetMessage(), "ODRERS")
	}
}

func TestVanishedSourceShowsUntilItIsBack(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders, alerts: {stalled: 100ms}}}")
	s.AwaitHealth(t, "orders", healthy)
	queue := s.queues["orders"]
	require.NoError(t, s.nats.JetStream().DeleteStream(t.Context(), queue.Stream.CachedInfo().Config.Name))
	s.AwaitHealth(t, "orders", notFound)
	s.awaitAlert(dlqv1.AlertKind_ALERT_KIND_CAPTURE_STALLED, "does not exist")

	stream := must(s.nats.JetStream().CreateStream(t.Context(), queue.Stream.CachedInfo().Config))(t)
	must(stream.CreateConsumer(t.Context(), queue.Consumer.CachedInfo().Config))(t)
	s.AwaitHealth(t, "orders", healthy)
	s.awaitAlerts(0)
}

func TestHungBucketShowsWithItsBacklog(t *testing.T) {
	t.Parallel()
	hang := make(chan struct{})
	answer := sync.OnceFunc(func() { close(hang) })
	bucket := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-hang
	}))
	t.Cleanup(bucket.Close)
	t.Cleanup(answer)
	s := newBroker(t).start(t, gatewaybed.Options{
		Env: []string{"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test"},
		Config: fmt.Sprintf("routes: {orders: {source: @orders, alerts: {stalled: 100ms}, capture: {threshold: 1, bucket: %q}}}",
			"s3://bodies?region=us-east-1&use_path_style=true&endpoint="+bucket.URL),
	})
	s.AwaitHealth(t, "orders", healthy)
	s.exhaust("orders", "one", "two", "three")

	s.AwaitHealth(t, "orders", dlqv1.HealthState_HEALTH_STATE_STALLED)
	s.awaitAlert(dlqv1.AlertKind_ALERT_KIND_CAPTURE_STALLED, "3 wait on the broker")
	require.EqualValues(t, 3, s.Route(t, "orders").GetBacklog())
	_, metrics := s.REST(http.MethodGet, "/metrics", "")
	require.Contains(t, metrics, `dlq_broker_backlog{owner="",route="orders"} 3`)
	require.Contains(t, metrics, `dlq_capture_stalled{owner="",route="orders"} 1`)
	require.Regexp(t, `On the broker\W+3`, s.cli("routes", "show", "orders"))

	answer()
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 3, Dead: 3})
	s.AwaitHealth(t, "orders", healthy)
	s.awaitRoute("orders", "an empty backlog", func(r *dlqv1.Route) bool { return r.Backlog != nil && r.GetBacklog() == 0 })
}

func TestDangersShowWithoutAnyoneRunningCheck(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	b.queues["orders"] = b.nats.NewSource(t, natsbed.Spec{Stream: func(c *jetstream.StreamConfig) { c.Retention = jetstream.InterestPolicy }})
	s := b.start(t, gatewaybed.Options{Config: "routes: {orders: {source: @orders}}"})
	route := s.awaitRoute("orders", "a danger", func(r *dlqv1.Route) bool { return len(r.GetHealth().GetDangers()) > 0 })
	danger := route.GetHealth().GetDangers()[0]
	require.Equal(t, dlqv1.Severity_SEVERITY_DANGER, danger.GetSeverity())
	require.Contains(t, s.cli("routes"), "danger")
	require.Contains(t, s.cli("routes", "show", "orders"), danger.GetCode())

	config := b.queues["orders"].Stream.CachedInfo().Config
	config.Retention = jetstream.LimitsPolicy
	must(b.nats.JetStream().UpdateStream(t.Context(), config))(t)
	s.awaitRoute("orders", "the danger to clear", func(r *dlqv1.Route) bool { return len(r.GetHealth().GetDangers()) == 0 })
}

func TestNewKindOfFailureAlertsByDefaultUntilItsLettersAreDealtWith(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}, quiet: {source: @quiet, alerts: {new_group: off, age: off}}}")
	s.reject("quiet", "{}")
	first := s.reject("orders", "1", "2")[0]
	alert := s.awaitAlerts(1)[0]
	require.Equal(t, []any{dlqv1.AlertKind_ALERT_KIND_NEW_GROUP, "orders"}, []any{alert.GetKind(), alert.GetRoute()})

	// The alert for a second group shows that the first was looked at after the discard.
	s.discard("orders", &dlqv1.Filter{Ids: []string{first}})
	s.report("orders", &dlqv1.Failure{Message: s.message("orders", "3"), Reason: rejected, Error: &dlqv1.Error{Type: "Other"}})
	require.Equal(t, alert.GetId(), s.awaitAlerts(2)[0].GetId())

	require.Len(t, s.replayed("orders"), 2)
	s.awaitAlerts(0)
}

func TestFailuresAreKeptWhileCaptureIsNotRunning(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"paused":  "routes: {orders: {source: @orders, capture: {paused: true}}}",
		"no room": "min_free_disk: 1000000GiB\nroutes: {orders: {source: @orders}}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, config)
			s.awaitOutput("dead letters stay with the broker")
			s.exhaust("orders", "failed meanwhile")

			s.WriteFile("dlq.yaml", s.expand(t, "routes: {orders: {source: @orders}}"))
			s.Restart()
			s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 1, Dead: 1})
			require.Equal(t, []string{"failed meanwhile"}, s.replayed("orders"))
		})
	}
}

func TestPausedRouteSaysWhenItsFailuresAreNotKept(t *testing.T) {
	t.Parallel()
	b := &broker{queues: map[string]*natsbed.Queue{}, nats: natsbed.New(t, func(o *server.Options) {
		require.NoError(t, o.ProcessConfigString(`
			accounts: {APP: {jetstream: {max_streams: 2}, users: [{user: app, password: app}]}}
			no_auth_user: app`))
	})}
	must(b.nats.JetStream().CreateStream(t.Context(), jetstream.StreamConfig{Name: "FILLER"}))(t)
	s := b.start(t, gatewaybed.Options{Config: "routes: {orders: {source: @orders, capture: {paused: true}}}"})
	s.awaitOutput("may not be keeping new dead letters")
	require.NotEqual(t, paused, s.Route(t, "orders").GetHealth().GetState())
	require.NotContains(t, s.Output(), "stay with the broker")

	require.NoError(t, b.nats.JetStream().DeleteStream(t.Context(), "FILLER"))
	s.AwaitHealth(t, "orders", paused)
	s.awaitOutput("stay with the broker")
	s.exhaust("orders", "kept")
	s.awaitRoute("orders", "a backlog of one", func(r *dlqv1.Route) bool { return r.GetBacklog() == 1 })
}

func TestCommandsSayWhyTheGatewayPausedARoute(t *testing.T) {
	t.Parallel()
	const routes = "routes: {orders: {source: @orders}}"
	s := start(t, routes)
	s.cli("backup", "copy.db", "--config", "dlq.yaml")
	s.WriteFile("dlq.yaml", s.expand(t, "store: sqlite:copy.db\n"+routes))
	s.Restart()
	require.Regexp(t, `Paused because.*restored copy`, s.cli("routes", "show", "orders"))
	s.cli("routes", "resume", "orders")
	require.NotContains(t, s.cli("routes", "show", "orders"), "restored copy")
}
