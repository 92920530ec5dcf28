package platform_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// receiver is an HTTP server that records what it is sent.
type receiver struct {
	url string
	// status is its answer, 200 at first.
	status atomic.Int32

	mu       sync.Mutex
	received []post
}

type post struct {
	path, body string
	header     http.Header
	status     int
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	r.status.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // A short body fails the test that reads it.
		p := post{request.URL.Path, string(body), request.Header, int(r.status.Load())}
		r.mu.Lock()
		r.received = append(r.received, p)
		r.mu.Unlock()
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(p.status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// posts returns those that got this answer.
func (r *receiver) posts(status int) []post {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.received), func(p post) bool { return p.status != status })
}

func (r *receiver) await(t *testing.T, status, n int) []post {
	t.Helper()
	return gatewaybed.Await(t, fmt.Sprint(n, " calls answered with ", status), func() []post { return r.posts(status) },
		func(posts []post) bool { return len(posts) >= n })
}

func (p post) alert(t *testing.T) (status string, alert *dlqv1.Alert) {
	var body struct {
		Status string
		Alert  json.RawMessage
	}
	alert = &dlqv1.Alert{}
	require.NoError(t, json.Unmarshal([]byte(p.body), &body))
	require.NoError(t, protojson.Unmarshal(body.Alert, alert))
	return body.Status, alert
}

// requireFiredAndResolved waits for the end of an alert, of which the webhook
// must have accepted just two calls.
func (r *receiver) requireFiredAndResolved(t *testing.T, want *dlqv1.Alert) {
	t.Helper()
	posts := r.await(t, http.StatusOK, 2)
	require.Len(t, posts, 2)
	for i, phase := range []string{"firing", "resolved"} {
		status, got := posts[i].alert(t)
		require.Equal(t, phase, status)
		require.Equal(t, []any{want.GetId(), want.GetKind(), want.GetRoute(), want.GetOwner(), phase == "resolved"},
			[]any{got.GetId(), got.GetKind(), got.GetRoute(), got.GetOwner(), got.GetResolveTime() != nil})
		require.Equal(t, want.GetId()+"-"+phase, posts[i].header.Get("Dlq-Delivery"))
	}
}

func TestWebhookCallsAreSignedAndRetriedInOrderAcrossRestart(t *testing.T) {
	t.Parallel()
	const secret = "signing-secret"
	hook, working := newReceiver(t), newReceiver(t)
	hook.status.Store(http.StatusTemporaryRedirect)
	s := start(t, fmt.Sprintf("routes: {orders: {source: @orders, alerts: {depth: 1, new_group: off, webhook: [{url: %q, secret: %s}, %q]}}}",
		hook.url+"/private-path", secret, working.url))
	s.reject("orders", "{}")
	alert := s.awaitAlerts(1)[0]
	hook.await(t, http.StatusTemporaryRedirect, 1)
	hook.status.Store(http.StatusServiceUnavailable)
	s.discard("orders", everything)
	working.requireFiredAndResolved(t, alert)
	hook.await(t, http.StatusServiceUnavailable, 1)

	s.Stop()
	hook.status.Store(http.StatusOK)
	s.Restart()
	hook.requireFiredAndResolved(t, alert)

	require.Empty(t, working.posts(http.StatusOK)[0].header.Get("Dlq-Signature"))
	for _, p := range slices.Concat(hook.posts(http.StatusServiceUnavailable), hook.posts(http.StatusOK)) {
		require.Equal(t, "/private-path", p.path, "a redirect is not followed")
		var signed int64
		var signature []byte
		must(fmt.Sscanf(p.header.Get("Dlq-Signature"), "t=%d,v1=%x", &signed, &signature))(t)
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%d.%s", signed, p.body)
		require.Equal(t, mac.Sum(nil), signature)
		require.WithinDuration(t, time.Now(), time.Unix(signed, 0), 10*time.Minute)
	}
	require.Contains(t, s.Output(), "answered 503")
	require.NotContains(t, s.Output(), "private-path")
	require.NotContains(t, s.Output(), secret)
}

func TestSlackGetsErrorsAsPlainText(t *testing.T) {
	t.Parallel()
	slack := newReceiver(t)
	s := start(t, fmt.Sprintf("routes: {orders: {source: @orders, owner: team-billing, alerts: {new_group: true, webhook: {url: %q, format: slack}}}}", slack.url))
	s.report("orders", &dlqv1.Failure{Message: s.message("orders", "{}"), Reason: rejected, Error: &dlqv1.Error{Type: "<!channel>"}})

	var message struct{ Text string }
	require.NoError(t, json.Unmarshal([]byte(slack.await(t, http.StatusOK, 1)[0].body), &message))
	require.True(t, strings.HasPrefix(message.Text, "[FIRING] orders (team-billing): "), message.Text)
	require.Contains(t, message.Text, "&lt;!channel&gt;")
}
