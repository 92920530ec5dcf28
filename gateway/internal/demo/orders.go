package demo

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The orders incident. The billing consumer screens, handles and completes orders. A bug
// fails every order with a discount code, and a few orders break the schema.
const (
	ordersRoute    = "orders"
	ordersStream   = "ORDERS"
	ordersConsumer = "billing"
	ordersSubject  = "orders.created"

	orders = 1000
	// One order in discountEvery has a discount code, and one in brokenEvery breaks the schema.
	discountEvery = 25
	brokenEvery   = 167
)

func prepareOrders(ctx context.Context, js jetstream.JetStream) error {
	stream, err := js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{Name: ordersStream, Subjects: []string{ordersSubject}, Retention: jetstream.WorkQueuePolicy})
	if err == nil {
		_, err = stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: ordersConsumer, AckPolicy: jetstream.AckExplicitPolicy, MaxDeliver: 5})
	}
	return err
}

// playOrders returns the repaired consumer.
func playOrders(ctx context.Context, js jetstream.JetStream, gateway Gateway) (*billing, error) {
	consumer, err := js.Consumer(ctx, ordersStream, ordersConsumer)
	if err != nil {
		return nil, err
	}
	if err := produceOrders(ctx, js); err != nil {
		return nil, err
	}
	service := &billing{gateway: gateway, consumer: consumer}
	err = workOff(ctx, service.work)
	service.knowsDiscounts = true
	return service, err
}

func produceOrders(ctx context.Context, js jetstream.JetStream) error {
	run := runName()
	var messages []*nats.Msg
	for n := 1; n <= orders; n++ {
		amount, discount := fmt.Sprintf("%d.%02d", 5+n*37%240, n*13%100), ""
		switch {
		case n%discountEvery == 0:
			discount = fmt.Sprintf(`,"discount_code":"SAVE%d"`, 10+n/discountEvery%3*5)
		case n%brokenEvery == 0:
			amount = `"` + amount + ` EUR"`
		}
		id := fmt.Sprintf("e-%s-%d", run, n)
		messages = append(messages, &nats.Msg{
			Subject: ordersSubject,
			Header:  nats.Header{jetstream.MsgIDHeader: {id}, "Content-Type": {"application/json"}, "tenant": {"acme"}},
			Data:    fmt.Appendf(nil, `{"event_id":%q,"order_id":%d,"amount":%s,"currency":"EUR"%s}`, id, 4000+n, amount, discount),
		})
	}
	return publishAll(ctx, js, messages)
}
