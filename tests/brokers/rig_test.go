package brokers_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	orders      = "orders"
	orderSchema = `{"type": "object", "required": ["amount"]}`

	rejected = dlqv1.Reason_REASON_REJECTED
	timeout  = dlqv1.Reason_REASON_TIMEOUT
	healthy  = dlqv1.HealthState_HEALTH_STATE_OK
)

// keys is a mapping of a configuration file.
type keys = map[string]any

// gateway is a running gateway whose routes are by default on the broker "main".
type gateway struct{ *gatewaybed.Gateway }

func brokerKeys(bed drivertest.Harness) keys {
	settings := bed.Settings()
	settings["driver"] = bed.Driver().Name
	return settings
}

func routeKeys(q drivertest.Queue, extra keys) keys {
	route := keys{"source": q.Route().Source}
	if q.Route().DeadLetters != "" {
		route["dead_letters"] = q.Route().DeadLetters
	}
	maps.Copy(route, extra)
	return route
}

func launch(t *testing.T, brokers, routes keys) gateway {
	t.Helper()
	config, err := yaml.Marshal(keys{"brokers": brokers, "routes": routes, "defaults": keys{"broker": "main"}, "lease": "2s"})
	require.NoError(t, err)
	return gateway{gatewaybed.Start(t, gatewaybed.Options{Config: string(config), Files: map[string]string{"order.json": orderSchema}})}
}

// serve returns once every route is capturing.
func serve(t *testing.T, brokers, routes keys) gateway {
	t.Helper()
	g := launch(t, brokers, routes)
	for name := range routes {
		g.AwaitHealth(t, name, healthy)
	}
	return g
}

// serveQueue runs a gateway whose one route, "orders", is for a new queue.
func serveQueue(t *testing.T, bed drivertest.Harness, extra keys) (gateway, drivertest.Queue) {
	t.Helper()
	q := bed.NewQueue(t)
	return serve(t, keys{"main": brokerKeys(bed)}, keys{orders: routeKeys(q, extra)}), q
}

func (g gateway) report(t *testing.T, m *dlqv1.Message, reason dlqv1.Reason) *dlqv1.Verdict {
	t.Helper()
	response, err := g.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{Route: orders, Message: m, Reason: reason})
	require.NoError(t, err)
	return response.GetVerdict()
}

// awaitDead waits until a route has n letters, all dead, and returns them.
func (g gateway) awaitDead(t *testing.T, route string, n int) []*dlqv1.Letter {
	t.Helper()
	g.AwaitCounts(t, route, &dlqv1.Counts{Received: int64(n), Dead: int64(n)})
	return g.AllLetters(t, route, nil)
}

func (g gateway) replayAll(t *testing.T, route string) *dlqv1.Replay {
	t.Helper()
	return g.RunReplay(t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{All: true}})
}

// entityOf names the queue, topic or stream of a source.
func entityOf(q drivertest.Queue) string {
	name, _, _ := strings.Cut(q.Route().Source, "/")
	return name
}

// addressOf is where a producer sends to reach a source.
func addressOf(q drivertest.Queue) string {
	if stream, ok := q.(*natsbed.Queue); ok {
		return stream.Subject
	}
	return entityOf(q)
}

// order returns a valid message with these header names and values.
func order(n int, headers ...string) *dlqv1.Message {
	m := &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: fmt.Sprint("e-", n)}, Body: &dlqv1.Message_Text{Text: fmt.Sprintf(`{"amount":%d}`, n)}}
	for i := 0; i < len(headers); i += 2 {
		m.Headers = append(m.Headers, envelope.NewHeader(headers[i], []byte(headers[i+1])))
	}
	return m
}

func numbered(n int) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, n)
	for i := range messages {
		messages[i] = order(i)
	}
	return messages
}

func each[From, To any](list []From, get func(From) To) []To {
	var got []To
	for _, item := range list {
		got = append(got, get(item))
	}
	return got
}

func bodyOf(m *dlqv1.Message) string { return string(envelope.Body(m)) }

func bodies(messages []*dlqv1.Message) []string { return each(messages, bodyOf) }

func messagesOf(letters []*dlqv1.Letter) []*dlqv1.Message {
	return each(letters, (*dlqv1.Letter).GetMessage)
}

func kinds(letter *dlqv1.Letter) []string {
	return each(letter.GetHistory(), func(e *dlqv1.Event) string { return strings.TrimPrefix(e.GetKind().String(), "EVENT_KIND_") })
}

func requireSame(t *testing.T, want, got any) {
	t.Helper()
	require.Empty(t, cmp.Diff(want, got, protocmp.Transform()))
}
