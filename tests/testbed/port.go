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

// claims keeps the socket of each claimed port from being collected, which would close it.
var claims sync.Map

// FreePort returns a loopback TCP port that nothing listens on. No test binary gets it
// again while this one runs, so it stays free while its server starts or is down.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 1000 {
		port := firstPort + rand.IntN(portCount)
		addr := "127.0.0.1:" + strconv.Itoa(port)
		// The UDP port of the same number is the claim. The kernel gives it to one process at a time.
		claim, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		claims.Store(port, claim)
		if listener, err := net.Listen("tcp", addr); err == nil {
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
