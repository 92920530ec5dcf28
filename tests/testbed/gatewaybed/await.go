package gatewaybed

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Patience bounds each wait for something that should happen.
const Patience = 90 * time.Second

// Await reads a value until done accepts it, and returns it. If it never does,
// the test ends with the last value read.
func Await[T any](t testing.TB, what string, read func() T, done func(T) bool) T {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		value := read()
		if done(value) {
			return value
		}
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s; last saw: %.4000s", what, fmt.Sprint(value))
		}
		time.Sleep(pause)
	}
}

// RequireBalanced ends the test unless received is the sum of the other counts.
func RequireBalanced(t testing.TB, c *dlqv1.Counts) {
	t.Helper()
	sum := c.GetRetrying() + c.GetParked() + c.GetDead() + c.GetSending() + c.GetInDoubt() +
		c.GetSent() + c.GetResolved() + c.GetDiscarded() + c.GetPurged()
	require.Equal(t, c.GetReceived(), sum, "the counts do not balance: %v", c)
}

// Route returns a route, whose counts must balance.
func (c *Client) Route(t testing.TB, route string) *dlqv1.Route {
	t.Helper()
	response, err := c.Routes.GetRoute(context.Background(), &dlqv1.GetRouteRequest{Route: route})
	require.NoError(t, err)
	RequireBalanced(t, response.GetRoute().GetCounts())
	return response.GetRoute()
}

// Counts returns a route's counts, which must balance.
func (c *Client) Counts(t testing.TB, route string) *dlqv1.Counts {
	t.Helper()
	return c.Route(t, route).GetCounts()
}

// AwaitCounts waits until a route has exactly these counts.
func (c *Client) AwaitCounts(t testing.TB, route string, want *dlqv1.Counts) {
	t.Helper()
	Await(t, fmt.Sprintf("route %s to count {%v}", route, want),
		func() *dlqv1.Counts { return c.Counts(t, route) },
		func(got *dlqv1.Counts) bool { return proto.Equal(want, got) })
}

// AwaitHealth waits until a route reports this health.
func (c *Client) AwaitHealth(t testing.TB, route string, want dlqv1.HealthState) {
	t.Helper()
	Await(t, fmt.Sprintf("route %s to be %v", route, want),
		func() *dlqv1.Health { return c.Route(t, route).GetHealth() },
		func(got *dlqv1.Health) bool { return got.GetState() == want })
}

// Letter returns a letter with its body and history.
func (c *Client) Letter(t testing.TB, id string) *dlqv1.Letter {
	t.Helper()
	response, err := c.Letters.GetLetter(context.Background(), &dlqv1.GetLetterRequest{Id: id})
	require.NoError(t, err)
	return response.GetLetter()
}

// AwaitState waits until a letter is in this state, and returns it.
func (c *Client) AwaitState(t testing.TB, id string, want dlqv1.State) *dlqv1.Letter {
	t.Helper()
	return Await(t, fmt.Sprintf("letter %s to be %v", id, want),
		func() *dlqv1.Letter { return c.Letter(t, id) },
		func(got *dlqv1.Letter) bool { return got.GetState() == want })
}

// AllLetters returns every page of a route's letters with their bodies, oldest
// first. The filter may be nil.
func (c *Client) AllLetters(t testing.TB, route string, filter *dlqv1.Filter) []*dlqv1.Letter {
	t.Helper()
	var letters []*dlqv1.Letter
	request := &dlqv1.ListLettersRequest{Route: route, Filter: filter, PageSize: 1000, IncludePayload: true}
	for {
		page, err := c.Letters.ListLetters(context.Background(), request)
		require.NoError(t, err)
		letters = append(letters, page.GetLetters()...)
		request.PageToken = page.GetNextPageToken()
		if request.GetPageToken() == "" {
			return letters
		}
	}
}

// Replay returns a replay, whose counts must balance.
func (c *Client) Replay(t testing.TB, id string) *dlqv1.Replay {
	t.Helper()
	response, err := c.Replays.GetReplay(context.Background(), &dlqv1.GetReplayRequest{Id: id})
	require.NoError(t, err)
	n := response.GetReplay().GetCounts()
	require.Equal(t, n.GetSelected(), n.GetPending()+n.GetSent()+n.GetSkipped()+n.GetFailed()+n.GetInDoubt(),
		"the replay's counts do not balance: %v", n)
	return response.GetReplay()
}

// AwaitReplay waits until a replay is in this state, and returns it.
func (c *Client) AwaitReplay(t testing.TB, id string, want dlqv1.ReplayState) *dlqv1.Replay {
	t.Helper()
	return Await(t, fmt.Sprintf("replay %s to be %v", id, want),
		func() *dlqv1.Replay { return c.Replay(t, id) },
		func(got *dlqv1.Replay) bool { return got.GetState() == want })
}

// StartReplay creates a replay, or a plan, and returns it.
func (c *Client) StartReplay(t testing.TB, request *dlqv1.CreateReplayRequest) *dlqv1.Replay {
	t.Helper()
	response, err := c.Replays.CreateReplay(context.Background(), request)
	require.NoError(t, err)
	return response.GetReplay()
}

// RunReplay creates a replay and returns it once it is done.
func (c *Client) RunReplay(t testing.TB, request *dlqv1.CreateReplayRequest) *dlqv1.Replay {
	t.Helper()
	return c.AwaitReplay(t, c.StartReplay(t, request).GetId(), dlqv1.ReplayState_REPLAY_STATE_DONE)
}
