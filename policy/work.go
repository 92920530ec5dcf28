package policy

import (
	"cmp"
	"strings"

	"github.com/dlq-gateway/dlq/internal/envelope"
)

const maxWorkNote = 4096

// Work is what people have written on a group.
type Work struct{ Assignee, Note, TicketURL string }

// With returns the work of a group that takes in another. It keeps both notes.
func (w Work) With(other Work) Work {
	if !strings.Contains(w.Note, other.Note) {
		w.Note = envelope.Text(strings.TrimPrefix(w.Note+"\n"+other.Note, "\n"), maxWorkNote)
	}
	w.Assignee, w.TicketURL = cmp.Or(w.Assignee, other.Assignee), cmp.Or(w.TicketURL, other.TicketURL)
	return w
}

// GroupHistory is when a group failed, and when it was dealt with.
type GroupHistory struct {
	FirstSeen, LastSeen Instant
	// ClearTime is when Waiting last fell to zero. It is zero if that never happened.
	ClearTime Instant
	// Waiting counts the letters that need a person: those that are dead or in doubt.
	Waiting int64
}

// Regressed says that the group was cleared, has failed since, and needs a person again.
// A failure that the retry ladder deals with is no regression.
func (h GroupHistory) Regressed() bool {
	return h.Waiting > 0 && h.ClearTime != 0 && h.LastSeen > h.ClearTime
}

// Cleared says that the group was cleared, and has not needed a person since.
func (h GroupHistory) Cleared() bool { return h.Waiting == 0 && h.ClearTime != 0 }

// MergedClearTime returns the ClearTime of groups that merge. Together they were never
// clear if one of them has been waiting since before the others were cleared.
func MergedClearTime(parts []GroupHistory) (latest Instant) {
	for _, part := range parts {
		latest = max(latest, part.ClearTime)
	}
	for _, part := range parts {
		if part.Waiting > 0 && part.ClearTime == 0 && part.FirstSeen <= latest {
			return 0
		}
	}
	return latest
}
