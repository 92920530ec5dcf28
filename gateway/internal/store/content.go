package store

import (
	"context"
	"database/sql"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/bodies"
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
	message.Body, message.Headers = nil, nil
	data, err := marshalRecord(&dlqv1.Letter{
		IdempotencyKey: record.GetIdempotencyKey(), OrderingKey: record.GetOrderingKey(),
		PayloadState: record.GetPayloadState(), FirstFailureTime: record.GetFirstFailureTime(), History: record.GetHistory()[:1],
	}, message, record.GetMessage().GetHeaders())
	return Encoded{record: data, body: body}, err
}

// Contents returns what Encode was given, for those letters that still exist.
//
// If withBodies is set, each message gets its body, checked against its digest. A
// letter whose own body is lost, damaged or forbidden has the payload state
// UNREADABLE, with a payload problem. If a whole bucket fails, the error is bodies.ErrAway.
func (s *Store) Contents(ctx context.Context, ids []int64, withBodies bool) (map[int64]*dlqv1.Letter, error) {
	var (
		id                            int64
		record, pointer, digest, body sql.RawBytes
		size                          sql.NullInt64
	)
	query, dest := "SELECT letter, record", args(&id, &record)
	if withBodies {
		query += `, pointer, body, (SELECT digest FROM letters WHERE id = letter),
			CASE WHEN pointer IS NOT NULL THEN (SELECT size FROM letters WHERE id = letter) END`
		dest = append(dest, &pointer, &body, &digest, &size)
	}
	contents := make(map[int64]*dlqv1.Letter, len(ids))
	var owners []*dlqv1.Letter
	var stored []bodies.Stored
	r := s.reader(ctx)
	which, values := among("letter", ids)
	r.each(query+" FROM contents WHERE "+which, values, dest, func() {
		content := decodeRecord(r.open(record))
		contents[id] = content
		if withBodies && content.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
			place := bodies.Stored{Inline: r.openCopy(body), Pointer: bodies.Pointer(pointer), Size: size.Int64, Digest: r.openDigest(digest)}
			owners, stored = append(owners, content), append(stored, place)
		}
	})
	if r.err != nil {
		return nil, r.err
	}
	read, err := s.bodies.Read(ctx, stored, s.keys.ring())
	if err != nil {
		return nil, err
	}
	for i, content := range owners {
		if read[i].Problem != "" {
			content.PayloadState, content.PayloadProblem = dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE, read[i].Problem
		} else {
			envelope.SetRawBody(content.GetMessage(), read[i].Data)
		}
	}
	return contents, nil
}

// decodeRecord turns a damaged record into an unreadable letter, so that it stops no other.
func decodeRecord(data []byte) *dlqv1.Letter {
	if record, err := unmarshalRecord(data); err == nil && len(record.GetHistory()) > 0 {
		return record
	}
	return &dlqv1.Letter{
		Message: &dlqv1.Message{}, History: []*dlqv1.Event{{}},
		PayloadState: dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE, PayloadProblem: "its row in the store is damaged",
	}
}

// Origins returns where the messages of stored letters came from.
func (tx *Tx) Origins(ids []int64) map[int64]*dlqv1.Origin {
	origins := make(map[int64]*dlqv1.Origin, len(ids))
	if len(ids) == 0 {
		return origins
	}
	var id int64
	var record sql.RawBytes
	tx.each("SELECT letter, record FROM contents WHERE letter {in ints}", args(ids), args(&id, &record),
		func() { origins[id] = decodeRecord(tx.open(record)).GetMessage().GetOrigin() })
	return origins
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
		r.fail(proto.Unmarshal(r.open(data), event))
		events[id] = append(events[id], event)
	})
	return events, r.err
}
