package store_test

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/pacing"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

func (f *fixture) TestTracksGroups() {
	series := store.SeriesOver(time.Hour, 6)
	failAt := func(at policy.Instant, groups ...policy.Group) {
		f.write(func(tx *store.Tx) {
			tx.Now = at
			for _, group := range groups {
				tx.CountFailure(group)
			}
		})
	}
	longAgo, early, late := series.Start.Add(-30*24*time.Hour), series.Start, series.Start.Add(25*time.Minute)
	failAt(longAgo, stalls, crashes)
	failAt(early, timeouts, timeouts, waiting)
	failAt(late, timeouts)
	failAt(early, timeouts)
	f.add(dead)

	ids := []int64{timeouts.ID, crashes.ID, stalls.ID, waiting.ID}
	recent := store.Group{Route: f.route, Group: timeouts, FirstSeen: early, LastSeen: late}
	f.Equal(recent, must(f.store.Groups(f.ctx, f.route, ids))[timeouts.ID])
	f.Equal([]store.Group{recent}, must(f.store.NewGroups(f.ctx, longAgo)), "waiting is no failure")
	f.Equal(map[int64][]int64{f.route: {3, 0, 1, 0, 0, 0}, f.other: make([]int64, 6)},
		must(f.store.RouteActivity(f.ctx, []int64{f.route, f.other}, series)))
	f.Equal(map[int64][]int64{waiting.ID: {1, 0, 0, 0, 0, 0}, stalls.ID: make([]int64, 6)},
		must(f.store.GroupActivity(f.ctx, f.route, []int64{waiting.ID, stalls.ID}, series)))

	f.write((*store.Tx).ForgetActivity)
	f.ElementsMatch([]int64{timeouts.ID, crashes.ID, waiting.ID}, slices.Collect(maps.Keys(must(f.store.Groups(f.ctx, f.route, ids)))),
		"an old group stays only while it has a letter")
	f.Equal(5, f.rows("activity"))
}

func (f *fixture) TestFiresOnce() {
	depth := store.Condition{Kind: dlqv1.AlertKind_ALERT_KIND_DEPTH}
	var first, second store.Alert
	var fired [3]bool
	f.write(func(tx *store.Tx) {
		first, fired[0] = tx.Fire(depth, "deep")
		_, fired[1] = tx.Fire(depth, "again")
		second, fired[2] = tx.Fire(store.Condition{Kind: dlqv1.AlertKind_ALERT_KIND_NEW_GROUP, Group: timeouts.ID}, "new")
		tx.Reword(first.ID, "deeper")
	})
	f.Equal([3]bool{true, false, true}, fired)
	first.Summary = "deeper"
	f.Equal([]store.Alert{first, second}, must(f.store.Alerts(f.ctx)))

	resolve := func(tx *store.Tx) bool { return tx.ResolveAlert(first.ID) }
	f.True(ask(f, resolve))
	f.False(ask(f, resolve))
	f.Equal([]store.Alert{second}, must(f.store.Alerts(f.ctx)))
}

func (f *fixture) TestOwesNotificationsInOrder() {
	f.write(func(tx *store.Tx) {
		tx.Notify("pager", &dlqv1.Alert{Summary: "fired"})
		tx.Notify("pager", &dlqv1.Alert{Summary: "resolved"})
		tx.Notify("chat", &dlqv1.Alert{Summary: "fired"})
	})
	next := func() map[string]store.Notification {
		byWebhook := map[string]store.Notification{}
		owed := must(f.store.NextNotifications(f.ctx))
		f.Len(owed, 2)
		for _, n := range owed {
			byWebhook[n.Webhook] = n
		}
		return byWebhook
	}
	id := next()["pager"].ID
	f.write(func(tx *store.Tx) { tx.Postpone(id, 77) })
	postponed := next()["pager"]
	f.Equal([]any{"fired", int64(1), policy.Instant(77)}, []any{postponed.Alert.GetSummary(), postponed.Attempts, postponed.DueTime})

	f.write(func(tx *store.Tx) { tx.DropNotification(id) })
	f.Equal("resolved", next()["pager"].Alert.GetSummary())
	f.Equal("fired", next()["chat"].Alert.GetSummary())
}

func (f *fixture) TestPagesAudit() {
	audit := func(tx *store.Tx) int64 {
		return tx.Audit(store.Action{Actor: "oncall", Name: "discard", Target: "7", Note: binaryKey, Detail: "all", Letters: 2})
	}
	oldest, middle, newest := ask(f, audit), ask(f, audit), ask(f, audit)
	f.writeTo(f.other, func(tx *store.Tx) { audit(tx) })
	f.write(func(tx *store.Tx) { tx.AuditMore(oldest, 3) })

	page := must(f.store.AuditEntries(f.ctx, store.AuditQuery{Routes: []int64{f.route}}, math.MaxInt64, 2))
	f.Len(page, 2)
	f.Equal(strconv.FormatInt(newest, 10), page[0].GetId())
	page = must(f.store.AuditEntries(f.ctx, store.AuditQuery{Routes: []int64{f.route}}, middle, 2))
	f.Len(page, 1)
	entry := page[0]
	f.Equal([]any{f.summary(f.route).Name, "oncall", "discard", "7", "all", int64(5)},
		[]any{entry.GetRoute(), entry.GetActor(), entry.GetAction(), entry.GetTarget(), entry.GetDetail(), entry.GetCount()})
}

func (f *fixture) TestKeepsRoutes() {
	register := func(name string, profile store.Profile) map[string]store.Route {
		return must(f.store.Register(f.ctx, map[string]store.Profile{name: profile}))
	}
	id := register("orders", store.Profile{Owner: "sales"})["orders"].ID
	profile := store.Profile{Owner: "billing", Redact: "payload.card"}
	register("orders", profile)
	want := store.Route{
		ID: id, Name: "orders", Profile: profile, Paused: true, Unmarked: true, PauseDetail: "why", ReturnDelay: time.Minute,
		Retries: pacing.Retries{Sent: 2, Returned: 1, OutageSince: 3, NoOutageUntil: 4},
	}
	f.writeTo(id, func(tx *store.Tx) { tx.Route = want })
	storeID := f.store.ID()
	f.NoError(f.store.Ping(f.ctx))
	f.NoError(f.store.Room())

	f.NoError(f.store.Close())
	f.ErrorIs(f.store.Ping(f.ctx), store.ErrUnavailable)
	f.ErrorIs(f.store.Write(f.ctx, id, nil), store.ErrUnavailable)
	f.open()

	f.Equal(storeID, f.store.ID())
	rows := register("payments", store.Profile{})
	f.Contains(rows, store.Housekeeping)
	f.Equal(want, rows["orders"], "a route that is no longer configured keeps its row")
	f.Equal(want, must(f.store.Route(f.ctx, id)))
}
