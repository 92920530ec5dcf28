package console_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// annsToken is ann's.
const annsToken = "admin-0123456789abcdef"

// startWithTwoRoutes runs a gateway that needs a token, with the routes orders and payments.
// It also returns the token of bob, who operates payments and can only view orders.
func startWithTwoRoutes(t *testing.T) (gateway *gatewaybed.Gateway, bobsToken string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	provider := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.ES256}}, Algorithms: []string{oidc.ES256}}
	issuer := httptest.NewServer(provider)
	t.Cleanup(issuer.Close)
	provider.SetIssuer(issuer.URL)
	bobsToken = oidctest.SignIDToken(key, "key", oidc.ES256,
		fmt.Sprintf(`{"iss": %q, "aud": "dlq", "sub": "bob", "exp": %d}`, issuer.URL, time.Now().Add(time.Hour).Unix()))

	server := natsbed.New(t)
	source := func() string { return routebed.WorkQueue(t, server, time.Minute).Route().Source }
	return gatewaybed.Start(t, gatewaybed.Options{Token: annsToken, Config: fmt.Sprintf(`
brokers: {main: {driver: nats, url: %q}}
defaults: {broker: main}
routes:
  orders: {source: %s, owner: %s}
  payments: {source: %s}
auth:
  tokens:
    - {name: ann, token: %s, role: admin}
  oidc:
    issuer: %s
    audience: dlq
    grants:
      - {claim: sub, value: bob, role: operator, routes: [payments]}
      - {claim: sub, value: bob, role: viewer}
`, server.URL(), source(), strings.Repeat("platform-reliability-", 6)+"team@example.com", source(), annsToken, issuer.URL)}), bobsToken
}

// reportOn makes a dead letter on a route and returns its id.
func reportOn(t *testing.T, gateway *gatewaybed.Gateway, route string) string {
	t.Helper()
	response, err := gateway.Messages.ReportFailure(t.Context(),
		&dlqv1.ReportFailureRequest{Route: route, Reason: dlqv1.Reason_REASON_REJECTED, Message: routebed.Text("m", "{}")})
	require.NoError(t, err)
	return response.GetVerdict().GetLetterId()
}
