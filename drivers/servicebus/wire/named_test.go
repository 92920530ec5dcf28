package wire_test

import (
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

func TestNamedProperties(t *testing.T) {
	native := &azservicebus.AMQPAnnotatedMessage{Properties: &azservicebus.AMQPAnnotatedMessageProperties{
		CorrelationID: "c-1", Subject: new("placed"), CreationTime: new(time.Unix(1772359200, 0)),
	}}
	m := wire.FromReceived(&azservicebus.ReceivedMessage{RawAMQPMessage: native, SessionID: new("s-1")}, wire.Entity{})
	assert.Equal(t, map[string]string{"correlation_id": "c-1", "subject": "placed", "session": "s-1", "timestamp": "2026-03-01T10:00:00Z"},
		wire.NamedProperties(m))

	m = wire.FromReceived(&azservicebus.ReceivedMessage{PartitionKey: new("p-1")}, wire.Entity{})
	assert.Equal(t, map[string]string{"partition_key": "p-1"}, wire.NamedProperties(m))
}
