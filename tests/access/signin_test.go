package access_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/oidcbed"
)

// newProvider is not started yet. The YAML is for a gateway that uses it.
func newProvider(t *testing.T, clientSecret string) (*oidcbed.Provider, string) {
	provider := oidcbed.New(t)
	provider.ClientSecret = clientSecret
	provider.SetAccounts(map[string][]string{"ann": {"oncall"}, "bob": {"oncall"}, "eve": {"sales"}})
	if clientSecret != "" {
		clientSecret = fmt.Sprintf("client_secret: %q", clientSecret)
	}
	return provider, fmt.Sprintf(`
auth:
  tokens: [{name: root, token: root-token, role: admin}]
  oidc:
    issuer: %s
    audience: dlq
    client_id: dlq
    %s
    name_claim: email
    grants: [{claim: groups, value: oncall, role: operator}]
`, provider.Issuer, clientSecret)
}

const annOnCall = "200 ann@example.com operator"

func TestASessionIsRenewedAndEndedOnAnyReplica(t *testing.T) {
	onBothStores(t, func(t *testing.T, database string) {
		provider, auth := newProvider(t, "s3cret: with+signs")
		provider.TokenLifetime = time.Second
		s := start(t, setup{top: auth, database: database})
		provider.Start(s.URL)
		b := newBrowser(t)
		require.Equal(t, s.URL+"/", b.signIn(s.URL+"/auth/login", "ann").String())
		require.Equal(t, annOnCall, b.caller(s.peer), b.problem(s.Gateway))

		// The provider would end the sign-in if two of these calls used one refresh token.
		cookies := b.Jar.Cookies(must(url.Parse(s.URL))(t))
		require.Len(t, cookies, 1)
		clients := []*gatewaybed.Client{s.As(cookies[0].Value), s.peer.As(cookies[0].Value)}
		gatewaybed.Await(t, "two renewals", func() []string {
			var calls sync.WaitGroup
			for i := range 6 {
				calls.Go(func() {
					assert.NoError(t, errorOf(clients[i%2].Platform.GetCaller(t.Context(), &dlqv1.GetCallerRequest{})))
				})
			}
			calls.Wait()
			return slices.DeleteFunc(provider.Events("granted"), func(grant string) bool { return grant != "refresh_token" })
		}, func(renewals []string) bool { return len(renewals) >= 2 })
		require.Empty(t, provider.Events("revoked"))

		exposed := s.files()
		require.False(t, strings.Contains(exposed, cookies[0].Value), "the store or the log has the session's secret")
		for _, token := range provider.Events("token") {
			require.False(t, strings.Contains(exposed+cookies[0].Value, token), "the store, the log or the cookie has a token")
		}

		// An outage suspends the session, and does not end it.
		restore := provider.Cut()
		b.awaitCaller(s.peer, "503")
		restore()
		s.Restart()
		b.awaitCaller(s.Gateway, annOnCall)

		for _, path := range []string{"/auth/logout", "/v1/routes/orders:pause"} {
			_, code, _ := b.do(http.MethodPost, s.URL+path, "{}", "Sec-Fetch-Site", "same-site")
			require.Equal(t, http.StatusForbidden, code, "another site cannot use the cookie for %s", path)
		}
		_, code, body := b.do(http.MethodPost, s.peer.URL+"/auth/logout", "")
		require.Equal(t, http.StatusOK, code)
		require.Contains(t, body, provider.Issuer+"/session/end")
		require.NotContains(t, body, "id_token_hint", "this gateway would take the ID token as a bearer token")
		requireCode(t, codes.Unauthenticated, errorOf(clients[0].Platform.GetCaller(t.Context(), &dlqv1.GetCallerRequest{})))
		gatewaybed.Await(t, "the refresh token to be revoked", func() int { return len(provider.Events("revoked")) }, func(n int) bool { return n > 0 })
		require.Equal(t, []string{"ann@example.com sign_in 0", "ann@example.com sign_out 0"}, s.audit())
	})
}

func TestTheProviderDecidesWhoGetsIn(t *testing.T) {
	t.Parallel()
	provider, auth := newProvider(t, "")
	provider.TokenLifetime = time.Second
	s := start(t, setup{top: auth})
	provider.Start(s.URL)

	for account, problem := range map[string]string{"eve": "has no role here", "": "access_denied"} {
		b := newBrowser(t)
		b.signIn(s.URL+"/auth/login", account)
		require.Contains(t, b.problem(s.Gateway), problem)
		require.Equal(t, "401", b.caller(s.Gateway))
	}

	// The provider's answer signs in only the browser that asked for it.
	first, second := newBrowser(t), newBrowser(t)
	var answer string
	first.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if answer = r.URL.String(); r.URL.Path == "/auth/callback" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	first.signIn(s.URL+"/auth/login", "bob")
	second.do(http.MethodGet, answer, "")
	require.Contains(t, second.problem(s.Gateway), "another browser")
	require.Equal(t, "401", second.caller(s.Gateway))

	b := newBrowser(t)
	b.signIn(s.URL+"/auth/login", "ann")
	require.Equal(t, annOnCall, b.caller(s.Gateway))
	provider.SetAccounts(map[string][]string{"ann": {"sales"}})
	b.awaitCaller(s.Gateway, "200 ann@example.com")
	provider.SetAccounts(map[string][]string{})
	b.awaitCaller(s.Gateway, "401")
}

func TestAStaticTokenWorksWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	provider, auth := newProvider(t, "")
	s := start(t, setup{top: auth})
	b := newBrowser(t)

	last, _, _ := b.do(http.MethodGet, s.URL+"/auth/login", "")
	require.Equal(t, s.URL+"/", last.URL.String())
	require.Contains(t, b.problem(s.Gateway), "a static token still works")
	_, code, _ := b.do(http.MethodPost, s.URL+"/auth/session", "", "Authorization", "Bearer wrong")
	require.Equal(t, http.StatusUnauthorized, code)
	b.do(http.MethodPost, s.URL+"/auth/session", "", "Authorization", "Bearer root-token")
	require.Equal(t, "200 root admin", b.caller(s.Gateway))
	secret := b.Jar.Cookies(last.URL)[0].Value
	require.NotContains(t, secret, "root-token")
	_, code, _ = b.do(http.MethodPost, s.URL+"/auth/session", "", "Authorization", "Bearer "+secret)
	require.Equal(t, http.StatusUnauthorized, code, "a session cannot prolong itself")
	s.cli(0, "", "routes", "--token", "root-token")

	provider.Start(s.URL)
	other := newBrowser(t)
	other.signIn(s.URL+"/auth/login", "ann")
	require.Equal(t, annOnCall, other.caller(s.Gateway))

	config := string(must(os.ReadFile(filepath.Join(s.Dir, "dlq.yaml")))(t))
	s.Reload(strings.Replace(config, "root-token, role: admin}]", "new-token, role: admin}]\n  session: 1s", 1))
	b.awaitCaller(s.Gateway, "401")
	// The reload is whole once it is logged.
	gatewaybed.Await(t, "the reload", s.Output, func(log string) bool { return strings.Contains(log, "configuration reloaded") })

	// The gateway ends a session in time, even if a browser keeps its cookie.
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/auth/session", nil))(t)
	request.Header = http.Header{"Authorization": {"Bearer new-token"}, "Origin": {"https://" + request.Host}}
	response, err := b.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	cookie := response.Cookies()[0]
	require.True(t, cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteStrictMode, "%v", cookie)
	kept := s.As(cookie.Value)
	gatewaybed.Await(t, "the session to expire", func() int {
		code, _ := kept.REST(http.MethodGet, "/v1/caller", "")
		return code
	}, func(code int) bool { return code == http.StatusUnauthorized })

	provider.Cut()
	_, _, body := other.do(http.MethodPost, s.URL+"/auth/logout", "")
	require.Contains(t, body, "not of your identity provider")
	require.Equal(t, "401", other.caller(s.Gateway))
}
