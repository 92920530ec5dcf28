package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

func TestReplayPlansAsksAndFinishes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 5, timeout)
	w.fail("orders", 2, rejected)

	assert.Contains(t, w.ok("replay", "orders", "--reason", "timeout", "--dry-run", "--yes"), "5 letters selected, 5 to send")
	assert.Contains(t, w.fails(usage, "replay", "orders", "--all"), "--yes")
	w.withInput("n\n").fails(failed, "replay", "orders", "--all")
	assert.Contains(t, w.ok("replay", "orders", "--reason", "expired"), "Nothing to send")
	require.Empty(t, w.replays())

	term := w.onTerminal("replay", "orders", "--reason", "timeout", "--note", "fixed")
	term.expect("Send 5 letters? [y/N]")
	term.press("y\n")
	term.expect("[####################] 100%")
	assert.Contains(t, term.exits(0), "is done: 5 of 5 sent")
	assert.Len(t, w.orders.Take(t, 5), 5)
	assert.EqualValues(t, 2, w.counts("orders").GetDead())

	replay := w.replays()[0]
	assert.NotEmpty(t, replay.GetRequestId())
	assert.Regexp(t, `\n`+replay.GetId()+` +orders +done .* 5 of 5 sent`, w.ok("replays", "--route", "orders", "--state", "done"))
	assert.Regexp(t, `(?s)Note +fixed.*Filter +\{"reason":\["timeout"\]\}`, w.ok("replays", "show", replay.GetId()))
	assert.Len(t, asJSON[*dlqv1.ListReplayItemsResponse](w.shell, "replays", "items", replay.GetId(), "--state", "sent").GetItems(), 5)
}

func TestReplayWithAPatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.report("orders", "-d", `{"order_id":9007199254740993}`)
	assert.Regexp(t, `1 +still_invalid .*--patch`, w.fails(attention, "replay", "orders", id, "--yes"))

	_, plan := w.exits(0, "replay", "orders", id, "--yes", "--patch-file", w.write("patch.json", "\ufeff{\r\n\"currency\": \"EUR\"}\r\n"))
	assert.Contains(t, plan, "Patch of letter "+id+"\n  + /currency \"EUR\"\n")
	body := string(envelope.Body(w.orders.Take(t, 1)[0]))
	assert.Contains(t, body, "9007199254740993")
	assert.Contains(t, body, "EUR")

	forced := w.report("orders", "-d", "{}")
	done := asJSON[*dlqv1.GetReplayResponse](w.shell, "replay", "orders", forced, "-y", "--force", "Still-Invalid", "--destination", w.notes.Subject)
	assert.EqualValues(t, 1, done.GetReplay().GetCounts().GetSent())
	assert.Equal(t, "{}", string(envelope.Body(w.notes.Take(t, 1)[0])))
}

func TestARepeatedRequestIDFollowsTheFirstReplay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 3, timeout)
	for range 2 {
		assert.Contains(t, w.ok("replay", "orders", "--all", "--yes", "--request-id", "deploy-7"), "3 of 3 sent")
	}
	assert.Len(t, w.replays(), 1)
}

func TestARefusedLetterNeedsAttention(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("notes", 1, timeout)
	config := w.notes.Stream.CachedInfo().Config
	config.MaxMsgSize = 1
	_, err := w.bed.JetStream().UpdateStream(t.Context(), config)
	require.NoError(t, err)
	stdout, stderr := w.exits(attention, "replay", "notes", "--all", "--yes")
	assert.Contains(t, stdout, "0 of 1 sent, 1 refused")
	assert.Contains(t, stderr, "dlq replays items")
}

func TestDetachSteerAndComeBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 20, timeout)
	term := w.onTerminal("replay", "orders", "--all", "--yes", "--rate", "0.01", "--server", w.gateway.URL)
	term.expect("of 20 sent")
	term.press("\x03")
	screen := term.exits(detached)
	replay := w.replays()[0]
	id := replay.GetId()
	assert.Contains(t, screen, "dlq replays watch "+id+" --server "+w.gateway.URL)
	assert.Equal(t, dlqv1.ReplayState_REPLAY_STATE_RUNNING, replay.GetState())

	assert.Regexp(t, `State +paused`, w.ok("replays", "pause", id))
	assert.Contains(t, w.fails(attention, "replays", "watch", id), "dlq replays resume "+id)
	assert.Regexp(t, `State +running`, w.ok("replays", "resume", id))

	term = w.onTerminal("replays", "watch", id)
	term.expect("of 20 sent")
	w.gateway.Stop()
	term.expect("unavailable")
	w.gateway.Restart()
	assert.Regexp(t, `Rate +400/s`, w.ok("replays", "rate", id, "400"))
	assert.Contains(t, term.exits(0), "is done: 20 of 20 sent")
}

func TestPauseARouteAndCancelItsReplay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 2, timeout)
	w.ok("routes", "pause", "orders")
	assert.Regexp(t, `\norders .*paused`, w.ok("routes"))
	replay := asJSON[*dlqv1.CreateReplayResponse](w.shell, "replay", "orders", "--all", "-y", "--detach",
		"--canary", "1", "--observe", "1m", "--max-return-ratio", "0.5").GetReplay()
	assert.EqualValues(t, 1, replay.GetCanary().GetSize())
	assert.EqualValues(t, 60, replay.GetCanary().GetObserve().GetSeconds())
	assert.InDelta(t, 0.5, replay.GetMaxReturnRatio(), 0)

	w.ok("replays", "cancel", replay.GetId())
	assert.Contains(t, w.fails(attention, "replays", "watch", replay.GetId()), "cancelled")
	assert.False(t, asJSON[*dlqv1.ResumeRouteResponse](w.shell, "routes", "resume", "orders").GetRoute().GetPaused())
	assert.EqualValues(t, 2, w.counts("orders").GetDead())
}

func TestRedoSendsAgainWhatAReplaySent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 3, timeout)
	w.ok("replay", "orders", "--all", "--yes")
	first := w.replays()[0].GetId()
	w.fail("orders", 2, rejected)
	w.orders.Take(t, 3)

	assert.Contains(t, w.ok("replays", "redo", first, "--dry-run"), "3 letters selected, 3 to send")
	assert.Contains(t, w.ok("replays", "redo", first, "--yes"), "3 of 3 sent")
	assert.Len(t, w.orders.Take(t, 3), 3)
	assert.EqualValues(t, 2, w.counts("orders").GetDead())
	w.fails(failed, "replays", "redo", "999", "--yes")
}

func TestWaitFailsWhenTooManyLettersComeBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.gateway.AwaitHealth(t, "orders", dlqv1.HealthState_HEALTH_STATE_OK)
	w.fail("orders", 4, timeout)
	term := w.onTerminal("replay", "orders", "--all", "--yes", "--wait", "2m")
	term.expect("done sending")
	w.orders.Fail(t, 4)
	assert.Contains(t, term.exits(attention), "of 4 letters came back")

	assert.Contains(t, w.ok("replay", "orders", "--all", "--yes", "--wait", "300ms"), "is done")
}
