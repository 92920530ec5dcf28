// Package sdktest holds what the tests of the Go SDK's packages share.
package sdktest

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/sdk/go/dlq"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
)

// Outages counts the calls that a client logged as failed and meant to repeat.
type Outages struct{ atomic.Int64 }

func (o *Outages) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "the gateway is unavailable") {
		o.Add(1)
	}
	return len(line), nil
}

// Await returns once n more calls have failed.
func (o *Outages) Await(t testing.TB, n int64) {
	t.Helper()
	target := o.Load() + n
	sdkbed.Eventually(t, func(c *assert.CollectT) { assert.GreaterOrEqual(c, o.Load(), target) })
}

// Connect returns a client that reaches the gateway through the route's link.
func Connect(t testing.TB, route sdkbed.Route) (*dlq.Client, *Outages) {
	t.Helper()
	outages := &Outages{}
	client, err := dlq.NewClient(route.Link.Addr(), dlq.Options{Token: sdkbed.Token, Logger: slog.New(slog.NewTextHandler(outages, nil))})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, client.Close()) })
	return client, outages
}

// Go runs a function in the background, and delivers its result.
func Go(run func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- run() }()
	return result
}

// Next waits for a value.
func Next[T any](t testing.TB, values <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-values:
	case <-time.After(testbed.StartTimeout):
		t.Fatal("nothing arrived")
	}
	return value
}
