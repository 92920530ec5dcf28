package servicebusbed

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// maxDeliveries and lock apply to an entity whose properties leave them out.
	maxDeliveries int32 = 3
	lock                = "PT5S"
	// glance is how long Empty watches.
	glance = 200 * time.Millisecond
)

// Queue is a queue or a subscription. It implements drivertest.Queue.
type Queue struct {
	wire.Entity
	bed           *Bed
	maxDeliveries int32
	sessions      bool
}

// link is a plain receiver or a session's.
type link interface {
	ReceiveMessages(context.Context, int, *azservicebus.ReceiveMessagesOptions) ([]*azservicebus.ReceivedMessage, error)
	CompleteMessage(context.Context, *azservicebus.ReceivedMessage, *azservicebus.CompleteMessageOptions) error
	AbandonMessage(context.Context, *azservicebus.ReceivedMessage, *azservicebus.AbandonMessageOptions) error
	DeadLetterMessage(context.Context, *azservicebus.ReceivedMessage, *azservicebus.DeadLetterOptions) error
	Close(context.Context) error
}

// FreshName returns a name that no entity has.
func FreshName() string { return "dlq-test-" + strings.ToLower(rand.Text()[:12]) }

// NewQueue creates a queue with duplicate detection, so that a producer's id
// cannot be used twice on it.
func (b *Bed) NewQueue(t testing.TB) drivertest.Queue {
	t.Helper()
	return b.CreateQueue(t, FreshName(), admin.QueueProperties{
		RequiresDuplicateDetection: new(true), DuplicateDetectionHistoryTimeWindow: new("PT5M"), DeadLetteringOnMessageExpiration: new(true),
	})
}

// CreateQueue creates a queue, until the test ends.
func (b *Bed) CreateQueue(t testing.TB, name string, p admin.QueueProperties) *Queue {
	t.Helper()
	p.MaxDeliveryCount, p.LockDuration = cmp.Or(p.MaxDeliveryCount, new(maxDeliveries)), cmp.Or(p.LockDuration, new(lock))
	_, err := b.Admin.CreateQueue(within(t), name, &admin.CreateQueueOptions{Properties: &p})
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = b.Admin.DeleteQueue(within(t), name, nil) })
	return &Queue{Entity: wire.Entity{Name: name}, bed: b, maxDeliveries: *p.MaxDeliveryCount, sessions: p.RequiresSession != nil && *p.RequiresSession}
}

// CreateTopic creates a topic, until the test ends, and returns its name.
func (b *Bed) CreateTopic(t testing.TB, p admin.TopicProperties) string {
	t.Helper()
	name := FreshName()
	_, err := b.Admin.CreateTopic(within(t), name, &admin.CreateTopicOptions{Properties: &p})
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = b.Admin.DeleteTopic(within(t), name, nil) })
	return name
}

// CreateSubscription adds a subscription to a topic.
func (b *Bed) CreateSubscription(t testing.TB, topic, name string, p admin.SubscriptionProperties) *Queue {
	t.Helper()
	p.MaxDeliveryCount, p.LockDuration = cmp.Or(p.MaxDeliveryCount, new(maxDeliveries)), cmp.Or(p.LockDuration, new(lock))
	_, err := b.Admin.CreateSubscription(within(t), topic, name, &admin.CreateSubscriptionOptions{Properties: &p})
	require.NoError(t, err)
	return &Queue{
		Entity: wire.Entity{Name: topic, Subscription: name},
		bed:    b, maxDeliveries: *p.MaxDeliveryCount, sessions: p.RequiresSession != nil && *p.RequiresSession,
	}
}

// SetRule replaces a subscription's default rule. Nil leaves it with no rule.
func (q *Queue) SetRule(t testing.TB, filter admin.RuleFilter) {
	t.Helper()
	_, err := q.bed.Admin.DeleteRule(within(t), q.Name, q.Subscription, "$Default", nil)
	require.NoError(t, err)
	if filter != nil {
		_, err = q.bed.Admin.CreateRule(within(t), q.Name, q.Subscription, &admin.CreateRuleOptions{Name: new("$Default"), Filter: filter})
		require.NoError(t, err)
	}
}

// Update changes a queue's settings.
func (q *Queue) Update(t testing.TB, change func(*admin.QueueProperties)) {
	t.Helper()
	current, err := q.bed.Admin.GetQueue(within(t), q.Name, nil)
	require.NoError(t, err)
	change(&current.QueueProperties)
	_, err = q.bed.Admin.UpdateQueue(within(t), q.Name, current.QueueProperties, nil)
	require.NoError(t, err)
}

// SendBatch sends small bodies in one transfer.
func (q *Queue) SendBatch(t testing.TB, bodies ...string) {
	t.Helper()
	sender, err := q.bed.Client.NewSender(q.Name, nil)
	require.NoError(t, err)
	defer sender.Close(within(t))
	batch, err := sender.NewMessageBatch(within(t), nil)
	require.NoError(t, err)
	for _, body := range bodies {
		require.NoError(t, batch.AddMessage(&azservicebus.Message{Body: []byte(body)}, nil))
	}
	require.NoError(t, sender.SendMessageBatch(within(t), batch, nil))
}

// ForwardTo spells a queue or topic as the value of a forwarding setting.
func (b *Bed) ForwardTo(name string) *string { return new("sb://" + b.host + "/" + name) }

// Route drains the entity's own sub-queues.
func (q *Queue) Route() drivers.Route {
	source := strings.TrimSuffix(q.Name+"/"+q.Subscription, "/")
	return drivers.Route{Name: strings.ReplaceAll(source, "/", "."), Source: source}
}

// Send sends messages one by one.
func (q *Queue) Send(t testing.TB, messages ...*dlqv1.Message) {
	t.Helper()
	natives := make([]*azservicebus.AMQPAnnotatedMessage, len(messages))
	for i, message := range messages {
		var err error
		natives[i], err = wire.ToAMQP(message)
		require.NoError(t, err)
	}
	q.SendNative(t, natives...)
}

// SendNative sends messages that have been through no conversion of ours.
func (q *Queue) SendNative(t testing.TB, messages ...*azservicebus.AMQPAnnotatedMessage) {
	t.Helper()
	sender, err := q.bed.Client.NewSender(q.Name, nil)
	require.NoError(t, err)
	defer sender.Close(within(t))
	for _, message := range messages {
		require.NoError(t, sender.SendAMQPAnnotatedMessage(within(t), message, nil))
	}
}

// Take completes n messages.
func (q *Queue) Take(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	return q.convert(q.TakeNative(t, n))
}

// TakeNative completes n messages and returns them as the SDK does.
func (q *Queue) TakeNative(t testing.TB, n int) []*azservicebus.ReceivedMessage {
	t.Helper()
	return q.consume(t, n, func(ctx context.Context, l link, m *azservicebus.ReceivedMessage) (bool, error) {
		return true, l.CompleteMessage(ctx, m, nil)
	})
}

// Fail abandons messages until n have used up their deliveries.
func (q *Queue) Fail(t testing.TB, n int) []*dlqv1.Message {
	t.Helper()
	return q.convert(q.consume(t, n, func(ctx context.Context, l link, m *azservicebus.ReceivedMessage) (bool, error) {
		return int32(m.DeliveryCount) >= q.maxDeliveries, l.AbandonMessage(ctx, m, nil)
	}))
}

// Reject dead-letters n messages as an application does.
func (q *Queue) Reject(t testing.TB, n int, options azservicebus.DeadLetterOptions) []*azservicebus.ReceivedMessage {
	t.Helper()
	return q.consume(t, n, func(ctx context.Context, l link, m *azservicebus.ReceivedMessage) (bool, error) {
		return true, l.DeadLetterMessage(ctx, m, &options)
	})
}

// consume settles messages until settle has called n of them finished. On a
// session entity they must all be in one session.
func (q *Queue) consume(t testing.TB, n int, settle func(context.Context, link, *azservicebus.ReceivedMessage) (bool, error)) []*azservicebus.ReceivedMessage {
	t.Helper()
	var l link
	var err error
	if q.sessions {
		l, err = q.bed.Client.AcceptNextSessionForQueue(within(t), q.Path(), nil)
	} else {
		l, err = q.bed.Client.NewReceiverForQueue(q.Path(), nil)
	}
	require.NoError(t, err)
	defer l.Close(within(t))
	var finished []*azservicebus.ReceivedMessage
	for len(finished) < n {
		// Asking for more than one would leave credit over, and the SDK hands back,
		// out of order, whatever arrives between calls.
		ctx := within(t)
		messages, err := l.ReceiveMessages(ctx, 1, nil)
		require.NoError(t, err, "%d of %d messages came", len(finished), n)
		for _, message := range messages {
			done, err := settle(ctx, l, message)
			require.NoError(t, err)
			if done {
				finished = append(finished, message)
			}
		}
	}
	return finished
}

func (q *Queue) convert(received []*azservicebus.ReceivedMessage) []*dlqv1.Message {
	messages := make([]*dlqv1.Message, len(received))
	for i, message := range received {
		messages[i] = wire.FromReceived(message, q.Entity)
	}
	return messages
}

// Empty peeks, so a locked message counts. It does not work on a session entity.
func (q *Queue) Empty(t testing.TB) bool {
	t.Helper()
	receiver, err := q.bed.Client.NewReceiverForQueue(q.Path(), nil)
	require.NoError(t, err)
	defer receiver.Close(within(t))
	time.Sleep(glance)
	messages, err := receiver.PeekMessages(within(t), 1, nil)
	require.NoError(t, err)
	return len(messages) == 0
}

// Refused is larger than any tier takes by default.
func (q *Queue) Refused() *dlqv1.Message {
	return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: strings.Repeat("x", 1<<20+1)}}
}
