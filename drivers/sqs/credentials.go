package sqs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// roleSession is the name under which the gateway appears in CloudTrail.
const roleSession = "dlq-gateway"

// credentials returns the provider for every request. It does no I/O.
func (o options) credentials(base aws.Config) (aws.CredentialsProvider, error) {
	if o.RoleARN == "" {
		if o.ExternalID != "" {
			return nil, errors.New("external_id: it needs role_arn")
		}
		return isolatedCredentials{base.Credentials}, nil
	}
	role, err := arn.Parse(o.RoleARN)
	if err != nil || role.Service != "iam" || !strings.HasPrefix(role.Resource, "role/") {
		return nil, errors.New("role_arn: expected a role's ARN, such as arn:aws:iam::123456789012:role/dlq")
	}
	assumed := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(base), o.RoleARN, func(request *stscreds.AssumeRoleOptions) {
		request.RoleSessionName = roleSession
		if o.ExternalID != "" {
			request.ExternalID = &o.ExternalID
		}
	})
	return isolatedCredentials{aws.NewCredentialsCache(assumed, func(cache *aws.CredentialsCacheOptions) {
		cache.ExpiryWindow = 2 * requestTimeout
	})}, nil
}

// isolatedCredentials keeps a request for credentials from being mistaken for the
// request to SQS that needs them. It hides that request's trace and its error code.
type isolatedCredentials struct{ aws.CredentialsProvider }

func (c isolatedCredentials) Retrieve(ctx context.Context) (aws.Credentials, error) {
	clean, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	found, err := c.CredentialsProvider.Retrieve(clean)
	if err != nil {
		return found, fmt.Errorf("no AWS credentials: %s", err.Error())
	}
	return found, nil
}
