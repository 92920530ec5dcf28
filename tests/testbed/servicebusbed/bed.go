// Package servicebusbed runs tests against Azure Service Bus, or a stand-in for it:
// a small AMQP 1.0 server and a fake of the administration API, both of them ours.
//
// Set DLQ_TEST_SERVICEBUS to a connection string with the Manage right to use a
// real namespace or Microsoft's emulator. DLQ_TEST_SERVICEBUS_ADMIN gives the URL
// of the emulator's administration API.
package servicebusbed

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/servicebus"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	// Secret is the stand-in's key, and the one bearer token that it accepts.
	Secret = "not-a-real-key"
	// MaxBytes is the size limit of a message on the standard tier.
	MaxBytes = 256 << 10
	// manageKeyName is the only key name that the stand-in allows to administer.
	manageKeyName = "manage"
	// patience bounds one step of a test on a loaded machine.
	patience = 90 * time.Second
)

var endpointPattern = regexp.MustCompile(`(?i)Endpoint=sb://([^;/]+)`)

// Bed is a namespace. It implements drivertest.Harness.
type Bed struct {
	// Client and Admin reach the namespace directly, whatever Cut does.
	Client *azservicebus.Client
	Admin  *admin.Client
	// AMQP is the link that the driver's messages cross.
	AMQP *testbed.Proxy
	// PKI issued the stand-in's certificate.
	PKI testbed.PKI

	connectionString string
	host             string
	adminURL         *url.URL
	adminLink        *testbed.Proxy
	// server and api are nil for an outside namespace.
	server *server
	api    *adminAPI
}

var _ drivertest.Harness = (*Bed)(nil)

// New returns the namespace that the environment names, or else a new stand-in.
func New(t testing.TB) *Bed {
	t.Helper()
	connectionString := os.Getenv("DLQ_TEST_SERVICEBUS")
	if connectionString == "" {
		return NewStandIn(t)
	}
	b := &Bed{connectionString: connectionString}
	b.connect(t, os.Getenv("DLQ_TEST_SERVICEBUS_ADMIN"))
	return b
}

// NewStandIn ignores the environment, for tests that need the stand-in's faults or keys.
func NewStandIn(t testing.TB) *Bed {
	t.Helper()
	b := &Bed{server: startServer(t), PKI: testbed.Certificates(t)}
	b.api = &adminAPI{server: b.server, entities: map[string]entity{}, tier: "Premium"}
	api := httptest.NewUnstartedServer(b.api)
	api.TLS, api.Config.ErrorLog = b.PKI.Server, log.New(io.Discard, "", 0) // Cut breaks handshakes.
	api.StartTLS()
	t.Cleanup(api.Close)
	b.connectionString = b.ConnectionString(manageKeyName, Secret)
	b.connect(t, api.URL)
	return b
}

// ConnectionString signs in to the stand-in. A key named other than "manage" can
// only send and listen.
func (b *Bed) ConnectionString(keyName, key string) string {
	return fmt.Sprintf("Endpoint=sb://%s;SharedAccessKeyName=%s;SharedAccessKey=%s;UseDevelopmentEmulator=true", b.server.address, keyName, key)
}

func (b *Bed) connect(t testing.TB, adminURL string) {
	t.Helper()
	match := endpointPattern.FindStringSubmatch(b.connectionString)
	require.True(t, match != nil, "the connection string has no Endpoint=sb://")
	endpoint, port := url.URL{Host: match[1]}, "5671"
	if strings.Contains(strings.ToLower(b.connectionString), "usedevelopmentemulator=true") {
		port = "5672"
	}
	b.host = endpoint.Hostname()
	var err error
	b.adminURL, err = url.Parse(cmp.Or(adminURL, "https://"+b.host))
	require.NoError(t, err)
	b.AMQP = testbed.NewProxy(t, net.JoinHostPort(b.host, cmp.Or(endpoint.Port(), port)))
	b.adminLink = testbed.NewProxy(t, net.JoinHostPort(b.adminURL.Hostname(), cmp.Or(b.adminURL.Port(), "443")))

	b.Client, err = azservicebus.NewClientFromConnectionString(b.connectionString, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = b.Client.Close(within(t)) })
	options := &admin.ClientOptions{}
	options.Transport = adminTransport{to: b.adminURL, tls: b.PKI.Client}
	b.Admin, err = admin.NewClientFromConnectionString(b.connectionString, options)
	require.NoError(t, err)
}

// adminTransport sends the administration client's requests to the API's own port.
type adminTransport struct {
	to  *url.URL
	tls *tls.Config
}

func (a adminTransport) Do(request *http.Request) (*http.Response, error) {
	request.URL.Scheme, request.URL.Host = a.to.Scheme, a.to.Host
	return (&http.Transport{TLSClientConfig: a.tls, DisableKeepAlives: true}).RoundTrip(request)
}

// within returns a context for one step, which also works during cleanup.
func within(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return ctx
}

// Driver returns the Service Bus driver.
func (b *Bed) Driver() drivers.Driver { return servicebus.Driver() }

// Settings reaches both AMQP and the administration API through links that Cut breaks.
func (b *Bed) Settings() map[string]any {
	trust := map[string]any{"server_name": b.host}
	if b.server != nil {
		trust = map[string]any{"ca": b.PKI.CA}
	}
	return map[string]any{
		"url": b.connectionString, "endpoint": b.AMQP.Addr(), "tls": trust,
		"admin_url": b.adminURL.Scheme + "://" + b.adminLink.Addr(),
	}
}

// Features describes the queues of NewQueue.
func (b *Bed) Features() drivertest.Features {
	return drivertest.Features{
		Identity: true, Dedup: true, Reason: dlqv1.Reason_REASON_DELIVERY_LIMIT,
		LargestBody: MaxBytes - 1024, Redelivery: 10 * time.Second,
	}
}

// SetLatency adds to every round trip of the driver.
func (b *Bed) SetLatency(roundTrip time.Duration) {
	b.AMQP.SetLatency(roundTrip)
	b.adminLink.SetLatency(roundTrip)
}

// Cut breaks the driver's links until restore is called.
func (b *Bed) Cut() (restore func()) {
	restoreAMQP, restoreAdmin := b.AMQP.Cut(), b.adminLink.Cut()
	return func() {
		restoreAMQP()
		restoreAdmin()
	}
}
