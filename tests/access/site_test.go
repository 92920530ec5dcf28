// Package access_test runs the real gateway for several people: approvals and sign-in.
package access_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const route = "orders"

// site is one route with its broker. With SQLite, gateway and peer are one process.
// With PostgreSQL, they are two replicas.
type site struct {
	*gatewaybed.Gateway
	peer  *gatewaybed.Gateway
	t     *testing.T
	queue *natsbed.Queue
}

// setup has the YAML of a site: the route's own keys, and top-level ones.
type setup struct {
	route, top string
	// otherRoute, if set, names a second route with no keys of its own.
	otherRoute string
	// database is empty for SQLite.
	database string
}

func start(t *testing.T, with setup) *site {
	t.Helper()
	broker := natsbed.New(t)
	s := &site{t: t, queue: broker.NewSource(t, natsbed.Spec{})}
	routes := fmt.Sprintf("%s: {broker: main, source: %s, %s}", route, s.queue.Route().Source, with.route)
	if with.otherRoute != "" {
		routes += fmt.Sprintf(", %s: {broker: main, source: %s}", with.otherRoute, broker.NewSource(t, natsbed.Spec{}).Route().Source)
	}
	config := fmt.Sprintf("sweep: 50ms\nbrokers: {main: {driver: nats, url: %q}}\nroutes: {%s}\n%s\n", broker.URL(), routes, with.top)
	if with.database != "" {
		config += fmt.Sprintf("store: %q\n", with.database)
	}
	s.Gateway = gatewaybed.Start(t, gatewaybed.Options{Config: config, Token: "root-token"})
	s.peer = s.Gateway
	if with.database != "" {
		s.peer = gatewaybed.Start(t, gatewaybed.Options{Config: config, Token: "root-token"})
	}
	return s
}

// onBothStores runs a test with an empty database, for SQLite, and with one of PostgreSQL.
func onBothStores(t *testing.T, test func(t *testing.T, database string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, "")
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, pgbed.Start(t).NewDatabase(t))
	})
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

var messageNumber atomic.Int64

// fail makes n dead letters with this body, and returns a filter for them.
func (s *site) fail(n int, body string) *dlqv1.Filter {
	s.t.Helper()
	request := &dlqv1.BatchReportFailuresRequest{Route: route}
	for range n {
		m := &dlqv1.Message{Origin: &dlqv1.Origin{Address: s.queue.Subject}}
		envelope.SetID(m, fmt.Append(nil, "m-", messageNumber.Add(1)))
		envelope.SetBody(m, []byte(body))
		request.Failures = append(request.Failures, &dlqv1.Failure{Message: m, Reason: dlqv1.Reason_REASON_REJECTED})
	}
	filter := &dlqv1.Filter{}
	for _, verdict := range must(s.Messages.BatchReportFailures(s.t.Context(), request))(s.t).GetVerdicts() {
		filter.Ids = append(filter.Ids, verdict.GetLetterId())
	}
	return filter
}

// take returns the bodies of the consumer's next n messages.
func (s *site) take(n int) (bodies []string) {
	s.t.Helper()
	for _, m := range s.queue.Take(s.t, n) {
		bodies = append(bodies, string(envelope.Body(m)))
	}
	return bodies
}

// requireNothingElseSent replays one new letter. The consumer gets it first if nothing was sent before it.
func (s *site) requireNothingElseSent() {
	s.t.Helper()
	s.RunReplay(s.t, &dlqv1.CreateReplayRequest{Route: route, Filter: s.fail(1, `"barrier"`)})
	require.Equal(s.t, []string{`"barrier"`}, s.take(1))
	require.True(s.t, s.queue.Empty(s.t))
}

// files returns the bytes of the SQLite store, if there is one, and the gateway's log.
func (s *site) files() string {
	s.t.Helper()
	all := s.Output()
	for _, file := range must(filepath.Glob(filepath.Join(s.Dir, "dlq-data", "*")))(s.t) {
		all += string(must(os.ReadFile(file))(s.t))
	}
	return all
}

// audit returns the entries, oldest first, as "actor action count".
func (s *site) audit() (lines []string) {
	s.t.Helper()
	for _, entry := range must(s.Platform.ListAuditEntries(s.t.Context(), &dlqv1.ListAuditEntriesRequest{PageSize: 1000}))(s.t).GetEntries() {
		lines = append(lines, fmt.Sprint(entry.GetActor(), " ", entry.GetAction(), " ", entry.GetCount()))
	}
	slices.Reverse(lines)
	return lines
}

// command is a dlq command for the gateway, with the site's own home folder.
func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), gatewaybed.Binary(s.t), args...)
	cmd.Env = append(os.Environ(), "DLQ_SERVER="+s.URL, "DLQ_TOKEN=", "HOME="+s.Dir, "XDG_CONFIG_HOME="+s.Dir)
	return cmd
}

// cli runs a command that must end with this code, and returns all that it printed.
func (s *site) cli(code int, input string, args ...string) string {
	s.t.Helper()
	var output bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &output, &output
	err := cmd.Run()
	require.Equal(s.t, code, cmd.ProcessState.ExitCode(), "dlq %v: %v\n%s", args, err, &output)
	return output.String()
}
