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

var (
	errNoManagement      = errors.New("AMQP does not show queues' settings or list them, and the broker has no `management` key, such as http://HOST:15672")
	errManagementRefused = errors.New("this user may not use the management API")
)

// management reads one virtual host through the management plugin's HTTP API.
type management struct {
	client    *http.Client
	nodes     failover[endpoint]
	vhost     string
	snapshots snapshots
}

type endpoint struct {
	base string // has no credentials
	user *url.Userinfo
}

func newManagement(addresses string, uri amqp.URI, tlsConfig *tls.Config) (*management, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tlsConfig.Clone(), IdleConnTimeout: time.Minute}
	m := &management{client: &http.Client{Transport: transport}, vhost: uri.Vhost}
	for _, address := range splitURLs(addresses) {
		base, err := url.Parse(address)
		if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
			return nil, errors.New("management: expected a URL such as http://HOST:15672")
		}
		user := cmp.Or(base.User, url.UserPassword(uri.Username, uri.Password))
		base.User, base.RawQuery, base.Fragment = nil, "", ""
		m.nodes.all = append(m.nodes.all, endpoint{base: strings.TrimSuffix(strings.TrimRight(base.String(), "/"), "/api"), user: user})
	}
	m.snapshots.ctx, m.snapshots.stop = context.WithCancel(context.Background())
	return m, nil
}

func (m *management) close() {
	m.snapshots.stop()
	m.client.CloseIdleConnections()
}

func (m *management) readTopology(ctx context.Context) (*topology, error) {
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

func (m *management) queueNames(ctx context.Context) (map[string]bool, error) {
	var queues []queue
	if err := m.list(ctx, "queues", "name", &queues); err != nil {
		return nil, err
	}
	names := make(map[string]bool, len(queues))
	for _, q := range queues {
		names[q.Name] = true
	}
	return names, nil
}

// consumerTags asks for the queue, because the list of consumers hides those of other users.
func (m *management) consumerTags(ctx context.Context, queue string) (tags []string, err error) {
	if m == nil {
		return nil, errNoManagement
	}
	var details struct {
		Consumers []struct {
			Tag string `json:"consumer_tag"`
		} `json:"consumer_details"`
	}
	err = m.get(ctx, fmt.Sprintf("queues/%s/%s", url.PathEscape(m.vhost), url.PathEscape(queue)), &details)
	for _, consumer := range details.Consumers {
		tags = append(tags, consumer.Tag)
	}
	return tags, err
}

func (m *management) list(ctx context.Context, kind, columns string, into any) error {
	if err := m.get(ctx, fmt.Sprintf("%s/%s?disable_stats=true&columns=%s", kind, url.PathEscape(m.vhost), columns), into); err != nil {
		return fmt.Errorf("list %s: %w", kind, err)
	}
	return nil
}

func (m *management) get(ctx context.Context, path string, into any) error {
	ctx, cancel := context.WithTimeout(ctx, managementTimeout)
	defer cancel()
	return m.nodes.try(ctx, func(ctx context.Context, node endpoint) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, node.base+"/api/"+path, nil)
		if err != nil {
			return err
		}
		password, _ := node.user.Password()
		request.SetBasicAuth(node.user.Username(), password)
		response, err := m.client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		switch status := response.StatusCode; status {
		case http.StatusOK:
			return json.NewDecoder(io.LimitReader(response.Body, maxListing)).Decode(into)
		case http.StatusUnauthorized, http.StatusForbidden:
			return fmt.Errorf("%w: it answered %d; check the password, and that the user has the tag `management`", errManagementRefused, status)
		default:
			return fmt.Errorf("the management API answered %d %s", status, http.StatusText(status))
		}
	})
}
