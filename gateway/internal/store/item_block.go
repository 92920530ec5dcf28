package store

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"math"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// ItemsPerBlock is how many of a job's items share a row. It is a stored format.
const ItemsPerBlock = 1000

var errDamagedBlock = errors.New("a row of item_blocks is damaged")

// itemBlock is consecutive items of one job, with their results.
//
// The column letters has three varints for each item: its letter less the one before,
// its replays and its size. The column results has two bytes for each item, its state
// and its skip. It is empty while all are pending.
type itemBlock struct {
	number  int64
	items   []Item
	results []Result
}

const blockColumns = "item_blocks (job, block, low_letter, high_letter, pending, results, letters)"

func blockOf(seq int64) int64 { return (seq - 1) / ItemsPerBlock }

func placeInBlock(seq int64) int { return int((seq - 1) % ItemsPerBlock) }

// appendRow adds the values of blockColumns. A block with no results is all pending.
func (b *itemBlock) appendRow(values []any, job int64) []any {
	letters := make([]byte, 0, 5*len(b.items))
	low, high, previous := int64(math.MaxInt64), int64(0), int64(0)
	for _, item := range b.items {
		letters = binary.AppendVarint(letters, item.Letter-previous)
		letters = binary.AppendVarint(letters, item.Replays)
		letters = binary.AppendVarint(letters, item.Size)
		low, high, previous = min(low, item.Letter), max(high, item.Letter), item.Letter
	}
	pending, results := b.encodeResults()
	return append(values, job, b.number, low, high, pending, results, letters)
}

func (b *itemBlock) encodeResults() (pending int64, encoded []byte) {
	pending, encoded = int64(len(b.items)), make([]byte, 0, 2*len(b.results))
	for _, result := range b.results {
		encoded = append(encoded, byte(result.State), byte(result.Skip))
		if result.State != itemPending {
			pending--
		}
	}
	return pending, encoded
}

func decodeBlock(number int64, letters, results []byte) (*itemBlock, error) {
	b := &itemBlock{number: number, items: make([]Item, 0, min(len(letters)/3, ItemsPerBlock))}
	item := Item{Seq: number * ItemsPerBlock}
	for len(letters) > 0 {
		var numbers [3]int64
		for i := range numbers {
			value, width := binary.Varint(letters)
			if width <= 0 {
				return nil, errDamagedBlock
			}
			numbers[i], letters = value, letters[width:]
		}
		item = Item{Seq: item.Seq + 1, Letter: item.Letter + numbers[0], Replays: numbers[1], Size: numbers[2]}
		b.items = append(b.items, item)
	}
	if len(results) != 0 && len(results) != 2*len(b.items) {
		return nil, errDamagedBlock
	}
	b.results = make([]Result, len(b.items))
	for i := range b.results {
		b.results[i].State = itemPending
		if len(results) > 0 {
			b.results[i] = Result{State: dlqv1.ItemState(results[2*i]), Skip: dlqv1.Skip(results[2*i+1])}
		}
	}
	return b, nil
}

// blocks returns the blocks of a job that the rest of a query selects.
func (s *session) blocks(job int64, rest string, values ...any) (blocks []*itemBlock) {
	var number int64
	var letters, results sql.RawBytes
	s.each("SELECT block, letters, results FROM item_blocks WHERE job = ? AND "+rest, append(args(job), values...),
		args(&number, &letters, &results), func() {
			b, err := decodeBlock(number, letters, results)
			if err != nil {
				s.fail(err)
				return
			}
			blocks = append(blocks, b)
		})
	return blocks
}

// eachBlock visits a job's blocks in order, from one number on, until visit returns false.
// It leaves out those with fewer pending items than leastPending. visit may use the session.
func (s *session) eachBlock(job, from, leastPending int64, visit func(*itemBlock) bool) {
	for limit := 2; ; limit = min(2*limit, 64) {
		blocks := s.blocks(job, "block >= ? AND pending >= ? ORDER BY block LIMIT ?", from, leastPending, limit)
		for _, b := range blocks {
			if !visit(b) {
				return
			}
			from = b.number + 1
		}
		if len(blocks) < limit {
			return
		}
	}
}
