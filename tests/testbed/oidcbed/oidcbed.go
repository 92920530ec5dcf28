// Package oidcbed runs oidc-provider, an OpenID Connect provider for Node.js. It demands PKCE,
// gives groups only through UserInfo, and ends a sign-in whose refresh token is used twice.
package oidcbed

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// Provider has one client, "dlq". An account's email is its name and "@example.com".
type Provider struct {
	// Proxy is in front of the provider. Cut it for an outage.
	*testbed.Proxy
	// Issuer is on another site than 127.0.0.1, as far as a browser's cookies go.
	Issuer string
	// ClientSecret is empty for a public client. Set it before Start.
	ClientSecret string
	// TokenLifetime is what the provider says of its access tokens. Set it before Start.
	TokenLifetime time.Duration

	t            testing.TB
	port         int
	accountsFile string
	process      *testbed.Process
}

// New gives a provider its address. It is down until Start.
func New(t testing.TB) *Provider {
	t.Helper()
	p := &Provider{t: t, port: testbed.FreePort(t), accountsFile: filepath.Join(t.TempDir(), "accounts.json"), TokenLifetime: 10 * time.Minute}
	p.Proxy = testbed.NewProxy(t, fmt.Sprint("127.0.0.1:", p.port))
	p.Issuer = "http://" + strings.Replace(p.Addr(), "127.0.0.1", "localhost", 1)
	return p
}

// SetAccounts replaces the accounts, each of which is a name with its groups.
func (p *Provider) SetAccounts(groups map[string][]string) {
	p.t.Helper()
	data, err := json.Marshal(groups)
	require.NoError(p.t, err)
	require.NoError(p.t, os.WriteFile(p.accountsFile+".new", data, 0o600))
	require.NoError(p.t, os.Rename(p.accountsFile+".new", p.accountsFile))
}

// Start serves until the test ends. It sends people back only to these base URLs.
func (p *Provider) Start(gateways ...string) {
	p.t.Helper()
	dir := filepath.Join(testbed.Root(p.t), "tests", "testbed", "oidcbed", "server")
	if err := testbed.InstallNodeModules(dir); err != nil {
		testbed.Unavailable(p.t, "oidc-provider", err)
	}
	settings, err := json.Marshal(map[string]any{
		"issuer": p.Issuer, "port": p.port, "gateways": gateways, "clientSecret": p.ClientSecret,
		"tokenSeconds": int(p.TokenLifetime.Seconds()), "accountsFile": p.accountsFile,
	})
	require.NoError(p.t, err)
	p.process = testbed.StartProcess(p.t, exec.Command("node", filepath.Join(dir, "server.js"), string(settings)))
	for deadline := time.After(testbed.StartTimeout); len(p.Events("listening")) == 0; {
		select {
		case <-p.process.Done():
			p.t.Fatalf("the provider ended: %s", p.process.Output())
		case <-deadline:
			p.t.Fatalf("the provider did not start: %s", p.process.Output())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Events returns the details of what the provider has logged: "token" has each token that it gave
// out, "granted" each grant type, and "revoked" an entry for each sign-in that it ended.
func (p *Provider) Events(kind string) (details []string) {
	for line := range strings.Lines(p.process.Output()) {
		if detail, found := strings.CutPrefix(line, kind+" "); found {
			details = append(details, strings.TrimSpace(detail))
		}
	}
	return details
}
