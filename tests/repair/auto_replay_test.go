package repair

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

const (
	route = routebed.Route
	// marker is a last rule. Once it has sent a letter, the rules before it have had a turn since that letter died.
	marker = `{name: marker, where: 'error.type == "Marker"', after: 1ms}`
	locks  = `{name: locks, where: 'error.type == "Lock"', after: 300ms}`
)

var serial atomic.Int64

// fail makes n dead letters with an error type, in one commit, and returns their ids.
func fail(t *testing.T, b *routebed.Bed, errorType string, n int) (ids []string) {
	request := &dlqv1.BatchReportFailuresRequest{Route: route}
	for _, m := range routebed.Orders(fmt.Sprint(errorType, serial.Add(1)), n) {
		request.Failures = append(request.Failures, &dlqv1.Failure{Message: m, Reason: routebed.Permanent, Error: &dlqv1.Error{Type: errorType}})
	}
	response, err := b.Messages.BatchReportFailures(t.Context(), request)
	require.NoError(t, err)
	for _, verdict := range response.GetVerdicts() {
		ids = append(ids, verdict.GetLetterId())
	}
	return ids
}

// failAgain takes n messages and reports each as a Lock failure.
func failAgain(t *testing.T, b *routebed.Bed, n int) {
	request := &dlqv1.BatchReportFailuresRequest{Route: route}
	for _, arrival := range b.Queue.Arrivals(n) {
		request.Failures = append(request.Failures, &dlqv1.Failure{Message: arrival.Message, Reason: routebed.Permanent, Error: &dlqv1.Error{Type: "Lock"}})
	}
	_, err := b.Messages.BatchReportFailures(t.Context(), request)
	require.NoError(t, err)
}

// passMarker requires that the next message is the marker's. It does so twice, since the
// first can be sent in a round that had already passed the other rules.
func passMarker(t *testing.T, b *routebed.Bed) {
	for range 2 {
		fail(t, b, "Marker", 1)
		require.Contains(t, routebed.ProducerID(b.Queue.Next()), "Marker")
	}
}

func awaitRule(t *testing.T, b *routebed.Bed, state dlqv1.AutoReplayState, detail string) *dlqv1.AutoReplay {
	return gatewaybed.Await(t, fmt.Sprint("the first rule to be ", state, " ", detail), func() *dlqv1.AutoReplay {
		var listed dlqv1.ListAutoReplaysResponse
		b.Call(http.MethodGet, "/v1/routes/-/autoReplays", "", &listed)
		return listed.GetAutoReplays()[0]
	}, func(rule *dlqv1.AutoReplay) bool {
		return rule.GetState() == state && strings.Contains(rule.GetStateDetail(), detail)
	})
}

func awaitStopAlert(t *testing.T, b *routebed.Bed, firing bool) string {
	return gatewaybed.Await(t, fmt.Sprint("the alert to be firing: ", firing), func() string {
		listed, err := b.Platform.ListAlerts(t.Context(), &dlqv1.ListAlertsRequest{})
		require.NoError(t, err)
		for _, alert := range listed.GetAlerts() {
			if alert.GetKind() == dlqv1.AlertKind_ALERT_KIND_AUTO_REPLAY_STOPPED {
				return alert.GetSummary()
			}
		}
		return ""
	}, func(summary string) bool { return (summary != "") == firing })
}

func replaysBy(t *testing.T, b *routebed.Bed, rule string) (replays []*dlqv1.Replay) {
	listed, err := b.Replays.ListReplays(t.Context(), &dlqv1.ListReplaysRequest{PageSize: 1000})
	require.NoError(t, err)
	for _, replay := range listed.GetReplays() {
		if replay.GetCreator() == "auto_replay:"+rule {
			replays = append(replays, replay)
		}
	}
	return replays
}

func steerRule(b *routebed.Bed, verb string) {
	b.Call(http.MethodPost, "/v1/routes/orders/autoReplays/locks:"+verb, `{"note": "on call"}`, &dlqv1.ResumeAutoReplayResponse{})
}

const (
	active  = dlqv1.AutoReplayState_AUTO_REPLAY_STATE_ACTIVE
	stopped = dlqv1.AutoReplayState_AUTO_REPLAY_STATE_STOPPED
)

func TestARuleSendsItsLettersStopsWhenTheyComeBackAndStartsAgain(t *testing.T) {
	onBothStores(t, func(t *testing.T, url string) {
		b := routebed.Start(t, routebed.Options{Store: url, Policy: "auto_replay: [" + locks + ", {name: later, after: 1h}, " + marker + "]"})
		fail(t, b, "Other", 2)
		died := time.Now()
		fail(t, b, "Lock", 3)
		for _, arrival := range b.Queue.Arrivals(3) {
			assert.Contains(t, routebed.ProducerID(arrival.Message), "Lock")
			b.Settle(routebed.Handled, arrival.Message)
		}
		first := replaysBy(t, b, "locks")[0]
		assert.GreaterOrEqual(t, first.GetCreateTime().AsTime().Sub(died), 300*time.Millisecond)
		assert.Nil(t, first.GetCanary())
		assert.Equal(t, "auto_replay:locks", auditOf(t, b, "replay")[0].GetActor())

		// The replay is done before these come back, so only the rule can see it.
		fail(t, b, "Lock", 6)
		failAgain(t, b, 6)
		awaitRule(t, b, stopped, "6 of its last 9 sends came back")
		assert.Contains(t, awaitStopAlert(t, b, true), "dlq auto-replay resume orders locks")
		assert.Len(t, auditOf(t, b, "auto_replay.stop"), 1)

		b.Restart()
		passMarker(t, b)
		awaitRule(t, b, stopped, "came back")
		require.Len(t, replaysBy(t, b, "locks"), 2)

		steerRule(b, "resume")
		for _, arrival := range b.Queue.Arrivals(6) {
			b.Settle(routebed.Handled, arrival.Message)
		}
		awaitStopAlert(t, b, false)
		assert.Equal(t, "on call", auditOf(t, b, "auto_replay.resume")[0].GetNote())
		b.Expect(&dlqv1.Counts{Received: 13, Dead: 2, Resolved: 9, Sent: 2})
		b.RequireSentInAll(3 + 6 + 2 + 6)
	})
}

func TestARuleGivesUpOnALetter(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "replay: {max_per_letter: 2}, auto_replay: ["+locks+", "+marker+"]")
	fail(t, b, "Lock", 1)
	failAgain(t, b, 1)
	failAgain(t, b, 1)
	awaitRule(t, b, active, "a check holds back 1 letter")

	// This one is over the broker's size limit. A refused send is not one of a letter's replays.
	_, err := b.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
		Route: route, Message: routebed.Text("huge", strings.Repeat("x", 2<<20)), Reason: routebed.Permanent, Error: &dlqv1.Error{Type: "Lock"},
	})
	require.NoError(t, err)
	awaitRule(t, b, active, "a check holds back 2 letters")
	passMarker(t, b)
	replays := replaysBy(t, b, "locks")
	require.Len(t, replays, 4)
	assert.EqualValues(t, 1, replays[0].GetCounts().GetFailed())
}

func TestALargeSelectionStartsWithACanary(t *testing.T) {
	t.Parallel()
	b := routebed.New(t, "auto_replay: ["+locks+"]")
	fail(t, b, "Lock", 200)
	failAgain(t, b, 10)
	rule := awaitRule(t, b, stopped, "came back")
	held := b.AwaitReplay(t, rule.GetLastReplayId(), dlqv1.ReplayState_REPLAY_STATE_PAUSED)
	assert.EqualValues(t, 10, held.GetCanary().GetSize())
	b.RequireSentInAll(10)

	steerRule(b, "resume")
	assert.Equal(t, dlqv1.ReplayState_REPLAY_STATE_CANCELLED, b.Replay(t, held.GetId()).GetState())
	b.Queue.Arrivals(10)
	assert.NotNil(t, replaysBy(t, b, "locks")[0].GetCanary())

	steerRule(b, "pause")
	b.AwaitReplay(t, replaysBy(t, b, "locks")[0].GetId(), dlqv1.ReplayState_REPLAY_STATE_CANCELLED)
	awaitRule(t, b, dlqv1.AutoReplayState_AUTO_REPLAY_STATE_PAUSED, "paused by anonymous")
	assert.Len(t, auditOf(t, b, "auto_replay.pause"), 1)
	status, _ := b.REST(http.MethodPost, "/v1/routes/orders/autoReplays/typo:pause", "{}")
	assert.Equal(t, http.StatusNotFound, status)
}

func TestARuleObeysAPausedRoute(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	control := routebed.NewControl(t, server)
	b := routebed.Start(t, routebed.Options{NATS: server, Routes: control.Entry(), Policy: "auto_replay: [" + locks + "]"})
	b.Call(http.MethodPost, "/v1/routes/orders:pause", "{}", &dlqv1.PauseRouteResponse{})
	fail(t, b, "Lock", 2)
	control.Pass(t, b.Client)
	awaitRule(t, b, active, "the route is paused")
	assert.Empty(t, replaysBy(t, b, "locks"))

	b.Call(http.MethodPost, "/v1/routes/orders:resume", "{}", &dlqv1.ResumeRouteResponse{})
	b.Queue.Arrivals(2)
}

func TestAScheduleRunsOnceAcrossReplicas(t *testing.T) {
	t.Parallel()
	server := natsbed.New(t)
	options := routebed.Options{
		NATS: server, Queue: routebed.WorkQueue(t, server, time.Minute), Store: pgbed.Start(t).NewDatabase(t),
		Policy: `auto_replay: [{name: often, where: 'error.type == "Lock"', schedule: "* * * * * *", time_zone: Asia/Kolkata}, {name: yearly, schedule: "0 3 29 2 *"}]`,
	}
	// The first replica runs the rules until it is killed.
	first := routebed.Start(t, options)
	var others [2]*routebed.Bed
	var starting sync.WaitGroup
	for i := range others {
		starting.Go(func() { others[i] = routebed.Start(t, options) })
	}
	starting.Wait()
	b := others[0]
	fail(t, b, "Other", 1)
	fail(t, b, "Lock", 5)
	b.Expect(&dlqv1.Counts{Received: 6, Dead: 1, Sent: 5})
	first.Kill()
	fail(t, b, "Lock", 5)
	b.Expect(&dlqv1.Counts{Received: 11, Dead: 1, Sent: 10})
	b.RequireSentInAll(10)
	assert.Len(t, replaysBy(t, b, "often"), 2)
	rule := awaitRule(t, others[1], active, "")
	assert.Equal(t, "Asia/Kolkata", rule.GetTimeZone())
	assert.NotNil(t, rule.GetNextRunTime())
}
