// Package servicebus is the driver for Azure Service Bus. It moves messages over
// AMQP, and reads settings from the administration API where it is allowed to.
package servicebus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

// httpTimeout bounds one request for settings or for a token.
const httpTimeout = 15 * time.Second

// Driver returns the driver named servicebus.
func Driver() drivers.Driver {
	return drivers.Driver{Name: wire.DriverName, Open: open, ReadProperties: wire.NamedProperties}
}

type options struct {
	// Endpoint is the host and port to dial for AMQP, if not the namespace's.
	Endpoint string `yaml:"endpoint"`
	// AdminURL is where the administration API listens, if not at the namespace.
	AdminURL string       `yaml:"admin_url"`
	TLS      *drivers.TLS `yaml:"tls"`
	Entra    *entra       `yaml:"entra"`
	// CreditsPerSecond is how many of the namespace's credits the gateway may use.
	CreditsPerSecond *int `yaml:"credits_per_second"`
}

type entra struct {
	TenantID     string `yaml:"tenant_id"`
	ClientID     string `yaml:"client_id"`
	ClientSecret string `yaml:"client_secret"`
	Authority    string `yaml:"authority"`
}

// namespace is what a broker's url says.
type namespace struct {
	host *url.URL
	// connectionString is empty when Entra ID is used.
	connectionString string
	emulator         bool
}

type broker struct {
	namespace
	// life ends when the broker closes, and every connection with it.
	life       context.Context
	end        context.CancelFunc
	endpoint   string
	tls        *tls.Config
	credential azcore.TokenCredential
	transport  *http.Transport
	admin      *admin.Client
	credits    *credits
	// probes maps a path in lower case to its probeResult.
	probes sync.Map
	// overflowed has the entities whose last receiver got more than maxBuffered.
	overflowed sync.Map

	mu      sync.Mutex
	senders map[string]*sender
}

func open(config drivers.Config) (drivers.Broker, error) {
	var opts options
	if err := config.DecodeOptions(&opts); err != nil {
		return nil, err
	}
	ns, err := parseNamespace(config.URL)
	if err != nil {
		return nil, fmt.Errorf("url: %w", err)
	}
	b := &broker{namespace: ns, senders: map[string]*sender{}}
	b.endpoint, err = ns.amqpEndpoint(opts.Endpoint)
	if err != nil {
		return nil, err
	}
	b.credits, err = newCredits(opts.CreditsPerSecond)
	if err != nil {
		return nil, err
	}
	b.tls, err = config.LoadTLS(opts.TLS)
	if err != nil {
		return nil, err
	}
	b.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: b.tls.Clone(), IdleConnTimeout: time.Minute}
	b.transport.MaxIdleConnsPerHost = maxRuleReads
	if err := b.signIn(opts); err != nil {
		return nil, err
	}
	b.life, b.end = context.WithCancel(context.Background())
	return b, nil
}

// parseNamespace reads a connection string or a namespace's host name. Its
// errors never quote the text, which can hold a key.
func parseNamespace(text string) (namespace, error) {
	var ns namespace
	host := strings.TrimSpace(text)
	if strings.Contains(text, "=") {
		host = ""
		for part := range strings.SplitSeq(text, ";") {
			key, value, ok := strings.Cut(part, "=")
			key, value = strings.TrimSpace(key), strings.TrimSpace(value)
			if key == "" && !ok {
				continue
			}
			var err error
			switch strings.ToLower(key) {
			case "endpoint":
				host = value
			case "usedevelopmentemulator":
				ns.emulator, err = strconv.ParseBool(value)
			}
			if !ok || err != nil {
				return ns, errors.New("a connection string is Key=value pairs between semicolons, and UseDevelopmentEmulator is true or false")
			}
			ns.connectionString += key + "=" + value + ";"
		}
	}
	if !strings.Contains(host, "://") {
		host = "sb://" + host
	}
	var err error
	ns.host, err = url.Parse(host)
	if err != nil || ns.host.Hostname() == "" || ns.host.User != nil || strings.Trim(ns.host.Path, "/") != "" {
		return ns, errors.New("want a connection string with an Endpoint, or a host name such as example.servicebus.windows.net")
	}
	return ns, nil
}

func (ns namespace) amqpEndpoint(override string) (string, error) {
	switch {
	case override != "":
		if _, _, err := net.SplitHostPort(override); err != nil {
			return "", errors.New("endpoint: want host:port")
		}
		return override, nil
	case ns.host.Port() != "" && ns.host.Scheme != "https": // the portal shows https://host:443/
		return ns.host.Host, nil
	case ns.emulator:
		return net.JoinHostPort(ns.host.Hostname(), "5672"), nil
	}
	return net.JoinHostPort(ns.host.Hostname(), "5671"), nil
}

// signIn prepares the credential and the administration client, without I/O.
func (b *broker) signIn(opts options) (err error) {
	var transport http.RoundTripper = b.transport
	if opts.AdminURL != "" {
		target, err := url.Parse(opts.AdminURL)
		if err != nil || target.Host == "" || (target.Scheme != "https" && (target.Scheme != "http" || !b.emulator)) {
			return errors.New("admin_url: want https://host:port, or http:// with UseDevelopmentEmulator=true")
		}
		transport = reroute{to: target, next: transport}
	}
	adminOptions := &admin.ClientOptions{ClientOptions: singleTry(&adminCache{next: transport, credits: b.credits})}
	if b.connectionString != "" {
		if opts.Entra != nil {
			return errors.New("entra: url must then be the namespace's host name, not a connection string")
		}
		b.admin, err = admin.NewClientFromConnectionString(b.connectionString, adminOptions)
		if err != nil {
			return errors.New("url: a connection string needs Endpoint=sb://…, and SharedAccessKeyName with SharedAccessKey, or a SharedAccessSignature")
		}
		return nil
	}
	b.credential, err = opts.Entra.credential(b.transport)
	if err != nil {
		return fmt.Errorf("entra: %w", err)
	}
	b.admin, err = admin.NewClient(b.host.Host, b.credential, adminOptions)
	return err
}

func (e *entra) credential(transport http.RoundTripper) (azcore.TokenCredential, error) {
	switch {
	case e == nil || *e == entra{}:
		return azidentity.NewDefaultAzureCredential(nil)
	case *e == entra{ClientID: e.ClientID}:
		return azidentity.NewManagedIdentityCredential(&azidentity.ManagedIdentityCredentialOptions{ID: azidentity.ClientID(e.ClientID)})
	case e.TenantID == "" || e.ClientID == "" || e.ClientSecret == "":
		return nil, errors.New("give tenant_id, client_id and client_secret for an application, or client_id alone for a managed identity")
	}
	settings := &azidentity.ClientSecretCredentialOptions{ClientOptions: singleTry(transport), DisableInstanceDiscovery: e.Authority != ""}
	settings.Cloud.ActiveDirectoryAuthorityHost = e.Authority
	return azidentity.NewClientSecretCredential(e.TenantID, e.ClientID, e.ClientSecret, settings)
}

func singleTry(transport http.RoundTripper) azcore.ClientOptions {
	return azcore.ClientOptions{
		Transport: &http.Client{Transport: transport, Timeout: httpTimeout},
		Retry:     policy.RetryOptions{MaxRetries: -1},
	}
}

// reroute sends requests, already signed for the namespace, to another address.
type reroute struct {
	to   *url.URL
	next http.RoundTripper
}

func (r reroute) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host = r.to.Scheme, r.to.Host
	return r.next.RoundTrip(request)
}

func (b *broker) Close() error {
	b.end()
	b.transport.CloseIdleConnections()
	return nil
}
