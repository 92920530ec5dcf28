// Package cli_test runs the dlq command as a process against a real gateway.
package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// The exit codes that docs/cli.md promises.
const (
	failed, usage, attention, unavailable, denied, detached = 1, 2, 3, 4, 5, 130
)

const orderSchema = `{"type": "object", "required": ["order_id", "currency"], "properties": {"order_id": {"type": "integer"}}}`

// shell runs dlq in one folder with one environment.
type shell struct {
	t     *testing.T
	dir   string
	env   []string
	stdin string
}

// newShell points at a loopback port that nothing listens on, so that no command
// can reach a gateway that the test did not start.
func newShell(t *testing.T) shell {
	return shell{t: t, dir: t.TempDir(), env: []string{
		"AWS_EC2_METADATA_DISABLED=true", fmt.Sprintf("DLQ_SERVER=127.0.0.1:%d", testbed.FreePort(t)),
	}}
}

func (s shell) withEnv(variables ...string) shell {
	s.env = slices.Concat(s.env, variables)
	return s
}

func (s shell) withInput(text string) shell {
	s.stdin = text
	return s
}

func (s shell) write(name, text string) string {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
	return name
}

func (s shell) command(args ...string) *exec.Cmd {
	binary := gatewaybed.Binary(s.t)
	ctx, cancel := context.WithTimeout(s.t.Context(), testbed.StartTimeout)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// exits requires an exit code and returns both streams.
func (s shell) exits(code int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errs bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.stdin), &out, &errs
	err := cmd.Run()
	require.Equal(s.t, code, cmd.ProcessState.ExitCode(), "dlq %q: %v\n%s%s", args, err, &out, &errs)
	return out.String(), errs.String()
}

func (s shell) ok(args ...string) string {
	s.t.Helper()
	stdout, _ := s.exits(0, args...)
	return stdout
}

func (s shell) fails(code int, args ...string) string {
	s.t.Helper()
	_, stderr := s.exits(code, args...)
	return stderr
}

func decode[M proto.Message](t *testing.T, text string) (message M) {
	t.Helper()
	message = message.ProtoReflect().New().Interface().(M)
	require.NoError(t, protojson.Unmarshal([]byte(text), message))
	return message
}

func asJSON[M proto.Message](s shell, args ...string) M {
	s.t.Helper()
	return decode[M](s.t, s.ok(append(args, "-o", "json")...))
}

// terminal is a command that runs on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	screen []byte
	// read is how much of the screen expect has passed.
	read int
}

func (s shell) onTerminal(args ...string) *terminal {
	cmd := s.command(args...)
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = tty.Close() })
	return &terminal{t: s.t, cmd: cmd, tty: tty}
}

func (term *terminal) expect(text string) {
	term.t.Helper()
	for buffer := make([]byte, 4096); ; {
		if at := bytes.Index(term.screen[term.read:], []byte(text)); at >= 0 {
			term.read += at + len(text)
			return
		}
		n, err := term.tty.Read(buffer)
		term.screen = append(term.screen, buffer[:n]...)
		require.NoError(term.t, err, "waiting for %q in %q", text, term.screen)
	}
}

func (term *terminal) press(keys string) {
	_, err := term.tty.WriteString(keys)
	require.NoError(term.t, err)
}

// exits requires an exit code and returns all that was shown.
func (term *terminal) exits(code int) string {
	term.t.Helper()
	rest, _ := io.ReadAll(term.tty) // A terminal ends with an error, not with EOF.
	screen := string(term.screen) + string(rest)
	err := term.cmd.Wait()
	require.Equal(term.t, code, term.cmd.ProcessState.ExitCode(), "%v\n%s", err, screen)
	return screen
}

// world is a gateway with two routes on a NATS server. "orders" has a schema, and
// "notes" takes anything.
type world struct {
	shell
	gateway       *gatewaybed.Gateway
	bed           *natsbed.Bed
	orders, notes *natsbed.Queue
	reported      int
}

func newWorld(t *testing.T) *world {
	return newWorldWith(t, gatewaybed.Options{})
}

// newWorldWith adds options.Config to the end of the configuration.
func newWorldWith(t *testing.T, options gatewaybed.Options) *world {
	bed := natsbed.New(t)
	w := &world{bed: bed, orders: bed.NewSource(t, natsbed.Spec{}), notes: bed.NewSource(t, natsbed.Spec{})}
	options.Files = map[string]string{"order.json": orderSchema}
	options.Config = fmt.Sprintf(`
sweep: 100ms
lease: 2s
brokers: {main: {driver: nats, url: %q}}
defaults: {alerts: {new_group: off}, broker: main, retry: {delayed: []}}
routes:
  notes: {source: %s}
  orders:
    source: %s
    owner: team-billing
    schema: {json: order.json}
    redact: [payload.card]
    alerts: {depth: 2}
`, bed.URL(), w.notes.Route().Source, w.orders.Route().Source) + options.Config
	w.gateway = gatewaybed.Start(t, options)
	w.shell = newShell(t).withEnv("DLQ_SERVER=" + w.gateway.URL)
	return w
}

// fail makes n dead letters of valid orders, and returns their ids.
func (w *world) fail(route string, n int, reason dlqv1.Reason) (ids []string) {
	w.t.Helper()
	var failures []*dlqv1.Failure
	for range n {
		w.reported++
		failures = append(failures, &dlqv1.Failure{Reason: reason, Error: &dlqv1.Error{Type: "Broken", Message: "it broke"}, Message: &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: fmt.Sprint("e-", w.reported)},
			Body:    &dlqv1.Message_Text{Text: fmt.Sprintf(`{"order_id":%d,"currency":"EUR"}`, w.reported)},
		}})
	}
	for batch := range slices.Chunk(failures, 1000) {
		reported, err := w.gateway.Messages.BatchReportFailures(w.t.Context(), &dlqv1.BatchReportFailuresRequest{Route: route, Failures: batch})
		require.NoError(w.t, err)
		for _, verdict := range reported.GetVerdicts() {
			require.Equal(w.t, dlqv1.Action_ACTION_DEAD_LETTERED, verdict.GetAction(), "%v", verdict)
			ids = append(ids, verdict.GetLetterId())
		}
	}
	return ids
}

func (w *world) report(args ...string) (id string) {
	w.t.Helper()
	return asJSON[*dlqv1.ReportFailureResponse](w.shell, append([]string{"report"}, args...)...).GetVerdict().GetLetterId()
}

func (w *world) counts(route string) *dlqv1.Counts {
	w.t.Helper()
	found, err := w.gateway.Routes.GetRoute(w.t.Context(), &dlqv1.GetRouteRequest{Route: route})
	require.NoError(w.t, err)
	return found.GetRoute().GetCounts()
}

func (w *world) replays() []*dlqv1.Replay {
	w.t.Helper()
	listed, err := w.gateway.Replays.ListReplays(w.t.Context(), &dlqv1.ListReplaysRequest{})
	require.NoError(w.t, err)
	return listed.GetReplays()
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(testbed.StartTimeout); !done(); time.Sleep(50 * time.Millisecond) {
		require.False(t, time.Now().After(deadline), "still waiting for %s", what)
	}
}

const (
	timeout  = dlqv1.Reason_REASON_TIMEOUT
	rejected = dlqv1.Reason_REASON_REJECTED
)
