package faults

import (
	"context"
	"strings"
	"testing"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// The headers of the gateway's contract that a native consumer reads.
const (
	markerHeader = "dlq-replay"
	idHeader     = "dlq-message-id"
	keyHeader    = "dlq-key"
)

// broker is a server. Only the gateways' link to it can be broken.
type broker interface {
	name() string
	// settings is its entry in the gateway's configuration.
	settings() map[string]any
	newQueue(t *testing.T) queue
	cut() (restore func())
	dropReplies() (restore func())
}

// singleServer is a broker that can only go down as a whole.
type singleServer interface {
	restart(t *testing.T)
}

// cluster is a broker of clusterNodes nodes, numbered from 0.
type cluster interface {
	sourceLeader(t *testing.T, route drivers.Route) (node int)
	deadLetterLeader(t *testing.T, route drivers.Route) (node int)
	// killNode sends SIGKILL. Calling mend starts the node and waits until it has joined.
	killNode(t *testing.T, node int) (mend func())
}

// splitSource returns the stream and consumer, or the topic and group.
func splitSource(route drivers.Route) (log, reader string) {
	log, reader, _ = strings.Cut(route.Source, "/")
	return log, reader
}

// queue is a source as its application sees it, through the broker's own client.
type queue interface {
	route() drivers.Route
	// publish tries each message once, and says which the broker confirmed.
	publish(ctx context.Context, messages []Content) (confirmed []bool)
	// consume passes on arrivals until the context ends or the connection fails.
	consume(ctx context.Context, deliver func(arrival))
	// drained says whether the broker shows nothing left for the consumer or the gateway.
	drained(ctx context.Context) bool
}

// arrival is a delivery that the consumer has yet to settle. If settling fails, the
// broker delivers it again.
type arrival struct {
	Delivery
	marker      string
	origin      *dlqv1.Origin
	ack, reject func()
}
