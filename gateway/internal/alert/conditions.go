package alert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// view is one route during one evaluation.
type view struct {
	*Watcher
	route   *catalog.Route
	summary *store.Summary
	firing  map[store.Condition]store.Alert
	// wanted has the summary of each condition that is true now.
	wanted map[store.Condition]string
}

type sample struct {
	time     time.Time
	failures int64
}

func (v *view) raise(kind dlqv1.AlertKind, active bool, format string, args ...any) {
	if active {
		v.wanted[store.Condition{Kind: kind}] = fmt.Sprintf(format, args...)
	}
}

// keep leaves an alert as it is, when a new watcher cannot tell yet.
func (v *view) keep(kind dlqv1.AlertKind) {
	if a, ok := v.firing[store.Condition{Kind: kind}]; ok {
		v.wanted[a.Condition] = a.Summary
	}
}

func (v *view) evaluate(ctx context.Context, groups *store.GroupTree) error {
	limits, letters, now := v.route.Alerts, v.summary.Letters, store.Now()
	if v.route.Removed {
		var open int64
		for _, n := range letters[:dlqv1.State_STATE_SENT] {
			open += n
		}
		v.raise(dlqv1.AlertKind_ALERT_KIND_ROUTE_REMOVED, open > 0,
			"The route is no longer configured and has %s. Configure it again, or export or discard them.", words.Count(open, "open letter"))
		return nil
	}
	olderThan := func(created policy.Instant, age time.Duration) bool {
		return age > 0 && created != 0 && now.Sub(created) > age
	}
	dead, inDoubt := letters[dlqv1.State_STATE_DEAD], letters[dlqv1.State_STATE_IN_DOUBT]
	v.raise(dlqv1.AlertKind_ALERT_KIND_DEPTH, limits.Depth > 0 && dead >= limits.Depth,
		"%s %s dead. The alert starts at %s.", words.Count(dead, "letter"), isOrAre(dead), humanize.Comma(limits.Depth))
	v.raise(dlqv1.AlertKind_ALERT_KIND_AGE, olderThan(v.summary.OldestDead, limits.Age),
		"A dead letter has waited for more than %s.", words.Duration(limits.Age))
	v.raise(dlqv1.AlertKind_ALERT_KIND_IN_DOUBT, limits.InDoubt && inDoubt > 0,
		"%s may or may not have been delivered. Check with the consumer, then resolve or replay.", words.Count(inDoubt, "letter"))
	v.raise(dlqv1.AlertKind_ALERT_KIND_PARKED, olderThan(v.summary.OldestParked, limits.Parked),
		"A failed letter has held up later messages of its key for more than %s. Replay, resolve or discard it.", words.Duration(limits.Parked))
	v.checkRate()
	v.checkCapture()
	if err := v.checkGroups(ctx, groups, now); err != nil {
		return err
	}
	if err := v.checkAutoReplay(ctx); err != nil {
		return err
	}
	return v.checkExpiry(ctx, now)
}

func isOrAre(count int64) string {
	if count == 1 {
		return "is"
	}
	return "are"
}

func (v *view) checkRate() {
	limits, now := v.route.Alerts, time.Now()
	if limits.RateCount == 0 {
		return
	}
	samples := append(v.samples[v.route.ID], sample{now, v.summary.Failures})
	// One sample from just outside the window stays, so that all of it is covered.
	for len(samples) > 2 && now.Sub(samples[1].time) >= limits.RateWindow {
		samples = samples[1:]
	}
	v.samples[v.route.ID] = samples
	span, failures := now.Sub(samples[0].time), float64(v.summary.Failures-samples[0].failures)
	if span < limits.RateWindow {
		v.keep(dlqv1.AlertKind_ALERT_KIND_RATE)
	} else if span > 2*limits.RateWindow {
		failures *= float64(limits.RateWindow) / float64(span)
	}
	v.raise(dlqv1.AlertKind_ALERT_KIND_RATE, failures >= float64(limits.RateCount),
		"The route had %s or more within %s.", words.Count(limits.RateCount, "failure"), words.Duration(limits.RateWindow))
}

func (v *view) checkCapture() {
	const kind = dlqv1.AlertKind_ALERT_KIND_CAPTURE_STALLED
	now := v.health.Of(v.route, v.summary)
	if !now.Stalled() || v.route.Alerts.Stalled == 0 {
		delete(v.stalledSince, v.route.ID)
		return
	}
	if v.stalledSince[v.route.ID].IsZero() {
		v.stalledSince[v.route.ID] = time.Now()
	}
	backlog := ""
	if now.Backlog != nil {
		backlog = fmt.Sprintf(" %d wait on the broker.", *now.Backlog)
	}
	v.keep(kind)
	v.raise(kind, time.Since(v.stalledSince[v.route.ID]) >= v.route.Alerts.Stalled,
		"Dead letters are not being taken in.%s %s", backlog, now.Message)
}

func (v *view) checkExpiry(ctx context.Context, now policy.Instant) error {
	horizon := now.Add(v.route.Retention.Warn)
	if v.route.Retention.Warn == 0 || v.summary.OldestDead == 0 {
		return nil
	}
	reasonsByKeep := map[time.Duration][]dlqv1.Reason{}
	for number := range dlqv1.Reason_name {
		reason := dlqv1.Reason(number)
		if keep := v.route.DeadRetention(reason); keep > 0 && v.summary.OldestDead.Add(keep) <= horizon {
			reasonsByKeep[keep] = append(reasonsByKeep[keep], reason)
		}
	}
	for keep, reasons := range reasonsByKeep {
		letters, err := v.store.Find(ctx, store.Query{
			Routes: []int64{v.route.ID}, States: []dlqv1.State{dlqv1.State_STATE_DEAD}, Reasons: reasons, StateBefore: horizon.Add(-keep),
		}, 0, false).Next(100)
		if err != nil {
			return err
		}
		v.raise(dlqv1.AlertKind_ALERT_KIND_EXPIRY, slices.ContainsFunc(letters, func(l *store.Letter) bool { return v.route.ExpireTime(l) != 0 }),
			"Retention will discard dead letters within %s. Replay or export those that matter.", words.Duration(v.route.Retention.Warn))
	}
	return nil
}
