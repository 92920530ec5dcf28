package kafka_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

// secured adds a SASL_SSL listener and ACLs. Other listeners' clients may do anything.
// OAUTHBEARER uses the broker's validator for unsigned tokens.
func secured(t *testing.T, pki testbed.PKI) kafkabed.Options {
	var keyAndCert []byte
	for _, path := range []string{pki.ServerKey, pki.ServerCert} {
		pem, err := os.ReadFile(path)
		require.NoError(t, err)
		keyAndCert = append(keyAndCert, pem...)
	}
	keystore := filepath.Join(t.TempDir(), "server.pem")
	require.NoError(t, os.WriteFile(keystore, keyAndCert, 0o600))
	const listener, module = "listener.name.secure.", "org.apache.kafka.common.security."
	return kafkabed.Options{SecureProtocol: "SASL_SSL", Properties: map[string]string{
		"authorizer.class.name":                     "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users":                               "User:ANONYMOUS;User:admin",
		listener + "ssl.keystore.type":              "PEM",
		listener + "ssl.keystore.location":          keystore,
		listener + "sasl.enabled.mechanisms":        "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		listener + "plain.sasl.jaas.config":         module + `plain.PlainLoginModule required user_admin="hunter2" user_limited="hunter2";`,
		listener + "scram-sha-256.sasl.jaas.config": module + "scram.ScramLoginModule required;",
		listener + "scram-sha-512.sasl.jaas.config": module + "scram.ScramLoginModule required;",
		listener + "oauthbearer.sasl.jaas.config":   module + `oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
	}}
}

func unsignedToken(expires time.Time) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"admin","exp":%d}`, expires.Unix())) + "."
}

func (f *fixture) requireRoundTrip() {
	f.Helper()
	require.NoError(f, f.broker.Publish(f.ctx, f.topic, []drivers.Outgoing{{Message: text("a")}})[0].Err)
	assert.Equal(f, []string{"a"}, bodies(f.receive(f.open(f.broker.Consume), 1)))
}

func (f *fixture) requireRefusedSignIn() {
	f.Helper()
	refused := f.broker.Publish(f.ctx, f.topic, []drivers.Outgoing{{Message: text("a")}})[0]
	require.Equal(f, drivers.Retryable, refused.Status)
	assert.NotContains(f, refused.Err.Error(), "hunter")
}

func testSecurity(t *testing.T, bed *kafkabed.Bed, pki testbed.PKI) {
	signIn := func(t *testing.T, sasl keys) *fixture {
		return newFixture(t, bed, keys{"url": bed.Nodes[0].SecureAddr, "tls": keys{"ca": pki.CA}, "sasl": sasl})
	}
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		altered, err := bed.Admin.AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{{User: "admin", Mechanism: mechanism, Iterations: 4096, Password: "hunter2"}})
		require.NoError(t, errors.Join(err, altered.Error()))
	}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			signIn(t, keys{"mechanism": mechanism, "username": "admin", "password": "hunter2"}).requireRoundTrip()
			signIn(t, keys{"mechanism": mechanism, "username": "admin", "password": "hunter3"}).requireRefusedSignIn()
		})
	}

	t.Run("OAuthClientCredentials", func(t *testing.T) {
		var issued atomic.Int64
		issuer := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			id, secret, _ := r.BasicAuth()
			if id != "gateway" || secret != "hunter2" || r.FormValue("scope") != "kafka" {
				w.WriteHeader(http.StatusUnauthorized)
				_, _ = fmt.Fprintf(w, `{"error": "invalid_client", "error_description": "wrong secret %s"}`, secret+r.FormValue("client_secret"))
				return
			}
			issued.Add(1)
			_, _ = fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, unsignedToken(time.Now().Add(time.Hour)))
		}))
		issuer.TLS = pki.Server
		issuer.StartTLS()
		t.Cleanup(issuer.Close)
		settings := keys{
			"mechanism": "oauthbearer", "token_url": issuer.URL, "token_tls": keys{"ca": pki.CA}, "client_id": "gateway", "client_secret": "hunter2",
			"scopes": []string{"kafka"}, "extensions": keys{"logicalCluster": "lkc-1"},
		}
		signIn(t, settings).requireRoundTrip()
		assert.EqualValues(t, 1, issued.Load(), "the connections share a token")
		settings["client_secret"] = "hunter3"
		signIn(t, settings).requireRefusedSignIn()
	})

	t.Run("OAuthTokenFileIsReadAgain", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "token")
		require.NoError(t, os.WriteFile(path, []byte(unsignedToken(time.Now().Add(-time.Hour))), 0o600))
		f := signIn(t, keys{"mechanism": "oauthbearer", "token_file": path})
		f.requireRefusedSignIn()
		require.NoError(t, os.WriteFile(path, []byte(unsignedToken(time.Now().Add(time.Hour))+"\n"), 0o600))
		f.requireRoundTrip()
	})

	t.Run("DocumentedPermissionsAreEnough", func(t *testing.T) {
		documentedPermissionsAreEnough(signIn(t, keys{"mechanism": "plain", "username": "limited", "password": "hunter2"}))
	})
}

func documentedPermissionsAreEnough(f *fixture) {
	allow := func(acls *kadm.ACLBuilder, operation kadm.ACLOperation) {
		created, err := f.bed.Admin.CreateACLs(f.ctx, acls.Allow("User:limited").ResourcePatternType(kadm.ACLPatternLiteral).Operations(operation))
		require.NoError(f, err)
		for _, result := range created {
			require.NoError(f, result.Err)
		}
	}
	allow(kadm.NewACLs().Topics(f.route.DeadLetters).Groups("dlq-gateway."+f.route.DeadLetters), kadm.OpRead)
	allow(kadm.NewACLs().Topics(f.topic), kadm.OpDescribe)
	f.eventually("the last ACL", func() bool {
		_, err := f.broker.Source(f.ctx, f.route)
		return err == nil
	})
	f.write(f.route.DeadLetters, "a")
	assert.EqualValues(f, 1, f.backlog())
	receiver := f.open(f.broker.Drain)
	got := f.receive(receiver, 1)
	require.NoError(f, receiver.Ack(f.ctx, got))
	assert.Equal(f, []string{"UNKNOWN settings-unreadable", "UNKNOWN settings-unreadable", "UNKNOWN groups-unreadable"}, f.findings(f.route))
	assert.Equal(f, []drivers.Status{drivers.Rejected}, f.publish(f.topic, got[0].Message), "it may not write yet")

	allow(kadm.NewACLs().Topics(f.topic), kadm.OpWrite)
	f.eventually("a replay", func() bool { return slices.Equal(confirmed, f.publish(f.topic, got[0].Message)) })
	assert.EqualValues(f, 1, f.bed.End(f, f.topic))
}
