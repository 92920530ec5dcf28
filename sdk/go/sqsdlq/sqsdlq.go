// Package sqsdlq puts DLQ Gateway around an SQS client of the AWS SDK for Go v2.
package sqsdlq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/internal/middleware"
)

// Handler handles a message and leaves deleting it to the middleware. An error or
// a panic is a failure, which is retried unless it is a [*dlq.PermanentError].
type Handler func(ctx context.Context, message types.Message) error

// Middleware ties a queue to its route.
type Middleware struct {
	Client *dlq.Client
	Route  string
	SQS    *sqs.Client
	// QueueURL is the route's source.
	QueueURL string
	// Visibility is how soon a message comes back if this process dies. It is extended
	// for as long as the message is in hand. The default is 30 seconds.
	Visibility time.Duration
	// Wait is the length of a long poll, which a stop waits out. The default is 5 seconds.
	Wait time.Duration
}

var errNoAttributes = errors.New(`sqsdlq: receive with MessageAttributeNames and MessageSystemAttributeNames set to "All", ` +
	"or the letter would lack the message's attributes")

// Run receives and handles one message at a time until ctx ends, then finishes the one
// in hand and returns nil. It returns an error if a receive fails or the gateway refuses it.
func (m Middleware) Run(ctx context.Context, handler Handler) error {
	return middleware.Run(ctx, m.Client, m.Route,
		func() ([]types.Message, error) { return m.receive(ctx) },
		func(received types.Message) error { return m.handle(ctx, received, handler) })
}

// receive outlasts ctx. A cancelled poll can still take a message, and spend one of its receives.
func (m Middleware) receive(ctx context.Context) ([]types.Message, error) {
	wait := cmp.Or(m.Wait, 5*time.Second)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait+middleware.CallTimeout)
	defer cancel()
	answer, err := m.SQS.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: &m.QueueURL, MaxNumberOfMessages: 1, WaitTimeSeconds: wholeSeconds(wait), VisibilityTimeout: wholeSeconds(m.visibility()),
		MessageAttributeNames:       []string{"All"},
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
	})
	if err != nil {
		return nil, err
	}
	return answer.Messages, nil
}

// Handle passes a message through [dlq.Client.Process], keeps it hidden meanwhile, and deletes
// it if the gateway says to. Receive it with all of its message attributes and system attributes.
func (m Middleware) Handle(ctx context.Context, received types.Message, handler Handler) error {
	if received.Attributes["SentTimestamp"] == "" {
		return errNoAttributes
	}
	// The caller's visibility timeout could run out before the first renewal.
	hiding, cancel := context.WithTimeout(context.WithoutCancel(ctx), middleware.CallTimeout)
	defer cancel()
	if err := m.hide(hiding, received); err != nil {
		return fmt.Errorf("extend the visibility timeout: %w", err)
	}
	return m.handle(ctx, received, handler)
}

func (m Middleware) handle(ctx context.Context, received types.Message, handler Handler) error {
	message := wire.Decode(&received, nil)
	message.Origin = &dlqv1.Origin{Address: path.Base(m.QueueURL), Position: aws.ToString(received.MessageId)}
	return middleware.Handle(ctx, m.Client, m.Route, middleware.Delivery{
		Message: message,
		Lock:    m.visibility(),
		Renew:   func(ctx context.Context) error { return m.hide(ctx, received) },
		Handle:  func(ctx context.Context) error { return handler(ctx, received) },
		Ack: func(ctx context.Context) error {
			_, err := m.SQS.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: &m.QueueURL, ReceiptHandle: received.ReceiptHandle})
			return err
		},
	})
}

func (m Middleware) hide(ctx context.Context, received types.Message) error {
	_, err := m.SQS.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{
		QueueUrl: &m.QueueURL, ReceiptHandle: received.ReceiptHandle, VisibilityTimeout: wholeSeconds(m.visibility()),
	})
	return err
}

func (m Middleware) visibility() time.Duration { return cmp.Or(m.Visibility, 30*time.Second) }

// wholeSeconds rounds up, since zero would mean no wait, or no hiding.
func wholeSeconds(d time.Duration) int32 { return int32((d + time.Second - 1) / time.Second) }
