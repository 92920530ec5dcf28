package sqs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/smithy-go/logging"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	defaultLock = time.Minute
	maxLock     = 12 * time.Hour
	// requestTimeout leaves room for the longest poll.
	requestTimeout = maxWait + 25*time.Second
)

var (
	accountID = regexp.MustCompile(`^\d{12}$`)
	awsHost   = regexp.MustCompile(`(?i)\.(amazonaws\.com(\.cn)?|api\.aws)$`)
)

type options struct {
	Region            string       `yaml:"region"`
	Profile           string       `yaml:"profile"`
	AccessKeyID       string       `yaml:"access_key_id"`
	SecretAccessKey   string       `yaml:"secret_access_key"`
	SessionToken      string       `yaml:"session_token"`
	RoleARN           string       `yaml:"role_arn"`
	ExternalID        string       `yaml:"external_id"`
	Account           string       `yaml:"account"`
	VisibilityTimeout string       `yaml:"visibility_timeout"`
	TLS               *drivers.TLS `yaml:"tls"`
}

func open(c drivers.Config) (drivers.Broker, error) {
	var settings options
	if err := c.DecodeOptions(&settings); err != nil {
		return nil, err
	}
	if err := checkEndpoint(c.URL); err != nil {
		return nil, err
	}
	lock, err := time.ParseDuration(cmp.Or(settings.VisibilityTimeout, defaultLock.String()))
	if err != nil || lock < time.Second || lock > maxLock || lock%time.Second != 0 {
		return nil, errors.New("visibility_timeout: expected whole seconds from 1s to 12h, such as 90s")
	}
	b := &broker{lock: lock}
	if settings.Account != "" {
		b.account = &settings.Account
		if !accountID.MatchString(settings.Account) {
			return nil, errors.New("account: expected an AWS account id of 12 digits")
		}
	}
	tlsConfig, err := c.LoadTLS(settings.TLS)
	if err != nil {
		return nil, err
	}
	loaded, err := settings.load()
	if err != nil {
		return nil, err
	}

	// The loader has added any AWS_CA_BUNDLE to the client that load gave it.
	b.transport = loaded.HTTPClient.(*awshttp.BuildableClient).GetTransport()
	b.transport.TLSClientConfig = cmp.Or(tlsConfig, b.transport.TLSClientConfig)
	b.transport.MaxIdleConnsPerHost = 4 * maxRequests
	loaded.HTTPClient = &http.Client{
		Transport: b.transport, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if isEmulator(c.URL) {
		loaded.BaseEndpoint = &c.URL
	}
	loaded.Credentials, err = settings.credentials(loaded)
	if err != nil {
		return nil, err
	}
	b.services = loaded.Copy()
	b.services.RetryMaxAttempts = 1
	b.client = sqs.NewFromConfig(loaded, func(o *sqs.Options) {
		// A repeat that the SDK made by itself would be a duplicate that nobody knows of.
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		if c.URL != "" {
			o.BaseEndpoint = &c.URL
		}
	})
	return b, nil
}

// isEmulator says that an endpoint is not AWS's own. It then stands in for every service.
func isEmulator(address string) bool {
	endpoint, err := url.Parse(address)
	return address != "" && err == nil && !awsHost.MatchString(endpoint.Hostname())
}

func checkEndpoint(address string) error {
	if address == "" {
		return nil
	}
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" || endpoint.User != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return errors.New("url: expected an http:// or https:// endpoint without credentials, or nothing for the region's own")
	}
	return nil
}

// load reads the environment and the shared files. Credentials are fetched later.
func (o options) load() (aws.Config, error) {
	sources := []func(*config.LoadOptions) error{
		config.WithRegion(o.Region), config.WithSharedConfigProfile(o.Profile),
		config.WithHTTPClient(awshttp.NewBuildableClient()), config.WithLogger(logging.Nop{}),
		// The mode "auto" would ask the instance metadata service now.
		config.WithDefaultsMode(aws.DefaultsModeLegacy),
	}
	if o.AccessKeyID+o.SecretAccessKey+o.SessionToken != "" {
		if o.AccessKeyID == "" || o.SecretAccessKey == "" {
			return aws.Config{}, errors.New("access_key_id and secret_access_key: give both, or neither to use the standard credential chain")
		}
		sources = append(sources, config.WithCredentialsProvider(
			credentials.NewStaticCredentialsProvider(o.AccessKeyID, o.SecretAccessKey, o.SessionToken)))
	}
	loaded, err := config.LoadDefaultConfig(context.Background(), sources...)
	if err != nil {
		return loaded, fmt.Errorf("load the AWS configuration: %w", err)
	}
	if loaded.Region == "" {
		return loaded, errors.New("region: give one, such as eu-west-1, here or in AWS_REGION")
	}
	return loaded, nil
}
