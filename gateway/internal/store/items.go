package store

import (
	"context"
	"slices"

	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	itemPending  = dlqv1.ItemState_ITEM_STATE_PENDING
	itemSent     = dlqv1.ItemState_ITEM_STATE_SENT
	itemInDoubt  = dlqv1.ItemState_ITEM_STATE_IN_DOUBT
	itemReturned = dlqv1.ItemState_ITEM_STATE_RETURNED
	itemResolved = dlqv1.ItemState_ITEM_STATE_RESOLVED
)

// Item is one letter of a job's selection. It stays pending while it is being sent.
type Item struct {
	// Seq is its place in sending order, from 1.
	Seq, Letter int64
	// Replays is the letter's count when it was selected. Once that has grown,
	// another job has sent it.
	Replays int64
	// Size is the letter's weight.
	Size int64
}

// ItemReport is an item with its result.
type ItemReport struct {
	Item
	Result
	Detail string
}

type itemResult struct {
	job int64
	Result
	detail string
}

// AddItems adds pending items to a job.
func (tx *Tx) AddItems(job int64, items []Item) {
	rows := make([]any, 0, 5*len(items))
	for _, item := range items {
		rows = append(rows, job, item.Seq, item.Letter, item.Replays, item.Size)
	}
	tx.insert("items (job, seq, letter, replays, size)", rows, "")
	tx.tally(job, Result{State: itemPending}, int64(len(items)))
}

// SetResult records what became of an item. Item 0, which no job has, is ignored.
func (tx *Tx) SetResult(job, item int64, result Result, detail string) {
	if item == 0 {
		return
	}
	if tx.itemResults == nil {
		tx.itemResults = map[itemResult][]int64{}
	}
	key := itemResult{job, result, envelope.Text(detail, maxDetail)}
	tx.itemResults[key] = append(tx.itemResults[key], item)
}

// RequeueReturned makes the items that came back pending again.
func (tx *Tx) RequeueReturned(job int64) {
	n := tx.exec("UPDATE items SET state = ?, replays = replays + 1, detail = '' WHERE job = ? AND state = ?",
		int64(itemPending), job, int64(itemReturned))
	tx.tally(job, Result{State: itemReturned}, -n)
	tx.tally(job, Result{State: itemPending}, n)
}

func (tx *Tx) flushItems() {
	for to, seqs := range tx.itemResults {
		which, places := among("seq", seqs)
		var moved int64
		for _, state := range policy.ItemStatesBefore(to.State) {
			if moved < int64(len(seqs)) {
				n := tx.exec("UPDATE {unjournaled} items SET state = ?, skip = ?, detail = ? WHERE job = ? AND "+which+" AND state = ?",
					slices.Concat(args(int64(to.State), int64(to.Skip), tx.sealText(to.detail), to.job), places, args(int64(state)))...)
				tx.tally(to.job, Result{State: state}, -n)
				moved += n
			}
		}
		tx.tally(to.job, to.Result, moved)
	}
	tx.itemResults = nil
}

func (tx *Tx) tally(job int64, result Result, change int64) {
	if change != 0 {
		tx.insert("item_counts (job, state, skip, items)", args(job, int64(result.State), int64(result.Skip), change),
			"ON CONFLICT (job, state, skip) DO UPDATE SET items = item_counts.items + excluded.items")
	}
}

// PendingItems returns a job's pending items after a place in its order.
func (s *Store) PendingItems(ctx context.Context, job, after int64, limit int) (items []Item, err error) {
	var item Item
	r := s.reader(ctx)
	r.each("SELECT seq, letter, replays, size FROM items WHERE job = ? AND seq > ? AND state = {ITEM_STATE_PENDING} ORDER BY seq LIMIT ?",
		args(job, after, limit), args(&item.Seq, &item.Letter, &item.Replays, &item.Size), func() { items = append(items, item) })
	return items, r.err
}

// Items returns a job's items after a place in its order, in one state or in any.
func (s *Store) Items(ctx context.Context, job int64, state dlqv1.ItemState, after int64, limit int) (items []ItemReport, err error) {
	var item ItemReport
	r := s.reader(ctx)
	r.each("SELECT seq, letter, state, skip, detail FROM items WHERE job = ? AND seq > ? AND ? IN ({ITEM_STATE_UNSPECIFIED}, state) ORDER BY seq LIMIT ?",
		args(job, after, int64(state), limit), args(&item.Seq, &item.Letter, &item.State, &item.Skip, &item.Detail),
		func() {
			item.Detail = r.openText(item.Detail)
			items = append(items, item)
		})
	return items, r.err
}

// LettersOf returns the letters of a job's items in any of the states, sorted by id.
func (tx *Tx) LettersOf(job int64, states ...dlqv1.ItemState) []int64 {
	letters := tx.ints("SELECT letter FROM items WHERE job = ? AND state {in ints}", job, int64s(states))
	slices.Sort(letters)
	return letters
}

// Selected returns those of the letters that a running or paused job has yet to send.
func (tx *Tx) Selected(ids []int64) map[int64]bool {
	selected := map[int64]bool{}
	for _, id := range tx.ints(`SELECT letter FROM items WHERE job IN
		(SELECT id FROM jobs WHERE route = ? AND state IN ({REPLAY_STATE_UNSPECIFIED}, {REPLAY_STATE_RUNNING}, {REPLAY_STATE_PAUSED}))
		AND state = {ITEM_STATE_PENDING} AND letter {in ints}`, tx.Route.ID, ids) {
		selected[id] = true
	}
	return selected
}
