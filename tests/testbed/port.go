package testbed

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// These ports lie below the range that kernels give to outgoing connections, so
// one cannot take a port between FreePort and the server's start or restart.
const (
	firstPort = 10000
	portCount = 22000
)

var issuedPorts sync.Map

// FreePort returns a loopback port that nothing listens on, never the same twice.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 1000 {
		port := firstPort + rand.IntN(portCount)
		if _, issued := issuedPorts.LoadOrStore(port, true); issued {
			continue
		}
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatal("no free port on loopback")
	return 0
}

// WaitForPort waits until addr accepts a connection.
func WaitForPort(t testing.TB, addr string) {
	t.Helper()
	require.Eventually(t, func() bool {
		conn, err := net.DialTimeout("tcp", addr, time.Second)
		return err == nil && conn.Close() == nil
	}, StartTimeout, 20*time.Millisecond, "nothing listens on %s", addr)
}
