package sqsdlq_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/sdk/go/sqsdlq"
)

// The table of scenarios in tests/sdk covers the rest.
func TestAMessageWithoutItsAttributesIsRefused(t *testing.T) {
	err := sqsdlq.Middleware{}.Handle(t.Context(), types.Message{Body: new(`{"order_id":1}`)}, nil)
	assert.ErrorContains(t, err, "MessageSystemAttributeNames")
}
