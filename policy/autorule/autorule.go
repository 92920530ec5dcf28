// Package autorule decides when an auto_replay rule runs, what it asks for, and when it
// must stop. It does no I/O.
package autorule

import (
	"fmt"
	"slices"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

const (
	// canaryFrom is the size from which a rule's replay starts with a canary.
	canaryFrom = 50

	// A rule's recent sends are those of its newest replays, back to recentSends sends or
	// recentReplays replays.
	recentSends   = 100
	recentReplays = 50
	// minReturns keeps one bad letter, which comes back a few times, from stopping a rule.
	minReturns = 5

	// DefaultReturnRatio is that of any replay.
	DefaultReturnRatio = 0.25
)

// Rule is one entry of a route's auto_replay. It has After or Schedule.
type Rule struct {
	Name string
	// Where is CEL. Empty chooses every dead letter.
	Where    string
	After    time.Duration
	Schedule *Schedule
	// Rate is zero when only the route's applies.
	Rate           float64
	MaxReturnRatio float64
}

// Actor is the creator of the rule's replays, and its name in the audit log.
func (r Rule) Actor() string { return "auto_replay:" + r.Name }

// Gap is the least time between two runs of a rule with After. It gathers a trickle of
// letters into fewer replays, and makes none of them more than a tenth late.
func (r Rule) Gap() time.Duration { return min(r.After/10, time.Minute) }

// Request returns the replay that sends some of the rule's letters.
func (r Rule) Request(route string, m Memory, letters int) *dlqv1.CreateReplayRequest {
	request := &dlqv1.CreateReplayRequest{Route: route, Filter: r.Filter(), Rate: r.Rate, MaxReturnRatio: &r.MaxReturnRatio, RequestId: r.NextRequestID(m)}
	if letters >= canaryFrom {
		request.Canary = &dlqv1.Canary{}
	}
	return request
}

// Filter selects the rule's letters, however long they have been dead.
func (r Rule) Filter() *dlqv1.Filter {
	filter := &dlqv1.Filter{State: []dlqv1.State{dlqv1.State_STATE_DEAD}}
	if r.Where != "" {
		filter.Where = &r.Where
	}
	return filter
}

// NextRequestID names the rule's next replay. Two replicas that both start it get one replay.
func (r Rule) NextRequestID(m Memory) string { return fmt.Sprintf("%s:%d", r.Actor(), m.Runs+1) }

// Memory is what a rule keeps between runs. It is stored as JSON, and the zero value is a
// new, active rule.
type Memory struct {
	// Halt is zero while the rule is active. Detail says why it is not.
	Halt   dlqv1.AutoReplayState `json:"halt"`
	Detail string                `json:"detail"`
	// Runs counts the replays that it has started.
	Runs int64 `json:"runs"`
	// Recent has its replays since it was last resumed, newest first.
	Recent     []int64        `json:"recent"`
	LastReplay int64          `json:"lastReplay"`
	LastTime   policy.Instant `json:"lastTime"`
	// Served is the time up to which its schedule has been run or skipped.
	Served policy.Instant `json:"served"`
	// HeldBack counts the letters that it would send, but for a check.
	HeldBack int `json:"heldBack"`
}

// Active says whether the rule may start replays.
func (m Memory) Active() bool { return m.Halt == dlqv1.AutoReplayState_AUTO_REPLAY_STATE_UNSPECIFIED }

// Started returns the memory with one more replay.
func (m Memory) Started(replay int64, now policy.Instant) Memory {
	m.Runs, m.LastReplay, m.LastTime, m.Served = m.Runs+1, replay, now, now
	m.Recent = slices.Concat([]int64{replay}, m.Recent[:min(len(m.Recent), recentReplays-1)])
	return m
}

// Resumed returns the memory of a rule that starts again. What came back before does not count against it.
func (m Memory) Resumed(now policy.Instant) Memory {
	return Memory{Runs: m.Runs, LastReplay: m.LastReplay, LastTime: m.LastTime, Served: now}
}

// Replay is what a rule looks at in one of its replays.
type Replay struct {
	ID    int64
	State dlqv1.ReplayState
	// SelfPaused says that its own guard paused it.
	SelfPaused bool
	// Sent includes those that came back. Refused are not among them.
	Sent, Returned, Refused int64
}

// Ended says whether the replay will send nothing more.
func (r Replay) Ended() bool {
	return r.State == dlqv1.ReplayState_REPLAY_STATE_DONE || r.State == dlqv1.ReplayState_REPLAY_STATE_CANCELLED ||
		r.State == dlqv1.ReplayState_REPLAY_STATE_FAILED
}

// WhyStop returns why the rule must stop, or "". recent is newest first.
func (r Rule) WhyStop(recent []Replay) string {
	if len(recent) == 0 {
		return ""
	}
	var tried, returned, refused int64
	for _, replay := range recent {
		if tried < recentSends {
			tried, returned, refused = tried+replay.Sent+replay.Refused, returned+replay.Returned, refused+replay.Refused
		}
	}
	tooMany := returned+refused >= minReturns && float64(returned+refused) > r.MaxReturnRatio*float64(tried)
	switch last := recent[0]; {
	case tooMany && refused > returned:
		return fmt.Sprintf("the broker refused %d of its last %d sends", refused, tried)
	case tooMany:
		return fmt.Sprintf("%d of its last %d sends came back", returned, tried)
	case last.SelfPaused && last.State == dlqv1.ReplayState_REPLAY_STATE_PAUSED:
		return fmt.Sprintf("%d of the %d sends of replay %d came back", last.Returned, last.Sent, last.ID)
	case r.Schedule == nil && last.Ended() && last.State != dlqv1.ReplayState_REPLAY_STATE_DONE:
		// It would otherwise start the same replay again at once.
		return fmt.Sprintf("replay %d was cancelled, or was not approved", last.ID)
	}
	return ""
}
