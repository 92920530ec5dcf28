package testbed

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Pip installs packages for python3 into .cache/downloads/pip-NAME, unless the same ones
// are already there. It returns that folder, for PYTHONPATH.
func Pip(t testing.TB, name string, requirements ...string) (dir string) {
	t.Helper()
	dir = filepath.Join(Root(t), ".cache", "downloads", "pip-"+name)
	args := append([]string{"-m", "pip", "install", "--quiet", "--target", dir}, requirements...)
	installOnce(t, name, dir, requirements, func() error { return runInstaller(exec.Command("python3", args...)) })
	return dir
}
