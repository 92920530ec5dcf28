package replicas

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// freezeMidSend starts a replay, and stops its sender with SIGSTOP between a claim
// and its outcome. It returns that sender, a running peer and the replay's id.
func (c *cluster) freezeMidSend() (sender, peer *gatewaybed.Gateway, job string) {
	// Alone, the first replica must take the lease, which it keeps while the replay crawls.
	sender = c.start(1)[0]
	c.fail(1000)
	c.awaitCapture(sender)
	job = c.replay(sender, &dlqv1.Filter{All: true}, 1)
	c.await("the first send", func() bool { return c.counts(sender).GetSent() > 0 })
	peer = c.start(1)[0]
	c.unleash(peer, job)

	for {
		sends, err := c.nats.JetStream().Conn().SubscribeSync(c.source.Subject)
		require.NoError(c.t, err)
		_, err = sends.NextMsg(patience)
		require.NotErrorIs(c.t, err, nats.ErrTimeout, "the replay ended before its sender was caught mid-send")
		sender.Signal(syscall.SIGSTOP)
		require.NoError(c.t, sends.Unsubscribe())
		// A commit that was already on its way may still land.
		time.Sleep(lease / 10)
		if c.counts(peer).GetSending() > 0 {
			return sender, peer, job
		}
		sender.Signal(syscall.SIGCONT)
	}
}

func (s servers) takeOverSends(t *testing.T) {
	c := s.newCluster(t, "", longWindow)
	sender, peer, job := c.freezeMidSend()

	sender.Kill()

	require.Equal(t, c.failed, c.awaitReplay(peer, job).GetSent())
	require.Positive(t, c.counter(peer, "dlq_sends_total"))
	copies, times := c.arrivals()
	require.Len(t, copies, int(c.failed))
	require.Len(t, times, int(c.failed), "the dedup window must drop every resend")
}

func (s servers) thawPastLease(t *testing.T, inDoubt string, dedupWindow time.Duration) {
	c := s.newCluster(t, "replay: {in_doubt: "+inDoubt+"}", dedupWindow)
	sender, peer, job := c.freezeMidSend()
	c.await("the peer to take over", func() bool { return c.counter(peer, "dlq_sends_total") > 0 })

	sender.Signal(syscall.SIGCONT)

	result := c.awaitReplay(peer, job)
	// A clean exit finishes whatever the old sender still had in hand.
	sender.Stop()
	copies, _ := c.arrivals()
	letters := c.letters(peer)
	require.Len(t, letters, int(c.failed))
	for body, l := range letters {
		doubted := l.GetState() == dlqv1.State_STATE_IN_DOUBT
		require.True(t, doubted || l.GetState() == dlqv1.State_STATE_SENT && copies[body] > 0, "%s is %s with %d copies", body, l.GetState(), copies[body])
		if copies[body] > 1 {
			require.True(t, l.GetPossibleDuplicate(), "%s arrived %d times, unflagged", body, copies[body])
			require.True(t, inDoubt == "resend", "%s arrived %d times", body, copies[body])
		}
	}
	require.Equal(t, c.failed, result.GetSent()+result.GetInDoubt())
	if inDoubt == "resend" || dedupWindow == longWindow {
		require.Zero(t, result.GetInDoubt())
	}
}

// webhook notes each call as its status and the kind of alert.
type webhook struct {
	mu    sync.Mutex
	calls []string
}

func (w *webhook) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	var body struct {
		Status string
		Alert  struct{ Kind string }
	}
	if err := json.NewDecoder(request.Body).Decode(&body); err != nil {
		response.WriteHeader(http.StatusBadRequest)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, body.Status+" "+body.Alert.Kind)
}

// news leaves out repeats: a call is made again if its replica dies before recording it.
func (w *webhook) news() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Compact(slices.Clone(w.calls))
}

func (s servers) takeOverHousekeeping(t *testing.T) {
	hook := &webhook{}
	server := httptest.NewServer(hook)
	t.Cleanup(server.Close)
	c := s.newCluster(t, fmt.Sprintf(
		"retention: {reasons: {expired: 200ms}, closed: 200ms, warn: off}, alerts: {depth: 50, new_group: off, regression: off, webhook: %q}", server.URL), longWindow)
	const firing, resolved = "firing ALERT_KIND_DEPTH", "resolved ALERT_KIND_DEPTH"
	// Alone, the first replica must take the lease.
	first := c.start(1)[0]
	c.fail(50)
	c.await("the first alert", func() bool { return len(hook.news()) == 1 })
	peers := c.start(2)

	first.Kill()

	_, err := peers[0].Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
		Route: route, Reason: dlqv1.Reason_REASON_EXPIRED, Message: &dlqv1.Message{Body: &dlqv1.Message_Text{Text: "stale"}},
	})
	require.NoError(t, err)
	c.await("retention to discard and purge", func() bool { return c.counts(peers[1]).GetPurged() == 1 })
	require.EqualValues(t, 50, c.counts(peers[1]).GetDead())

	_, err = peers[0].Letters.DiscardLetters(t.Context(), &dlqv1.DiscardLettersRequest{Route: route, Filter: &dlqv1.Filter{All: true}})
	require.NoError(t, err)
	c.await("the dead replica's alert to resolve", func() bool { return len(hook.news()) == 2 })
	c.fail(50)
	c.await("a new alert", func() bool { return len(hook.news()) == 3 })
	require.Equal(t, []string{firing, resolved, firing}, hook.news())
	alerts, err := peers[1].Platform.ListAlerts(t.Context(), &dlqv1.ListAlertsRequest{})
	require.NoError(t, err)
	require.Len(t, alerts.GetAlerts(), 1)
}
