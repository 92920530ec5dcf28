// Package bench measures the real binary against real servers, each figure beside
// a baseline from the same run. It checks that the work was done, and never
// fails on speed.
//
//	DLQ_BENCH           some of plain,schema,encrypted,report,screen,receive, which is the default,
//	                    and at most one of scale,kafka,rabbitmq,replicas,routes
//	DLQ_BENCH_STORES    sqlite,postgres
//	DLQ_BENCH_MESSAGES  144000; scale takes 2,000,000 for that, and the slower workloads a part
//	DLQ_BENCH_RUNS      3; the table shows medians. Scale and idling are measured once
//	DLQ_BENCH_PROFILE   1 writes CPU and heap profiles of each timed step to .cache/bench
//
// Stores live in $TMPDIR, which must be on a real disk for commits to cost anything.
package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed"
)

// A large workload needs much memory, disk or time, so it runs only when it is named.
var workloads = []struct {
	name  string
	run   func(*suite, *testing.T)
	large bool
}{
	{"plain", (*suite).plain, false},
	{"schema", (*suite).schema, false},
	{"encrypted", (*suite).encrypted, false},
	{"report", (*suite).report, false},
	{"screen", (*suite).screen, false},
	{"receive", (*suite).receive, false},
	{"scale", (*suite).scale, true},
	{"kafka", (*suite).kafka, true},
	{"rabbitmq", (*suite).rabbitMQ, true},
	{"replicas", (*suite).replicas, true},
	{"routes", (*suite).routes, true},
}

// suite is what the environment asked for, and what has been measured so far.
type suite struct {
	stores         []string
	messages, runs int
	profile        bool
	outputDir      string
	samples        map[string]samples // By store.
}

func TestBench(t *testing.T) {
	if os.Getenv("DLQ_BENCH") == "" {
		t.Skip("run make bench, or set DLQ_BENCH")
	}
	var small, large []string
	for _, workload := range workloads {
		if workload.large {
			large = append(large, workload.name)
		} else {
			small = append(small, workload.name)
		}
	}
	chosen := choose(t, "DLQ_BENCH", small, large...)
	require.LessOrEqual(t, len(slices.DeleteFunc(large, func(name string) bool { return !slices.Contains(chosen, name) })), 1,
		"run one large workload at a time")
	if slices.Contains(chosen, "schema") || slices.Contains(chosen, "encrypted") || slices.Contains(chosen, "scale") {
		chosen = append(chosen, "plain") // It is their baseline.
	}
	s := &suite{
		stores:    choose(t, "DLQ_BENCH_STORES", []string{"sqlite", "postgres"}),
		messages:  number(t, "DLQ_BENCH_MESSAGES", 144_000, 1000),
		runs:      number(t, "DLQ_BENCH_RUNS", 3, 1),
		profile:   number(t, "DLQ_BENCH_PROFILE", 0, 0) > 0,
		outputDir: filepath.Join(testbed.Root(t), ".cache", "bench"),
		samples:   map[string]samples{"sqlite": {}, "postgres": {}},
	}
	require.NoError(t, os.MkdirAll(s.outputDir, 0o755))
	s.build(t)

	for _, workload := range workloads {
		if slices.Contains(chosen, workload.name) {
			t.Run(workload.name, func(t *testing.T) { workload.run(s, t) })
		}
	}

	page := s.markdown(t)
	fmt.Print("\n" + page + "\n")
	require.NoError(t, os.WriteFile(filepath.Join(s.outputDir, "results.md"), []byte(page), 0o644))
}

// each runs a trial on every store, and keeps the samples of those that pass.
func (s *suite) each(t *testing.T, runs int, measure func(*trial)) {
	for run := range runs {
		for _, store := range s.stores {
			t.Run(fmt.Sprintf("%s-%d", store, run+1), func(t *testing.T) {
				tr := &trial{T: t, suite: s, store: store, first: run == 0, samples: samples{}}
				measure(tr)
				if !t.Failed() {
					s.samples[store].merge(tr.samples)
				}
			})
		}
	}
}

func choose(t *testing.T, variable string, usual []string, others ...string) []string {
	value := strings.ToLower(cmp.Or(os.Getenv(variable), "default"))
	if value == "default" {
		return usual
	}
	chosen := strings.Fields(strings.ReplaceAll(value, ",", " "))
	require.Subset(t, slices.Concat(usual, others), chosen, "%s takes a list of these", variable)
	return chosen
}

func number(t *testing.T, variable string, fallback, least int) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(variable), strconv.Itoa(fallback)))
	require.NoError(t, err, variable)
	require.GreaterOrEqual(t, n, least, variable)
	return n
}
