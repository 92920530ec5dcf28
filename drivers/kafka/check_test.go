package kafka_test

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// findings returns "SEVERITY code" for each, but for those that every route of the bed has.
func (f *fixture) findings(route drivers.Route) []string {
	var all []string
	for _, finding := range f.broker.Check(f.ctx, route) {
		assert.NotEmpty(f, finding.GetFix())
		all = append(all, strings.TrimPrefix(finding.GetSeverity().String(), "SEVERITY_")+" "+finding.GetCode())
	}
	return slices.DeleteFunc(all, func(s string) bool {
		return s == "WARNING dead-letters-few-replicas" || s == "WARNING fan-out-assumed"
	})
}

func checkTopicSettings(f *fixture) {
	type config = map[string]string
	for name, c := range map[string]struct {
		source, dead config
		want         []string
	}{
		"kept for ever":      {nil, config{"retention.ms": "-1"}, nil},
		"kept for longer":    {nil, config{"retention.ms": "2592000000"}, nil},
		"Kafka's defaults":   {nil, nil, []string{"WARNING dead-letters-short-retention", "DANGER dead-letters-expire"}},
		"a short source":     {config{"retention.ms": "3600000"}, nil, []string{"WARNING dead-letters-short-retention"}},
		"an endless source":  {config{"retention.ms": "-1"}, config{"retention.ms": "2592000000"}, []string{"DANGER dead-letters-expire"}},
		"compacted":          {nil, config{"cleanup.policy": "compact"}, []string{"DANGER dead-letters-compacted"}},
		"a compacted source": {config{"cleanup.policy": "compact"}, config{"retention.ms": "-1"}, []string{"WARNING replay-to-compacted"}},
		"small": {nil, config{"retention.ms": "-1", "retention.bytes": "1000", "max.message.bytes": "1000"},
			[]string{"WARNING dead-letters-size-limit", "WARNING dead-letters-smaller-messages"}},
	} {
		topic := f.bed.Name("checked")
		f.bed.CreateTopic(f, topic, 1, c.source)
		f.bed.CreateTopic(f, topic+".DLT", 1, c.dead)
		f.bed.Commit(f, "billing", topic, 0)
		assert.ElementsMatch(f, c.want, f.findings(drivers.Route{Source: topic + "/billing", DeadLetters: topic + ".DLT"}), name)
	}
	assert.Equal(f, "dead-letters-few-replicas", f.broker.Check(f.ctx, f.route)[0].GetCode())
}

func checkNames(f *fixture) {
	for want, route := range map[string]drivers.Route{
		"DANGER invalid-route":          {Source: f.topic},
		"DANGER source-not-found":       {Source: "typo/billing", DeadLetters: f.route.DeadLetters},
		"DANGER dead-letters-not-found": {Source: f.route.Source, DeadLetters: "typo"},
		"DANGER replay-to-not-found":    {Source: f.route.Source, DeadLetters: f.route.DeadLetters, ReplayTo: "typo"},
		"WARNING group-not-seen":        {Source: f.topic + "/typo", DeadLetters: f.route.DeadLetters},
		"INFO dead-letters-not-drained": {Source: f.route.Source},
	} {
		assert.Equal(f, []string{want}, f.findings(route))
	}
}

func topicWithOneGroupIsStillTakenAsShared(f *fixture) {
	destination, err := f.broker.Destination(f.ctx, f.topic)
	require.NoError(f, err)
	assert.True(f, destination.FansOut && destination.FanOutAssumed)
	assert.Contains(f, f.finding("fan-out-assumed").GetFix(), "fan_out: allow")

	f.route.ReplayTo = f.bed.Name("private")
	f.bed.CreateTopic(f, f.route.ReplayTo, 1, nil)
	assert.Nil(f, f.finding("fan-out-assumed"))
}

func (f *fixture) finding(code string) *dlqv1.Finding {
	for _, finding := range f.broker.Check(f.ctx, f.route) {
		if finding.GetCode() == code {
			return finding
		}
	}
	return nil
}

func checkNamesEveryKindOfGroup(f *fixture) {
	require.Empty(f, f.findings(f.route))
	topics := kgo.ConsumeTopics(f.topic, f.route.DeadLetters)
	stopped, classic, current, share := f.bed.Name("stopped"), f.bed.Name("classic"), f.bed.Name("current"), f.bed.Name("share")
	f.bed.Commit(f, stopped, f.topic, 0)
	f.bed.Commit(f, stopped, f.route.DeadLetters, 0)
	f.bed.Client(f, topics, kgo.ConsumerGroup(classic))
	f.bed.Client(f, topics, kgo.ConsumerGroup(current), kgo.ServerSideBalancer())
	f.bed.Client(f, topics, kgo.ShareGroup(share))
	f.eventually("all four groups on the dead letters", func() bool {
		return strings.Contains(f.finding("dead-letters-have-consumers").GetMessage(), strings.Join([]string{classic, current, share, stopped}, ", "))
	})
	assert.Contains(f, f.finding("replay-fans-out").GetMessage(), strings.Join([]string{classic, current, f.group, share, stopped}, ", "))
}

func gatewayIsNotAnotherConsumer(f *fixture) {
	f.write(f.route.DeadLetters, "a")
	receiver := f.open(f.broker.Drain)
	require.NoError(f, receiver.Ack(f.ctx, f.receive(receiver, 1)))
	assert.Empty(f, f.findings(f.route))
}

// discovered returns the proposals whose source begins with a prefix.
func (f *fixture) discovered(prefix string) map[string]drivers.Route {
	routes, err := f.broker.Discover(f.ctx)
	require.NoError(f, err)
	found := map[string]drivers.Route{}
	for _, route := range routes {
		if strings.HasPrefix(route.Source, prefix) {
			found[route.Source] = route
		}
	}
	return found
}

func discoverGoesByTheUsualNames(f *fixture) {
	for _, name := range []string{"shop.pay", "shop.pay.DLT", "error.shop.pay.ledger", "shop.pay-retry-1000", "shop.clicks", "shop.unread"} {
		f.bed.CreateTopic(f, name, 1, nil)
	}
	for _, pair := range [][2]string{
		{"mail", "shop.pay"}, {"ledger", "shop.pay"}, {"mail", "shop.pay-retry-1000"}, {"tool", "shop.pay.DLT"},
		{"stats", "shop.clicks"}, {"dlq-gateway.shop.unread", "shop.unread"},
	} {
		f.bed.Commit(f, pair[0], pair[1], 0)
	}
	deadLetters := map[string]string{}
	for source, route := range f.discovered("shop.") {
		deadLetters[source] = route.DeadLetters
		assert.Contains(f, route.Advice, "fan_out: allow")
	}
	assert.Equal(f, map[string]string{"shop.clicks/stats": "", "shop.pay/ledger": "error.shop.pay.ledger", "shop.pay/mail": "shop.pay.DLT"}, deadLetters)
}

func discoverLeavesALiveTopicAlone(f *fixture) {
	proposal := func() drivers.Route { return f.discovered(f.route.Source)[f.route.Source] }
	require.Equal(f, f.route.DeadLetters, proposal().DeadLetters)
	reader := f.bed.Name("reader")
	f.bed.Client(f, kgo.ConsumeTopics(f.route.DeadLetters), kgo.ConsumerGroup(reader))
	f.eventually("the reader to be seen", func() bool { return strings.Contains(proposal().Advice, reader) })
	assert.Empty(f, proposal().DeadLetters)
}

func routeSpelling(f *fixture) {
	for want, route := range map[string]drivers.Route{
		"TOPIC/GROUP":  {Source: "orders/"},
		"dead_letters": {Source: "orders/billing", DeadLetters: "a b"},
		"replay_to":    {Source: "orders/billing", ReplayTo: "orders/billing"},
		"must differ":  {Source: "orders/billing", DeadLetters: "orders"},
	} {
		_, err := f.broker.DeadLetterQueue(route)
		assert.ErrorContains(f, err, want)
	}
	source, err := f.broker.Source(f.ctx, f.route)
	require.NoError(f, err)
	for group, want := range map[string]bool{"": true, f.group: true, "audit": false} {
		_, ok := source.Resolve(&dlqv1.Origin{Address: f.topic, Consumer: group})
		assert.Equal(f, want, ok, "group %q", group)
	}
}
