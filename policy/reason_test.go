package policy_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/reasons"
	"github.com/dlq-gateway/dlq/policy"
)

func TestEveryReasonHasAClass(t *testing.T) {
	classes := map[dlqv1.FailureClass][]string{}
	var retriable []string
	for number := range len(dlqv1.Reason_name) {
		reason := dlqv1.Reason(number)
		name := strings.TrimPrefix(reason.String(), "REASON_")
		classes[reasons.ClassOf(reason)] = append(classes[reasons.ClassOf(reason)], name)
		if policy.Retriable(reason) {
			retriable = append(retriable, name)
		}
	}
	assert.Equal(t, map[dlqv1.FailureClass][]string{
		dlqv1.FailureClass_FAILURE_CLASS_UNSPECIFIED: {"UNSPECIFIED"},
		dlqv1.FailureClass_FAILURE_CLASS_PERMANENT: {
			"MALFORMED_PAYLOAD", "SCHEMA_VIOLATION", "UNKNOWN_SCHEMA", "MISSING_ENTITY", "REJECTED", "TOO_LARGE", "UNROUTABLE", "EXPIRED",
		},
		dlqv1.FailureClass_FAILURE_CLASS_TRANSIENT: {"TIMEOUT", "DEPENDENCY_UNAVAILABLE", "RATE_LIMITED", "QUEUE_OVERFLOW"},
		dlqv1.FailureClass_FAILURE_CLASS_UNKNOWN:   {"HANDLER_ERROR", "DELIVERY_LIMIT"},
	}, classes)
	assert.Equal(t, []string{"TIMEOUT", "DEPENDENCY_UNAVAILABLE", "RATE_LIMITED", "HANDLER_ERROR", "DELIVERY_LIMIT"}, retriable)
}

func TestTrimError(t *testing.T) {
	assert.Nil(t, policy.TrimError(nil))
	assert.Nil(t, policy.TrimError(&dlqv1.Error{}))

	long := strings.Repeat("€", 20000)
	original := &dlqv1.Error{Type: long, Message: long, Stack: long}
	trimmed := policy.TrimError(original)
	assert.Equal(t, strings.Repeat("€", 256/3), trimmed.GetType())
	assert.Equal(t, strings.Repeat("€", 4096/3), trimmed.GetMessage())
	assert.Equal(t, strings.Repeat("€", 32768/3), trimmed.GetStack())
	assert.Equal(t, long, original.GetType())

	assert.Equal(t, "a\uFFFDb\uFFFD", policy.TrimError(&dlqv1.Error{Message: "a\x00b\xff"}).GetMessage())
}
