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

// killAfterEarlyAck kills a gateway once it has acknowledged an advisory that it
// cannot have stored. A fixed time for that is too short on a busy machine.
var killAfterEarlyAck = fault{"kill -9 after an early acknowledgement", thenKill(fault{inject: func(w *world, s strike) func() {
	broker := w.brokers["nats"].(*natsBroker)
	require.Eventually(w.t, func() bool { return w.backlog() == 0 }, patience, poll, "the first wave was not handled")
	restore := s.victim.storeLink.Cut()
	before, ok := broker.advisories(w.t.Context())
	require.True(w.t, ok)
	w.wave()
	require.Eventually(w.t, func() bool {
		now, _ := broker.advisories(w.t.Context())
		return now.FirstSeq > before.LastSeq+1
	}, patience, poll, "the mutant acknowledged nothing")
	return restore
}})}

func TestCatchesABuildThatAcknowledgesBeforeCommitting(t *testing.T) {
	t.Parallel()
	_, seed := readSettings(t)
	w := newWorld(t, setup{replicas: 1, brokers: []func(*testing.T) broker{startNATS}, binary: buildMutant(t)}, seed)

	w.endure(w.schedule([]quota{{fault: killAfterEarlyAck, short: 1}}, false, seed))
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
