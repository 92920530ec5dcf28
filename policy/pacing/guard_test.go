package pacing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	running = dlqv1.ReplayState_REPLAY_STATE_RUNNING
	paused  = dlqv1.ReplayState_REPLAY_STATE_PAUSED
	done    = dlqv1.ReplayState_REPLAY_STATE_DONE

	plenty = 1 << 30
)

var jobStart = policy.At(time.Unix(1_700_000_000, 0))

func canary(size int32, observe time.Duration) Guard {
	return GuardOf(&dlqv1.CreateReplayRequest{Canary: &dlqv1.Canary{Size: size, Observe: durationpb.New(observe)}}, 0)
}

func totals(pending, sent, returned int64) Totals {
	return Totals{Pending: pending, Sent: sent, Returned: returned, Unheard: sent - returned}
}

func TestTooManyReturns(t *testing.T) {
	plain, ten := GuardOf(&dlqv1.CreateReplayRequest{}, 0), canary(10, time.Second)
	ratio := func(r float64) Guard { return GuardOf(&dlqv1.CreateReplayRequest{MaxReturnRatio: &r}, 0) }
	for _, tt := range []struct {
		name                    string
		guard                   Guard
		pending, sent, returned int64
		want                    string
	}{
		{"a quarter", plain, plenty, 100, 25, ""},
		{"over a quarter", plain, plenty, 100, 26, "26 of the last 100 letters sent came back, more than 25%"},
		{"too few to judge", plain, plenty, 9, 9, ""},
		{"just enough to judge", plain, plenty, 10, 10, "10 of the last 10"},
		{"a ratio of 1", ratio(1), plenty, 100, 100, ""},
		{"a ratio of 0", ratio(0), plenty, 1000, 10, "more than 0%"},
		{"a canary needs no minimum", ten, plenty, 10, 3, "3 of the last 10"},
		{"a canary within the ratio", ten, plenty, 10, 2, ""},
		{"a step that has only begun", ten, plenty, 2, 2, ""},
		{"a step that has failed already", ten, plenty, 3, 3, "3 of the last 3"},
		{"a job smaller than its step", ten, 0, 2, 2, "2 of the last 2"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			// A resumed job starts from totals that must not count against it.
			const before = 500
			p := Progress{}.Restart(totals(plenty, before, before), jobStart)
			require.False(t, tt.guard.TooManyReturns(p, totals(plenty, before, before)))
			now := totals(tt.pending, before+tt.sent, before+tt.returned)
			assert.Equal(t, tt.want != "", tt.guard.TooManyReturns(p, now))
			assert.Contains(t, tt.guard.DescribeReturns(p, now), tt.want)
		})
	}
}

func TestALongHealthyRunDoesNotHideNewReturns(t *testing.T) {
	const rate, healthySeconds = 100, 3600
	g, state, p := GuardOf(&dlqv1.CreateReplayRequest{}, 0), running, Progress{}
	second := int64(0)
	for ; state == running; second++ {
		require.LessOrEqual(t, second, int64(healthySeconds+30))
		state, p = g.Next(p, totals(plenty, second*rate, max(0, second-healthySeconds)*rate), rate, jobStart.Add(time.Duration(second)*time.Second))
	}
	assert.Greater(t, second, int64(healthySeconds))
}

func TestASlowJobRemembersItsReturns(t *testing.T) {
	g, p := GuardOf(&dlqv1.CreateReplayRequest{}, 0), Progress{}
	for n := range int64(11) {
		var state dlqv1.ReplayState
		state, p = g.Next(p, totals(plenty, n, n), 0, jobStart.Add(time.Duration(n)*time.Hour))
		assert.Equal(t, n == 10, state == paused, "after %d", n)
	}
}

func TestCanaryDoublesUpToTheRate(t *testing.T) {
	for _, tt := range []struct {
		name    string
		guard   Guard
		rate    float64
		observe time.Duration
		want    []int64
	}{
		{"no canary", GuardOf(&dlqv1.CreateReplayRequest{}, 0), 500, 0, nil},
		{"the defaults", GuardOf(&dlqv1.CreateReplayRequest{Canary: &dlqv1.Canary{}}, 0), 5, 10 * time.Second, []int64{10, 20, 40, 80}},
		{"a short watch", canary(5, time.Second), 20, time.Second, []int64{5, 10, 20}},
		{"already at the rate", canary(50, time.Second), 20, time.Second, []int64{50}},
		{"no rate", canary(3000, time.Minute), 0, time.Minute, []int64{3000, 6000, 12000}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			g, p, now := tt.guard, Progress{}, jobStart
			var steps []int64
			for sent := int64(0); g.Ramping(p); {
				for allowed := 1; allowed > 0; sent += int64(allowed) {
					allowed = g.Allow(p, totals(plenty, sent, 0))
				}
				steps = append(steps, sent-p.StepStart)
				_, p = g.Next(p, totals(plenty, sent, 0), tt.rate, now)
				require.Equal(t, tt.observe, p.WatchUntil.Sub(now))
				now = p.WatchUntil
				_, p = g.Next(p, totals(plenty, sent, 0), tt.rate, now)
			}
			assert.Equal(t, tt.want, steps)
		})
	}
}

func TestTheEndOfAJob(t *testing.T) {
	ten, watching := canary(10, time.Minute), Progress{WatchUntil: jobStart.Add(time.Second)}
	for name, tt := range map[string]struct {
		guard    Guard
		progress Progress
		totals   Totals
		want     dlqv1.ReplayState
	}{
		"no canary, so no watch":        {Guard{Ratio: 0.25}, Progress{}, totals(0, 8, 0), done},
		"the last step is watched":      {ten, Progress{}, totals(0, 8, 0), running},
		"also after the ramp":           {ten, Progress{RampOver: true, StepStart: 30}, totals(0, 500, 0), running},
		"its returns pause the job":     {ten, watching, totals(0, 8, 8), paused},
		"the watch ends":                {ten, Progress{WatchUntil: jobStart}, totals(0, 8, 0), done},
		"every letter was completed":    {ten, watching, Totals{Sent: 8}, done},
		"every letter was skipped":      {ten, Progress{}, Totals{}, done},
		"resumed with nothing to send":  {ten, Progress{}.Restart(totals(0, 8, 5), jobStart), totals(0, 8, 5), done},
		"resumed in its last watch":     {ten, watching.Restart(totals(0, 8, 0), jobStart), totals(0, 8, 0), running},
		"completions do not end a step": {ten, watching, Totals{Pending: 1, Sent: 10}, running},
	} {
		state, _ := tt.guard.Next(tt.progress, tt.totals, 500, jobStart)
		assert.Equal(t, tt.want, state, name)
	}
}

func TestTheDefaultWatchOutlastsAReturn(t *testing.T) {
	request := &dlqv1.CreateReplayRequest{Canary: &dlqv1.Canary{}}
	for delay, want := range map[time.Duration]time.Duration{
		0: 10 * time.Second, 12 * time.Second: 17 * time.Second, 4 * time.Minute: 302 * time.Second, 100 * time.Hour: 24 * time.Hour,
	} {
		assert.Equal(t, want, GuardOf(request, delay).Observe, "returns take %s", delay)
	}
	assert.Equal(t, 11*time.Second, LearnReturnDelay(time.Second, 11*time.Second))
	assert.Greater(t, LearnReturnDelay(11*time.Second, time.Second), 10*time.Second)
	assert.Equal(t, maxReturnDelay, LearnReturnDelay(0, 48*time.Hour))
}

func TestEstimateCountsEveryWatch(t *testing.T) {
	g := canary(10, 10*time.Second)
	assert.Equal(t, 32*time.Second, g.Estimate(Progress{}, totals(50, 0, 0), 25, jobStart), "steps of 10, 20 and 20")
	assert.Equal(t, 4*time.Second, g.Estimate(Progress{WatchUntil: jobStart.Add(4 * time.Second)}, totals(0, 8, 0), 25, jobStart))
	assert.Equal(t, 2*time.Second, Guard{}.Estimate(Progress{}, totals(50, 0, 0), 25, jobStart))
}

func TestCanarySendsOneStepToABrokenConsumer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, letters := rapid.Int64Range(1, 200).Draw(t, "size"), rapid.Int64Range(1, 500).Draw(t, "letters")
		g, p, state, now := canary(int32(size), time.Minute), Progress{}, running, jobStart
		var sent, returned int64
		for state == running {
			if allowed := min(int64(g.Allow(p, totals(letters-sent, sent, returned))), letters-sent); allowed > 0 {
				sent += rapid.Int64Range(1, allowed).Draw(t, "batch")
				returned = rapid.Int64Range(returned, sent).Draw(t, "returned")
			} else if p.WatchUntil != 0 {
				// Letters come back no later than the end of the watch.
				now, returned = p.WatchUntil, sent
			}
			require.LessOrEqual(t, sent, size)
			state, p = g.Next(p, totals(letters-sent, sent, returned), 500, now)
		}
		require.Equal(t, paused, state)
	})
}
