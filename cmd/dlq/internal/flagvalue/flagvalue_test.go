package flagvalue

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestTimes(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	for want, spellings := range map[string][]string{
		"2026-03-10T10:00:00Z": {"now", " NOW "},
		"2026-03-10T08:30:00Z": {"90m", "1.5h", "1h 30m ago"},
		"2026-03-03T10:00:00Z": {"7d", "1w"},
		"2026-03-09T22:00:00Z": {"today"},
		"2026-03-08T22:00:00Z": {"Yesterday"},
		"2026-02-28T22:00:00Z": {"2026-03-01", "2026/3/1", "20260301", "1 Mar 2026", "march 1, 2026", "01-MAR-2026"},
		"2026-03-01T12:30:00Z": {"2026-03-01 14:30", "2026-03-01T14:30:00", "2026-03-01t12:30:00z", "2026-03-01 12:30:00 UTC", "2026-03-01T07:30-05:00"},
	} {
		for _, text := range spellings {
			got, err := parseTime(text, now)
			require.NoError(t, err, text)
			assert.Equal(t, want, got.UTC().Format(time.RFC3339), text)
		}
	}
	for text, want := range map[string]string{
		"01/03/2026": "either order", "1.3.26": "either order",
		"": "expected", "2": "expected", "-2h": "expected", "2026-02-30": "expected", "3M": "expected",
	} {
		_, err := parseTime(text, now)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestEnums(t *testing.T) {
	for _, text := range []string{"in_doubt", "In-Doubt", " in doubt", "STATE_IN_DOUBT", "state_in_doubt"} {
		got, err := parseEnum[dlqv1.State](text)
		require.NoError(t, err)
		assert.Equal(t, dlqv1.State_STATE_IN_DOUBT, got)
	}
	for _, text := range []string{"", "unspecified", "3", "deadd"} {
		_, err := parseEnum[dlqv1.State](text)
		assert.ErrorContains(t, err, "expected one of: retrying, parked, dead,")
	}
}
