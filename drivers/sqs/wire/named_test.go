package wire_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
)

func TestNamedProperties(t *testing.T) {
	m := wire.Decode(&types.Message{Attributes: map[string]string{"MessageGroupId": "g-1", "AWSTraceHeader": "Root=1"}}, nil)
	assert.Equal(t, map[string]string{"group_id": "g-1", "trace_header": "Root=1"}, wire.NamedProperties(m))
	assert.Empty(t, wire.NamedProperties(wire.Decode(&types.Message{}, nil)))
}
