package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// Letter is a letter's row: what changing its state needs, with no message.
type Letter struct {
	ID, Route  int64
	CreateTime policy.Instant
	Payload    dlqv1.PayloadState
	Size       int64
	// Position, then ID, is source order.
	Position int64
	Digest   identity.Digest
	// BusinessKey and OrderKey are shortened by identity.Key.
	BusinessKey, OrderKey string
	lifecycle.Status

	recordSize int64
	stored     lifecycle.Status
	// inRow is set while the letter's row lags behind stored, because of a claim.
	inRow *lifecycle.Status
	// content and keyHash are set until a new letter is written.
	content *Encoded
	keyHash int64
}

// RecordSize is the size of the letter's content without its body.
func (l *Letter) RecordSize() int64 { return l.recordSize }

// Weight is about the memory that reading the letter's content takes. Headers can
// be as large as a body.
func (l *Letter) Weight() int64 { return l.recordSize + l.storedBytes() }

// Item returns the letter as a job would select it, with its position as Seq.
func (l *Letter) Item() Item {
	return Item{Seq: l.Position, Letter: l.ID, Replays: l.Replays, Size: l.Weight()}
}

// isOpen is Status.Open in SQL, spelled as in the index letters_open.
const isOpen = "(state < {STATE_SENT} OR due_time > 0)"

var statusColumns = [...]string{
	"state", "send", "state_time", "due_time", "rung", "replays", "attempts", "group_id", "reason",
	"failure_time", "failure_event", "events", "flags",
}

type statusNumbers = [len(statusColumns)]int64

func numbersOf(s lifecycle.Status) statusNumbers {
	return statusNumbers{
		int64(s.State), s.Send, int64(s.StateTime), int64(s.DueTime), s.Rung, s.Replays, s.Attempts, s.Group, int64(s.Reason),
		int64(s.FailureTime), s.FailureEvent, s.Events, int64(s.Flags),
	}
}

func statusOf(n statusNumbers, detail string) lifecycle.Status {
	return lifecycle.Status{
		State: dlqv1.State(n[0]), Send: n[1], StateTime: policy.Instant(n[2]), DueTime: policy.Instant(n[3]), Rung: n[4], Replays: n[5],
		Attempts: n[6], Group: n[7], Reason: dlqv1.Reason(n[8]), FailureTime: policy.Instant(n[9]), FailureEvent: n[10],
		Events: n[11], Flags: lifecycle.Flags(n[12]), Detail: detail,
	}
}

var letterColumns = "id, route, create_time, payload, size, record_size, position, digest, business_key, order_key, detail, " +
	strings.Join(statusColumns[:], ", ")

// appendLetter adds the values of letterColumns, then of key_hash.
func (tx *Tx) appendLetter(values []any, l *Letter) []any {
	values = append(values, l.ID, l.Route, int64(l.CreateTime), int64(l.Payload), l.Size, l.recordSize, l.Position, tx.storedDigest(&l.Digest),
		nullKey(tx.storedKey(l.BusinessKey)), nullKey(tx.storedKey(l.OrderKey)), nullText(tx.sealText(l.Detail)))
	for _, n := range numbersOf(l.Status) {
		values = append(values, n)
	}
	if l.BusinessKey == "" {
		return append(values, nil)
	}
	return append(values, l.keyHash)
}

// letters returns the rows that the rest of a query selects.
func (s *session) letters(rest string, values ...any) (letters []*Letter) {
	var (
		fixed                                 [7]int64
		digest, businessKey, orderKey, detail sql.RawBytes
		numbers                               statusNumbers
	)
	dest := args(&fixed[0], &fixed[1], &fixed[2], &fixed[3], &fixed[4], &fixed[5], &fixed[6], &digest, &businessKey, &orderKey, &detail)
	for i := range numbers {
		dest = append(dest, &numbers[i])
	}
	s.each("SELECT "+letterColumns+" FROM letters "+rest, values, dest, func() {
		l := &Letter{
			ID: fixed[0], Route: fixed[1], CreateTime: policy.Instant(fixed[2]), Payload: dlqv1.PayloadState(fixed[3]),
			Size: fixed[4], recordSize: fixed[5], Position: fixed[6], BusinessKey: s.openKey(businessKey), OrderKey: s.openKey(orderKey),
			Digest: s.openDigest(digest), Status: statusOf(numbers, s.openText(string(detail))),
		}
		l.stored = l.Status
		letters = append(letters, l)
	})
	return letters
}

// Letter returns one letter's row, of any route.
func (s *Store) Letter(ctx context.Context, id int64) (*Letter, error) {
	r := s.reader(ctx)
	letters := r.letters("WHERE id = ?", id)
	if len(letters) > 0 && s.closeClaims(r, []int64{letters[0].Route}) {
		letters = r.letters("WHERE id = ?", id)
	}
	if len(letters) == 0 {
		r.fail(ErrNotFound)
		return nil, r.err
	}
	return letters[0], r.err
}

// IDs returns the ids of letters.
func IDs(letters []*Letter) []int64 {
	ids := make([]int64, len(letters))
	for i, l := range letters {
		ids[i] = l.ID
	}
	return ids
}

// Fitting returns how many of the first elements have at most limit bytes
// together. It is at least one, if there are any.
func Fitting[T any](elements []T, limit int64, size func(T) int64) int {
	over := slices.IndexFunc(elements, func(element T) bool {
		limit -= size(element)
		return limit < 0
	})
	if over < 0 {
		return len(elements)
	}
	return max(over, 1)
}
