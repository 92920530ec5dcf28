package servicebus

import (
	"encoding/hex"
	"net/url"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
)

func TestDeadLetterQueue(t *testing.T) {
	for route, want := range map[drivers.Route]string{
		{Source: "Orders"}:                                                   "orders/$deadletterqueue",
		{Source: "queue:eu/orders"}:                                          "eu/orders/$deadletterqueue",
		{Source: "events/billing"}:                                           "events/subscriptions/billing/$deadletterqueue",
		{Source: "eu/events/subscriptions/billing"}:                          "eu/events/subscriptions/billing/$deadletterqueue",
		{Source: "orders", DeadLetters: "orders/$deadletterqueue"}:           "orders/$deadletterqueue",
		{Source: "orders", DeadLetters: "orders/$Transfer/$DeadLetterQueue"}: "orders/$deadletterqueue",
		{Source: "orders", DeadLetters: "errors"}:                            "errors",
		{Source: "orders", DeadLetters: "errors/all", ReplayTo: "eu/retry"}:  "errors/subscriptions/all",
	} {
		name, err := new(broker).DeadLetterQueue(route)
		require.NoError(t, err, "%+v", route)
		assert.Equal(t, want, name)
	}
	for route, want := range map[drivers.Route]string{
		{}:                                  "source:",
		{Source: "orders/"}:                 "source:",
		{Source: "orders/../other"}:         "source:",
		{Source: "orders?x=1"}:              "source:",
		{Source: "orders/$DeadLetterQueue"}: "source:",
		{Source: "orders", DeadLetters: "ORDERS"}:                    "is the source itself",
		{Source: "orders", ReplayTo: "events/Subscriptions/billing"}: "replay_to:",
	} {
		_, err := new(broker).DeadLetterQueue(route)
		assert.ErrorContains(t, err, want, "%+v", route)
	}
}

func TestAMQPEndpoint(t *testing.T) {
	for text, want := range map[string]string{
		"ns.example":                "ns.example:5671",
		"https://ns.example:443/":   "ns.example:5671",
		"Endpoint=sb://ns.example/": "ns.example:5671",
		"Endpoint=sb://localhost;UseDevelopmentEmulator=true":      "localhost:5672",
		"Endpoint=sb://localhost:7000;UseDevelopmentEmulator=true": "localhost:7000",
	} {
		ns, err := parseNamespace(text)
		require.NoError(t, err)
		endpoint, err := ns.amqpEndpoint("")
		require.NoError(t, err)
		assert.Equal(t, want, endpoint)
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"PT1M": time.Minute, "PT0.5S": time.Second / 2, "P7D": 168 * time.Hour, "P1DT2H3M4S": 26*time.Hour + 184*time.Second,
		"P10675199DT2H48M5.4775807S": 0, "": 0, "1m": 0,
	} {
		assert.Equal(t, want, duration(&text), text)
	}
}

func TestIdentityIsAStoredFormat(t *testing.T) {
	received := &azservicebus.ReceivedMessage{EnqueuedTime: new(time.UnixMilli(0x0102030405)), SequenceNumber: new(int64(7))}
	assert.Equal(t, "01"+"0000000102030405"+"0000000000000007"+"64", hex.EncodeToString(place{role: roleDeadLetters}.identity(received)))
}

func FuzzParseEntity(f *testing.F) {
	for _, seed := range []string{"orders", "queue:a/b", "a/b/c", "a/Subscriptions/b", "a/%2e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entity, err := parseEntity(text)
		if err != nil {
			return
		}
		parsed, err := url.Parse("https://host/" + entity.Path())
		require.NoError(t, err)
		assert.Equal(t, "/"+entity.Path(), parsed.JoinPath().Path, "a name must mean itself in a URL")
	})
}

func FuzzParseNamespace(f *testing.F) {
	f.Add("Endpoint=sb://host/;SharedAccessKeyName=a;SharedAccessKey=b==")
	f.Add("host")
	f.Fuzz(func(t *testing.T, text string) {
		if ns, err := parseNamespace(text); err == nil {
			assert.NotEmpty(t, ns.host.Hostname())
		}
	})
}

func FuzzDuration(f *testing.F) {
	f.Add("P106751DT23H47M16.854775807S")
	f.Fuzz(func(t *testing.T, text string) { assert.GreaterOrEqual(t, duration(&text), time.Duration(0)) })
}
