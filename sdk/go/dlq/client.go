// Package dlq is the Go SDK of DLQ Gateway: the generated gRPC clients, with typed
// errors, pagination and consumer loops on top.
//
// A program with no broker client calls [Client.Consume]. One that has its own
// passes each message through [Client.Process], or through the middleware in the
// packages kafkadlq, natsdlq, rabbitmqdlq, servicebusdlq and sqsdlq.
package dlq

import (
	"cmp"
	"context"
	"crypto/tls"
	"log/slog"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/limits"
)

// Options configure a client. The zero value suits a bare `dlq serve`.
type Options struct {
	// Token is sent as a bearer token with every call.
	Token string
	// TLS turns TLS on.
	TLS *tls.Config
	// Logger hears of outages and lost leases. The default is slog.Default().
	Logger *slog.Logger
	// DialOptions follow the SDK's own, for tracing or rotating credentials.
	DialOptions []grpc.DialOption
}

// Client calls one gateway, and is safe for concurrent use. A failed call returns
// an [*Error]. Only Consume and Process try again by themselves.
type Client struct {
	Messages dlqv1.MessageServiceClient
	Letters  dlqv1.LetterServiceClient
	Replays  dlqv1.ReplayServiceClient
	Routes   dlqv1.RouteServiceClient
	Platform dlqv1.PlatformServiceClient

	conn *grpc.ClientConn
	log  *slog.Logger
}

// NewClient returns a client of the gRPC API at host:port. It connects at the first call.
func NewClient(address string, options Options) (*Client, error) {
	transport := insecure.NewCredentials()
	if options.TLS != nil {
		transport = credentials.NewTLS(options.TLS)
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = firstBackoff, maxBackoff
	conn, err := grpc.NewClient(address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithChainUnaryInterceptor(interceptor(strings.TrimSpace(options.Token))),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limits.ResponseBytes)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: callTimeout}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second}),
	}, options.DialOptions...)...)
	if err != nil {
		return nil, err
	}
	return &Client{
		Messages: dlqv1.NewMessageServiceClient(conn),
		Letters:  dlqv1.NewLetterServiceClient(conn),
		Replays:  dlqv1.NewReplayServiceClient(conn),
		Routes:   dlqv1.NewRouteServiceClient(conn),
		Platform: dlqv1.NewPlatformServiceClient(conn),
		conn:     conn,
		log:      cmp.Or(options.Logger, slog.Default()),
	}, nil
}

func interceptor(token string) grpc.UnaryClientInterceptor {
	return func(ctx context.Context, method string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if token != "" {
			ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
		}
		return typed(invoke(ctx, method, request, response, conn, options...))
	}
}

// Close ends the connection. Stop consumers first.
func (c *Client) Close() error { return c.conn.Close() }

// Logger returns the logger that the client writes to.
func (c *Client) Logger() *slog.Logger { return c.log }

// Body returns a message's payload, whether it travels as text or as data. It is
// nil for a null body, such as a Kafka tombstone.
func Body(message *dlqv1.Message) []byte { return envelope.Body(message) }
