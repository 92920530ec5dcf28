package kafka

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	awssdk "github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/aws"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/dlq-gateway/dlq/drivers"
)

// credentialTimeout bounds a call for a token or for AWS credentials.
const credentialTimeout = 10 * time.Second

type saslSettings struct {
	Mechanism string `yaml:"mechanism"`
	Username  string `yaml:"username"`
	Password  string `yaml:"password"`
	// OAuth is for oauthbearer.
	OAuth oauthSettings `yaml:",inline"`
	// RoleARN is a role that aws-msk-iam assumes.
	RoleARN string `yaml:"role_arn"`
}

func (s saslSettings) mechanism(config drivers.Config, hasTLS bool) (sasl.Mechanism, error) {
	name := strings.ToLower(s.Mechanism)
	usesPassword := name == "plain" || name == "scram-sha-256" || name == "scram-sha-512"
	switch {
	case !usesPassword && name != "oauthbearer" && name != "aws-msk-iam":
		return nil, errors.New("sasl.mechanism must be plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam")
	case usesPassword && (s.Username == "" || s.Password == ""):
		return nil, errors.New("sasl needs a username and a password")
	case !usesPassword && s.Username+s.Password != "":
		return nil, fmt.Errorf("sasl: %s takes no username or password", name)
	case name != "oauthbearer" && !reflect.ValueOf(s.OAuth).IsZero():
		return nil, errors.New("sasl: the token and client keys are only for oauthbearer")
	case name != "aws-msk-iam" && s.RoleARN != "":
		return nil, errors.New("sasl: role_arn is only for aws-msk-iam")
	case name == "aws-msk-iam" && !hasTLS:
		return nil, errors.New("sasl: aws-msk-iam needs TLS, so add tls: {}")
	}
	switch name {
	case "plain":
		return plain.Auth{User: s.Username, Pass: s.Password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: s.Username, Pass: s.Password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: s.Username, Pass: s.Password}.AsSha512Mechanism(), nil
	case "oauthbearer":
		return s.OAuth.mechanism(config)
	}
	return mskIAM(s.RoleARN)
}

// mskIAM signs in with the AWS SDK's usual credentials. The SDK renews them.
func mskIAM(roleARN string) (sasl.Mechanism, error) {
	ctx, cancel := context.WithTimeout(context.Background(), credentialTimeout)
	defer cancel()
	config, err := awsconfig.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("sasl: load the AWS settings: %w", err)
	}
	provider := config.Credentials
	if roleARN != "" {
		if config.Region == "" {
			return nil, errors.New("sasl: role_arn needs a region, so set AWS_REGION")
		}
		provider = awssdk.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(config), roleARN,
			func(o *stscreds.AssumeRoleOptions) { o.RoleSessionName = "dlq-gateway" }))
	}
	return aws.ManagedStreamingIAM(func(ctx context.Context) (aws.Auth, error) {
		ctx, cancel := context.WithTimeout(ctx, credentialTimeout)
		defer cancel()
		c, err := provider.Retrieve(ctx)
		if err != nil {
			return aws.Auth{}, fmt.Errorf("get AWS credentials: %w", err)
		}
		return aws.Auth{AccessKey: c.AccessKeyID, SecretKey: c.SecretAccessKey, SessionToken: c.SessionToken, UserAgent: "dlq-gateway"}, nil
	}), nil
}
