// Package replicas tests several real gateways on one PostgreSQL database.
package replicas

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const (
	route    = "orders"
	lease    = time.Second
	patience = time.Minute
	poll     = 20 * time.Millisecond
)

// servers are shared by all the tests.
type servers struct {
	postgres *pgbed.Server
	nats     *natsbed.Bed
}

// cluster is an empty database and one route, for any number of replicas.
type cluster struct {
	servers
	t        *testing.T
	source   *natsbed.Queue
	database string
	config   string
	// failed is how many dead letters the broker has been given.
	failed int64
}

// newCluster takes the route's policy as YAML keys, and its stream's dedup window.
func (s servers) newCluster(t *testing.T, policy string, dedupWindow time.Duration) *cluster {
	c := &cluster{servers: s, t: t, database: s.postgres.NewDatabase(t)}
	c.source = s.nats.NewSource(t, natsbed.Spec{
		DeadLetterStream: true, Stream: func(stream *jetstream.StreamConfig) { stream.Duplicates = dedupWindow },
	})
	c.config = fmt.Sprintf(`
store: %q
lease: %s
sweep: 100ms
brokers:
  main: {driver: nats, url: %q, ack_wait: 2s}
routes:
  %s: {broker: main, source: %s, dead_letters: %s, %s}
`, c.database, lease, s.nats.URL(), route, c.source.Route().Source, c.source.Route().DeadLetters, policy)
	return c
}

// start runs n more replicas, all at once.
func (c *cluster) start(n int) []*gatewaybed.Gateway {
	replicas := make([]*gatewaybed.Gateway, n)
	var starting sync.WaitGroup
	for i := range replicas {
		starting.Go(func() { replicas[i] = gatewaybed.Start(c.t, gatewaybed.Options{Config: c.config}) })
	}
	starting.Wait()
	require.NotContains(c.t, replicas, (*gatewaybed.Gateway)(nil), "a replica did not start")
	return replicas
}

// fail dead-letters n messages. Each has its serial number as its body.
func (c *cluster) fail(n int) {
	for range n {
		c.failed++
		serial := strconv.FormatInt(c.failed, 10)
		_, err := c.nats.JetStream().PublishMsg(c.t.Context(), &nats.Msg{Subject: c.source.DeadSubject, Data: []byte(serial), Header: nats.Header{
			jetstream.MsgIDHeader: {"order-" + serial}, "dlq-origin": {c.source.Subject},
		}})
		require.NoError(c.t, err)
	}
}

// await polls on the test's own goroutine, so that the condition can fail the test.
func (c *cluster) await(what string, condition func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(poll) {
		require.True(c.t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func (c *cluster) counts(g *gatewaybed.Gateway) *dlqv1.Counts {
	response, err := g.Routes.GetRoute(c.t.Context(), &dlqv1.GetRouteRequest{Route: route})
	require.NoError(c.t, err)
	return response.GetRoute().GetCounts()
}

func (c *cluster) awaitCapture(g *gatewaybed.Gateway) {
	c.t.Helper()
	c.await("capture", func() bool { return c.counts(g).GetReceived() >= c.failed })
}

// letters returns every letter by its body.
func (c *cluster) letters(g *gatewaybed.Gateway) map[string]*dlqv1.Letter {
	letters := map[string]*dlqv1.Letter{}
	for request := (&dlqv1.ListLettersRequest{Route: route, PageSize: 1000, IncludePayload: true}); ; {
		page, err := g.Letters.ListLetters(c.t.Context(), request)
		require.NoError(c.t, err)
		for _, l := range page.GetLetters() {
			require.Nil(c.t, letters[l.GetMessage().GetText()], "a message has two letters")
			letters[l.GetMessage().GetText()] = l
		}
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return letters
		}
	}
}

func (c *cluster) replay(g *gatewaybed.Gateway, filter *dlqv1.Filter, rate float64) (id string) {
	response, err := g.Replays.CreateReplay(c.t.Context(), &dlqv1.CreateReplayRequest{Route: route, Filter: filter, Rate: rate})
	require.NoError(c.t, err)
	return response.GetReplay().GetId()
}

// unleash lifts a replay's own cap, which leaves the route's.
func (c *cluster) unleash(g *gatewaybed.Gateway, id string) {
	_, err := g.Replays.UpdateReplay(c.t.Context(), &dlqv1.UpdateReplayRequest{Id: id, Rate: proto.Float64(0)})
	require.NoError(c.t, err)
}

func (c *cluster) awaitReplay(g *gatewaybed.Gateway, id string) (counts *dlqv1.ReplayCounts) {
	c.t.Helper()
	c.await("replay "+id, func() bool {
		response, err := g.Replays.GetReplay(c.t.Context(), &dlqv1.GetReplayRequest{Id: id})
		require.NoError(c.t, err)
		counts = response.GetReplay().GetCounts()
		return response.GetReplay().GetState() == dlqv1.ReplayState_REPLAY_STATE_DONE
	})
	return counts
}

// arrivals reads the source: how many copies it has of each body, and when each was stored.
func (c *cluster) arrivals() (copies map[string]int, times []time.Time) {
	info, err := c.source.Stream.Info(c.t.Context())
	require.NoError(c.t, err)
	copies = map[string]int{}
	for _, msg := range c.source.Fetch(c.t, int(info.State.Msgs)) {
		meta, err := msg.Metadata()
		require.NoError(c.t, err)
		copies[string(msg.Data())]++
		times = append(times, meta.Timestamp)
	}
	return copies, times
}

// counter sums one of a replica's own Prometheus counters over its labels.
func (c *cluster) counter(g *gatewaybed.Gateway, name string) (sum int64) {
	status, text := g.REST(http.MethodGet, "/metrics", "")
	require.Equal(c.t, http.StatusOK, status)
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, name+"{") {
			_, value, _ := strings.Cut(strings.TrimSpace(line), "} ")
			n, err := strconv.ParseInt(value, 10, 64)
			require.NoError(c.t, err)
			sum += n
		}
	}
	return sum
}
