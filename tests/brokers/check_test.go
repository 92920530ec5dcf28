package brokers_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func brokerPage(t *testing.T, driver string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testbed.Root(t), "docs", "brokers", driver+".md"))
	require.NoError(t, err)
	return string(page)
}

func testCheck(t *testing.T, bed drivertest.Harness) {
	const danger, unknown = dlqv1.Severity_SEVERITY_DANGER, dlqv1.Severity_SEVERITY_UNKNOWN
	q, page := bed.NewQueue(t), brokerPage(t, bed.Driver().Name)
	// Each misspelled route is named for the finding that it must get on any broker.
	routes := keys{
		"source-not-found":       routeKeys(bed.NewQueue(t), keys{"source": strings.Replace(q.Route().Source, entityOf(q), "absent", 1)}),
		"dead-letters-not-found": routeKeys(bed.NewQueue(t), keys{"dead_letters": "absent"}),
		"replay-to-not-found":    routeKeys(bed.NewQueue(t), keys{"replay_to": "absent"}),
		orders:                   routeKeys(q, nil),
	}
	g := launch(t, keys{"main": brokerKeys(bed)}, routes)
	check := func(route string) map[dlqv1.Severity][]string {
		response, err := g.Routes.CheckRoute(t.Context(), &dlqv1.CheckRouteRequest{Route: route})
		require.NoError(t, err)
		assert.True(t, slices.IsSortedFunc(response.GetFindings(), func(a, b *dlqv1.Finding) int {
			return cmp.Compare(b.GetSeverity(), a.GetSeverity())
		}), "not worst first: %v", response)
		found := map[dlqv1.Severity][]string{}
		for _, finding := range response.GetFindings() {
			assert.Equal(t, route, finding.GetRoute())
			assert.NotEmpty(t, finding.GetFix(), finding.GetCode())
			assert.True(t, strings.Contains(page, "`"+finding.GetCode()+"`"), "%s is not documented", finding.GetCode())
			found[finding.GetSeverity()] = append(found[finding.GetSeverity()], finding.GetCode())
		}
		return found
	}

	q.Send(t, order(1))
	g.AwaitHealth(t, orders, healthy)
	for route := range routes {
		if found := check(route); route == orders {
			assert.Empty(t, append(found[danger], found[unknown]...))
		} else {
			assert.Contains(t, found[danger], route)
		}
	}
	requireFaithful(t, []*dlqv1.Message{order(1)}, q.Take(t, 1))

	defer bed.Cut()()
	found := check(orders)
	assert.Contains(t, found[unknown], "settings-unreadable")
	assert.Empty(t, found[danger], "out of reach is not missing")
}

func TestDocumentedConfigurationsAreValid(t *testing.T) {
	example := regexp.MustCompile("(?s)```yaml\n(brokers:.*?)```")
	for driver := range brokers {
		t.Run(driver, func(t *testing.T) {
			match := example.FindStringSubmatch(brokerPage(t, driver))
			require.NotNil(t, match, "the page has no example")
			path := filepath.Join(t.TempDir(), "dlq.yaml")
			require.NoError(t, os.WriteFile(path, []byte(match[1]), 0o600))
			// The command opens no connection.
			command := exec.CommandContext(t.Context(), gatewaybed.Binary(t), "config", "check", path)
			command.Env = []string{
				"HOME=" + t.TempDir(), "KAFKA_PASSWORD=test", "RABBIT_PASSWORD=test",
				"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
				"SERVICEBUS_CONNECTION_STRING=Endpoint=sb://127.0.0.1/;SharedAccessKeyName=test;SharedAccessKey=test",
			}
			output, err := command.CombinedOutput()
			require.NoError(t, err, "%s", output)
			assert.Contains(t, string(output), "is valid")
		})
	}
}
