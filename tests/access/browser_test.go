package access_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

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
