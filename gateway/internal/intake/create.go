package intake

import (
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// create makes an arrival a letter with the given status. If there is no room
// it returns nil, and the arrival's result says why.
func (g *ledger) create(a *arrival, status lifecycle.Status) *store.Letter {
	if g.twins == nil {
		g.twins = loadTwins(g.tx, g.arrivals)
		if g.route.HasQuota() {
			g.usedLetters, g.usedBytes = g.tx.Usage()
		}
	}
	a.result.Err = g.checkRoom(a)
	if a.result.Err == nil && !a.encoded {
		a.encode()
	}
	if a.result.Err != nil {
		return nil
	}

	status.StateTime, status.Group, status.Flags = g.tx.Now, a.group.ID, a.flags
	l := &store.Letter{
		CreateTime: g.tx.Now, Payload: a.payload, Size: int64(len(a.body)), Digest: a.clues.Digest, Status: status,
		BusinessKey: identity.Key(a.businessKey), OrderKey: identity.Key(a.orderKey), Position: identity.Position(a.message.GetOrigin()),
	}
	l.Flags |= g.twins.beside(a, l).Flags()
	g.enqueue(a, l)
	g.tx.Create(l, a.content)
	g.tx.CountFailure(a.group)

	a.stored = true
	g.usedLetters, g.usedBytes = g.usedLetters+1, g.usedBytes+l.Size
	g.remember(a, l.ID, 0)
	g.twins.add(a, l)
	if l.OrderKey != "" {
		g.origins[l.ID] = a.message.GetOrigin()
	}
	return l
}

func (g *ledger) checkRoom(a *arrival) error {
	// Capture checks for room before it takes a batch from the broker.
	if a.captured() {
		return nil
	}
	if err := g.store.Room(); err != nil {
		return err
	}
	return g.route.CheckQuota(g.usedLetters, g.usedBytes)
}

// enqueue gives a new letter its place among the open letters of its key.
func (g *ledger) enqueue(a *arrival, l *store.Letter) {
	if !g.route.Holds() || l.OrderKey == "" {
		return
	}
	queue, held := g.queues[l.OrderKey]
	if held {
		facts := lifecycle.Queue{Head: g.letterMark(queue.Head), HeadPosition: queue.Head.Position, LastPosition: queue.LastPosition}
		l.Position = g.route.Order().Enqueue(facts, g.markOf(a, nil), l.State)
	}
	if !held || l.Position < queue.Head.Position {
		queue.Head = l
	}
	queue.LastPosition = max(queue.LastPosition, l.Position)
	g.queues[l.OrderKey] = queue
}
