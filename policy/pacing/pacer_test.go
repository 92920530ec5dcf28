package pacing

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// pacedSender uses a pacer on a clock of its own.
type pacedSender struct {
	Pacer
	now time.Time
}

func newPacedSender() *pacedSender { return &pacedSender{now: time.Unix(1_700_000_000, 0)} }

// sendFor sends all that the rate allows for a while, and returns how many that was.
func (s *pacedSender) sendFor(t *testing.T, rate float64, period time.Duration) (total int) {
	for end := s.now.Add(period); s.now.Before(end); {
		sends, wait := s.Allow(rate, s.now)
		require.NotEqual(t, sends > 0, wait > 0, "%d sends and a wait of %s", sends, wait)
		s.Spend(sends, s.now)
		total, s.now = total+sends, s.now.Add(wait)
	}
	return total
}

func TestPacerReachesItsRate(t *testing.T) {
	for _, rate := range []float64{0.1, 1, 7, 50, 500, 100_000} {
		assert.InEpsilon(t, 300*rate, newPacedSender().sendFor(t, rate, 300*time.Second), 0.04, "rate %v", rate)
	}
}

func TestPacerFollowsAChangeOfRate(t *testing.T) {
	s := newPacedSender()
	s.sendFor(t, 1000, 5*time.Second)
	assert.LessOrEqual(t, s.sendFor(t, 10, time.Second), 11)
	assert.InEpsilon(t, 10_000, s.sendFor(t, 1000, 10*time.Second), 0.04)
}

func TestPacerSavesUpLittle(t *testing.T) {
	for rate, most := range map[float64]int{0.1: 1, 100: 25} {
		s := newPacedSender()
		s.sendFor(t, rate, time.Second)
		s.now = s.now.Add(time.Hour)
		assert.Equal(t, most, s.sendFor(t, rate, time.Millisecond), "rate %v", rate)
	}
}

func TestPacerAtTheExtremes(t *testing.T) {
	for _, rate := range []float64{0, math.MaxFloat64} {
		sends, _ := new(Pacer).Allow(rate, time.Now())
		assert.Equal(t, MaxBatch, sends, "rate %v", rate)
	}
	assert.Equal(t, 1, newPacedSender().sendFor(t, math.SmallestNonzeroFloat64, time.Hour))
}

// A batch's sends can reach the broker at any moment from its start to its end.
func TestNoSecondCarriesMoreThanTheRate(t *testing.T) {
	type batch struct {
		end   time.Time
		sends int
	}
	delay := rapid.Map(rapid.IntRange(0, 1500), func(ms int) time.Duration { return time.Duration(ms) * time.Millisecond })
	rapid.Check(t, func(t *rapid.T) {
		rate, s := rapid.Float64Range(0.1, 5000).Draw(t, "rate"), newPacedSender()
		var batches []batch
		for range 100 {
			sends, wait := s.Allow(rate, s.now)
			if sends == 0 {
				s.now = s.now.Add(wait + delay.Draw(t, "late"))
				continue
			}
			inSecond := sends
			for _, earlier := range batches {
				if s.now.Sub(earlier.end) < time.Second {
					inSecond += earlier.sends
				}
			}
			require.LessOrEqual(t, float64(inSecond), max(1, 1.1*rate))
			s.now = s.now.Add(delay.Draw(t, "publishing"))
			s.Spend(sends, s.now)
			batches = append(batches, batch{s.now, sends})
		}
	})
}
