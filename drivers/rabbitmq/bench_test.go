package rabbitmq_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
)

// BenchmarkReplay sets the driver's Publish beside the shovel plugin with
// on-confirm, for b.N persistent messages of 1 KiB. Use -benchtime=30000x.
func BenchmarkReplay(b *testing.B) {
	bed, body := rabbitmqbed.New(b), bytes.Repeat([]byte("x"), 1024)
	for _, kind := range []string{"classic", "quorum"} {
		arguments := amqp.Table{"x-queue-type": kind}
		b.Run(kind+"/driver", func(b *testing.B) {
			source := bed.NewQueueWith(b, arguments, arguments).Route().Source
			broker, err := bed.Driver().Open(drivertest.Config(b, map[string]any{"url": bed.URL()}))
			require.NoError(b, err)
			defer broker.Close()
			b.ResetTimer()
			for sent := 0; sent < b.N; sent += 1000 {
				batch := make([]drivers.Outgoing, min(1000, b.N-sent))
				for i := range batch {
					batch[i] = drivers.Outgoing{Message: &dlqv1.Message{Body: &dlqv1.Message_Data{Data: body}}, Marker: fmt.Sprint(sent + i)}
				}
				for _, outcome := range broker.Publish(b.Context(), source, batch) {
					require.NoError(b, outcome.Err)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
		})
		b.Run(kind+"/shovel", func(b *testing.B) {
			route := bed.NewQueueWith(b, arguments, arguments).Route()
			messages := make([]amqp.Publishing, b.N)
			for i := range messages {
				messages[i] = amqp.Publishing{Body: body, DeliveryMode: amqp.Persistent}
			}
			bed.Publish(b, route.DeadLetters, messages...)
			b.ResetTimer()
			bed.Shovel(b, route.DeadLetters, route.Source)
			require.Eventually(b, func() bool { return bed.Depth(b, route.Source) == b.N }, 5*patience, 20*time.Millisecond)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
		})
	}
}
