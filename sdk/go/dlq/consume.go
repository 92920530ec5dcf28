package dlq

import (
	"cmp"
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/internal/renewal"
)

// Delivery is one call of a handler.
type Delivery struct {
	Message *dlqv1.Message
	// Attempt counts from 1, across inline retries and earlier deliveries.
	Attempt int
}

// Handler handles a message. An error or a panic is a failure, which the route's
// policy retries unless it is a [*PermanentError]. ctx ends only if the lease is lost.
// It carries the message's OpenTelemetry trace context.
type Handler func(ctx context.Context, delivery Delivery) error

// ConsumeOptions tune [Client.Consume].
type ConsumeOptions struct {
	// Concurrency is how many messages are handled at once. The default is 1.
	Concurrency int
	// Lease is how soon the gateway notices that this process died. It is extended
	// for as long as a handler runs. The default is 30 seconds.
	Lease time.Duration
	// Wait is the length of a long poll, which a stop waits out. The default is 5 seconds.
	Wait time.Duration
}

// Consume handles a route's messages until ctx ends, then finishes those in hand
// and returns nil. While the gateway is away it backs off, and the broker keeps
// whatever is unsettled. It returns an [*Error] if the gateway refuses it, as for
// an unknown route or a wrong token.
func (c *Client) Consume(ctx context.Context, route string, handler Handler, options ConsumeOptions) error {
	k := consumer{
		Client: c, route: route, handler: handler,
		lease: cmp.Or(options.Lease, 30*time.Second), wait: cmp.Or(options.Wait, 5*time.Second),
	}
	stop, stopAll := context.WithCancel(ctx)
	defer stopAll()
	refusals := make([]error, max(options.Concurrency, 1))
	var workers sync.WaitGroup
	for i := range refusals {
		workers.Go(func() {
			defer stopAll()
			refusals[i] = k.work(stop)
		})
	}
	workers.Wait()
	return cmp.Or(refusals...)
}

type consumer struct {
	*Client
	route       string
	handler     Handler
	lease, wait time.Duration
}

// work leases one message at a time, so that none waits out its lease behind another.
func (k consumer) work(stop context.Context) error {
	request := &dlqv1.ReceiveRequest{Route: k.route, Max: 1, Wait: durationpb.New(k.wait), Lease: durationpb.New(k.lease)}
	for stop.Err() == nil {
		var response *dlqv1.ReceiveResponse
		err := k.persist(stop, max(k.wait, 0)+callTimeout, func(ctx context.Context) (err error) {
			response, err = k.Messages.Receive(ctx, request)
			return err
		})
		if err != nil && !transient(err) {
			return err
		}
		for _, delivery := range response.GetDeliveries() {
			if err := k.settle(stop, delivery); err != nil {
				k.log.WarnContext(stop, "a message was left unsettled and may come again", "route", k.route, "error", err)
			}
		}
	}
	return nil
}

func (k consumer) settle(stop context.Context, delivery *dlqv1.Delivery) error {
	receipt := delivery.GetReceipt()
	for attempt := int32(1); ; attempt++ {
		failed := k.handle(stop, receipt, Delivery{Message: delivery.GetMessage(), Attempt: int(delivery.GetAttempt() + attempt - 1)})
		if failed == nil {
			return k.persist(stop, callTimeout, func(ctx context.Context) error { return k.ack(ctx, receipt) })
		}
		var response *dlqv1.NackResponse
		err := k.persist(stop, callTimeout, func(ctx context.Context) (err error) {
			response, err = k.Messages.Nack(ctx, &dlqv1.NackRequest{
				Route: k.route, Receipt: receipt, Error: failed.description, Reason: failed.reason, Attempt: &attempt,
			})
			return err
		})
		if response.GetVerdict().GetAction() != dlqv1.Action_ACTION_RETRY_INLINE {
			return err
		}
		time.Sleep(response.GetVerdict().GetRetryAfter().AsDuration())
		// Attempts that are each too short to extend the lease could use it up together.
		if err := k.persist(stop, callTimeout, func(ctx context.Context) error { return k.extend(ctx, receipt) }); err != nil {
			return err
		}
	}
}

// handle calls the handler once, and extends the lease meanwhile.
func (k consumer) handle(ctx context.Context, receipt string, delivery Delivery) *failure {
	leased, lose := context.WithCancelCause(withTrace(context.WithoutCancel(ctx), delivery.Message))
	defer lose(nil)
	defer renewal.Keep(ctx, k.lease, func(ctx context.Context) {
		if err := k.extend(ctx, receipt); status.Code(err) == codes.NotFound {
			lose(err)
		}
	})()
	return try(leased, func(ctx context.Context) error { return k.handler(ctx, delivery) })
}

func (k consumer) extend(ctx context.Context, receipt string) error {
	_, err := k.Messages.Extend(ctx, &dlqv1.ExtendRequest{Route: k.route, Receipts: []string{receipt}})
	return err
}

func (k consumer) ack(ctx context.Context, receipt string) error {
	_, err := sole(k.Messages.Ack(ctx, &dlqv1.AckRequest{Route: k.route, Receipts: []string{receipt}}))
	return err
}
