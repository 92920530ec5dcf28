package autorule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // A container often has no time zones.

	"github.com/netresearch/go-cron"

	"github.com/dlq-gateway/dlq/policy"
)

// grace is how late a scheduled run may still start. That covers a restart. It does not
// move a run that was meant for the night into the day.
const grace = 10 * time.Minute

// Schedule is a cron expression in a time zone.
type Schedule struct {
	Spec, TimeZone string
	times          cron.Schedule
}

// DowOrDom makes a day match either of its two fields, as it does in a crontab.
var cronParser = cron.MustNewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)

// ParseSchedule reads a cron expression. Its zone is timeZone, or a CRON_TZ= before its
// fields, or else UTC. It is never the machine's, since replicas must agree.
func ParseSchedule(spec, timeZone string, now time.Time) (*Schedule, error) {
	fields := strings.Fields(spec)
	if len(fields) > 0 && strings.Contains(fields[0], "TZ=") {
		if timeZone != "" {
			return nil, errors.New("has a time zone, and so has time_zone; give one")
		}
		_, timeZone, _ = strings.Cut(fields[0], "=")
		fields = fields[1:]
	}
	s := &Schedule{Spec: strings.Join(fields, " "), TimeZone: cmp.Or(strings.Trim(timeZone, `"'`), "UTC")}
	if _, err := time.LoadLocation(s.TimeZone); err != nil || s.TimeZone == "Local" {
		return nil, fmt.Errorf("%q is not a time zone such as Europe/Berlin or UTC", s.TimeZone)
	}
	var err error
	s.times, err = cronParser.Parse("CRON_TZ=" + s.TimeZone + " " + s.Spec)
	if err != nil {
		return nil, fmt.Errorf(`must be a cron expression, such as "30 3 * * 1-5": %w`, err)
	}
	if s.times.Next(now).IsZero() {
		return nil, errors.New("never comes")
	}
	return s, nil
}

// Next returns the schedule's first time after another.
func (s *Schedule) Next(after policy.Instant) policy.Instant {
	next := s.times.Next(after.Proto().AsTime())
	for s.isRepeat(next) {
		next = s.times.Next(next)
	}
	return policy.At(next)
}

// isRepeat says whether the clocks went back and show this time for the second time. As in
// a crontab, a schedule for every hour runs then too.
func (s *Schedule) isRepeat(t time.Time) bool {
	const everyHour = 1<<24 - 1
	spec, hasHours := s.times.(*cron.SpecSchedule)
	if !hasHours || spec.Hour&everyHour == everyHour {
		return false
	}
	change, _ := t.In(spec.Location).ZoneBounds()
	_, offset := change.Zone()
	_, offsetBefore := change.Add(-time.Second).Zone()
	return t.Sub(change) < time.Duration(offsetBefore-offset)*time.Second
}

// Due says whether a time has come since the schedule was last served. missed says that
// one has, but too long ago to run now.
func (s *Schedule) Due(served, now policy.Instant) (due, missed bool) {
	first := s.Next(served)
	if first > now {
		return false, false
	}
	due = now.Sub(first) <= grace || s.Next(now.Add(-grace)) <= now
	return due, !due
}
