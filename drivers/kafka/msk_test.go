package kafka_test

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

// mskSignature signs MSK's connect request with the AWS SDK, which the driver's client does not use.
func mskSignature(ctx context.Context, signed map[string]string, credentials aws.Credentials) (string, error) {
	at, err := time.Parse("20060102T150405Z", signed["x-amz-date"])
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "kafka://"+signed["host"]+"/?Action=kafka-cluster%3AConnect&X-Amz-Expires=900", nil)
	if err != nil {
		return "", err
	}
	emptyBody := sha256.Sum256(nil)
	presigned, _, err := v4.NewSigner().PresignHTTP(ctx, credentials, request, hex.EncodeToString(emptyBody[:]), "kafka-cluster", "eu-west-1", at)
	if err != nil {
		return "", err
	}
	parsed, err := url.Parse(presigned)
	if err != nil {
		return "", err
	}
	return parsed.Query().Get("X-Amz-Signature"), nil
}

// newMSK starts a fake that lets in only those who sign with these credentials.
func newMSK(t *testing.T, pki testbed.PKI, credentials aws.Credentials) string {
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"), kfake.TLS(pki.Server))
	t.Cleanup(cluster.Close)
	cluster.ControlKey(kmsg.SASLHandshake.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		assert.Equal(t, "AWS_MSK_IAM", r.(*kmsg.SASLHandshakeRequest).Mechanism)
		return r.ResponseKind(), nil, true
	})
	cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		var signed map[string]string
		assert.NoError(t, json.Unmarshal(r.(*kmsg.SASLAuthenticateRequest).SASLAuthBytes, &signed))
		want, err := mskSignature(t.Context(), signed, credentials)
		assert.NoError(t, err)
		response := r.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		response.SASLAuthBytes = []byte(`{"version": "2020_10_22"}`)
		if signed["x-amz-signature"] != want {
			response.ErrorCode = kerr.SaslAuthenticationFailed.Code
		}
		return response, nil, true
	})
	return cluster.ListenAddrs()[0]
}

func TestMSKSignsInWithAWSCredentials(t *testing.T) {
	own := aws.Credentials{AccessKeyID: "own", SecretAccessKey: "own-secret"}
	role := aws.Credentials{AccessKeyID: "role", SecretAccessKey: "role-secret", SessionToken: "session"}
	const roleARN = "arn:aws:iam::123456789012:role/gateway"
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, roleARN, r.FormValue("RoleArn"))
		_, _ = fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%s</AccessKeyId>
			<SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>
			</Credentials></AssumeRoleResult></AssumeRoleResponse>`, role.AccessKeyID, role.SecretAccessKey, role.SessionToken)
	}))
	t.Cleanup(sts.Close)
	absent := filepath.Join(t.TempDir(), "absent")
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": own.AccessKeyID, "AWS_SECRET_ACCESS_KEY": own.SecretAccessKey, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_REGION": "eu-west-1", "AWS_ENDPOINT_URL_STS": sts.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent,
	} {
		t.Setenv(name, value)
	}
	pki := testbed.Certificates(t)
	publish := func(accepted aws.Credentials, roleARN string) error {
		broker := openBroker(t, keys{"url": newMSK(t, pki, accepted), "tls": keys{"ca": pki.CA}, "sasl": keys{"mechanism": "aws-msk-iam", "role_arn": roleARN}})
		return broker.Publish(t.Context(), "orders", []drivers.Outgoing{{Message: text("a")}})[0].Err
	}
	assert.NoError(t, publish(own, ""))
	assert.NoError(t, publish(role, roleARN))
	assert.ErrorIs(t, publish(role, ""), kerr.SaslAuthenticationFailed)
}
