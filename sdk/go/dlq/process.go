package dlq

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Process takes a message from your own broker client through the gateway: it
// screens it, calls handle with any inline retries, and completes or reports it.
// Acknowledge the message with the broker if the result is nil, and only then.
//
// Set the message's Origin, so that a redelivery or the broker's own dead letter
// lands on the same letter. While the gateway is away, Process backs off until ctx
// ends. That is all that ctx ends: handle gets its values, with the message's trace
// context, and runs to its end.
func (c *Client) Process(ctx context.Context, route string, message *dlqv1.Message, handle func(context.Context) error) error {
	messages := []*dlqv1.Message{message}
	verdict, err := c.ask(ctx, func(ctx context.Context) (*dlqv1.Verdict, error) {
		return sole(c.Messages.Screen(ctx, &dlqv1.ScreenRequest{Route: route, Messages: messages}))
	})
	for attempt := int32(1); wantsHandler(verdict); attempt++ {
		time.Sleep(verdict.GetRetryAfter().AsDuration())
		failed, requestID := try(withTrace(context.WithoutCancel(ctx), message), handle), rand.Text()
		verdict, err = c.ask(ctx, func(ctx context.Context) (*dlqv1.Verdict, error) {
			if failed == nil {
				return sole(c.Messages.Complete(ctx, &dlqv1.CompleteRequest{Route: route, Messages: messages}))
			}
			response, err := c.Messages.ReportFailure(ctx, &dlqv1.ReportFailureRequest{
				Route: route, Message: message, Error: failed.description, Reason: failed.reason, Attempt: &attempt, RequestId: requestID,
			})
			return response.GetVerdict(), err
		})
	}
	if err == nil && !verdict.GetAck() {
		return fmt.Errorf("dlq: the verdict %s does not allow an acknowledgement", verdict.GetAction())
	}
	return err
}

func wantsHandler(verdict *dlqv1.Verdict) bool {
	return verdict.GetAction() == dlqv1.Action_ACTION_PROCESS || verdict.GetAction() == dlqv1.Action_ACTION_RETRY_INLINE
}

func (c *Client) ask(stop context.Context, call func(context.Context) (*dlqv1.Verdict, error)) (verdict *dlqv1.Verdict, err error) {
	err = c.persist(stop, callTimeout, func(ctx context.Context) error {
		verdict, err = call(ctx)
		return err
	})
	return verdict, err
}

// sole returns the outcome of a batch of one.
func sole(response interface{ GetVerdicts() []*dlqv1.Verdict }, err error) (*dlqv1.Verdict, error) {
	if err != nil {
		return nil, err
	}
	verdict := response.GetVerdicts()[0]
	return verdict, VerdictError(verdict)
}
