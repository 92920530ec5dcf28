package platform_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// startOnSmallDisk runs a gateway that is allowed to fill its disk.
func startOnSmallDisk(t *testing.T, policy string) (s *site, dir string) {
	dir, mounted := smallDisk(t, "32m")
	if !mounted {
		t.Skip("filling a disk to its last byte needs the right to mount a tmpfs")
	}
	return start(t, smallDiskConfig(dir, policy)), dir
}

func smallDiskConfig(dir, policy string) string {
	return fmt.Sprintf("store: sqlite:%s/dlq.db\nmin_free_disk: 1\nroutes: {orders: {source: @orders, %s}}", dir, policy)
}

// takeEveryByte fills the disk as another program would.
func takeEveryByte(t *testing.T, dir string) {
	filler := must(os.OpenFile(filepath.Join(dir, "filler"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))(t)
	defer filler.Close()
	var err error
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	require.ErrorIs(t, err, syscall.ENOSPC)
}

// reportUntilRefused reports batches of small letters until the gateway has no room for one.
func (s *site) reportUntilRefused() {
	for {
		request := &dlqv1.BatchReportFailuresRequest{Route: "orders"}
		for range 200 {
			request.Failures = append(request.Failures, &dlqv1.Failure{Message: s.message("orders", strings.Repeat("x", 2000)), Reason: rejected})
		}
		response, err := s.Messages.BatchReportFailures(s.t.Context(), request)
		if err != nil {
			require.Equal(s.t, codes.ResourceExhausted, status.Code(err), "%v", err)
			return
		}
		if slices.ContainsFunc(response.GetVerdicts(), func(v *dlqv1.Verdict) bool { return v.GetLetterId() == "" }) {
			return
		}
	}
}

func TestPurgeCuresADiskThatTheStoreFilled(t *testing.T) {
	t.Parallel()
	s, _ := startOnSmallDisk(t, "")
	for round := range 2 {
		s.reportUntilRefused()
		require.Greater(t, s.Counts(t, "orders").GetDead(), int64(2000), "round %d", round)

		s.purgeDead("orders")

		require.Zero(t, s.Counts(t, "orders").GetDead())
		_ = gatewaybed.Await(t, "intake", func() error { return s.tryReport("orders", "after") }, func(err error) bool { return err == nil })
		require.Equal(t, []string{"after"}, s.replayed("orders"))
	}
}

func TestLettersCanBeExportedAndPurgedOnADiskWithNoByteFree(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*site, string){
		"while running": func(s *site, dir string) { takeEveryByte(s.t, dir) },
		"after a stop": func(s *site, dir string) {
			s.Stop()
			takeEveryByte(s.t, dir)
			s.Restart()
		},
		"after a crash": func(s *site, dir string) {
			s.Kill()
			takeEveryByte(s.t, dir)
			s.Restart()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, dir := startOnSmallDisk(t, "")
			const letters = 3000
			for range letters / 1000 {
				s.reject("orders", slices.Repeat([]string{strings.Repeat("x", 2000)}, 1000)...)
			}
			prepare(s, dir)

			require.Equal(t, letters, strings.Count(s.cli("export"), "\n"))
			takeEveryByte(t, dir)
			s.discard("orders", everything)
			takeEveryByte(t, dir)
			require.Contains(t, s.cli("letters", "purge", "orders", "--all", "--yes"), "Purged 3,000 letters")

			s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: letters, Purged: letters})
			require.Contains(t, s.audit("orders")[len(s.audit("orders"))-1], "purge 3000")
		})
	}
}

func TestRetentionPurgesOnADiskWithNoByteFree(t *testing.T) {
	t.Parallel()
	s, dir := startOnSmallDisk(t, "")
	s.reject("orders", slices.Repeat([]string{strings.Repeat("x", 2000)}, 1000)...)
	s.Stop()
	takeEveryByte(t, dir)

	s.WriteFile("dlq.yaml", s.expand(t, smallDiskConfig(dir, "retention: {dead: 1s, closed: 1s}")))
	s.Restart()

	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 1000, Purged: 1000})
}
