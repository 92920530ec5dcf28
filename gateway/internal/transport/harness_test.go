package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/limits"
)

const generous = time.Minute

var services = []*grpc.ServiceDesc{
	&dlqv1.MessageService_ServiceDesc, &dlqv1.LetterService_ServiceDesc, &dlqv1.ReplayService_ServiceDesc,
	&dlqv1.RouteService_ServiceDesc, &dlqv1.PlatformService_ServiceDesc,
}

// unimplemented satisfies every service, so that the generated handlers can decode.
type unimplemented struct {
	dlqv1.UnimplementedMessageServiceServer
	dlqv1.UnimplementedLetterServiceServer
	dlqv1.UnimplementedReplayServiceServer
	dlqv1.UnimplementedRouteServiceServer
	dlqv1.UnimplementedPlatformServiceServer
}

// arrival is a call that got as far as its handler.
type arrival struct {
	ctx     context.Context
	request proto.Message
}

// setup is what a test changes about its server.
type setup struct {
	Options
	auth     config.Auth
	timeouts timeouts
	client   *tls.Config
	// answer stands in for every handler. By default the response is empty.
	answer func(context.Context) (proto.Message, error)
}

// fixture is a running server whose handlers record what reaches them.
type fixture struct {
	*Server
	t    testing.TB
	url  string
	http *http.Client
	conn *grpc.ClientConn

	mu       sync.Mutex
	arrivals []arrival
	log      bytes.Buffer
}

func newAuth(t testing.TB, settings config.Auth) *auth.Authenticator {
	owners := map[string]string{"orders": "billing", "parcels": "shipping"}
	authenticator, err := auth.New(settings, func(route string) string { return owners[route] })
	require.NoError(t, err)
	return authenticator
}

func start(t testing.TB, s setup) *fixture {
	t.Helper()
	f := &fixture{t: t}
	s.Listen.HTTP, s.Listen.GRPC = "127.0.0.1:0", "127.0.0.1:0"
	s.Auth, s.Log = newAuth(t, s.auth), slog.New(slog.NewTextHandler(f, nil))
	s.Memory = cmp.Or(s.Memory, budget.New(512<<20))
	if s.Register == nil {
		s.Register = func(registrar grpc.ServiceRegistrar) {
			for _, service := range services {
				registrar.RegisterService(f.recording(*service, s.answer), unimplemented{})
			}
		}
	}
	if s.timeouts == (timeouts{}) {
		s.timeouts = timeouts{generous, generous, generous}
	}
	var err error
	f.Server, err = listen(s.Options, s.timeouts)
	require.NoError(t, err)
	served := make(chan error, 1)
	go func() { served <- f.Serve() }()
	f.connect(s.client)
	t.Cleanup(func() {
		ended, end := context.WithCancel(context.Background())
		end()
		_ = f.Shutdown(ended)
		require.NoError(t, <-served)
	})
	return f
}

// connect replaces both clients. A nil config connects in the clear.
func (f *fixture) connect(client *tls.Config) {
	scheme, security := "http://", insecure.NewCredentials()
	if client != nil {
		scheme, security = "https://", credentials.NewTLS(client)
	}
	f.url = scheme + f.HTTPAddr()
	f.http = &http.Client{Transport: &http.Transport{TLSClientConfig: client.Clone(), ForceAttemptHTTP2: true}, Timeout: generous}
	conn, err := grpc.NewClient(f.GRPCAddr(), grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limits.ResponseBytes)))
	require.NoError(f.t, err)
	f.conn = conn
	f.t.Cleanup(f.http.CloseIdleConnections)
	f.t.Cleanup(func() { _ = conn.Close() })
}

// recording keeps the generated decoding of each method and replaces its handler.
func (f *fixture) recording(service grpc.ServiceDesc, answer func(context.Context) (proto.Message, error)) *grpc.ServiceDesc {
	record := func(ctx context.Context, request any) (any, error) {
		f.mu.Lock()
		f.arrivals = append(f.arrivals, arrival{ctx, request.(proto.Message)})
		f.mu.Unlock()
		if answer != nil {
			return answer(ctx)
		}
		return &emptypb.Empty{}, nil
	}
	service.Methods = slices.Clone(service.Methods)
	for i, method := range service.Methods {
		service.Methods[i].Handler = func(server any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
			return method.Handler(server, ctx, decode, func(ctx context.Context, request any, info *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
				return intercept(ctx, request, info, record)
			})
		}
	}
	return &service
}

// Write receives the server's log.
func (f *fixture) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

func (f *fixture) logged() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.String()
}

// arrived returns the calls that reached a handler since it was last asked.
func (f *fixture) arrived() []arrival {
	f.mu.Lock()
	defer f.mu.Unlock()
	arrivals := f.arrivals
	f.arrivals = nil
	return arrivals
}

func (f *fixture) only(t testing.TB) arrival {
	t.Helper()
	arrivals := f.arrived()
	require.Len(t, arrivals, 1)
	return arrivals[0]
}

type reply struct {
	code   int
	header http.Header
	body   string
}

// try sends a call such as "GET /v1/routes" the way curl -d would, with headers
// written as "Name: value".
func (f *fixture) try(call, body string, headers ...string) (reply, error) {
	verb, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequest(verb, f.url+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Add(name, value)
	}
	if request.Header.Get("Content-Type") == "" && verb != http.MethodGet {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	request.Host = request.Header.Get("Host")
	response, err := f.http.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(content)}, err
}

func (f *fixture) rest(t testing.TB, call, body string, headers ...string) reply {
	t.Helper()
	got, err := f.try(call, body, headers...)
	require.NoError(t, err)
	return got
}

// err is the reply as gRPC would have returned it.
func (r reply) err(t testing.TB) error {
	t.Helper()
	if r.code == http.StatusOK {
		return nil
	}
	require.Equal(t, "application/json", r.header.Get("Content-Type"), r.body)
	var answer statuspb.Status
	require.NoError(t, protojson.Unmarshal([]byte(r.body), &answer), r.body)
	return status.ErrorProto(&answer)
}

func (f *fixture) invoke(method string, request proto.Message, pairs ...string) error {
	return f.conn.Invoke(metadata.AppendToOutgoingContext(f.t.Context(), pairs...), method, request, &emptypb.Empty{})
}

// requireNames checks that a refusal names the field in its message and its detail.
func requireNames(t testing.TB, err error, field string) {
	t.Helper()
	refused := status.Convert(err)
	require.Equal(t, "InvalidArgument", refused.Code().String(), err)
	require.Contains(t, refused.Message(), field+": ")
	require.Len(t, refused.Details(), 1)
	require.Equal(t, field, refused.Details()[0].(*errdetails.BadRequest).GetFieldViolations()[0].GetField())
}
