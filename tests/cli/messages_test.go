package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestPublish(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const body = "\ufeffas saved\r\n\xff"
	w.withInput(body).ok("publish", "notes", "--id", "n-1", "-H", "link=a:b", "-H", "query: a=b")
	arrived := w.notes.Take(t, 1)[0]
	assert.Equal(t, body, string(envelope.Body(arrived)))
	assert.Equal(t, "a:b", envelope.Find(arrived, "link").GetText())
	assert.Equal(t, "a=b", envelope.Find(arrived, "query").GetText())

	const valid = `{"order_id":1,"currency":"EUR"}`
	stdout, stderr := w.exits(attention, "publish", "orders", "--lines", w.write("orders.jsonl", "\ufeff"+valid+"\r\n\r\n{}\r\n"))
	assert.Regexp(t, `(?s)Published 1 message\..*dead_lettered +\d+ +schema_violation`, stdout)
	assert.Contains(t, stderr, "dlq letters show")
	assert.Equal(t, valid, string(envelope.Body(w.orders.Take(t, 1)[0])))
	assert.Contains(t, w.fails(failed, "publish", "orders", "absent.json"), "absent.json")
}

func TestReceiveAndSettle(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	assert.Contains(t, w.fails(0, "receive", "notes", "--wait", "10ms"), "No messages")
	w.withInput("one\ntwo\nthree\n").ok("publish", "notes", "--lines")
	receive := func() string {
		deliveries := asJSON[*dlqv1.ReceiveResponse](w.shell, "receive", "notes", "--wait", "1m", "--lease", "10m").GetDeliveries()
		require.Len(t, deliveries, 1)
		return deliveries[0].GetReceipt()
	}
	assert.Contains(t, w.ok("receive", "notes", "--ack", "--wait", "1m"), "Payload\n  one\n")
	receipt := receive()
	assert.Contains(t, w.ok("ack", "notes", receipt), "completed")
	w.fails(failed, "ack", "notes", receipt)
	assert.Regexp(t, `dead_lettered +\d+ +rejected`, w.ok("nack", "notes", receive(), "--reason", "rejected", "--error", "no"))
	eventually(t, "every message to be settled", func() bool {
		info, err := w.notes.Consumer.Info(t.Context())
		require.NoError(t, err)
		return info.NumAckPending == 0 && info.NumPending == 0
	})
	assert.EqualValues(t, 1, w.counts("notes").GetReceived())
}

func TestReport(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	assert.Regexp(t, `retry_inline .*timeout +retry in`, w.ok("report", "notes", "-d", "x", "--reason", "timeout", "--attempt", "1"))
	first := w.report("notes", "-d", "x", "--request-id", "r-1")
	assert.Equal(t, first, w.report("notes", "-d", "x", "--request-id", "r-1"))
	assert.Contains(t, w.fails(failed, "report", "notes", "-d", "x", "--attempt", "0"), "attempt")
}
