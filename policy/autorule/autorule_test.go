package autorule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/autorule"
)

func at(text string) policy.Instant {
	parsed, _ := time.Parse("2006-01-02 15:04", text)
	return policy.At(parsed)
}

func schedule(t *testing.T, spec, zone string) *autorule.Schedule {
	parsed, err := autorule.ParseSchedule(spec, zone, time.Now())
	require.NoError(t, err, spec)
	return parsed
}

func TestSchedulesKeepTheirTimeZone(t *testing.T) {
	for _, tc := range []struct{ spec, zone, after, want string }{
		{"0 3 * * *", "", "2027-01-10 12:00", "2027-01-11 03:00"},
		{"0 3 * * *", "Europe/Berlin", "2027-01-10 12:00", "2027-01-11 02:00"},
		{"CRON_TZ=Europe/Berlin  0 3 * * *", "", "2027-07-10 12:00", "2027-07-11 01:00"},
		{"@daily", "Asia/Kolkata", "2027-01-10 12:00", "2027-01-10 18:30"},
		{"0 0 20 * MON", "", "2027-01-10 12:00", "2027-01-11 00:00"},
		// The clocks skip 02:30 in March, and pass it twice in October. It runs once on both days.
		{"30 2 * * *", "Europe/Berlin", "2027-03-27 12:00", "2027-03-28 01:30"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-30 12:00", "2027-10-31 00:30"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-31 00:31", "2027-11-01 01:30"},
		{"30 * * * *", "Europe/Berlin", "2027-10-31 00:31", "2027-10-31 01:30"},
	} {
		assert.Equal(t, at(tc.want).Proto().AsTime(), schedule(t, tc.spec, tc.zone).Next(at(tc.after)).Proto().AsTime(), "%+v", tc)
	}
}

func TestMistakesInASchedule(t *testing.T) {
	for _, tc := range []struct{ spec, zone, want string }{
		{"nightly", "", "must be a cron expression"},
		{"61 * * * *", "", "must be a cron expression"},
		{"TZ=UTC", "", "must be a cron expression"},
		{"0 0 30 2 *", "", "never comes"},
		{"0 3 * * *", "Berlin", `"Berlin" is not a time zone`},
		{"0 3 * * *", "Local", "is not a time zone"},
		{"TZ=UTC 0 3 * * *", "UTC", "give one"},
	} {
		_, err := autorule.ParseSchedule(tc.spec, tc.zone, time.Now())
		assert.ErrorContains(t, err, tc.want, tc.spec)
	}
}

func TestALateRunIsSkipped(t *testing.T) {
	for _, tc := range []struct {
		spec, now   string
		due, missed bool
	}{
		{"0 3 * * *", "2027-01-11 02:59", false, false},
		{"0 3 * * *", "2027-01-11 03:00", true, false},
		{"0 3 * * *", "2027-01-11 03:09", true, false},
		{"0 3 * * *", "2027-01-11 12:00", false, true},
		{"0 3 * * *", "2027-01-14 03:01", true, false},
		{"@every 1h", "2027-01-10 13:01", true, false},
	} {
		due, missed := schedule(t, tc.spec, "").Due(at("2027-01-10 12:00"), at(tc.now))
		assert.Equal(t, []bool{tc.due, tc.missed}, []bool{due, missed}, "%+v", tc)
	}
}

func TestWhyARuleStops(t *testing.T) {
	type replays = []autorule.Replay
	done := func(sent, returned, refused int64) autorule.Replay {
		return autorule.Replay{State: dlqv1.ReplayState_REPLAY_STATE_DONE, Sent: sent, Returned: returned, Refused: refused}
	}
	cancelled := autorule.Replay{ID: 7, State: dlqv1.ReplayState_REPLAY_STATE_CANCELLED}
	paused := autorule.Replay{ID: 7, State: dlqv1.ReplayState_REPLAY_STATE_PAUSED, Sent: 10, Returned: 3}
	selfPaused := paused
	selfPaused.SelfPaused = true
	rule := autorule.Rule{After: time.Minute, MaxReturnRatio: autorule.DefaultReturnRatio}
	for _, tc := range []struct {
		recent replays
		want   string
	}{
		{nil, ""},
		{replays{done(1, 1, 0), done(1, 1, 0), done(1, 1, 0)}, ""},
		{replays{done(2, 2, 0), done(2, 2, 0), done(2, 1, 0)}, "5 of its last 6 sends came back"},
		{replays{done(40, 10, 0)}, ""},
		{replays{done(30, 30, 0), done(70, 0, 0), done(9000, 0, 0)}, "30 of its last 100 sends came back"},
		{replays{done(100, 0, 0), done(90, 90, 0)}, ""},
		{replays{done(0, 0, 5)}, "the broker refused 5 of its last 5 sends"},
		{replays{paused}, ""},
		{replays{selfPaused}, "3 of the 10 sends of replay 7 came back"},
		{replays{cancelled}, "replay 7 was cancelled, or was not approved"},
	} {
		assert.Equal(t, tc.want, rule.WhyStop(tc.recent), "%+v", tc.recent)
	}
	assert.Empty(t, autorule.Rule{MaxReturnRatio: 1}.WhyStop(replays{done(90, 90, 0)}))
	assert.Empty(t, autorule.Rule{Schedule: schedule(t, "@daily", "")}.WhyStop(replays{cancelled}), "cancelling skips one scheduled run")
}
