package cli_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestMistakesOnTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	for want, args := range map[string][]string{
		"Did you mean this?":               {"rotes"},
		`unknown command "orders"`:         {"letters", "orders"},
		"missing ROUTE":                    {"replay", "--all"},
		`unexpected argument "2"`:          {"letters", "show", "1", "2"},
		"argument 1 is empty":              {"export", ""},
		"unknown flag: --reson":            {"replay", "orders", "--reson", "timeout"},
		"expected one of: malformed":       {"replay", "orders", "--reason", "timout"},
		"say which letters":                {"letters", "purge", "orders", "--yes"},
		"it is empty":                      {"letters", "discard", "orders", "--all", "--where", ""},
		"give it only once":                {"replay", "orders", "--where", "a", "--where", "b"},
		"--patch is empty":                 {"replay", "orders", "--all", "--patch", ""},
		"either order":                     {"groups", "--since", "01/02/2026"},
		"expected table or json":           {"routes", "-o", "yaml"},
		"must be a URL":                    {"routes", "--server", "nats://127.0.0.1:1"},
		"no payload":                       {"publish", "orders"},
		"expected name=value":              {"publish", "orders", "-d", "x", "-H", "tenant"},
		"RATE must be a number":            {"replays", "rate", "1", "fast"},
		"give FILE or --data, not both":    {"report", "orders", "a.json", "-d", "x"},
		"none of the others can be":        {"publish", "orders", "--lines", "--id", "a"},
		`unknown command "chek" for "dlq `: {"config", "chek"},
	} {
		stderr := s.fails(usage, args...)
		assert.Contains(t, stderr, want)
		assert.Contains(t, stderr, "--help`.")
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	t.Parallel()
	s := newShell(t).withEnv("DLQ_TOKEN=hunter2")
	listed := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	seen := 0
	var visit func(path ...string)
	visit = func(path ...string) {
		help := s.ok(append(path, "--help")...)
		seen++
		assert.Contains(t, help, "Examples:\n  dlq "+strings.Join(path, " "))
		assert.NotContains(t, help, "hunter2")
		for _, match := range listed.FindAllStringSubmatch(help, -1) {
			if match[1] != "help" && match[1] != "completion" {
				visit(append(path[:len(path):len(path)], match[1])...)
			}
		}
	}
	visit()
	assert.Greater(t, seen, 35)
	assert.Regexp(t, `^dlq \S+\n$`, s.ok("version"))
}

func TestNoGatewayAnswers(t *testing.T) {
	t.Parallel()
	s := newShell(t)
	assert.Contains(t, s.fails(unavailable, "routes"), "Start one with `dlq serve`")

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		_, _ = w.Write([]byte("<html>"))
	}))
	defer other.Close()
	withPassword := strings.Replace(other.URL, "//", "//user:hunter2@", 1)
	stderr := s.fails(unavailable, "routes", "--server", withPassword)
	assert.Contains(t, stderr, "not the API's JSON")
	assert.NotContains(t, stderr, "hunter2")
	assert.Contains(t, s.fails(unavailable, "routes", "pause", "orders", "--server", other.URL), "HTTP 302")
}

func TestTokensAndTLS(t *testing.T) {
	t.Parallel()
	pki := testbed.Certificates(t)
	w := newWorldWith(t, gatewaybed.Options{TLS: pki.Client, Token: "admin-token-0123456789", Config: `
listen: {tls: {cert: ` + pki.ServerCert + `, key: ` + pki.ServerKey + `, client_ca: ` + pki.CA + `}}
auth:
  tokens:
    - {name: root, token: admin-token-0123456789, role: admin}
    - {name: reader, token: viewer-token-0123456789, role: viewer, routes: [orders]}
`})
	id := w.fail("orders", 1, timeout)[0]
	assert.Contains(t, w.fails(unavailable, "routes"), "--ca")

	s := w.withEnv("DLQ_CA="+pki.CA, "DLQ_CERT="+pki.ClientCert, "DLQ_CERT_KEY="+pki.ClientKey)
	assert.Contains(t, s.fails(denied, "routes", "--token", "wrong"), "--token or DLQ_TOKEN")
	viewer := s.withEnv("DLQ_TOKEN=viewer-token-0123456789\n")
	require.Len(t, asJSON[*dlqv1.ListRoutesResponse](viewer, "routes").GetRoutes(), 1)
	assert.Contains(t, viewer.fails(denied, "letters", "discard", "orders", id, "--yes"), "role")

	w.ok("--token", "admin-token-0123456789", "letters", "discard", "orders", id, "--yes",
		"--server", strings.TrimPrefix(w.gateway.URL, "https://"), "--ca", pki.CA, "--cert", pki.ClientCert, "--cert-key", pki.ClientKey)
	assert.EqualValues(t, 1, w.counts("orders").GetDiscarded())
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	assert.Contains(t, w.ok("completion", "bash"), "__complete")
	assert.True(t, strings.HasPrefix(w.ok("__complete", "replay", "or"), "orders\n:"))
	assert.Contains(t, w.ok("__complete", "replay", "orders", "--reason", ""), "\nschema_violation\n")
}
