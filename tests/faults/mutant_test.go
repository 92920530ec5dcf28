package faults

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

const (
	patchedFile = "gateway/internal/capture/pipeline.go"
	commitStep  = "p.commit(finishing, waiting)\n"
	// ackFirst acknowledges a batch, commits it, and leaves nothing to acknowledge later.
	ackFirst = "for _, b := range waiting { _ = p.receiver.Ack(finishing, b.deliveries) }\n" + commitStep +
		"for _, b := range waiting { b.stored = nil }\n"
)

func TestCatchesABuildThatAcknowledgesBeforeCommitting(t *testing.T) {
	t.Parallel()
	_, seed := readSettings(t)
	w := newWorld(t, setup{replicas: 1, brokers: []func(*testing.T) broker{startNATS}, binary: buildMutant(t)}, seed)

	w.endure(w.schedule([]quota{{fault: killCutOff, short: 2}}, false, seed))
	w.settle(3 * time.Second)
	report := Check(w.evidence())

	violations := byKind(report)
	require.Equal(t, []Kind{Lost}, slices.Collect(maps.Keys(violations)), "%v", violations)
	for _, detail := range violations[Lost] {
		require.Contains(t, detail, string(captureLevel), "only capture was broken")
	}
	t.Logf("the mutant lost %d of %d messages, such as: %s", len(violations[Lost]), report.Messages, violations[Lost][0])
}

// buildMutant builds the gateway with a patched copy of one file.
func buildMutant(t *testing.T) (binary string) {
	root, dir := testbed.Root(t), t.TempDir()
	original := filepath.Join(root, patchedFile)
	source, err := os.ReadFile(original)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(source), commitStep),
		"the patch no longer applies: %s must have %q exactly once. Update commitStep and ackFirst", patchedFile, commitStep)

	patched, overlay, binary := filepath.Join(dir, "pipeline.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "dlq")
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{original: patched}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(patched, []byte(strings.Replace(string(source), commitStep, ackFirst, 1)), 0o600))
	require.NoError(t, os.WriteFile(overlay, replacements, 0o600))

	build := exec.Command("go", "build", "-overlay", overlay, "-buildvcs=false", "-ldflags=-w", "-o", binary, "./cmd/dlq")
	build.Dir = root
	output, err := build.CombinedOutput()
	require.NoError(t, err, "the patched gateway does not build. If the real one does, update ackFirst:\n%s", output)
	return binary
}
