package kafkabed

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Fake is a bed on franz-go's in-process kfake. Use it only to inject faults.
type Fake struct {
	*Bed
	// Cluster injects faults.
	Cluster *kfake.Cluster
	// Link carries every connection but the bed's own.
	Link *testbed.Proxy
}

// advertising is a listener that gives another address as its own.
type advertising struct {
	net.Listener
	address net.Addr
}

func (a advertising) Addr() net.Addr { return a.address }

// NewFake starts a fake broker that ends with the test.
func NewFake(t testing.TB, options ...kfake.Opt) *Fake {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	direct := listener.Addr().String()
	link := testbed.NewProxy(t, direct)
	address, err := net.ResolveTCPAddr("tcp", link.Addr())
	require.NoError(t, err)
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.ListenFn(func(string, string) (net.Listener, error) {
		return advertising{listener, address}, nil
	}))...)
	require.NoError(t, err)
	t.Cleanup(cluster.Close)

	b := &Bed{links: []*testbed.Proxy{link}}
	b.connect(t, kgo.SeedBrokers(direct), kgo.Dialer(func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, direct)
	}))
	return &Fake{Bed: b, Cluster: cluster, Link: link}
}
