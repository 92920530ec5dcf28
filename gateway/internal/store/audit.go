package store

import (
	"context"
	"strconv"

	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Action is an entry of the audit log, as it is written.
type Action struct {
	Actor, Name, Target, Note, Detail string
	Letters                           int64
}

// Audit records an action on the route, and returns the entry's id.
func (tx *Tx) Audit(a Action) (id int64) {
	tx.row("INSERT INTO audit (route, time, actor, action, target, letters, note, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
		args(tx.Route.ID, int64(tx.Now), envelope.Text(a.Actor, maxDetail), a.Name, a.Target, a.Letters,
			tx.sealText(envelope.Text(a.Note, maxDetail)), tx.sealText(envelope.Text(a.Detail, maxDetail))), &id)
	return id
}

// AuditMore adds letters to the entry of an action that takes several commits.
func (tx *Tx) AuditMore(id, letters int64) {
	tx.exec("UPDATE audit SET letters = letters + ? WHERE id = ?", letters, id)
}

// AuditQuery selects entries of the audit log. A field left empty matches every entry, except Routes.
type AuditQuery struct {
	Routes       []int64
	Action       string
	Since, Until *policy.Instant
}

func (q AuditQuery) where() (where string, values []any) {
	where, values = "a.route {in ints}", args(q.Routes)
	if q.Action != "" {
		where, values = where+" AND a.action = ?", append(values, envelope.Clean(q.Action))
	}
	if q.Since != nil {
		where, values = where+" AND a.time >= ?", append(values, int64(*q.Since))
	}
	if q.Until != nil {
		where, values = where+" AND a.time < ?", append(values, int64(*q.Until))
	}
	return where, values
}

// CountAuditEntries returns how many entries match.
func (s *Store) CountAuditEntries(ctx context.Context, q AuditQuery) (total int64, err error) {
	where, values := q.where()
	r := s.reader(ctx)
	r.row("SELECT count(*) FROM audit a WHERE "+where, values, &total)
	return total, r.err
}

// ForgetAudit deletes a route's entries from before a time, a few at once.
func (s *Store) ForgetAudit(ctx context.Context, route int64, before policy.Instant) error {
	r := s.reader(ctx)
	for {
		// Ids grow with time, so the oldest entries are the first.
		var old []int64
		var id int64
		var time policy.Instant
		r.each("SELECT id, time FROM audit WHERE route = ? ORDER BY id LIMIT 1000", args(route), args(&id, &time), func() {
			if time < before {
				old = append(old, id)
			}
		})
		if len(old) == 0 {
			return r.err
		}
		r.fail(s.WriteEvenIfFull(ctx, route, func(tx *Tx) error {
			tx.exec("DELETE FROM audit WHERE id {in ints}", old)
			return nil
		}))
	}
}

// AuditEntries returns the matching entries with ids below before, newest first.
func (s *Store) AuditEntries(ctx context.Context, q AuditQuery, before int64, limit int) (entries []*dlqv1.AuditEntry, err error) {
	var id int64
	var time policy.Instant
	var route string
	var a Action
	where, values := q.where()
	r := s.reader(ctx)
	r.each(`SELECT a.id, a.time, r.name, a.actor, a.action, a.target, a.letters, a.note, a.detail
		FROM audit a JOIN routes r ON r.id = a.route WHERE `+where+` AND a.id < ? ORDER BY a.id DESC LIMIT ?`,
		append(values, before, limit), args(&id, &time, &route, &a.Actor, &a.Name, &a.Target, &a.Letters, &a.Note, &a.Detail), func() {
			entries = append(entries, &dlqv1.AuditEntry{
				Id: strconv.FormatInt(id, 10), Time: time.Proto(), Route: route, Actor: a.Actor, Action: a.Name,
				Target: a.Target, Count: a.Letters, Note: r.openText(a.Note), Detail: r.openText(a.Detail),
			})
		})
	return entries, r.err
}
