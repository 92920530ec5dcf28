package kafka

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// notePrefix versions the note that goes with a committed offset.
	notePrefix = "dlq1"
	// maxNote is half of what Kafka allows by default. Spans that do not fit are
	// left out, and their records come again.
	maxNote = 2 << 10
)

// span is the offsets from start up to, but not including, end.
type span struct{ start, end int64 }

// ledger tracks one partition while it is assigned. Kafka keeps a single offset
// for it, which must stop at the first record that is not acknowledged; what is
// acknowledged beyond that goes in the commit's note, for the next owner to skip.
type ledger struct {
	// open has the offsets that were read and not yet acknowledged, in order.
	open []int64
	// next is the offset after the last one read.
	next int64
	// inherited is what earlier owners acknowledged, from next onwards.
	inherited []span
	// backlogEnd is where the partition ended when this owner began to read it.
	backlogEnd int64
	// dirty says that the broker has not heard of some acknowledgement.
	dirty bool
	// lost says that the session broke, so nothing more can be committed.
	lost bool
}

// read records that an offset was fetched, and says whether to deliver it.
func (l *ledger) read(offset int64) bool {
	if offset < l.next {
		// The log was cut back, and from here its offsets name other records.
		l.open, l.inherited = slices.DeleteFunc(l.open, func(open int64) bool { return open >= offset }), nil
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

func (l *ledger) acknowledge(offsets map[int64]bool) {
	l.open = slices.DeleteFunc(l.open, func(offset int64) bool { return offsets[offset] })
	l.dirty = true
}

// position returns the offset to commit, and its note.
func (l *ledger) position() (offset int64, note string) {
	bounds := append(slices.Clip(l.open), l.next)
	offset = bounds[0]
	var settled []span
	for i := range l.open {
		settled = append(settled, span{bounds[i] + 1, bounds[i+1]})
	}
	for _, s := range l.inherited {
		if s.start <= offset && len(l.open) == 0 {
			// No later acknowledgement may come to move the offset past these.
			offset = max(offset, s.end)
		} else {
			settled = append(settled, span{max(s.start, l.next), s.end})
		}
	}
	return offset, formatNote(settled)
}

func formatNote(spans []span) string {
	note := []byte(notePrefix)
	for _, s := range spans {
		if s.start < s.end && len(note) < maxNote {
			note = fmt.Appendf(note, " %d-%d", s.start, s.end)
		}
	}
	if len(note) == len(notePrefix) {
		return ""
	}
	return string(note)
}

// parseNote returns nothing for a note that another client wrote.
func parseNote(note string) []span {
	list, ok := strings.CutPrefix(note, notePrefix+" ")
	if !ok {
		return nil
	}
	var spans []span
	var reached uint64
	for field := range strings.SplitSeq(list, " ") {
		before, after, _ := strings.Cut(field, "-")
		start, startErr := strconv.ParseUint(before, 10, 63)
		end, endErr := strconv.ParseUint(after, 10, 63)
		if startErr != nil || endErr != nil || start < reached || end <= start {
			return nil
		}
		spans, reached = append(spans, span{int64(start), int64(end)}), end
	}
	return spans
}
