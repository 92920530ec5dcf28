package kafka

import (
	"slices"
	"time"
)

// ledger tracks one partition while this member owns it.
//
// Kafka keeps one offset for a partition. That offset must stop at the first record that
// is not acknowledged. Later records that are acknowledged go in the commit's note, and
// the next owner skips them.
type ledger struct {
	// open has the offsets that were read and not yet acknowledged, in order.
	open []int64
	// next is the offset after the last one read. It is negative if the group has no offset.
	next int64
	// inherited is what earlier owners acknowledged, from next onwards.
	inherited []span
	// backlogEnd is where the partition ended when this owner began to read it.
	backlogEnd int64
	loss       loss
	// dirty says that the position has changed since the last commit.
	dirty bool
	// sessionLost says that the group dropped this member, so nothing more can be committed.
	sessionLost bool
}

// newLedger continues from a committed offset and its note.
func newLedger(offset int64, note string, now time.Time) *ledger {
	return &ledger{next: offset, inherited: parseNote(note), loss: parseLoss(note, now)}
}

// read records that an offset was fetched, and says whether to deliver it.
func (l *ledger) read(offset int64) bool {
	if offset < l.next {
		// The log was truncated. From here on, its offsets name other records.
		l.open = slices.DeleteFunc(l.open, func(open int64) bool { return open >= offset })
		l.inherited = nil
	}
	l.next = offset + 1
	for len(l.inherited) > 0 && l.inherited[0].end <= offset {
		l.inherited = l.inherited[1:]
	}
	if len(l.inherited) > 0 && l.inherited[0].start <= offset {
		l.dirty = true
		return false
	}
	l.open = append(l.open, offset)
	return true
}

// skipMarker passes the marker that ends a transaction. It has an offset but is no
// message. If the commit stopped before it, it would count as backlog for ever.
func (l *ledger) skipMarker(offset int64) {
	if l.read(offset) {
		l.open = l.open[:len(l.open)-1]
	}
	l.dirty = true
}

// skipDeleted moves to the oldest offset that the partition still has, and counts what
// was deleted unread. It also gives a new group an offset, so that a later loss shows.
func (l *ledger) skipDeleted(start int64, now time.Time) {
	if start <= l.next {
		return
	}
	deleted := span{max(l.next, 0), start}.countOutside(l.inherited)
	l.loss = l.loss.plus(loss{records: deleted, noticed: now, early: l.next < 0})
	l.next, l.dirty = start, true
}

func (l *ledger) acknowledge(offsets map[int64]bool) {
	l.open = slices.DeleteFunc(l.open, func(offset int64) bool { return offsets[offset] })
	l.dirty = true
}

// position returns the offset to commit, and a note of what is acknowledged after it.
func (l *ledger) position() (offset int64, note string) {
	bounds := append(slices.Clip(l.open), l.next)
	offset = bounds[0]
	var settled []span
	for i := range l.open {
		settled = append(settled, span{bounds[i] + 1, bounds[i+1]})
	}
	for _, s := range l.inherited {
		if s.start <= offset && len(l.open) == 0 {
			// Move past these now. There may be no later acknowledgement to do it.
			offset = max(offset, s.end)
		} else {
			settled = append(settled, span{max(s.start, l.next), s.end})
		}
	}
	return offset, formatNote(settled)
}
