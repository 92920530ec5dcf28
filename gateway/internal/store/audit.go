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

// AuditEntries returns the entries of routes with ids below before, newest first.
func (s *Store) AuditEntries(ctx context.Context, routes []int64, before int64, limit int) (entries []*dlqv1.AuditEntry, err error) {
	var id int64
	var time policy.Instant
	var route string
	var a Action
	r := s.reader(ctx)
	r.each(`SELECT a.id, a.time, r.name, a.actor, a.action, a.target, a.letters, a.note, a.detail
		FROM audit a JOIN routes r ON r.id = a.route WHERE a.route {in ints} AND a.id < ? ORDER BY a.id DESC LIMIT ?`,
		args(routes, before, limit), args(&id, &time, &route, &a.Actor, &a.Name, &a.Target, &a.Letters, &a.Note, &a.Detail), func() {
			entries = append(entries, &dlqv1.AuditEntry{
				Id: strconv.FormatInt(id, 10), Time: time.Proto(), Route: route, Actor: a.Actor, Action: a.Name,
				Target: a.Target, Count: a.Letters, Note: r.openText(a.Note), Detail: r.openText(a.Detail),
			})
		})
	return entries, r.err
}
