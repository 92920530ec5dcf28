package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
)

// SIGUSR1 starts a CPU profile. The next one writes it, with a heap profile, to
// the working folder.
func init() {
	toggles := make(chan os.Signal, 1)
	signal.Notify(toggles, syscall.SIGUSR1)
	go func() {
		for range toggles {
			if err := profileUntil(toggles); err != nil {
				panic(err)
			}
			fmt.Println("profile written")
		}
	}()
}

func profileUntil(stop <-chan os.Signal) error {
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	fmt.Println("profile started")
	<-stop
	pprof.StopCPUProfile()
	if err := pprof.WriteHeapProfile(&heap); err != nil {
		return err
	}
	return errors.Join(os.WriteFile("cpu.pprof", cpu.Bytes(), 0o600), os.WriteFile("heap.pprof", heap.Bytes(), 0o600))
}
