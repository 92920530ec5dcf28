package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dlq-gateway/dlq/drivers"
)

// deadLetterName matches the words that people put in a dead-letter queue's name.
var deadLetterName = regexp.MustCompile(
	`(?i)dlq|dead.?letter|(^|[^a-z])(dlx|dl|dead|errors?|failed|failures?|faults?|poison|parking(.?lot)?|parked|rejected)($|[^a-z])`)

// The broker takes a minute to give up on a classic queue whose node is down.
const (
	countTimeout   = 5 * time.Second
	parallelCounts = 8
)

// survey is a virtual host, with what is known of each queue's consumers. A queue
// that did not answer is in neither set.
type survey struct {
	*topology
	consumed, idle map[string]bool
}

// Discover proposes every lasting queue that is not a dead-letter or delay queue.
func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	t, err := b.management.topology(ctx)
	if err != nil {
		return nil, err
	}
	s := survey{topology: t, consumed: map[string]bool{}, idle: map[string]bool{}}
	var mutex sync.Mutex
	counts, counting := errgroup.WithContext(ctx)
	counts.SetLimit(parallelCounts)
	for name, q := range t.queues {
		if !q.lasts() {
			continue
		}
		counts.Go(func() error {
			ctx, cancel := context.WithTimeout(counting, countTimeout)
			defer cancel()
			found, err := b.consumersOf(ctx, name)
			if replyCode(err) != 0 || errors.Is(err, context.DeadlineExceeded) {
				return nil
			}
			mutex.Lock()
			defer mutex.Unlock()
			s.consumed[name], s.idle[name] = found.any(), !found.any()
			return err
		})
	}
	if err := cmp.Or(counts.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return s.propose(), nil
}

func (s survey) propose() (routes []drivers.Route) {
	holdsDeadLetters := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.queues)) {
		q := s.queues[name]
		if !q.lasts() {
			continue
		}
		route := drivers.Route{Source: name, DeadLetters: s.proposeDeadLetters(q)}
		holdsDeadLetters[route.DeadLetters] = true
		if isDelayQueue := q.waits() && s.idle[name] && route.DeadLetters == ""; !isDelayQueue {
			routes = append(routes, route)
		}
	}
	return slices.DeleteFunc(routes, func(route drivers.Route) bool { return holdsDeadLetters[route.Source] })
}

// proposeDeadLetters names a queue only when it is the sole candidate. Draining
// the wrong one would take messages that are not dead.
func (s survey) proposeDeadLetters(source queue) string {
	candidates := slices.DeleteFunc(s.deadLetterTargets(source, nil), func(name string) bool {
		// A queue that dead-letters in turn is a stage of the user's own flow.
		_, forwards := s.queues[name].text("dead-letter-exchange")
		return forwards
	})
	if len(candidates) == 1 && s.holdsDeadLetters(candidates[0], source) {
		return candidates[0]
	}
	// MassTransit moves faults itself, to a queue named after the source.
	if faults, ok := s.queues[source.Name+"_error"]; ok && s.idle[faults.Name] {
		return faults.Name
	}
	return ""
}

// holdsDeadLetters asks for evidence that a queue is not live. Having no consumer
// is not enough, since a delay queue can feed a queue whose consumer is down.
func (s survey) holdsDeadLetters(name string, source queue) bool {
	if !s.idle[name] {
		return false
	}
	// A word that both names have proves nothing, as with "error-reports.delay" and "error-reports".
	if deadLetterWords(name) > deadLetterWords(source.Name) {
		return true
	}
	return s.consumed[source.Name] && !s.hasOtherInput(name)
}

func deadLetterWords(name string) int { return len(deadLetterName.FindAllString(name, -1)) }

// hasOtherInput says whether a queue is bound to an exchange that no queue dead-letters to.
func (t *topology) hasOtherInput(name string) bool {
	deadLetterExchanges := map[string]bool{"": true}
	for _, q := range t.queues {
		exchange, _ := q.text("dead-letter-exchange")
		deadLetterExchanges[exchange] = true
	}
	for exchange, bindings := range t.bindings {
		if !deadLetterExchanges[exchange] && slices.ContainsFunc(bindings, func(b binding) bool {
			return b.DestinationType == "queue" && b.Destination == name
		}) {
			return true
		}
	}
	return false
}

// lasts says whether a queue outlives its consumers and can be drained.
func (q queue) lasts() bool { return !q.Exclusive && !q.AutoDelete && q.Type != "stream" }
