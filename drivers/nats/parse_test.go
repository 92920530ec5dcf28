package nats

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestStoredFormats(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 60, time.UTC)
	assert.Equal(t, "011886caf21c96323c00000000000004a3", hex.EncodeToString(identity(byEntry, at, 1187)))
	assert.Equal(t, "021886caf21c96323c00000000000004a3", hex.EncodeToString(identity(byPosition, at, 1187)))
	assert.Equal(t, "20260102T030405.000000060Z", incarnation(at))
	assert.Equal(t, "dlq-gateway_ORDERS_billing_9c5eeefaf968", advisoryDurable(consumerName{"ORDERS", "billing"}))
	assert.NotEqual(t, advisoryDurable(consumerName{"A_B", "C"}), advisoryDurable(consumerName{"A", "B_C"}))
}

func TestDeadLetterQueue(t *testing.T) {
	for route, want := range map[drivers.Route]string{
		{Source: "ORDERS/billing"}:                              "ORDERS/billing/advisories",
		{Source: "ORDERS/billing", DeadLetters: "DEAD"}:         "DEAD",
		{Source: "ORDERS/billing", DeadLetters: "DEAD/audit"}:   "DEAD/audit",
		{Source: "ORDERS/billing", DeadLetters: "DEAD/"}:        "",
		{Source: "ORDERS/billing", DeadLetters: "ORDERS/audit"}: "",
		{Source: "ORDERS"}:                                      "",
		{Source: "ORDERS/billing/x"}:                            "",
		{Source: "ORDERS/*"}:                                    "",
		{Source: "orders.created/billing"}:                      "",
		{Source: "ORDERS/billing", DeadLetters: "dead.>"}:       "",
		{Source: "ORDERS/billing", DeadLetters: "ORDERS"}:       "",
		{Source: "ORDERS/billing", ReplayTo: "orders.*"}:        "",
		{Source: "ORDERS/billing", ReplayTo: "$JS.API.INFO"}:    "",
	} {
		got, err := new(broker).DeadLetterQueue(route)
		assert.Equal(t, want, got, "%v", route)
		assert.Equal(t, want == "", err != nil, "%v: %v", route, err)
	}
}

func TestMatchesAgreesWithTheServer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`((a|b|\*)\.){0,3}(a|b|\*|>)`).Draw(t, "pattern")
		subject := rapid.StringMatching(`([ab]\.){0,3}[ab]`).Draw(t, "subject")
		require.Equal(t, server.SubjectsCollide(pattern, subject), matches(pattern, subject))
	})
}

func TestUnparsedHeadersAreKept(t *testing.T) {
	m := decodeStored(&storedMessage{Header: []byte("NATS/1.0\r\nno colon\r\n\r\n"), Data: []byte("order")})
	assert.Equal(t, "order", string(envelope.Body(m)))
	assert.Contains(t, envelope.Find(m, rawHeader).GetText(), "no colon")
}

func FuzzAdvisory(f *testing.F) {
	f.Add([]byte(`{"type":"`+terminatedType+`","timestamp":"2026-01-02T03:04:05Z","stream":"S","consumer":"c","stream_seq":1,"deliveries":2,"reason":"no"}`),
		[]byte("NATS/1.0\r\nNats-Msg-Id: \xff\r\nContent-Type: \xfe\r\n\r\n"), "orders.\xff")
	f.Fuzz(func(t *testing.T, data, header []byte, subject string) {
		a := parseAdvisory(data, consumerName{"S", "c"})
		if a == nil {
			return
		}
		a.original = &storedMessage{Subject: subject, Header: header}
		delivery := drivers.Delivery{Handle: &entry{}}
		a.apply(&delivery, &source{consumerName: consumerName{"S", "c"}, streamInfo: &jetstream.StreamInfo{}})
		require.Equal(t, "S", delivery.Message.GetOrigin().GetStream())
		require.GreaterOrEqual(t, delivery.Failure.Attempts, 0)
		for _, storable := range []proto.Message{delivery.Message, delivery.Failure.Error} {
			_, err := proto.Marshal(storable)
			require.NoError(t, err)
		}
	})
}

func FuzzAddress(f *testing.F) {
	f.Add("orders.created")
	f.Add("orders.*")
	f.Fuzz(func(t *testing.T, subject string) {
		if checkAddress(subject) == nil {
			require.True(t, server.IsValidLiteralSubject(subject))
		}
	})
}
