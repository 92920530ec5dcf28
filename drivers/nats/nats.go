// Package nats is the driver for NATS JetStream.
//
// JetStream has no dead-letter queue. The driver reads either the advisories
// that the server sends when a consumer gives up on a message, or a stream to
// which applications write their own dead letters.
package nats

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dlq-gateway/dlq/drivers"
)

// Driver returns the driver named "nats".
func Driver() drivers.Driver {
	return drivers.Driver{Name: "nats", Open: open}
}

const (
	defaultAckWait = 10 * time.Second
	// With two pings unanswered, a silent link is given up in about 15 seconds.
	pingInterval = 5 * time.Second
)

type settings struct {
	User      string        `yaml:"user"`
	Password  string        `yaml:"password"`
	Token     string        `yaml:"token"`
	CredsFile string        `yaml:"creds_file"`
	NKeyFile  string        `yaml:"nkey_file"`
	TLS       *drivers.TLS  `yaml:"tls"`
	Domain    string        `yaml:"domain"`
	AckWait   time.Duration `yaml:"ack_wait"`
}

type broker struct {
	*connector
	relay *relay
	// ackWait is the lock period of the gateway's own durable consumers.
	ackWait time.Duration
}

var (
	_ drivers.Recorder       = (*broker)(nil)
	_ drivers.BacklogCounter = (*broker)(nil)
)

func open(config drivers.Config) (drivers.Broker, error) {
	var s settings
	if err := config.DecodeOptions(&s); err != nil {
		return nil, err
	}
	if err := checkURL(config.URL); err != nil {
		return nil, err
	}
	if s.AckWait != 0 && s.AckWait < time.Second {
		return nil, errors.New("ack_wait must be at least 1s")
	}
	if s.Domain != "" && !isName(s.Domain) {
		return nil, fmt.Errorf("domain %q must be the name of a JetStream domain", s.Domain)
	}
	credentials, err := s.credentials(config)
	if err != nil {
		return nil, err
	}
	options := append(credentials, nats.Name("dlq-gateway"), nats.PingInterval(pingInterval),
		nats.Timeout(requestTimeout), nats.FlusherTimeout(requestTimeout))
	tlsConfig, err := config.LoadTLS(s.TLS)
	if err != nil {
		return nil, err
	}
	if tlsConfig != nil {
		options = append(options, nats.Secure(tlsConfig))
	}
	c := &connector{url: config.URL, domain: s.Domain, options: options}
	return &broker{connector: c, relay: newRelay(c), ackWait: cmp.Or(s.AckWait, defaultAckWait)}, nil
}

func (b *broker) Close() error {
	b.close()
	b.relay.close()
	return nil
}

// checkURL runs before nats.go sees the URL, because its errors quote passwords.
func checkURL(servers string) error {
	for server := range strings.SplitSeq(servers, ",") {
		server = strings.TrimSpace(server)
		if !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		parsed, err := url.Parse(server)
		if err != nil || parsed.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, parsed.Scheme) {
			return errors.New("url must look like nats://host:4222, with commas between servers and any password percent-encoded")
		}
	}
	return nil
}

// credentials returns the option for the one kind of credential given, if any.
func (s settings) credentials(config drivers.Config) ([]nats.Option, error) {
	var options []nats.Option
	if s.User == "" && s.Password != "" {
		return nil, errors.New("password needs user")
	}
	if s.User != "" {
		options = append(options, nats.UserInfo(s.User, s.Password))
	}
	if s.Token != "" {
		options = append(options, nats.Token(s.Token))
	}
	if s.CredsFile != "" {
		option := nats.UserCredentials(config.Path(s.CredsFile))
		if err := option(&nats.Options{}); err != nil { // Applying it reads the file.
			return nil, fmt.Errorf("creds_file: %w", err)
		}
		options = append(options, option)
	}
	if s.NKeyFile != "" {
		option, err := nats.NkeyOptionFromSeed(config.Path(s.NKeyFile))
		if err != nil {
			return nil, fmt.Errorf("nkey_file: %w", err)
		}
		options = append(options, option)
	}
	if len(options) > 1 {
		return nil, errors.New("give only one of user, token, creds_file and nkey_file")
	}
	return options, nil
}
