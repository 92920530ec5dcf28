package platform_test

import (
	"database/sql"
	"path/filepath"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	_ "modernc.org/sqlite"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func TestStalledStoreDoesNotStopTheRenewalOfLocks(t *testing.T) {
	t.Parallel()
	const ackWait = 3 * time.Second
	b := newBroker(t)
	queue := b.nats.NewSource(t, natsbed.Spec{Consumer: func(c *jetstream.ConsumerConfig) { c.AckWait = ackWait }})
	b.queues["orders"] = queue
	s := b.start(t, gatewaybed.Options{Config: "routes: {orders: {source: @orders}}"})
	s.AwaitHealth(t, "orders", healthy)
	receive := func(body string, lease time.Duration) *dlqv1.Delivery {
		queue.Send(t, s.message("orders", body))
		request := &dlqv1.ReceiveRequest{Route: "orders", Wait: durationpb.New(time.Minute), Lease: durationpb.New(lease)}
		return must(s.Messages.Receive(t.Context(), request))(t).GetDeliveries()[0]
	}
	working := receive("a healthy consumer has this", time.Hour)
	receive("this lease runs out while the store is stalled", time.Second)

	db := must(sql.Open("sqlite", "file:"+filepath.Join(s.Dir, "dlq-data", "dlq.db")+"?_pragma=busy_timeout(60000)"))(t)
	defer db.Close()
	writer := must(db.Conn(t.Context()))(t)
	defer writer.Close()
	must(writer.ExecContext(t.Context(), "BEGIN IMMEDIATE"))(t)

	// Another reader would be given any message whose lock ran out.
	stolen := 0
	for range must(queue.Consumer.Fetch(2, jetstream.FetchMaxWait(2*ackWait+time.Second)))(t).Messages() {
		stolen++
	}
	require.Zero(t, stolen, "messages that the broker delivered again")

	must(writer.ExecContext(t.Context(), "ROLLBACK"))(t)
	acked := must(s.Messages.Ack(t.Context(), &dlqv1.AckRequest{Route: "orders", Receipts: []string{working.GetReceipt()}}))(t)
	require.True(t, acked.GetVerdicts()[0].GetAck())
	s.awaitRoute("orders", "the lease that ran out", func(r *dlqv1.Route) bool { return r.GetCounts().GetReceived() == 1 })
	require.Equal(t, dlqv1.Reason_REASON_TIMEOUT, s.AllLetters(t, "orders", nil)[0].GetReason())
}
