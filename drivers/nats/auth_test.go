package nats_test

import (
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	natsdriver "github.com/dlq-gateway/dlq/drivers/nats"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const secret = "s3cret"

type settings = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "credentials")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// operatorMode makes a server trust a new operator, and returns a user's creds file.
func operatorMode(t *testing.T) (configure func(*server.Options), creds string) {
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	resolver := &server.MemAccResolver{}
	for _, key := range []nkeys.KeyPair{system, account} {
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		if key == account {
			claims.Limits.DiskStorage = jwt.NoLimit
		}
		require.NoError(t, resolver.Store(claims.Subject, must(claims.Encode(operator))))
	}
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	return func(o *server.Options) {
		o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{must(operator.PublicKey())}, resolver, must(system.PublicKey())
	}, writeFile(t, must(jwt.FormatUserConfig(token, must(user.Seed()))))
}

func TestCredentialsAndTLS(t *testing.T) {
	user, stranger, pki := must(nkeys.CreateUser()), must(nkeys.CreateUser()), testbed.Certificates(t)
	trustOperator, creds := operatorMode(t)
	_, otherCreds := operatorMode(t)
	mutualTLS := func(o *server.Options) {
		o.TLSConfig, o.TLSTimeout = pki.Server.Clone(), patience.Seconds()
		o.TLSConfig.ClientAuth = tls.RequireAndVerifyClientCert
	}
	clientTLS := settings{"tls": settings{"ca": pki.CA, "cert": pki.ClientCert, "key": pki.ClientKey}}
	for name, c := range map[string]struct {
		configure    func(*server.Options)
		right, wrong settings
	}{
		"password": {
			func(o *server.Options) { o.Username, o.Password = "dlq", secret },
			settings{"user": "dlq", "password": secret}, settings{"user": "dlq", "password": secret + "x"},
		},
		"token": {func(o *server.Options) { o.Authorization = secret }, settings{"token": secret}, settings{"token": secret + "x"}},
		"nkey": {
			func(o *server.Options) { o.Nkeys = []*server.NkeyUser{{Nkey: must(user.PublicKey())}} },
			settings{"nkey_file": writeFile(t, append(must(user.Seed()), "\r\n"...))}, settings{"nkey_file": writeFile(t, must(stranger.Seed()))},
		},
		"creds":              {trustOperator, settings{"creds_file": creds}, settings{"creds_file": otherCreds}},
		"client certificate": {mutualTLS, clientTLS, settings{"tls": settings{"ca": pki.CA}}},
		"server certificate": {
			mutualTLS, clientTLS, settings{"tls": settings{"ca": testbed.Certificates(t).CA, "cert": pki.ClientCert, "key": pki.ClientKey}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := &server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, AuthTimeout: patience.Seconds()}
			c.configure(options)
			srv := must(server.NewServer(options))
			srv.Start()
			t.Cleanup(srv.Shutdown)
			require.True(t, srv.ReadyForConnections(patience))
			c.right["url"], c.wrong["url"] = srv.Addr().String(), srv.Addr().String()

			_, err := open(t, c.right).Discover(t.Context())
			require.NoError(t, err)
			_, err = open(t, c.wrong).Discover(t.Context())
			require.ErrorContains(t, err, "connect to NATS")
			assert.NotContains(t, err.Error(), secret)
		})
	}
}

func TestBadSettings(t *testing.T) {
	const url = "nats://127.0.0.1:4222"
	for _, c := range []struct {
		settings settings
		err      string
	}{
		{settings{}, "url must"},
		{settings{"url": "amqp://127.0.0.1"}, "url must"},
		{settings{"url": url + ",nats://dlq:" + secret + "%zz@127.0.0.1"}, "url must"},
		{settings{"url": url, "password": secret}, "password needs user"},
		{settings{"url": url, "user": "dlq", "token": secret}, "only one of"},
		{settings{"url": url, "creds_file": "absent.creds"}, "creds_file"},
		{settings{"url": url, "nkey_file": writeFile(t, []byte(secret))}, "nkey_file"},
		{settings{"url": url, "domain": "a.b"}, "domain"},
		{settings{"url": url, "ack_wait": "1ms"}, "ack_wait"},
	} {
		_, err := natsdriver.Driver().Open(drivertest.Config(t, c.settings))
		require.ErrorContains(t, err, c.err)
		assert.NotContains(t, err.Error(), secret)
	}
}

// restricted opens the driver as a user who may publish only to some subjects.
func restricted(t *testing.T, publish ...string) (*natsbed.Queue, drivers.Broker) {
	bed := natsbed.New(t, func(o *server.Options) {
		o.NoAuthUser = "admin"
		o.Users = []*server.User{{Username: "admin"}, {Username: "dlq", Password: secret, Permissions: &server.Permissions{
			Publish: &server.SubjectPermission{Allow: publish}, Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}},
		}}}
	})
	q := bed.NewSource(t, stream(func(c *jetstream.StreamConfig) {
		c.Name, c.Subjects, c.Retention = "ORDERS", []string{"orders.>"}, jetstream.WorkQueuePolicy
	}))
	q.Subject = "orders.created"
	return q, open(t, settings{"url": strings.Replace(bed.URL(), "//", fmt.Sprintf("//dlq:%s@", secret), 1)})
}

func TestDocumentedPermissionsSuffice(t *testing.T) {
	page := string(must(os.ReadFile(filepath.Join(testbed.Root(t), "docs", "brokers", "nats.md"))))
	_, block, _ := strings.Cut(page, "publish: [")
	block, _, _ = strings.Cut(block, "]")
	var subjects []string
	for _, quoted := range regexp.MustCompile(`"([^"]+)"`).FindAllStringSubmatch(block, -1) {
		subjects = append(subjects, quoted[1])
	}
	require.NotEmpty(t, subjects)
	q, broker := restricted(t, subjects...)

	receiver := drain(t, broker, q.Route())
	require.NoError(t, publish(t, broker, q.Subject, message("order")).Err)
	q.Fail(t, 1)
	require.NoError(t, receiver.Ack(t.Context(), receive(t, receiver, 1)))
	assert.Zero(t, stored(t, q))
	assert.Equal(t, []string{"DANGER terminate-drops-payload"}, check(t, broker, q.Route()))
	assert.Equal(t, []drivers.Route{{Source: "ORDERS/billing"}}, must(broker.Discover(t.Context())))
}

func TestMissingPermissionsAreNamed(t *testing.T) {
	q, broker := restricted(t, "orders.created")
	assert.Equal(t, []string{"UNKNOWN settings-unreadable"}, check(t, broker, q.Route()))
	_, err := broker.Drain(t.Context(), q.Route())
	assert.ErrorContains(t, err, "may not publish to $JS.API.STREAM.NAMES")
	assert.Equal(t, drivers.Destination{MaxBytes: 1 << 20, FansOut: true}, must(broker.Destination(t.Context(), q.Subject)))

	assert.Equal(t, drivers.Confirmed, publish(t, broker, q.Subject, message("order")).Status)
	refused := publish(t, broker, "orders.cancelled", message("order"))
	assert.Equal(t, drivers.Rejected, refused.Status)
	assert.ErrorContains(t, refused.Err, "may not publish to orders.cancelled")
}
