// Package erasure deletes letters together with every copy and quote of them that the gateway holds.
package erasure

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/bulk"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy/quotes"
)

// sendWait is how long an erasure waits for the broker's answer about a letter that is being sent.
const sendWait = 5 * time.Second

// Eraser finds and erases letters.
type Eraser struct {
	Store *store.Store
	Jobs  *jobs.Service
}

// Order is a request to erase some letters.
type Order struct {
	// Routes are searched for quotes, whether or not they have one of the letters.
	Routes []*catalog.Route
	// Letters has the ids of each route's letters, in rising order.
	Letters map[int64][]int64
	// Filter is the one that found the letters. Its values are erased too.
	Filter      *dlqv1.Filter
	Actor, Note string

	// requestKey, if set, makes the tries at one order share an audit entry and a count.
	requestKey []byte
}

// Count is the number of letters.
func (o Order) Count() (count int) {
	for _, ids := range o.Letters {
		count += len(ids)
	}
	return count
}

// Blank returns a filter without the texts that could be an erased value.
func Blank(filter *dlqv1.Filter) *dlqv1.Filter {
	blank := proto.CloneOf(filter)
	for _, text := range []*string{blank.Contains, blank.Where, blank.ErrorType, blank.Expression, blank.Equals} {
		if text != nil {
			*text = quotes.Erased
		}
	}
	return blank
}

// Erase carries out an order, and returns how many letters it deleted. It is safe to repeat,
// and a repeat with no letters finishes what an earlier one left.
func (e Eraser) Erase(ctx context.Context, order Order) (int64, error) {
	return e.erase(ctx, order, func(context.Context, int64) error { return nil })
}

// erase calls beforeCleanUp when the store's rows are clean, and its free space is not yet.
func (e Eraser) erase(ctx context.Context, order Order, beforeCleanUp func(ctx context.Context, deleted int64) error) (int64, error) {
	traces, err := e.findTraces(ctx, order)
	if err != nil {
		return 0, err
	}
	// A caller that stops waiting must not leave its order half done.
	ctx = context.WithoutCancel(ctx)
	deleted, err := e.deleteLetters(ctx, order, traces)
	if err == nil {
		err = e.deleteTraces(ctx, order, traces)
	}
	if err == nil {
		err = beforeCleanUp(ctx, deleted)
	}
	if err == nil {
		err = e.cleanUp(ctx, catalog.IDs(order.Routes))
	}
	if err == nil || errors.Is(err, store.ErrUnavailable) {
		return deleted, err
	}
	return deleted, problem.New(problem.Unavailable, "the erasure is not finished: it deleted %s, but %v. Repeat the call to finish it",
		words.Count(deleted, "letter"), err)
}

// deleteLetters erases the quotes first. Once the letters are gone, a repeat cannot learn their values.
func (e Eraser) deleteLetters(ctx context.Context, order Order, traces *traces) (deleted int64, err error) {
	var runs []*bulk.Run
	for _, route := range order.Routes {
		if len(order.Letters[route.ID]) == 0 && order.Count() > 0 {
			continue
		}
		run := &bulk.Run{
			Store: e.Store, Route: route.ID, Verb: bulk.Erase, RequestKey: order.requestKey,
			Audit: store.Action{Actor: order.Actor, Name: string(bulk.Erase), Note: traces.note, Detail: search.DescribeFilter(Blank(order.Filter))},
			Choose: func(_ *store.Tx, letters []*store.Letter) []*store.Letter {
				for _, l := range letters {
					traces.groups[l.Group] = true
				}
				return letters
			},
		}
		if err := run.Open(ctx); err != nil {
			return 0, err
		}
		runs = append(runs, run)
	}
	if err := e.Store.EraseQuotes(ctx, catalog.IDs(order.Routes), traces.values); err != nil {
		return 0, err
	}
	for _, run := range runs {
		ids := slices.Clone(order.Letters[run.Route])
		e.awaitSends(ctx, run.Route, ids)
		// Newest first. Deleting the first letter of a key would release the next, which is to go too.
		slices.Reverse(ids)
		err := run.Commit(ctx, ids)
		deleted += run.Changed
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// awaitSends gives sends under way a little time to end, so that their jobs can count them.
func (e Eraser) awaitSends(ctx context.Context, route int64, ids []int64) {
	ctx, cancel := context.WithTimeout(ctx, sendWait)
	defer cancel()
	isErased := func(l *store.Letter) bool {
		_, found := slices.BinarySearch(ids, l.ID)
		return found
	}
	query := store.Query{Routes: []int64{route}, States: []dlqv1.State{dlqv1.State_STATE_SENDING}}
	for ok := len(ids) > 0; ok; ok = timing.Sleep(ctx, 50*time.Millisecond) {
		// After an error, the letters are erased without waiting.
		sending, _ := e.Store.Find(ctx, query, 0, false).Next(10 * batchSize)
		if !slices.ContainsFunc(sending, isErased) {
			return
		}
	}
}

func (e Eraser) deleteTraces(ctx context.Context, order Order, traces *traces) error {
	for _, route := range order.Routes {
		if err := e.deleteRouteTraces(ctx, route, traces); err != nil {
			return err
		}
	}
	// A job or an alert can have quoted a letter since the first time.
	if err := e.Store.EraseQuotes(ctx, catalog.IDs(order.Routes), traces.values); err != nil {
		return err
	}
	for _, route := range order.Routes {
		if err := e.cancelJobs(ctx, route, order.Actor); err != nil {
			return err
		}
	}
	return nil
}

// cleanUp removes what is left outside the store's rows. It needs no value.
func (e Eraser) cleanUp(ctx context.Context, routes []int64) error {
	// A bucket that is away must not keep the bytes in the other places.
	return errors.Join(e.Store.EraseObjects(ctx), e.Store.AnnounceErasure(ctx, routes), e.Store.Compact())
}

func (e Eraser) deleteRouteTraces(ctx context.Context, route *catalog.Route, traces *traces) error {
	err := e.Store.EraseGroups(ctx, route.ID, func(g store.Group) bool {
		return traces.groups[g.ID] || slices.ContainsFunc([]string{g.ErrorType, g.Path, g.Pattern}, traces.values.In)
	})
	if err != nil {
		return err
	}
	if traces.inKeys.Len() > 0 {
		if err := e.Store.EraseKeys(ctx, route.ID, traces.inKeys.In); err != nil {
			return err
		}
	}
	return e.Store.WriteEvenIfFull(ctx, route.ID, func(tx *store.Tx) error {
		tx.EraseLeftovers()
		return nil
	})
}

var unfinished = []dlqv1.ReplayState{
	dlqv1.ReplayState_REPLAY_STATE_RUNNING, dlqv1.ReplayState_REPLAY_STATE_PAUSED, dlqv1.ReplayState_REPLAY_STATE_AWAITING_APPROVAL,
}

// cancelJobs ends the jobs that were to put an erased value into messages.
func (e Eraser) cancelJobs(ctx context.Context, route *catalog.Route, actor string) error {
	all, err := e.Store.Jobs(ctx, []int64{route.ID}, unfinished, math.MaxInt64, math.MaxInt32)
	if err != nil {
		return err
	}
	for _, job := range all {
		if !job.PatchErased() {
			continue
		}
		_, err := e.Jobs.Steer(ctx, route, job.ID, jobs.Cancel(), actor)
		// The job may have ended by itself.
		if refusal, ok := errors.AsType[*problem.Error](err); err != nil && (!ok || refusal.Kind != problem.FailedPrecondition) {
			return fmt.Errorf("cancel replay %d: %w", job.ID, err)
		}
	}
	return nil
}
