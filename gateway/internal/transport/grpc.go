package transport

import (
	"context"
	"crypto/tls"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/internal/limits"
)

// shortestPing is the interval that gRPC's own clients never go below.
const shortestPing = 10 * time.Second

// A call that waits for memory can have sent streamWindow bytes. gRPC would let the
// window grow to 16 MiB. It still opens it fully for a request that is being read.
const streamWindow, connectionWindow = 64 << 10, 16 << 20

func (s *Server) grpcOptions() []grpc.ServerOption {
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(limits.RequestBytes),
		grpc.MaxSendMsgSize(limits.ResponseBytes),
		grpc.ForceServerCodecV2(strictCodec{encoding.GetCodecV2(protocodec.Name)}),
	}
	if s.options.Tracer != nil {
		options = append(options, grpc.StatsHandler(otelgrpc.NewServerHandler(
			otelgrpc.WithTracerProvider(s.options.Tracer), otelgrpc.WithPropagators(propagation.TraceContext{}))))
	}
	return options
}

func (s *Server) newPublicServer(tlsConfig *tls.Config) *grpc.Server {
	options := append(s.grpcOptions(),
		grpc.InTapHandle(s.timeUpload),
		grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow),
		grpc.ConnectionTimeout(s.timeouts.header),
		grpc.MaxHeaderListSize(limits.HeaderBytes),
		grpc.MaxConcurrentStreams(limits.CallsPerConnection),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: limits.IdleTimeout, Timeout: limits.StallTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: shortestPing / 2, PermitWithoutStream: true}))
	if tlsConfig != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(tlsConfig)))
	}
	server := grpc.NewServer(options...)
	grpc_health_v1.RegisterHealthServer(server, health{server: s})
	reflection.Register(server)
	return server
}

type uploadTimerKey struct{}

// timeUpload cancels a call whose request does not arrive in time.
func (s *Server) timeUpload(ctx context.Context, call *tap.Info) (context.Context, error) {
	if bindings[call.FullMethodName] == nil {
		return ctx, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	return context.WithValue(ctx, uploadTimerKey{}, time.AfterFunc(s.timeouts.upload, cancel)), nil
}

func stopUploadTimer(ctx context.Context) {
	if timer, ok := ctx.Value(uploadTimerKey{}).(*time.Timer); ok {
		timer.Stop()
	}
}

// admission is a call whose caller is known.
type admission struct {
	caller *auth.Caller
	memory *budget.Call
	// overREST says that the REST handler has read the request, and gives the memory back.
	overREST bool
}

// identify admits the call that a context serves.
type identify func(context.Context) (admission, error)

func (s *Server) identifyPeer(ctx context.Context) (admission, error) {
	var connection *tls.ConnectionState
	if client, ok := peer.FromContext(ctx); ok {
		if info, ok := client.AuthInfo.(credentials.TLSInfo); ok {
			connection = &info.State
		}
	}
	caller, err := s.options.Auth.Authenticate(ctx, metadata.ValueFromIncomingContext(ctx, "authorization"), connection)
	return admission{caller: caller, memory: s.options.Memory.NewCall()}, err
}

// registrar adds a service to both gRPC servers with every method guarded. It
// leaves out streams, which it has no guard for.
type registrar struct{ server *Server }

func (r registrar) RegisterService(service *grpc.ServiceDesc, implementation any) {
	s := r.server
	for target, identify := range map[*grpc.Server]identify{s.public: s.identifyPeer, s.private: s.tickets.redeem} {
		guarded := *service
		guarded.Methods, guarded.Streams = nil, nil
		for _, method := range service.Methods {
			method.Handler = s.guard("/"+service.ServiceName+"/"+method.MethodName, method.Handler, identify)
			guarded.Methods = append(guarded.Methods, method)
		}
		target.RegisterService(&guarded, implementation)
	}
}

// guard wraps a generated handler. An interceptor would run only after gRPC had
// read and decoded the request, which a stranger must not be able to cause.
func (s *Server) guard(method string, handle grpc.MethodHandler, identify identify) grpc.MethodHandler {
	readOnly := bindings[method] != nil && bindings[method].readOnly()
	return func(service any, ctx context.Context, receive func(any) error, _ grpc.UnaryServerInterceptor) (_ any, err error) {
		defer stopUploadTimer(ctx)
		defer func() {
			if cause := recover(); cause != nil {
				err = s.panicked(method, cause)
			}
		}()
		call, err := identify(ctx)
		if err != nil {
			return nil, err
		}
		read := func(in *incoming) error { return receive(in) }
		if !call.overREST {
			read = func(in *incoming) error { return receiveReserved(ctx, call.memory, in, receive) }
			// The context ends once the response has been encoded.
			defer context.AfterFunc(ctx, call.memory.End)
		}
		decode := func(request any) error {
			defer stopUploadTimer(ctx)
			in := &incoming{request: request.(proto.Message), allowUnknown: readOnly}
			if err := read(in); err != nil {
				return err
			}
			return in.refusal
		}
		return handle(service, ctx, decode, func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
			return s.serveCall(budget.WithCall(ctx, call.memory), call.caller, method, request, handler)
		})
	}
}

func (s *Server) serveCall(ctx context.Context, caller *auth.Caller, method string, request any, handler grpc.UnaryHandler) (any, error) {
	ctx, err := s.options.Auth.Authorize(ctx, caller, method, request)
	if err != nil {
		return nil, err
	}
	if err := problem.Validate(request.(proto.Message)); err != nil {
		return nil, err
	}
	if s.options.Around != nil {
		var end func()
		ctx, end = s.options.Around(ctx)
		defer end()
	}
	response, err := handler(ctx, request)
	if err != nil && s.options.MapError != nil {
		err = s.options.MapError(err)
	}
	return response, err
}

// panicked logs a panic. Only the runtime's own are sure to hold no payload, so
// of any other it logs the type.
func (s *Server) panicked(method string, cause any) error {
	description := fmt.Sprintf("%T", cause)
	if fault, ok := cause.(runtime.Error); ok {
		description = fault.Error()
	}
	s.options.Log.Error("a call panicked", "method", method, "panic", description, "stack", string(debug.Stack()))
	return status.Error(codes.Internal, "internal error; the gateway's log has the details")
}
