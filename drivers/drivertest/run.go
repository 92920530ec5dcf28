package drivertest

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/dlq-gateway/dlq/drivers"
)

// Run checks the whole driver contract. The cases run one after another, each
// with its own connection and queue.
func Run(t *testing.T, h Harness) {
	for _, c := range []struct {
		name string
		run  func(*fixture)
	}{
		{"DrainDescribesTheFailure", drainDescribesTheFailure},
		{"UnacknowledgedComeBack", unacknowledgedComeBack},
		{"AcknowledgedStayAway", acknowledgedStayAway},
		{"BacklogCountsTheUnacknowledged", backlogCountsTheUnacknowledged},
		{"RecordKeepsDeadLettersForLater", recordKeepsDeadLettersForLater},
		{"CancelledReceiverStaysUsable", cancelledReceiverStaysUsable},
		{"ExtendKeepsTheLock", extendKeepsTheLock},
		{"ConsumeTakesFromTheSource", consumeTakesFromTheSource},
		{"ConsumeLosesNothing", consumeLosesNothing},
		{"GeneratedMessagesRoundTrip", generatedMessagesRoundTrip},
		{"LargestBodyRoundTrips", largestBodyRoundTrips},
		{"ReplayIsStampedAndCanFailAgain", replayIsStampedAndCanFailAgain},
		{"FirstPublishKeepsTheID", firstPublishKeepsTheID},
		{"DedupID", dedupID},
		{"RefusedMessageHoldsNothingBack", refusedMessageHoldsNothingBack},
		{"UnknownDestination", unknownDestination},
		{"ResolveRefusesForeignOrigins", resolveRefusesForeignOrigins},
		{"CutAndReconnect", cutAndReconnect},
		{"OpenWhileDown", openWhileDown},
		{"OpenRefusesUnknownKeys", openRefusesUnknownKeys},
		{"ReadLogConsumesNothing", readLogConsumesNothing},
		{"CheckAndDiscoverConsumeNothing", checkAndDiscoverConsumeNothing},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(newFixture(t, h)) })
	}
}

// Open opens the harness's broker as the gateway would, until the test ends.
func Open(t testing.TB, h Harness) drivers.Broker {
	t.Helper()
	broker, err := h.Driver().Open(Config(t, h.Settings()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = broker.Close() })
	return broker
}

// Config turns a broker's entry in a configuration file into a driver's Config.
func Config(t testing.TB, settings map[string]any) drivers.Config {
	t.Helper()
	options := map[string]any{}
	for key, value := range settings {
		if key != "url" {
			options[key] = value
		}
	}
	encoded, err := yaml.Marshal(options)
	require.NoError(t, err)
	url, _ := settings["url"].(string)
	return drivers.Config{URL: url, Options: func(into any) error {
		decoder := yaml.NewDecoder(bytes.NewReader(encoded))
		decoder.KnownFields(true)
		return decoder.Decode(into)
	}}
}
