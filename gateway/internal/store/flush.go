package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

type countCell struct {
	group int64
	state dlqv1.State
}

type countChange struct{ letters, bytes int64 }

// letterUpdate is one UPDATE, shared by every letter that changed in the same way.
type letterUpdate struct {
	fromState dlqv1.State
	fromSend  int64
	changed   [len(statusColumns)]bool
	numbers   statusNumbers
	newDetail bool
	detail    string
}

func (tx *Tx) dirty() bool {
	return tx.Route != tx.storedRoute || len(tx.events)+len(tx.firstSightings)+len(tx.laterSightings)+len(tx.completions)+len(tx.itemResults) > 0 ||
		slices.ContainsFunc(tx.tracked, func(l *Letter) bool { return l.Status != l.stored })
}

// flush writes everything pending, counts last.
func (tx *Tx) flush() {
	tx.flagSharedKeys()
	tx.flushUploads()
	tx.flushLetters()
	if len(tx.vacatedKeys) > 0 {
		tx.releaseHeads(tx.vacatedKeys)
		tx.flushLetters()
	}
	tx.flushClaim()
	tx.insert("events (letter, seq, event)", tx.events, "")
	tx.insert("sends ("+sendColumns+")", tx.sends, "")
	tx.flushSightings()
	tx.flushCompletions()
	tx.flushItems()
	tx.flushFailures()
	tx.flushCounts()
	tx.noteCleared()
	tx.flushRoute()
	tx.pending = pending{}
}

func (tx *Tx) flushLetters() {
	var created, contents []any
	var newcomers []*Letter
	buffer := takeSealBuffer()
	defer buffer.release()
	updates, changed := letterUpdates{}, false
	for _, l := range tx.tracked {
		switch {
		case l.content != nil:
			if created == nil {
				created = make([]any, 0, len(tx.tracked)*(len(statusColumns)+12))
				contents = make([]any, 0, 5*len(tx.tracked))
			}
			created, newcomers = tx.appendLetter(created, l), append(newcomers, l)
			contents = append(contents, l.ID, tx.sealInto(buffer, l.content.record), nullBytes(tx.sealInto(buffer, l.content.sightings)),
				nullText(l.content.pointer), nullBytes(tx.sealInto(buffer, l.content.body)))
			tx.count(l.Status, 1, l.storedBytes())
		case l.Status != l.stored || l.inRow != nil:
			if !tx.claim.takes(l) {
				updates.add(l)
			}
			tx.count(l.stored, -1, -l.storedBytes())
			tx.count(l.Status, 1, l.storedBytes())
		default:
			continue
		}
		if l.OrderKey != "" && (!l.Open() || l.State == dlqv1.State_STATE_PARKED) {
			tx.vacatedKeys = append(tx.vacatedKeys, l.OrderKey)
		}
		l.stored, l.content, l.inRow, changed = l.Status, nil, nil, true
	}
	tx.insert("letters ("+letterColumns+", key_hash)", created, "")
	tx.insert("contents (letter, record, sightings, pointer, body)", contents, "")
	tx.indexKeys(newcomers)
	if changed {
		tx.Route.Version++
	}
	for update, ids := range updates {
		tx.updateLetters(update, ids)
	}
}

func (l *Letter) storedBytes() int64 {
	if l.Payload != dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
		return 0
	}
	return l.Size
}

// letterUpdates has the ids of the letters for each update.
type letterUpdates map[letterUpdate][]int64

// add notes what brings a letter's row up to date, if it is not.
func (u letterUpdates) add(l *Letter) {
	row := cmp.Or(l.inRow, &l.stored)
	if *row == l.Status {
		return
	}
	update := letterUpdate{fromState: row.State, fromSend: row.Send}
	before := numbersOf(*row)
	for i, n := range numbersOf(l.Status) {
		if n != before[i] {
			update.changed[i], update.numbers[i] = true, n
		}
	}
	if l.Detail != row.Detail {
		update.newDetail, update.detail = true, l.Detail
	}
	u[update] = append(u[update], l.ID)
}

// updateLetters sets only the columns that changed, which spares the others' indexes.
func (tx *Tx) updateLetters(update letterUpdate, ids []int64) {
	var columns []string
	var values []any
	for i, changed := range update.changed {
		if changed {
			columns, values = append(columns, statusColumns[i]), append(values, update.numbers[i])
		}
	}
	if update.newDetail {
		columns, values = append(columns, "detail"), append(values, nullText(tx.sealText(update.detail)))
	}
	which, places := among("id", ids)
	query := "UPDATE {unjournaled} letters SET " + strings.Join(columns, " = ?, ") + " = ? WHERE " + which + " AND state + 0 = ? AND send = ?"
	if changed := tx.exec(query, slices.Concat(values, places, args(int64(update.fromState), update.fromSend))...); changed != int64(len(ids)) {
		tx.fail(fmt.Errorf("%d of %d letters were no longer %s", int64(len(ids))-changed, len(ids), update.fromState))
	}
}

func (tx *Tx) count(status lifecycle.Status, letters, bytes int64) {
	if tx.counts == nil {
		tx.counts = map[countCell]countChange{}
	}
	for _, group := range [...]int64{wholeRoute, status.Group} {
		cell := countCell{group, status.State}
		change := tx.counts[cell]
		tx.counts[cell] = countChange{change.letters + letters, change.bytes + bytes}
	}
}

func (tx *Tx) flushCounts() {
	var rows []any
	for _, cell := range slices.SortedFunc(maps.Keys(tx.counts), func(a, b countCell) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.state, b.state))
	}) {
		if change := tx.counts[cell]; change != (countChange{}) {
			rows = append(rows, tx.Route.ID, cell.group, int64(cell.state), change.letters, change.bytes)
		}
	}
	tx.insert("counts (route, group_id, state, letters, bytes)", rows, `ON CONFLICT (route, group_id, state)
		DO UPDATE SET letters = counts.letters + excluded.letters, bytes = counts.bytes + excluded.bytes`)
}
