// Package openapi tests the REST API with stock tools that know only its OpenAPI document.
package openapi

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

const (
	route = "orders"
	token = "the-token-of-the-openapi-tests"
)

// site is a gateway on loopback, with the OpenAPI document that it serves saved in dir.
type site struct {
	*gatewaybed.Gateway
	source    *natsbed.Queue
	dir, spec string
}

func start(t *testing.T, store string) site {
	broker := natsbed.New(t)
	s := site{source: broker.NewSource(t, natsbed.Spec{}), dir: t.TempDir()}
	s.Gateway = gatewaybed.Start(t, gatewaybed.Options{
		Token: token, Files: map[string]string{"order.json": `{"required": ["order_id"]}`},
		Config: fmt.Sprintf(`
store: %q
auth: {tokens: [{name: tester, token: %s, role: admin}]}
brokers: {main: {driver: nats, url: %q}}
routes: {%s: {broker: main, source: %s, schema: {json: order.json}}}
`, store, token, broker.URL(), route, s.source.Route().Source),
	})
	status, document := s.REST(http.MethodGet, "/openapi.json", "")
	require.Equal(t, http.StatusOK, status)
	s.spec = filepath.Join(s.dir, "openapi.json")
	require.NoError(t, os.WriteFile(s.spec, []byte(document), 0o644))
	return s
}

func (s site) run(t *testing.T, cmd *exec.Cmd, env ...string) (stdout string) {
	t.Helper()
	var output strings.Builder
	cmd.Dir, cmd.Stdout = s.dir, &output
	cmd.Env = append(append(os.Environ(), "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1"), env...)
	require.NoError(t, testbed.StartProcess(t, cmd).Wait())
	return output.String()
}

func TestAClientFromAStockGeneratorReportsListsAndReplays(t *testing.T) {
	testbed.Full(t)
	generator := testbed.Maven(t, "openapi-generator", "org.openapitools:openapi-generator-cli:7.27.0")
	packages := testbed.Pip(t, "openapi-client", "pydantic~=2.11", "python-dateutil~=2.9", "urllib3~=2.5")
	s := start(t, "sqlite:dlq.db")
	s.run(t, testbed.Java(t, generator, "org.openapitools.codegen.OpenAPIGenerator", "generate", "-i", s.spec, "-g", "python", "-o", "client",
		"--global-property=apiTests=false,modelTests=false,apiDocs=false,modelDocs=false"))

	output := s.run(t, exec.Command("python3", filepath.Join(testbed.Root(t), "tests", "openapi", "stock_client.py"), s.URL, token),
		"PYTHONPATH="+packages+string(os.PathListSeparator)+filepath.Join(s.dir, "client"))

	require.Equal(t, `reported ACTION_DEAD_LETTERED
reported ACTION_DEAD_LETTERED
reported ACTION_DEAD_LETTERED
listed {"order_id": 0} STATE_DEAD True
listed {"order_id": 2} STATE_DEAD True
payload {"order_id": 2}
replay 2
replays 1
refused 400 3
`, output)
	for i, resent := range s.source.Fetch(t, 2) {
		require.JSONEq(t, fmt.Sprintf(`{"order_id": %d}`, 2*i), string(resent.Data()))
		require.Equal(t, "acmé", resent.Headers().Get("tenant"))
	}
}
