package identity_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
)

var notMarkers = []string{
	"", "1", "1.a1b2.7", "2.a1b2.7.1", "1.a1b2.7.1.1", " 1.a1b2.7.1", "1.a1b2.7.1\n",
	"1.a1b2.0.1", "1.a1b2.7.0", "1.a1b2.-7.1", "1.a1b2.+7.1", "1.a1b2.07.1", "1.a1b2.x.1",
	"1.a1b2.9223372036854775808.1", "1.a1b2.7.2147483648",
}

func TestParseMarkerRefusesOtherText(t *testing.T) {
	for _, value := range notMarkers {
		_, ok := identity.ParseMarker(value)
		assert.False(t, ok, "%q", value)
	}
}

func TestMarkersRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		marker := identity.Marker{
			Store:  rapid.StringMatching(`[0-9a-z]{1,16}`).Draw(t, "store"),
			Letter: rapid.Int64Min(1).Draw(t, "letter"), Send: rapid.Int64Range(1, math.MaxInt32).Draw(t, "send"),
		}
		parsed, ok := identity.ParseMarker(marker.String())
		require.True(t, ok)
		require.Equal(t, marker, parsed)
	})
}

func FuzzParseMarker(f *testing.F) {
	for _, value := range append([]string{"1.a1b2.7.1"}, notMarkers...) {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if marker, ok := identity.ParseMarker(value); ok {
			assert.Equal(t, value, marker.String(), "a send has one spelling")
			assert.Positive(t, marker.Letter)
			assert.Positive(t, marker.Send)
			assert.LessOrEqual(t, marker.Send, int64(math.MaxInt32))
		}
	})
}

func TestEachSendHasItsOwnDedupID(t *testing.T) {
	// In base 36 these run together alike: 1|11 and 11|1.
	numbers := []int64{1, 36, 37}
	ids := map[string]bool{}
	for _, store := range []string{"a", "a1"} {
		for _, letter := range numbers {
			for _, created := range numbers {
				for _, send := range numbers {
					ids[identity.Marker{Store: store, Letter: letter, Send: send}.DedupID(created)] = true
				}
			}
		}
	}
	assert.Len(t, ids, 2*3*3*3)
}

func TestUnstamped(t *testing.T) {
	tenant, key := header("tenant", "acme"), header("dlq-key", "42")
	headers := []*dlqv1.Header{header("dlq-replay", "1.a.1.1"), tenant, header("dlq-message-id", "e-1"), key, header("dlq-replay", "")}
	before := slices.Clone(headers)
	assert.Equal(t, []*dlqv1.Header{tenant, key}, identity.Unstamped(headers))
	assert.Equal(t, before, headers)
}
