package transport

import (
	"crypto/tls"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

// token is named after its secret.
func token(name, role string, routes ...string) config.Token {
	return config.Token{Name: name, Token: name, Grant: config.Grant{Role: role, Routes: routes}}
}

// permitted restates the access rules from an RPC's name and verb, apart from
// the table that enforces them.
func permitted(method, role string) bool {
	service, name, _ := strings.Cut(strings.TrimPrefix(method, "/dlq.v1."), "/")
	switch {
	case name == "GetCaller" || name == "GetSchema" || role == "admin":
		return true
	case name == "PurgeLetters" || name == "EraseLetters" || name == "ImportLetters":
		return false
	case role == "consumer":
		return service == "MessageService"
	case role == "viewer":
		return bindings[method].readOnly() && name != "GetPayload" && name != "ExportLetters"
	}
	return true
}

// anyID has the form of a letter's id and of a group's.
const anyID = "7777777777777777"

// validRequest fills whichever required fields the RPC's request has.
func validRequest(t *testing.T, rpc *binding) proto.Message {
	request := rpc.request.New().Interface()
	require.NoError(t, protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(`{
		"route": "orders", "id": "`+anyID+`", "schema": {}, "filter": {"all": true}, "message": {}, "messages": [{}], "failures": [{}],
		"letters": [{}], "receipt": "r", "receipts": ["r"], "rate": 1, "name": "locks"}`), request))
	return request
}

func TestEveryRPCOnBothTransportsWithEveryCaller(t *testing.T) {
	roles := []string{"consumer", "viewer", "operator", "admin"}
	tokens := []config.Token{{Name: "stranger", Token: "stranger", Grant: config.Grant{Role: "admin", Owners: []string{"shipping"}}}}
	for _, role := range roles {
		tokens = append(tokens, token(role, role, "orders"))
	}
	f := start(t, setup{auth: config.Auth{Tokens: tokens}})

	transports := map[string]func(t *testing.T, method string, request proto.Message, secret string) error{
		"grpc": func(_ *testing.T, method string, request proto.Message, secret string) error {
			if secret == "" {
				return f.invoke(method, request)
			}
			return f.invoke(method, request, "authorization", "Bearer "+secret)
		},
		"rest": func(t *testing.T, method string, request proto.Message, secret string) error {
			rpc, body := bindings[method], ""
			path := strings.NewReplacer("{route}", "orders", "{id}", anyID, "{name}", "locks").Replace(rpc.path)
			if !rpc.readOnly() {
				body = protojson.Format(request)
			} else if rpc.request.Descriptor().Fields().ByName("route") != nil {
				path += "?route=orders"
			}
			if secret == "" {
				return f.rest(t, rpc.verb+" "+path, body).err(t)
			}
			return f.rest(t, rpc.verb+" "+path, body, "Authorization: Bearer "+secret).err(t)
		},
	}

	var methods []string
	for _, service := range services {
		require.Empty(t, service.Streams, "streams have no guard")
		for _, method := range service.Methods {
			methods = append(methods, "/"+service.ServiceName+"/"+method.MethodName)
		}
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(bindings)), methods)

	for _, method := range methods {
		request := validRequest(t, bindings[method])
		want := map[string]codes.Code{"": codes.Unauthenticated, "wrong": codes.Unauthenticated, "stranger": codes.OK}
		if request.ProtoReflect().Descriptor().Fields().ByName("route") != nil {
			want["stranger"] = codes.PermissionDenied
		}
		for _, role := range roles {
			want[role] = codes.PermissionDenied
			if permitted(method, role) {
				want[role] = codes.OK
			}
		}
		for name, call := range transports {
			t.Run(name+method, func(t *testing.T) {
				for secret, code := range want {
					err := call(t, method, request, secret)
					require.Equal(t, code, status.Code(err), "token %q: %v", secret, err)
					if code != codes.OK {
						require.Empty(t, f.arrived())
						continue
					}
					ctx := f.only(t).ctx
					assert.Equal(t, secret, auth.Name(ctx))
					if method != dlqv1.PlatformService_GetCaller_FullMethodName {
						assert.Equal(t, secret != "stranger", auth.Allowed(ctx, "orders"))
						assert.Equal(t, secret == "stranger", auth.Allowed(ctx, "parcels"))
					}
				}
			})
		}
	}
}

func TestPagesThatNeedACaller(t *testing.T) {
	ok := http.HandlerFunc(serveOK)
	f := start(t, setup{
		Options: Options{Metrics: ok, Console: ok},
		auth: config.Auth{Tokens: []config.Token{
			token("everywhere", "viewer"), token("scoped", "admin", "orders"), token("app", "consumer"),
		}},
	})
	for _, path := range []string{"/healthz", "/readyz", "/openapi.json", "/", "/assets/app.js"} {
		assert.Equal(t, http.StatusOK, f.rest(t, "GET "+path, "").code, path)
		assert.Equal(t, http.StatusMethodNotAllowed, f.rest(t, "POST "+path, "").code, path)
	}
	refused := f.rest(t, "GET /metrics", "")
	assert.Equal(t, http.StatusUnauthorized, refused.code)
	assert.Equal(t, "Bearer", refused.header.Get("WWW-Authenticate"))
	for secret, want := range map[string]int{"everywhere": 200, "scoped": 403, "app": 403, "wrong": 401} {
		assert.Equal(t, want, f.rest(t, "GET /metrics", "", "Authorization: Bearer "+secret).code, secret)
	}
}

func TestIdentityComesOnlyFromCredentials(t *testing.T) {
	f := start(t, setup{auth: config.Auth{Tokens: []config.Token{token("reader", "viewer"), token("root", "admin")}}})
	root, err := f.options.Auth.Authenticate(t.Context(), []string{"Bearer root"}, nil)
	require.NoError(t, err)
	live := f.tickets.issue(admission{caller: root})

	err = f.invoke(dlqv1.PlatformService_GetCaller_FullMethodName, &dlqv1.GetCallerRequest{}, ticketName, live)
	assert.Equal(t, codes.Unauthenticated, status.Code(err))
	for _, header := range []string{ticketName + ": " + live, "Grpc-Metadata-" + ticketName + ": " + live, "Grpc-Metadata-Authorization: Bearer root"} {
		assert.Equal(t, http.StatusUnauthorized, f.rest(t, "GET /v1/caller", "", header).code, header)
		require.NoError(t, f.rest(t, "GET /v1/caller", "", header, "Authorization: Bearer reader").err(t))
		assert.Equal(t, "reader", auth.Name(f.only(t).ctx), header)
	}
}

func TestAStrangerLearnsNothingFromABadRequest(t *testing.T) {
	f := start(t, setup{auth: config.Auth{Tokens: []config.Token{token("root", "admin")}}})
	assert.Equal(t, http.StatusUnauthorized, f.rest(t, "POST /v1/routes/orders/replays?typo=1", "{").code)
	err := f.invoke(dlqv1.ReplayService_CreateReplay_FullMethodName, withUnknownField(&dlqv1.CreateReplayRequest{}))
	assert.Equal(t, codes.Unauthenticated, status.Code(err))
}

func TestTLS(t *testing.T) {
	pki := testbed.Certificates(t)
	noCertificate := &tls.Config{RootCAs: pki.Client.RootCAs}
	foreign := noCertificate.Clone()
	foreign.Certificates = testbed.Certificates(t).Client.Certificates
	settings := config.Auth{
		Tokens:       []config.Token{token("reader", "viewer")},
		Certificates: []config.Certificate{{Subject: "client", Grant: config.Grant{Role: "viewer"}}},
	}
	for _, test := range []struct {
		name, clientCA string
		client         *tls.Config
		secret, want   string
	}{
		{name: "token", client: noCertificate, secret: "reader", want: "reader"},
		{name: "clear text", secret: "reader"},
		{name: "certificate that nothing verifies", client: pki.Client},
		{name: "certificate", clientCA: pki.CA, client: pki.Client, want: "client"},
		{name: "token over certificate", clientCA: pki.CA, client: pki.Client, secret: "reader", want: "reader"},
		{name: "wrong token with certificate", clientCA: pki.CA, client: pki.Client, secret: "wrong"},
		{name: "token without certificate", clientCA: pki.CA, client: noCertificate, secret: "reader"},
		{name: "another authority", clientCA: pki.CA, client: foreign},
	} {
		t.Run(test.name, func(t *testing.T) {
			listen := config.Listen{TLS: &config.ServerTLS{Cert: pki.ServerCert, Key: pki.ServerKey, ClientCA: test.clientCA}}
			f := start(t, setup{Options: Options{Listen: listen}, auth: settings, client: test.client})
			var headers, pairs []string
			if test.secret != "" {
				headers, pairs = []string{"Authorization: Bearer " + test.secret}, []string{"authorization", "Bearer " + test.secret}
			}
			got, restErr := f.try("GET /v1/routes", "", headers...)
			grpcErr := f.invoke(dlqv1.RouteService_ListRoutes_FullMethodName, &dlqv1.ListRoutesRequest{}, pairs...)
			arrivals := f.arrived()
			if test.want == "" {
				assert.NotEqual(t, http.StatusOK, got.code)
				assert.Error(t, grpcErr)
				assert.Empty(t, arrivals)
				return
			}
			require.NoError(t, restErr)
			require.NoError(t, grpcErr)
			require.Len(t, arrivals, 2)
			for _, call := range arrivals {
				assert.Equal(t, test.want, auth.Name(call.ctx))
			}
		})
	}
}

func TestListenRefusals(t *testing.T) {
	pki := testbed.Certificates(t)
	const loopback = "127.0.0.1:0"
	for want, listen := range map[string]config.Listen{
		`listen.http: ":0" is not a loopback`:        {HTTP: ":0", GRPC: loopback},
		`listen.grpc: "0.0.0.0:0" is not a loopback`: {HTTP: loopback, GRPC: "0.0.0.0:0"},
		"--allow-unauthenticated":                    {HTTP: "[::]:0", GRPC: loopback},
		"address already in use":                     {HTTP: loopback, GRPC: start(t, setup{}).GRPCAddr()},
		"listen.tls: cert and key":                   {TLS: &config.ServerTLS{Cert: pki.ServerCert, Key: pki.ClientKey}},
		"holds no PEM certificate":                   {TLS: &config.ServerTLS{Cert: pki.ServerCert, Key: pki.ServerKey, ClientCA: pki.ServerKey}},
	} {
		_, err := Listen(Options{Listen: listen, Auth: newAuth(t, config.Auth{})})
		assert.ErrorContains(t, err, want)
	}
}

// These servers never call Serve, so nothing answers beyond loopback.
func TestListeningBeyondLoopback(t *testing.T) {
	withToken := config.Auth{Tokens: []config.Token{token("root", "admin")}}
	for _, test := range []struct {
		name, address        string
		settings             config.Auth
		allow, mayRemoveAuth bool
	}{
		{"with the flag", ":0", config.Auth{}, true, true},
		{"with auth", ":0", withToken, false, false},
		{"loopback with auth", "localhost:0", withToken, false, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			authenticator := newAuth(t, test.settings)
			server, err := Listen(Options{
				Listen:   config.Listen{HTTP: test.address, GRPC: test.address, AllowUnauthenticated: test.allow},
				Auth:     authenticator,
				Register: func(grpc.ServiceRegistrar) {},
			})
			require.NoError(t, err)
			require.NoError(t, server.Shutdown(t.Context()))
			assert.Equal(t, test.mayRemoveAuth, authenticator.Reload(config.Auth{}) == nil)
		})
	}
}

func TestBrowserGuards(t *testing.T) {
	options := Options{Listen: config.Listen{Hosts: []string{"dlq.test"}}, Console: http.HandlerFunc(serveOK), Metrics: http.HandlerFunc(serveOK)}
	open := start(t, setup{Options: options})
	guarded := start(t, setup{Options: options, auth: config.Auth{Tokens: []config.Token{token("root", "admin")}}})
	const pause = "POST /v1/routes/orders:pause"
	for _, test := range []struct {
		server       *fixture
		call, header string
		want         int
	}{
		{open, pause, "Host: localhost:8080", 200},
		{open, pause, "Host: [::1]:8080", 200},
		{open, pause, "Host: DLQ.test:9000", 200},
		{open, pause, "Host: other.test", 403},
		{open, pause, "Host: localhost.other.test", 403},
		{open, "GET /", "Host: other.test", 403},
		{open, "GET /readyz", "Host: other.test", 200},
		{open, pause, "Origin: " + open.url, 200},
		{open, pause, "Sec-Fetch-Site: same-origin", 200},
		{open, pause, "Origin: http://other.test", 403},
		{open, pause, "Origin: http://127.0.0.1:1", 403},
		{open, pause, "Origin: null", 403},
		{open, pause, "Sec-Fetch-Site: same-site", 403},
		{open, "GET /v1/letters/7/payload", "Sec-Fetch-Site: cross-site", 403},
		{open, "GET /metrics", "Sec-Fetch-Site: cross-site", 403},
		{open, "GET /v1/routes", "Sec-Fetch-Site: none", 200},
		{open, "GET /", "Sec-Fetch-Site: cross-site", 200},
		{guarded, pause, "Host: other.test", 200},
		{guarded, pause, "Sec-Fetch-Site: cross-site", 403},
	} {
		got := test.server.rest(t, test.call, "", test.header, "Authorization: Bearer root")
		assert.Equal(t, test.want, got.code, "%s with %s: %s", test.call, test.header, got.body)
		if arrivals := test.server.arrived(); test.want != http.StatusOK {
			assert.Empty(t, arrivals)
		}
	}
}
