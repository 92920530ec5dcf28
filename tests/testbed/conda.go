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

// Conda installs conda-forge packages into .cache/conda/NAME, unless the same
// specs are already there, and returns that prefix. Test binaries that run side
// by side wait for one install.
func Conda(t testing.TB, name string, specs ...string) (prefix string) {
	t.Helper()
	prefix = filepath.Join(Root(t), ".cache", "conda", name)
	require.NoError(t, os.MkdirAll(filepath.Dir(prefix), 0o755))
	lock := flock.New(prefix + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()

	receipt, wanted := filepath.Join(prefix, ".installed"), strings.Join(specs, "\n")
	if installed, err := os.ReadFile(receipt); err == nil && string(installed) == wanted {
		return prefix
	}
	require.NoError(t, os.RemoveAll(prefix))
	args := append([]string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}, specs...)
	if output, err := exec.Command("micromamba", args...).CombinedOutput(); err != nil {
		Unavailable(t, name, fmt.Errorf("micromamba create: %w\n%s", err, output))
	}
	require.NoError(t, os.WriteFile(receipt, []byte(wanted), 0o644))
	return prefix
}
