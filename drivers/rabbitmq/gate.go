package rabbitmq

import "sync"

// gateBytes bounds the deliveries that have been read and not yet handed to the
// gateway. It holds a first window of the broker's largest messages by default.
const gateBytes = 48 << 20

// gate stops the reading of a socket while too many bytes are waiting. The window
// normally prevents that. The gate is for large messages that follow small ones,
// since the broker cannot take back the credit that it was given.
type gate struct {
	mutex   sync.Mutex
	room    *sync.Cond
	waiting int64
	removed bool
	// blocked is closed while a delivery is held at the gate.
	blocked chan struct{}
}

func newGate() *gate {
	g := &gate{blocked: make(chan struct{})}
	g.room = sync.NewCond(&g.mutex)
	return g
}

// enter counts a delivery, once there is room. One goroutine calls it.
func (g *gate) enter(size int64) (waited bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.isFull() {
		waited = true
		close(g.blocked)
		for g.isFull() {
			g.room.Wait()
		}
		g.blocked = make(chan struct{})
	}
	g.waiting += size
	return waited
}

func (g *gate) isFull() bool { return g.waiting >= gateBytes && !g.removed }

// leave stops counting bytes that the gateway has taken.
func (g *gate) leave(size int64) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.waiting -= size
	g.room.Signal()
}

// remove lets everything through, for a receiver that throws deliveries away.
func (g *gate) remove() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.removed = true
	g.room.Signal()
}

// whenBlocked returns a channel that is closed if the socket is not being read.
func (g *gate) whenBlocked() <-chan struct{} {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.blocked
}
