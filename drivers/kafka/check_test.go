package kafka_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// findings returns "SEVERITY code" for each, but for the bed's lone replica.
func (f *fixture) findings(route drivers.Route) []string {
	var all []string
	for _, finding := range f.broker.Check(f.ctx, route) {
		assert.NotEmpty(f, finding.GetFix())
		all = append(all, strings.TrimPrefix(finding.GetSeverity().String(), "SEVERITY_")+" "+finding.GetCode())
	}
	return slices.DeleteFunc(all, func(s string) bool { return s == "WARNING dead-letters-few-replicas" })
}

func TestCheckTopicSettings(t *testing.T) {
	f := newFixture(t)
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
		f.bed.CreateTopic(t, topic, 1, c.source)
		f.bed.CreateTopic(t, topic+".DLT", 1, c.dead)
		f.bed.Commit(t, "billing", topic, 0)
		assert.ElementsMatch(t, c.want, f.findings(drivers.Route{Source: topic + "/billing", DeadLetters: topic + ".DLT"}), name)
	}
	assert.Equal(t, "dead-letters-few-replicas", f.broker.Check(f.ctx, f.route)[0].GetCode())
}

func TestCheckNames(t *testing.T) {
	f := newFixture(t)
	for want, route := range map[string]drivers.Route{
		"DANGER invalid-route":          {Source: f.topic},
		"DANGER source-not-found":       {Source: "typo/billing", DeadLetters: f.route.DeadLetters},
		"DANGER dead-letters-not-found": {Source: f.route.Source, DeadLetters: "typo"},
		"DANGER replay-to-not-found":    {Source: f.route.Source, DeadLetters: f.route.DeadLetters, ReplayTo: "typo"},
		"WARNING group-not-seen":        {Source: f.topic + "/typo", DeadLetters: f.route.DeadLetters},
		"INFO dead-letters-not-drained": {Source: f.route.Source},
	} {
		assert.Equal(t, []string{want}, f.findings(route))
	}
}

func (f *fixture) fansOut() bool {
	destination, err := f.broker.Destination(f.ctx, f.topic)
	require.NoError(f, err)
	return destination.FansOut
}

func TestHiddenSettingsGetTheCautiousAnswer(t *testing.T) {
	f := newFixture(t)
	f.bed.Cluster.Fault(
		kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1},
		kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Err: kerr.GroupAuthorizationFailed, Count: -1},
	)
	assert.Equal(t, []string{"UNKNOWN settings-unreadable", "UNKNOWN settings-unreadable", "UNKNOWN groups-unreadable"}, f.findings(f.route))
	assert.True(t, f.fansOut())
}

func TestAnotherGroupMakesATopicFanOut(t *testing.T) {
	t.Parallel()
	member := func(options ...kgo.Opt) func(*fixture) {
		return func(f *fixture) { f.bed.Client(f, append(options, kgo.ConsumeTopics(f.topic))...) }
	}
	for name, start := range map[string]func(*fixture){
		"stopped":      func(f *fixture) { f.bed.Commit(f, "audit", f.topic, 0) },
		"classic":      member(kgo.ConsumerGroup("audit")),
		"new protocol": member(kgo.ConsumerGroup("audit"), kgo.ServerSideBalancer()),
		"share":        member(kgo.ShareGroup("audit")),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			require.False(t, f.fansOut())
			start(f)
			require.Eventually(t, func() bool {
				return slices.Equal(f.findings(f.route), []string{"WARNING replay-fans-out"})
			}, patience, 20*time.Millisecond)
			assert.True(t, f.fansOut())
		})
	}
}

func TestDiscover(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"pay", "pay.DLT", "error.pay.ledger", "pay-retry-1000", "clicks", "unread"} {
		f.bed.CreateTopic(t, name, 1, nil)
	}
	for _, pair := range [][2]string{{"mail", "pay"}, {"ledger", "pay"}, {"mail", "pay-retry-1000"}, {"tool", "pay.DLT"}, {"stats", "clicks"}, {"dlq-gateway.unread", "unread"}} {
		f.bed.Commit(t, pair[0], pair[1], 0)
	}
	routes, err := f.broker.Discover(f.ctx)
	require.NoError(t, err)
	assert.Equal(t, []drivers.Route{
		{Source: "clicks/stats"},
		{Source: f.route.Source, DeadLetters: f.route.DeadLetters},
		{Source: "pay/ledger", DeadLetters: "error.pay.ledger"},
		{Source: "pay/mail", DeadLetters: "pay.DLT"},
	}, routes)
}

func TestRouteSpelling(t *testing.T) {
	f := newFixture(t)
	for want, route := range map[string]drivers.Route{
		"TOPIC/GROUP":  {Source: "orders/"},
		"dead_letters": {Source: "orders/billing", DeadLetters: "a b"},
		"replay_to":    {Source: "orders/billing", ReplayTo: "orders/billing"},
		"must differ":  {Source: "orders/billing", DeadLetters: "orders"},
	} {
		_, err := f.broker.DeadLetterQueue(route)
		assert.ErrorContains(t, err, want)
	}
	source, err := f.broker.Source(f.ctx, f.route)
	require.NoError(t, err)
	for group, want := range map[string]bool{"": true, f.group: true, "audit": false} {
		_, ok := source.Resolve(&dlqv1.Origin{Address: f.topic, Consumer: group})
		assert.Equal(t, want, ok, "group %q", group)
	}
}
