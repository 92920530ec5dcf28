package dlq_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/limits"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/sdktest"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

const (
	order = `{"order_id":1}`
	// shortLease leaves a loaded machine two seconds for each extension.
	shortLease = 3 * time.Second
)

type fixture struct {
	sdkbed.Route
	t       *testing.T
	queue   *natsbed.Queue
	client  *dlq.Client
	outages *sdktest.Outages
	// ctx ends at stop.
	ctx  context.Context
	stop context.CancelFunc
}

func start(t *testing.T) *fixture {
	t.Parallel()
	broker := sdkbed.NATS(t)
	f := &fixture{t: t, queue: broker.NewSource(t, natsbed.Spec{})}
	f.Route = sdkbed.Start(t, broker, f.queue.Route())[0]
	f.client, f.outages = sdktest.Connect(t, f.Route)
	f.ctx, f.stop = context.WithCancel(t.Context())
	t.Cleanup(f.stop)
	return f
}

func text(body string) *dlqv1.Message { return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}} }

func (f *fixture) consume(options dlq.ConsumeOptions, handler dlq.Handler) <-chan error {
	options.Wait = 100 * time.Millisecond
	return sdktest.Go(func() error { return f.client.Consume(f.ctx, f.Name, handler, options) })
}

func (f *fixture) requireAllHandled(done <-chan error) {
	f.t.Helper()
	require.NoError(f.t, sdktest.Next(f.t, done))
	assert.True(f.t, f.queue.Empty(f.t), "the broker has nothing left")
	assert.Empty(f.t, f.Letters(f.t))
}

type DiscountNotFound struct{}

func (*DiscountNotFound) Error() string { return "no such discount" }

func TestAFailureBecomesALetter(t *testing.T) {
	for name, c := range map[string]struct {
		fail               func() error
		attempts           []int
		reason             dlqv1.Reason
		errorType, message string
	}{
		"an error is retried inline first": {
			func() error { return fmt.Errorf("price: %w", &DiscountNotFound{}) },
			[]int{1, 2, 3}, dlqv1.Reason_REASON_HANDLER_ERROR, "DiscountNotFound", "price: no such discount",
		},
		"a permanent error is not": {
			func() error {
				return fmt.Errorf("price: %w", dlq.Permanent(dlqv1.Reason_REASON_MISSING_ENTITY, &DiscountNotFound{}))
			},
			[]int{1}, dlqv1.Reason_REASON_MISSING_ENTITY, "DiscountNotFound", "price: no such discount",
		},
		"nor one with a transient reason": {
			func() error { return dlq.Permanent(dlqv1.Reason_REASON_TIMEOUT, nil) },
			[]int{1}, dlqv1.Reason_REASON_REJECTED, "", "REASON_TIMEOUT",
		},
		"a panic": {
			func() error { panic("out of range") },
			[]int{1, 2, 3}, dlqv1.Reason_REASON_HANDLER_ERROR, "panic", "out of range",
		},
		"an error that is not UTF-8": {
			func() error { return errors.New("bad \xff byte") },
			[]int{1, 2, 3}, dlqv1.Reason_REASON_HANDLER_ERROR, "", "bad \uFFFD byte",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			f.queue.Send(t, text(order))
			var attempts []int
			require.NoError(t, sdktest.Next(t, f.consume(dlq.ConsumeOptions{}, func(_ context.Context, d dlq.Delivery) error {
				f.stop()
				attempts = append(attempts, d.Attempt)
				return c.fail()
			})))

			assert.Equal(t, c.attempts, attempts)
			assert.True(t, f.queue.Empty(t))
			letters := f.Letters(t)
			require.Len(t, letters, 1)
			assert.Equal(t, dlqv1.State_STATE_DEAD, letters[0].GetState())
			assert.Equal(t, c.reason, letters[0].GetReason())
			assert.Equal(t, c.errorType, letters[0].GetError().GetType())
			assert.Equal(t, c.message, letters[0].GetError().GetMessage())
		})
	}
}

func TestAnInlineRetryThatSucceedsLeavesNoLetter(t *testing.T) {
	f := start(t)
	f.queue.Send(t, text(order))
	f.requireAllHandled(f.consume(dlq.ConsumeOptions{}, func(_ context.Context, d dlq.Delivery) error {
		if d.Attempt == 1 {
			return errors.New("not yet")
		}
		f.stop()
		return nil
	}))
}

func TestAHandlerOutlastsItsLeaseAndAStop(t *testing.T) {
	f := start(t)
	f.queue.Send(t, text(order))
	f.requireAllHandled(f.consume(dlq.ConsumeOptions{Lease: shortLease}, func(ctx context.Context, _ dlq.Delivery) error {
		f.stop()
		time.Sleep(shortLease + time.Second)
		return ctx.Err()
	}))
}

func TestHandlersRunSideBySide(t *testing.T) {
	f := start(t)
	f.queue.Send(t, text(order), text(order), text(order))
	var together sync.WaitGroup
	together.Add(3)
	f.requireAllHandled(f.consume(dlq.ConsumeOptions{Concurrency: 3}, func(context.Context, dlq.Delivery) error {
		together.Done()
		together.Wait()
		f.stop()
		return nil
	}))
}

func TestTheLargestMessageGoesBothWays(t *testing.T) {
	f := start(t)
	body := order + strings.Repeat(" ", limits.MessageBytes-len(order))
	_, err := f.client.Messages.Publish(t.Context(), &dlqv1.PublishRequest{Route: f.Name, Messages: []*dlqv1.Message{text(body)}})
	require.NoError(t, err)
	f.requireAllHandled(f.consume(dlq.ConsumeOptions{}, func(_ context.Context, d dlq.Delivery) error {
		f.stop()
		assert.True(t, body == string(dlq.Body(d.Message)), "the body is unchanged")
		return nil
	}))
}

func TestAConsumerOutlastsRestartsOfTheGateway(t *testing.T) {
	f := start(t)
	handled := make(chan string, 10)
	done := f.consume(dlq.ConsumeOptions{}, func(_ context.Context, d dlq.Delivery) error {
		handled <- string(dlq.Body(d.Message))
		return nil
	})
	for i, end := range []func(){f.Gateway.Stop, f.Gateway.Kill} {
		end()
		f.outages.Await(t, 2)
		body := fmt.Sprintf(`{"order_id":%d}`, i)
		f.queue.Send(t, text(body))
		f.Gateway.Restart()
		assert.Equal(t, body, sdktest.Next(t, handled))
		sdkbed.Eventually(t, func(c *assert.CollectT) { assert.True(c, f.queue.Empty(t)) })
	}
	f.stop()
	f.requireAllHandled(done)
}

func TestAnAckWaitsForTheGateway(t *testing.T) {
	f := start(t)
	f.queue.Send(t, text(order))
	cuts := make(chan func(), 10)
	done := f.consume(dlq.ConsumeOptions{Lease: time.Hour}, func(context.Context, dlq.Delivery) error {
		cuts <- f.Link.Cut()
		return nil
	})
	restore := sdktest.Next(t, cuts)
	f.outages.Await(t, 2)
	assert.False(t, f.queue.Empty(t), "the broker keeps the message")

	restore()
	sdkbed.Eventually(t, func(c *assert.CollectT) { assert.True(c, f.queue.Empty(t)) })
	f.stop()
	f.requireAllHandled(done)
	assert.Empty(t, cuts, "the handler ran once")
}

func TestAStopDuringAnOutageLeavesTheMessageWithTheBroker(t *testing.T) {
	f := start(t)
	f.queue.Send(t, text(order))
	require.NoError(t, sdktest.Next(t, f.consume(dlq.ConsumeOptions{Lease: time.Hour}, func(context.Context, dlq.Delivery) error {
		f.Link.Cut()
		f.stop()
		return nil
	})))
	assert.False(t, f.queue.Empty(t))
}

func TestAHandlerHearsThatItsLeaseIsLost(t *testing.T) {
	f := start(t)
	f.queue.Send(t, text(order))
	cuts, causes := make(chan func(), 1), make(chan error, 1)
	done := f.consume(dlq.ConsumeOptions{Lease: time.Second}, func(ctx context.Context, _ dlq.Delivery) error {
		f.stop()
		cuts <- f.Link.Cut()
		<-ctx.Done()
		causes <- context.Cause(ctx)
		return nil
	})
	restore := sdktest.Next(t, cuts)
	sdkbed.Eventually(t, func(c *assert.CollectT) { assert.Len(c, f.Letters(t), 1) })
	restore()

	assert.Equal(t, codes.NotFound, status.Code(sdktest.Next(t, causes)))
	require.NoError(t, sdktest.Next(t, done))
	letter := f.Letters(t)[0]
	assert.Equal(t, dlqv1.Reason_REASON_TIMEOUT, letter.GetReason())
	assert.Equal(t, dlqv1.State_STATE_DEAD, letter.GetState())
}

func TestARefusalEndsTheConsumer(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		token, route string
		lease        time.Duration
		want         codes.Code
	}{
		{"wrong", f.Name, 0, codes.Unauthenticated},
		{sdkbed.Token + "\r\n", "no-such-route", 0, codes.NotFound},
		{sdkbed.Token, f.Name, 2 * time.Hour, codes.InvalidArgument},
	} {
		client, err := dlq.NewClient(f.Link.Addr(), dlq.Options{Token: c.token})
		require.NoError(t, err)
		defer client.Close()
		err = sdktest.Next(t, sdktest.Go(func() error {
			return client.Consume(f.ctx, c.route, nil, dlq.ConsumeOptions{Concurrency: 2, Lease: c.lease})
		}))
		assert.Equal(t, c.want, status.Code(err), err)
	}
}
