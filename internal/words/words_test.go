package words

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestValuesReadAsPlainWords(t *testing.T) {
	for want, got := range map[string]string{
		"0 letters":                   Count(0, "letter"),
		"1 letter":                    Count(1, "letter"),
		"1,200 letters":               Count(1200, "letter"),
		"0 seconds":                   Duration(0),
		"250 milliseconds":            Duration(250 * time.Millisecond),
		"1 minute 30 seconds":         Duration(90 * time.Second),
		"2 hours":                     Duration(2*time.Hour + 59*time.Second),
		"7 days":                      Duration(168 * time.Hour),
		"schema violation":            Enum(dlqv1.Reason_REASON_SCHEMA_VIOLATION),
		"":                            Enum(dlqv1.Reason(0)) + Enum(dlqv1.Reason(999)),
		"still invalid, already sent": Enums([]dlqv1.Skip{dlqv1.Skip_SKIP_STILL_INVALID, dlqv1.Skip_SKIP_ALREADY_SENT}),
	} {
		assert.Equal(t, want, got)
	}
}
