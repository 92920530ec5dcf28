package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Encoded is the unchanging part of a letter, ready for Tx.Create.
type Encoded struct {
	record, body, sightings []byte
	pointer                 string
}

// Encode prepares a letter's content. record has the message, whose body is
// ignored, the keys as text, the payload state, the time of the first failure
// and the first event.
func Encode(record *dlqv1.Letter, body []byte) (Encoded, error) {
	message := envelope.Copy(record.GetMessage())
	message.Body = nil
	data, err := proto.Marshal(&dlqv1.Letter{
		Message: message, IdempotencyKey: record.GetIdempotencyKey(), OrderingKey: record.GetOrderingKey(),
		PayloadState: record.GetPayloadState(), FirstFailureTime: record.GetFirstFailureTime(), History: record.GetHistory()[:1],
	})
	return Encoded{record: data, body: body}, err
}

// Content is what Encode was given.
type Content struct {
	// Record's message has no body until ReadBody gives it one.
	Record *dlqv1.Letter
	body   []byte
	// pointer locates a body in object storage.
	pointer string
}

// Contents returns the contents of those letters that still exist. Without
// bodies, ReadBody must not be called on them.
func (s *Store) Contents(ctx context.Context, ids []int64, bodies bool) (map[int64]*Content, error) {
	var (
		id              int64
		record, pointer sql.RawBytes
		body            []byte
	)
	query, dest := "SELECT letter, record, pointer", args(&id, &record, &pointer)
	if bodies {
		query, dest = query+", body", append(dest, &body)
	}
	contents := make(map[int64]*Content, len(ids))
	r := s.reader(ctx)
	which, values := among("letter", ids)
	r.each(query+" FROM contents WHERE "+which, values, dest, func() {
		content := &Content{Record: &dlqv1.Letter{}, body: body, pointer: string(pointer)}
		if err := proto.Unmarshal(record, content.Record); err != nil {
			r.fail(fmt.Errorf("letter %d is damaged: %w", id, err))
		}
		contents[id] = content
	})
	return contents, r.err
}

// ReadBody puts the body, if the letter has one, into the content's message. If
// object storage has lost it, the record's payload state becomes MISSING.
func (s *Store) ReadBody(ctx context.Context, content *Content) error {
	if content.Record.GetPayloadState() != dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
		return nil
	}
	body := content.body
	if content.pointer != "" {
		var err error
		if body, err = s.buckets.read(ctx, content.pointer); errors.Is(err, ErrNotFound) {
			content.Record.PayloadState = dlqv1.PayloadState_PAYLOAD_STATE_MISSING
			return nil
		} else if err != nil {
			return err
		}
	}
	if body == nil {
		body = []byte{}
	}
	envelope.SetRawBody(content.Record.GetMessage(), body)
	return nil
}

// Origin returns where a letter's message came from, or nil.
func (tx *Tx) Origin(l *Letter) *dlqv1.Origin {
	var data []byte
	if l.content != nil {
		data = l.content.record
	} else {
		tx.row("SELECT record FROM contents WHERE letter = ?", args(l.ID), &data)
	}
	record := &dlqv1.Letter{}
	tx.fail(proto.Unmarshal(data, record))
	return record.GetMessage().GetOrigin()
}

// Events returns the events after the first of each letter, oldest first.
func (s *Store) Events(ctx context.Context, ids []int64) (map[int64][]*dlqv1.Event, error) {
	return s.events(ctx, "SELECT letter, event FROM events WHERE letter {in ints} ORDER BY letter, seq", ids)
}

// LatestFailures returns the latest failure of those letters that failed again
// after their first event, as the only element of a list.
func (s *Store) LatestFailures(ctx context.Context, ids []int64) (map[int64][]*dlqv1.Event, error) {
	return s.events(ctx, `SELECT l.id, e.event FROM letters l JOIN events e ON e.letter = l.id AND e.seq = l.failure_event
		WHERE l.id {in ints}`, ids)
}

func (s *Store) events(ctx context.Context, query string, ids []int64) (map[int64][]*dlqv1.Event, error) {
	var id int64
	var data sql.RawBytes
	events := map[int64][]*dlqv1.Event{}
	r := s.reader(ctx)
	r.each(query, args(ids), args(&id, &data), func() {
		event := &dlqv1.Event{}
		r.fail(proto.Unmarshal(data, event))
		events[id] = append(events[id], event)
	})
	return events, r.err
}
