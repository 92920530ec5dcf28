package catalog

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/dlq-gateway/dlq/drivers"
)

const (
	// An answer serves for answerAge. A failure to answer serves for failureAge plus
	// the time that it wasted.
	answerAge     = 3 * time.Second
	failureAge    = 200 * time.Millisecond
	answerTimeout = 5 * time.Second
	maxAnswers    = 10_000

	// Capture lets an answer serve for agePerRoute for each route of its queue. The
	// rate of questions then does not grow with the number of routes.
	agePerRoute = 300 * time.Millisecond
	// Capture asks one memo at most captureBurst questions at once, then one a second.
	// Without this, a subject for each message would be a question for each message.
	captureBurst = 32
)

var errNotAsked = fmt.Errorf("%w: it has not been asked yet", ErrBroker)

type captureKey struct{}

// ForCapture returns a context in which a route's descriptions are cheap enough to
// use for every message. They can be older, and the last good one serves while
// the broker does not answer. routes is how many routes share the queue.
func ForCapture(ctx context.Context, routes int) context.Context {
	return context.WithValue(ctx, captureKey{}, max(answerAge, time.Duration(routes)*agePerRoute))
}

// memo remembers a broker's answers. One that is in use is refreshed in the
// background before it expires, so a steady caller never waits.
type memo[T any] struct {
	mu          sync.Mutex
	answers     map[string]*answer[T]
	capturePace *rate.Limiter
}

type answer[T any] struct {
	// value is the latest good answer, if hasValue. err is from the latest question.
	value    T
	hasValue bool
	err      error
	time     time.Time
	// wasted is how long the latest question took to fail.
	wasted time.Duration
	// asking is closed when the question under way ends. It is nil if there is none.
	asking chan struct{}
	// askedEarly says that the question under way began while the answer still served.
	askedEarly bool
}

// plan says whether to ask the broker, and whether the caller must wait for it.
// captureAge is zero outside capture.
func (a *answer[T]) plan(captureAge time.Duration) (ask, wait bool) {
	age, maxAge := time.Since(a.time), max(answerAge, captureAge)
	switch {
	case a.time.IsZero():
		return true, true
	case a.err == nil:
		return age > maxAge*2/3, age > maxAge && !a.askedEarly
	case captureAge == 0:
		expired := age > failureAge+a.wasted
		return expired, expired
	case errors.Is(a.err, drivers.ErrNotFound):
		// The broker answers, and the queue may have been created since.
		return age > maxAge/10, age > maxAge/10
	}
	return age > maxAge/10+a.wasted, false
}

func (a *answer[T]) result(keepGood bool) (T, error) {
	if a.hasValue && (a.err == nil || keepGood) {
		return a.value, nil
	}
	var none T
	return none, a.err
}

// get returns an error that is drivers.ErrNotFound or ErrBroker.
func (m *memo[T]) get(ctx context.Context, key string, question func(context.Context) (T, error)) (T, error) {
	captureAge, forCapture := ctx.Value(captureKey{}).(time.Duration)
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.answerTo(key)
	ask, wait := a.plan(captureAge)
	if ask && a.asking == nil && (!forCapture || m.capturePace.Allow()) {
		a.asking, a.askedEarly = make(chan struct{}), !wait
		// Other callers share the answer, so this one's leaving does not end the question.
		go m.ask(context.WithoutCancel(ctx), a, question)
	}
	if asking := a.asking; wait && asking != nil {
		m.mu.Unlock()
		select {
		case <-asking:
		case <-ctx.Done():
		}
		m.mu.Lock()
		if a.asking == asking {
			var none T
			return none, fmt.Errorf("%w: %w", ErrBroker, ctx.Err())
		}
	}
	return a.result(forCapture)
}

// last returns the latest good answer, however old, or why there is none. It does no I/O.
func (m *memo[T]) last(key string) (T, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answerTo(key).result(true)
}

// answerTo finds or adds an answer. The caller holds mu.
func (m *memo[T]) answerTo(key string) *answer[T] {
	if a := m.answers[key]; a != nil {
		return a
	}
	if m.answers == nil {
		m.capturePace = rate.NewLimiter(1, captureBurst)
	}
	if m.answers == nil || len(m.answers) >= maxAnswers {
		m.answers = map[string]*answer[T]{}
	}
	m.answers[key] = &answer[T]{err: errNotAsked}
	return m.answers[key]
}

func (m *memo[T]) ask(ctx context.Context, a *answer[T], question func(context.Context) (T, error)) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	start := time.Now()
	value, err := question(ctx)
	if err != nil && !errors.Is(err, drivers.ErrNotFound) {
		err = fmt.Errorf("%w: %w", ErrBroker, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err == nil {
		a.value, a.hasValue = value, true
	}
	a.err, a.time, a.wasted = err, time.Now(), time.Since(start)
	close(a.asking)
	a.asking, a.askedEarly = nil, false
}
