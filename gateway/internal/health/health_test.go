package health

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestJudge(t *testing.T) {
	const (
		ok       = dlqv1.HealthState_HEALTH_STATE_OK
		down     = dlqv1.HealthState_HEALTH_STATE_BROKER_DOWN
		stopped  = dlqv1.HealthState_HEALTH_STATE_INTAKE_STOPPED
		paused   = dlqv1.HealthState_HEALTH_STATE_CAPTURE_PAUSED
		notFound = dlqv1.HealthState_HEALTH_STATE_NOT_FOUND
		stalled  = dlqv1.HealthState_HEALTH_STATE_STALLED
	)
	now := time.Now()
	longAgo, justNow := now.Add(-time.Hour), now.Add(-time.Second)
	stuck := backlog{}.next(5, false, longAgo).next(9, false, now)
	for name, test := range map[string]struct {
		change func(*evidence)
		want   dlqv1.HealthState
	}{
		"nothing is wrong":               {func(*evidence) {}, ok},
		"no room":                        {func(e *evidence) { e.full = errors.New("full") }, stopped},
		"the source is gone":             {func(e *evidence) { e.source = drivers.ErrNotFound }, notFound},
		"the source is only unreadable":  {func(e *evidence) { e.source = errors.New("denied") }, ok},
		"the broker went after that":     {func(e *evidence) { e.source, e.capture.State = drivers.ErrNotFound, down }, down},
		"a commit hangs":                 {func(e *evidence) { e.capture.WaitingSince = longAgo }, stalled},
		"a commit has just begun":        {func(e *evidence) { e.capture.WaitingSince = justNow }, ok},
		"commits are slow but go on":     {func(e *evidence) { e.capture.WaitingSince, e.capture.LastCapture = longAgo, justNow }, ok},
		"the broker is silent":           {func(e *evidence) { e.silentSince = longAgo }, down},
		"it is silent but delivers":      {func(e *evidence) { e.silentSince, e.capture.LastCapture = longAgo, justNow }, ok},
		"a backlog does not move":        {func(e *evidence) { e.backlog = stuck }, stalled},
		"it moved since the last count":  {func(e *evidence) { e.backlog, e.capture.LastCapture = stuck, justNow }, ok},
		"another replica drains it":      {func(e *evidence) { e.backlog = stuck.next(8, false, now) }, ok},
		"it is another route's letters":  {func(e *evidence) { e.backlog, e.capture.Held = stuck, 9 }, ok},
		"more waits behind those":        {func(e *evidence) { e.backlog, e.capture.Held = stuck, 2 }, stalled},
		"it is there because of a pause": {func(e *evidence) { e.backlog, e.capture.State = stuck, paused }, paused},
		"it was counted only once":       {func(e *evidence) { e.backlog = backlog{}.next(5, false, longAgo) }, ok},
		"the ladder probes":              {func(e *evidence) { e.probing = true }, dlqv1.HealthState_HEALTH_STATE_PROBING},
	} {
		e := evidence{now: now}
		e.capture.State = ok
		test.change(&e)
		got, _ := judge(e, intervalsFor(5*time.Second))
		assert.Equal(t, test.want, got, name)
	}
}

func TestManyRoutesDoNotRaiseTheRateOfQuestions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		asked := 0
		poll(ctx, backlogRate, func() []int { return make([]int, 300) }, func(context.Context, int) { asked++ })
		assert.InDelta(t, burst+60*backlogRate, asked, 1)
	})
}
