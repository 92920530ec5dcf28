package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const busyRoutes = 12

// replicas spreads the messages over many routes, for one, two and three replicas on one PostgreSQL.
func (s *suite) replicas(t *testing.T) {
	s.stores = []string{"postgres"}
	for count := 1; count <= 3; count++ {
		s.each(t, s.runs, func(tr *trial) { tr.shareRoutes(count, s.messages/busyRoutes) })
	}
}

func (tr *trial) shareRoutes(replicas, each int) {
	server := tr.startNATS()
	var routes strings.Builder
	sources := generate(busyRoutes, func(i int) jetstream.Stream {
		name, subject, dead := fmt.Sprint("TEAM", i), fmt.Sprintf("team%d.created", i), fmt.Sprint("dead.team", i)
		server.publish(server.stream(name+"_DLQ", dead), each, func(i int) *nats.Msg { return natsDeadLetter(dead, subject, i) })
		fmt.Fprintf(&routes, "  team%d: {source: %s/billing, dead_letters: %[2]s_DLQ}\n", i, name)
		source, _ := server.source(name, subject)
		return source
	})
	config, n := tr.config("nats", server.URL(), routes.String()), each*busyRoutes
	total := func(count func(*dlqv1.Counts) int64) (sum int) {
		listed, err := tr.gateway.Routes.ListRoutes(tr.Context(), &dlqv1.ListRoutesRequest{})
		require.NoError(tr, err)
		for _, route := range listed.GetRoutes() {
			sum += int(count(route.GetCounts()))
		}
		return sum
	}

	var gateways []*gatewaybed.Gateway
	tr.rate(fmt.Sprint("replicas.capture.", replicas), n, func() {
		for range replicas {
			tr.start(config)
			gateways = append(gateways, tr.gateway)
		}
		tr.await("dead letters", n, func() int { return total((*dlqv1.Counts).GetDead) })
	})
	tr.rate(fmt.Sprint("replicas.replay.", replicas), n, func() {
		tr.parallel(busyRoutes, busyRoutes, func(i int) error {
			_, err := gateways[i%replicas].Replays.CreateReplay(tr.Context(),
				&dlqv1.CreateReplayRequest{Route: fmt.Sprint("team", i), Filter: &dlqv1.Filter{All: true}})
			return err
		})
		tr.await("sent letters", n, func() int { return total((*dlqv1.Counts).GetSent) })
	})
	for _, source := range sources {
		server.requireOrders(source, each)
	}
}
