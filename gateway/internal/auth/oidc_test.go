package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

type claims = map[string]any

// localIssuer is an OIDC issuer on loopback.
type localIssuer struct {
	t        *testing.T
	url      string
	key      *ecdsa.PrivateKey
	keyID    string
	handler  atomic.Pointer[oidctest.Server]
	down     atomic.Bool
	requests atomic.Int32
}

func startIssuer(t *testing.T) *localIssuer {
	i := &localIssuer{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i.requests.Add(1)
		if i.down.Load() {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		i.handler.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	i.url = server.URL
	i.rotate()
	return i
}

func (i *localIssuer) rotate() {
	var err error
	i.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(i.t, err)
	i.keyID = rand.Text()
	handler := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: i.key.Public(), KeyID: i.keyID, Algorithm: oidc.ES256}},
		Algorithms: []string{oidc.ES256},
	}
	handler.SetIssuer(i.url)
	i.handler.Store(handler)
}

func (i *localIssuer) sign(extra claims) string {
	all := claims{"iss": i.url, "aud": "dlq", "sub": "u-1", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, extra)
	text, err := json.Marshal(all)
	require.NoError(i.t, err)
	return oidctest.SignIDToken(i.key, i.keyID, oidc.ES256, string(text))
}

func (i *localIssuer) settings() config.Auth {
	return config.Auth{
		Tokens: []config.Token{viewerToken("static", "static")},
		OIDC: &config.OIDC{Issuer: i.url, Audience: "dlq", NameClaim: "email", Grants: []config.ClaimGrant{
			{Claim: "groups", Value: "oncall", Grant: config.Grant{Role: "operator"}},
			{Claim: "realm_access.roles", Value: "reader", Grant: config.Grant{Role: "viewer"}},
			{Claim: "scope", Value: "dlq:read", Grant: config.Grant{Role: "viewer"}},
			{Claim: "scp", Value: "dlq:admin", Grant: config.Grant{Role: "admin"}},
			{Claim: "https://id.test/root", Value: "true", Grant: config.Grant{Role: "admin"}},
		}},
	}
}

const getCaller = dlqv1.PlatformService_GetCaller_FullMethodName

func TestOIDCClaims(t *testing.T) {
	issuer := startIssuer(t)
	a := newAuthenticator(t, issuer.settings())
	for _, test := range []struct {
		claims claims
		name   string
		roles  []string
	}{
		{claims{"email": "oncall@mail.test", "groups": "oncall"}, "oncall@mail.test", []string{"operator"}},
		{claims{"groups": []string{"staff", "oncall"}, "realm_access": claims{"roles": []string{"reader"}}}, "u-1", []string{"viewer", "operator"}},
		{claims{"https://id.test/root": true}, "u-1", []string{"admin"}},
		{claims{"scope": "openid dlq:read profile"}, "u-1", []string{"viewer"}},
		{claims{"scp": "dlq:admin email"}, "u-1", []string{"admin"}},
		{claims{"scp": []string{"email", "dlq:admin"}}, "u-1", []string{"admin"}},
		{claims{"scope": "dlq:reader", "groups": "former oncall"}, "u-1", nil},
		{claims{"groups": "oncall-trainees", "https://id.test/root": false}, "u-1", nil},
	} {
		ctx, err := serve(t, a, issuer.sign(test.claims), getCaller, nil)
		require.NoError(t, err)
		assert.Equal(t, test.name, Name(ctx))
		assert.Equal(t, test.roles, Roles(ctx))
		_, err = serve(t, a, issuer.sign(test.claims), listLetters, nil)
		assert.Equal(t, test.roles != nil, err == nil)
	}
}

func TestOIDCRefusals(t *testing.T) {
	issuer := startIssuer(t)
	a := newAuthenticator(t, issuer.settings())
	payload := strings.Split(issuer.sign(nil), ".")[1]
	for name, jwt := range map[string]string{
		"expired":          issuer.sign(claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"not yet valid":    issuer.sign(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"another audience": issuer.sign(claims{"aud": "other"}),
		"another issuer":   issuer.sign(claims{"iss": issuer.url + "/other"}),
		"another key":      startIssuer(t).sign(claims{"iss": issuer.url}),
		"nameless":         issuer.sign(claims{"sub": ""}),
		"unsigned":         base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + payload + ".",
		"not a JWT":        "a.b.c",
	} {
		_, err := serve(t, a, jwt, getCaller, nil)
		require.Equal(t, codes.Unauthenticated, status.Code(err), "%s: %v", name, err)
		assert.NotContains(t, err.Error(), jwt)
	}
}

func TestOIDCOutageAndRotation(t *testing.T) {
	issuer := startIssuer(t)
	issuer.down.Store(true)
	a := newAuthenticator(t, issuer.settings())
	assert.Zero(t, issuer.requests.Load(), "start-up uses no network")
	code := func(secret string) codes.Code {
		_, err := serve(t, a, secret, getCaller, nil)
		return status.Code(err)
	}
	first := issuer.sign(nil)
	assert.Equal(t, codes.Unavailable, code(first))
	assert.Equal(t, codes.OK, code("static"))

	issuer.down.Store(false)
	assert.Equal(t, codes.OK, code(first))

	issuer.down.Store(true)
	require.NoError(t, a.Reload(issuer.settings()))
	assert.Equal(t, codes.OK, code(first), "known keys outlast an outage and a reload")

	issuer.rotate()
	second := issuer.sign(nil)
	// The library briefly goes on sharing the result of its last fetch.
	eventually := func(want codes.Code, secret string) {
		require.Eventually(t, func() bool { return code(secret) == want }, time.Minute, 10*time.Millisecond)
	}
	eventually(codes.Unavailable, second)
	issuer.down.Store(false)
	eventually(codes.OK, second)
	eventually(codes.Unauthenticated, first)
}
