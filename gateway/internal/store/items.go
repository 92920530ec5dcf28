package store

import (
	"context"
	"maps"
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

// itemChange is a result that waits for the next flush.
type itemChange struct {
	seq int64
	Result
	detail string
}

// AddItems adds pending items to a job. They are numbered without gaps, and every call
// but the last adds a multiple of ItemsPerBlock.
func (tx *Tx) AddItems(job int64, items []Item) {
	var rows []any
	for block := range slices.Chunk(items, ItemsPerBlock) {
		rows = (&itemBlock{number: blockOf(block[0].Seq), items: block}).appendRow(rows, job)
	}
	tx.insert(blockColumns, rows, "")
	tx.addToTally(job, Tally{{State: itemPending}: int64(len(items))})
}

// SetResult records what became of an item. Item 0, which no job has, is ignored.
func (tx *Tx) SetResult(job, item int64, result Result, detail string) {
	if item == 0 {
		return
	}
	if tx.itemResults == nil {
		tx.itemResults = map[int64][]itemChange{}
	}
	tx.itemResults[job] = append(tx.itemResults[job], itemChange{item, result, detail})
}

// RequeueReturned makes the items that came back pending again.
func (tx *Tx) RequeueReturned(job int64) {
	var requeued int64
	tx.eachBlock(job, 0, 0, func(b *itemBlock) bool {
		var seqs []int64
		for i := range b.items {
			if b.results[i].State == itemReturned {
				b.items[i].Replays++
				b.results[i], seqs = Result{State: itemPending}, append(seqs, b.items[i].Seq)
			}
		}
		if len(seqs) > 0 {
			tx.insert(blockColumns, b.appendRow(nil, job),
				"ON CONFLICT (job, block) DO UPDATE SET pending = excluded.pending, results = excluded.results, letters = excluded.letters")
			tx.deleteDetails(job, seqs)
			requeued += int64(len(seqs))
		}
		return true
	})
	tx.addToTally(job, Tally{{State: itemReturned}: -requeued, {State: itemPending}: requeued})
}

func (tx *Tx) flushItems() {
	const blocksAtOnce = 64
	for job, changes := range tx.itemResults {
		byBlock := map[int64][]itemChange{}
		for _, change := range changes {
			byBlock[blockOf(change.seq)] = append(byBlock[blockOf(change.seq)], change)
		}
		tally := Tally{}
		for numbers := range slices.Chunk(slices.Sorted(maps.Keys(byBlock)), blocksAtOnce) {
			for _, b := range tx.blocks(job, "block {in ints}", numbers) {
				tx.changeBlock(job, b, byBlock[b.number], tally)
			}
		}
		tx.addToTally(job, tally)
	}
	tx.itemResults = nil
}

// changeBlock makes those changes that the items' states allow, and counts them in tally.
func (tx *Tx) changeBlock(job int64, b *itemBlock, changes []itemChange, tally Tally) {
	var outdated []int64
	details := map[int]string{}
	for _, change := range changes {
		i := placeInBlock(change.seq)
		if i >= len(b.items) || !slices.Contains(policy.ItemStatesBefore(change.State), b.results[i].State) {
			continue
		}
		if b.results[i].State != itemPending {
			outdated = append(outdated, change.seq)
		}
		tally[b.results[i]]--
		tally[change.Result]++
		b.results[i] = change.Result
		delete(details, i)
		if change.detail != "" {
			details[i] = change.detail
		}
	}
	pending, results := b.encodeResults()
	tx.exec("UPDATE item_blocks SET pending = ?, results = ? WHERE job = ? AND block = ?", pending, results, job, b.number)
	tx.deleteDetails(job, outdated)
	var rows []any
	for _, i := range slices.Sorted(maps.Keys(details)) {
		rows = append(rows, job, b.items[i].Seq, b.items[i].Letter, tx.sealText(envelope.Text(details[i], maxDetail)))
	}
	tx.insert(detailColumns, rows, "")
}

const detailColumns = "item_details (job, seq, letter, detail)"

func (tx *Tx) deleteDetails(job int64, seqs []int64) {
	if len(seqs) > 0 {
		which, values := among("seq", seqs)
		tx.exec("DELETE FROM item_details WHERE job = ? AND "+which, append(args(job), values...)...)
	}
}

func (tx *Tx) addToTally(job int64, changes Tally) {
	var rows []any
	for result, change := range changes {
		if change != 0 {
			rows = append(rows, job, int64(result.State), int64(result.Skip), change)
		}
	}
	tx.insert("item_counts (job, state, skip, items)", rows,
		"ON CONFLICT (job, state, skip) DO UPDATE SET items = item_counts.items + excluded.items")
}

// eachItem visits a job's items after a place in its order, until visit returns false.
// It visits those in any of the states, or all if there are none.
func (s *session) eachItem(job, after int64, states []dlqv1.ItemState, visit func(Item, Result) bool) {
	var leastPending int64
	if slices.Equal(states, []dlqv1.ItemState{itemPending}) {
		leastPending = 1
	}
	s.eachBlock(job, blockOf(after+1), leastPending, func(b *itemBlock) bool {
		for i, item := range b.items {
			wanted := item.Seq > after && (len(states) == 0 || slices.Contains(states, b.results[i].State))
			if wanted && !visit(item, b.results[i]) {
				return false
			}
		}
		return true
	})
}

// PendingItems returns a job's pending items after a place in its order.
func (s *Store) PendingItems(ctx context.Context, job, after int64, limit int) (items []Item, err error) {
	r := s.reader(ctx)
	r.eachItem(job, after, []dlqv1.ItemState{itemPending}, func(item Item, _ Result) bool {
		items = append(items, item)
		return len(items) < limit
	})
	return items, r.err
}

// Items returns a job's items after a place in its order, in one state or in any.
func (s *Store) Items(ctx context.Context, job int64, state dlqv1.ItemState, after int64, limit int) (items []ItemReport, err error) {
	var states []dlqv1.ItemState
	if state != dlqv1.ItemState_ITEM_STATE_UNSPECIFIED {
		states = append(states, state)
	}
	var seqs []int64
	r := s.reader(ctx)
	r.eachItem(job, after, states, func(item Item, result Result) bool {
		items, seqs = append(items, ItemReport{Item: Item{Seq: item.Seq, Letter: item.Letter}, Result: result}), append(seqs, item.Seq)
		return len(items) < limit
	})
	var seq int64
	var detail string
	r.each("SELECT seq, detail FROM item_details WHERE job = ? AND seq {in ints}", args(job, seqs), args(&seq, &detail), func() {
		i, _ := slices.BinarySearch(seqs, seq)
		items[i].Detail = r.openText(detail)
	})
	return items, r.err
}

// LettersOf returns the letters of a job's items in any of the states, sorted by id.
func (tx *Tx) LettersOf(job int64, states ...dlqv1.ItemState) (letters []int64) {
	tx.eachItem(job, 0, states, func(item Item, _ Result) bool {
		letters = append(letters, item.Letter)
		return true
	})
	slices.Sort(letters)
	return letters
}

// Selected returns those of the letters that an unfinished job has yet to send.
func (tx *Tx) Selected(ids []int64) map[int64]bool {
	selected := map[int64]bool{}
	if len(ids) == 0 {
		return selected
	}
	ids = slices.Sorted(slices.Values(ids))
	for _, job := range tx.ints(`SELECT id FROM jobs WHERE route = ?
		AND state IN ({REPLAY_STATE_UNSPECIFIED}, {REPLAY_STATE_RUNNING}, {REPLAY_STATE_PAUSED}, {REPLAY_STATE_AWAITING_APPROVAL})`, tx.Route.ID) {
		numbers := tx.ints("SELECT block FROM item_blocks WHERE job = ? AND pending > 0 AND low_letter <= ? AND high_letter >= ?",
			job, ids[len(ids)-1], ids[0])
		for _, number := range numbers {
			for _, b := range tx.blocks(job, "block = ?", number) {
				for i, item := range b.items {
					if _, asked := slices.BinarySearch(ids, item.Letter); asked && b.results[i].State == itemPending {
						selected[item.Letter] = true
					}
				}
			}
		}
	}
	return selected
}
