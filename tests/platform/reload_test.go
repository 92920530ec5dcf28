package platform_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestReloadAppliesGoodFileAndKeepsItThroughBadOnes(t *testing.T) {
	t.Parallel()
	const root = "auth: {tokens: [{name: root, token: root-token, role: admin}, {name: guest, token: first-token, role: viewer}]}\n"
	s := newBroker(t).start(t, gatewaybed.Options{Config: root + "routes: {orders: {source: @orders, owner: sales}}", Token: "root-token"})
	routesAs := func(client *gatewaybed.Client) int {
		status, _ := client.REST(http.MethodGet, "/v1/routes", "")
		return status
	}
	first, second := s.As("first-token"), s.As("second-token")
	s.AwaitHealth(t, "orders", healthy)

	good := strings.Replace(root, "first", "second", 1) + "routes:\n  orders: {source: @orders, owner: billing}\n  search: {source: @search}\n"
	s.reload(good)
	gatewaybed.Await(t, "the new token and owner", func() bool {
		return routesAs(second) == http.StatusOK && s.Route(t, "orders").GetOwner() == "billing"
	}, func(applied bool) bool { return applied })
	require.Equal(t, http.StatusUnauthorized, routesAs(first))
	s.AwaitHealth(t, "search", healthy)

	for problem, bad := range map[string]string{
		"dlq.yaml:5: routes.orders.onwer": root + "routes:\n  orders: {source: @orders, onwer: nobody}",
		"absent.json":                     root + "routes:\n  orders: {source: @orders, schema: {json: absent.json}}",
	} {
		s.reload(bad)
		s.awaitOutput(problem)
		require.Equal(t, "billing", s.Route(t, "orders").GetOwner(), problem)
		require.Equal(t, []int{http.StatusUnauthorized, http.StatusOK}, []int{routesAs(first), routesAs(second)}, problem)
	}
	for _, route := range []string{"orders", "search"} {
		s.exhaust(route, "{}")
		s.AwaitCounts(t, route, &dlqv1.Counts{Received: 1, Dead: 1})
	}
}
