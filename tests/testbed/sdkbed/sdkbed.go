// Package sdkbed runs a gateway for the tests of the SDKs, with one policy for all
// of them: orders need an order_id, and a failure gets two inline retries and is then dead.
package sdkbed

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/limits"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// Token is the bearer token of an admin.
const Token = "the-token-of-the-sdk-tests"

// Route is one route of a running gateway.
type Route struct {
	Name    string
	Gateway *gatewaybed.Gateway
	// Link leads to the gateway's gRPC API, and belongs to this route's test alone.
	Link *testbed.Proxy
}

// NATS starts a server that takes the largest messages that the gateway does.
func NATS(t testing.TB) *natsbed.Bed {
	t.Helper()
	return natsbed.New(t, func(options *server.Options) { options.MaxPayload = 2 * limits.MessageBytes })
}

// Start runs a gateway with a route for each source, and waits until all are healthy.
func Start(t testing.TB, broker drivertest.Harness, sources ...drivers.Route) []Route {
	t.Helper()
	type object = map[string]any
	settings, configured := broker.Settings(), object{}
	settings["driver"] = broker.Driver().Name
	for _, source := range sources {
		configured[source.Name] = object{
			"broker": "main", "source": source.Source, "confirms": true, "schema": object{"json": "order.json"},
			"retry": object{"inline": []string{"10ms", "10ms"}, "delayed": []string{}},
		}
	}
	config, err := json.Marshal(object{
		"brokers": object{"main": settings}, "routes": configured,
		"auth": object{"tokens": []object{{"name": "tester", "token": Token, "role": "admin"}}},
	})
	require.NoError(t, err)
	gateway := gatewaybed.Start(t, gatewaybed.Options{
		Config: string(config), Token: Token, Files: map[string]string{"order.json": `{"required": ["order_id"]}`},
	})
	routes := make([]Route, len(sources))
	for i, source := range sources {
		routes[i] = Route{Name: source.Name, Gateway: gateway, Link: testbed.NewProxy(t, gateway.GRPCAddr)}
		Eventually(t, func(c *assert.CollectT) {
			response, err := gateway.Routes.GetRoute(t.Context(), &dlqv1.GetRouteRequest{Route: source.Name})
			require.NoError(c, err)
			assert.Equal(c, dlqv1.HealthState_HEALTH_STATE_OK, response.GetRoute().GetHealth().GetState())
		})
	}
	return routes
}

// StartTLS runs a gateway with no routes that needs TLS and a client certificate.
func StartTLS(t testing.TB) (address string, pki testbed.PKI) {
	t.Helper()
	pki = testbed.Certificates(t)
	config := fmt.Sprintf("listen: {tls: {cert: %q, key: %q, client_ca: %q}}", pki.ServerCert, pki.ServerKey, pki.CA)
	return gatewaybed.Start(t, gatewaybed.Options{Config: config, TLS: pki.Client}).GRPCAddr, pki
}

// Letters returns the route's letters, oldest first, with their bodies and histories.
func (r Route) Letters(t testing.TB) (letters []*dlqv1.Letter) {
	t.Helper()
	listed, err := r.Gateway.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: r.Name})
	require.NoError(t, err)
	for _, letter := range listed.GetLetters() {
		whole, err := r.Gateway.Letters.GetLetter(t.Context(), &dlqv1.GetLetterRequest{Id: letter.GetId()})
		require.NoError(t, err)
		letters = append(letters, whole.GetLetter())
	}
	return letters
}

// Eventually polls until a check passes.
func Eventually(t testing.TB, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, testbed.StartTimeout, 20*time.Millisecond)
}
