package jobs

import (
	"context"
	"fmt"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// selectItems returns the letters of a request in sending order, and how many letters its
// filter could not be evaluated on.
func (s *Service) selectItems(ctx context.Context, route *catalog.Route, request *dlqv1.CreateReplayRequest) ([]store.Item, int64, error) {
	selection, err := s.selection(route, request)
	if err != nil {
		return nil, 0, err
	}
	items, err := selection.Items(ctx)
	if err == nil && request.GetRedoOf() != "" {
		items, err = s.keepOfJob(ctx, route, earlierJob(request), items, itemSent, itemInDoubt, itemReturned, itemResolved)
	}
	if err == nil && request.GetRestOf() != "" {
		items, err = s.keepOfJob(ctx, route, earlierJob(request), items, itemPending, itemSkipped, itemFailed, itemInDoubt, itemReturned)
	}
	if err != nil {
		return nil, 0, err
	}
	return items, selection.Unreadable(), search.CheckCount(request.ExpectedCount, len(items))
}

func (s *Service) selection(route *catalog.Route, request *dlqv1.CreateReplayRequest) (*search.Selection, error) {
	states := []dlqv1.State{dlqv1.State_STATE_RETRYING, dlqv1.State_STATE_DEAD, dlqv1.State_STATE_IN_DOUBT}
	if slices.Contains(request.GetForce(), dlqv1.Skip_SKIP_ALREADY_SENT) {
		states = append(states, dlqv1.State_STATE_SENT, dlqv1.State_STATE_RESOLVED)
	}
	return search.Select(s.store, []*catalog.Route{route}, request.GetFilter(), states, "")
}

// missingFields says why a request's filter may have selected nothing.
func (s *Service) missingFields(ctx context.Context, route *catalog.Route, request *dlqv1.CreateReplayRequest) ([]string, error) {
	selection, err := s.selection(route, request)
	if err != nil {
		return nil, err
	}
	return selection.Warnings(ctx)
}

// keepOfJob keeps the items whose letters had one of some results in another job.
func (s *Service) keepOfJob(ctx context.Context, route *catalog.Route, job int64, items []store.Item, results ...dlqv1.ItemState) ([]store.Item, error) {
	var letters []int64
	_, err := s.store.Rehearse(ctx, route.ID, func(tx *store.Tx) error {
		letters = tx.LettersOf(job, results...)
		return nil
	})
	items = slices.DeleteFunc(items, func(item store.Item) bool {
		_, found := slices.BinarySearch(letters, item.Letter)
		return !found
	})
	for i := range items {
		items[i].Seq = int64(i + 1)
	}
	return items, err
}

// holds are the letters that unfinished jobs may still send.
type holds []hold

type hold struct {
	// letters is sorted.
	letters []int64
	detail  string
}

// heldByOthers returns what a new job must leave alone, which is nothing if it forces that.
func heldByOthers(tx *store.Tx, request *dlqv1.CreateReplayRequest) (held holds) {
	if slices.Contains(request.GetForce(), dlqv1.Skip_SKIP_IN_ANOTHER_REPLAY) {
		return nil
	}
	for _, job := range tx.UnfinishedJobs() {
		states, word := []dlqv1.ItemState{itemPending}, words.Enum(job.State)
		if job.State == paused {
			// Resuming it sends these again.
			states = append(states, itemReturned)
		}
		held = append(held, hold{tx.LettersOf(job.ID, states...), fmt.Sprintf("replay %d holds it, and is %s", job.ID, word)})
	}
	return held
}

// explain names the job that holds a letter. It is empty if none does.
func (h holds) explain(letter int64) string {
	for _, job := range h {
		if _, found := slices.BinarySearch(job.letters, letter); found {
			return job.detail
		}
	}
	return ""
}
