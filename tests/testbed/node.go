package testbed

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// InstallNodeModules runs npm ci in a folder, unless it has been run for the present lock file.
func InstallNodeModules(dir string) error {
	if _, err := exec.LookPath("node"); err != nil {
		return err
	}
	lockFile := filepath.Join(dir, "package-lock.json")
	lock := flock.New(lockFile)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	wanted, err := os.ReadFile(lockFile)
	if err != nil {
		return err
	}
	receipt := filepath.Join(dir, "node_modules", ".installed")
	if installed, err := os.ReadFile(receipt); err == nil && bytes.Equal(installed, wanted) {
		return nil
	}
	cmd := exec.Command("npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts")
	cmd.Dir = dir
	if err := runInstaller(cmd); err != nil {
		return err
	}
	return os.WriteFile(receipt, wanted, 0o644)
}
