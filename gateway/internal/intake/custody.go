package intake

import (
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
)

type twinKey struct {
	businessKey string
	digest      identity.Digest
}

// create makes an arrival a letter with the given status. If there is no room
// it returns nil, and the arrival's result says why.
func (g *ledger) create(a *arrival, status store.Status) *store.Letter {
	if g.twins == nil {
		g.readForCreating()
	}
	// Capture checks for room before it takes a batch from the broker.
	if a.event.GetKind() != dlqv1.EventKind_EVENT_KIND_CAPTURED {
		if a.result.Err = g.store.Room(); a.result.Err == nil {
			a.result.Err = g.route.CheckQuota(g.usedLetters, g.usedBytes)
		}
	}
	if a.result.Err != nil || !a.packed && a.encode() != nil {
		return nil
	}
	status.StateTime, status.Group = g.tx.Now, a.group.ID
	l := &store.Letter{
		CreateTime: g.tx.Now, Payload: a.payload, Size: int64(len(a.body)), Digest: a.digest, Status: status,
		BusinessKey: identity.Key(a.businessKey), OrderKey: identity.Key(a.orderKey), Position: identity.Position(a.message.GetOrigin()),
	}
	l.Flags = a.flags
	g.enqueue(l)
	g.tx.Create(l, a.content)
	g.tx.CountFailure(a.group)
	a.stored = true
	g.usedLetters, g.usedBytes = g.usedLetters+1, g.usedBytes+l.Size
	g.remember(a, match{letter: l})
	if g.hasTwin(a, l) {
		l.Flags |= store.PossibleDuplicate
	}
	return l
}

func (g *ledger) readForCreating() {
	g.twins = make(map[twinKey]*store.Letter, len(g.arrivals))
	if g.route.HasQuota() {
		g.usedLetters, g.usedBytes = g.tx.Usage()
	}
	var keys []string
	var digests []identity.Digest
	for _, a := range g.arrivals {
		if a.businessKey != "" {
			keys, digests = append(keys, identity.Key(a.businessKey)), append(digests, a.digest)
		}
	}
	for _, l := range g.tx.Twins(keys, digests) {
		g.twins[twinKey{l.BusinessKey, l.Digest}] = l
	}
}

// enqueue gives a new letter its place among those of its key. Only a failure
// that is known to be earlier goes before the head.
func (g *ledger) enqueue(l *store.Letter) {
	if !g.route.Holds() || l.OrderKey == "" {
		return
	}
	queue, held := g.queues[l.OrderKey]
	if held && (l.Position == 0 || l.State == dlqv1.State_STATE_PARKED && l.Position < queue.Head.Position) {
		l.Position = queue.LastPosition
	}
	if !held || l.Position < queue.Head.Position {
		queue.Head = l
	}
	queue.LastPosition = max(queue.LastPosition, l.Position)
	g.queues[l.OrderKey] = queue
}

// hasTwin says whether an earlier letter may be the same message as this new one.
func (g *ledger) hasTwin(a *arrival, l *store.Letter) bool {
	if l.BusinessKey != "" {
		key := twinKey{l.BusinessKey, l.Digest}
		twin := g.twins[key]
		g.twins[key] = l
		// Two places in the source are two messages, unless one can be a send of the other.
		return twin != nil && (twin.Send > 0 || twin.Position == 0 || l.Position == 0 || twin.Position == l.Position)
	}
	lookup := a.anonymousLookup()
	if len(g.sightings[lookup]) == 0 {
		g.sight(lookup, a.exactProof(), match{letter: l})
		return false
	}
	return true
}
