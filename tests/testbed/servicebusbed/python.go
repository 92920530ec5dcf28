package servicebusbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

const pythonSDK = "azure-servicebus==7.15.0"

// RunPython runs a step of client.py on a queue, and returns what it printed.
func (q *Queue) RunPython(t testing.TB, step string) string {
	t.Helper()
	packages := filepath.Join(testbed.Root(t), ".cache", "downloads", strings.Replace(pythonSDK, "==", "-", 1))
	if err := installPythonSDK(packages); err != nil {
		testbed.Unavailable(t, "Microsoft's Python SDK", err)
	}
	script := filepath.Join(testbed.Root(t), "tests", "testbed", "servicebusbed", "client.py")
	cmd := exec.CommandContext(within(t), "python3", script, q.bed.connectionString, q.Name, step)
	var problems strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), "PYTHONPATH="+packages), &problems
	output, err := cmd.Output()
	require.NoError(t, err, "%s", &problems)
	return string(output)
}

func installPythonSDK(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	receipt := filepath.Join(dir, ".installed")
	if _, err := os.Stat(receipt); err == nil {
		return nil
	}
	if output, err := exec.Command("python3", "-m", "pip", "install", "--quiet", "--upgrade", "--target", dir, pythonSDK).CombinedOutput(); err != nil {
		return fmt.Errorf("pip install: %w\n%s", err, output)
	}
	return os.WriteFile(receipt, nil, 0o644)
}
