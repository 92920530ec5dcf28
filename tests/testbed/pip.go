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

// Pip installs packages for python3 into .cache/downloads/pip-NAME, unless the same ones
// are already there. It returns that folder, for PYTHONPATH.
func Pip(t testing.TB, name string, requirements ...string) (dir string) {
	t.Helper()
	dir = filepath.Join(Root(t), ".cache", "downloads", "pip-"+name)
	require.NoError(t, os.MkdirAll(filepath.Dir(dir), 0o755))
	lock := flock.New(dir + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()

	receipt, wanted := filepath.Join(dir, ".installed"), strings.Join(requirements, "\n")
	if installed, err := os.ReadFile(receipt); err == nil && string(installed) == wanted {
		return dir
	}
	require.NoError(t, os.RemoveAll(dir))
	args := append([]string{"-m", "pip", "install", "--quiet", "--target", dir}, requirements...)
	if output, err := exec.Command("python3", args...).CombinedOutput(); err != nil {
		Unavailable(t, name, fmt.Errorf("pip install: %w\n%s", err, output))
	}
	require.NoError(t, os.WriteFile(receipt, []byte(wanted), 0o644))
	return dir
}
