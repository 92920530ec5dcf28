package faults

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Each of the two stores must get this much in the full run.
const (
	fullFaults   = 100
	fullMessages = 50_000
)

func readSettings(t *testing.T) (full bool, seed uint64) {
	size := cmp.Or(os.Getenv("DLQ_FAULTS"), "short")
	require.Contains(t, []string{"short", "full"}, size, "DLQ_FAULTS")
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("DLQ_FAULTS_SEED"), "1"), 10, 64)
	require.NoError(t, err, "DLQ_FAULTS_SEED must be a whole number")
	t.Logf("DLQ_FAULTS=%s DLQ_FAULTS_SEED=%d", size, seed)
	return size == "full", seed
}

func TestOneGatewayOnSQLite(t *testing.T) {
	surviveOnSingleServers(t, 0, []quota{
		{kill, 2, 32}, {freeze, 1, 8}, {restartNATS, 1, 8}, {restartRabbitMQ, 0, 2},
		{cutBroker, 1, 16}, {loseConfirms, 2, 22}, {fillDisk, 1, 10}, {killFull, 1, 7},
	})
}

func TestThreeReplicasOnPostgreSQL(t *testing.T) {
	surviveOnSingleServers(t, 3, []quota{
		{kill, 1, 24}, {freeze, 1, 18}, {restartNATS, 0, 7}, {restartRabbitMQ, 0, 2},
		{cutBroker, 0, 10}, {loseConfirms, 1, 14}, {restartPostgres, 1, 8}, {cutStore, 0, 8}, {loseCommits, 1, 8}, {killCutOff, 1, 6},
	})
}

func surviveOnSingleServers(t *testing.T, replicas int, quotas []quota) {
	t.Parallel()
	full, seed := readSettings(t)
	faults, messages := survive(t, setup{replicas: replicas, brokers: []func(*testing.T) broker{startNATS, startRabbitMQ}}, quotas, full, seed)
	if full {
		require.GreaterOrEqual(t, faults, fullFaults)
		require.GreaterOrEqual(t, messages, fullMessages)
	}
}

// survive runs a schedule, accounts for every message and logs the totals.
func survive(t *testing.T, s setup, quotas []quota, full bool, seed uint64) (faults, messages int) {
	w := newWorld(t, s, seed)
	start := time.Now()
	struck := w.endure(w.schedule(quotas, full, seed))
	w.settle(time.Minute)
	evidence := w.evidence()
	report := Check(evidence)

	var doubts int64
	for _, name := range slices.Sorted(maps.Keys(struck)) {
		faults += struck[name]
		t.Logf("%4d × %s", struck[name], name)
	}
	for _, job := range evidence.Replays {
		doubts += job.GetCounts().GetInDoubt()
	}
	violations := byKind(report)
	t.Logf("totals: faults=%d messages=%d letters=%d sends=%d replays=%d redeliveries=%d left_in_doubt=%d flagged_letters=%d "+
		"flagged_duplicates=%d lost=%d unflagged_duplicates=%d violations=%d seconds=%.0f",
		faults, report.Messages, len(evidence.Letters), report.Sends, len(evidence.Replays), report.Redeliveries, doubts, report.FlaggedLetters,
		report.FlaggedDuplicates, len(violations[Lost]), len(violations[Duplicated]), len(report.Violations), time.Since(start).Seconds())

	for kind, details := range violations {
		t.Errorf("%d × %s, such as:", len(details), kind)
		for _, detail := range details[:min(len(details), 10)] {
			t.Log("  ", detail)
		}
	}
	for _, route := range evidence.Routes {
		require.Positive(t, route.GetCounts().GetReceived(), "letters of %s", route.GetName())
		// A letter that was parked has skipped its first failure, and may never need a replay.
		holds := route.GetPolicy().GetOrderingMode() == "hold"
		require.True(t, holds || slices.ContainsFunc(evidence.Replays, func(job *dlqv1.Replay) bool {
			return job.GetRoute() == route.GetName() && job.GetCounts().GetSent() > 0
		}), "no replay sent a letter of %s", route.GetName())
	}
	return faults, report.Messages
}

func byKind(report Report) map[Kind][]string {
	details := map[Kind][]string{}
	for _, v := range report.Violations {
		details[v.Kind] = append(details[v.Kind], v.Detail)
	}
	return details
}
