package transport

import (
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/internal/limits"
	"github.com/dlq-gateway/dlq/openapi"
)

func (s *Server) newHTTPServer(tlsConfig *tls.Config) (*http.Server, error) {
	rest, err := s.newREST()
	if err != nil {
		return nil, err
	}
	return &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.dispatch(deadlineWriter{w, s.timeouts.stall}, r, rest)
		}),
		TLSConfig:         tlsConfig.Clone(),
		MaxHeaderBytes:    limits.HeaderBytes,
		ReadHeaderTimeout: s.timeouts.header,
		// This bounds a body that no handler reads. readBody extends it.
		ReadTimeout: s.timeouts.stall,
		IdleTimeout: limits.IdleTimeout,
		HTTP2:       &http.HTTP2Config{MaxConcurrentStreams: limits.CallsPerConnection, WriteByteTimeout: s.timeouts.stall},
		ErrorLog:    slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}, nil
}

// dispatch stands in for http.ServeMux, which would redirect a path such as
// /v1/routes//letters to another call.
func (s *Server) dispatch(w http.ResponseWriter, r *http.Request, rest http.Handler) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	path := r.URL.Path
	// An orchestrator probes by whatever address it knows.
	if isProbe := path == "/healthz" || path == "/readyz"; !isProbe {
		if err := s.checkHost(r); err != nil {
			writeError(w, err)
			return
		}
	}
	if strings.HasPrefix(path, "/auth/") && s.serveSignIn(w, r) {
		return
	}
	switch page := s.page(path); {
	case page == nil:
		rest.ServeHTTP(w, r)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		page(w, r)
	default:
		w.Header().Set("Allow", "GET, HEAD")
		writeError(w, noEndpoint(r, http.StatusMethodNotAllowed))
	}
}

// page returns the handler of a path outside the API, or nil.
func (s *Server) page(path string) http.HandlerFunc {
	switch {
	case path == "/healthz":
		return serveOK
	case path == "/readyz":
		return s.serveReady
	case path == "/openapi.json":
		return serveSpec
	case path == "/metrics" && s.options.Metrics != nil:
		return s.serveMetrics
	case (path == "/" || strings.HasPrefix(path, "/assets/")) && s.options.Console != nil:
		return s.options.Console.ServeHTTP
	}
	return nil
}

func serveOK(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "ok\n")
}

func serveSpec(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", jsonType)
	_, _ = w.Write(openapi.Spec)
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	if !s.ready(r.Context()) {
		writeError(w, status.Error(codes.Unavailable, "not ready; the gateway's log has the reason"))
		return
	}
	serveOK(w, r)
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	caller, err := s.authenticate(r)
	if err == nil {
		err = caller.AuthorizeMetrics()
	}
	if err != nil {
		writeError(w, err)
		return
	}
	s.options.Metrics.ServeHTTP(w, r)
}

func (s *Server) authenticate(r *http.Request) (*auth.Caller, error) {
	if err := checkSite(r); err != nil {
		return nil, err
	}
	return s.options.Auth.Authenticate(r.Context(), s.authorization(r), r.TLS)
}

// withHTTPStatus is for the HTTP statuses that no gRPC code maps to.
func withHTTPStatus(code int, err error) error {
	return &runtime.HTTPStatusError{HTTPStatus: code, Err: err}
}

// writeError answers with a google.rpc.Status.
func writeError(w http.ResponseWriter, err error) {
	code := runtime.HTTPStatusFromCode(status.Code(err))
	if custom, ok := errors.AsType[*runtime.HTTPStatusError](err); ok {
		code, err = custom.HTTPStatus, custom.Err
	}
	answer := status.Convert(err).Proto()
	answer.Message = strings.ToValidUTF8(answer.Message, "\uFFFD")
	body, err := jsonOutput.Marshal(answer)
	if err != nil {
		http.Error(w, answer.Message, code)
		return
	}
	if code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(code)
	_, _ = w.Write(append(body, '\n'))
}
