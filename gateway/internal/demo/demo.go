// Package demo plays two incidents on the embedded broker. On the route orders, a consumer
// reports why each message failed. On the route payments, nobody says why, and there are
// three causes. Both consumers have their own NATS client. Their bugs are then fixed, so
// that a replay succeeds.
package demo

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	batchSize    = 200
	pollInterval = 100 * time.Millisecond
)

// Gateway is the part of the API that the demo calls.
type Gateway interface {
	dlqv1.MessageServiceServer
	dlqv1.RouteServiceServer
}

// Prepare creates the demo's streams and consumers.
func Prepare(ctx context.Context, js jetstream.JetStream) error {
	return errors.Join(prepareOrders(ctx, js), preparePayments(ctx, js))
}

// Play returns once the incidents are over. The repaired consumers go on until
// the context ends; wait returns when they have stopped.
func Play(ctx context.Context, url string, gateway Gateway) (wait func(), err error) {
	conn, err := nats.Connect(url, nats.Name("demo"))
	if err != nil {
		return nil, err
	}
	var consuming sync.WaitGroup
	wait = func() {
		consuming.Wait()
		conn.Close()
	}
	js, err := jetstream.New(conn)
	if err != nil {
		return wait, err
	}
	billing, err := playOrders(ctx, js, gateway)
	if err != nil {
		return wait, err
	}
	ledger, err := playPayments(ctx, js, gateway)
	if err != nil {
		return wait, err
	}
	consuming.Go(func() { keepWorking(ctx, billing.work) })
	consuming.Go(func() { keepWorking(ctx, ledger.work) })
	return wait, nil
}

// worker takes the messages that are waiting, and returns how many it settled.
type worker func(context.Context) (int, error)

func workOff(ctx context.Context, work worker) error {
	for {
		if handled, err := work(ctx); handled == 0 || err != nil {
			return err
		}
	}
}

func keepWorking(ctx context.Context, work worker) {
	for timing.Sleep(ctx, pollInterval) {
		// After an error nothing is acknowledged, and the broker delivers again.
		_ = workOff(ctx, work)
	}
}

// runName goes into ids, so that a later run on the same data does not repeat an earlier one's.
func runName() string { return time.Now().Format("0102-150405.000") }

func publishAll(ctx context.Context, js jetstream.JetStream, messages []*nats.Msg) error {
	for _, message := range messages {
		if _, err := js.PublishMsg(ctx, message); err != nil {
			return err
		}
	}
	return nil
}
