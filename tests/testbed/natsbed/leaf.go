package natsbed

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// NewHubAndLeaf starts two linked servers, each with a JetStream of its own. A domain can be empty.
func NewHubAndLeaf(t testing.TB, hubDomain, leafDomain string) (hub, leaf *Bed) {
	t.Helper()
	port := testbed.FreePort(t)
	hub = New(t, func(o *server.Options) {
		o.ServerName, o.JetStreamDomain = "hub", hubDomain
		o.LeafNode.Host, o.LeafNode.Port = "127.0.0.1", port
	})
	leaf = New(t, func(o *server.Options) {
		o.ServerName, o.JetStreamDomain = "leaf", leafDomain
		o.LeafNode.Remotes = []*server.RemoteLeafOpts{{URLs: []*url.URL{{Scheme: "nats", Host: fmt.Sprintf("127.0.0.1:%d", port)}}}}
	})
	hub.AwaitLink(t, leaf)
	return hub, leaf
}

// AwaitLink returns once each of two linked servers knows what the other listens on now.
func (b *Bed) AwaitLink(t testing.TB, other *Bed) {
	t.Helper()
	for from, to := range map[*Bed]*Bed{b: other, other: b} {
		subject := "link." + to.conn.NewInbox()
		listening, err := to.conn.SubscribeSync(subject)
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			_ = from.conn.Publish(subject, nil) // The next try makes up for a failure.
			_, err := listening.NextMsg(20 * time.Millisecond)
			return err == nil
		}, patience, time.Millisecond, "the leaf node is not linked")
		require.NoError(t, listening.Unsubscribe())
	}
}
