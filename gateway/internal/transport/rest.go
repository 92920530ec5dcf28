package transport

import (
	"bytes"
	"context"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/api/httpbody"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	proxy "github.com/dlq-gateway/dlq/gen/go/proxy/dlq/v1"
)

const (
	jsonType = "application/json"
	// checkedType marks a body that checkRequest has read and encoded again as Protobuf.
	checkedType    = "application/x-protobuf"
	idempotencyKey = "Idempotency-Key"
)

var jsonOutput = protojson.MarshalOptions{EmitDefaultValues: true}

// forwarded lists the headers that become gRPC metadata.
var forwarded = []string{ticketName, "idempotency-key", "dlq-search-id", "traceparent", "tracestate"}

func (s *Server) newREST() (http.Handler, error) {
	mux := runtime.NewServeMux(
		runtime.WithMiddlewares(s.checkRequest),
		runtime.WithMarshalerOption(checkedType, &runtime.ProtoMarshaller{}),
		runtime.WithMarshalerOption(jsonType, &runtime.HTTPBodyMarshaler{Marshaler: &runtime.JSONPb{MarshalOptions: jsonOutput}}),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithDisableHTTPMethodOverride(),
		runtime.WithWriteContentLength(),
		runtime.WithIncomingHeaderMatcher(func(header string) (string, bool) {
			key := strings.ToLower(header)
			return key, slices.Contains(forwarded, key)
		}),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithForwardResponseOption(sandboxPayload),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeError(w, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, code int) {
			writeError(w, noEndpoint(r, code))
		}))
	for _, register := range []func(context.Context, *runtime.ServeMux, *grpc.ClientConn) error{
		proxy.RegisterMessageServiceHandler,
		proxy.RegisterLetterServiceHandler,
		proxy.RegisterReplayServiceHandler,
		proxy.RegisterRouteServiceHandler,
		proxy.RegisterPlatformServiceHandler,
	} {
		if err := register(context.Background(), mux, s.pipeConn); err != nil {
			return nil, err
		}
	}
	return mux, nil
}

// checkRequest runs before each generated handler. It authenticates, refuses what that
// handler would overlook, and passes the request on as Protobuf.
func (s *Server) checkRequest(next runtime.HandlerFunc) runtime.HandlerFunc {
	byEndpoint := map[string]*binding{}
	for _, rpc := range bindings {
		byEndpoint[rpc.endpoint()] = rpc
	}
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		caller, err := s.authenticate(r)
		if err != nil {
			writeError(w, err)
			return
		}
		pattern, _ := runtime.HTTPPattern(r.Context())
		memory := s.options.Memory.NewCall()
		defer memory.End()
		checked, err := s.readRequest(w, r, memory, byEndpoint[r.Method+" "+pattern.String()], path)
		if err != nil {
			writeError(w, err)
			return
		}
		ticket := s.tickets.issue(admission{caller: caller, memory: memory, overREST: true})
		defer s.tickets.revoke(ticket)
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(checked))
		r.Header.Set(ticketName, ticket)
		r.Header.Set("Content-Type", checkedType)
		r.Header.Set("Accept", jsonType)
		next(w, r, path)
	}
}

// readRequest returns the body as Protobuf. It reads JSON whatever the
// Content-Type says, since curl -d calls it a form.
func (s *Server) readRequest(w http.ResponseWriter, r *http.Request, memory *budget.Call, rpc *binding, path map[string]string) ([]byte, error) {
	if err := checkHeaders(r.Header); err != nil {
		return nil, err
	}
	if found := checkQuery(rpc, r.URL.RawQuery, path); found != nil {
		return nil, found.refuse()
	}
	body, err := s.readBody(w, r, memory)
	if err != nil {
		return nil, err
	}
	if rpc.readOnly() && len(body) > 0 {
		return nil, problem.Field("body", "a GET takes no body; put its fields in the query, as in ?filter.state=STATE_DEAD")
	}
	request := rpc.request.New()
	if found := decodeJSON(body, request.Interface()); found != nil {
		return nil, found.refuse()
	}
	for name, inPath := range path {
		field := request.Descriptor().Fields().ByName(protoreflect.Name(name))
		if !utf8.ValidString(inPath) {
			return nil, problem.Field(name, "%s", expectation(field))
		}
		if request.Has(field) && request.Get(field).String() != inPath {
			return nil, contradictsPath(name, inPath).refuse()
		}
	}
	return proto.Marshal(request.Interface())
}

func checkHeaders(header http.Header) error {
	for _, name := range []string{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"} {
		if header.Get(name) != "" {
			return problem.Field(name, "is not supported; use the method itself")
		}
	}
	if coding := header.Get("Content-Encoding"); coding != "" && !strings.EqualFold(coding, "identity") {
		return withHTTPStatus(http.StatusUnsupportedMediaType, problem.Field("Content-Encoding", "is not supported; send the body as it is"))
	}
	// grpc-gateway would drop a key that metadata cannot carry, and run the call without it.
	keys := header.Values(idempotencyKey)
	if len(keys) > 1 {
		return problem.Field(idempotencyKey, "is given more than once")
	}
	if len(keys) == 1 && (keys[0] == "" || strings.ContainsFunc(keys[0], func(r rune) bool { return r < ' ' || r > '~' })) {
		return problem.Field(idempotencyKey, "must be printable ASCII, and not empty")
	}
	return nil
}

// sandboxPayload keeps a browser from rendering a raw payload, whose bytes and
// media type were both chosen by its producer.
func sandboxPayload(_ context.Context, w http.ResponseWriter, response proto.Message) error {
	payload, ok := response.(*httpbody.HttpBody)
	if !ok {
		return nil
	}
	if media, _, err := mime.ParseMediaType(payload.GetContentType()); err != nil || !strings.Contains(media, "/") ||
		strings.ContainsFunc(payload.GetContentType(), unicode.IsControl) {
		w.Header().Set("Content-Type", "application/octet-stream")
	}
	w.Header().Set("Content-Disposition", "attachment")
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	return nil
}

func noEndpoint(r *http.Request, code int) error {
	if code == http.StatusMethodNotAllowed {
		return withHTTPStatus(code, status.Errorf(codes.Unimplemented,
			"method %s is not allowed on %.200q; /openapi.json lists the calls", printable(r.Method), r.URL.Path))
	}
	return status.Errorf(codes.NotFound, "no such path: %.200q; /openapi.json lists the calls", r.URL.Path)
}
