package testbed_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

func TestProcessEndsWithAKilledTestBinary(t *testing.T) {
	if os.Getenv("TESTBED_DOOMED") != "" {
		server := exec.Command("sh", "-c", "sleep 600 & wait")
		server.ExtraFiles = []*os.File{os.NewFile(3, "witness")}
		process := testbed.StartProcess(t, server)
		_, _ = os.Stdout.WriteString("started\n")
		_ = process.Wait()
		return
	}
	// The pipe reaches its end only once every process that inherited it is gone.
	witness, inherited, err := os.Pipe()
	require.NoError(t, err)
	defer witness.Close()
	binary := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	binary.Env, binary.ExtraFiles = append(os.Environ(), "TESTBED_DOOMED=1"), []*os.File{inherited}
	doomed := testbed.StartProcess(t, binary)
	require.NoError(t, inherited.Close())
	require.Eventually(t, func() bool { return strings.Contains(doomed.Output(), "started") }, time.Minute, 10*time.Millisecond)

	require.NoError(t, doomed.Signal(syscall.SIGKILL))

	require.NoError(t, witness.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = witness.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)
}
