package kafka

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/oauth"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/semaphore"

	"github.com/dlq-gateway/dlq/drivers"
)

// undatedTokenKeptFor is how long a token is used if its issuer does not say when it expires.
const undatedTokenKeptFor = time.Minute

// oauthSettings get a token from a file, or from an issuer with client credentials.
type oauthSettings struct {
	TokenFile    string       `yaml:"token_file"`
	TokenURL     string       `yaml:"token_url"`
	TokenTLS     *drivers.TLS `yaml:"token_tls"`
	ClientID     string       `yaml:"client_id"`
	ClientSecret string       `yaml:"client_secret"`
	Scopes       []string     `yaml:"scopes"`
	// Extensions go to the broker with the token. Confluent Cloud needs two.
	Extensions map[string]string `yaml:"extensions"`
}

func (s oauthSettings) mechanism(config drivers.Config) (sasl.Mechanism, error) {
	token, err := s.tokenSource(config)
	if err != nil {
		return nil, err
	}
	return oauth.Oauth(func(ctx context.Context) (oauth.Auth, error) {
		value, err := token(ctx)
		return oauth.Auth{Token: value, Extensions: s.Extensions}, err
	}), nil
}

func (s oauthSettings) tokenSource(config drivers.Config) (func(context.Context) (string, error), error) {
	if s.TokenFile != "" && s.TokenURL+s.ClientID+s.ClientSecret == "" {
		path := s.TokenFile
		if !filepath.IsAbs(path) {
			path = filepath.Join(config.Dir, path)
		}
		return func(context.Context) (string, error) { return readToken(path) }, nil
	}
	if s.TokenFile != "" || s.TokenURL == "" || s.ClientID == "" || s.ClientSecret == "" {
		return nil, errors.New("sasl: oauthbearer needs either token_file, or token_url with client_id and client_secret")
	}
	endpoint, err := url.Parse(s.TokenURL)
	if err != nil || (endpoint.Scheme != "https" && endpoint.Scheme != "http") || endpoint.Host == "" || endpoint.User != nil {
		return nil, errors.New("sasl.token_url must be an https or http URL without credentials")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	transport.TLSClientConfig, err = config.LoadTLS(s.TokenTLS)
	if err != nil {
		return nil, fmt.Errorf("sasl.token_tls: %w", err)
	}
	i := &issuer{
		config: &clientcredentials.Config{ClientID: s.ClientID, ClientSecret: s.ClientSecret, TokenURL: s.TokenURL, Scopes: s.Scopes},
		// A redirect could carry the client's secret to another host.
		client: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		lock:   semaphore.NewWeighted(1),
	}
	return i.token, nil
}

// readToken reads the file for each connection, because something else renews it.
func readToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("read sasl.token_file: %w", err)
	}
	return strings.TrimSpace(string(text)), nil
}

// issuer shares one token among a broker's connections.
type issuer struct {
	config *clientcredentials.Config
	client *http.Client

	lock    *semaphore.Weighted
	current string
	renewAt time.Time
}

// token renews a token halfway through its life. A broker can end a connection's session
// when the token expires, so a token that is nearly over is of little use.
func (i *issuer) token(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, credentialTimeout)
	defer cancel()
	if err := i.lock.Acquire(ctx, 1); err != nil {
		return "", fmt.Errorf("get an OAuth token: %w", err)
	}
	defer i.lock.Release(1)
	if time.Now().Before(i.renewAt) {
		return i.current, nil
	}
	token, err := i.config.Token(context.WithValue(ctx, oauth2.HTTPClient, i.client))
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		// The body is left out, because an issuer can quote the request in it.
		return "", fmt.Errorf("get an OAuth token: the issuer answered %d %.40s", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return "", fmt.Errorf("get an OAuth token: %w", err)
	}
	i.current, i.renewAt = token.AccessToken, time.Now().Add(undatedTokenKeptFor)
	if !token.Expiry.IsZero() {
		i.renewAt = time.Now().Add(time.Until(token.Expiry) / 2)
	}
	return i.current, nil
}
