// Package health says whether each route is working. It joins what capture reports
// with what it asks the brokers in the background: whether the source exists, how
// many dead letters wait, and which settings could lose messages.
package health

import (
	"errors"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/capture"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/words"
)

const maxMessage = 1024

// Health is whether a route is working, as this replica sees it.
type Health struct {
	State   dlqv1.HealthState
	Message string
	// Backlog is how many dead letters wait on the broker. It is nil when unknown.
	Backlog *int64
	Dangers []*dlqv1.Finding
}

// Stalled says whether the route should be taking in dead letters and is not.
func (h Health) Stalled() bool {
	switch h.State {
	case dlqv1.HealthState_HEALTH_STATE_OK, dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED,
		dlqv1.HealthState_HEALTH_STATE_PROBING, dlqv1.HealthState_HEALTH_STATE_REMOVED:
		return false
	}
	return true
}

// evidence is all that is known about a route at one moment.
type evidence struct {
	now     time.Time
	capture capture.Progress
	// full is why the store or the route's quota takes no more letters.
	full error
	// source is the broker's latest failure to describe the source.
	source error
	// silentSince is when the broker last stopped answering in time, or zero.
	silentSince time.Time
	backlog     backlog
	// probing says that the ladder sends only probes.
	probing bool
}

// judge returns the worst of a route's problems.
func judge(e evidence, after intervals) (dlqv1.HealthState, string) {
	state, last := e.capture.State, e.capture.LastCapture
	switch {
	case state == dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED:
		return state, e.capture.Message
	case e.full != nil:
		return dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED, e.full.Error()
	case state == dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN, state == dlqv1.HealthState_HEALTH_STATE_NOT_FOUND:
		return state, e.capture.Message
	case errors.Is(e.source, drivers.ErrNotFound):
		return dlqv1.HealthState_HEALTH_STATE_NOT_FOUND, envelope.Text("the source does not exist: "+e.source.Error(), maxMessage)
	case state != dlqv1.HealthState_HEALTH_STATE_OK:
		return state, e.capture.Message
	case olderThan(e.capture.WaitingSince, e.now, after.commit) && e.now.Sub(last) > after.commit:
		return dlqv1.HealthState_HEALTH_STATE_STALLED, fmt.Sprintf(
			"dead letters were received more than %s ago and are not stored yet; look at the store, the bucket and the schema registry", words.Duration(after.commit))
	case olderThan(e.silentSince, e.now, after.commit) && last.Before(e.silentSince):
		return dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN, "the broker does not answer in time"
	case e.backlog.count > int64(e.capture.Held) && olderThan(e.backlog.stuckSince, e.backlog.time, after.stuck) && last.Before(e.backlog.stuckSince):
		return dlqv1.HealthState_HEALTH_STATE_STALLED, fmt.Sprintf(
			"dead letters wait on the broker, and none has been captured for more than %s", words.Duration(after.stuck))
	case e.probing:
		return dlqv1.HealthState_HEALTH_STATE_PROBING, "most retries come back, so only probes are sent"
	}
	return state, ""
}

func olderThan(start, now time.Time, age time.Duration) bool {
	return !start.IsZero() && now.Sub(start) > age
}

// backlog is the latest count of a queue's waiting dead letters.
type backlog struct {
	known bool
	count int64
	time  time.Time
	// stuckSince is the first of a run of counts in which letters waited and nothing moved.
	stuckSince time.Time
}

// next takes in a new count. moved says that letters were captured since the last one.
func (b backlog) next(count int64, moved bool, now time.Time) backlog {
	fresh := backlog{known: true, count: count, time: now, stuckSince: b.stuckSince}
	switch {
	case count == 0:
		fresh.stuckSince = time.Time{}
	case moved, count < b.count, b.stuckSince.IsZero():
		fresh.stuckSince = now
	}
	return fresh
}

// intervals say how often the broker is asked, and how long is too long.
type intervals struct {
	backlog, source, check time.Duration
	// commit is how long received letters may wait for the store.
	commit time.Duration
	// stuck is how long letters may wait on the broker with none captured. It
	// allows for counts that are a minute old, as on SQS.
	stuck time.Duration
}

// intervalsFor gives 10 s, 15 s, 10 min, 15 s and 2 min for the default sweep of 5 s.
func intervalsFor(sweep time.Duration) intervals {
	return intervals{
		backlog: max(2*sweep, time.Second), source: max(3*sweep, time.Second), check: max(120*sweep, 10*time.Second),
		commit: max(3*sweep, 5*time.Second), stuck: max(24*sweep, 10*time.Second),
	}
}
