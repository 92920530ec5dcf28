package kafka_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/kafka"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

type keys = map[string]any

func TestBadSettings(t *testing.T) {
	const seed = "127.0.0.1:1"
	for want, settings := range map[string]keys{
		"at least one":    {"url": " , "},
		"under sasl":      {"url": "user:hunter2@" + seed},
		"broker 2":        {"url": seed + ",SASL_SSL://hunter2:9092"},
		"sasl.mechanism":  {"url": seed, "sasl": keys{"mechanism": "gssapi", "username": "u", "password": "hunter2"}},
		"username":        {"url": seed, "sasl": keys{"mechanism": "plain", "password": "hunter2"}},
		"session_timeout": {"url": seed, "session_timeout": "10ms"},
		"group_prefix":    {"url": seed, "group_prefix": ""},
	} {
		_, err := kafka.Driver().Open(drivertest.Config(t, settings))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestSASLOverTLS(t *testing.T) {
	t.Parallel()
	pki := testbed.Certificates(t)
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			var allowed []kfake.ACL
			for _, operation := range []kmsg.ACLOperation{kmsg.ACLOperationWrite, kmsg.ACLOperationDescribeConfigs} {
				allowed = append(allowed, kfake.ACL{
					Resource: kmsg.ACLResourceTypeTopic, Name: "orders", Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: operation, Allow: true,
				})
			}
			cluster := kfake.MustCluster(kfake.NumBrokers(2), kfake.SeedTopics(1, "orders"), kfake.TLS(pki.Server),
				kfake.EnableSASL(), kfake.EnableACLs(), kfake.User(mechanism, "gateway", "hunter2", allowed...))
			t.Cleanup(cluster.Close)
			open := func(password string) drivers.Broker {
				broker, err := kafka.Driver().Open(drivertest.Config(t, keys{
					"url": strings.Join(cluster.ListenAddrs(), ", "), "tls": keys{"ca": pki.CA},
					"sasl": keys{"mechanism": mechanism, "username": "gateway", "password": password},
				}))
				require.NoError(t, err)
				t.Cleanup(func() { _ = broker.Close() })
				return broker
			}
			message := []drivers.Outgoing{{Message: text("a")}}
			broker := open("hunter2")
			require.NoError(t, broker.Publish(t.Context(), "orders", message)[0].Err)
			destination, err := broker.Destination(t.Context(), "orders")
			require.NoError(t, err)
			assert.True(t, destination.FansOut, "this user cannot see the groups")

			refused := open("hunter3").Publish(t.Context(), "orders", message)[0]
			require.Equal(t, drivers.Retryable, refused.Status)
			assert.NotContains(t, refused.Err.Error(), "hunter")
		})
	}
}
