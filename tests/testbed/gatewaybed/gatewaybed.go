// Package gatewaybed runs the real `dlq serve` for a test, and gives it clients.
package gatewaybed

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Options say how to run a gateway.
type Options struct {
	// Config is the text of dlq.yaml. Without it the gateway runs with no file:
	// an embedded NATS server and the route "default".
	Config string
	// Files are written beside dlq.yaml, by relative path.
	Files map[string]string
	// Args follow those of `dlq serve`, and Env adds to the environment.
	Args, Env []string
	// Dir is the working folder. The default is a fresh one.
	Dir string
	// Token is the bearer token that the gateway's clients send.
	Token string
	// TLS is for the clients of a gateway whose Config has listen.tls.
	TLS *tls.Config
	// Binary is the program to run. The default is what Binary returns.
	Binary string
}

// Gateway is a running `dlq serve`. Its clients outlive restarts.
type Gateway struct {
	*Client
	// URL is the base of the REST API, with no slash at the end.
	URL string
	// GRPCAddr is the host and port of the gRPC API.
	GRPCAddr string
	// NATSURL reaches the embedded server of a gateway that has no Config.
	NATSURL string
	// Dir is the working folder, which holds dlq.yaml and dlq-data.
	Dir string

	t       testing.TB
	options Options
	args    []string
	process *testbed.Process
	// earlier is the output of the processes before this one.
	earlier string
}

const configFile = "dlq.yaml"

// Start runs a gateway on free loopback ports and waits until it is ready. It is
// killed when the test ends.
func Start(t testing.TB, options Options) *Gateway {
	t.Helper()
	freeAddr := func() string { return fmt.Sprintf("127.0.0.1:%d", testbed.FreePort(t)) }
	httpAddr := freeAddr()
	g := &Gateway{URL: "http://" + httpAddr, GRPCAddr: freeAddr(), Dir: options.Dir, t: t, options: options}
	if options.TLS != nil {
		g.URL = "https://" + httpAddr
	}
	if g.Dir == "" {
		g.Dir = t.TempDir()
	}
	if options.Binary == "" {
		g.options.Binary = Binary(t)
	}
	for name, text := range options.Files {
		g.WriteFile(name, text)
	}
	g.args = []string{"serve", "--http", httpAddr, "--grpc", g.GRPCAddr}
	if options.Config == "" {
		natsAddr := freeAddr()
		g.NATSURL = "nats://" + natsAddr
		g.args = append(g.args, "--nats", natsAddr, "--data", filepath.Join(g.Dir, "dlq-data"))
	} else {
		g.args = append(g.args, "--config", g.WriteFile(configFile, options.Config))
	}
	g.args = append(g.args, options.Args...)
	g.Client = g.As(options.Token)
	g.run()
	return g
}

func (g *Gateway) run() {
	g.t.Helper()
	cmd := exec.Command(g.options.Binary, g.args...)
	cmd.Dir = g.Dir
	cmd.Env = append(append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true"), g.options.Env...)
	g.process = testbed.StartProcess(g.t, cmd)

	deadline := time.After(testbed.StartTimeout)
	for {
		status, body, err := g.Try(http.MethodGet, "/readyz", "")
		if status == http.StatusOK {
			return
		}
		select {
		case <-g.process.Done():
			g.t.Fatalf("the gateway ended before it was ready: %v", g.process.Wait())
		case <-deadline:
			g.t.Fatalf("the gateway is not ready: %d %s %v", status, body, err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// WriteFile writes a file under Dir and returns its path.
func (g *Gateway) WriteFile(name, text string) string {
	g.t.Helper()
	path := filepath.Join(g.Dir, name)
	require.NoError(g.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(g.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Output returns all that the gateway has written, across restarts.
func (g *Gateway) Output() string { return g.earlier + g.process.Output() }

// Pid returns the id of the current process.
func (g *Gateway) Pid() int { return g.process.PID() }

// Signal sends a signal and does not wait.
func (g *Gateway) Signal(signal os.Signal) {
	g.t.Helper()
	require.NoError(g.t, g.process.Signal(signal))
}

// Kill sends SIGKILL and waits for the process to end.
func (g *Gateway) Kill() { g.process.Kill() }

// Stop sends SIGTERM and requires a clean exit.
func (g *Gateway) Stop() {
	g.t.Helper()
	g.Signal(syscall.SIGTERM)
	select {
	case <-g.process.Done():
		require.NoError(g.t, g.process.Wait(), "the gateway's exit after SIGTERM")
	case <-time.After(testbed.StartTimeout):
		g.t.Fatal("the gateway did not end after SIGTERM")
	}
}

// Restart runs the gateway again with the same ports and files, after a Stop if
// it is still running, and waits until it is ready.
func (g *Gateway) Restart() {
	g.t.Helper()
	select {
	case <-g.process.Done():
	default:
		g.Stop()
	}
	g.earlier = g.Output()
	g.http.CloseIdleConnections()
	g.run()
}

// Reload replaces dlq.yaml and sends SIGHUP. Poll for the effect that you expect.
func (g *Gateway) Reload(config string) {
	g.t.Helper()
	g.WriteFile(configFile, config)
	g.Signal(syscall.SIGHUP)
}
