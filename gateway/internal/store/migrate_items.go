package store

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"
)

// itemsPerStep bounds the work that a kill can undo.
const itemsPerStep = 10 * ItemsPerBlock

// packItems moves the items of format 1, which had a row each, into blocks. Each step
// commits, and deletes the rows that it has moved. So a second run goes on where the first stopped.
func (s *Store) packItems(ctx context.Context, log *slog.Logger) error {
	var left int64
	r := s.reader(ctx)
	r.row("SELECT count(*) FROM items", nil, &left)
	if r.err != nil {
		return r.err
	}
	report := rate.Sometimes{Interval: time.Second}
	for left > 0 {
		moved, err := s.packSomeItems(ctx)
		if err != nil || moved == 0 {
			return err
		}
		left -= moved
		report.Do(func() { log.Info("migrating the items of replays", "left", left) })
	}
	return nil
}

func (s *Store) packSomeItems(ctx context.Context) (moved int64, err error) {
	transaction, err := s.engine.pool().BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = transaction.Rollback() }() // It does nothing after a commit.
	w := &session{ctx: ctx, dialect: s.dialect, conn: transaction}

	var job, first int64
	if !w.row("SELECT job, seq FROM items ORDER BY job, seq LIMIT 1", nil, &job, &first) {
		return 0, w.err
	}
	const ofStep = " FROM items WHERE job = ? AND seq >= ? AND seq < ?"
	step := args(job, first, first+itemsPerStep)
	var item Item
	var result Result
	var items []Item
	var results []Result
	w.each("SELECT seq, letter, replays, size, state, skip"+ofStep+" ORDER BY seq", step,
		args(&item.Seq, &item.Letter, &item.Replays, &item.Size, &result.State, &result.Skip),
		func() { items, results = append(items, item), append(results, result) })
	if w.err == nil && (placeInBlock(first) != 0 || item.Seq-first+1 != int64(len(items))) {
		return 0, fmt.Errorf("replay %d has lost some of its items after number %d", job, first)
	}

	var rows []any
	for block := range slices.Chunk(items, ItemsPerBlock) {
		rows = (&itemBlock{number: blockOf(block[0].Seq), items: block, results: results[:len(block)]}).appendRow(rows, job)
		results = results[len(block):]
	}
	w.insert(blockColumns, rows, "")
	w.exec("INSERT INTO "+detailColumns+" SELECT job, seq, letter, detail"+ofStep+" AND detail <> ''", step...)
	moved = w.exec("DELETE"+ofStep, step...)
	if w.err != nil {
		return 0, w.err
	}
	return moved, transaction.Commit()
}
