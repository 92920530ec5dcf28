package sdktest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

// Source is a fresh queue, and a middleware that reads it.
type Source struct {
	Broker drivertest.Harness
	Queue  drivertest.Queue
	// Lock is how long the broker waits to hear of a delivery.
	Lock time.Duration
	// HandleNext receives one message and passes it through the middleware. With
	// loseAck, the acknowledgement fails and the broker has the message back at once.
	HandleNext func(ctx context.Context, client *dlq.Client, route string, loseAck bool, handler func(body []byte) error) error
	// Bury fails the next message until the broker dead-letters it.
	Bury func()
}

// ErrAckLost is what HandleNext returns for an acknowledgement that it lost.
var ErrAckLost = errors.New("the acknowledgement was lost")

type trial struct {
	Source
	sdkbed.Route
	client  *dlq.Client
	outages *Outages
}

func (r trial) handle(ctx context.Context, handler func([]byte) error) error {
	return r.HandleNext(ctx, r.client, r.Name, false, handler)
}

func order(id, body string) *dlqv1.Message {
	return &dlqv1.Message{
		IdValue: &dlqv1.Message_Id{Id: id}, Body: &dlqv1.Message_Text{Text: body}, ContentType: "application/json",
		Headers: []*dlqv1.Header{{Name: "tenant", Value: &dlqv1.Header_Text{Text: "acme"}}},
	}
}

func succeed([]byte) error { return nil }

func reject([]byte) error {
	return dlq.Permanent(dlqv1.Reason_REASON_MISSING_ENTITY, errors.New("no such discount"))
}

// Middleware runs the tests that the middleware of every broker must pass.
func Middleware(t *testing.T, newSource func(*testing.T) Source) {
	for name, test := range map[string]func(*testing.T, trial){
		"an invalid message never reaches the handler":     screens,
		"a failure is retried, stored, replayed, resolved": replays,
		"a report and a dead letter make one letter":       merges,
		"an outage is waited out under the same lock":      waits,
		"a stop during an outage acknowledges nothing":     stops,
		"a refusal acknowledges nothing":                   refuses,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := trial{Source: newSource(t)}
			r.Route = sdkbed.Start(t, r.Broker, r.Queue.Route())[0]
			r.client, r.outages = Connect(t, r.Route)
			test(t, r)
		})
	}
}

func (r trial) letter(t *testing.T) *dlqv1.Letter {
	t.Helper()
	letters := r.Letters(t)
	require.Len(t, letters, 1)
	return letters[0]
}

func screens(t *testing.T, r trial) {
	r.Queue.Send(t, order("bad", `{}`), order("good", `{"order_id":1}`))
	var seen []string
	for range 2 {
		require.NoError(t, r.handle(t.Context(), func(body []byte) error {
			seen = append(seen, string(body))
			return nil
		}))
	}
	assert.Equal(t, []string{`{"order_id":1}`}, seen)
	assert.Equal(t, dlqv1.Reason_REASON_SCHEMA_VIOLATION, r.letter(t).GetReason())
	assert.True(t, r.Queue.Empty(t))
}

func replays(t *testing.T, r trial) {
	sent, calls := order("e-1", `{"order_id":1}`), 0
	r.Queue.Send(t, sent)
	require.NoError(t, r.handle(t.Context(), func([]byte) error {
		calls++
		return errors.New("the database is down")
	}))
	assert.Equal(t, 3, calls)
	assert.True(t, r.Queue.Empty(t))
	assert.Equal(t, dlqv1.State_STATE_DEAD, r.letter(t).GetState())
	assert.Empty(t, drivertest.Diff(sent, r.letter(t).GetMessage()))

	_, err := r.client.Replays.CreateReplay(t.Context(), &dlqv1.CreateReplayRequest{Route: r.Name, Filter: &dlqv1.Filter{All: true}})
	require.NoError(t, err)
	require.NoError(t, r.handle(t.Context(), succeed))
	assert.Equal(t, dlqv1.State_STATE_RESOLVED, r.letter(t).GetState())
	assert.True(t, r.Queue.Empty(t))
}

func merges(t *testing.T, r trial) {
	r.Queue.Send(t, order("e-1", `{"order_id":1}`))
	require.ErrorIs(t, r.HandleNext(t.Context(), r.client, r.Name, true, reject), ErrAckLost)
	assert.NotEmpty(t, r.letter(t).GetMessage().GetOrigin().GetPosition())

	r.Bury()
	sdkbed.Eventually(t, func(c *assert.CollectT) {
		var kinds []dlqv1.EventKind
		for _, letter := range r.Letters(t) {
			for _, event := range letter.GetHistory() {
				kinds = append(kinds, event.GetKind())
			}
		}
		assert.Contains(c, kinds, dlqv1.EventKind_EVENT_KIND_CAPTURED)
	})
	assert.Equal(t, dlqv1.Reason_REASON_MISSING_ENTITY, r.letter(t).GetReason())
	assert.False(t, r.letter(t).GetPossibleDuplicate())
}

func waits(t *testing.T, r trial) {
	r.Queue.Send(t, order("e-1", `{"order_id":1}`))
	cuts := make(chan func(), 10)
	done := Go(func() error {
		return r.handle(t.Context(), func(body []byte) error {
			cuts <- r.Link.Cut()
			return reject(body)
		})
	})
	restore := Next(t, cuts)
	r.outages.Await(t, 2)
	// A rival gets the first message if its lock runs out, and otherwise the second.
	rival := make(chan string, 1)
	direct, _ := Connect(t, sdkbed.Route{Link: testbed.NewProxy(t, r.Gateway.GRPCAddr)})
	rivalDone := Go(func() error {
		return r.HandleNext(t.Context(), direct, r.Name, false, func(body []byte) error {
			rival <- string(body)
			return nil
		})
	})
	time.Sleep(r.Lock + time.Second)
	assert.Empty(t, done)
	r.Queue.Send(t, order("e-2", `{"order_id":2}`))
	assert.Equal(t, `{"order_id":2}`, Next(t, rival))
	require.NoError(t, Next(t, rivalDone))

	restore()
	require.NoError(t, Next(t, done))
	assert.Equal(t, dlqv1.Reason_REASON_MISSING_ENTITY, r.letter(t).GetReason())
	assert.True(t, r.Queue.Empty(t))
}

func stops(t *testing.T, r trial) {
	r.Queue.Send(t, order("e-1", `{"order_id":1}`))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := r.handle(ctx, func([]byte) error {
		r.Gateway.Kill()
		stop()
		return nil
	})
	assert.Equal(t, codes.Unavailable, status.Code(err), err)
	assert.False(t, r.Queue.Empty(t))
}

func refuses(t *testing.T, r trial) {
	r.Queue.Send(t, order("e-1", `{"order_id":1}`))
	err := r.HandleNext(t.Context(), r.client, "no-such-route", false, func([]byte) error {
		t.Error("the handler saw an unscreened message")
		return nil
	})
	assert.Equal(t, codes.NotFound, status.Code(err), err)
	assert.False(t, r.Queue.Empty(t))
}
