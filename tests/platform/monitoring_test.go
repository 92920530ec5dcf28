package platform_test

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"go.yaml.in/yaml/v3"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

// scrapeBusyRoute returns the metrics of a route that has been through everything.
func scrapeBusyRoute(t *testing.T) string {
	s := start(t, "routes: {orders: {source: @orders, owner: billing, alerts: {depth: 2, new_group: off, regression: off}}}")
	s.AwaitHealth(t, "orders", healthy)
	s.reject("orders", "purged")
	s.purgeDead("orders")
	s.reject("orders", "sent")
	s.replayed("orders")
	s.exhaust("orders", "dead")
	s.report("orders", &dlqv1.Failure{Message: s.message("orders", "dead"), Reason: rejected, Error: &dlqv1.Error{Type: "Marmalade"}})
	s.awaitAlerts(1)
	must(s.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: "orders"}))(t)
	s.awaitRoute("orders", "a count of the backlog", func(r *dlqv1.Route) bool { return r.Backlog != nil && r.GetBacklog() == 0 })
	status, _ := s.REST(http.MethodPost, "/v1/routes/marmalade/failures", `{"message": {"text": "{}"}}`)
	require.Equal(t, http.StatusNotFound, status)
	status, metrics := s.REST(http.MethodGet, "/metrics", "")
	require.Equal(t, http.StatusOK, status)
	return metrics
}

func TestMetricsDescribeRoutes(t *testing.T) {
	t.Parallel()
	metrics := scrapeBusyRoute(t)
	assert.Subset(t, strings.Split(metrics, "\n"), []string{
		`dlq_store_up 1`,
		`dlq_letters{owner="billing",route="orders",state="dead"} 2`,
		`dlq_letters{owner="billing",route="orders",state="sent"} 1`,
		`dlq_letters{owner="billing",route="orders",state="in_doubt"} 0`,
		`dlq_letters_received_total{owner="billing",route="orders"} 4`,
		`dlq_letters_purged_total{owner="billing",route="orders"} 1`,
		`dlq_stored_bytes{owner="billing",route="orders"} 12`,
		`dlq_route_paused{owner="billing",route="orders"} 1`,
		`dlq_capture_stalled{owner="billing",route="orders"} 0`,
		`dlq_broker_backlog{owner="billing",route="orders"} 0`,
		`dlq_alerts_firing{kind="depth",owner="billing",route="orders"} 1`,
		`dlq_failures_total{reason="rejected",route="orders"} 3`,
		`dlq_failures_total{reason="delivery_limit",route="orders"} 1`,
		`dlq_sends_total{outcome="confirmed",route="orders"} 1`,
	})
	assert.Regexp(t, `dlq_oldest_dead_seconds\{.*\} [0-9.]*[1-9]`, metrics)
	assert.NotContains(t, strings.ToLower(metrics), "marmalade", "no caller chooses a label")
}

var (
	selector = regexp.MustCompile(`\b((?:dlq|go|process)_\w+)(?:\{([^}]*)\})?`)
	matcher  = regexp.MustCompile(`(\w+)[=!]~?"`)
	declared = regexp.MustCompile(`(?m)^# TYPE (dlq_\w+)`)
)

// expressions collects the PromQL of a rules file or a dashboard.
func expressions(document any) (found []string) {
	switch document := document.(type) {
	case []any:
		for _, item := range document {
			found = append(found, expressions(item)...)
		}
	case map[string]any:
		for key, value := range document {
			if text, ok := value.(string); ok && (key == "expr" || key == "query") {
				found = append(found, text)
			}
			found = append(found, expressions(value)...)
		}
	}
	return found
}

func TestExamplesAndDocsNameOnlyServedMetrics(t *testing.T) {
	t.Parallel()
	metrics := scrapeBusyRoute(t)
	read := func(path string) []byte { return must(os.ReadFile(filepath.Join(testbed.Root(t), path)))(t) }
	for _, path := range []string{"examples/monitoring/rules.yaml", "examples/monitoring/dashboard.json"} {
		var document any
		require.NoError(t, yaml.Unmarshal(read(path), &document))
		selectors := selector.FindAllStringSubmatch(strings.Join(expressions(document), "\n"), -1)
		require.NotEmpty(t, selectors, path)
		for _, s := range selectors {
			series := regexp.MustCompile(`(?m)^` + s[1] + `[{ ].*`).FindString(metrics)
			assert.NotEmpty(t, series, "%s names %s", path, s[1])
			for _, label := range matcher.FindAllStringSubmatch(s[2], -1) {
				assert.Regexp(t, `[{,]`+label[1]+`=`, series, "%s selects %s", path, s[0])
			}
		}
	}

	var served []string
	for _, match := range declared.FindAllStringSubmatch(metrics, -1) {
		served = append(served, match[1])
	}
	documented := regexp.MustCompile(`\bdlq_\w+`).FindAllString(string(read("docs/operations.md")), -1)
	assert.ElementsMatch(t, served, slices.Compact(slices.Sorted(slices.Values(documented))))
}

func TestTracesJoinTheCallersAndSurviveReplay(t *testing.T) {
	t.Parallel()
	traceparent := func(id string) string { return "00-" + id + "-00f067aa0ba902b7-01" }
	overREST, overGRPC, inMessage := strings.Repeat("a", 32), strings.Repeat("b", 32), strings.Repeat("c", 32)
	otlp := newReceiver(t)
	s := start(t, fmt.Sprintf("tracing: {endpoint: %q}\nroutes: {orders: {source: @orders}}", otlp.url))
	s.AwaitHealth(t, "orders", healthy)

	s.queues["orders"].Send(t, s.message("orders", "marmalade", envelope.NewHeader("traceparent", []byte(traceparent(inMessage)))))
	s.queues["orders"].Fail(t, 1)
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 1, Dead: 1})
	status, _ := s.REST(http.MethodPost, "/v1/routes/orders/replays", `{"filter": {"contains": "marmalade"}}`, "traceparent: "+traceparent(overREST))
	require.Equal(t, http.StatusOK, status)
	replayed := s.queues["orders"].Take(t, 1)[0]
	require.Equal(t, traceparent(inMessage), string(envelope.Value(envelope.Find(replayed, "traceparent"))))
	must(s.Letters.ListLetters(metadata.AppendToOutgoingContext(t.Context(), "traceparent", traceparent(overGRPC)), &dlqv1.ListLettersRequest{Route: "orders"}))(t)
	s.Stop()

	spans := map[string][]string{}
	for _, p := range otlp.posts(http.StatusOK) {
		require.Equal(t, "/v1/traces", p.path)
		require.NotContains(t, p.body, "marmalade")
		var export collector.ExportTraceServiceRequest
		require.NoError(t, proto.Unmarshal([]byte(p.body), &export))
		for _, resource := range export.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				for _, span := range scope.GetSpans() {
					id := hex.EncodeToString(span.GetTraceId())
					spans[id] = append(spans[id], span.GetName())
				}
			}
		}
	}
	require.Equal(t, []string{"dlq.v1.ReplayService/CreateReplay"}, spans[overREST])
	require.Equal(t, []string{"dlq.v1.LetterService/ListLetters"}, spans[overGRPC])
}
