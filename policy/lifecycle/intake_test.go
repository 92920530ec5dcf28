package lifecycle

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

const (
	now     = policy.Instant(1_700_000_000_000_000)
	timeout = dlqv1.Reason_REASON_TIMEOUT
)

func failure(change func(*Failure)) Failure {
	f := Failure{
		Event:   &dlqv1.Event{Kind: dlqv1.EventKind_EVENT_KIND_REPORTED, Reason: timeout},
		Payload: dlqv1.PayloadState_PAYLOAD_STATE_PRESENT, Ladder: policy.Ladder{Delayed: []time.Duration{time.Minute, time.Hour}},
	}
	if change != nil {
		change(&f)
	}
	return f
}

func TestFirstFailure(t *testing.T) {
	captured := func(f *Failure) { f.Event.Kind = dlqv1.EventKind_EVENT_KIND_CAPTURED }
	for name, tt := range map[string]struct {
		change func(*Failure)
		want   dlqv1.State
		detail string
	}{
		"transient":             {nil, policy.Retrying, ""},
		"permanent":             {func(f *Failure) { f.Event.Reason = dlqv1.Reason_REASON_REJECTED }, policy.Dead, ""},
		"no ladder":             {func(f *Failure) { f.Ladder.Delayed = nil }, policy.Dead, ""},
		"captured":              {captured, policy.Dead, ""},
		"captured, and retried": {func(f *Failure) { captured(f); f.RetryCaptured = true }, policy.Retrying, ""},
		"no body":               {func(f *Failure) { f.Payload = dlqv1.PayloadState_PAYLOAD_STATE_OMITTED }, policy.Dead, "does not have its payload"},
		"it would fan out":      {func(f *Failure) { f.NoRetry = "fans out" }, policy.Dead, "fans out"},
	} {
		s := FirstFailure(failure(tt.change), now)
		assert.Equal(t, tt.want, s.State, name)
		assert.Contains(t, s.Detail, tt.detail, name)
		assert.Equal(t, tt.want == policy.Retrying, s.DueTime == now.Add(time.Minute), name)
	}
}

func TestLaterFailure(t *testing.T) {
	retry, replay := &Send{Number: 2}, &Send{Number: 2, Job: 7}
	for name, tt := range map[string]struct {
		status   Status
		send     *Send
		outage   bool
		want     dlqv1.State
		rung     int64
		returned bool
	}{
		"a retry climbs":             {Status{State: policy.Sent, Send: 2, Rung: 1}, retry, false, policy.Retrying, 2, true},
		"not during an outage":       {Status{State: policy.Sent, Send: 2, Rung: 2}, retry, true, policy.Retrying, 2, true},
		"the last rung":              {Status{State: policy.Sent, Send: 2, Rung: 2}, retry, false, policy.Dead, 2, true},
		"a replay does not climb":    {Status{State: policy.Sending, Send: 2}, replay, false, policy.Dead, 0, true},
		"resolved by hand too early": {Status{State: policy.Resolved, Send: 2, Flags: Unsettled}, replay, false, policy.Dead, 0, true},
		"completed by its consumer":  {Status{State: policy.Resolved, Send: 2}, replay, false, policy.Resolved, 0, false},
		"news of an earlier send":    {Status{State: policy.Sent, Send: 3}, replay, false, policy.Sent, 0, false},
		"news of the original":       {Status{State: policy.Sent, Send: 2}, nil, false, policy.Sent, 0, false},
		"a send that failed already": {Status{State: policy.Dead, Send: 2}, replay, false, policy.Dead, 0, false},
	} {
		step := LaterFailure(tt.status, tt.send, failure(func(f *Failure) { f.InOutage = tt.outage }), now)
		assert.Equal(t, tt.want, step.Status.State, name)
		assert.Equal(t, tt.rung, step.Status.Rung, name)
		assert.Equal(t, tt.returned, step.Item == dlqv1.ItemState_ITEM_STATE_RETURNED, name)
		assert.EqualValues(t, tt.send.number(), step.Event.GetSend(), name)
	}
	assert.Nil(t, LaterFailure(Status{State: policy.Dead, Events: maxRepeats}, nil, failure(nil), now).Event, "history is bounded")
}

func TestComplete(t *testing.T) {
	late := Complete(Status{State: policy.Sending, Send: 2}, &Send{Number: 1}, "", now)
	assert.Equal(t, policy.Resolved, late.Status.State)
	assert.True(t, late.Status.Flags.Has(PossibleDuplicate), "send 2 is on its way")
	assert.Zero(t, Complete(Status{State: policy.Sending, Send: 2}, &Send{Number: 2}, "", now).Status.Flags)
	for _, state := range []dlqv1.State{policy.Sent, policy.InDoubt, policy.Resolved} {
		assert.True(t, Complete(Status{State: state, Send: 2}, &Send{Number: 1}, "", now).Status.Flags.Has(PossibleDuplicate), state)
	}
	assert.Zero(t, Complete(Status{State: policy.Dead, Send: 2}, &Send{Number: 1}, "", now).Status.Flags, "send 2 failed")
	assert.Nil(t, Complete(Status{State: policy.Resolved}, nil, "", now).Event)
}

func TestProcessed(t *testing.T) {
	at := func(position, incarnation string) identity.Place {
		return identity.PlaceOf(&dlqv1.Origin{Position: position, Incarnation: incarnation})
	}
	before, after, longAgo := now.Add(-time.Minute), now.Add(time.Minute), now.Add(-48*time.Hour)
	for name, tt := range map[string]struct {
		explicit bool
		done     Completion
		want     Certainty
	}{
		"a key":                         {true, Completion{Time: before, Place: at("1", "a")}, Surely},
		"a key, past its window":        {true, Completion{Time: longAgo}, No},
		"a key with another payload":    {true, Completion{Time: before, Digest: identity.Digest{1}}, No},
		"an id at another position":     {false, Completion{Time: after, Place: at("1", "a")}, No},
		"an id at the same position":    {false, Completion{Time: longAgo, Place: at("2", "a")}, Surely},
		"the same, incarnation unknown": {false, Completion{Time: before, Place: at("2", "")}, Surely},
		"an id in a recreated source":   {false, Completion{Time: before, Place: at("2", "b")}, No},
		"an id, completed before":       {false, Completion{Time: before}, Possibly},
		"an id, completed after":        {false, Completion{Time: after}, Probably},
	} {
		rule := Idempotency{Explicit: tt.explicit, Window: 24 * time.Hour}
		assert.Equal(t, tt.want, rule.Processed(Message{Place: at("2", "a"), FirstSeen: now}, []Completion{tt.done}), name)
	}
}

func TestScreen(t *testing.T) {
	out, send, forced := &Status{State: policy.Sent, Send: 1}, &Send{Number: 1}, &Send{Number: 1, Flags: Forced}
	for name, tt := range map[string]struct {
		facts Screening
		want  Ruling
	}{
		"new":                      {Screening{}, Process},
		"another route's replay":   {Screening{ForAnotherRoute: true, Invalid: true}, Skip},
		"the original of a letter": {Screening{Letter: out}, Skip},
		"the awaited send":         {Screening{Letter: out, Send: send, KeyHeld: true, OrderUnknown: true}, Process},
		"its key cannot be read":   {Screening{OrderUnknown: true, Invalid: true}, LeaveWithBroker},
		"invalid, though forced":   {Screening{Letter: out, Send: forced, Invalid: true}, DeadLetter},
		"processed":                {Screening{Processed: Surely}, SkipAndResolve},
		"probably processed":       {Screening{Processed: Probably}, Process},
		"processed, but forced":    {Screening{Letter: out, Send: forced, Processed: Surely, Superseded: Surely}, Process},
		"superseded":               {Screening{Superseded: Surely}, SkipAndResolve},
		"probably superseded":      {Screening{Superseded: Probably}, Process},
		"behind its key":           {Screening{KeyHeld: true}, ParkBehindKey},
	} {
		ruling, _ := Screen(tt.facts)
		assert.Equal(t, tt.want, ruling, name)
	}
}

// partitioned has the log in the top 16 bits of a position.
var partitioned = Order{Split: func(position uint64) (uint64, uint64) { return position >> 48, position & (1<<48 - 1) }}

func mark(partition, ordinal int64, seen policy.Instant) Mark {
	return Mark{Log: "0/", Position: partition<<48 + ordinal + 1, Time: seen}
}

func TestPositionsAreComparedOnlyWithinOneLog(t *testing.T) {
	for name, tt := range map[string]struct {
		a, b Mark
		want Certainty
	}{
		"later in one partition":         {mark(3, 9, 1), mark(3, 8, 2), Surely},
		"earlier in one partition":       {mark(3, 8, 2), mark(3, 9, 1), No},
		"a higher partition, seen first": {mark(9, 1, 1), mark(3, 8, 2), No},
		"a lower partition, seen later":  {mark(3, 8, 2), mark(9, 1, 1), Probably},
		"another incarnation":            {Mark{Log: "0/new", Position: 9, Time: 1}, mark(0, 1, 2), No},
		"no position":                    {Mark{Time: 2}, mark(0, 1, 1), Probably},
	} {
		assert.Equal(t, tt.want, partitioned.After(tt.a, tt.b), name)
	}
}

func TestEnqueue(t *testing.T) {
	head := mark(3, 10, 0)
	queue := Queue{Head: head, HeadPosition: head.Position, LastPosition: head.Position + 5}
	for name, tt := range map[string]struct {
		own   Mark
		state dlqv1.State
		want  int64
	}{
		"later":              {mark(3, 12, 0), policy.Parked, head.Position + 2},
		"an earlier failure": {mark(3, 9, 0), policy.Dead, head.Position - 1},
		"earlier, parked":    {mark(3, 9, 0), policy.Parked, queue.LastPosition},
		"a lower partition":  {mark(1, 99, 0), policy.Dead, queue.LastPosition},
		"a higher partition": {mark(7, 1, 0), policy.Parked, queue.LastPosition},
		"no position":        {Mark{}, policy.Dead, queue.LastPosition},
	} {
		assert.Equal(t, tt.want, partitioned.Enqueue(queue, tt.own, tt.state), name)
	}
}

func TestByHand(t *testing.T) {
	discardedInDoubt := ByHand(Status{State: policy.InDoubt}, policy.Discard, "ann", "", now).Status
	assert.Equal(t, policy.InDoubt, ByHand(discardedInDoubt, policy.Restore, "ann", "", now).Status.State)
	discardedDead := ByHand(Status{State: policy.Dead}, policy.Discard, "ann", "", now).Status
	assert.Equal(t, policy.Dead, ByHand(discardedDead, policy.Restore, "ann", "", now).Status.State)
	assert.Equal(t, dlqv1.ItemState_ITEM_STATE_RESOLVED, ByHand(Status{State: policy.InDoubt}, policy.Resolve, "ann", "", now).Item)
}
