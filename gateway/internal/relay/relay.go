// Package relay carries a call from one replica to another through the store that they
// share. It needs no port and no database session, so it also works through a pooler.
package relay

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	// A replica looks for mail after a twentieth of the time since it last had any, within
	// these bounds. So a busy one answers in milliseconds, and a quiet one costs little.
	quietShare = 20
	minPoll    = 2 * time.Millisecond
	maxPoll    = 100 * time.Millisecond
	// idlePoll is for a replica that expects no call. It still answers one that comes late.
	idlePoll = time.Second

	mailBatch   = 32
	forgetEvery = time.Minute
	// storeTimeout bounds each statement.
	storeTimeout = 5 * time.Second
)

// Handler is the part of a replica that answers calls.
type Handler interface {
	// Answer serves one call.
	Answer(ctx context.Context, request []byte) ([]byte, error)
	// ExpectsCalls says whether a call is likely, which makes the replica look for mail more often.
	ExpectsCalls() bool
}

// Relay is one replica's end. It is safe for concurrent use.
type Relay struct {
	store *store.Store
	key   Key
	// lease is how long a replica counts as alive after it last said so.
	lease time.Duration
	log   *slog.Logger
	// posted wakes the loop, which should then expect an answer.
	posted chan struct{}

	mu sync.Mutex
	// waiting has a channel for each call of this replica, by the id of its answer.
	waiting map[string]chan []byte
}

// call is the content of mail that asks for an answer.
type call struct {
	ReplyTo string
	Request []byte
}

func answerID(callID string) string { return callID + ".answer" }

// New returns a relay with a fresh key. It does nothing until Start.
func New(shared *store.Store, lease time.Duration, log *slog.Logger) *Relay {
	return &Relay{store: shared, key: NewKey(), lease: lease, log: log, posted: make(chan struct{}, 1), waiting: map[string]chan []byte{}}
}

// Key is what another replica needs to call this one.
func (r *Relay) Key() Key { return r.key }

// Start makes this replica known, and answers calls until stop is called.
func (r *Relay) Start(ctx context.Context, handler Handler) (stop func(), err error) {
	if !r.store.Shared() {
		return func() {}, nil
	}
	if err := r.renew(ctx); err != nil {
		return nil, fmt.Errorf("join the other replicas: %w", err)
	}
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	workers.Go(func() { r.stayAlive(running) })
	workers.Go(func() { r.readMail(running, handler) })
	return func() {
		cancel()
		workers.Wait()
		leaving, done := lastChance(ctx)
		defer done()
		// If this fails, the row runs out by itself.
		_ = r.store.RemoveReplica(leaving, r.key.address())
	}, nil
}

// lastChance returns a context for a statement that should run even though ctx has ended.
func lastChance(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
}

func (r *Relay) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(storeTimeout, r.lease))
	defer cancel()
	return r.store.RenewReplica(ctx, r.key.address(), r.lease)
}

func (r *Relay) stayAlive(ctx context.Context) {
	for forgot := time.Now(); timing.Sleep(ctx, r.lease/4); {
		err := r.renew(ctx)
		if err == nil && time.Since(forgot) > forgetEvery {
			forgot, err = time.Now(), r.store.ForgetMail(ctx)
		}
		if err != nil {
			r.log.Debug("telling the other replicas that this one is alive failed", "error", err)
		}
	}
}

func (r *Relay) readMail(ctx context.Context, handler Handler) {
	var answering sync.WaitGroup
	defer answering.Wait()
	var lastMail, lastPoll time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.posted:
			lastMail = time.Now()
		case <-time.After(min(max(time.Since(lastMail)/quietShare, minPoll), maxPoll)):
		}
		if since := time.Since(lastPoll); since < minPoll || since < idlePoll && !r.expectsAnswers() && !handler.ExpectsCalls() {
			continue
		}
		lastPoll = time.Now()
		for _, mail := range r.take(ctx) {
			lastMail = time.Now()
			if !r.passAnswer(mail) {
				answering.Go(func() { r.answer(ctx, handler, mail) })
			}
		}
	}
}

func (r *Relay) take(ctx context.Context) []store.Mail {
	taking, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	taken, err := r.store.TakeMail(taking, r.key.address(), mailBatch)
	if err != nil {
		r.log.Debug("reading calls from other replicas failed", "error", err)
		timing.Sleep(ctx, maxPoll)
	}
	return taken
}

func (r *Relay) answer(ctx context.Context, handler Handler, mail store.Mail) {
	var asked call
	plain, err := r.key.open(mail.ID, mail.Body)
	if err != nil || json.Unmarshal(plain, &asked) != nil {
		// This is the answer to a call that has given up.
		return
	}
	// Like a call that came straight to this replica, it may finish during a shutdown.
	ctx, cancel := timing.WithGrace(ctx)
	defer cancel()
	reply := store.Mail{ID: answerID(mail.ID)}
	plain, err = handler.Answer(ctx, asked.Request)
	if err == nil {
		reply.Body, err = r.key.seal(reply.ID, plain)
	}
	if err == nil {
		posting, done := lastChance(ctx)
		defer done()
		err = r.store.PostMail(posting, asked.ReplyTo, reply)
	}
	if err != nil {
		r.log.Warn("a call from another replica got no answer", "error", err)
	}
}
