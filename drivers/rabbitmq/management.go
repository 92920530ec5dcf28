package rabbitmq

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	managementTimeout = 30 * time.Second
	maxListing        = 128 << 20
)

var errNoManagement = errors.New("AMQP does not show queues' settings or list them, and the broker has no `management` key")

// management reads one virtual host through the management plugin's HTTP API.
type management struct {
	client *http.Client
	base   string // has no credentials
	user   *url.Userinfo
	vhost  string
}

func newManagement(address string, uri amqp.URI, tlsConfig *tls.Config) (*management, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("management: expected a URL such as http://HOST:15672")
	}
	user := cmp.Or(base.User, url.UserPassword(uri.Username, uri.Password))
	base.User, base.RawQuery, base.Fragment = nil, "", ""
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig.Clone(), IdleConnTimeout: time.Minute}
	return &management{
		client: &http.Client{Transport: transport, Timeout: managementTimeout},
		base:   strings.TrimSuffix(strings.TrimRight(base.String(), "/"), "/api"),
		user:   user, vhost: uri.Vhost,
	}, nil
}

func (m *management) topology(ctx context.Context) (*topology, error) {
	if m == nil {
		return nil, errNoManagement
	}
	var (
		queues    []queue
		exchanges []exchange
		bindings  []binding
	)
	if err := m.list(ctx, "queues", "name,type,durable,auto_delete,exclusive,arguments,effective_policy_definition", &queues); err != nil {
		return nil, err
	}
	if err := m.list(ctx, "exchanges", "name,type,arguments", &exchanges); err != nil {
		return nil, err
	}
	if err := m.list(ctx, "bindings", "source,destination,destination_type,routing_key", &bindings); err != nil {
		return nil, err
	}
	return newTopology(queues, exchanges, bindings), nil
}

func (m *management) list(ctx context.Context, kind, columns string, into any) error {
	address := fmt.Sprintf("%s/api/%s/%s?disable_stats=true&columns=%s", m.base, kind, url.PathEscape(m.vhost), columns)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	password, _ := m.user.Password()
	request.SetBasicAuth(m.user.Username(), password)
	response, err := m.client.Do(request)
	if err != nil {
		return fmt.Errorf("list %s: %w", kind, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("list %s: the management API answered %d %s", kind, response.StatusCode, http.StatusText(response.StatusCode))
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxListing)).Decode(into); err != nil {
		return fmt.Errorf("list %s: %w", kind, err)
	}
	return nil
}
