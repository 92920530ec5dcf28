package rabbitmq

import (
	"context"
	"sync"
	"time"
)

const (
	// managementPatience is how long capture or a replay waits for the management API.
	managementPatience = 4 * time.Second
	// restFactor keeps the API of a large virtual host from being busy all the time.
	// A snapshot that is not asked for fresh serves for this many times its reading.
	restFactor = 5
)

// snapshots shares readings of the topology among all routes.
type snapshots struct {
	// ctx ends the readings when the broker closes.
	ctx  context.Context
	stop context.CancelFunc

	mutex  sync.Mutex
	latest *snapshot
}

// snapshot is one reading. The fields after done are set once it is closed.
type snapshot struct {
	started time.Time
	done    chan struct{}

	took     time.Duration
	topology *topology
	err      error
}

// snapshot returns a reading that is recent or under way. With a maxAge of zero it
// starts a new one.
func (m *management) snapshot(maxAge time.Duration) *snapshot {
	m.snapshots.mutex.Lock()
	defer m.snapshots.mutex.Unlock()
	if latest := m.snapshots.latest; latest != nil && maxAge > 0 && !latest.isOlderThan(maxAge) {
		return latest
	}
	s := &snapshot{started: time.Now(), done: make(chan struct{})}
	m.snapshots.latest = s
	go func() {
		defer close(s.done)
		s.topology, s.err = m.readTopology(m.snapshots.ctx)
		s.took = time.Since(s.started)
	}()
	return s
}

func (s *snapshot) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *snapshot) isOlderThan(age time.Duration) bool {
	return s.isDone() && time.Since(s.started) > max(age, restFactor*s.took)
}

func (s *snapshot) wait(ctx context.Context) (*topology, error) {
	select {
	case <-s.done:
	case <-ctx.Done():
	}
	if !s.isDone() {
		return nil, ctx.Err()
	}
	return s.topology, s.err
}

// topology reads the virtual host as it is now.
func (m *management) topology(ctx context.Context) (*topology, error) {
	if m == nil {
		return nil, errNoManagement
	}
	return m.snapshot(0).wait(ctx)
}

// topologyWith returns a recent topology that has a queue, or nil. It gives up soon
// on a slow API, which must not stop capture or replays.
func (m *management) topologyWith(ctx context.Context, queue string, maxAge time.Duration) *topology {
	if m == nil {
		return nil
	}
	// The second try is for a queue that is newer than the snapshot.
	for _, age := range [...]time.Duration{maxAge, 0} {
		s := m.snapshot(age)
		waiting, cancel := context.WithDeadline(ctx, s.started.Add(managementPatience))
		t, err := s.wait(waiting)
		cancel()
		if err != nil {
			return nil
		}
		if _, found := t.queues[queue]; found {
			return t
		}
	}
	return nil
}
