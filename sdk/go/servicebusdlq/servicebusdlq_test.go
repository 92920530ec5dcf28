package servicebusdlq_test

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/sdktest"
	"github.com/dlq-gateway/dlq/sdk/go/servicebusdlq"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

// lock is what servicebusbed gives an entity.
const lock = 5 * time.Second

type lostAck struct{ *azservicebus.Receiver }

func (r lostAck) CompleteMessage(ctx context.Context, m *azservicebus.ReceivedMessage, _ *azservicebus.CompleteMessageOptions) error {
	return cmp.Or(r.AbandonMessage(ctx, m, nil), sdktest.ErrAckLost)
}

func TestHandle(t *testing.T) {
	t.Parallel()
	sdktest.Middleware(t, func(t *testing.T) sdktest.Source {
		broker := servicebusbed.New(t)
		queue := broker.CreateSubscription(t, broker.CreateTopic(t, admin.TopicProperties{}), "billing", admin.SubscriptionProperties{})
		return sdktest.Source{
			Broker: broker, Queue: queue, Lock: lock, Bury: func() { queue.Fail(t, 1) },
			HandleNext: func(ctx context.Context, client *dlq.Client, route string, loseAck bool, handler func([]byte) error) error {
				receiver, err := broker.Client.NewReceiverForSubscription(queue.Name, queue.Subscription, nil)
				if err != nil {
					return err
				}
				defer receiver.Close(t.Context())
				messages, err := receiver.ReceiveMessages(ctx, 1, nil)
				if err != nil {
					return err
				}
				middleware := servicebusdlq.Middleware{Client: client, Route: route, Receiver: receiver, Entity: queue.Name, Subscription: queue.Subscription}
				if loseAck {
					middleware.Receiver = lostAck{receiver}
				}
				return middleware.Handle(ctx, messages[0], func(_ context.Context, m *azservicebus.ReceivedMessage) error { return handler(m.Body) })
			},
		}
	})
}

func order(body string) *dlqv1.Message {
	return &dlqv1.Message{KeyValue: &dlqv1.Message_Key{Key: "42"}, Body: &dlqv1.Message_Text{Text: body}}
}

func TestRunKeepsASessionLockedThroughASlowHandlerAndAStop(t *testing.T) {
	t.Parallel()
	broker := servicebusbed.New(t)
	queue := broker.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{RequiresSession: new(true)})
	route := sdkbed.Start(t, broker, queue.Route())[0]
	client, _ := sdktest.Connect(t, route)
	queue.Send(t, order(`{}`), order(`{"order_id":1}`), order(`{"order_id":2}`))
	session, err := broker.Client.AcceptNextSessionForQueue(t.Context(), queue.Name, nil)
	require.NoError(t, err)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	middleware := servicebusdlq.Middleware{Client: client, Route: route.Name, Receiver: session, Entity: queue.Name}
	require.NoError(t, middleware.Run(ctx, func(ctx context.Context, _ *azservicebus.ReceivedMessage) error {
		stop()
		time.Sleep(lock + time.Second)
		return ctx.Err()
	}))
	require.NoError(t, session.Close(t.Context()))
	assert.Equal(t, `{"order_id":2}`, string(queue.TakeNative(t, 1)[0].Body))
	assert.Len(t, route.Letters(t), 1)
}

func TestRunEndsAtAMistakeInItsSettings(t *testing.T) {
	t.Parallel()
	broker := servicebusbed.New(t)
	queue := broker.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{})
	route := sdkbed.Start(t, broker, queue.Route())[0]
	client, _ := sdktest.Connect(t, route)
	queue.Send(t, order(`{"order_id":1}`), order(`{"order_id":2}`))
	receiver, err := broker.Client.NewReceiverForQueue(queue.Name, nil)
	require.NoError(t, err)
	defer receiver.Close(t.Context())

	err = servicebusdlq.Middleware{Client: client, Route: route.Name, Receiver: receiver}.Run(t.Context(), nil)
	require.ErrorContains(t, err, "Entity")
	err = servicebusdlq.Middleware{Client: client, Route: "no-such-route", Receiver: receiver, Entity: queue.Name}.Run(t.Context(), nil)
	assert.Equal(t, codes.NotFound, status.Code(err), err)
	assert.Empty(t, route.Letters(t))
}
