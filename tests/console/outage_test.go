package console_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// front is a reverse proxy before a gateway. intercept sees each request first, and returns true if it has answered.
func front(t *testing.T, gateway *gatewaybed.Gateway, intercept func(w http.ResponseWriter, r *http.Request, pass http.Handler) bool) string {
	t.Helper()
	target, err := url.Parse(gateway.URL)
	require.NoError(t, err)
	pass := httputil.NewSingleHostReverseProxy(target)
	pass.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r, pass) {
			pass.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// losingAnswers is a front that loses the answer to the next call that ends in the suffix, once armed.
func losingAnswers(t *testing.T, gateway *gatewaybed.Gateway, suffix string) (address string, arm func()) {
	var armed atomic.Bool
	return front(t, gateway, func(w http.ResponseWriter, r *http.Request, pass http.Handler) bool {
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, suffix) || !armed.Swap(false) {
			return false
		}
		pass.ServeHTTP(httptest.NewRecorder(), r)
		http.Error(w, "the upstream hung up", http.StatusBadGateway)
		return true
	}), func() { armed.Store(true) }
}

func TestAFrozenGatewayIsNotTakenForAQuietOne(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "")
	alerts, letters := openTab(t, bed.URL), openTab(t, bed.URL)
	alerts.visit("#/alerts")
	alerts.see(".empty", "No alerts are firing")
	letters.visit("#/routes/orders/letters")
	letters.see(".empty", "No open letters match")

	bed.Signal(syscall.SIGSTOP)
	letters.enter("#contains", "acme\r")
	alerts.see(".stale", "This page may be out of date. It was last current at")
	alerts.see(".empty", "It is not known whether alerts are firing")
	alerts.see(".topbar .badge", "unknown")
	alerts.lacks("main", "No alerts are firing")
	letters.see(".problem", "The gateway did not answer")

	bed.Signal(syscall.SIGCONT)
	alerts.see(".empty", "No alerts are firing")
	alerts.seeNo(".stale", "out of date")
	letters.see(".empty", "No open letters match")
}

func TestPagesRecoverByThemselvesAndAlertsDoNotSeemCleared(t *testing.T) {
	t.Parallel()
	bed := routebed.New(t, "alerts: {depth: 1, new_group: false}")
	bed.Settle(routebed.Permanent, routebed.Text("m", "{}"))
	policy, check := openTab(t, bed.URL), openTab(t, bed.URL)
	policy.see(".topbar .badge", "1")
	check.visit("#/routes/orders")
	check.see("h1", "orders")

	bed.Kill()
	policy.visit("#/routes/orders/policy")
	check.visit("#/routes/orders/check")
	policy.see(".problem", "did not answer")
	check.see(".problem", "did not answer")
	policy.see(".topbar .badge", "1?")

	bed.Restart()
	policy.see(".facts", "Delayed retries")
	check.see(".card", "Check again")
	for _, b := range []*tab{policy, check} {
		b.seeNo(".problem", "")
		b.seeNo(".stale", "out of date")
	}
}

func TestADiscardWhoseAnswerIsLostSaysWhatHappened(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 3)
	address, loseNext := losingAnswers(t, gateway, ":discard")
	b := openTab(t, address)

	b.visit("#/routes/default/letters")
	b.click(".toolbar .button", "Discard")
	b.enter("dialog [name=note]", "test orders")
	loseNext()
	b.click("dialog .danger", "Discard 3 letters")
	b.see("dialog [role=alert]", "may or may not have been done")
	require.EqualValues(t, 3, counts(t, gateway, "default").GetDiscarded())

	b.click("dialog .danger", "Discard 3 letters")
	b.see(".toast", "Discarded 3 letters")
	b.visit("#/audit")
	b.see(".pager", "1 action")
}

func TestAReplayWhoseAnswerIsLostStartsOnce(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 3)
	address, loseNext := losingAnswers(t, gateway, "/replays")
	b := openTab(t, address)

	b.visit("#/routes/default/plan")
	b.see(".start .primary", "Replay 3 letters")
	loseNext()
	b.click(".start .primary", "Replay 3 letters")
	b.see("[role=alert]", "may or may not have been done")
	b.click(".start .primary", "Replay 3 letters")
	b.see("h2", "3 of 3 letters sent")
	onlyReplay(t, gateway)
}

func TestALongSearchShowsProgressAndStopsWhenTheReaderLeaves(t *testing.T) {
	t.Parallel()
	gateway := gatewaybed.Start(t, gatewaybed.Options{})
	reportValid(t, gateway, "Apple", 1)
	// The front stands in for a search that never ends.
	var running sync.Map
	abandoned := make(chan string, 8)
	b := openTab(t, front(t, gateway, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if _, found := running.Load(strings.TrimPrefix(r.URL.Path, "/v1/searches/")); found {
			_, _ = io.WriteString(w, `{"read": "120000", "total": "2000000"}`)
			return true
		}
		text := r.URL.Query().Get("filter.contains")
		if text == "" {
			return false
		}
		running.Store(r.Header.Get("Dlq-Search-Id"), true)
		<-r.Context().Done()
		abandoned <- text
		return true
	}))
	nextAbandoned := func() string {
		select {
		case text := <-abandoned:
			return text
		case <-time.After(patience):
			return "none"
		}
	}

	b.visit("#/routes/default/letters?contains=first")
	b.see(".loading", "Searched 120,000 of 2,000,000 letters")
	b.do(chromedp.KeyEvent("/"))
	eval[bool](b, "(document.activeElement.select(), true)")
	b.do(chromedp.KeyEvent("second\r"))
	assert.Equal(t, "first", nextAbandoned())
	b.see(".loading", "Searched 120,000")
	b.visit("#/alerts")
	assert.Equal(t, "second", nextAbandoned())
}
