package replicas

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

func TestReceiptsWorkOnAnyReplica(t *testing.T) {
	t.Parallel()
	s := servers{postgres: pgbed.Start(t), nats: natsbed.New(t)}
	for name, test := range map[string]func(*testing.T){
		"each call reaches the holder":                s.settleElsewhere,
		"a holder that has stopped":                   s.settleAfterAStop,
		"a frozen holder":                             s.settleWhileFrozen,
		"round robin, with a replica killed":          func(t *testing.T) { s.consumeRoundRobin(t, false) },
		"round robin and a pooler, with a kill":       func(t *testing.T) { s.consumeRoundRobin(t, true) },
		"a call on the holder does not use the relay": s.settleOnTheHolder,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// newReceiving is a cluster whose source delivers again, without limit, what a dead replica held.
func (s servers) newReceiving(t *testing.T, lease, ackWait time.Duration) *cluster {
	c := &cluster{servers: s, t: t, database: s.postgres.NewDatabase(t)}
	c.source = s.nats.NewSource(t, natsbed.Spec{Consumer: func(config *jetstream.ConsumerConfig) { config.AckWait, config.MaxDeliver = ackWait, -1 }})
	c.config = fmt.Sprintf(`
store: %q
lease: %s
brokers:
  main: {driver: nats, url: %q}
routes:
  %s: {broker: main, source: %s, confirms: true, retry: {inline: [1ms], delayed: []}}
`, c.database, lease, s.nats.URL(), route, c.source.Route().Source)
	return c
}

func (c *cluster) produce(body string) {
	_, err := c.nats.JetStream().Publish(c.t.Context(), c.source.Subject, []byte(body))
	require.NoError(c.t, err)
}

// leaseOne produces a message and returns its receipt from a replica.
func (c *cluster) leaseOne(g *gatewaybed.Gateway, body string) (receipt string) {
	c.produce(body)
	c.await("a delivery", func() bool {
		response, err := g.Messages.Receive(c.t.Context(), &dlqv1.ReceiveRequest{Route: route, Wait: durationpb.New(patience), Lease: durationpb.New(time.Hour)})
		require.NoError(c.t, err)
		for _, delivery := range response.GetDeliveries() {
			require.Equal(c.t, body, delivery.GetMessage().GetText())
			receipt = delivery.GetReceipt()
		}
		return receipt != ""
	})
	return receipt
}

func (c *cluster) ack(g *gatewaybed.Gateway, receipts ...string) ([]*dlqv1.Verdict, error) {
	response, err := g.Messages.Ack(c.t.Context(), &dlqv1.AckRequest{Route: route, Receipts: receipts})
	return response.GetVerdicts(), err
}

// awaitUnsettled waits until the broker has this many messages that are not acknowledged.
func (c *cluster) awaitUnsettled(n int) {
	c.await("the broker's acknowledgements", func() bool {
		info, err := c.source.Consumer.Info(c.t.Context())
		require.NoError(c.t, err)
		return info.NumAckPending+int(info.NumPending) == n
	})
}

func (s servers) settleElsewhere(t *testing.T) {
	c := s.newReceiving(t, time.Minute, time.Hour)
	replicas := c.start(3)
	holder, other, third := replicas[0], replicas[1], replicas[2]

	failing := c.leaseOne(holder, "fails")
	for attempt, want := range []dlqv1.Action{dlqv1.Action_ACTION_RETRY_INLINE, dlqv1.Action_ACTION_DEAD_LETTERED} {
		response, err := other.Messages.Nack(t.Context(), &dlqv1.NackRequest{
			Route: route, Receipt: failing, Attempt: new(int32(attempt + 1)), Reason: dlqv1.Reason_REASON_RATE_LIMITED, Error: &dlqv1.Error{Type: "Busy", Message: "slow down"},
		})
		require.NoError(t, err)
		require.Equal(t, want, response.GetVerdict().GetAction())
	}
	letter := c.letters(third)["fails"]
	require.Equal(t, dlqv1.Reason_REASON_RATE_LIMITED, letter.GetReason())
	require.Equal(t, "slow down", letter.GetError().GetMessage())

	_, err := other.Messages.Extend(t.Context(), &dlqv1.ExtendRequest{Route: route, Receipts: []string{c.leaseOne(holder, "expires")}, Lease: durationpb.New(time.Millisecond)})
	require.NoError(t, err)
	c.await("the shortened lease to run out", func() bool { return c.letters(third)["expires"].GetReason() == dlqv1.Reason_REASON_TIMEOUT })

	neverIssued := strings.Repeat("A", len(failing))
	batch := []string{c.leaseOne(holder, "a"), failing, c.leaseOne(other, "b"), "no receipt", c.leaseOne(third, "c"), neverIssued, c.leaseOne(holder, "d")}
	verdicts, err := c.ack(third, batch...)
	require.NoError(t, err)
	require.Len(t, verdicts, len(batch))
	for i, verdict := range verdicts {
		if i%2 == 0 {
			require.Equal(t, dlqv1.Action_ACTION_COMPLETED, verdict.GetAction(), "receipt %d", i)
		} else {
			require.EqualValues(t, codes.NotFound, verdict.GetStatus().GetCode(), "receipt %d", i)
		}
	}
	c.awaitUnsettled(0)
	_, err = c.ack(third, batch...)
	require.Equal(t, codes.NotFound, status.Code(err))
}

func (s servers) settleOnTheHolder(t *testing.T) {
	c := s.newReceiving(t, time.Minute, time.Hour)
	replicas := c.start(2)
	receipt := c.leaseOne(replicas[0], "a")
	db, err := pgx.Connect(t.Context(), c.database)
	require.NoError(t, err)
	defer db.Close(t.Context())
	_, err = db.Exec(t.Context(), "ALTER TABLE mail ADD CHECK (FALSE)")
	require.NoError(t, err)

	_, err = c.ack(replicas[1], receipt)
	require.Equal(t, codes.Unavailable, status.Code(err))
	_, err = c.ack(replicas[0], receipt)
	require.NoError(t, err)
	c.awaitUnsettled(0)
}

func (s servers) settleAfterAStop(t *testing.T) {
	// With this lease, only the holder's own word can make it count as stopped.
	c := s.newReceiving(t, time.Minute, time.Hour)
	replicas := c.start(2)
	receipt := c.leaseOne(replicas[0], "a")

	replicas[0].Stop()

	_, err := c.ack(replicas[1], receipt)
	require.Equal(t, codes.NotFound, status.Code(err))
	require.ErrorContains(t, err, "has stopped")
	c.awaitUnsettled(1)
}

func (s servers) settleWhileFrozen(t *testing.T) {
	c := s.newReceiving(t, 5*time.Second, time.Hour)
	replicas := c.start(2)
	holder, other := replicas[0], replicas[1]
	receipt := c.leaseOne(holder, "a")
	db, err := pgx.Connect(t.Context(), c.database)
	require.NoError(t, err)
	defer db.Close(t.Context())
	holder.Signal(syscall.SIGSTOP)
	c.await("the holder to be silent", func() (silent bool) {
		require.NoError(t, db.QueryRow(t.Context(), "SELECT min(alive_until) < extract(epoch FROM now()) * 1e6 FROM mailboxes").Scan(&silent))
		return silent
	})

	const secret = "card 4111 was declined"
	nacked := make(chan error, 1)
	go func() {
		_, err := other.Messages.Nack(t.Context(), &dlqv1.NackRequest{Route: route, Receipt: receipt, Error: &dlqv1.Error{Message: secret}})
		nacked <- err
	}()
	var waiting []byte
	c.await("the call to wait in the store", func() bool {
		require.NoError(t, db.QueryRow(t.Context(), "SELECT (SELECT body || convert_to(recipient, 'UTF8') FROM mail)").Scan(&waiting))
		return waiting != nil || len(nacked) > 0
	})
	require.NotContains(t, string(waiting), "Request")
	require.NotContains(t, string(waiting), receipt[:16])
	require.Equal(t, codes.NotFound, status.Code(<-nacked))

	// The refused call was withdrawn, so the holder still has the message when it wakes.
	holder.Signal(syscall.SIGCONT)
	_, err = c.ack(holder, receipt)
	require.NoError(t, err)
	require.Empty(t, c.letters(other))
}
