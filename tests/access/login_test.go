package access_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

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
	gatewaybed.Await(t, "her ID token to get a role", func() codes.Code {
		return status.Code(errorOf(s.As(tokens[len(tokens)-1]).Platform.GetApproval(t.Context(), &dlqv1.GetApprovalRequest{Id: "1"})))
	}, func(code codes.Code) bool { return code == codes.OK })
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

func TestSigningInBehindAProxyWithAPrefix(t *testing.T) {
	t.Parallel()
	provider, auth := newProvider(t, "")
	proxy := httptest.NewUnstartedServer(nil)
	public := "http://" + proxy.Listener.Addr().String() + "/dlq"
	s := start(t, setup{top: auth + "public_url: " + public})
	proxy.Config.Handler = http.StripPrefix("/dlq", httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL))(t)))
	proxy.Start()
	t.Cleanup(proxy.Close)
	provider.Start(public)

	b := newBrowser(t)
	require.Equal(t, public+"/", b.signIn(public+"/auth/login", "ann").String())
	_, _, caller := b.do(http.MethodGet, public+"/v1/caller", "")
	require.Contains(t, caller, "ann@example.com")

	// The command calls the gateway directly, and sends the browser to the public address.
	process, _, address := s.login()
	require.True(t, strings.HasPrefix(address, public+"/auth/login?"), address)
	newBrowser(t).signIn(address, "bob")
	require.NoError(t, process.Wait(), process.Output())
	s.cli(0, "", "routes")
}
