package receive

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// lockSlack allows for a broker that is late to notice an expired lock.
const lockSlack = time.Second

// recoverLocked fills the backlog with the messages that an earlier receiver
// left locked, as after a crash, and puts it in source order. Until then nothing
// is handed out, since any other message could be a later one of their keys.
func (p *Pool) recoverLocked(route *catalog.Route, receiver drivers.PendingReporter) error {
	p.mu.Lock()
	p.recovering = true
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.recovering = false
		slices.SortStableFunc(p.backlog, func(a, b *held) int {
			return cmp.Compare(identity.Position(a.delivery.Message.GetOrigin()), identity.Position(b.delivery.Message.GetOrigin()))
		})
	}()
	unlocked := time.Now().Add(receiver.LockPeriod() + lockSlack)
	for missing := receiver.LockedAtOpen(); missing > 0; {
		ctx, cancel := context.WithTimeout(p.ctx, max(time.Until(unlocked), 0)+lockSlack)
		late := time.Now().After(unlocked)
		// Nothing can be settled until these are back, so waiting for memory would never end.
		fetched, err := p.receive(ctx, route, receiver, missing, p.reader.ReceiveNow)
		cancel()
		p.mu.Lock()
		p.keep(fetched)
		p.mu.Unlock()
		fresh := slices.ContainsFunc(fetched, func(h *held) bool { return !h.delivery.Redelivered })
		if len(fetched) == 0 || fresh && late {
			// The rest were settled by someone else, or have run out of deliveries.
			return err
		}
		for _, h := range fetched {
			if h.delivery.Redelivered {
				missing--
			}
		}
		if fresh {
			timing.Sleep(p.ctx, time.Until(unlocked))
		}
	}
	return nil
}
