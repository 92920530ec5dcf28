package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// build makes the binary before any clock runs. For profiles, that is cmd/dlq
// with testdata/profiler.go laid over it, so that a release has no such hook.
func (s *suite) build(t *testing.T) {
	if !s.profile {
		gatewaybed.Binary(t)
		return
	}
	root, binary, overlayFile := testbed.Root(t), filepath.Join(s.outputDir, "dlq"), filepath.Join(t.TempDir(), "overlay.json")
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{"cmd/dlq/profiler.go": "tests/bench/testdata/profiler.go"}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlayFile, overlay, 0o600))
	command := exec.Command("go", "build", "-buildvcs=false", "-overlay", overlayFile, "-o", binary, "./cmd/dlq")
	command.Dir = root
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Setenv("DLQ_TEST_BINARY", binary)
}

// profiled runs a step and, if asked to, keeps STORE.STEP.cpu.pprof and STORE.STEP.heap.pprof.
func (tr *trial) profiled(step string, work func()) {
	if !tr.suite.profile {
		work()
		return
	}
	toggle := func(answer string) {
		before := strings.Count(tr.gateway.Output(), answer)
		tr.gateway.Signal(syscall.SIGUSR1)
		tr.await(answer, before+1, func() int { return strings.Count(tr.gateway.Output(), answer) })
	}
	toggle("profile started")
	work()
	toggle("profile written")
	for _, name := range []string{"cpu.pprof", "heap.pprof"} {
		profile, err := os.ReadFile(filepath.Join(tr.gateway.Dir, name))
		require.NoError(tr, err)
		require.NoError(tr, os.WriteFile(filepath.Join(tr.suite.outputDir, tr.store+"."+step+"."+name), profile, 0o644))
	}
}
