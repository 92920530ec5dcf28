package bench

import (
	"encoding/base64"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (s *suite) plain(t *testing.T) {
	s.each(t, s.runs, func(tr *trial) {
		server := tr.startNATS()
		server.baselines("plain", s.messages)
		tr.captureAndReplay(server, "plain", s.messages, "")
	})
}

func (s *suite) schema(t *testing.T) {
	s.each(t, s.runs, func(tr *trial) { tr.captureAndReplay(tr.startNATS(), "schema", s.messages, checkedKeys) })
}

func (s *suite) encrypted(t *testing.T) {
	s.each(t, s.runs, func(tr *trial) {
		tr.settings = "encryption: {keys: [" + base64.StdEncoding.EncodeToString([]byte(eventID(0))) + "]}\n"
		tr.captureAndReplay(tr.startNATS(), "encrypted", s.messages, "")
	})
}

func (s *suite) scaleMessages() int { return s.messages * 2000 / 144 }

func (s *suite) scale(t *testing.T) {
	s.each(t, 1, func(tr *trial) { tr.captureAndReplay(tr.startNATS(), "scale", s.scaleMessages(), "") })
}

// captureAndReplay takes n dead letters through the store and back to their source.
func (tr *trial) captureAndReplay(server natsServer, name string, n int, keys string) {
	source, _ := server.source("ORDERS", orderSubject)
	deadLetters := server.deadLetters(n)
	config := tr.routeConfig("nats", server.URL(), "source: ORDERS/billing, dead_letters: ORDERS_DLQ, "+keys)
	var peakMemory func() float64
	tr.rateFromStart(name+".capture", n, config, func() {
		peakMemory = tr.watchMemory()
		tr.awaitDead(n)
		drain, err := deadLetters.Consumer(tr.Context(), "dlq-gateway")
		require.NoError(tr, err)
		server.awaitAcks(drain, n)
	})
	tr.profiled(name+".queries", func() { tr.queries(name, n) })
	tr.searches(name, n)

	firstSend := server.watchFirst(orderSubject)
	var requested time.Time
	tr.gatewayRate(name+".replay", n, func() {
		requested = time.Now()
		tr.replayAll(n)
	})
	tr.record(name+".first", (<-firstSend).Sub(requested).Seconds())

	tr.record(name+".memory", peakMemory())
	server.requireOrders(source, n)
}

// queries times what an operator first asks of a route with n dead letters.
func (tr *trial) queries(name string, n int) {
	tr.latency(name+".page", func() {
		page, err := tr.gateway.Letters.ListLetters(tr.Context(), &dlqv1.ListLettersRequest{
			Route: route, Filter: &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DEAD}},
		})
		require.NoError(tr, err)
		require.Len(tr, page.GetLetters(), 50)
	})
	tr.latency(name+".groups", func() {
		page, err := tr.gateway.Letters.ListGroups(tr.Context(), &dlqv1.ListGroupsRequest{Route: route})
		require.NoError(tr, err)
		require.Len(tr, page.GetGroups(), groupCount)
		var letters int64
		for _, group := range page.GetGroups() {
			letters += group.GetCount()
		}
		require.EqualValues(tr, n, letters)
	})
	tr.latency(name+".counts", func() { require.EqualValues(tr, n, tr.counts().GetDead()) })
}

// latency records the median time of a call, in milliseconds.
func (tr *trial) latency(metric string, call func()) {
	tr.record(metric, median(generate(21, func(int) float64 {
		start := time.Now()
		call()
		return time.Since(start).Seconds() * 1000
	})))
}
