package kafkadlq_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/internal/sdktest"
	"github.com/dlq-gateway/dlq/sdk/go/kafkadlq"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

// The table of scenarios in tests/sdk runs this middleware on a real broker.
func TestNoRecordIsCommittedWithoutTheGatewaysWord(t *testing.T) {
	broker := kafkabed.NewFake(t)
	queue := broker.NewQueue(t)
	route := sdkbed.Start(t, broker, queue.Route())[0]
	client, _ := sdktest.Connect(t, route)
	topic, group, _ := strings.Cut(queue.Route().Source, "/")
	orders := []string{`{"order_id":1}`, `{"order_id":2}`}
	for _, order := range orders {
		queue.Send(t, &dlqv1.Message{Body: &dlqv1.Message_Text{Text: order}})
	}
	ctx, stop := context.WithTimeout(t.Context(), testbed.StartTimeout)
	defer stop()
	var seen []string
	handler := func(_ context.Context, record *kgo.Record) error {
		seen = append(seen, string(record.Value))
		if record.Offset == 1 {
			stop()
		}
		return nil
	}

	middleware := kafkadlq.Middleware{Client: client, Route: "no-such-route", Consumer: broker.Client(t, kgo.ConsumerGroup(group))}
	require.ErrorContains(t, middleware.Run(ctx, handler), "DisableAutoCommit")

	middleware.Consumer = broker.Client(t, kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic), kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll())
	assert.Equal(t, codes.NotFound, status.Code(middleware.Run(ctx, handler)))
	assert.Zero(t, broker.Committed(t, group, topic))

	middleware.Route = route.Name
	require.NoError(t, middleware.Run(ctx, handler))
	assert.Equal(t, orders, seen, "a second run on the same consumer starts at the refused record")
	assert.True(t, queue.Empty(t))
}
