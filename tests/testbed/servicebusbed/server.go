package servicebusbed

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// server is the running AMQP server, whose source is in the server folder.
type server struct {
	address string
	mu      sync.Mutex
	input   io.Writer
	output  *bufio.Reader
}

func startServer(t testing.TB) *server {
	t.Helper()
	dir := filepath.Join(testbed.Root(t), "tests", "testbed", "servicebusbed", "server")
	if err := testbed.InstallNodeModules(dir); err != nil {
		testbed.Unavailable(t, "the Service Bus test server", err)
	}
	cmd := exec.Command("node", filepath.Join(dir, "server.js"), Secret)
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, sink, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = output.Close() })
	cmd.ExtraFiles = []*os.File{sink}
	testbed.StartProcess(t, cmd)
	require.NoError(t, sink.Close())
	s := &server{input: input, output: bufio.NewReader(output)}
	port, err := s.output.ReadString('\n')
	require.NoError(t, err)
	s.address = "127.0.0.1:" + strings.TrimSpace(port)
	return s
}

// command runs one command and decodes its result, unless result is nil.
func (s *server) command(command map[string]any, result any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := json.NewEncoder(s.input).Encode(command); err != nil {
		return err
	}
	line, err := s.output.ReadBytes('\n')
	if err != nil || result == nil {
		return err
	}
	return json.Unmarshal(line, result)
}
