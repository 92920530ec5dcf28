package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/limits"
	"github.com/dlq-gateway/dlq/openapi"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

func (f *fixture) pauseOverGRPC(pairs ...string) error {
	return f.invoke(dlqv1.RouteService_PauseRoute_FullMethodName, &dlqv1.PauseRouteRequest{Route: "orders"}, pairs...)
}

func (f *fixture) pauseOverREST() error {
	got, err := f.try("POST /v1/routes/orders:pause", "{}")
	if err == nil && got.code != http.StatusOK {
		return errors.New(got.body)
	}
	return err
}

// dial opens a connection to the HTTP listener and sends the start of a request.
func (f *fixture) dial(t *testing.T, sent string) net.Conn {
	conn, err := net.Dial("tcp", f.HTTPAddr())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(generous)))
	_, err = io.WriteString(conn, sent)
	require.NoError(t, err)
	return conn
}

func reportOfLength(length int) string {
	return fmt.Sprintf("%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n{", report, length)
}

func responseCode(t *testing.T, conn net.Conn) int {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestHandlerErrorsAreMapped(t *testing.T) {
	missing := errors.New("no rows")
	f := start(t, setup{
		Options: Options{MapError: func(err error) error { return status.Errorf(codes.NotFound, "mapped %v", err) }},
		answer:  func(context.Context) (proto.Message, error) { return nil, missing },
	})
	got := f.rest(t, "GET /v1/letters/7", "")
	assert.Equal(t, http.StatusNotFound, got.code)
	for _, err := range []error{got.err(t), f.pauseOverGRPC()} {
		assert.ErrorIs(t, err, status.Error(codes.NotFound, "mapped no rows"))
	}
	requireNames(t, f.rest(t, discard, "{}").err(t), "filter")
}

func TestAPanicFailsOneCallAndLeaksNothing(t *testing.T) {
	f := start(t, setup{answer: func(context.Context) (proto.Message, error) { panic("s3cret") }})
	for _, err := range []error{f.pauseOverGRPC(), f.rest(t, list, "").err(t)} {
		assert.Equal(t, codes.Internal, status.Code(err))
		assert.NotContains(t, err.Error(), "s3cret")
	}
	assert.Contains(t, f.logged(), "server_test.go")
	assert.NotContains(t, f.logged(), "s3cret")
}

func TestRawPayloadIsNeverAPage(t *testing.T) {
	const page = "<html><script>alert(1)</script>\xff"
	for given, want := range map[string]string{
		"text/html":                 "text/html",
		"":                          "application/octet-stream",
		"json":                      "application/octet-stream",
		"text/html\r\nRefresh: 0":   "application/octet-stream",
		"text/plain; charset=utf-8": "text/plain; charset=utf-8",
	} {
		f := start(t, setup{answer: func(context.Context) (proto.Message, error) {
			return &httpbody.HttpBody{ContentType: given, Data: []byte(page)}, nil
		}})
		got := f.rest(t, "GET /v1/letters/7/payload", "")
		assert.Equal(t, page, got.body)
		assert.Equal(t, want, got.header.Get("Content-Type"))
		assert.Equal(t, "nosniff", got.header.Get("X-Content-Type-Options"))
		assert.Equal(t, "attachment", got.header.Get("Content-Disposition"))
		assert.Equal(t, "no-store", got.header.Get("Cache-Control"))
		assert.Contains(t, got.header.Get("Content-Security-Policy"), "sandbox")
	}
}

func TestHealth(t *testing.T) {
	var down atomic.Bool
	f := start(t, setup{Options: Options{Ready: func(context.Context) error {
		if down.Load() {
			return errors.New("store at db.test is down")
		}
		return nil
	}}})
	client := grpc_health_v1.NewHealthClient(f.conn)
	check := func(service string) string {
		response, err := client.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: service})
		if err != nil {
			return status.Code(err).String()
		}
		return response.GetStatus().String()
	}
	assert.Equal(t, "SERVING", check(""))
	assert.Equal(t, "SERVING", check("dlq.v1.LetterService"))
	assert.Equal(t, "NotFound", check("dlq.v1.Other"))
	assert.Equal(t, http.StatusOK, f.rest(t, "GET /readyz", "").code)

	down.Store(true)
	assert.Equal(t, "NOT_SERVING", check(""))
	assert.Equal(t, http.StatusOK, f.rest(t, "GET /healthz", "").code)
	notReady := f.rest(t, "GET /readyz", "")
	assert.Equal(t, http.StatusServiceUnavailable, notReady.code)
	assert.NotContains(t, notReady.body, "db.test")
	assert.Contains(t, f.logged(), "db.test")

	down.Store(false)
	watch, err := client.Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	require.NoError(t, err)
	first, err := watch.Recv()
	require.NoError(t, err)
	assert.Equal(t, "SERVING", first.GetStatus().String())
	require.NoError(t, f.Shutdown(t.Context()), "a watcher does not hold up the drain")
	last, err := watch.Recv()
	require.NoError(t, err)
	assert.Equal(t, "NOT_SERVING", last.GetStatus().String())
}

func TestTheAPIDescribesItself(t *testing.T) {
	f := start(t, setup{})
	assert.Equal(t, string(openapi.Spec), f.rest(t, "GET /openapi.json", "").body)
	stream, err := grpc_reflection_v1.NewServerReflectionClient(f.conn).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{},
	}))
	response, err := stream.Recv()
	require.NoError(t, err)
	for _, service := range services {
		assert.Contains(t, response.String(), service.ServiceName)
	}
}

func TestTraceContextReachesHandlers(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	const parent = "00-" + id + "-0123456789abcdef-01"
	f := start(t, setup{Options: Options{Tracer: sdktrace.NewTracerProvider()}})
	require.NoError(t, f.pauseOverGRPC("traceparent", parent))
	assert.Equal(t, id, trace.SpanContextFromContext(f.only(t).ctx).TraceID().String())
	require.NoError(t, f.rest(t, list, "", "Traceparent: "+parent).err(t))
	assert.Equal(t, id, trace.SpanContextFromContext(f.only(t).ctx).TraceID().String())
}

func TestSizeLimits(t *testing.T) {
	large := make([]byte, limits.MessageBytes)
	f := start(t, setup{answer: func(context.Context) (proto.Message, error) { return &httpbody.HttpBody{Data: large}, nil }})
	reportOf := func(data []byte) error {
		return f.invoke(dlqv1.MessageService_ReportFailure_FullMethodName,
			&dlqv1.ReportFailureRequest{Route: "orders", Message: &dlqv1.Message{Body: &dlqv1.Message_Data{Data: data}}})
	}
	require.NoError(t, reportOf(large))
	assert.Equal(t, limits.MessageBytes, len(f.only(t).request.(*dlqv1.ReportFailureRequest).GetMessage().GetData()))
	assert.Equal(t, limits.MessageBytes, len(f.rest(t, "GET /v1/letters/7/payload", "").body))
	f.arrived()

	assert.Equal(t, codes.ResourceExhausted, status.Code(reportOf(make([]byte, limits.RequestBytes))))
	assert.Equal(t, http.StatusRequestEntityTooLarge, responseCode(t, f.dial(t, reportOfLength(limits.RequestBytes+1))))
	unannounced, err := f.http.Post(f.url+"/v1/routes/orders/failures", "", io.MultiReader(strings.NewReader(strings.Repeat(" ", limits.RequestBytes+1))))
	require.NoError(t, err)
	defer unannounced.Body.Close()
	assert.Equal(t, http.StatusRequestEntityTooLarge, unannounced.StatusCode)
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, f.rest(t, list, "", "Note: "+strings.Repeat("a", limits.HeaderBytes+8<<10)).code)
	assert.Empty(t, f.arrived())
}

func TestTheLargestMessageFitsFullyEscaped(t *testing.T) {
	f := start(t, setup{})
	require.NoError(t, f.rest(t, report, `{"message": {"text": "`+strings.Repeat(`\u0000`, limits.MessageBytes)+`"}}`).err(t))
	assert.Equal(t, limits.MessageBytes, len(f.only(t).request.(*dlqv1.ReportFailureRequest).GetMessage().GetText()))
}

func TestSlowClientsAreDropped(t *testing.T) {
	const brief = 100 * time.Millisecond
	t.Run("headers", func(t *testing.T) {
		f := start(t, setup{timeouts: timeouts{brief, generous, generous}})
		_, err := io.ReadAll(f.dial(t, "GET /healthz HTTP/1.1\r\n"))
		assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	})
	for name, limit := range map[string]timeouts{"stalled body": {generous, brief, generous}, "long upload": {generous, generous, brief}} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, http.StatusRequestTimeout, responseCode(t, start(t, setup{timeouts: limit}).dial(t, reportOfLength(100))))
		})
	}
	t.Run("gRPC request", func(t *testing.T) {
		f := start(t, setup{timeouts: timeouts{generous, generous, brief}})
		ctx, cancel := context.WithTimeout(t.Context(), generous)
		defer cancel()
		stream, err := f.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, dlqv1.MessageService_Screen_FullMethodName)
		require.NoError(t, err)
		assert.Equal(t, codes.Canceled, status.Code(stream.RecvMsg(&emptypb.Empty{})))
	})
	t.Run("unread response", func(t *testing.T) {
		stopped := make(chan error, 1)
		endless := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			var err error
			for block := make([]byte, 1<<20); err == nil; {
				_, err = w.Write(block)
			}
			stopped <- err
		})
		f := start(t, setup{Options: Options{Console: endless}, timeouts: timeouts{generous, brief, generous}})
		f.dial(t, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
		assert.ErrorIs(t, <-stopped, os.ErrDeadlineExceeded)
	})
}

func TestACallMayOutlastEveryTimeout(t *testing.T) {
	const limit = 2 * time.Second
	pki := testbed.Certificates(t)
	slow := setup{timeouts: timeouts{generous, limit, limit}, answer: func(ctx context.Context) (proto.Message, error) {
		select {
		case <-time.After(limit + limit/4):
			return &emptypb.Empty{}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}}
	plain := start(t, slow)
	slow.Listen.TLS, slow.client = &config.ServerTLS{Cert: pki.ServerCert, Key: pki.ServerKey}, pki.Client
	http2 := start(t, slow)
	results := make(chan error)
	for _, f := range []*fixture{plain, http2} {
		go func() { results <- f.pauseOverGRPC() }()
		go func() { results <- f.pauseOverREST() }()
		go func() {
			got, err := f.try(list, "")
			if got.code != http.StatusOK {
				err = errors.Join(err, errors.New(got.body))
			}
			results <- err
		}()
	}
	for range 6 {
		assert.NoError(t, <-results)
	}
}

// startBlocked returns once a gRPC and a REST call both wait in their handlers.
func startBlocked(t *testing.T) (f *fixture, release chan struct{}, results chan error) {
	entered := make(chan struct{})
	release, results = make(chan struct{}), make(chan error, 2)
	f = start(t, setup{answer: func(ctx context.Context) (proto.Message, error) {
		entered <- struct{}{}
		select {
		case <-release:
			return &emptypb.Empty{}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}})
	go func() { results <- f.pauseOverGRPC() }()
	go func() { results <- f.pauseOverREST() }()
	<-entered
	<-entered
	return f, release, results
}

func TestShutdownDrains(t *testing.T) {
	f, release, results := startBlocked(t)
	stopped := make(chan error, 1)
	go func() { stopped <- f.Shutdown(t.Context()) }()
	require.Eventually(t, func() bool {
		_, err := f.try("GET /healthz", "")
		return err != nil
	}, generous, 10*time.Millisecond)
	assert.Empty(t, stopped)
	close(release)
	assert.NoError(t, <-results)
	assert.NoError(t, <-results)
	assert.NoError(t, <-stopped)
}

func TestShutdownForces(t *testing.T) {
	f, _, results := startBlocked(t)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, f.Shutdown(ctx), context.DeadlineExceeded)
	assert.Error(t, <-results)
	assert.Error(t, <-results)
	for _, call := range f.arrived() {
		<-call.ctx.Done()
	}
}

// BenchmarkChecks measures what the gateway adds to decoding a gRPC request.
func BenchmarkChecks(b *testing.B) {
	message := &dlqv1.Message{
		IdValue: &dlqv1.Message_Id{Id: "e-42"},
		Body:    &dlqv1.Message_Data{Data: make([]byte, 1024)},
		Headers: []*dlqv1.Header{{Name: "tenant", Value: &dlqv1.Header_Text{Text: "acme"}}},
		Origin:  &dlqv1.Origin{Address: "orders.created", Position: "1187"},
	}
	batch := &dlqv1.ScreenRequest{Route: "orders"}
	for range 100 {
		batch.Messages = append(batch.Messages, message)
	}
	s := &Server{options: Options{Auth: newAuth(b, config.Auth{Tokens: []config.Token{token("app", "consumer", "orders")}})}}
	for method, request := range map[string]proto.Message{
		dlqv1.MessageService_ReportFailure_FullMethodName: &dlqv1.ReportFailureRequest{Route: "orders", Message: message},
		dlqv1.MessageService_Screen_FullMethodName:        batch,
	} {
		wire, err := proto.Marshal(request)
		require.NoError(b, err)
		b.Run(string(proto.MessageName(request).Name()), func(b *testing.B) {
			for b.Loop() {
				if found := (&wireCheck{}).message(request.ProtoReflect().Descriptor(), wire); found != nil {
					b.Fatal(found.refuse())
				}
				caller, err := s.options.Auth.Authenticate(b.Context(), []string{"Bearer app"}, nil)
				if err == nil {
					_, err = s.serveCall(b.Context(), caller, method, request, func(context.Context, any) (any, error) { return nil, nil })
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
