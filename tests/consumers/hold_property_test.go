package consumers

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// storiesPerSetup is small, as each story runs a gateway. They are drawn from fixed seeds.
const storiesPerSetup = 3

// A step of a story. Pick chooses the order, outcome or letter that it concerns.
type step struct {
	Kind string
	Pick int
}

// stories are shuffles of one deck, so that each has every kind of trouble.
var stories = rapid.Custom(func(t *rapid.T) (story []step) {
	deck := slices.Concat(slices.Repeat([]string{"send", "send", "consume", "consume", "consume"}, 12),
		slices.Repeat([]string{"replay", "discard"}, 5), []string{"restart", "crash"})
	for _, kind := range rapid.Permutation(deck).Draw(t, "kinds") {
		story = append(story, step{kind, rapid.IntRange(0, 59).Draw(t, "pick")})
	}
	return story
})

// model knows which events of each order are still to be handled.
type model struct {
	*heldRoute
	open map[int][]int
	sent int
}

func (m *model) close(e event) {
	m.open[e.Order] = slices.DeleteFunc(m.open[e.Order], func(n int) bool { return n == e.N })
}

func (m *model) handler(outcome dlqv1.Reason) handler {
	return func(e event) dlqv1.Reason {
		m.t.Logf("the handler sees %v: %v", e, outcome)
		require.NotEmpty(m.t, m.open[e.Order], "%v was handled or discarded before", e)
		require.Equal(m.t, m.open[e.Order][0], e.N, "order %d is out of order", e.Order)
		if outcome == handled {
			m.close(e)
		}
		return outcome
	}
}

func deadLetters() *dlqv1.CreateReplayRequest {
	return &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DEAD}}}
}

func (m *model) apply(s step) {
	m.t.Log(s)
	switch s.Kind {
	case "send":
		m.sent++
		e := event{s.Pick % 3, m.sent}
		m.open[e.Order] = append(m.open[e.Order], e.N)
		m.send(e)
	case "consume":
		m.consumer(m.client, m.handler([]dlqv1.Reason{handled, transient, permanent, handled, transient}[s.Pick%5]))
	case "replay":
		m.StartReplay(m.t, deadLetters())
	case "discard":
		letters := m.AllLetters(m.t, route, &dlqv1.Filter{State: []dlqv1.State{
			dlqv1.State_STATE_DEAD, dlqv1.State_STATE_PARKED, dlqv1.State_STATE_RETRYING, dlqv1.State_STATE_SENT,
		}})
		if len(letters) > 0 {
			if letter := letters[s.Pick%len(letters)]; m.Discard(letter.GetId()) {
				m.close(eventOf(m.t, letter.GetMessage()))
			}
		}
	case "crash":
		m.Kill()
		m.Restart()
	case "restart":
		m.Restart()
	}
}

func TestHoldNeverReordersOrStrandsAKey(t *testing.T) {
	onEachSetup(t, func(t *testing.T, start func(*testing.T) *heldRoute) {
		for seed := range storiesPerSetup {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				t.Parallel()
				m := &model{heldRoute: start(t), open: map[int][]int{}}
				for _, s := range stories.Example(seed) {
					m.apply(s)
				}
				m.RunReplay(t, deadLetters())
				// That job skips the letters of earlier ones, which may have been waiting for a killed gateway's lease.
				jobs := gatewaybed.Await(t, "the earlier replays to end", func() []*dlqv1.Replay {
					m.drain(m.handler(handled))
					listed, err := m.Replays.ListReplays(t.Context(), &dlqv1.ListReplaysRequest{Route: route})
					require.NoError(t, err)
					return listed.GetReplays()
				}, func(jobs []*dlqv1.Replay) bool {
					return !slices.ContainsFunc(jobs, func(job *dlqv1.Replay) bool { return job.GetState() == dlqv1.ReplayState_REPLAY_STATE_RUNNING })
				})
				m.drain(m.handler(handled))
				for order, open := range m.open {
					require.Empty(t, open, "order %d is stuck: %v after %v", order, m.Counts(t, route), jobs)
				}
				n := m.Counts(t, route)
				require.Equal(t, n.GetReceived(), n.GetResolved()+n.GetDiscarded(), n)
			})
		}
	})
}
