package budget

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const total = 512 << 20

func TestCallWaitsForRoomAndIsThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(total)
		first, second, small := b.NewCall(), b.NewCall(), b.NewCall()
		require.NoError(t, first.ReserveRequest(t.Context(), b.LargeCalls.Limit))
		require.NoError(t, small.ReserveRequest(t.Context(), 1000))
		require.ErrorIs(t, second.ReserveRequest(t.Context(), 1<<20), ErrBusy)

		time.AfterFunc(patience/2, first.End)
		require.NoError(t, second.ReserveRequest(t.Context(), 1<<20))
		require.EqualValues(t, 1<<20, b.LargeCalls.Used())
	})
}

func TestRequestLargerThanItsShareRunsBesideSmallerOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(total)
		require.NoError(t, b.NewCall().ReserveRequest(t.Context(), 1<<20))
		require.NoError(t, b.NewCall().ReserveRequest(t.Context(), 2*total))
		require.ErrorIs(t, b.NewCall().ReserveRequest(t.Context(), 2*total), ErrBusy)
	})
}

func TestCallIsNotRefusedForWhatItHoldsItself(t *testing.T) {
	b := New(total)
	call := b.NewCall()
	require.NoError(t, call.ReserveRequest(t.Context(), b.LargeCalls.Limit))
	require.NoError(t, call.ReserveRequest(t.Context(), 2*total))
	require.EqualValues(t, 2*total, b.LargeCalls.Used())
}

func TestScanThatIsUnderWayIsNotRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(total)
		scan := WithCall(t.Context(), b.NewCall())
		require.NoError(t, ReserveBodies(scan, 2<<20))
		require.NoError(t, b.NewCall().ReserveRequest(t.Context(), total))
		require.NoError(t, ReserveBodies(scan, 8<<20))
		require.NoError(t, ReserveBodies(scan, 50<<20))
	})
}

func TestBackgroundWorkIsNeverRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		share := New(total).Sends
		reserve := func(bytes int64) (end func(), waited time.Duration) {
			start := time.Now()
			ctx, end := share.StartWork(t.Context())
			require.NoError(t, ReserveBodies(ctx, bytes))
			return end, time.Since(start)
		}
		endFirst, _ := reserve(share.Limit)
		endSmall, waited := reserve(1000)
		require.Zero(t, waited)
		endLarge, waited := reserve(8 << 20)
		require.Equal(t, share.patience, waited)
		endFirst()
		endSmall()
		require.EqualValues(t, bodyCopies*8<<20, share.Used())
		endLarge()
		require.Zero(t, share.Used())
	})
}

func TestRandomCallsStayWithinTheLimitAndGiveAllBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(total)
		var calls sync.WaitGroup
		for seed := range uint64(500) {
			calls.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				moment := func() time.Duration { return time.Duration(random.Int64N(int64(2 * patience))) }
				time.Sleep(10 * moment())
				ctx, cancel := context.WithTimeout(t.Context(), moment())
				defer cancel()
				call := b.NewCall()
				defer call.End()
				if call.ReserveRequest(ctx, 1<<random.IntN(26)) == nil && ReserveBodies(WithCall(ctx, call), 1<<random.IntN(24)) == nil {
					time.Sleep(moment())
				}
				for _, share := range b.Shares() {
					assert.LessOrEqual(t, share.Used(), share.Limit, share.Name)
				}
			})
		}
		calls.Wait()
		for _, share := range b.Shares() {
			assert.Zero(t, share.Used(), share.Name)
			assert.Empty(t, share.waiting, share.Name)
		}
	})
}
