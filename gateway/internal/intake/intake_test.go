package intake_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/routetest"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

func newRoute(t *testing.T, keys string) (*routetest.Bed, *catalog.Route) {
	t.Helper()
	b := routetest.New(t)
	queue := b.NATS.NewSource(t, natsbed.Spec{})
	return b, b.Configure("orders: {source: %s, %s}", queue.Route().Source, keys).Named("orders")
}

func at(position int, key, body string) *dlqv1.Message {
	m := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}, Origin: &dlqv1.Origin{Position: strconv.Itoa(position)}}
	if key != "" {
		m.KeyValue = &dlqv1.Message_Key{Key: key}
	}
	return m
}

func report(t *testing.T, b *routetest.Bed, route *catalog.Route, m *dlqv1.Message) intake.Result {
	results, err := b.Intake.Report(t.Context(), route, []*dlqv1.Failure{{Message: m, Reason: dlqv1.Reason_REASON_REJECTED}})
	if !assert.NoError(t, err) {
		return intake.Result{}
	}
	return results[0]
}

func TestEveryWayOfHearingOfAFailureMakesOneLetter(t *testing.T) {
	const messages, callers = 40, 6
	b, route := newRoute(t, "")
	var calling sync.WaitGroup
	for caller := range callers {
		calling.Go(func() {
			for _, n := range rand.New(rand.NewPCG(uint64(caller), 0)).Perm(messages) {
				m := at(n, "", fmt.Sprint("order ", n))
				if caller%2 == 0 {
					assert.True(t, report(t, b, route, m).Verdict.GetAck())
					continue
				}
				batch := b.Intake.Capture(route)
				batch.Add(t.Context(), drivers.Delivery{Message: m, Identity: []byte{byte(n)}}, false)
				assert.NoError(t, b.Intake.Commit(t.Context(), []*intake.Captured{batch}))
			}
		})
	}
	calling.Wait()

	letters, err := b.Store.Find(t.Context(), store.Query{Routes: []int64{route.ID}}, 0, false).Next(2 * messages)
	require.NoError(t, err)
	require.Len(t, letters, messages)
	for _, l := range letters {
		assert.False(t, l.Flags.Has(lifecycle.PossibleDuplicate), "letter %d", l.ID)
	}
}

func TestOneBatchIsScreenedAsIfEachMessageCameAlone(t *testing.T) {
	b, route := newRoute(t, "confirms: true, ordering: {mode: hold}")
	report(t, b, route, at(5, "held", "failed"))
	batch := []*dlqv1.Message{at(4, "held", "earlier"), at(5, "held", "failed"), at(6, "held", "later"), at(6, "held", "later"), at(7, "free", "other")}

	results, err := b.Intake.Screen(t.Context(), route, b.Intake.Examine(t.Context(), route, batch))
	require.NoError(t, err)
	var actions []string
	for _, result := range results {
		actions = append(actions, result.Verdict.GetAction().String())
	}
	assert.Equal(t, []string{"ACTION_PROCESS", "ACTION_SKIP", "ACTION_PARKED", "ACTION_SKIP", "ACTION_PROCESS"}, actions)
	assert.Equal(t, 2, b.Received("orders"))
}

func TestScreeningHealthyMessagesNeedsNoWrite(t *testing.T) {
	b, route := newRoute(t, "")
	b.StallStore()
	results, err := b.Intake.Screen(t.Context(), route, b.Intake.Examine(t.Context(), route, routetest.Messages(3, "{}")))
	require.NoError(t, err)
	assert.Equal(t, dlqv1.Action_ACTION_PROCESS, results[2].Verdict.GetAction())
}

func TestAFullRouteRefusesOnlyWhatNeedsANewLetter(t *testing.T) {
	b, route := newRoute(t, "capture: {max_letters: 1}")
	first := report(t, b, route, at(1, "", "one")).Verdict.GetLetterId()
	refused := report(t, b, route, at(2, "", "two"))
	assert.ErrorIs(t, refused.Err, store.ErrFull)
	assert.False(t, refused.Verdict.GetAck())
	assert.Equal(t, first, report(t, b, route, at(1, "", "one")).Verdict.GetLetterId())
}
