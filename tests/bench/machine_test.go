package bench

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func hardware(t *testing.T) string {
	processors, err := cpu.Info()
	require.NoError(t, err)
	memory, err := mem.VirtualMemory()
	require.NoError(t, err)
	return fmt.Sprintf("%d cores of %s, %.0f GiB of memory, %s/%s, %s", runtime.NumCPU(), processors[0].ModelName,
		float64(memory.Total)/(1<<30), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

func (tr *trial) process() *process.Process {
	p, err := process.NewProcess(int32(tr.gateway.Pid()))
	require.NoError(tr, err)
	return p
}

func (tr *trial) cpuSeconds() float64 {
	times, err := tr.process().Times()
	require.NoError(tr, err)
	return times.User + times.System
}

// watchMemory samples the gateway's resident set until peak is called, which
// returns the largest in MB.
func (tr *trial) watchMemory() (peak func() float64) {
	gateway := tr.process()
	ctx, stop := context.WithCancel(tr.Context())
	var largest uint64
	var watcher errgroup.Group
	watcher.Go(func() error {
		for ticks := time.Tick(pollInterval); ctx.Err() == nil; <-ticks {
			memory, err := gateway.MemoryInfo()
			if err != nil {
				return err
			}
			largest = max(largest, memory.RSS)
		}
		return nil
	})
	return func() float64 {
		stop()
		require.NoError(tr, watcher.Wait())
		return float64(largest) / 1e6
	}
}
