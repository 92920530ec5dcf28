package java

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/scenariobed"
)

const frameworks = "spring|kafka|amqp|logback|slf4j|log4j"

func TestJavaScenarios(t *testing.T) {
	classPath := shop(t, boot4, frameworks)
	scenariobed.Consumer(t, func() *exec.Cmd { return testbed.Java(t, classPath, "shop.Receiving") })
}

func TestTheClientPagesAndReportsAnyThrowableOverMutualTLS(t *testing.T) {
	classPath := shop(t, boot4, frameworks+"|opentelemetry")
	broker, pki := natsbed.New(t), testbed.Certificates(t)
	gateway := gatewaybed.Start(t, gatewaybed.Options{TLS: pki.Client, Config: fmt.Sprintf(`
listen: {tls: {cert: %q, key: %q, client_ca: %q}}
brokers: {main: {driver: nats, url: %q}}
routes: {default: {broker: main, source: %s, retry: {inline: [], delayed: []}}}
`, pki.ServerCert, pki.ServerKey, pki.CA, broker.URL(), broker.NewSource(t, natsbed.Spec{}).Route().Source)})

	program := testbed.StartProcess(t, testbed.Java(t, classPath, "shop.Calling", gateway.GRPCAddr, pki.CA, pki.ClientCert, pki.ClientKey))

	require.NoError(t, awaitExit(t, program))
	require.ElementsMatch(t, []string{
		"INVALID_ARGUMENT false pageSize",
		"StackOverflowError StackOverflo", "IOException half ? xxxxx", "IllegalStateException interrupted", "RuntimeException a: b",
		"bytes 16777216",
	}, strings.Split(strings.TrimSpace(program.Output()), "\n"))
}

func TestTheDocumentedCommandsInstallTheSDKAndRunItsExample(t *testing.T) {
	testbed.Full(t)
	manual, err := os.ReadFile(filepath.Join(testbed.Root(t), "docs", "java.md"))
	require.NoError(t, err)
	require.Contains(t, string(manual), installCommand)
	require.Contains(t, string(manual), exampleCommand)
	cache, unlock := lockMaven(t)
	defer func() { require.NoError(t, unlock()) }()
	install(t, cache)
	// The example sees nothing of the checkout.
	dir := t.TempDir()
	write(t, dir, sources(t, "examples/java"))

	output := maven(t, dir, exampleCommand, "DLQ_ADDRESS="+gatewaybed.Start(t, gatewaybed.Options{}).GRPCAddr, "DLQ_TOKEN=")

	require.Equal(t, `publish: ACTION_DEAD_LETTERED
publish: ACTION_PUBLISHED
publish: ACTION_PUBLISHED
handled order 2
dead letter: REASON_SCHEMA_VIOLATION
dead letter: REASON_MISSING_ENTITY
`, output)
}

func awaitExit(t *testing.T, program *testbed.Process) error {
	t.Helper()
	select {
	case <-program.Done():
	case <-time.After(springPatience):
		t.Fatal("the program did not end")
	}
	return program.Wait()
}
