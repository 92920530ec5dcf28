package testbed_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

func TestTwoTestBinariesNeverGetTheSamePort(t *testing.T) {
	// By chance alone, two lists of this length would share about ten ports.
	ports := make([]string, 500)
	for i := range ports {
		ports[i] = fmt.Sprint(testbed.FreePort(t))
	}
	if os.Getenv("TESTBED_RIVAL") != "" {
		fmt.Println(strings.Join(ports, " "))
		return
	}
	runtime.GC()
	rival := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	rival.Env = append(os.Environ(), "TESTBED_RIVAL=1")
	output, err := rival.Output()
	require.NoError(t, err)
	line, _, _ := strings.Cut(string(output), "\n")
	theirs := strings.Fields(line)
	require.Len(t, theirs, len(ports))
	for _, port := range theirs {
		require.NotContains(t, ports, port)
	}
}

func TestAFreePortIsFreeWhileProcessesStart(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var starting sync.WaitGroup
	defer starting.Wait()
	defer stop()
	for range 4 {
		starting.Go(func() {
			for ctx.Err() == nil {
				_ = exec.Command("true").Run() // Only its start matters.
			}
		})
	}
	for range 500 {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(testbed.FreePort(t)))
		require.NoError(t, err)
		require.NoError(t, listener.Close())
	}
}
