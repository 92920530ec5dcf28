package testbed

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Conda installs conda-forge packages into .cache/conda/NAME, unless the same
// specs are already there, and returns that prefix. Test binaries that run side
// by side wait for one install.
func Conda(t testing.TB, name string, specs ...string) (prefix string) {
	t.Helper()
	prefix = filepath.Join(Root(t), ".cache", "conda", name)
	args := append([]string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}, specs...)
	installOnce(t, name, prefix, specs, func() error { return runInstaller(exec.Command("micromamba", args...)) })
	return prefix
}
