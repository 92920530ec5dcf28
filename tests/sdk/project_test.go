package sdk_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// project is a user's folder, outside the checkout.
type project struct {
	t         *testing.T
	root, dir string
	env       []string
}

// newProject starts a project from an example.
func newProject(t *testing.T, example string) project {
	p := project{t: t, root: testbed.Root(t), dir: filepath.Join(t.TempDir(), "orders")}
	require.NoError(t, os.Mkdir(p.dir, 0o755))
	p.copyFiles(example)
	return p
}

// copyFiles copies the files, and no subfolders, of a folder of the checkout.
func (p project) copyFiles(folder string) {
	entries, err := os.ReadDir(filepath.Join(p.root, folder))
	require.NoError(p.t, err)
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			p.run("cp", filepath.Join(p.root, folder, entry.Name()), ".")
		}
	}
}

// install runs the command in a language's row of the table in docs/sdks.md.
func (p project) install(language string) {
	p.t.Helper()
	page, err := os.ReadFile(filepath.Join(p.root, "docs/sdks.md"))
	require.NoError(p.t, err)
	row := regexp.MustCompile("(?m)^\\| " + language + " \\| `([^`]+)`").FindSubmatch(page)
	require.NotNil(p.t, row, "the install command for %s", language)
	p.run("sh", "-c", string(row[1]))
}

const python = "venv/bin/python"

func newPython(t *testing.T, venvOptions ...string) project {
	p := newProject(t, "examples/python")
	p.build("micromamba", "sdk-wheel", "dlq_gateway-*.whl")
	p.run(append([]string{filepath.Join(p.root, ".cache/conda/python/bin/python"), "-m", "venv", "venv"}, venvOptions...)...)
	p.env = []string{"PATH=" + filepath.Join(p.dir, "venv/bin") + string(os.PathListSeparator) + os.Getenv("PATH")}
	p.install("Python")
	return p
}

// addPythonTests adds the tests and the optional dependencies, and returns the program for scenariobed.
func (p project) addPythonTests() func(kind string) func() *exec.Cmd {
	const extras = ".cache/downloads/python-extras"
	p.copyFiles("sdk/python/tests")
	p.run("make", "-C", p.root, "-f", "tools/generate.mk", extras+"/.installed")
	packages := strings.TrimSpace(p.run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
	require.NoError(p.t, os.WriteFile(filepath.Join(packages, "extras.pth"), []byte(filepath.Join(p.root, extras)), 0o644))
	return p.program(filepath.Join(p.dir, python), "scenario.py")
}

func newTypeScript(t *testing.T) project {
	p := newProject(t, "examples/typescript")
	p.build("npm", "sdk-tarball", "dlq-gateway-sdk-*.tgz")
	p.env = []string{"npm_config_prefer_offline=true", "npm_config_audit=false", "npm_config_fund=false"}
	p.install("TypeScript")
	return p
}

// addTypeScriptTests adds the tests and the optional dependencies, and returns the program for scenariobed.
func (p project) addTypeScriptTests() func(kind string) func() *exec.Cmd {
	p.copyFiles("sdk/typescript/test")
	for _, optional := range []string{"amqplib", "@nats-io", "@opentelemetry"} {
		// This fails if installing the SDK brought the package in.
		require.NoError(p.t, os.Symlink(filepath.Join(p.root, "sdk/typescript/node_modules", optional), filepath.Join(p.dir, "node_modules", optional)))
	}
	p.run("node_modules/.bin/tsc", "--noCheck") // make lint checks their types.
	return p.program("node", "dist/scenario.js")
}

func (p project) program(interpreter, script string) func(kind string) func() *exec.Cmd {
	return func(kind string) func() *exec.Cmd {
		return func() *exec.Cmd { return exec.Command(interpreter, filepath.Join(p.dir, script), kind) }
	}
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

// build makes a package, which needs an installer, and copies it into the project's dist folder.
func (p project) build(installer, target, pattern string) {
	p.t.Helper()
	if _, err := exec.LookPath(installer); err != nil {
		testbed.Unavailable(p.t, installer, err)
	}
	p.run("make", "-C", p.root, "-f", "tools/generate.mk", target)
	built, err := filepath.Glob(filepath.Join(p.root, "dist", pattern))
	require.NoError(p.t, err)
	require.Len(p.t, built, 1)
	p.run("mkdir", "dist")
	p.run("cp", built[0], "dist")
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
