package gatewaybed

import (
	"context"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Client calls a gateway, over gRPC and REST, as one caller. A gRPC call made
// while the gateway is down waits for it, up to two minutes or the end of its
// context, unless it is given grpc.WaitForReady(false).
type Client struct {
	Conn     *grpc.ClientConn
	Messages dlqv1.MessageServiceClient
	Letters  dlqv1.LetterServiceClient
	Replays  dlqv1.ReplayServiceClient
	Routes   dlqv1.RouteServiceClient
	Platform dlqv1.PlatformServiceClient

	t          testing.TB
	url, token string
	http       *http.Client
}

// As returns clients that send this bearer token, or none if it is empty.
func (g *Gateway) As(token string) *Client {
	g.t.Helper()
	c := &Client{t: g.t, url: g.URL, token: token, http: &http.Client{
		Timeout:   testbed.StartTimeout,
		Transport: &http.Transport{TLSClientConfig: g.options.TLS, MaxIdleConnsPerHost: 64},
	}}
	transport := insecure.NewCredentials()
	if g.options.TLS != nil {
		transport = credentials.NewTLS(g.options.TLS)
	}
	conn, err := grpc.NewClient(g.GRPCAddr,
		grpc.WithTransportCredentials(transport),
		grpc.WithUnaryInterceptor(c.intercept),
		grpc.WithDefaultCallOptions(grpc.WaitForReady(true), grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1, MaxDelay: 20 * time.Millisecond},
			MinConnectTimeout: testbed.StartTimeout,
		}))
	require.NoError(g.t, err)
	g.t.Cleanup(func() {
		_ = conn.Close() // The test may have closed it.
		c.http.CloseIdleConnections()
	})
	c.Conn = conn
	c.Messages = dlqv1.NewMessageServiceClient(conn)
	c.Letters = dlqv1.NewLetterServiceClient(conn)
	c.Replays = dlqv1.NewReplayServiceClient(conn)
	c.Routes = dlqv1.NewRouteServiceClient(conn)
	c.Platform = dlqv1.NewPlatformServiceClient(conn)
	return c
}

func (c *Client) intercept(ctx context.Context, method string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	ctx, cancel := context.WithTimeout(ctx, testbed.StartTimeout)
	defer cancel()
	if c.token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.token)
	}
	return invoke(ctx, method, request, response, conn, options...)
}

// Try makes a REST call. The path includes any query, and each header is
// "Name: value".
func (c *Client) Try(method, path, body string, headers ...string) (status int, response string, err error) {
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	answer, err := c.http.Do(request)
	if err != nil {
		return 0, "", err
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	return answer.StatusCode, string(data), err
}

// REST is Try, but ends the test if there is no answer.
func (c *Client) REST(method, path, body string, headers ...string) (status int, response string) {
	c.t.Helper()
	status, response, err := c.Try(method, path, body, headers...)
	require.NoError(c.t, err)
	return status, response
}

// Call makes a REST call that must succeed, and decodes its answer.
func (c *Client) Call(method, path, body string, into proto.Message) {
	c.t.Helper()
	status, response := c.REST(method, path, body)
	require.Equal(c.t, http.StatusOK, status, "%s %s: %s", method, path, response)
	require.NoError(c.t, protojson.Unmarshal([]byte(response), into))
}
