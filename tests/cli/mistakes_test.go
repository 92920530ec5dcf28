package cli_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestAMisspeltFieldIsNamedWhenACommandSelectsNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 2, timeout)
	const advice = "Did you mean payload.order_id?"
	for _, command := range [][]string{
		{"replay"}, {"letters", "discard"}, {"letters", "restore"}, {"letters", "resolve"}, {"letters", "purge"},
		{"letters", "erase", "--yes"}, {"reclassify"}, {"explain"}, {"export"},
	} {
		_, stderr := w.exits(0, append(command, "orders", "--where", "payload.oder_id == 1")...)
		assert.Contains(t, stderr, advice, "%q", command)
	}
	assert.Contains(t, w.fails(failed, "fixtures", "orders", "--out", "cases", "--where", "payload.oder_id == 1"), advice)

	plan := asJSON[*dlqv1.CreateReplayResponse](w.shell, "replay", "orders", "--dry-run", "--where", "payload.order_id == 99")
	assert.Empty(t, plan.GetReplay().GetWarnings(), "the field exists")

	w.report("orders", "-d", `{"card": {"number": "4111"}}`)
	_, stderr := w.exits(0, "letters", "list", "orders", "--where", `payload.card.number == "4111"`)
	assert.Contains(t, stderr, "payload.card.number is redacted")
	discard := asJSON[*dlqv1.DiscardLettersResponse](w.shell, "letters", "discard", "orders", "--dry-run", "--where", `payload.card.number == "4111"`)
	assert.Equal(t, []string{"The field payload.card.number is redacted, so only an erasure can select by it."}, discard.GetWarnings())
	erasure := asJSON[*dlqv1.EraseLettersResponse](w.shell, "letters", "erase", "-", "--dry-run", "--where", `payload.card.number == "5500"`)
	assert.Empty(t, erasure.GetWarnings(), "an erasure sees the field")
}

// losingSecondAnswer returns the URL of a proxy that passes on every call, but loses the answer
// to the second. The first call of a command counts letters, and the second changes them.
func (w *world) losingSecondAnswer() string {
	gateway, err := url.Parse(w.gateway.URL)
	require.NoError(w.t, err)
	forward := httputil.NewSingleHostReverseProxy(gateway)
	var calls atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		if calls.Add(1) == 2 {
			forward.ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(answer, request)
	}))
	w.t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestAChangeWhoseAnswerIsLostSaysWhatItDid(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fail("orders", 3, timeout)
	for _, step := range [][2]string{{"discard", "Discarded"}, {"restore", "Restored"}, {"resolve", "Resolved"}, {"purge", "Purged"}} {
		stdout, stderr := w.exits(0, "letters", step[0], "orders", "--all", "--yes", "--server", w.losingSecondAnswer())
		assert.Contains(t, stderr, "The gateway is unavailable")
		assert.Equal(t, step[1]+" 3 letters of orders.\n", stdout)
	}
	assert.EqualValues(t, 3, w.counts("orders").GetPurged())

	w.fail("orders", 1, timeout)
	assert.Contains(t, w.fails(unavailable, "letters", "erase", "orders", "--all", "--yes", "--server", w.losingSecondAnswer()), "the letters may have changed")
	assert.EqualValues(t, 4, w.counts("orders").GetPurged())
}

func TestAnswersUseTheWordsOfTheCommandLine(t *testing.T) {
	t.Parallel()
	w := newWorldWith(t, gatewaybed.Options{Config: "    capture: {paused: true}\n"})
	ids := w.fail("orders", 2, timeout)

	assert.Contains(t, w.ok("letters", "discard", "orders", ids[0]+","+ids[1], "--dry-run"), "Would discard 2 letters")
	assert.Contains(t, w.fails(failed, "letters", "discard", "orders", "e-1"), "must be a letter's id")
	assert.Contains(t, w.fails(failed, "letters", "list", "--max-id", "e-1"), "must be a letter's id")
	assert.Contains(t, w.fails(failed, "letters", "list", "--group", "9f2c"), "must be a group's whole id")

	started := asJSON[*dlqv1.CreateReplayResponse](w.shell, "replay", "notes", "--reason", "timeout", "--contains", "STATE_OPEN", "--request-id", "r", "--yes", "--detach")
	for _, shown := range []string{w.ok("replays", "show", started.GetReplay().GetId()), w.ok("audit")} {
		assert.Regexp(t, `"reason": *\["timeout"\], *"contains": *"STATE_OPEN"`, shown)
	}
	w.ok("letters", "erase", "orders", "--contains", "e-2", "--yes")
	assert.Contains(t, w.ok("audit", "orders"), `"[erased]"`, "on a route that redacts")
	_, stderr := w.exits(0, "audit", "--actor", "nobody")
	assert.Equal(t, "No audit entries match.\n", stderr)

	eventually(t, "the warning that capture is paused", func() bool {
		_, stderr := w.exits(0, "routes", "resume", "orders")
		return stderr != ""
	})
	_, stderr = w.exits(0, "routes", "resume", "orders")
	assert.Contains(t, stderr, "Capture is still paused")
}
