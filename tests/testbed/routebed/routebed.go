// Package routebed runs the real gateway with one route on a real NATS server, and
// plays that route's consumer.
package routebed

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// Route is the name of the route.
const Route = "orders"

// OrderSchema is the route key for a schema that requires order_id and currency.
const OrderSchema = "schema: {json: order.schema.json}"

const orderSchema = `{"type": "object", "required": ["order_id", "currency"], "properties": {"order_id": {"type": "integer"}}}`

// Options say how a bed differs from the usual one.
type Options struct {
	// Policy is route keys, as the inside of a YAML flow mapping.
	Policy string
	// Routes is more entries of the configuration's routes, in the same form.
	Routes string
	// Store is the store's URL. The default is SQLite.
	Store string
	// Files are written beside the configuration.
	Files map[string]string
	// NATS is a server to use, and Queue a source on it. The defaults are a new
	// server and a work queue.
	NATS  *natsbed.Bed
	Queue *natsbed.Queue
	// BrokerURL is how the gateway reaches NATS, if not directly.
	BrokerURL string
}

// Bed is a gateway whose route reads Queue.
type Bed struct {
	*gatewaybed.Gateway
	NATS  *natsbed.Bed
	Queue *Source

	t *testing.T
}

// Main runs a package's tests. They mostly wait, so unless -parallel says
// otherwise, more run at once than a small machine has cores.
func Main(m *testing.M) {
	if err := flag.Set("test.parallel", "6"); err != nil {
		panic(err)
	}
	m.Run()
}

// New starts a bed with these route keys.
func New(t *testing.T, policy string) *Bed {
	t.Helper()
	return Start(t, Options{Policy: policy})
}

// Start returns a bed once its route is healthy.
func Start(t *testing.T, o Options) *Bed {
	t.Helper()
	if o.NATS == nil {
		o.NATS = natsbed.New(t)
	}
	if o.Queue == nil {
		o.Queue = WorkQueue(t, o.NATS, time.Minute)
	}
	files := map[string]string{"order.schema.json": orderSchema}
	maps.Copy(files, o.Files)
	config := fmt.Sprintf(`store: %q
sweep: 100ms
lease: 3s
brokers: {main: {driver: nats, url: %q}}
defaults: {broker: main}
routes: {%s: {source: %s, %s}, %s}
`, cmp.Or(o.Store, "sqlite:dlq.db"), cmp.Or(o.BrokerURL, o.NATS.URL()), Route, o.Queue.Route().Source, o.Policy, o.Routes)
	b := &Bed{
		Gateway: gatewaybed.Start(t, gatewaybed.Options{Config: config, Files: files}),
		NATS:    o.NATS, Queue: Read(t, o.Queue), t: t,
	}
	b.AwaitHealth(t, Route, dlqv1.HealthState_HEALTH_STATE_OK)
	return b
}

// WorkQueue creates a source that does not fan out.
func WorkQueue(t *testing.T, server *natsbed.Bed, ackWait time.Duration) *natsbed.Queue {
	t.Helper()
	return server.NewSource(t, natsbed.Spec{
		Stream:   func(c *jetstream.StreamConfig) { c.Retention = jetstream.WorkQueuePolicy },
		Consumer: func(c *jetstream.ConsumerConfig) { c.AckWait, c.MaxDeliver = ackWait, -1 },
	})
}

// Text returns a message with an id and a body.
func Text(id, body string) *dlqv1.Message {
	return &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: id}, Body: &dlqv1.Message_Text{Text: body}}
}

// Orders returns n valid messages, whose ids start with a prefix.
func Orders(prefix string, n int) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, n)
	for i := range messages {
		messages[i] = Text(fmt.Sprintf("%s-%d", prefix, i), fmt.Sprintf(`{"order_id":%d,"currency":"EUR"}`, i))
	}
	return messages
}

// Everything is a replay of every letter that can be sent.
func Everything() *dlqv1.CreateReplayRequest {
	return &dlqv1.CreateReplayRequest{Route: Route, Filter: &dlqv1.Filter{All: true}}
}

// Only is a replay of some letters.
func Only(ids ...string) *dlqv1.CreateReplayRequest {
	return &dlqv1.CreateReplayRequest{Route: Route, Filter: &dlqv1.Filter{Ids: ids}}
}

// Skips returns a replay's skipped letters by cause.
func Skips(replay *dlqv1.Replay) map[dlqv1.Skip]int64 {
	skips := map[dlqv1.Skip]int64{}
	for _, skip := range replay.GetSkips() {
		skips[skip.GetCause()] = skip.GetCount()
	}
	return skips
}

// Discard discards a letter, and says whether its state allowed that.
func (b *Bed) Discard(id string) bool {
	b.t.Helper()
	response, err := b.Letters.DiscardLetters(b.t.Context(), &dlqv1.DiscardLettersRequest{Route: Route, Filter: Only(id).GetFilter()})
	require.NoError(b.t, err)
	return response.GetCount() == 1
}

// Expect waits until the route has exactly these counts.
func (b *Bed) Expect(counts *dlqv1.Counts) {
	b.t.Helper()
	b.AwaitCounts(b.t, Route, counts)
}
