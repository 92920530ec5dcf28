package platform_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/disk"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// smallDisk returns a folder that is a filesystem of the given size, if the test may mount one.
func smallDisk(t *testing.T, size string) (dir string, mounted bool) {
	dir = t.TempDir()
	if exec.Command("mount", "-t", "tmpfs", "-o", "size="+size, "tmpfs", dir).Run() != nil {
		return dir, false
	}
	t.Cleanup(func() { require.NoError(t, exec.Command("umount", "--lazy", dir).Run()) })
	return dir, true
}

func freeSpace(t *testing.T, dir string) int64 { return int64(must(disk.Usage(dir))(t).Free) }

// fill grows a file until the disk has about this much room, and returns its path.
func fill(t *testing.T, dir string, leave int64) string {
	filler := must(os.Create(filepath.Join(dir, "filler")))(t)
	defer filler.Close()
	block := make([]byte, 128<<10)
	for range (freeSpace(t, dir) - leave) / int64(len(block)) {
		must(filler.Write(block))(t)
	}
	return filler.Name()
}

// awaitStoppedCapture waits until the drain itself has found that there is no room.
func (s *site) awaitStoppedCapture(route string) {
	s.t.Helper()
	s.awaitOutput("dead letters stay with the broker")
	s.AwaitHealth(s.t, route, stopped)
}

func TestFullDiskStopsIntakeUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	t.Run("below min_free_disk", func(t *testing.T) {
		t.Parallel()
		dir, mounted := smallDisk(t, "128m")
		// The margin holds the store's reserve and log, and what is accepted before the disk is next measured.
		margin := int64(48 << 20)
		if !mounted {
			margin = 256 << 20 // Other programs share this disk.
		}
		minFree := freeSpace(t, dir) - margin
		outlastFullDisk(t, dir, minFree, minFree-margin, "min_free_disk")
	})
	t.Run("no space left", func(t *testing.T) {
		t.Parallel()
		dir, mounted := smallDisk(t, "32m")
		if !mounted {
			t.Skip("filling a disk to its last byte needs the right to mount a tmpfs")
		}
		outlastFullDisk(t, dir, 1, 128<<10, "disk")
	})
}

func outlastFullDisk(t *testing.T, dir string, minFree, leave int64, cause string) {
	s := start(t, fmt.Sprintf("store: sqlite:%s/dlq.db\nmin_free_disk: %d\nroutes: {orders: {source: @orders}}", dir, minFree))
	s.AwaitHealth(t, "orders", healthy)
	large := strings.Repeat("x", 512<<10)
	bodies := []string{"before"}
	first := s.reject("orders", bodies...)[0]

	filler := fill(t, dir, leave)
	refusal := gatewaybed.Await(t, "a refusal", func() error {
		err := s.tryReport("orders", large)
		if err == nil {
			bodies = append(bodies, large)
		}
		return err
	}, func(err error) bool { return err != nil })
	require.Equal(t, codes.ResourceExhausted, status.Code(refusal), "%v", refusal)
	require.ErrorContains(t, refusal, cause)

	stored, waiting := int64(len(bodies)), []string{large + "1", large + "2", large + "3"}
	s.exhaust("orders", waiting...)
	s.awaitStoppedCapture("orders")
	require.Equal(t, stored, s.Counts(t, "orders").GetReceived())
	require.Equal(t, dead, s.Letter(t, first).GetState(), "reading goes on")
	alive, _ := s.REST(http.MethodGet, "/healthz", "")
	require.Equal(t, http.StatusOK, alive)

	require.NoError(t, os.Remove(filler))
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: stored + 3, Dead: stored + 3})
	s.AwaitHealth(t, "orders", healthy)
	s.reject("orders", "after")
	want, got := slices.Concat(bodies, waiting, []string{"after"}), s.replayed("orders")
	require.True(t, slices.Equal(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))), "every message, once")
}

func TestQuotasPauseIntakeAndEvictNothing(t *testing.T) {
	t.Parallel()
	for quota, limit := range map[string]int{"max_letters": 2, "max_bytes": 10} {
		t.Run(quota, func(t *testing.T) {
			t.Parallel()
			s := start(t, fmt.Sprintf("routes: {orders: {source: @orders, capture: {%s: %d}}, search: {source: @search}}", quota, limit))
			s.AwaitHealth(t, "orders", healthy)
			s.reject("orders", "12345", "12345")

			err := s.tryReport("orders", "over")
			require.Equal(t, codes.ResourceExhausted, status.Code(err))
			require.ErrorContains(t, err, "capture."+quota)
			s.exhaust("orders", "waits")
			s.awaitStoppedCapture("orders")
			require.Equal(t, []int64{2, 2}, []int64{s.Counts(t, "orders").GetReceived(), s.Counts(t, "orders").GetDead()})
			s.reject("search", "another route goes on")

			s.purgeDead("orders")
			s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 3, Dead: 1, Purged: 2})
			require.Equal(t, []string{"waits"}, s.replayed("orders"))
		})
	}
}
