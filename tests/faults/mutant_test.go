package faults

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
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

func buildMutant(t *testing.T) (binary string) {
	binary = filepath.Join(t.TempDir(), "mutant")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binary, "./tests/faults/mutant")
	build.Dir = testbed.Root(t)
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}
