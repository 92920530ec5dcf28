package autoreplay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/autorule"
)

// restPerSearch is how many times its own length a rule waits after a search of every dead
// letter, before the next. In between it looks only at the letters that have come due.
const restPerSearch = 100

// turn is what a worker remembers of one rule. Losing it costs one full search.
type turn struct {
	*worker
	rule    autorule.Rule
	failing bool
	// inStep says that the rule's memory has every replay that the rule has started.
	inStep bool
	// searchedUntil is how far the searches have come, by the time at which letters died.
	searchedUntil policy.Instant
	// nextSearch and nextFullSearch are the earliest times for those.
	nextSearch, nextFullSearch time.Time
}

// take stops the rule if it must, or starts a replay if letters are due.
func (t *turn) take(ctx context.Context) error {
	if !t.inStep {
		if err := t.adoptReplay(ctx); err != nil {
			return err
		}
	}
	m, err := t.memory(ctx, t.route, t.rule.Name)
	if err != nil || !m.Active() {
		t.nextFullSearch = time.Time{}
		return err
	}
	// A letter that comes back after this is not due in this turn, so none is sent again before it is counted.
	until := store.Now().Add(-t.rule.After)
	recent, err := t.replays(ctx, m.Recent)
	if err != nil {
		return err
	}
	if why := t.rule.WhyStop(recent); why != "" {
		return t.stop(ctx, m, why)
	}
	due, err := t.isDue(ctx, m)
	if err != nil || !due || len(recent) > 0 && !recent[0].Ended() {
		return err
	}
	row, err := t.store.Route(ctx, t.route.ID)
	if err != nil || row.Paused {
		return err
	}
	err = t.startReplay(ctx, m, until)
	if mistake, ok := errors.AsType[*problem.Error](err); ok && mistake.Kind == problem.BadRequest {
		// Its expression is too costly for these letters, and will be so again.
		return t.stop(ctx, m, mistake.Message)
	}
	return err
}

// adoptReplay notes the rule's next replay, if that has been started. A replay and its note
// are two commits, and a crash can come between them.
func (t *turn) adoptReplay(ctx context.Context) error {
	adopted := false
	m, err := t.update(ctx, t.route, t.rule.Name, func(tx *store.Tx, m *autorule.Memory) {
		if job := tx.JobByRequest(t.rule.NextRequestID(*m)); job != nil {
			*m, adopted = m.Started(job.ID, job.CreateTime), true
		}
	})
	if err == nil && adopted && m.Halt == paused {
		// A person paused the rule while it was starting this replay.
		err = t.cancelLast(ctx, t.route, m, t.rule.Actor())
	}
	t.inStep = err == nil
	return err
}

func (t *turn) stop(ctx context.Context, seen autorule.Memory, why string) error {
	m, err := t.update(ctx, t.route, t.rule.Name, func(tx *store.Tx, m *autorule.Memory) {
		if m.Active() && slices.Equal(m.Recent, seen.Recent) {
			m.Halt, m.Detail = stopped, why
			tx.Audit(store.Action{Actor: t.rule.Actor(), Name: "auto_replay.stop", Target: t.rule.Name, Detail: why})
		}
	})
	if err != nil || m.Halt != stopped || len(m.Recent) == 0 {
		return err
	}
	return t.steer(ctx, t.route, m.LastReplay, jobs.Pause(), t.rule.Actor())
}

func (t *turn) isDue(ctx context.Context, m autorule.Memory) (bool, error) {
	if t.rule.Schedule == nil {
		return !time.Now().Before(t.nextSearch), nil
	}
	if m.Served != 0 {
		due, missed := t.rule.Schedule.Due(m.Served, store.Now())
		if !missed {
			return due, nil
		}
		t.Log.Warn("an auto_replay rule missed its time, and waits for the next", "route", t.route.Name, "rule", t.rule.Name)
	}
	_, err := t.update(ctx, t.route, t.rule.Name, func(tx *store.Tx, m *autorule.Memory) { m.Served = tx.Now })
	return false, err
}

// startReplay starts one for the letters that died by a time and would be sent, if there are
// any. It leaves out those that would be skipped, which stay dead and would make a replay each time.
func (t *turn) startReplay(ctx context.Context, seen autorule.Memory, until policy.Instant) error {
	select {
	case t.searches <- struct{}{}:
		defer func() { <-t.searches }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, endWork := t.Memory.StartWork(ctx)
	defer endWork()

	start := time.Now()
	isFull := t.rule.Schedule != nil || !start.Before(t.nextFullSearch)
	items, err := t.search(ctx, isFull, until)
	if err != nil {
		return err
	}
	var sendable []store.Item
	if len(items) > 0 {
		sendable, err = t.jobs.Sendable(ctx, t.route, items)
	}
	if err == nil && len(sendable) > 0 {
		t.inStep = false
		_, err = t.jobs.CreateWith(ctx, t.route, t.rule.Request(t.route.Name, seen, len(sendable)), t.rule.Actor(), sendable)
		if err == nil {
			err = t.adoptReplay(ctx)
		}
	}
	if err != nil {
		return err
	}
	t.searchedUntil, t.nextSearch = until, start.Add(t.rule.Gap())
	heldBack := len(items) - len(sendable)
	if isFull {
		t.nextFullSearch = time.Now().Add(restPerSearch * time.Since(start))
	} else {
		// Only a full search gives the true count.
		heldBack = max(heldBack, seen.HeldBack)
	}
	if t.rule.Schedule == nil && heldBack == seen.HeldBack {
		return nil
	}
	_, err = t.update(ctx, t.route, t.rule.Name, func(tx *store.Tx, m *autorule.Memory) { m.HeldBack, m.Served = heldBack, tx.Now })
	return err
}

// lateCommit is how long after its time a letter's death may still be committed, as by a
// replica whose clock is behind.
const lateCommit = 10 * time.Second

func (t *turn) search(ctx context.Context, isFull bool, until policy.Instant) ([]store.Item, error) {
	selection, err := search.Select(t.store, []*catalog.Route{t.route}, t.rule.Filter(), nil, "")
	if err != nil {
		return nil, err
	}
	var after policy.Instant
	if !isFull {
		after = t.searchedUntil.Add(-lateCommit)
	}
	selection.EnteredState(after, until)
	return selection.Items(ctx)
}
