package natsdlq_test

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/sdktest"
	"github.com/dlq-gateway/dlq/sdk/go/natsdlq"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

const ackWait = 3 * time.Second

func newQueue(t *testing.T) (*natsbed.Bed, *natsbed.Queue) {
	broker := natsbed.New(t)
	return broker, broker.NewSource(t, natsbed.Spec{Consumer: func(c *jetstream.ConsumerConfig) { c.AckWait = ackWait }})
}

type lostAck struct{ jetstream.Msg }

func (m lostAck) DoubleAck(context.Context) error { return cmp.Or(m.Nak(), sdktest.ErrAckLost) }

func TestHandle(t *testing.T) {
	t.Parallel()
	sdktest.Middleware(t, func(t *testing.T) sdktest.Source {
		broker, queue := newQueue(t)
		return sdktest.Source{
			Broker: broker, Queue: queue, Lock: ackWait, Bury: func() { queue.Fail(t, 1) },
			HandleNext: func(ctx context.Context, client *dlq.Client, route string, loseAck bool, handler func([]byte) error) error {
				msg, err := queue.Consumer.Next(jetstream.FetchMaxWait(testbed.StartTimeout))
				if err != nil {
					return err
				}
				if loseAck {
					msg = lostAck{msg}
				}
				middleware := natsdlq.Middleware{Client: client, Route: route, Consumer: queue.Consumer}
				return middleware.Handle(ctx, msg, func(_ context.Context, msg jetstream.Msg) error { return handler(msg.Data()) })
			},
		}
	})
}

func TestAnOutageSpendsNoDeliveriesOfTheBacklog(t *testing.T) {
	t.Parallel()
	broker, queue := newQueue(t)
	route := sdkbed.Start(t, broker, queue.Route())[0]
	client, outages := sdktest.Connect(t, route)
	order := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: `{"order_id":1}`}}
	queue.Send(t, order, order, order)

	restore, handled := route.Link.Cut(), make(chan jetstream.Msg, 10)
	middleware := natsdlq.Middleware{Client: client, Route: route.Name, Consumer: queue.Consumer}
	consuming, err := queue.Consumer.Consume(middleware.Wrap(t.Context(), func(_ context.Context, msg jetstream.Msg) error {
		handled <- msg
		return nil
	}), jetstream.PullMaxMessages(1))
	require.NoError(t, err)
	defer consuming.Stop()
	outages.Await(t, 1)
	time.Sleep(ackWait + time.Second)
	assert.Empty(t, handled)

	restore()
	sdkbed.Eventually(t, func(c *assert.CollectT) { assert.True(c, queue.Empty(t)) })
	assert.Len(t, handled, 3)
	info, err := queue.Consumer.Info(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 3, info.Delivered.Consumer, "deliveries")
}
