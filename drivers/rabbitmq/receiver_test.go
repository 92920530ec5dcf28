package rabbitmq_test

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/rabbitmq"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func numbered(n int, headers amqp.Table) []amqp.Publishing {
	messages := make([]amqp.Publishing, n)
	for i := range messages {
		messages[i] = amqp.Publishing{Body: fmt.Append(nil, i), Headers: headers}
	}
	return messages
}

func backlogCountsWhatIsHeld(f *fixture) {
	route, counter := f.bed.NewQueueWith(f, nil, nil).Route(), f.broker.(drivers.BacklogCounter)
	awaitBacklog := func(want int64) {
		require.Eventually(f, func() bool {
			got, err := counter.Backlog(f.ctx, route)
			return err == nil && got == want
		}, patience, 20*time.Millisecond, "a backlog of %d", want)
	}
	f.bed.Publish(f, route.DeadLetters, numbered(10, nil)...)
	awaitBacklog(10)
	receiver := f.drain(route)
	held := f.receive(receiver, 10)
	awaitBacklog(10)
	require.NoError(f, receiver.Ack(f.ctx, held[:4]))
	awaitBacklog(6)
	require.NoError(f, receiver.Close())
	awaitBacklog(6)

	route.DeadLetters = "mistyped"
	_, err := counter.Backlog(f.ctx, route)
	assert.ErrorIs(f, err, drivers.ErrNotFound)
}

func liveHeap() int {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// The window is wide open by the time that 100 MiB arrive, and nobody takes them.
func largeMessagesAfterSmallOnes(f *fixture) {
	const small, large = 400, 400
	route, body := f.bed.NewQueueWith(f, nil, nil).Route(), make([]byte, f.bed.Features().LargestBody)
	f.bed.Publish(f, route.DeadLetters, numbered(small, nil)...)
	receiver := f.drain(route)
	held := f.receive(receiver, small)

	before := liveHeap()
	f.bed.Publish(f, route.DeadLetters, slices.Repeat([]amqp.Publishing{{Body: body}}, large)...)
	select {
	case <-rabbitmq.Blocked(receiver):
	case <-f.ctx.Done():
		f.Fatal("the receiver never stopped reading")
	}
	assert.Less(f, liveHeap()-before, 80<<20)
	require.NoError(f, receiver.Ack(f.ctx, held), "the reply is behind deliveries that nobody takes")

	for taken := 0; taken < large; {
		batch, err := receiver.Receive(f.ctx, large)
		require.NoError(f, err)
		require.False(f, batch[0].Redelivered)
		require.NoError(f, receiver.Ack(f.ctx, batch))
		taken += len(batch)
	}
	require.NoError(f, receiver.Close())
	assert.Zero(f, f.bed.Depth(f, route.DeadLetters))
}

// The window grows by replacing its consumer, which must not show.
func growingKeepsOrderAndQueue(f *fixture) {
	const total = 1500
	for name, c := range map[string]struct {
		arguments, headers amqp.Table
		autoDelete         bool
	}{
		"quorum":               {arguments: amqp.Table{"x-queue-type": "quorum"}},
		"single-active":        {arguments: amqp.Table{"x-queue-type": "quorum", "x-single-active-consumer": true}},
		"auto-delete":          {autoDelete: true},
		"stream":               {arguments: amqp.Table{"x-queue-type": "stream"}},
		"copied-from-a-stream": {headers: amqp.Table{"x-stream-offset": int64(7)}},
	} {
		queue, channel := "growing."+name, f.bed.Channel(f)
		_, err := channel.QueueDeclare(queue, true, c.autoDelete, false, false, c.arguments)
		require.NoError(f, err)
		require.NoError(f, channel.Close())
		consumer, err := f.broker.Consume(f.ctx, drivers.Route{Source: queue})
		require.NoError(f, err)
		f.bed.Publish(f, queue, numbered(total, c.headers)...)

		for next := 0; next < total; {
			// The last batch is possible only if the window has grown.
			size := 2
			if next >= 100 {
				size = total - next
			}
			batch := f.receive(consumer, size)
			for _, delivery := range batch {
				require.Equal(f, fmt.Sprint(next), string(envelope.Body(delivery.Message)), name)
				require.False(f, delivery.Redelivered, name)
				next++
			}
			require.NoError(f, consumer.Ack(f.ctx, batch), name)
		}
		require.NoError(f, consumer.Close())
	}
}
