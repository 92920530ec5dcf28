package testbed

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"syscall"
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
		if canBind(t, port) {
			return port
		}
	}
	t.Fatal("no free port on loopback")
	return 0
}

// canBind says that nothing listens on a port. It must not listen to find out: a process that
// is being started has a copy of every socket for a moment, which would keep the port taken.
func canBind(t testing.TB, port int) bool {
	t.Helper()
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	syscall.CloseOnExec(socket)
	defer func() { require.NoError(t, syscall.Close(socket)) }()
	require.NoError(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	return syscall.Bind(socket, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}) == nil
}

// WaitForPort waits until addr accepts a connection.
func WaitForPort(t testing.TB, addr string) {
	t.Helper()
	require.Eventually(t, func() bool {
		conn, err := net.DialTimeout("tcp", addr, time.Second)
		return err == nil && conn.Close() == nil
	}, StartTimeout, 20*time.Millisecond, "nothing listens on %s", addr)
}
