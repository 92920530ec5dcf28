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
		"transient":             {nil, retrying, ""},
		"permanent":             {func(f *Failure) { f.Event.Reason = dlqv1.Reason_REASON_REJECTED }, dead, ""},
		"no ladder":             {func(f *Failure) { f.Ladder.Delayed = nil }, dead, ""},
		"captured":              {captured, dead, ""},
		"captured, and retried": {func(f *Failure) { captured(f); f.RetryCaptured = true }, retrying, ""},
		"no body":               {func(f *Failure) { f.Payload = dlqv1.PayloadState_PAYLOAD_STATE_OMITTED }, dead, "does not have its payload"},
		"it would fan out":      {func(f *Failure) { f.NoRetry = "fans out" }, dead, "fans out"},
	} {
		s := FirstFailure(failure(tt.change), now)
		assert.Equal(t, tt.want, s.State, name)
		assert.Contains(t, s.Detail, tt.detail, name)
		assert.Equal(t, tt.want == retrying, s.DueTime == now.Add(time.Minute), name)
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
		"a retry climbs":             {Status{State: sent, Send: 2, Rung: 1}, retry, false, retrying, 2, true},
		"not during an outage":       {Status{State: sent, Send: 2, Rung: 2}, retry, true, retrying, 2, true},
		"the last rung":              {Status{State: sent, Send: 2, Rung: 2}, retry, false, dead, 2, true},
		"a replay does not climb":    {Status{State: sending, Send: 2}, replay, false, dead, 0, true},
		"resolved by hand too early": {Status{State: resolved, Send: 2, Flags: Unsettled}, replay, false, dead, 0, true},
		"completed by its consumer":  {Status{State: resolved, Send: 2}, replay, false, resolved, 0, false},
		"news of an earlier send":    {Status{State: sent, Send: 3}, replay, false, sent, 0, false},
		"news of the original":       {Status{State: sent, Send: 2}, nil, false, sent, 0, false},
		"a send that failed already": {Status{State: dead, Send: 2}, replay, false, dead, 0, false},
	} {
		step := LaterFailure(tt.status, tt.send, failure(func(f *Failure) { f.InOutage = tt.outage }), now)
		assert.Equal(t, tt.want, step.Status.State, name)
		assert.Equal(t, tt.rung, step.Status.Rung, name)
		assert.Equal(t, tt.returned, step.Item == dlqv1.ItemState_ITEM_STATE_RETURNED, name)
		assert.EqualValues(t, tt.send.number(), step.Event.GetSend(), name)
	}
	assert.Nil(t, LaterFailure(Status{State: dead, Events: maxRepeats}, nil, failure(nil), now).Event, "history is bounded")
}

func TestComplete(t *testing.T) {
	late := Complete(Status{State: sending, Send: 2}, &Send{Number: 1}, "", now)
	assert.Equal(t, resolved, late.Status.State)
	assert.True(t, late.Status.Flags.Has(PossibleDuplicate), "send 2 is on its way")
	assert.Zero(t, Complete(Status{State: sending, Send: 2}, &Send{Number: 2}, "", now).Status.Flags)
	for _, state := range []dlqv1.State{sent, inDoubt, resolved} {
		assert.True(t, Complete(Status{State: state, Send: 2}, &Send{Number: 1}, "", now).Status.Flags.Has(PossibleDuplicate), state)
	}
	assert.Zero(t, Complete(Status{State: dead, Send: 2}, &Send{Number: 1}, "", now).Status.Flags, "send 2 failed")
	assert.Nil(t, Complete(Status{State: resolved}, nil, "", now).Event)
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
	out, send, forced := &Status{State: sent, Send: 1}, &Send{Number: 1}, &Send{Number: 1, Flags: Forced}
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
		"later":              {mark(3, 12, 0), parked, head.Position + 2},
		"an earlier failure": {mark(3, 9, 0), dead, head.Position - 1},
		"earlier, parked":    {mark(3, 9, 0), parked, queue.LastPosition},
		"a lower partition":  {mark(1, 99, 0), dead, queue.LastPosition},
		"a higher partition": {mark(7, 1, 0), parked, queue.LastPosition},
		"no position":        {Mark{}, dead, queue.LastPosition},
	} {
		assert.Equal(t, tt.want, partitioned.Enqueue(queue, tt.own, tt.state), name)
	}
}

func TestByHand(t *testing.T) {
	discardedInDoubt := ByHand(Status{State: inDoubt}, policy.Discard, "ann", "", now).Status
	assert.Equal(t, inDoubt, ByHand(discardedInDoubt, policy.Restore, "ann", "", now).Status.State)
	discardedDead := ByHand(Status{State: dead}, policy.Discard, "ann", "", now).Status
	assert.Equal(t, dead, ByHand(discardedDead, policy.Restore, "ann", "", now).Status.State)
	assert.Equal(t, dlqv1.ItemState_ITEM_STATE_RESOLVED, ByHand(Status{State: inDoubt}, policy.Resolve, "ann", "", now).Item)
}
