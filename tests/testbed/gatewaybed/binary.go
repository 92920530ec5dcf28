package gatewaybed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

var built struct {
	once sync.Once
	path string
	err  error
}

// Binary returns the path of the dlq command: $DLQ_TEST_BINARY, or else one built
// from the checkout, once per test process. The test cache does not see the
// sources behind it, so run such tests with -count=1.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("DLQ_TEST_BINARY"); path != "" {
		return path
	}
	root := testbed.Root(t)
	built.once.Do(func() {
		built.path = filepath.Join(root, ".cache", "gatewaybed", "dlq")
		built.err = build(root, built.path)
	})
	require.NoError(t, built.err)
	return built.path
}

// build replaces path in one step, since other test processes may be starting it.
func build(root, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	// The output stays, so that Go can tell when there is nothing to link.
	output, link := path+".build", path+".link"
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", output, "./cmd/dlq")
	cmd.Dir = root
	if text, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go build ./cmd/dlq: %w\n%s", err, text)
	}
	if err := os.RemoveAll(link); err != nil {
		return err
	}
	if err := os.Link(output, link); err != nil {
		return err
	}
	return os.Rename(link, path)
}
