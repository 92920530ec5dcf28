package sqs_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	"github.com/dlq-gateway/dlq/drivers/sqs"
)

func TestCredentialsFromTheEnvironment(t *testing.T) {
	t.Setenv("AWS_REGION", "eu-west-1")
	t.Setenv("AWS_ACCESS_KEY_ID", "from-env")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	requests := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r.Header.Get("Authorization") + string(body)
		status, answer := refusal(http.StatusBadRequest, "QueueDoesNotExist")
		http.Error(w, string(answer), status)
	}))
	defer server.Close()
	broker, err := sqs.Driver().Open(drivertest.Config(t, map[string]any{"url": server.URL, "account": "012345678901"}))
	require.NoError(t, err)
	defer broker.Close()
	_, err = broker.Destination(t.Context(), "q")
	require.ErrorIs(t, err, drivers.ErrNotFound)
	assert.Regexp(t, `Credential=from-env/\d+/eu-west-1/sqs/.*"QueueOwnerAWSAccountId":"012345678901"`, <-requests)
}

func loopbackSettings() map[string]any {
	return map[string]any{"url": "http://127.0.0.1:1", "region": "us-east-1", "access_key_id": "test", "secret_access_key": "s3cret"}
}

func TestOpenRefusesBadSettings(t *testing.T) {
	for key, values := range map[string][]string{
		"url": {"127.0.0.1:1", "http://user:s3cret@127.0.0.1:1"}, "region": {""}, "access_key_id": {""}, "account": {"123"},
		"role_arn": {"dlq", "arn:aws:iam::123456789012:user/dlq"}, "external_id": {"alone"},
		"visibility_timeout": {"30", "0s", "1500ms", "13h"},
	} {
		for _, value := range values {
			settings := loopbackSettings()
			settings[key] = value
			_, err := sqs.Driver().Open(drivertest.Config(t, settings))
			require.ErrorContains(t, err, key, value)
			assert.NotContains(t, err.Error(), "s3cret")
		}
	}
}

func TestRouteSpelling(t *testing.T) {
	broker, err := sqs.Driver().Open(drivertest.Config(t, loopbackSettings()))
	require.NoError(t, err)
	defer broker.Close()
	for want, route := range map[string]drivers.Route{
		"source: expected a queue name":             {},
		`source: give the queue's name alone, "q"`:  {Source: "arn:aws:sqs:us-east-1:123456789012:q"},
		`dead_letters: give the queue's name alone`: {Source: "q", DeadLetters: "http://127.0.0.1:1/123456789012/d"},
		"replay_to: expected":                       {Source: "q", ReplayTo: "a b"},
		"the source itself":                         {Source: "q", DeadLetters: "q"},
		"be captured again":                         {Source: "q", DeadLetters: "d", ReplayTo: "d"},
	} {
		_, err := broker.DeadLetterQueue(route)
		assert.ErrorContains(t, err, want)
	}
	name, err := broker.DeadLetterQueue(drivers.Route{Source: "arn:aws:lambda:us-east-1:123456789012:function:f", DeadLetters: "d"})
	require.NoError(t, err)
	assert.Equal(t, "d", name)
}
