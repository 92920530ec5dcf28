// Package install gets the gateway in each documented way, and runs it.
package install

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func TestArchiveRunsTheDemo(t *testing.T) {
	requirePrograms(t, "make", "tar", "shasum")
	const version = "v0.0.0-test"
	dist, name := t.TempDir(), fmt.Sprintf("dlq_%s_%s_%s", version, runtime.GOOS, runtime.GOARCH)
	run(t, testbed.Root(t), "make", "dist", "VERSION="+version, "DIST="+dist, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)

	archive, err := os.ReadFile(filepath.Join(dist, name+".tar.gz"))
	require.NoError(t, err)
	checksums, err := os.ReadFile(filepath.Join(dist, "dlq_"+version+"_checksums.txt"))
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name), string(checksums))

	run(t, dist, "tar", "-xzf", name+".tar.gz")
	binary := filepath.Join(dist, name, "dlq")
	require.Equal(t, "dlq "+version+"\n", run(t, dist, binary, "version"))
	info, err := buildinfo.ReadFile(binary)
	require.NoError(t, err)
	require.Contains(t, info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"})
	requireDemo(t, binary)
}

// The clone has only what is committed, so this fails if the build needs any other file.
func TestGoInstallInACloneRunsTheDemo(t *testing.T) {
	requirePrograms(t, "git")
	root, clone, bin := testbed.Root(t), t.TempDir(), t.TempDir()
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		testbed.Unavailable(t, "the git repository", err)
	}
	run(t, clone, "git", "clone", "--quiet", "--depth=1", "file://"+root, ".")
	t.Setenv("GOBIN", bin)
	run(t, clone, "go", "install", "./cmd/dlq")
	requireDemo(t, filepath.Join(bin, "dlq"))
}

func TestExampleConfigurationsAreValid(t *testing.T) {
	t.Setenv("DLQ_STORE", "postgres://dlq@127.0.0.1/dlq")
	t.Setenv("DLQ_TOKEN", strings.Repeat("0123abcd", 6))
	t.Setenv("NATS_URL", "nats://127.0.0.1:4222")
	for _, example := range []string{"compose", "kubernetes"} {
		run(t, filepath.Join(testbed.Root(t), "examples", example), gatewaybed.Binary(t), "config", "check", "dlq.yaml")
	}
}

// requireDemo runs the demo in an empty folder until its incident has made letters.
func requireDemo(t *testing.T, binary string) {
	t.Setenv("DLQ_TEST_BINARY", binary)
	gateway := gatewaybed.Start(t, gatewaybed.Options{Args: []string{"--demo"}})
	require.Eventually(t, func() bool {
		response, err := gateway.Letters.ListGroups(t.Context(), &dlqv1.ListGroupsRequest{Route: "-"})
		return err == nil && len(response.GetGroups()) > 1
	}, testbed.StartTimeout, 50*time.Millisecond, "the demo made no groups of failures")

	_, page := gateway.REST("GET", "/", "")
	require.Contains(t, page, "<html", "the console is embedded")
	gateway.Stop()
}

func requirePrograms(t *testing.T, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			testbed.Unavailable(t, program, err)
		}
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s %s\n%s", program, strings.Join(args, " "), output)
	return string(output)
}
