package scenariobed

import (
	"fmt"
	"io"
	"net"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

// jvmTerminated is the exit code of a JVM that ran its shutdown hooks on SIGTERM.
const jvmTerminated = 128 + int(syscall.SIGTERM)

var callLine = regexp.MustCompile(`(?m)^handle (\d+) (\S+) (.*)\n`)

// program is a running consumer, whose handler the test steers.
type program struct {
	*testbed.Process
	t     *testing.T
	cmd   *exec.Cmd
	input io.Writer
	// seen counts the calls of the handler that the test has read.
	seen int
}

// call is one call of the handler, which waits for a command.
type call struct {
	attempt int
	// traceID is empty if the handler ran in no trace.
	traceID string
}

// start runs the scenario's program. Variables in env replace the usual ones.
func (r *trial) start(env ...string) *program {
	r.t.Helper()
	// The kernel accepts connections to this listener, and nothing reads them.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = silent.Close() })

	cmd := r.command()
	cmd.Env = append(cmd.Environ(),
		"DLQ_ADDRESS="+r.link.Addr(), "DLQ_TOKEN="+sdkbed.Token, "DLQ_ROUTE="+r.route, fmt.Sprint("DLQ_LEASE_MS=", r.lock.Milliseconds()),
		fmt.Sprint("REFUSED_ADDRESS=127.0.0.1:", testbed.FreePort(r.t)), "SILENT_ADDRESS="+silent.Addr().String(),
		"BROKER_URL="+r.broker.url, "BROKER_SOURCE="+r.queue.Route().Source,
		"AWS_EC2_METADATA_DISABLED=true", "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
	)
	cmd.Env = append(cmd.Env, env...)
	input, err := cmd.StdinPipe()
	require.NoError(r.t, err)
	return &program{Process: testbed.StartProcess(r.t, cmd), t: r.t, cmd: cmd, input: input}
}

// await waits until the program's output is accepted. It gives up if the program ends.
func (p *program) await(what string, accept func(output string) bool) {
	p.t.Helper()
	deadline := time.After(testbed.StartTimeout)
	for !accept(p.Output()) {
		select {
		case <-p.Done():
			require.True(p.t, accept(p.Output()), "the program ended before %s: %v", what, p.Wait())
		case <-deadline:
			p.t.Fatalf("waited in vain for %s", what)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (p *program) calls() [][]string { return callLine.FindAllStringSubmatch(p.Output(), -1) }

// awaitCall requires that the next call of the handler is for this body.
func (p *program) awaitCall(body string) call {
	p.t.Helper()
	p.await("a call for "+body, func(string) bool { return len(p.calls()) > p.seen })
	fields := p.calls()[p.seen]
	p.seen++
	require.Equal(p.t, body, fields[3], "the body of call %d", p.seen)
	attempt, err := strconv.Atoi(fields[1])
	require.NoError(p.t, err)
	if strings.Trim(fields[2], "-0") == "" {
		return call{attempt: attempt}
	}
	return call{attempt: attempt, traceID: fields[2]}
}

func (p *program) tell(command string) {
	p.t.Helper()
	_, err := fmt.Fprintln(p.input, command)
	require.NoError(p.t, err)
}

func (p *program) awaitLine(line string) {
	p.t.Helper()
	p.await("the line "+line, func(output string) bool { return strings.Contains("\n"+output, "\n"+line+"\n") })
}

// awaitOutage returns once two more calls of the gateway have failed.
func (p *program) awaitOutage() {
	p.t.Helper()
	const warning = "the gateway is unavailable"
	before := strings.Count(p.Output(), warning)
	p.await("calls to fail", func(output string) bool { return strings.Count(output, warning) >= before+2 })
}

// terminate returns once the consumer has been told to stop.
func (p *program) terminate() {
	p.t.Helper()
	require.NoError(p.t, p.Signal(syscall.SIGTERM))
	p.awaitLine("stopping")
}

// awaitExit also requires that the handler had no call that the test did not expect.
func (p *program) awaitExit() (clean bool) {
	p.t.Helper()
	select {
	case <-p.Done():
	case <-time.After(gatewaybed.Patience):
		p.t.Fatal("the program did not end")
	}
	require.Len(p.t, p.calls(), p.seen, "calls of the handler")
	code := p.cmd.ProcessState.ExitCode()
	return code == 0 || code == jvmTerminated
}

func (p *program) awaitCleanExit() {
	p.t.Helper()
	require.True(p.t, p.awaitExit(), "the program failed: %v", p.Wait())
}
