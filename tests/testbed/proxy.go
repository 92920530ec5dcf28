package testbed

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Proxy is a TCP link to a server that a test can break.
type Proxy struct {
	listener net.Listener
	target   string
	dropping atomic.Bool
	// oneWay is the delay in each direction, in nanoseconds.
	oneWay atomic.Int64

	mu sync.Mutex
	// link ends when the current connections must. It stays ended during a cut.
	link    context.Context
	endLink context.CancelFunc
}

// NewProxy forwards a fresh loopback address to targetAddr until the test ends.
func NewProxy(t testing.TB, targetAddr string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &Proxy{listener: listener, target: targetAddr}
	p.link, p.endLink = context.WithCancel(context.Background())

	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.forward(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Cut()
		running.Wait()
	})
	return p
}

// Addr returns the host and port that clients should use.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// SetLatency adds to the time of every round trip from now on. It does not limit throughput.
func (p *Proxy) SetLatency(roundTrip time.Duration) { p.oneWay.Store(int64(roundTrip / 2)) }

// Cut drops every connection and hangs up on new ones until restore is called.
// Nothing written after it returns gets through.
func (p *Proxy) Cut() (restore func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endLink()
	return sync.OnceFunc(p.renewLink)
}

// DropReplies lets requests reach the server and discards what it answers.
// Calling restore drops the connections, whose streams now have gaps.
func (p *Proxy) DropReplies() (restore func()) {
	p.dropping.Store(true)
	return sync.OnceFunc(p.renewLink)
}

func (p *Proxy) renewLink() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.endLink()
	p.dropping.Store(false)
	p.link, p.endLink = context.WithCancel(context.Background())
}

func (p *Proxy) forward(client net.Conn) {
	defer client.Close()
	p.mu.Lock()
	link, hangUp := context.WithCancel(p.link)
	p.mu.Unlock()
	defer hangUp()

	server, err := new(net.Dialer).DialContext(link, "tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	relay := func(to, from net.Conn, discard *atomic.Bool) {
		p.copyLate(link, gate{link, to, discard}, from)
		hangUp()
	}
	go relay(server, client, new(atomic.Bool))
	go relay(client, server, &p.dropping)
	<-link.Done()
}

// copyLate copies until either side fails, holding each read back by the proxy's delay.
func (p *Proxy) copyLate(link context.Context, to io.Writer, from io.Reader) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	inTransit := make(chan chunk, 256)
	go func() {
		defer close(inTransit)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			select {
			case inTransit <- chunk{bytes.Clone(buffer[:n]), time.Now().Add(time.Duration(p.oneWay.Load()))}:
			case <-link.Done():
				return
			}
			if err != nil {
				return
			}
		}
	}()
	for c := range inTransit {
		time.Sleep(time.Until(c.due))
		if _, err := to.Write(c.data); err != nil {
			return
		}
	}
}

// gate writes until its link ends, and discards while told to.
type gate struct {
	link    context.Context
	to      io.Writer
	discard *atomic.Bool
}

func (g gate) Write(data []byte) (int, error) {
	if g.discard.Load() {
		return len(data), nil
	}
	if err := g.link.Err(); err != nil {
		return 0, err
	}
	return g.to.Write(data)
}
