package servicebus_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/servicebus"
	"github.com/dlq-gateway/dlq/tests/testbed/servicebusbed"
)

func TestOpenRefusesBadSettings(t *testing.T) {
	const good = "Endpoint=sb://127.0.0.1;SharedAccessKeyName=app;SharedAccessKey=hunter2"
	for want, settings := range map[string]map[string]any{
		"url: want a connection string":    {"url": "SharedAccessKeyName=app;SharedAccessKey=hunter2"},
		"or a host name":                   {"url": "amqps://app:hunter2@127.0.0.1"},
		"url: a connection string needs":   {"url": "Endpoint=sb://127.0.0.1;SharedAccessKey=hunter2"},
		"Key=value pairs":                  {"url": good + ";hunter2"},
		"true or false":                    {"url": good + ";UseDevelopmentEmulator=hunter2"},
		"endpoint: want host:port":         {"url": good, "endpoint": "127.0.0.1"},
		"admin_url: want https":            {"url": good, "admin_url": "http://127.0.0.1:5300"},
		"not a connection string":          {"url": good, "entra": map[string]any{"client_id": "app"}},
		"give tenant_id, client_id and cl": {"url": "127.0.0.1", "entra": map[string]any{"client_secret": "hunter2"}},
		"credits_per_second":               {"url": good, "credits_per_second": -1},
		"tls.ca":                           {"url": good, "tls": map[string]any{"ca": "absent.pem"}},
	} {
		_, err := servicebus.Driver().Open(drivertest.Config(t, settings))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestConnectionStringAsPasted(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	queue := f.NewQueue(t).Route().Source
	pasted := strings.NewReplacer(";", ";\r\n ", "Endpoint", " endpoint ").Replace(f.ConnectionString("manage", servicebusbed.Secret) + ";")
	f.reopen(map[string]any{"url": pasted, "endpoint": ""})
	f.mustReplay(queue, message("a", ""))
}

func TestWrongKeyIsRetryableAndNotQuoted(t *testing.T) {
	f := setUp(t, servicebusbed.NewStandIn)
	route := f.NewQueue(t).Route()
	f.reopen(map[string]any{"url": f.ConnectionString("app", "hunter2")})
	outcome := f.broker.Publish(f.ctx, route.Source, []drivers.Outgoing{{Message: message("a", "")}})[0]
	assert.Equal(t, drivers.Retryable, outcome.Status)
	require.ErrorContains(t, outcome.Err, "unauthorized")
	assert.NotContains(t, outcome.Err.Error(), "hunter2")
	assert.ElementsMatch(t, []string{"unknown settings-unreadable", "unknown dead-letters-unreadable"}, f.check(route))
}

// TestEntraApplicationOverTLS signs in at an authority on loopback. It does not
// run in parallel, as it clears the settings that would look up an Azure region.
func TestEntraApplicationOverTLS(t *testing.T) {
	t.Setenv("AZURE_REGIONAL_AUTHORITY_NAME", "")
	t.Setenv("MSAL_FORCE_REGION", "")
	bed := servicebusbed.NewStandIn(t)
	f := &fixture{Bed: bed, t: t, ctx: t.Context()}
	authority := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch base := "https://" + r.Host + "/tenant"; {
		case r.Method == http.MethodGet:
			fmt.Fprintf(w, `{"issuer":"%s/v2.0","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token"}`, base)
		case r.FormValue("client_secret") == "right" && strings.Contains(r.FormValue("scope"), "servicebus.azure.net"):
			fmt.Fprintf(w, `{"access_token":%q,"expires_in":3600,"token_type":"Bearer"}`, servicebusbed.Secret)
		default:
			http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
		}
	}))
	authority.TLS = bed.PKI.Server
	authority.StartTLS()
	defer authority.Close()
	endpoint := terminateTLS(t, bed.PKI.Server, bed.AMQP.Addr())
	signIn := func(secret string) {
		f.reopen(map[string]any{"url": "localhost", "endpoint": endpoint, "entra": map[string]any{
			"tenant_id": "tenant", "client_id": "app", "client_secret": secret, "authority": authority.URL,
		}})
	}
	queue := bed.NewQueue(t)

	signIn("right")
	f.mustReplay(queue.Route().Source, message("a", ""))
	assert.Equal(t, []string{"a"}, bodies(queue.Take(t, 1)))
	assert.Equal(t, []string{"warning short-lock"}, f.check(queue.Route()))

	signIn("hunter2")
	_, err := f.broker.Drain(f.ctx, queue.Route())
	require.ErrorContains(t, err, "invalid_client")
	assert.NotContains(t, err.Error(), "hunter2")
}

// terminateTLS puts TLS in front of a plain address, and returns its own.
func terminateTLS(t *testing.T, config *tls.Config, plain string) string {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := net.Dial("tcp", plain); err == nil {
				go pipe(client, server)
				go pipe(server, client)
			}
		}
	}()
	return listener.Addr().String()
}
