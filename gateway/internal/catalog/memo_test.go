package catalog

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

const roundTrip = 500 * time.Millisecond

// slowAnswers numbers its answers from 1. Its tests run on a fake clock.
type slowAnswers struct {
	memo[int64]
	asked atomic.Int64
	down  atomic.Bool
}

func (s *slowAnswers) lookUp(ctx context.Context, key string) (answer int64, waited bool, err error) {
	start := time.Now()
	answer, err = s.get(ctx, key, func(context.Context) (int64, error) {
		time.Sleep(roundTrip)
		if s.down.Load() {
			return 0, errors.New("no answer")
		}
		return s.asked.Add(1), nil
	})
	return answer, time.Since(start) > 0, err
}

func withAnswers(t *testing.T, test func(*testing.T, *slowAnswers)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, &slowAnswers{})
		time.Sleep(roundTrip) // Lets the last question end.
	})
}

func TestSteadyCallerWaitsOnlyOnceAndAnIdleOneGetsAFreshAnswer(t *testing.T) {
	withAnswers(t, func(t *testing.T, s *slowAnswers) {
		for i := range 600 {
			_, waited, err := s.lookUp(t.Context(), "")
			require.NoError(t, err)
			require.Equal(t, i == 0, waited)
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(time.Hour)
		before := s.asked.Load()
		require.InDelta(t, 24, before, 2)
		answer, _, _ := s.lookUp(t.Context(), "")
		require.Equal(t, before+1, answer)
	})
}

func TestCaptureKeepsTheLastGoodAnswerWhileOthersSeeTheFailure(t *testing.T) {
	withAnswers(t, func(t *testing.T, s *slowAnswers) {
		capturing := ForCapture(t.Context(), 1)
		_, _, _ = s.lookUp(capturing, "")
		s.down.Store(true)
		time.Sleep(time.Minute)
		_, _, err := s.lookUp(t.Context(), "")
		require.ErrorIs(t, err, ErrBroker)
		for range 100 {
			answer, waited, err := s.lookUp(capturing, "")
			require.Equal(t, []any{int64(1), false, nil}, []any{answer, waited, err})
			time.Sleep(100 * time.Millisecond)
		}
	})
}

func TestCaptureDoesNotAskAboutEveryAddressOfABatch(t *testing.T) {
	withAnswers(t, func(t *testing.T, s *slowAnswers) {
		for address := range 1000 {
			if _, _, err := s.lookUp(ForCapture(t.Context(), 1), strconv.Itoa(address)); err != nil {
				require.ErrorIs(t, err, ErrBroker)
			}
		}
		require.LessOrEqual(t, s.asked.Load(), int64(2*captureBurst))
	})
}
