package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

func TestCheck(t *testing.T) {
	for name, tt := range map[string]struct {
		facts Candidate
		want  []string
	}{
		"dead":                      {Candidate{}, nil},
		"discarded":                 {Candidate{Status: Status{State: policy.Discarded}, TwinSent: true}, []string{"WRONG_STATE"}},
		"sent since its selection":  {Candidate{Status: Status{State: policy.Sent, Replays: 1}}, []string{"WRONG_STATE"}},
		"sent":                      {Candidate{Status: Status{State: policy.Sent}}, []string{"ALREADY_SENT"}},
		"resolved":                  {Candidate{Status: Status{State: policy.Resolved}, Processed: Surely}, []string{"ALREADY_SENT"}},
		"in doubt":                  {Candidate{Status: Status{State: policy.InDoubt}}, []string{"IN_DOUBT"}},
		"of no route":               {Candidate{Status: Status{Flags: Unclaimed}}, []string{"NO_DESTINATION"}},
		"of no route, but directed": {Candidate{Status: Status{Flags: Unclaimed}, NamedDestination: true}, nil},
		"a twin is out":             {Candidate{TwinSent: true, KeyUsed: true}, []string{"DUPLICATE"}},
		"a rival is out":            {Candidate{KeyUsed: true}, []string{"KEY_CONFLICT"}},
		"stale and at its limit":    {Candidate{Superseded: Probably, OtherReplays: 3, MaxReplays: 3}, []string{"SUPERSEDED", "REPLAY_LIMIT"}},
		"found before":              {Candidate{Found: policy.Skips{dlqv1.Skip_SKIP_NO_WAY_BACK: ""}, Processed: Possibly}, []string{"NO_WAY_BACK", "ALREADY_PROCESSED"}},
	} {
		tt.facts.Status.State = cmp.Or(tt.facts.Status.State, policy.Dead)
		var got []string
		for cause := range Check(tt.facts) {
			got = append(got, strings.TrimPrefix(cause.String(), "SKIP_"))
		}
		assert.ElementsMatch(t, tt.want, got, name)
	}
}

func TestAResumedJobCountsOnceTowardsTheLimit(t *testing.T) {
	sends := []*Send{{Job: 0}, {Job: 4}, {Job: 4}, {Job: 4}, {Job: 5}}
	assert.EqualValues(t, 1, OtherReplays(Status{Replays: 4}, sends, 5))
	assert.EqualValues(t, 2, OtherReplays(Status{Replays: 4}, sends, 6))
}

func TestRetry(t *testing.T) {
	for name, tt := range map[string]struct {
		facts     Candidate
		behindKey bool
		noRetry   string
		want      dlqv1.State
	}{
		"nothing against it":  {want: policy.Sending},
		"checks about jobs":   {facts: Candidate{KeyUsed: true, OtherReplays: 3, MaxReplays: 3}, want: policy.Sending},
		"behind its key":      {behindKey: true, want: policy.Parked},
		"it would fan out":    {noRetry: "fans out", want: policy.Dead},
		"surely processed":    {facts: Candidate{Processed: Surely}, want: policy.Resolved},
		"probably processed":  {facts: Candidate{Processed: Probably}, want: policy.Dead},
		"possibly processed":  {facts: Candidate{Processed: Possibly}, want: policy.Sending},
		"surely superseded":   {facts: Candidate{Superseded: Surely}, want: policy.Discarded},
		"probably superseded": {facts: Candidate{Superseded: Probably}, want: policy.Dead},
	} {
		tt.facts.Status.State = policy.Retrying
		step, stopped := Retry(tt.facts, Check(tt.facts), tt.behindKey, tt.noRetry, now)
		if assert.Equal(t, tt.want != policy.Sending, stopped, name) && stopped {
			assert.Equal(t, tt.want, step.Status.State, name)
		}
	}
}

func TestASkippedRetryNeverWaitsForTheLadder(t *testing.T) {
	for number := 1; number < len(dlqv1.Skip_name); number++ {
		cause := dlqv1.Skip(number)
		step, stopped := Retry(Candidate{Status: Status{State: policy.Retrying}}, policy.Skips{cause: ""}, false, "", now)
		if assert.Equal(t, !slices.Contains(LadderForce, cause), stopped, cause) && stopped {
			assert.Equal(t, policy.Dead, step.Status.State, cause)
		}
	}
}

func TestClaimFlagsWhatMayArriveTwice(t *testing.T) {
	for cause, want := range map[dlqv1.Skip][2]bool{
		dlqv1.Skip_SKIP_STILL_INVALID:     {false, false},
		dlqv1.Skip_SKIP_SUPERSEDED:        {false, true},
		dlqv1.Skip_SKIP_IN_DOUBT:          {true, false},
		dlqv1.Skip_SKIP_ALREADY_SENT:      {true, true},
		dlqv1.Skip_SKIP_ALREADY_PROCESSED: {true, true},
		dlqv1.Skip_SKIP_DUPLICATE:         {true, true},
	} {
		step, send := Claim(Status{State: policy.Dead}, Dispatch{Overridden: policy.Skips{cause: ""}}, now)
		assert.Equal(t, want, [2]bool{step.Status.Flags.Has(PossibleDuplicate), send.Flags.Has(Forced)}, cause)
	}
}

func TestEachClaimHasItsOwnDedupID(t *testing.T) {
	dedupID := func(send *Send) string {
		_, id := send.Stamps("store", 36)
		return id
	}
	_, first := Claim(Status{State: policy.Dead}, Dispatch{Letter: 1}, now)
	_, fromACopy := Claim(Status{State: policy.Dead}, Dispatch{Letter: 1}, now+1)
	assert.NotEqual(t, dedupID(first), dedupID(fromACopy))
	assert.Equal(t, "dlq1-store-1-10-1", dedupID(&Send{Letter: 1, Number: 1, ClaimTime: now}), "a send of format 1 keeps its id")
}

func TestSettle(t *testing.T) {
	for name, tt := range map[string]struct {
		from      dlqv1.State
		attempt   Attempt
		want      dlqv1.State
		flagged   bool
		neverLeft bool
	}{
		"stored":                           {policy.Dead, Attempt{Answer: Stored}, policy.Sent, false, false},
		"silence":                          {policy.Dead, Attempt{Answer: Silence}, policy.Sending, false, false},
		"a duplicate at the first try":     {policy.Dead, Attempt{Answer: SeenBefore}, policy.InDoubt, false, false},
		"a duplicate at the second":        {policy.Dead, Attempt{Answer: SeenBefore, Resend: true, EndTime: now.Add(time.Hour)}, policy.Sent, false, false},
		"resent within the window":         {policy.Dead, Attempt{Answer: Stored, Resend: true}, policy.Sent, false, false},
		"resent past the window":           {policy.Dead, Attempt{Answer: Stored, Resend: true, EndTime: now.Add(time.Hour)}, policy.Sent, true, false},
		"resent to a broker that forgets":  {policy.Dead, Attempt{Answer: Stored, Resend: true, BrokerForgets: true}, policy.Sent, true, false},
		"late, after a takeover":           {policy.Dead, Attempt{Answer: Stored, LeaseLost: true, EndTime: now.Add(time.Hour)}, policy.Sending, true, false},
		"refused":                          {policy.Retrying, Attempt{Answer: Refused}, policy.Dead, false, false},
		"refused at the second try":        {policy.Dead, Attempt{Answer: Refused, Resend: true}, policy.InDoubt, false, false},
		"refused, having been in doubt":    {policy.InDoubt, Attempt{Answer: Refused}, policy.InDoubt, false, true},
		"refused, having been sent before": {policy.Sent, Attempt{Answer: Refused}, policy.Sent, false, true},
		"try later":                        {policy.Retrying, Attempt{Answer: TryLater}, policy.Retrying, false, true},
		"try later, at the second try":     {policy.Dead, Attempt{Answer: TryLater, Resend: true}, policy.Sending, false, false},
	} {
		before := Status{State: tt.from, Send: 4}
		claim, send := Claim(before, Dispatch{Job: 7, DedupWindow: time.Minute}, now)
		tt.attempt.Send, tt.attempt.Before = send, before
		step, neverLeft := Settle(claim.Status, tt.attempt, now)
		assert.Equal(t, tt.want, step.Status.State, name)
		assert.Equal(t, tt.flagged, step.Status.Flags.Has(PossibleDuplicate), name)
		assert.Equal(t, tt.neverLeft, neverLeft, name)
		assert.Equal(t, neverLeft, step.Status.Send == before.Send, name)
		assert.True(t, tt.want == policy.Sending || step.Change.Allows(policy.Sending, tt.want), name)
	}

	step, _ := Settle(Status{State: policy.Resolved, Send: 1}, Attempt{Send: &Send{Number: 1}, Answer: Stored}, now)
	assert.Equal(t, policy.Resolved, step.Status.State, "the consumer's word came first")
	assert.Equal(t, dlqv1.ItemState_ITEM_STATE_SENT, step.Item)
}

func TestAFailureIsKeptWhenTheSendAfterItNeverLeaves(t *testing.T) {
	for _, answer := range []Answer{Refused, TryLater} {
		before, first := Status{State: policy.Sent, Send: 1}, &Send{Number: 1}
		claim, second := Claim(before, Dispatch{Job: 7, Overridden: policy.Skips{dlqv1.Skip_SKIP_ALREADY_SENT: ""}}, now)
		ruling, _ := Screen(Screening{Letter: &claim.Status, Send: first})
		assert.Equal(t, Process, ruling)
		failed := LaterFailure(claim.Status, first, failure(nil), now)
		step, _ := Settle(failed.Status, Attempt{Send: second, Before: before, Answer: answer}, now)
		assert.Equal(t, policy.Dead, step.Status.State)
	}
}

func TestRecover(t *testing.T) {
	send := func(job int64, age time.Duration, resends int64) *Send {
		return &Send{Job: job, ClaimTime: now.Add(-age), DedupUntil: now.Add(100*time.Second - age), Resends: resends}
	}
	const early, late, window = 89 * time.Second, 91 * time.Second, 100 * time.Second
	for name, tt := range map[string]struct {
		facts Unanswered
		want  Recovery
	}{
		"within the window":       {Unanswered{Send: send(7, early, 0), DedupWindow: window}, ResendSafely},
		"near its end":            {Unanswered{Send: send(7, late, 0), DedupWindow: window}, LeaveInDoubt},
		"the window has shrunk":   {Unanswered{Send: send(7, early, 0), DedupWindow: time.Second}, LeaveInDoubt},
		"the broker is away":      {Unanswered{Send: send(7, early, 0), BrokerAway: true}, WaitForBroker},
		"another payload":         {Unanswered{Send: send(7, early, 0), DedupWindow: window, CannotResend: "changed"}, LeaveInDoubt},
		"a clock that is behind":  {Unanswered{Send: &Send{Job: 7, ClaimTime: now.Add(time.Minute), DedupUntil: now.Add(time.Minute)}}, LeaveInDoubt},
		"a retry":                 {Unanswered{Send: send(0, late, 4)}, ResendFlagged},
		"a retry, resent enough":  {Unanswered{Send: send(0, late, 5)}, LeaveInDoubt},
		"the route prefers twice": {Unanswered{Send: send(7, late, 0), PreferDuplicate: true}, ResendFlagged},
	} {
		recovery, step := Recover(Status{State: policy.Sending}, tt.facts, now)
		assert.Equal(t, tt.want, recovery, name)
		assert.Equal(t, tt.want == LeaveInDoubt, step.Status.State == policy.InDoubt, name)
		assert.Equal(t, tt.want == ResendFlagged, step.Status.Flags.Has(PossibleDuplicate), name)
	}
}

func TestTimeOut(t *testing.T) {
	waiting := Status{State: policy.Sent, DueTime: now}
	assert.Equal(t, dlqv1.ItemState_ITEM_STATE_IN_DOUBT, TimeOut(waiting, time.Minute, now).Item)
	assert.False(t, TimeOut(waiting, 0, now).Status.Open(), "the route's consumers no longer confirm")
}
