package replay

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

var jobStart = time.Unix(1_700_000_000, 0)

func canaryRequest(size int32, observe time.Duration) *dlqv1.CreateReplayRequest {
	return &dlqv1.CreateReplayRequest{Canary: &dlqv1.Canary{Size: size, Observe: durationpb.New(observe)}}
}

func TestAlarm(t *testing.T) {
	plain, canary := &dlqv1.CreateReplayRequest{}, canaryRequest(10, time.Second)
	ratio := func(r float64) *dlqv1.CreateReplayRequest {
		return &dlqv1.CreateReplayRequest{MaxReturnRatio: proto.Float64(r)}
	}
	for _, tt := range []struct {
		name           string
		request        *dlqv1.CreateReplayRequest
		sent, returned int
		want           string
	}{
		{"a quarter", plain, 100, 25, ""},
		{"over a quarter", plain, 100, 26, "26 of the last 100 letters sent came back, more than 25%"},
		{"too few to judge", plain, 9, 9, ""},
		{"just enough to judge", plain, 10, 10, "10 of the last 10"},
		{"a ratio of 1", ratio(1), 100, 100, ""},
		{"a ratio of 0", ratio(0), 1000, 10, "more than 0%"},
		{"a canary needs no minimum", canary, 10, 3, "3 of the last 10"},
		{"a canary within the ratio", canary, 10, 2, ""},
		{"a step that has only begun", canary, 2, 2, ""},
		{"a step that has failed already", canary, 3, 3, "3 of the last 3"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			// A resumed job starts from totals that must not count against it.
			const before = 500
			g := newGuard(tt.request)
			require.Empty(t, g.alarm(before, before, jobStart))
			g.spend(tt.sent, jobStart)
			why := g.alarm(int64(before+tt.sent), int64(before+tt.returned), jobStart.Add(time.Second))
			assert.Equal(t, tt.want == "", why == "", why)
			assert.Contains(t, why, tt.want)
		})
	}
}

func TestALongHealthyRunDoesNotHideNewReturns(t *testing.T) {
	const rate, healthySeconds = 100, 3600
	g := newGuard(&dlqv1.CreateReplayRequest{})
	second := int64(0)
	for g.alarm(second*rate, max(0, second-healthySeconds)*rate, jobStart.Add(time.Duration(second)*time.Second)) == "" {
		second++
		require.LessOrEqual(t, second, int64(healthySeconds+30))
	}
	assert.Greater(t, second, int64(healthySeconds))
}

func TestASlowJobRemembersItsReturns(t *testing.T) {
	g := newGuard(&dlqv1.CreateReplayRequest{})
	for n := range int64(11) {
		assert.Equal(t, n == 10, g.alarm(n, n, jobStart.Add(time.Duration(n)*time.Hour)) != "", "after %d", n)
	}
}

func TestCanaryDoublesUpToTheRate(t *testing.T) {
	for _, tt := range []struct {
		name    string
		request *dlqv1.CreateReplayRequest
		rate    float64
		observe time.Duration
		want    []int
	}{
		{"no canary", &dlqv1.CreateReplayRequest{}, 500, 0, nil},
		{"the defaults", &dlqv1.CreateReplayRequest{Canary: &dlqv1.Canary{}}, 5, 10 * time.Second, []int{10, 20, 40, 80}},
		{"a short watch", canaryRequest(5, time.Second), 20, time.Second, []int{5, 10, 20}},
		{"already at the rate", canaryRequest(50, time.Second), 20, time.Second, []int{50}},
		{"no rate", canaryRequest(3000, time.Minute), 0, time.Minute, []int{3000, 6000, 12000}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			g, now := newGuard(tt.request), jobStart
			var steps []int
			for size, _ := g.allow(tt.rate, now); size != maxBatch; size, _ = g.allow(tt.rate, now) {
				steps = append(steps, size)
				g.spend(size, now)
				allowed, wait := g.allow(tt.rate, now)
				require.Zero(t, allowed)
				require.Equal(t, tt.observe, wait)
				now = now.Add(wait)
			}
			assert.Equal(t, tt.want, steps)
		})
	}
}

func TestCanarySendsOneStepToABrokenConsumer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 200).Draw(t, "size")
		g, now, sent := newGuard(canaryRequest(int32(size), time.Minute)), jobStart, 0
		// Letters come back no later than the end of the watch.
		for returned := 0; g.alarm(int64(sent), int64(returned), now) == ""; {
			allowed, wait := g.allow(500, now)
			if allowed == 0 {
				now, returned = now.Add(wait), sent
				continue
			}
			batch := rapid.IntRange(1, allowed).Draw(t, "batch")
			g.spend(batch, now)
			sent += batch
			require.LessOrEqual(t, sent, size)
			returned = rapid.IntRange(returned, sent).Draw(t, "returned")
		}
		require.Positive(t, sent)
	})
}
