package kafka

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A note is the metadata of a committed offset, such as "dlq1 5-7 9-10;lost 3 1700000000".
// It lists the records after that offset that are acknowledged, and then any recent loss.
const (
	notePrefix = "dlq1"
	// maxNote is half of what Kafka allows by default. Spans that do not fit are
	// left out, and their records come again.
	maxNote = 2 << 10
	// portableNote is the most that Event Hubs allows.
	portableNote = 1 << 10
	// lossReportedFor is how long a loss stays in the note, and so in `dlq check`.
	lossReportedFor = 7 * 24 * time.Hour
)

// span is the offsets from start up to, but not including, end.
type span struct{ start, end int64 }

// countOutside counts the offsets of s that none of the spans has. The spans do not overlap.
func (s span) countOutside(spans []span) int64 {
	count := max(s.end-s.start, 0)
	for _, other := range spans {
		count -= max(min(s.end, other.end)-max(s.start, other.start), 0)
	}
	return count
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

// fitNote adds the loss to a note, and drops the last spans to stay within limit bytes.
func fitNote(note string, l loss, limit int) string {
	suffix := l.format()
	if len(suffix) > limit {
		return ""
	}
	for len(note)+len(suffix) > limit {
		note = note[:max(strings.LastIndexByte(note, ' '), 0)]
	}
	return note + suffix
}

// parseNote returns nothing for a note that another client wrote.
func parseNote(note string) []span {
	note, _, _ = strings.Cut(note, ";")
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
		spans = append(spans, span{int64(start), int64(end)})
		reached = end
	}
	return spans
}

// loss counts the records of a partition that Kafka deleted before the gateway read them.
type loss struct {
	records int64
	noticed time.Time
	// early says that the group had no offset yet. The records can be older than the
	// gateway, and someone else may have dealt with them.
	early bool
}

// plus combines a loss with a later one. An early loss is not added to a certain one.
func (l loss) plus(later loss) loss {
	if later.records == 0 {
		return l
	}
	if l.early == later.early {
		later.records += l.records
	}
	return later
}

func (l loss) format() string {
	if l.records == 0 {
		return ""
	}
	kind := "lost"
	if l.early {
		kind = "early"
	}
	return fmt.Sprintf(";%s %d %d", kind, l.records, l.noticed.Unix())
}

// parseLoss returns the loss in a note, unless it is too old to report.
func parseLoss(note string, now time.Time) loss {
	_, text, _ := strings.Cut(note, ";")
	var kind string
	var records, seconds int64
	_, err := fmt.Sscanf(text, "%s %d %d", &kind, &records, &seconds)
	noticed := time.Unix(seconds, 0)
	if err != nil || records <= 0 || (kind != "lost" && kind != "early") || now.Sub(noticed) > lossReportedFor {
		return loss{}
	}
	return loss{records: records, noticed: noticed, early: kind == "early"}
}
