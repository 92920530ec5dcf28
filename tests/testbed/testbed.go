// Package testbed installs, starts and breaks the servers that tests run
// against. Everything it starts listens on loopback and ends with the test.
package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// StartTimeout is how long a server may take to start on a loaded machine.
const StartTimeout = 2 * time.Minute

// Unavailable ends a test whose server cannot be had. Under CI=true that is a
// failure. Elsewhere it is a skip, noted in the file named by $DLQ_TEST_SKIPS.
func Unavailable(t testing.TB, what string, err error) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is unavailable: %v", what, err)
	}
	if path := os.Getenv("DLQ_TEST_SKIPS"); path != "" {
		file, openErr := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		require.NoError(t, openErr)
		defer file.Close()
		cause, _, _ := strings.Cut(fmt.Sprint(err), "\n")
		_, writeErr := fmt.Fprintf(file, "%s: %s is unavailable: %s\n", t.Name(), what, cause)
		require.NoError(t, writeErr)
	}
	t.Skipf("%s is unavailable: %v", what, err)
}

// startDir is read before any test can change the working directory.
var startDir, _ = os.Getwd()

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "buf.yaml")); err == nil {
			return dir
		}
	}
	t.Fatalf("%s is not inside the checkout", startDir)
	return ""
}

// Full skips a test that is too slow for `make test`. `make test-full` runs it.
func Full(t testing.TB) {
	t.Helper()
	if os.Getenv("DLQ_TEST_FULL") == "" {
		t.Skip("runs under make test-full")
	}
}
