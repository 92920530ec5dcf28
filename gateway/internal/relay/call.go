package relay

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

const (
	// callTimeout is shorter than the deadline that the SDKs give a call.
	callTimeout = 20 * time.Second
	checkEvery  = 200 * time.Millisecond
	// silentGrace is how long a silent replica still has to take a call. After an outage of
	// the store, every replica is silent until it has connected again.
	silentGrace = 3 * time.Second
)

var (
	// ErrGone says that the replica has stopped, and that the call had no effect.
	ErrGone = errors.New("the replica has stopped")

	errNotTaken = problem.New(problem.Unavailable, "the replica that must serve this call does not answer; nothing was changed")
	errNoAnswer = problem.New(problem.Unknown, "the replica that must serve this call did not answer; it may or may not have served it")
)

// Call has the replica with a key answer a request. An error says whether the call had no
// effect or may have had one.
func (r *Relay) Call(ctx context.Context, to Key, request []byte) ([]byte, error) {
	if !r.store.Shared() {
		return nil, ErrGone
	}
	id := rand.Text()
	plain, err := json.Marshal(call{ReplyTo: r.key.address(), Request: request})
	if err != nil {
		return nil, err
	}
	sealed, err := to.seal(id, plain)
	if err != nil {
		return nil, err
	}
	answer := r.expect(answerID(id))
	defer r.stopExpecting(answerID(id))

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := r.store.PostMail(ctx, to.address(), store.Mail{ID: id, Body: sealed}); err != nil {
		return nil, err
	}
	select {
	case r.posted <- struct{}{}:
	default:
	}

	checks := time.NewTicker(checkEvery)
	defer checks.Stop()
	for posted := time.Now(); ; {
		select {
		case body := <-answer:
			return to.open(answerID(id), body)
		case <-ctx.Done():
			return nil, r.withdraw(ctx, to, id, errNotTaken)
		case <-checks.C:
		}
		presence, err := r.store.FindReplica(ctx, to.address())
		gone := presence == store.Absent || presence == store.Silent && time.Since(posted) > silentGrace
		if err == nil && gone && len(answer) == 0 {
			return nil, r.withdraw(ctx, to, id, ErrGone)
		}
	}
}

// withdraw takes a call back, and returns ifNotTaken if its replica never saw it.
func (r *Relay) withdraw(ctx context.Context, to Key, id string, ifNotTaken error) error {
	ctx, cancel := lastChance(ctx)
	defer cancel()
	if withdrawn, err := r.store.WithdrawMail(ctx, to.address(), id); err != nil || !withdrawn {
		return errNoAnswer
	}
	return ifNotTaken
}

func (r *Relay) expect(id string) chan []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting[id] = make(chan []byte, 1)
	return r.waiting[id]
}

func (r *Relay) stopExpecting(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.waiting, id)
}

func (r *Relay) expectsAnswers() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.waiting) > 0
}

// passAnswer gives mail to the call that waits for it, and says whether there is one.
func (r *Relay) passAnswer(mail store.Mail) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer, found := r.waiting[mail.ID]
	if found {
		answer <- mail.Body
		delete(r.waiting, mail.ID)
	}
	return found
}
