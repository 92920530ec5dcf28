package nats_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// These benchmarks set the driver beside a bare client. One operation is one message.
const benchBatch = 1000

var benchBody = []byte(strings.Repeat("x", 1024))

func barePublish(b *testing.B, js jetstream.JetStream, subject string) {
	for i := range b.N {
		msg := &nats.Msg{Subject: subject, Data: benchBody, Header: nats.Header{jetstream.MsgIDHeader: {"e-" + strconv.Itoa(i)}}}
		if _, err := js.PublishMsgAsync(msg); err != nil {
			b.Fatal(err)
		}
		if i%benchBatch == benchBatch-1 || i == b.N-1 {
			<-js.PublishAsyncComplete()
		}
	}
}

func BenchmarkPublish(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		bed, _ := start(b)
		q := bed.NewSource(b, natsbed.Spec{})
		b.ResetTimer()
		barePublish(b, bed.JetStream(), q.Subject)
		require.Equal(b, b.N, stored(b, q))
		b.StopTimer()
	})
	b.Run("driver", func(b *testing.B) {
		bed, broker := start(b)
		q := bed.NewSource(b, natsbed.Spec{})
		m := &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: "e-1"}, Body: &dlqv1.Message_Data{Data: benchBody}}
		var batch []drivers.Outgoing
		b.ResetTimer()
		for i := range b.N {
			id := "dlq1-" + strconv.Itoa(i)
			batch = append(batch, drivers.Outgoing{Message: m, DedupID: id, Marker: id})
			if len(batch) == benchBatch || i == b.N-1 {
				broker.Publish(b.Context(), q.Subject, batch)
				batch = batch[:0]
			}
		}
		require.Equal(b, b.N, stored(b, q))
		b.StopTimer()
	})
}

func BenchmarkDrain(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		bed, _ := start(b)
		q := bed.NewSource(b, natsbed.Spec{})
		barePublish(b, bed.JetStream(), q.Subject)
		b.ResetTimer()
		messages, err := q.Consumer.Messages(jetstream.PullMaxMessages(benchBatch))
		require.NoError(b, err)
		defer messages.Stop()
		for range b.N {
			if msg, err := messages.Next(); err != nil || msg.Ack() != nil {
				b.Fatal("consume or ack failed", err)
			}
		}
		b.StopTimer()
	})
	b.Run("driver", func(b *testing.B) {
		bed, broker := start(b)
		q := bed.NewSource(b, natsbed.Spec{DeadLetterStream: true})
		barePublish(b, bed.JetStream(), q.DeadSubject)
		receiver := drain(b, broker, q.Route())
		b.ResetTimer()
		var acks errgroup.Group
		for left := b.N; left > 0; {
			batch, err := receiver.Receive(b.Context(), benchBatch)
			require.NoError(b, err)
			acks.Go(func() error { return receiver.Ack(b.Context(), batch) })
			left -= len(batch)
		}
		require.NoError(b, acks.Wait())
		b.StopTimer()
	})
}
