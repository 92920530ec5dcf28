package store

import (
	"context"
	"database/sql"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Condition is what an alert is about. A route has one alert for each at most.
type Condition struct {
	Kind  dlqv1.AlertKind
	Group int64
}

// Alert is a firing alert.
type Alert struct {
	ID, Route int64
	Condition
	Summary  string
	FireTime policy.Instant
}

// Alerts returns every firing alert, oldest first.
func (s *Store) Alerts(ctx context.Context) (alerts []Alert, err error) {
	var a Alert
	r := s.reader(ctx)
	r.each("SELECT id, route, kind, group_id, summary, fire_time FROM alerts ORDER BY id", nil,
		args(&a.ID, &a.Route, &a.Kind, &a.Group, &a.Summary, &a.FireTime), func() {
			a.Summary = r.openText(a.Summary)
			alerts = append(alerts, a)
		})
	return alerts, r.err
}

// Fire raises an alert on the route, and returns false if it is already firing.
func (tx *Tx) Fire(condition Condition, summary string) (Alert, bool) {
	a := Alert{Route: tx.Route.ID, Condition: condition, Summary: envelope.Text(summary, maxDetail), FireTime: tx.Now}
	fired := tx.row("INSERT INTO alerts (route, kind, group_id, summary, fire_time) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
		args(a.Route, int64(a.Kind), a.Group, tx.sealText(a.Summary), int64(a.FireTime)), &a.ID)
	return a, fired
}

// Reword changes the summary of a firing alert.
func (tx *Tx) Reword(id int64, summary string) {
	tx.exec("UPDATE alerts SET summary = ? WHERE id = ?", tx.sealText(envelope.Text(summary, maxDetail)), id)
}

// ResolveAlert ends an alert, and returns false if it had already ended.
func (tx *Tx) ResolveAlert(id int64) bool { return tx.exec("DELETE FROM alerts WHERE id = ?", id) > 0 }

// Notification is a webhook call that is still owed.
type Notification struct {
	ID, Route int64
	// Webhook identifies the receiver without holding its URL, which can be a secret.
	Webhook  string
	Attempts int64
	DueTime  policy.Instant
	Alert    *dlqv1.Alert
}

// Notify owes a webhook a call.
func (tx *Tx) Notify(webhook string, alert *dlqv1.Alert) {
	data, err := proto.Marshal(alert)
	tx.fail(err)
	tx.exec("INSERT INTO notifications (route, webhook, attempts, due_time, alert) VALUES (?, ?, 0, ?, ?)",
		tx.Route.ID, webhook, int64(tx.Now), tx.seal(data))
}

// NextNotifications returns the oldest call owed to each webhook of each route.
func (s *Store) NextNotifications(ctx context.Context) (owed []Notification, err error) {
	var n Notification
	var data sql.RawBytes
	r := s.reader(ctx)
	r.each(`SELECT id, route, webhook, attempts, due_time, alert FROM notifications
		WHERE id IN (SELECT min(id) FROM notifications GROUP BY route, webhook)`, nil,
		args(&n.ID, &n.Route, &n.Webhook, &n.Attempts, &n.DueTime, &data), func() {
			n.Alert = &dlqv1.Alert{}
			r.fail(proto.Unmarshal(r.open(data), n.Alert))
			owed = append(owed, n)
		})
	return owed, r.err
}

// Postpone counts a failed call and sets the time of the next.
func (tx *Tx) Postpone(notification int64, until policy.Instant) {
	tx.exec("UPDATE notifications SET attempts = attempts + 1, due_time = ? WHERE id = ?", int64(until), notification)
}

// DropNotification forgets a call that was made or given up.
func (tx *Tx) DropNotification(id int64) { tx.exec("DELETE FROM notifications WHERE id = ?", id) }
