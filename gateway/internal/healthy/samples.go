// Package healthy supplies messages that did not fail, to compare letters with. It keeps a
// bounded sample of what passes through the gateway, in memory only. Where the broker is a
// log, it can read the source instead. It writes nothing to the store.
package healthy

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// sampleSize is the most messages of one route.
	sampleSize = 2000
	// horizon is about how many of a route's latest messages its sample is drawn from. Past
	// it, one message in ten is copied.
	horizon = 10 * sampleSize
	// routeBytes bounds one route's sample, and totalBytes all of them, which share it evenly.
	routeBytes, totalBytes = 4 << 20, 32 << 20
)

// Samples holds each route's sample on one replica. The zero value is empty. It is safe
// for concurrent use.
type Samples struct {
	mu     sync.Mutex
	routes map[int64]*reservoir
}

// reservoir is a random sample that slowly replaces old messages with new ones.
type reservoir struct {
	offered int64
	// failures counts those that no later message has made up for.
	failures int
	entries  []entry
	bytes    int
}

// entry is an encoded message, which shares no memory with its request.
type entry struct {
	number int64
	data   []byte
}

// Passed offers a message to the sample. A route that keeps no bodies keeps no sample.
func (s *Samples) Passed(route *catalog.Route, m *dlqv1.Message) {
	if route.Capture.OmitPayload {
		return
	}
	s.mu.Lock()
	r := s.reservoirOf(route.ID)
	r.offered++
	number, room := r.offered, s.room()
	outweighed := r.failures > 0 && (len(r.entries) >= sampleSize || r.bytes >= room*3/4)
	r.failures = max(r.failures-1, 0)
	s.mu.Unlock()
	if outweighed || rand.Int64N(min(number, horizon)) >= sampleSize || proto.Size(m) > room/2 {
		return
	}
	data, err := proto.Marshal(m)
	if err != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// If the route was forgotten meanwhile, r is garbage and the message goes with it.
	r.shrink(sampleSize-1, s.room()-len(data))
	r.entries, r.bytes = append(r.entries, entry{number, data}), r.bytes+len(data)
}

// Failed keeps as many further messages out of a full sample. In an incident, messages pass
// and then fail. They would otherwise replace the healthy ones just when those are needed.
func (s *Samples) Failed(route *catalog.Route, failures int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.routes[route.ID]; r != nil {
		r.failures = min(r.failures+failures, horizon)
	}
}

// reservoirOf makes the other routes give up some room for a new one. The caller holds mu.
func (s *Samples) reservoirOf(route int64) *reservoir {
	if r := s.routes[route]; r != nil {
		return r
	}
	if s.routes == nil {
		s.routes = map[int64]*reservoir{}
	}
	s.routes[route] = &reservoir{}
	for _, r := range s.routes {
		r.shrink(sampleSize, s.room())
	}
	return s.routes[route]
}

// room is the bytes that each route may use. The caller holds mu.
func (s *Samples) room() int { return min(routeBytes, totalBytes/max(len(s.routes), 1)) }

// shrink drops entries at random until the rest are within the limits.
func (r *reservoir) shrink(count, bytes int) {
	for len(r.entries) > 0 && (len(r.entries) > count || r.bytes > bytes) {
		i, last := rand.IntN(len(r.entries)), len(r.entries)-1
		r.bytes -= len(r.entries[i].data)
		r.entries[i], r.entries[last] = r.entries[last], entry{}
		r.entries = r.entries[:last]
	}
}

// Forget drops the samples of some routes or, if none is given, of all.
func (s *Samples) Forget(routes ...int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(routes) == 0 {
		clear(s.routes)
	}
	for _, route := range routes {
		delete(s.routes, route)
	}
}

// messages returns a route's sample, oldest first.
func (s *Samples) messages(route int64) (messages []*dlqv1.Message) {
	var entries []entry
	s.mu.Lock()
	if r := s.routes[route]; r != nil {
		entries = slices.Clone(r.entries)
	}
	s.mu.Unlock()
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.number, b.number) })
	for _, e := range entries {
		m := &dlqv1.Message{}
		if proto.Unmarshal(e.data, m) == nil {
			messages = append(messages, m)
		}
	}
	return messages
}
