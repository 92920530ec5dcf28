// Package demo plays an incident on the embedded broker. A producer publishes
// orders to JetStream, and a billing consumer with its own NATS client screens,
// handles and completes them. A bug fails every order with a discount code, a few
// orders break the schema, and then the bug is fixed.
package demo

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// The names that the demo's route is configured with.
const (
	Route    = "orders"
	Stream   = "ORDERS"
	Consumer = "billing"
	subject  = "orders.created"
)

const (
	orders = 1000
	// One order in discountEvery has a discount code, and one in brokenEvery breaks the schema.
	discountEvery = 25
	brokenEvery   = 167
)

// Prepare creates the demo's stream and consumer.
func Prepare(ctx context.Context, js jetstream.JetStream) error {
	stream, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{Name: Stream, Subjects: []string{subject}, Retention: jetstream.WorkQueuePolicy})
	if err == nil {
		_, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: Consumer, AckPolicy: jetstream.AckExplicitPolicy, MaxDeliver: 5})
	}
	return err
}

// Play returns once the incident is over. The repaired consumer goes on until
// the context ends; wait returns when it has stopped.
func Play(ctx context.Context, url string, gateway dlqv1.MessageServiceServer) (wait func(), err error) {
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
	consumer, err := js.Consumer(ctx, Stream, Consumer)
	if err != nil {
		return wait, err
	}
	if err := produce(ctx, js); err != nil {
		return wait, err
	}
	service := &billing{gateway: gateway, consumer: consumer, knowsDiscounts: false}
	for handled := 1; handled > 0; {
		handled, err = service.work(ctx)
		if err != nil {
			return wait, err
		}
	}
	service.knowsDiscounts = true
	consuming.Go(func() { service.run(ctx) })
	return wait, nil
}

func produce(ctx context.Context, js jetstream.JetStream) error {
	// A later run on the same data must not repeat an earlier one's events.
	run := time.Now().Format("0102-150405.000")
	for n := 1; n <= orders; n++ {
		amount, discount := fmt.Sprintf("%d.%02d", 5+n*37%240, n*13%100), ""
		switch {
		case n%discountEvery == 0:
			discount = fmt.Sprintf(`,"discount_code":"SAVE%d"`, 10+n/discountEvery%3*5)
		case n%brokenEvery == 0:
			amount = `"` + amount + ` EUR"`
		}
		id := fmt.Sprintf("e-%s-%d", run, n)
		body := fmt.Sprintf(`{"event_id":%q,"order_id":%d,"amount":%s,"currency":"EUR"%s}`, id, 4000+n, amount, discount)
		message := &nats.Msg{Subject: subject, Data: []byte(body), Header: nats.Header{"Content-Type": {"application/json"}, "tenant": {"acme"}}}
		if _, err := js.PublishMsg(ctx, message, jetstream.WithMsgID(id)); err != nil {
			return err
		}
	}
	return nil
}
