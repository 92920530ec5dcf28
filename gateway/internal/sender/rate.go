package sender

import (
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/policy/pacing"
)

// brokerRates paces the routes of each broker together, where the broker has a cap.
type brokerRates struct {
	mu     sync.Mutex
	pacers map[string]*pacing.Pacer
}

func (b *brokerRates) use(broker string, use func(*pacing.Pacer)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pacers == nil {
		b.pacers = map[string]*pacing.Pacer{}
	}
	if b.pacers[broker] == nil {
		b.pacers[broker] = &pacing.Pacer{}
	}
	use(b.pacers[broker])
}

// routeBudget returns how many letters the route may send now, or else how long to wait.
func (s *routeSender) routeBudget() (int, time.Duration) {
	allowed, wait := s.pacer.Allow(s.route.Replay.Rate, time.Now())
	if s.brokerRate > 0 {
		s.brokerRates.use(s.route.Broker, func(shared *pacing.Pacer) {
			byBroker, brokerWait := shared.Allow(s.brokerRate, time.Now())
			allowed, wait = min(allowed, byBroker), max(wait, brokerWait)
		})
	}
	return allowed, wait
}

// chargeBroker counts a batch against its broker's cap as it leaves, so that the broker's
// other routes see it at once. A route that sets its own rate is not capped.
func (s *routeSender) chargeBroker(batch []*claimed) {
	s.brokerRate = batch[0].Destination.MaxRate
	if s.route.Replay.OwnRate {
		s.brokerRate = 0
	}
	if s.brokerRate > 0 {
		s.brokerRates.use(s.route.Broker, func(shared *pacing.Pacer) { shared.Spend(len(batch), time.Now()) })
	}
}
