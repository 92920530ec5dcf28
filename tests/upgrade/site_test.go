// Package upgrade_test checks that today's binary serves the stores and exports of
// earlier releases, which are kept under testdata.
package upgrade_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	storeFixture  = "testdata/v1/dlq.db.gz"
	exportFixture = "testdata/v1/letters.jsonl"

	orders   = "orders"
	payments = "payments"
)

// Every period is either endless or over at once, so a fixture's age makes no
// difference. Payments stays paused, which keeps its retry waiting.
const config = `store: sqlite:dlq.db
lease: 2s
sweep: 100ms
brokers: {main: {driver: nats, url: %q}}
defaults: {broker: main, retention: {dead: forever, closed: forever}, idempotency_window: 1ms}
routes:
  orders: {source: ORDERS/billing}
  payments:
    source: PAYMENTS/billing
    confirms: true
    confirm_timeout: 1ms
    ordering: {mode: hold}
    fan_out: allow
    retry: {delayed: [1ms]}
`

// site is a gateway with a new NATS server, whose streams always have the same names.
type site struct {
	*gatewaybed.Gateway
	t     *testing.T
	nats  *natsbed.Bed
	queue *natsbed.Queue
}

// start serves the store in dir, or a new one if there is none. Its queue is that of orders.
func start(t *testing.T, dir string) *site {
	t.Helper()
	s := &site{t: t, nats: natsbed.New(t)}
	s.queue = s.source(orders)
	s.source(payments)
	s.Gateway = gatewaybed.Start(t, gatewaybed.Options{Config: fmt.Sprintf(config, s.nats.Settings()["url"]), Dir: dir})
	s.AwaitHealth(t, orders, dlqv1.HealthState_HEALTH_STATE_OK)
	return s
}

func (s *site) source(route string) *natsbed.Queue {
	subject := route + ".created"
	queue := s.nats.NewSource(s.t, natsbed.Spec{Stream: func(c *jetstream.StreamConfig) {
		c.Name, c.Subjects, c.Duplicates = strings.ToUpper(route), []string{subject}, 100*time.Millisecond
	}})
	queue.Subject = subject
	return queue
}

func (s *site) cli(args ...string) string {
	s.t.Helper()
	cmd := exec.Command(gatewaybed.Binary(s.t), args...)
	var problems strings.Builder
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "DLQ_SERVER="+s.URL), &problems
	output, err := cmd.Output()
	require.NoError(s.t, err, "dlq %v: %s", args, &problems)
	return string(output)
}

func (s *site) pause(route string) {
	s.t.Helper()
	_, err := s.Routes.PauseRoute(s.t.Context(), &dlqv1.PauseRouteRequest{Route: route})
	require.NoError(s.t, err)
}

// report returns the id of the failure's letter.
func (s *site) report(request *dlqv1.ReportFailureRequest) string {
	s.t.Helper()
	response, err := s.Messages.ReportFailure(s.t.Context(), request)
	require.NoError(s.t, err)
	return response.GetVerdict().GetLetterId()
}

func replayOf(route string, ids ...string) *dlqv1.CreateReplayRequest {
	return &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{Ids: ids}}
}

// binaryFailure is a report that text cannot hold. The fixtures have it as it is.
func binaryFailure() *dlqv1.ReportFailureRequest {
	return &dlqv1.ReportFailureRequest{
		Route: orders, Reason: dlqv1.Reason_REASON_MISSING_ENTITY, RequestId: "report-1",
		Error: &dlqv1.Error{Type: "NoDiscount", Message: "discount 17 is gone", Stack: "at price\nat main"},
		Message: &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: "binary"}, ContentType: "application/octet-stream",
			Body: &dlqv1.Message_Data{Data: []byte("\x00\xff\xfe\r\n")},
			Headers: []*dlqv1.Header{
				{Name: "signature", Value: &dlqv1.Header_Data{Data: []byte("\xff\x00\x80")}},
				{Name: "signature", Value: &dlqv1.Header_Text{Text: "zürich"}},
			},
		},
	}
}
