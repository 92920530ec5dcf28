package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// limitHeap makes Go collect garbage sooner when the budget is in use. By default it
// lets garbage grow as large as the live heap.
func limitHeap(budget int64) {
	// The rest of the heap is the drivers' buffers, schemas and the selections of replays.
	const rest = 192 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(budget + rest)
	}
	if os.Getenv("GOGC") == "" {
		paceCollections()
	}
}

// paceCollections lets a small heap grow further between collections, which would
// otherwise run dozens of times a second in a flood. It looks again after each one.
func paceCollections() {
	const roomyHeap, leastPercent, mostPercent = 112 << 20, 50, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100*roomyHeap/max(int(live[0].Value.Uint64()), 1) - 100
	debug.SetGCPercent(min(max(percent, leastPercent), mostPercent))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollections() }, struct{}{})
}
