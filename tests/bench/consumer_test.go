package bench

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	reporters = 64
	consumers = 4
	batchSize = 100
)

func (s *suite) reportMessages() int   { return s.messages / 6 }
func (s *suite) consumerMessages() int { return s.messages / 3 }

// expectActions returns an error unless all n verdicts have this action.
func expectActions(verdicts []*dlqv1.Verdict, n int, action dlqv1.Action) error {
	if i := slices.IndexFunc(verdicts, func(v *dlqv1.Verdict) bool { return v.GetAction() != action }); i >= 0 {
		return fmt.Errorf("expected %s, got %v", action, verdicts[i])
	}
	if len(verdicts) != n {
		return fmt.Errorf("expected %d verdicts, got %d", n, len(verdicts))
	}
	return nil
}

func (s *suite) report(t *testing.T) {
	n := s.reportMessages()
	requests := generate(n, func(i int) *dlqv1.ReportFailureRequest {
		return &dlqv1.ReportFailureRequest{Route: route, Message: orderMessage(i), Error: orderError(i), Reason: dlqv1.Reason_REASON_REJECTED}
	})
	s.each(t, s.runs, func(tr *trial) {
		tr.commitEachRow("report.insert", n/10)
		server := tr.startNATS()
		server.source("ORDERS", orderSubject)
		tr.start(tr.routeConfig("nats", server.URL(), "source: ORDERS/billing"))
		tr.awaitHealthy(1)

		tr.gatewayRate("report.gateway", n, func() {
			tr.parallel(reporters, n, func(i int) error {
				response, err := tr.gateway.Messages.ReportFailure(tr.Context(), requests[i])
				if err != nil {
					return err
				}
				return expectActions([]*dlqv1.Verdict{response.GetVerdict()}, 1, dlqv1.Action_ACTION_DEAD_LETTERED)
			})
		})
		tr.awaitDead(n)
	})
}

// commitEachRow inserts bodies into a bare table of the trial's kind of database,
// with a prepared statement and the gateway's durability.
func (tr *trial) commitEachRow(metric string, n int) {
	driver, source := "sqlite", filepath.Join(tr.TempDir(), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	if tr.store == "postgres" {
		driver, source = "pgx", tr.storeURL()
	}
	db, err := sql.Open(driver, source)
	require.NoError(tr, err)
	defer db.Close()
	_, err = db.Exec("CREATE TABLE bare (id INTEGER PRIMARY KEY, body BYTEA NOT NULL)")
	require.NoError(tr, err)
	insert, err := db.Prepare("INSERT INTO bare VALUES ($1, $2)")
	require.NoError(tr, err)
	defer insert.Close()

	bodies := generate(n, order)
	tr.rate(metric, n, func() {
		for i, body := range bodies {
			_, err := insert.Exec(i, body)
			require.NoError(tr, err)
		}
	})
}

func (s *suite) screen(t *testing.T) {
	n := s.consumerMessages()
	batches := slices.Collect(slices.Chunk(generate(n, orderMessage), batchSize))
	s.each(t, s.runs, func(tr *trial) {
		server := tr.startNATS()
		server.baselines("screen", n)
		server.source("ORDERS", orderSubject)
		tr.start(tr.routeConfig("nats", server.URL(), "source: ORDERS/billing, confirms: true, "+checkedKeys))
		tr.awaitHealthy(1)
		screen := func(batch []*dlqv1.Message, expected dlqv1.Action) error {
			response, err := tr.gateway.Messages.Screen(tr.Context(), &dlqv1.ScreenRequest{Route: route, Messages: batch})
			if err != nil {
				return err
			}
			return expectActions(response.GetVerdicts(), len(batch), expected)
		}

		tr.gatewayRate("screen.gateway", n, func() {
			tr.parallel(consumers, len(batches), func(i int) error {
				if err := screen(batches[i], dlqv1.Action_ACTION_PROCESS); err != nil {
					return err
				}
				response, err := tr.gateway.Messages.Complete(tr.Context(), &dlqv1.CompleteRequest{Route: route, Messages: batches[i]})
				if err != nil {
					return err
				}
				return expectActions(response.GetVerdicts(), len(batches[i]), dlqv1.Action_ACTION_COMPLETED)
			})
		})

		tr.oneAtATime(n, screen)

		// The completions must have reached the store.
		tr.gateway.Kill()
		tr.gateway.Restart()
		tr.parallel(consumers, len(batches), func(i int) error { return screen(batches[i], dlqv1.Action_ACTION_SKIP) })
	})
}

// oneAtATime records what one message waits for, when it is screened and completed alone.
func (tr *trial) oneAtATime(first int, screen func([]*dlqv1.Message, dlqv1.Action) error) {
	const messages = 1000
	waits := map[string][]float64{}
	timed := func(metric string, call func() error) {
		start := time.Now()
		require.NoError(tr, call())
		waits[metric] = append(waits[metric], time.Since(start).Seconds()*1000)
	}
	for i := range messages {
		one := []*dlqv1.Message{orderMessage(first + i)}
		timed("screen", func() error { return screen(one, dlqv1.Action_ACTION_PROCESS) })
		timed("complete", func() error {
			_, err := tr.gateway.Messages.Complete(tr.Context(), &dlqv1.CompleteRequest{Route: route, Messages: one})
			return err
		})
	}
	for metric, values := range waits {
		slices.Sort(values)
		tr.record(metric+".p50", values[messages/2])
		tr.record(metric+".p99", values[messages*99/100])
	}
}

func (s *suite) receive(t *testing.T) {
	n := s.consumerMessages()
	s.each(t, s.runs, func(tr *trial) {
		server := tr.startNATS()
		server.baselines("receive", n)
		stream, consumer := server.source("ORDERS", orderSubject)
		server.publish(stream, n, func(i int) *nats.Msg { return natsOrder(orderSubject, i) })
		tr.start(tr.routeConfig("nats", server.URL(), "source: ORDERS/billing, confirms: true"))
		tr.awaitHealthy(1)

		var bodies [][]byte
		tr.gatewayRate("receive.gateway", n, func() {
			bodies = tr.receiveAll(n)
			server.awaitAcks(consumer, n)
		})
		requireOrders(tr, bodies, n)
	})
}

// receiveAll has each consumer take a fixed share, so that none waits on an empty source.
func (tr *trial) receiveAll(n int) [][]byte {
	shares := slices.Collect(slices.Chunk(make([][]byte, n), batchSize))
	tr.parallel(consumers, len(shares), func(i int) error {
		for unfilled, deadline := shares[i], time.Now().Add(patience); len(unfilled) > 0; {
			deliveries, err := tr.receiveAndAck(len(unfilled))
			if err != nil {
				return err
			}
			if len(deliveries) == 0 && time.Now().After(deadline) {
				return fmt.Errorf("nothing received for %s", patience)
			}
			for _, delivery := range deliveries {
				unfilled[0], unfilled = envelope.Body(delivery.GetMessage()), unfilled[1:]
			}
		}
		return nil
	})
	return slices.Concat(shares...)
}

func (tr *trial) receiveAndAck(limit int) ([]*dlqv1.Delivery, error) {
	received, err := tr.gateway.Messages.Receive(tr.Context(), &dlqv1.ReceiveRequest{Route: route, Max: int32(limit)})
	deliveries := received.GetDeliveries()
	if len(deliveries) == 0 {
		return nil, err
	}
	receipts := generate(len(deliveries), func(i int) string { return deliveries[i].GetReceipt() })
	acked, err := tr.gateway.Messages.Ack(tr.Context(), &dlqv1.AckRequest{Route: route, Receipts: receipts})
	if err != nil {
		return nil, err
	}
	return deliveries, expectActions(acked.GetVerdicts(), len(receipts), dlqv1.Action_ACTION_COMPLETED)
}
