// Package sdk_test builds each SDK's package, installs it outside the checkout, and
// runs its example, its own tests and the table of scenarios against the real gateway.
package sdk_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/rabbitmqbed"
	"github.com/dlq-gateway/dlq/tests/testbed/scenariobed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

const exampleOutput = `publish: ACTION_DEAD_LETTERED
publish: ACTION_PUBLISHED
publish: ACTION_PUBLISHED
handled order 2
dead letter: REASON_SCHEMA_VIOLATION
dead letter: REASON_MISSING_ENTITY
`

func TestGo(t *testing.T) {
	t.Parallel()
	const module = "github.com/dlq-gateway/dlq"
	p := newProject(t, "examples/go")
	require.NoError(t, os.Symlink(p.root, filepath.Join(p.dir, "../dlq")))
	p.run("cp", filepath.Join(p.root, "go.sum"), ".") // Spares the look-ups of checksums.
	p.run("go", "mod", "init", "example.com/orders")
	p.install("Go")
	p.runExample("./orders")

	clients := map[string]string{
		"dlq": "", "kafkadlq": "franz-go", "natsdlq": "nats-io", "rabbitmqdlq": "amqp091", "servicebusdlq": "Azure", "sqsdlq": "aws-sdk",
	}
	for name, own := range clients {
		compiled := p.run("go", "-C", p.root, "list", "-deps", "./sdk/go/"+name)
		assert.NotContains(t, compiled, module+"/gateway", name)
		for _, client := range clients {
			assert.True(t, client == "" || strings.Contains(compiled, client) == (client == own), "%s and the client %s", name, client)
		}
	}

	t.Run("consumer", func(t *testing.T) { scenariobed.Consumer(t, goProgram("consumer")) })
}

func TestPython(t *testing.T) {
	t.Parallel()
	// The wheel's dependencies, pip and pytest come from the environment that built it.
	p := newPython(t, "--system-site-packages", "--without-pip")
	p.runExample(python, "orders.py")
	p.runExample(python, "orders_async.py")

	program := p.addPythonTests()
	p.runTests(python, "-m", "pytest", "--verbose", "--durations=3")
	t.Run("consumer", func(t *testing.T) { scenariobed.Consumer(t, program("consumer")) })
	t.Run("asyncio", func(t *testing.T) { scenariobed.Consumer(t, program("asyncio")) })
}

func TestTypeScript(t *testing.T) {
	t.Parallel()
	p := newTypeScript(t)
	p.runExample("npm", "start", "--silent")

	generated, err := filepath.Glob(filepath.Join(p.root, "gen/typescript/dlq/v1/*.ts"))
	require.NoError(t, err)
	exports := p.run("cat", "node_modules/@dlq-gateway/sdk/dist/v1.js")
	for _, file := range generated {
		assert.Contains(t, exports, "/"+strings.TrimSuffix(filepath.Base(file), "ts"), "sdk/typescript/src/v1.ts must export every file")
	}

	program := p.addTypeScriptTests()
	p.runTests("node", "--test", "dist/sdk.test.js")
	t.Run("consumer", func(t *testing.T) { scenariobed.Consumer(t, program("consumer")) })
}

// TestMiddleware is not parallel, since the tests above build the same packages.
func TestMiddleware(t *testing.T) {
	testbed.Full(t)
	// In this environment, pip must fetch the dependencies that the wheel declares.
	clean := newPython(t)
	clean.runExample(python, "orders.py")
	pythonProgram, typeScriptProgram := clean.addPythonTests(), newTypeScript(t).addTypeScriptTests()

	t.Run("nats.go in an outage", func(t *testing.T) { scenariobed.NATSOutage(t, goProgram("nats")) })
	t.Run("nats.js in an outage", func(t *testing.T) { scenariobed.NATSOutage(t, typeScriptProgram("nats")) })

	type programs = map[string]func(kind string) func() *exec.Cmd
	for _, c := range []struct {
		broker         string
		start          func(*testing.T) scenariobed.Broker
		loops, ownLoop programs
	}{
		{
			"kafka", func(t *testing.T) scenariobed.Broker { return scenariobed.Kafka(kafkabed.New(t)) },
			programs{"franz-go": goProgram, "confluent-kafka": pythonProgram}, nil,
		},
		{
			"rabbitmq", func(t *testing.T) scenariobed.Broker { return scenariobed.RabbitMQ(rabbitmqbed.New(t)) },
			programs{"amqp091-go": goProgram, "aio-pika": pythonProgram, "amqplib": typeScriptProgram},
			programs{"aio-pika": pythonProgram, "amqplib": typeScriptProgram},
		},
		{
			"sqs", func(t *testing.T) scenariobed.Broker { return scenariobed.SQS(sqsbed.New(t)) },
			programs{"aws-sdk-go": goProgram, "boto3": pythonProgram}, programs{"aws-sdk-go": goProgram, "boto3": pythonProgram},
		},
		{
			"nats", func(t *testing.T) scenariobed.Broker { return scenariobed.NATS(natsbed.New(t)) },
			programs{"nats.go": goProgram, "nats.js": typeScriptProgram}, programs{"nats.js": typeScriptProgram},
		},
	} {
		t.Run(c.broker, func(t *testing.T) {
			broker := c.start(t)
			for client, program := range c.loops {
				t.Run(client, func(t *testing.T) { scenariobed.Middleware(t, broker, program(c.broker)) })
			}
			for client, program := range c.ownLoop {
				// A program's own loop gets the outage as an error, and decides how to exit.
				t.Run(client+" in an own loop", func(t *testing.T) {
					scenariobed.Middleware(t, broker, program(c.broker+"-own-loop"), "shutdown in an outage")
				})
			}
		})
	}
}

// routesPerSuite is at least the number of tests in a language.
const routesPerSuite = 26

// serveBed lets tests in another language use an sdkbed. Each request is a POST:
//
//	/routes                 an unused route: {name, address, token}
//	/routes/{name}/cut      breaks the link at that address
//	/routes/{name}/restore  mends it
//	/routes/{name}/send     puts an order straight on the broker
//	/routes/{name}/drained  whether the broker has nothing left
//	/restart                stops the gateway gracefully and starts it again
//	/tls                    a gateway that needs mutual TLS: {address, ca, cert, key}, the last three as PEM
func serveBed(t *testing.T) (url string) {
	broker := sdkbed.NATS(t)
	queues, sources := map[string]*natsbed.Queue{}, make([]drivers.Route, routesPerSuite)
	for i := range sources {
		queue := broker.NewSource(t, natsbed.Spec{})
		sources[i], queues[queue.Route().Name] = queue.Route(), queue
	}
	unused := sdkbed.Start(t, broker, sources...)

	order := &dlqv1.Message{Body: &dlqv1.Message_Text{Text: `{"order_id":1}`}}
	mux := http.NewServeMux()
	var mu sync.Mutex
	answer := func(path string, act func() any) {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, _ *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			assert.NoError(t, json.NewEncoder(w).Encode(act()))
		})
	}
	for _, route := range unused {
		path, restore := "/routes/"+route.Name, func() {}
		answer(path+"/cut", func() any { restore = route.Link.Cut(); return nil })
		answer(path+"/restore", func() any { restore(); return nil })
		answer(path+"/send", func() any { queues[route.Name].Send(t, order); return nil })
		answer(path+"/drained", func() any { return queues[route.Name].Empty(t) })
	}
	answer("/routes", func() any {
		route := unused[0]
		unused = unused[1:]
		return map[string]string{"name": route.Name, "address": route.Link.Addr(), "token": sdkbed.Token}
	})
	gateway := unused[0].Gateway
	answer("/restart", func() any { gateway.Restart(); return nil })
	address, pki := sdkbed.StartTLS(t)
	secure := map[string]string{"address": address}
	for name, path := range map[string]string{"ca": pki.CA, "cert": pki.ClientCert, "key": pki.ClientKey} {
		pem, err := os.ReadFile(path)
		require.NoError(t, err)
		secure[name] = string(pem)
	}
	answer("/tls", func() any { return secure })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
