package access_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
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

// browser follows redirects and keeps cookies.
type browser struct {
	*http.Client
	t *testing.T
}

func newBrowser(t *testing.T) *browser {
	return &browser{&http.Client{Jar: must(cookiejar.New(nil))(t), Timeout: testbed.StartTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return nil }}, t}
}

// do makes a request, with headers as pairs of name and value.
func (b *browser) do(method, address, body string, headers ...string) (*http.Request, int, string) {
	b.t.Helper()
	request := must(http.NewRequestWithContext(b.t.Context(), method, address, strings.NewReader(body)))(b.t)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := b.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	return response.Request, response.StatusCode, string(must(io.ReadAll(response.Body))(b.t))
}

// signIn opens a page that leads to the provider, and answers its form. It returns the last address that was asked for.
func (b *browser) signIn(address, account string) *url.URL {
	b.t.Helper()
	form, _, page := b.do(http.MethodGet, address, "")
	require.Contains(b.t, page, `name="account"`)
	last, _, _ := b.do(http.MethodPost, form.URL.String(), "account="+account)
	return last.URL
}

// caller returns the status of /v1/caller, with its name and roles.
func (b *browser) caller(g *gatewaybed.Gateway) string {
	b.t.Helper()
	_, code, body := b.do(http.MethodGet, g.URL+"/v1/caller", "")
	var caller struct {
		Name  string
		Roles []string
	}
	require.NoError(b.t, json.Unmarshal([]byte(body), &caller))
	return strings.TrimSpace(fmt.Sprint(code, " ", caller.Name, " ", strings.Join(caller.Roles, ",")))
}

// problem returns what the console's sign-in page would say.
func (b *browser) problem(g *gatewaybed.Gateway) string {
	b.t.Helper()
	_, _, body := b.do(http.MethodGet, g.URL+"/auth/status", "")
	return body
}

func (b *browser) awaitCaller(g *gatewaybed.Gateway, want string) {
	b.t.Helper()
	gatewaybed.Await(b.t, "the caller to be "+want, func() string { return b.caller(g) }, func(got string) bool { return got == want })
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

// login starts `dlq login`, and returns it with its input and the address that it shows.
func (s *site) login() (*testbed.Process, io.Writer, string) {
	s.t.Helper()
	cmd := s.command("login", "--no-browser")
	input := must(cmd.StdinPipe())(s.t)
	process := testbed.StartProcess(s.t, cmd)
	shown := regexp.MustCompile(`Sign in at (\S+)\n`)
	return process, input, shown.FindStringSubmatch(gatewaybed.Await(s.t, "an address to open", process.Output, shown.MatchString))[1]
}

func TestLoginOnTheCommandLine(t *testing.T) {
	t.Parallel()
	provider, auth := newProvider(t, "")
	s := start(t, setup{route: "approval: {over: 0}", top: auth})
	provider.Start(s.URL)
	const needsAttention, denied = 3, 5
	require.Contains(t, s.cli(denied, "", "routes"), "dlq login")

	process, _, address := s.login()
	newBrowser(t).signIn(address, "eve")
	require.Error(t, process.Wait())
	require.Contains(t, process.Output(), "has no role here")

	process, _, address = s.login()
	ended := newBrowser(t).signIn(address, "ann")
	require.NoError(t, process.Wait(), process.Output())
	require.Contains(t, process.Output(), "as ann@example.com")
	requireCode(t, codes.Unauthenticated, errorOf(s.As(ended.Query().Get("code")).Platform.GetCaller(t.Context(), &dlqv1.GetCallerRequest{})))
	files := must(filepath.Glob(filepath.Join(s.Dir, "dlq", "sessions", "*")))(t)
	require.Len(t, files, 1)
	require.Equal(t, os.FileMode(0o600), must(os.Stat(files[0]))(t).Mode())
	secret := strings.TrimSpace(string(must(os.ReadFile(files[0]))(t)))

	s.fail(1, "{}")
	s.cli(needsAttention, "", "letters", "discard", route, "--all", "--yes")
	// Her ID token has no email, so it gives her another name. She is still the same person.
	tokens := provider.Events("token")
	s.Reload(strings.Replace(string(must(os.ReadFile(filepath.Join(s.Dir, "dlq.yaml")))(t)), "grants: [", "grants: [{claim: sub, value: ann, role: operator}, ", 1))
	gatewaybed.Await(t, "her ID token to get a role", func() error {
		return errorOf(s.As(tokens[len(tokens)-1]).Platform.GetApproval(t.Context(), &dlqv1.GetApprovalRequest{Id: "1"}))
	}, func(err error) bool { return err == nil })
	require.Contains(t, s.cli(denied, "", "approvals", "approve", "1", "--yes", "--token", tokens[len(tokens)-1]), "another person")

	s.cli(0, "", "logout")
	s.cli(denied, "", "routes")
	s.cli(denied, "", "routes", "--token", secret)

	// A browser on another machine cannot reach the command, so the person pastes its last address.
	process, input, address := s.login()
	remote := newBrowser(t)
	remote.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if !r.URL.Query().Has("code") || r.URL.Path != "/" {
			return nil
		}
		code, _ := s.REST(http.MethodPost, "/auth/handover", fmt.Sprintf(`{"code": %q, "verifier": "another"}`, r.URL.Query().Get("code")))
		assert.Equal(t, http.StatusUnauthorized, code, "the address is of no use to anyone else")
		must(fmt.Fprintf(input, "nonsense\n %s \r\n", r.URL))(t)
		return http.ErrUseLastResponse
	}
	remote.signIn(address, "bob")
	require.NoError(t, process.Wait(), process.Output())
	s.cli(0, "", "approvals", "approve", "1", "--yes")
	require.Contains(t, s.audit(), "bob@example.com approval.approve 1")
}
