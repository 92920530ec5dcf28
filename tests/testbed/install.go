package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// installOnce removes dir and calls install to fill it, unless it already has these packages.
// Test binaries that run side by side wait for one install.
func installOnce(t testing.TB, name, dir string, packages []string, install func() error) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(dir), 0o755))
	lock := flock.New(dir + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()

	receipt, wanted := filepath.Join(dir, ".installed"), strings.Join(packages, "\n")
	if installed, err := os.ReadFile(receipt); err == nil && string(installed) == wanted {
		return
	}
	require.NoError(t, os.RemoveAll(dir))
	if err := install(); err != nil {
		Unavailable(t, name, err)
	}
	require.NoError(t, os.WriteFile(receipt, []byte(wanted), 0o644))
}

// runInstaller puts a failed command's output into its error.
func runInstaller(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, output)
	}
	return nil
}
