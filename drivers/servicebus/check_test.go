package servicebus_test

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

// check returns each finding as "severity code".
func (f *fixture) check(route drivers.Route) (findings []string) {
	for _, finding := range f.broker.Check(f.ctx, route) {
		assert.NotEmpty(f.t, finding.GetFix())
		assert.NotContains(f.t, finding.GetMessage(), servicebusbed.Secret)
		findings = append(findings, strings.ToLower(strings.TrimPrefix(finding.GetSeverity().String(), "SEVERITY_"))+" "+finding.GetCode())
	}
	return findings
}

func TestCheckQueue(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.CreateQueue(t, "collector", admin.QueueProperties{})
	f.CreateQueue(t, "leaky", admin.QueueProperties{DefaultMessageTimeToLive: new("P14D"), RequiresDuplicateDetection: new(true)})
	f.CreateQueue(t, "plain", admin.QueueProperties{})
	f.CreateQueue(t, "relay", admin.QueueProperties{ForwardTo: f.ForwardTo("plain")})
	f.CreateQueue(t, "retries", admin.QueueProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo("collector")})
	type queue = admin.QueueProperties
	for i, c := range []struct {
		given queue
		route drivers.Route
		want  []string
	}{
		{},
		{given: queue{DefaultMessageTimeToLive: new("P1D"), DeadLetteringOnMessageExpiration: new(false)}, want: []string{"danger expired-messages-dropped"}},
		{given: queue{DeadLetteringOnMessageExpiration: new(false)}, want: []string{"info expired-messages-dropped"}},
		{given: queue{AutoDeleteOnIdle: new("PT5M")}, want: []string{"danger auto-delete"}},
		{given: queue{LockDuration: new("PT5S")}, want: []string{"warning short-lock"}},
		{given: queue{MaxDeliveryCount: new(int32(2000))}, want: []string{"warning unlimited-deliveries"}},
		{given: queue{Status: new(admin.EntityStatusSendDisabled)}, want: []string{"warning entity-disabled"}},
		{given: queue{ForwardDeadLetteredMessagesTo: f.ForwardTo("collector")}, want: []string{"danger dead-letters-elsewhere"}},
		{given: queue{ForwardDeadLetteredMessagesTo: f.ForwardTo("collector")}, route: drivers.Route{DeadLetters: "Collector"}},
		{route: drivers.Route{DeadLetters: "leaky"}, want: []string{"danger dead-letters-expire", "danger dead-letters-deduplicated"}},
		{route: drivers.Route{DeadLetters: "absent"}, want: []string{"danger dead-letters-not-found", "unknown dead-letters-unreadable"}},
		{route: drivers.Route{DeadLetters: "relay"}, want: []string{"danger dead-letters-in-use"}},
		{route: drivers.Route{DeadLetters: "retries"}, want: []string{"warning dead-letters-in-use"}},
		{route: drivers.Route{ReplayTo: "plain"}, want: []string{"info no-duplicate-detection"}},
		{route: drivers.Route{ReplayTo: "absent"}, want: []string{"danger replay-to-not-found"}},
		{route: drivers.Route{ReplayTo: "a b"}, want: []string{"danger invalid-route"}},
	} {
		c.given.RequiresDuplicateDetection = new(true)
		c.given.LockDuration = cmp.Or(c.given.LockDuration, new("PT1M"))
		c.given.DeadLetteringOnMessageExpiration = cmp.Or(c.given.DeadLetteringOnMessageExpiration, new(true))
		c.route.Source = f.CreateQueue(t, fmt.Sprint("queue-", i), c.given).Name
		assert.ElementsMatch(t, c.want, f.check(c.route), "case %d", i)
	}
	assert.Equal(t, []string{"danger source-not-found"}, f.check(drivers.Route{Source: "absent"}))
}

func TestCheckSubscription(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	topic := f.CreateTopic(t, admin.TopicProperties{RequiresDuplicateDetection: new(true), DefaultMessageTimeToLive: new("PT1H")})
	sound := f.CreateSubscription(t, topic, "sound", admin.SubscriptionProperties{LockDuration: new("PT1M"), DeadLetteringOnMessageExpiration: new(true)}).Route()
	assert.Empty(t, f.check(sound))

	lossy := f.CreateSubscription(t, topic, "lossy", admin.SubscriptionProperties{LockDuration: new("PT1M"), EnableDeadLetteringOnFilterEvaluationExceptions: new(false)})
	assert.ElementsMatch(t, []string{"danger expired-messages-dropped", "danger filter-errors-dropped", "warning replay-fans-out"}, f.check(lossy.Route()))

	sound.ReplayTo = f.CreateTopic(t, admin.TopicProperties{RequiresDuplicateDetection: new(true)})
	assert.Equal(t, []string{"danger replay-unrouted"}, f.check(sound))
	assert.Equal(t, []string{"danger source-not-found"}, f.check(drivers.Route{Source: topic}))
}

func TestDiscover(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.CreateQueue(t, "collector", admin.QueueProperties{})
	f.CreateQueue(t, "eu/orders", admin.QueueProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo("collector")})
	subscription := f.CreateSubscription(t, f.CreateTopic(t, admin.TopicProperties{}), "billing", admin.SubscriptionProperties{})
	want := []drivers.Route{{Source: "queue:eu/orders", DeadLetters: "collector"}, {Source: subscription.Route().Source}}
	for i := range 105 { // more than a page
		want = append(want, drivers.Route{Source: f.CreateQueue(t, fmt.Sprint("queue-", i), admin.QueueProperties{}).Name})
	}
	routes, err := f.broker.Discover(f.ctx)
	require.NoError(t, err)
	assert.ElementsMatch(t, want, routes)
	source, err := f.broker.Source(f.ctx, want[0])
	require.NoError(t, err)
	assert.Equal(t, "eu/orders", source.Address)
}

func TestDiscoverNeverProposesDrainingALiveQueue(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.CreateQueue(t, "work", admin.QueueProperties{})
	f.CreateQueue(t, "inbox", admin.QueueProperties{ForwardTo: f.ForwardTo("work")})
	f.CreateQueue(t, "overflow", admin.QueueProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo("work")})
	f.CreateQueue(t, "errors", admin.QueueProperties{})
	f.CreateQueue(t, "second-try", admin.QueueProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo("errors")})
	f.CreateQueue(t, "first-try", admin.QueueProperties{ForwardDeadLetteredMessagesTo: f.ForwardTo("second-try")})
	routes, err := f.broker.Discover(f.ctx)
	require.NoError(t, err)
	assert.ElementsMatch(t, []drivers.Route{
		{Source: "work"}, {Source: "inbox"}, {Source: "overflow"}, {Source: "first-try"}, {Source: "second-try", DeadLetters: "errors"},
	}, routes)
}

func TestWithoutTheManageRight(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.NewQueue(t)
	topic := f.CreateTopic(t, admin.TopicProperties{})
	f.reopen(map[string]any{"url": f.ConnectionString("send-listen", servicebusbed.Secret)})

	source, err := f.broker.Source(f.ctx, queue.Route())
	require.NoError(t, err)
	for address, want := range map[string]drivers.Destination{source.Address: {MaxRate: 200}, topic: {FansOut: true, MaxRate: 50}} {
		destination, err := f.broker.Destination(f.ctx, address)
		require.NoError(t, err)
		assert.Equal(t, want, destination, "no dedup window is assumed")
	}
	_, err = f.broker.Destination(f.ctx, "absent")
	assert.ErrorIs(t, err, drivers.ErrNotFound)
	_, err = f.broker.Source(f.ctx, drivers.Route{Source: "absent"})
	assert.ErrorIs(t, err, drivers.ErrNotFound)
	_, err = f.broker.Discover(f.ctx)
	assert.ErrorContains(t, err, "Manage")
	assert.Equal(t, []string{"unknown settings-unreadable"}, f.check(queue.Route()))
	_, err = f.broker.(drivers.BacklogCounter).Backlog(f.ctx, queue.Route())
	assert.ErrorIs(t, err, drivers.ErrUnknown)

	before := f.Usage(t)
	for range 20 {
		_, err = f.broker.Source(f.ctx, queue.Route())
		require.NoError(t, err)
		_, err = f.broker.Destination(f.ctx, source.Address)
		require.NoError(t, err)
	}
	assert.Equal(t, before, f.Usage(t), "asking again costs no call and no connection")

	f.mustReplay(source.Address, message("a", "x"), message("b", "y"))
	queue.Fail(t, 2)
	assert.ElementsMatch(t, []string{"a", "b"}, bodies(messagesOf(f.drain(queue.Route(), 2))))
}

func TestSourcesOfASharedQueueTakeNoConnectionWithoutTheManageRight(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	f.CreateQueue(t, "errors", admin.QueueProperties{})
	f.reopen(map[string]any{"url": f.ConnectionString("send-listen", servicebusbed.Secret)})
	route := drivers.Route{Source: "orders", DeadLetters: "errors"}
	_, err := f.broker.Source(f.ctx, route)
	require.NoError(t, err)
	assert.Zero(t, f.Usage(t).Connections)

	_, err = f.broker.(drivers.SideDrainer).DrainSide(f.ctx, route)
	require.ErrorIs(t, err, drivers.ErrNotFound)
	_, err = f.broker.Source(f.ctx, route)
	assert.ErrorIs(t, err, drivers.ErrNotFound, "the drain has found it missing")
	f.CreateQueue(t, "orders", admin.QueueProperties{})
	_, err = f.broker.Source(f.ctx, route)
	assert.NoError(t, err)
}

func TestSilentAdminAPILeavesTimeToPublish(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	address := f.NewQueue(t).Route().Source
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	f.reopen(map[string]any{"admin_url": "https://" + silent.Addr().String()})
	for outcome := (drivers.Outcome{}); outcome.Status != drivers.Confirmed; {
		require.NoError(t, f.ctx.Err(), "last outcome: %v", outcome.Err)
		ctx, cancel := context.WithTimeout(f.ctx, 2*time.Second)
		outcome = f.broker.Publish(ctx, address, []drivers.Outgoing{{Message: message("a", "")}})[0]
		cancel()
	}
}

func TestResolveKeepsToTheSubscription(t *testing.T) {
	f := setUp(t, servicebusbed.New)
	topic := f.CreateTopic(t, admin.TopicProperties{})
	source, err := f.broker.Source(f.ctx, f.CreateSubscription(t, topic, "billing", admin.SubscriptionProperties{}).Route())
	require.NoError(t, err)
	for origin, want := range map[*dlqv1.Origin]string{
		{Address: topic, Consumer: "billing"}:                  topic,
		{Address: strings.ToUpper(topic), Consumer: "Billing"}: topic,
		{Address: topic}: topic,
		{Address: topic + "/subscriptions/billing"}:  topic,
		{Address: topic, Consumer: "shipping"}:       "",
		{Address: topic + "/Subscriptions/shipping"}: "",
		{Address: "another", Consumer: "billing"}:    "",
	} {
		address, ok := source.Resolve(origin)
		assert.Equal(t, want, address, "%v", origin)
		assert.Equal(t, want != "", ok, "%v", origin)
	}
}
