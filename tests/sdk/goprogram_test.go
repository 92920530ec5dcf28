package sdk_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/otel/trace"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/sdk/go/kafkadlq"
	"github.com/dlq-gateway/dlq/sdk/go/natsdlq"
	"github.com/dlq-gateway/dlq/sdk/go/rabbitmqdlq"
	"github.com/dlq-gateway/dlq/sdk/go/sqsdlq"
)

// goProgramVariable makes the test binary act as Go's program for scenariobed, which saves linking another.
const goProgramVariable = "DLQ_SCENARIO_PROGRAM"

func TestMain(m *testing.M) {
	kind := os.Getenv(goProgramVariable)
	if kind == "" {
		m.Run()
		return
	}
	if err := runGoProgram(kind); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func goProgram(kind string) func() *exec.Cmd {
	return func() *exec.Cmd {
		cmd := exec.Command(os.Args[0])
		cmd.Env = append(os.Environ(), goProgramVariable+"="+kind)
		return cmd
	}
}

type goConsumer struct {
	client             *dlq.Client
	route, url, source string
	lease              time.Duration
	commands           *bufio.Scanner
}

func runGoProgram(kind string) error {
	client, err := dlq.NewClient(os.Getenv("DLQ_ADDRESS"), dlq.Options{Token: os.Getenv("DLQ_TOKEN")})
	if err != nil {
		return err
	}
	defer client.Close()
	lease, err := time.ParseDuration(os.Getenv("DLQ_LEASE_MS") + "ms")
	if err != nil {
		return err
	}
	c := goConsumer{client, os.Getenv("DLQ_ROUTE"), os.Getenv("BROKER_URL"), os.Getenv("BROKER_SOURCE"), lease, bufio.NewScanner(os.Stdin)}

	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	announced := make(chan struct{})
	context.AfterFunc(ctx, func() {
		fmt.Println("stopping")
		close(announced)
	})
	err = map[string]func(context.Context) error{
		"consumer": c.consume, "nats": c.nats, "kafka": c.kafka, "rabbitmq": c.rabbitMQ, "sqs": c.sqs, "sqs-own-loop": c.sqsOwnLoop,
	}[kind](ctx)
	if err == nil {
		<-announced
	}
	return err
}

func (c goConsumer) handle(ctx context.Context, attempt int, body []byte) error {
	fmt.Printf("handle %d %s %s\n", attempt, trace.SpanContextFromContext(ctx).TraceID(), body)
	c.commands.Scan()
	permanent := dlq.Permanent(dlqv1.Reason_REASON_MISSING_ENTITY, errors.New("no such discount"))
	switch command := c.commands.Text(); command {
	case "ok":
		return nil
	case "fail":
		return fmt.Errorf("cannot bill: %w", errors.New("ledger is closed"))
	case "permanent":
		return permanent
	case "wrapped":
		return fmt.Errorf("cannot bill: %w", permanent)
	case "transient":
		return dlq.Transient(dlqv1.Reason_REASON_RATE_LIMITED, errors.New("slow down"))
	case "refused":
		return callLedger(os.Getenv("REFUSED_ADDRESS"), time.Minute)
	case "timeout":
		return callLedger(os.Getenv("SILENT_ADDRESS"), 50*time.Millisecond)
	case "lease":
		<-ctx.Done()
		fmt.Println("lost")
		return nil
	default:
		return fmt.Errorf("unknown command %q", command)
	}
}

func callLedger(address string, timeout time.Duration) error {
	response, err := (&http.Client{Timeout: timeout}).Get("http://" + address)
	if err != nil {
		return fmt.Errorf("cannot bill: %w", err)
	}
	return response.Body.Close()
}

func (c goConsumer) consume(ctx context.Context) error {
	return c.client.Consume(ctx, c.route, func(ctx context.Context, d dlq.Delivery) error {
		return c.handle(ctx, d.Attempt, dlq.Body(d.Message))
	}, dlq.ConsumeOptions{Lease: c.lease, Wait: 200 * time.Millisecond})
}

func (c goConsumer) nats(ctx context.Context) error {
	connection, err := nats.Connect(c.url, nats.Timeout(time.Minute))
	if err != nil {
		return err
	}
	defer connection.Close()
	js, err := jetstream.New(connection)
	if err != nil {
		return err
	}
	stream, name, _ := strings.Cut(c.source, "/")
	consumer, err := js.Consumer(ctx, stream, name)
	if err != nil {
		return err
	}
	middleware := natsdlq.Middleware{Client: c.client, Route: c.route, Consumer: consumer, Wait: time.Second}
	return middleware.Run(ctx, func(ctx context.Context, msg jetstream.Msg) error { return c.handle(ctx, 0, msg.Data()) })
}

func (c goConsumer) kafka(ctx context.Context) error {
	topic, group, _ := strings.Cut(c.source, "/")
	consumer, err := kgo.NewClient(kgo.SeedBrokers(c.url), kgo.ConsumeTopics(topic), kgo.ConsumerGroup(group), kgo.DisableAutoCommit())
	if err != nil {
		return err
	}
	defer consumer.Close()
	middleware := kafkadlq.Middleware{Client: c.client, Route: c.route, Consumer: consumer}
	return middleware.Run(ctx, func(ctx context.Context, record *kgo.Record) error { return c.handle(ctx, 0, record.Value) })
}

func (c goConsumer) rabbitMQ(ctx context.Context) error {
	connection, err := amqp.Dial(c.url)
	if err != nil {
		return err
	}
	defer connection.Close()
	channel, err := connection.Channel()
	if err != nil {
		return err
	}
	defer channel.Close()
	middleware := rabbitmqdlq.Middleware{Client: c.client, Route: c.route, Queue: c.source}
	return middleware.Run(ctx, channel, func(ctx context.Context, d amqp.Delivery) error { return c.handle(ctx, 0, d.Body) })
}

func (c goConsumer) sqsMiddleware(ctx context.Context) (sqsdlq.Middleware, error) {
	client := sqs.NewFromConfig(aws.Config{
		Region: "us-east-1", BaseEndpoint: &c.url, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	})
	queue, err := client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &c.source})
	if err != nil {
		return sqsdlq.Middleware{}, err
	}
	return sqsdlq.Middleware{Client: c.client, Route: c.route, SQS: client, QueueURL: *queue.QueueUrl, Visibility: c.lease, Wait: time.Second}, nil
}

func (c goConsumer) handleSQS(ctx context.Context, m types.Message) error {
	return c.handle(ctx, 0, []byte(*m.Body))
}

func (c goConsumer) sqs(ctx context.Context) error {
	middleware, err := c.sqsMiddleware(ctx)
	if err != nil {
		return err
	}
	return middleware.Run(ctx, c.handleSQS)
}

func (c goConsumer) sqsOwnLoop(ctx context.Context) error {
	middleware, err := c.sqsMiddleware(ctx)
	for err == nil && ctx.Err() == nil {
		var answer *sqs.ReceiveMessageOutput
		answer, err = middleware.SQS.ReceiveMessage(context.Background(), &sqs.ReceiveMessageInput{
			QueueUrl: &middleware.QueueURL, WaitTimeSeconds: 1, MessageAttributeNames: []string{"All"},
			MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameAll},
		})
		if err == nil && len(answer.Messages) > 0 {
			err = middleware.Handle(ctx, answer.Messages[0], c.handleSQS)
		}
	}
	return err
}
