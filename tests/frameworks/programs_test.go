package frameworks_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/kafkabed"
)

// programs returns a path under tests/frameworks.
func programs(t *testing.T, parts ...string) string {
	return filepath.Join(testbed.Root(t), "tests", "frameworks", filepath.Join(parts...))
}

// built runs build in an empty folder under .cache, unless it has already run there
// with the same arguments and input files. It returns that folder.
func built(t *testing.T, name string, inputs []string, build func(dir string) *exec.Cmd) string {
	t.Helper()
	dir := filepath.Join(testbed.Root(t), ".cache", "downloads", "frameworks-"+name)
	require.NoError(t, os.MkdirAll(filepath.Dir(dir), 0o755))
	lock := flock.New(dir + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()

	cmd := build(dir)
	digest := sha256.New()
	digest.Write([]byte(cmd.String()))
	for _, input := range inputs {
		data, err := os.ReadFile(input)
		require.NoError(t, err)
		digest.Write(data)
	}
	receipt, wanted := filepath.Join(dir, ".installed"), fmt.Sprintf("%x", digest.Sum(nil))
	if installed, err := os.ReadFile(receipt); err == nil && string(installed) == wanted {
		return dir
	}
	require.NoError(t, os.RemoveAll(dir))
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for _, input := range inputs {
		data, err := os.ReadFile(input)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(input)), data, 0o644))
	}
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		testbed.Unavailable(t, "the "+name+" test programs", fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, output))
	}
	require.NoError(t, os.WriteFile(receipt, []byte(wanted), 0o644))
	return dir
}

// java returns a command that runs a class of the Java programs, or of their libraries.
func java(t *testing.T, class string, args ...string) *exec.Cmd {
	t.Helper()
	libraries := testbed.Maven(t, "frameworks",
		"org.apache.kafka:kafka-clients:"+kafkabed.Version,
		"org.apache.kafka:kafka-streams:"+kafkabed.Version,
		"org.apache.kafka:connect-runtime:"+kafkabed.Version,
		"org.springframework.kafka:spring-kafka:4.2.0",
		"org.springframework.amqp:spring-rabbit:4.2.0",
		"org.slf4j:slf4j-api:2.0.20",
		"org.slf4j:slf4j-simple:2.0.20",
	)
	sources, err := filepath.Glob(programs(t, "java", "*.java"))
	require.NoError(t, err)
	classes := built(t, "java", sources, func(dir string) *exec.Cmd {
		options := []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-cp", libraries, "-d", dir}
		return exec.Command("javac", append(options, sources...)...)
	})
	// The source folder has the manifest by which Connect finds the sink.
	classPath := classes + string(os.PathListSeparator) + programs(t, "java") + string(os.PathListSeparator) + libraries
	return testbed.Java(t, classPath, append([]string{"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", class}, args...)...)
}

func celery(t *testing.T) *exec.Cmd {
	t.Helper()
	packages := built(t, "python", []string{programs(t, "python", "requirements.txt")}, func(dir string) *exec.Cmd {
		return exec.Command("python3", "-m", "pip", "install", "--quiet", "--target", dir, "--requirement", "requirements.txt")
	})
	cmd := exec.Command("python3", programs(t, "python", "celery_app.py"))
	cmd.Env = append(os.Environ(), "PYTHONPATH="+packages)
	return cmd
}

func rascal(t *testing.T) *exec.Cmd {
	t.Helper()
	inputs := []string{programs(t, "node", "package.json"), programs(t, "node", "package-lock.json"), programs(t, "node", "rascal.mjs")}
	dir := built(t, "node", inputs, func(string) *exec.Cmd {
		return exec.Command("npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts")
	})
	return exec.Command("node", filepath.Join(dir, "rascal.mjs"))
}
