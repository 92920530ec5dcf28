package kafka_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/kafka"
)

type keys = map[string]any

func TestBadSettings(t *testing.T) {
	const seed = "127.0.0.1:1"
	for want, settings := range map[string]keys{
		"at least one":         {"url": " , "},
		"under sasl":           {"url": "user:hunter2@" + seed},
		"broker 2":             {"url": seed + ",SASL_SSL://hunter2:9092"},
		"sasl.mechanism":       {"url": seed, "sasl": keys{"mechanism": "gssapi", "username": "u", "password": "hunter2"}},
		"username":             {"url": seed, "sasl": keys{"mechanism": "plain", "password": "hunter2"}},
		"session_timeout":      {"url": seed, "session_timeout": "5s"},
		"needs TLS":            {"url": seed, "sasl": keys{"mechanism": "aws-msk-iam"}},
		"takes no username":    {"url": seed, "sasl": keys{"mechanism": "oauthbearer", "password": "hunter2"}},
		"only for oauthbearer": {"url": seed, "sasl": keys{"mechanism": "plain", "username": "u", "password": "p", "client_secret": "hunter2"}},
		"either token_file":    {"url": seed, "sasl": keys{"mechanism": "oauthbearer", "client_id": "c", "client_secret": "hunter2"}},
		"without credentials":  {"url": seed, "sasl": keys{"mechanism": "oauthbearer", "client_id": "c", "client_secret": "s", "token_url": "https://c:hunter2@127.0.0.1/"}},
		"group_prefix":         {"url": seed, "group_prefix": ""},
	} {
		_, err := kafka.Driver().Open(drivertest.Config(t, settings))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
