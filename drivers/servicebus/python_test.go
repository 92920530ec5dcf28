package servicebus_test

import (
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func TestPythonConsumerSeesAReplayAsItSawTheOriginal(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	queue := f.CreateQueue(t, servicebusbed.FreshName(), admin.QueueProperties{
		EnablePartitioning: new(true), RequiresDuplicateDetection: new(true), LockDuration: new("PT1M"),
	})
	originals := queue.RunPython(t, "fail")

	dead := f.drain(queue.Route(), 2)
	assert.Equal(t, []string{"rejected \xff", "abandoned"}, bodies(messagesOf(dead)))
	assert.Equal(t, "NoDiscount", dead[0].Failure.NativeReason)
	assert.Equal(t, "17 is gone", dead[0].Failure.Error.GetMessage())
	assert.Equal(t, dlqv1.Reason_REASON_DELIVERY_LIMIT, dead[1].Failure.Reason)

	f.mustReplay(queue.Name, messagesOf(dead)...)
	assert.JSONEq(t, originals, queue.RunPython(t, "take"))
	assert.True(t, queue.Empty(t))
}
