// Package sdk_test builds each SDK's package, installs it outside the checkout, and
// runs its example and its own tests against the real gateway.
package sdk_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/sdkbed"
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
	p.run("cp", filepath.Join(p.root, "go.sum"), ".")
	p.run("go", "mod", "init", "example.com/orders")
	p.run("go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+p.root)
	p.run("go", "build", "-mod=mod", "-ldflags=-w", "-o", "orders")
	p.runExample("./orders")

	assert.NotContains(t, p.run("go", "list", "-mod=mod", "-deps", module+"/sdk/go/dlq", module+"/sdk/go/natsdlq", module+"/sdk/go/servicebusdlq"), module+"/gateway")
	assert.NotRegexp(t, "nats|Azure", p.run("go", "list", "-deps"), "only a middleware brings in a broker's client")
}

func TestPython(t *testing.T) {
	t.Parallel()
	p := newProject(t, "examples/python", "sdk/python/tests")
	wheel := p.build("micromamba", "sdk-wheel", "dlq_gateway-*.whl")
	// The wheel's dependencies, pip and pytest come from the environment that built it.
	p.run(filepath.Join(p.root, ".cache/conda/python/bin/python"), "-m", "venv", "--system-site-packages", "--without-pip", "venv")
	const python = "venv/bin/python"
	p.run(python, "-m", "pip", "install", "--no-index", wheel)
	p.runExample(python, "orders.py")
	p.runTests(python, "-m", "pytest", "--verbose", "--durations=3")
}

func TestTypeScript(t *testing.T) {
	t.Parallel()
	p := newProject(t, "examples/typescript", "sdk/typescript/test")
	tarball := p.build("npm", "sdk-tarball", "dlq-gateway-sdk-*.tgz")
	p.run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", tarball)
	p.runExample("npm", "start", "--silent")
	p.runTests("node", "--test", "dist/sdk.test.js")
}

// project is a user's folder, outside the checkout.
type project struct {
	t         *testing.T
	root, dir string
	env       []string
}

// newProject copies the files, and no subfolders, of some folders of the checkout.
func newProject(t *testing.T, folders ...string) project {
	p := project{t: t, root: testbed.Root(t), dir: t.TempDir()}
	for _, folder := range folders {
		entries, err := os.ReadDir(filepath.Join(p.root, folder))
		require.NoError(t, err)
		for _, entry := range entries {
			if entry.Type().IsRegular() {
				p.run("cp", filepath.Join(p.root, folder, entry.Name()), ".")
			}
		}
	}
	return p
}

// run returns the standard output of a command that must succeed.
func (p project) run(command ...string) string {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), 8*time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = p.dir, append(os.Environ(), p.env...), &stderr, time.Second
	stdout, err := cmd.Output()
	require.NoError(p.t, err, "%s\n%s%s", cmd, stdout, &stderr)
	return string(stdout)
}

// build makes a package, which needs an installer, and returns its path.
func (p project) build(installer, target, pattern string) string {
	p.t.Helper()
	if _, err := exec.LookPath(installer); err != nil {
		testbed.Unavailable(p.t, installer, err)
	}
	p.run("make", "-C", p.root, "-f", "tools/generate.mk", target)
	built, err := filepath.Glob(filepath.Join(p.root, "dist", pattern))
	require.NoError(p.t, err)
	require.Len(p.t, built, 1)
	return built[0]
}

func (p project) runExample(command ...string) {
	p.t.Helper()
	p.env = []string{"DLQ_ADDRESS=" + gatewaybed.Start(p.t, gatewaybed.Options{}).GRPCAddr, "DLQ_TOKEN="}
	assert.Equal(p.t, exampleOutput, p.run(command...))
}

func (p project) runTests(command ...string) {
	p.t.Helper()
	p.env = []string{"DLQ_TEST_BED=" + serveBed(p.t)}
	p.t.Log(p.run(command...))
}

// routesPerSuite is at least the number of tests in a language.
const routesPerSuite = 18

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
