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
		"discarded":                 {Candidate{Status: Status{State: discarded}, TwinSent: true}, []string{"WRONG_STATE"}},
		"sent since its selection":  {Candidate{Status: Status{State: sent, Replays: 1}}, []string{"WRONG_STATE"}},
		"sent":                      {Candidate{Status: Status{State: sent}}, []string{"ALREADY_SENT"}},
		"resolved":                  {Candidate{Status: Status{State: resolved}, Processed: Surely}, []string{"ALREADY_SENT"}},
		"in doubt":                  {Candidate{Status: Status{State: inDoubt}}, []string{"IN_DOUBT"}},
		"of no route":               {Candidate{Status: Status{Flags: Unclaimed}}, []string{"NO_DESTINATION"}},
		"of no route, but directed": {Candidate{Status: Status{Flags: Unclaimed}, NamedDestination: true}, nil},
		"a twin is out":             {Candidate{TwinSent: true, KeyUsed: true}, []string{"DUPLICATE"}},
		"a rival is out":            {Candidate{KeyUsed: true}, []string{"KEY_CONFLICT"}},
		"stale and at its limit":    {Candidate{Superseded: Probably, OtherReplays: 3, MaxReplays: 3}, []string{"SUPERSEDED", "REPLAY_LIMIT"}},
		"found before":              {Candidate{Found: policy.Skips{dlqv1.Skip_SKIP_NO_WAY_BACK: ""}, Processed: Possibly}, []string{"NO_WAY_BACK", "ALREADY_PROCESSED"}},
	} {
		tt.facts.Status.State = cmp.Or(tt.facts.Status.State, dead)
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
		"nothing against it":  {want: sending},
		"checks about jobs":   {facts: Candidate{KeyUsed: true, OtherReplays: 3, MaxReplays: 3}, want: sending},
		"behind its key":      {behindKey: true, want: parked},
		"it would fan out":    {noRetry: "fans out", want: dead},
		"surely processed":    {facts: Candidate{Processed: Surely}, want: resolved},
		"probably processed":  {facts: Candidate{Processed: Probably}, want: dead},
		"possibly processed":  {facts: Candidate{Processed: Possibly}, want: sending},
		"surely superseded":   {facts: Candidate{Superseded: Surely}, want: discarded},
		"probably superseded": {facts: Candidate{Superseded: Probably}, want: dead},
	} {
		tt.facts.Status.State = retrying
		step, stopped := Retry(tt.facts, Check(tt.facts), tt.behindKey, tt.noRetry, now)
		if assert.Equal(t, tt.want != sending, stopped, name) && stopped {
			assert.Equal(t, tt.want, step.Status.State, name)
		}
	}
}

func TestASkippedRetryNeverWaitsForTheLadder(t *testing.T) {
	for number := 1; number < len(dlqv1.Skip_name); number++ {
		cause := dlqv1.Skip(number)
		step, stopped := Retry(Candidate{Status: Status{State: retrying}}, policy.Skips{cause: ""}, false, "", now)
		if assert.Equal(t, !slices.Contains(LadderForce, cause), stopped, cause) && stopped {
			assert.Equal(t, dead, step.Status.State, cause)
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
		step, send := Claim(Status{State: dead}, Dispatch{Overridden: policy.Skips{cause: ""}}, now)
		assert.Equal(t, want, [2]bool{step.Status.Flags.Has(PossibleDuplicate), send.Flags.Has(Forced)}, cause)
	}
}

func TestEachClaimHasItsOwnDedupID(t *testing.T) {
	dedupID := func(send *Send) string {
		_, id := send.Stamps("store", 36)
		return id
	}
	_, first := Claim(Status{State: dead}, Dispatch{Letter: 1}, now)
	_, fromACopy := Claim(Status{State: dead}, Dispatch{Letter: 1}, now+1)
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
		"stored":                           {dead, Attempt{Answer: Stored}, sent, false, false},
		"silence":                          {dead, Attempt{Answer: Silence}, sending, false, false},
		"a duplicate at the first try":     {dead, Attempt{Answer: SeenBefore}, inDoubt, false, false},
		"a duplicate at the second":        {dead, Attempt{Answer: SeenBefore, Resend: true, EndTime: now.Add(time.Hour)}, sent, false, false},
		"resent within the window":         {dead, Attempt{Answer: Stored, Resend: true}, sent, false, false},
		"resent past the window":           {dead, Attempt{Answer: Stored, Resend: true, EndTime: now.Add(time.Hour)}, sent, true, false},
		"resent to a broker that forgets":  {dead, Attempt{Answer: Stored, Resend: true, BrokerForgets: true}, sent, true, false},
		"late, after a takeover":           {dead, Attempt{Answer: Stored, LeaseLost: true, EndTime: now.Add(time.Hour)}, sending, true, false},
		"refused":                          {retrying, Attempt{Answer: Refused}, dead, false, false},
		"refused at the second try":        {dead, Attempt{Answer: Refused, Resend: true}, inDoubt, false, false},
		"refused, having been in doubt":    {inDoubt, Attempt{Answer: Refused}, inDoubt, false, true},
		"refused, having been sent before": {sent, Attempt{Answer: Refused}, sent, false, true},
		"try later":                        {retrying, Attempt{Answer: TryLater}, retrying, false, true},
		"try later, at the second try":     {dead, Attempt{Answer: TryLater, Resend: true}, sending, false, false},
	} {
		before := Status{State: tt.from, Send: 4}
		claim, send := Claim(before, Dispatch{Job: 7, DedupWindow: time.Minute}, now)
		tt.attempt.Send, tt.attempt.Before = send, before
		step, neverLeft := Settle(claim.Status, tt.attempt, now)
		assert.Equal(t, tt.want, step.Status.State, name)
		assert.Equal(t, tt.flagged, step.Status.Flags.Has(PossibleDuplicate), name)
		assert.Equal(t, tt.neverLeft, neverLeft, name)
		assert.Equal(t, neverLeft, step.Status.Send == before.Send, name)
		assert.True(t, tt.want == sending || step.Change.Allows(sending, tt.want), name)
	}

	step, _ := Settle(Status{State: resolved, Send: 1}, Attempt{Send: &Send{Number: 1}, Answer: Stored}, now)
	assert.Equal(t, resolved, step.Status.State, "the consumer's word came first")
	assert.Equal(t, dlqv1.ItemState_ITEM_STATE_SENT, step.Item)
}

func TestAFailureIsKeptWhenTheSendAfterItNeverLeaves(t *testing.T) {
	for _, answer := range []Answer{Refused, TryLater} {
		before, first := Status{State: sent, Send: 1}, &Send{Number: 1}
		claim, second := Claim(before, Dispatch{Job: 7, Overridden: policy.Skips{dlqv1.Skip_SKIP_ALREADY_SENT: ""}}, now)
		ruling, _ := Screen(Screening{Letter: &claim.Status, Send: first})
		assert.Equal(t, Process, ruling)
		failed := LaterFailure(claim.Status, first, failure(nil), now)
		step, _ := Settle(failed.Status, Attempt{Send: second, Before: before, Answer: answer}, now)
		assert.Equal(t, dead, step.Status.State)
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
		recovery, step := Recover(Status{State: sending}, tt.facts, now)
		assert.Equal(t, tt.want, recovery, name)
		assert.Equal(t, tt.want == LeaveInDoubt, step.Status.State == inDoubt, name)
		assert.Equal(t, tt.want == ResendFlagged, step.Status.Flags.Has(PossibleDuplicate), name)
	}
}

func TestTimeOut(t *testing.T) {
	waiting := Status{State: sent, DueTime: now}
	assert.Equal(t, dlqv1.ItemState_ITEM_STATE_IN_DOUBT, TimeOut(waiting, time.Minute, now).Item)
	assert.False(t, TimeOut(waiting, 0, now).Status.Open(), "the route's consumers no longer confirm")
}
