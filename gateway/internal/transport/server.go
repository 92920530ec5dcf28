// Package transport serves the API over gRPC and REST. Before a handler sees a
// request it has been authenticated, bounded, read strictly, authorized and
// validated, by the same rules on both.
package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/internal/limits"
)

// Options are the parts of a Server. Listen, Auth, Memory and Register are required.
type Options struct {
	Listen config.Listen
	Auth   *auth.Authenticator
	// SignIn is nil if there are no sessions.
	SignIn SignIn
	// Memory bounds the requests that are read at once.
	Memory *budget.Budget
	// Register is called once, to add the API's services.
	Register func(grpc.ServiceRegistrar)
	// Around, if set, gives an authorized call its context. end is called after the handler.
	Around func(context.Context) (_ context.Context, end func())
	// MapError turns the error of a handler into a status.
	MapError func(error) error
	// Ready answers /readyz and gRPC health checks. Its error is logged, not shown.
	Ready            func(context.Context) error
	Metrics, Console http.Handler
	// Tracer is nil when tracing is off.
	Tracer trace.TracerProvider
	Log    *slog.Logger
}

// Server holds both listeners.
type Server struct {
	options  Options
	timeouts timeouts

	httpListener, grpcListener net.Listener
	web                        *http.Server
	public                     *grpc.Server

	// REST calls reach the handlers through private, a second gRPC server that
	// listens only on an in-memory pipe.
	private  *grpc.Server
	pipe     *bufconn.Listener
	pipeConn *grpc.ClientConn
	tickets  tickets

	// draining ends when Shutdown begins.
	draining      context.Context
	beginDraining context.CancelFunc
}

// timeouts say how long the server waits for a slow client.
type timeouts struct {
	header, stall, upload time.Duration
}

const (
	pipeBytes = 256 << 10
	// unwindTimeout is how long cancelled handlers get to return.
	unwindTimeout = 2 * time.Second
)

// Listen binds both addresses. Nothing is answered until Serve. Shutdown
// releases them, whether or not Serve was called.
func Listen(options Options) (*Server, error) {
	return listen(options, timeouts{limits.HeaderTimeout, limits.StallTimeout, limits.UploadTimeout})
}

func listen(options Options, timeouts timeouts) (_ *Server, err error) {
	options.Log = cmp.Or(options.Log, slog.Default())
	tlsConfig, err := loadTLS(options.Listen.TLS)
	if err != nil {
		return nil, err
	}
	s := &Server{options: options, timeouts: timeouts, pipe: bufconn.Listen(pipeBytes)}
	s.draining, s.beginDraining = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			s.release()
		}
	}()
	s.httpListener, err = s.bind(options.Listen.HTTP)
	if err != nil {
		return nil, fmt.Errorf("listen.http: %w", err)
	}
	s.grpcListener, err = s.bind(options.Listen.GRPC)
	if err != nil {
		return nil, fmt.Errorf("listen.grpc: %w", err)
	}
	s.pipeConn, err = grpc.NewClient("passthrough:///rest",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return s.pipe.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(limits.ResponseBytes)))
	if err != nil {
		return nil, err
	}
	s.web, err = s.newHTTPServer(tlsConfig)
	if err != nil {
		return nil, err
	}
	s.public, s.private = s.newPublicServer(tlsConfig), grpc.NewServer(s.grpcOptions()...)
	options.Register(registrar{s})
	return s, nil
}

// bind resolves the address first, so that the one it judges is the one it opens.
func (s *Server) bind(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() && !s.options.Listen.AllowUnauthenticated && !s.options.Auth.Require() {
		return nil, fmt.Errorf("%q is not a loopback address and no auth is configured, so anyone who can reach it "+
			"could read and purge every letter: configure auth, or pass --allow-unauthenticated", address)
	}
	return net.Listen("tcp", resolved.String())
}

// HTTPAddr is the bound host and port of the REST API and the console.
func (s *Server) HTTPAddr() string { return s.httpListener.Addr().String() }

// GRPCAddr is the bound host and port of the gRPC API.
func (s *Server) GRPCAddr() string { return s.grpcListener.Addr().String() }

// Serve returns nil after Shutdown, or the error of the first listener to fail.
func (s *Server) Serve() error {
	servers := []func() error{
		s.serveHTTP,
		func() error { return s.public.Serve(s.grpcListener) },
		func() error { return s.private.Serve(s.pipe) },
	}
	results := make(chan error, len(servers))
	for _, serve := range servers {
		go func() { results <- serve() }()
	}
	for range servers {
		if err := <-results; err != nil && s.draining.Err() == nil {
			return err
		}
	}
	return nil
}

func (s *Server) serveHTTP() error {
	if s.options.Listen.TLS != nil {
		return s.web.ServeTLS(s.httpListener, "", "")
	}
	return s.web.Serve(s.httpListener)
}

// Shutdown stops accepting calls and waits for those under way. If ctx ends
// first it cancels them and returns ctx's error.
func (s *Server) Shutdown(ctx context.Context) error {
	s.beginDraining()
	defer s.release()
	drained := make(chan error, 1)
	go func() {
		var group errgroup.Group
		group.Go(func() error {
			s.public.GracefulStop()
			return nil
		})
		group.Go(func() error {
			defer s.private.GracefulStop()
			return s.web.Shutdown(ctx)
		})
		drained <- group.Wait()
	}()
	var err error
	select {
	case err = <-drained:
		if err == nil {
			return nil
		}
		close(drained)
	case <-ctx.Done():
		err = ctx.Err()
	}
	err = errors.Join(err, s.web.Close())
	// Stop can wait behind GracefulStop, and so for a handler that ignores its context.
	go s.public.Stop()
	go s.private.Stop()
	select {
	case <-drained:
	case <-time.After(unwindTimeout):
	}
	return err
}

// release closes what a server that never served would leave open.
func (s *Server) release() {
	s.beginDraining()
	for _, listener := range []net.Listener{s.httpListener, s.grpcListener, s.pipe} {
		if listener != nil {
			_ = listener.Close()
		}
	}
	if s.pipeConn != nil {
		_ = s.pipeConn.Close()
	}
}
