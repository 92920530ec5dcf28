package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestRepairFlagsApplyInTheOrderTyped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.report("notes", "-d", `{"order_id":1,"a":"1.50","x=y":1}`)
	_, plan := w.exits(0, "replay", "notes", id, "--yes",
		"--set", "payload.a=decimal(payload.a)", "--rename", "payload.a=payload.b", "--set", "payload.a = payload.b == 1.5",
		"--remove", "payload.b", "--set", `payload["x=y"]=[1, 2]`, "--set", "payload.currency='EUR'", "--set", "headers.v='2'")
	assert.Equal(t, `{"order_id":1,"x=y":[1,2],"a":true,"currency":"EUR"}`, string(envelope.Body(w.notes.Take(t, 1)[0])))
	assert.Contains(t, plan, "Repair of letter "+id+"\n  - /a \"1.50\"\n  + /a true\n")
	assert.Contains(t, plan, `+ header v "2"`)
	assert.Contains(t, w.ok("replays", "show", "1"), `--set 'payload.currency='\''EUR'\'''`)

	assert.Contains(t, w.fails(usage, "replay", "orders", id, "--set", "payload.a"), "PATH=EXPRESSION")
	assert.Contains(t, w.fails(failed, "replay", "orders", id, "--set", "payload.a=EUR"), "text needs quotes")
}

func TestOneFlagTakesTheSuggestedRepair(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	hopeless := w.report("orders", "-d", `{}`)
	assert.Contains(t, w.fails(failed, "replay", "orders", hopeless, "--suggested", "--yes"), "suggests no repair")

	id := w.report("orders", "-d", `{"orderId":7,"currency":"EUR"}`)
	assert.Regexp(t, `makes 1 letter valid .*--suggested.*\n  --rename '?payload.orderId=payload.order_id`, w.ok("replay", "orders", id, "--dry-run"))
	w.ok("replay", "orders", id, "--suggested", "--yes")
	assert.Equal(t, `{"order_id":7,"currency":"EUR"}`, string(envelope.Body(w.orders.Take(t, 1)[0])))
}
