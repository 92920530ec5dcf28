// Package routetest gives the tests of a package real routes: a SQLite store, the
// NATS driver and a NATS server, all inside the test binary.
package routetest

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// Bed is a store and a broker. They close when the test ends.
type Bed struct {
	NATS   *natsbed.Bed
	Store  *store.Store
	Intake *intake.Intake
	Routes *catalog.Current
	Log    *slog.Logger

	t    testing.TB
	dir  string
	link drivers.Broker
}

// New returns a bed with no routes.
func New(t testing.TB) *Bed {
	t.Helper()
	b := &Bed{NATS: natsbed.New(t), Routes: &catalog.Current{}, Log: slog.New(slog.NewTextHandler(t.Output(), nil)), t: t, dir: t.TempDir()}
	settings := b.parse("")
	var err error
	b.Store, err = store.Open(t.Context(), store.Options{URL: settings.Store, Lease: settings.Lease})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Store.Close()) })
	b.link, err = b.NATS.Driver().Open(settings.Brokers["main"].Config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.link.Close()) })
	b.Intake = intake.New(b.Store, intake.Hooks{Due: func(int64) {}, Failed: func(string, dlqv1.Reason) {}})
	return b
}

func (b *Bed) parse(routes string) *config.Config {
	text := fmt.Sprintf("brokers: {main: {driver: nats, url: %q, ack_wait: 2s}}\ndefaults: {broker: main}\nroutes: {%s}", b.NATS.Settings()["url"], routes)
	settings, err := config.Parse([]byte(text), "dlq.yaml", b.dir)
	require.NoError(b.t, err)
	return settings
}

// Configure puts routes in force. They are written as the inside of a YAML flow mapping.
func (b *Bed) Configure(format string, args ...any) *catalog.Table {
	b.t.Helper()
	var routes []*catalog.Route
	for _, settings := range b.parse(fmt.Sprintf(format, args...)).Routes {
		inspector, err := payload.Compile(settings)
		require.NoError(b.t, err)
		queue, err := b.link.DeadLetterQueue(settings.Route)
		require.NoError(b.t, err)
		routes = append(routes, &catalog.Route{Route: settings, Inspector: inspector, Driver: "nats", Link: b.link, Queue: queue})
	}
	table, err := catalog.NewTable(b.t.Context(), b.Store, routes, []drivers.Driver{b.NATS.Driver()}, func(string) []config.Webhook { return nil })
	require.NoError(b.t, err)
	b.Routes.Store(table)
	return table
}

// Received returns how many letters a route has ever had.
func (b *Bed) Received(route string) int {
	b.t.Helper()
	row, err := b.Store.Route(b.t.Context(), b.Routes.Load().Named(route).ID)
	require.NoError(b.t, err)
	return int(row.Received)
}

// AwaitReceived waits until a route has had exactly n letters.
func (b *Bed) AwaitReceived(route string, n int) {
	b.t.Helper()
	gatewaybed.Await(b.t, fmt.Sprintf("%d letters on %s", n, route), func() int { return b.Received(route) }, func(got int) bool { return got == n })
}

// StallStore makes every write wait, until resume is called or the test ends.
func (b *Bed) StallStore() (resume func()) {
	stalled, end, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		ended <- b.Store.Write(context.Background(), b.Routes.Load().Housekeeping, func(*store.Tx) error {
			close(stalled)
			<-end
			return nil
		})
	}()
	<-stalled
	resume = sync.OnceFunc(func() {
		close(end)
		require.NoError(b.t, <-ended)
	})
	b.t.Cleanup(resume)
	return resume
}

// Messages returns n messages with this body.
func Messages(n int, body string) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, n)
	for i := range messages {
		messages[i] = &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}}
	}
	return messages
}
