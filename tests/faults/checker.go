// Package faults breaks gateways, brokers and databases under traffic, then
// accounts for every message. This file is the checker. It does no I/O and shares
// only the API's types with the gateway. docs/faults.md describes the runs.
package faults

import (
	"cmp"
	"fmt"
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// TraceHeader is the application header that every message carries.
const TraceHeader = "trace"

// Content is what must reach the consumer unchanged. ID is unique in a run.
type Content struct {
	Route, ID, Key, ContentType, Trace, Body string
}

// Publication is a message that a producer published, once.
type Publication struct {
	Content
	// Confirmed is false if the broker never answered, and so may not have it.
	Confirmed bool
}

// Delivery is one arrival of a message at its consumer.
type Delivery struct {
	Content
	// Letter and Send come from the dlq-replay header, and are zero for the original.
	Letter string
	Send   int
	// Position is the broker's identity for its copy. A broker that has none says
	// only whether it has delivered that copy before.
	Position    uint64
	Redelivered bool
	// Handled says that the handler ran and succeeded.
	Handled bool
}

// Evidence is what producers and consumers saw, and what the API shows at the end.
type Evidence struct {
	Publications []Publication
	Deliveries   []Delivery
	Routes       []*dlqv1.Route
	Letters      []*dlqv1.Letter
	Replays      []*dlqv1.Replay
}

// Kind is a promise that can be broken.
type Kind string

// The kinds of violation.
const (
	Lost       Kind = "lost"
	Altered    Kind = "altered"
	Duplicated Kind = "unflagged duplicate"
	Unbalanced Kind = "unbalanced counts"
	StuckJob   Kind = "stuck job"
	StuckKey   Kind = "stuck key"
	StuckSend  Kind = "stuck letter"
)

// Violation is one broken promise.
type Violation struct {
	Kind   Kind
	Detail string
}

// Report is the checker's verdict, with figures that show what the faults hit.
type Report struct {
	Violations []Violation
	// Messages counts those that a broker confirmed or delivered.
	Messages int
	// Sends counts the copies that the gateway published and a consumer saw.
	Sends int
	// Redeliveries counts a broker's own repeats of one copy.
	Redeliveries int
	// FlaggedLetters counts the letters that warn of a duplicate, and
	// FlaggedDuplicates the messages that really were sent or handled twice.
	FlaggedLetters, FlaggedDuplicates int
}

func (r *Report) add(kind Kind, format string, args ...any) {
	r.Violations = append(r.Violations, Violation{kind, fmt.Sprintf(format, args...)})
}

// Check accounts for a run that has come to rest: every consumer would by now have
// handled its messages, and an operator has replayed whatever waited for one.
func Check(e Evidence) Report {
	var r Report
	for _, a := range r.openAccounts(e) {
		if a.Confirmed || len(a.sends) > 0 {
			r.Messages++
			r.checkCustody(a)
			r.checkDuplicates(a)
		}
	}
	for _, route := range e.Routes {
		r.checkRoute(route, e.Letters)
	}
	r.checkReplays(e.Replays)
	return r
}

// account is all the evidence about one message.
type account struct {
	Publication
	letters map[string]*dlqv1.Letter
	sends   map[sendID][]Delivery
}

type sendID struct {
	letter string
	number int
}

// openAccounts files each delivery and letter under its message, and reports
// those that differ from what was published.
func (r *Report) openAccounts(e Evidence) []*account {
	accounts, byID := make([]*account, len(e.Publications)), map[string]*account{}
	for i, p := range e.Publications {
		accounts[i] = &account{p, map[string]*dlqv1.Letter{}, map[sendID][]Delivery{}}
		byID[p.ID] = accounts[i]
	}
	find := func(what string, seen Content) *account {
		a := byID[seen.ID]
		if a == nil {
			r.add(Altered, "%s has the id %q, which no producer published", what, seen.ID)
		} else if seen != a.Content {
			r.add(Altered, "%s is %+v, but the producer published %+v", what, seen, a.Content)
		}
		return a
	}
	for _, d := range e.Deliveries {
		if a := find("a delivery", d.Content); a != nil {
			id := sendID{d.Letter, d.Send}
			a.sends[id] = append(a.sends[id], d)
		}
	}
	for _, l := range e.Letters {
		if flagged(l) {
			r.FlaggedLetters++
		}
		if a := find("letter "+l.GetId(), contentOf(l)); a != nil {
			a.letters[l.GetId()] = l
		}
	}
	return accounts
}

func contentOf(l *dlqv1.Letter) Content {
	m := l.GetMessage()
	c := Content{Route: l.GetRoute(), ID: m.GetId(), Key: m.GetKey(), ContentType: m.GetContentType(), Body: m.GetText()}
	for _, header := range m.GetHeaders() {
		if header.GetName() == TraceHeader {
			c.Trace += header.GetText()
		}
	}
	return c
}

func flagged(l *dlqv1.Letter) bool {
	return l.GetPossibleDuplicate() || l.GetState() == dlqv1.State_STATE_IN_DOUBT
}

func closed(l *dlqv1.Letter) bool {
	return slices.Contains([]dlqv1.State{dlqv1.State_STATE_SENT, dlqv1.State_STATE_RESOLVED, dlqv1.State_STATE_DISCARDED}, l.GetState())
}

func handled(deliveries []Delivery) bool {
	return slices.ContainsFunc(deliveries, func(d Delivery) bool { return d.Handled })
}

// checkCustody requires a message to be handled, or else still held in an open letter.
func (r *Report) checkCustody(a *account) {
	safe := false
	for id, deliveries := range a.sends {
		safe = safe || handled(deliveries)
		if id.letter != "" && a.letters[id.letter] == nil {
			r.add(Lost, "%s was sent as letter %s, which is gone", a.ID, id.letter)
		}
	}
	var states []dlqv1.State
	for _, l := range a.letters {
		safe, states = safe || !closed(l), append(states, l.GetState())
	}
	if !safe {
		r.add(Lost, "%s was never handled; its consumer saw %d of its sends, and its letters are %v", a.ID, len(a.sends), states)
	}
}

// checkDuplicates allows a message one unflagged letter, one unflagged success,
// and one copy of each unflagged send. A flag excuses only its own letter.
func (r *Report) checkDuplicates(a *account) {
	var silentLetters []string
	for id, l := range a.letters {
		if !flagged(l) {
			silentLetters = append(silentLetters, id)
		}
	}
	if len(silentLetters) > 1 {
		r.add(Duplicated, "%s has the letters %v", a.ID, silentLetters)
	}

	before, repeated, successes := len(r.Violations), false, 0
	var silentSuccesses []sendID
	for id, deliveries := range a.sends {
		copies, warned := countCopies(deliveries), flagged(a.letters[id.letter])
		r.Redeliveries += len(deliveries) - copies
		if id.letter != "" {
			r.Sends += copies
			repeated = repeated || copies > 1
			if copies > 1 && !warned {
				r.add(Duplicated, "%s: send %d of letter %s was published %d times", a.ID, id.number, id.letter, copies)
			}
		}
		if handled(deliveries) {
			successes++
			if !warned {
				silentSuccesses = append(silentSuccesses, id)
			}
		}
	}
	if len(silentSuccesses) > 1 {
		r.add(Duplicated, "%s was handled as each of %+v", a.ID, silentSuccesses)
	}
	if (repeated || successes > 1) && len(r.Violations) == before {
		r.FlaggedDuplicates++
	}
}

// countCopies is how often a send was published, leaving out the broker's redeliveries.
func countCopies(deliveries []Delivery) int {
	positions, fresh := map[uint64]bool{}, 0
	for _, d := range deliveries {
		if d.Position != 0 {
			positions[d.Position] = true
		} else if !d.Redelivered {
			fresh++
		}
	}
	return cmp.Or(len(positions), fresh, 1)
}

// checkRoute compares a route's counts with its letters, and requires those to be closed.
func (r *Report) checkRoute(route *dlqv1.Route, letters []*dlqv1.Letter) {
	listed := map[dlqv1.State]int64{}
	for _, l := range letters {
		if l.GetRoute() != route.GetName() {
			continue
		}
		listed[l.GetState()]++
		switch {
		case closed(l) && (l.GetState() != dlqv1.State_STATE_SENT || !route.GetPolicy().GetConfirms()):
		case route.GetPolicy().GetOrderingMode() == "hold":
			r.add(StuckKey, "%s of %s is held by letter %s, which is %s", l.GetOrderingKey(), route.GetName(), l.GetId(), l.GetState())
		default:
			r.add(StuckSend, "letter %s of %s is still %s: %s", l.GetId(), route.GetName(), l.GetState(), l.GetStateDetail())
		}
	}
	c := route.GetCounts()
	sum := c.GetPurged()
	for state, count := range map[dlqv1.State]int64{
		dlqv1.State_STATE_RETRYING: c.GetRetrying(), dlqv1.State_STATE_PARKED: c.GetParked(), dlqv1.State_STATE_DEAD: c.GetDead(),
		dlqv1.State_STATE_SENDING: c.GetSending(), dlqv1.State_STATE_IN_DOUBT: c.GetInDoubt(), dlqv1.State_STATE_SENT: c.GetSent(),
		dlqv1.State_STATE_RESOLVED: c.GetResolved(), dlqv1.State_STATE_DISCARDED: c.GetDiscarded(),
	} {
		sum += count
		if count != listed[state] {
			r.add(Unbalanced, "%s counts %d letters as %s, and lists %d", route.GetName(), count, state, listed[state])
		}
	}
	if sum != c.GetReceived() {
		r.add(Unbalanced, "%s received %d letters, and accounts for %d", route.GetName(), c.GetReceived(), sum)
	}
}

func (r *Report) checkReplays(replays []*dlqv1.Replay) {
	byRequest := map[string]string{}
	for _, job := range replays {
		c := job.GetCounts()
		if job.GetState() != dlqv1.ReplayState_REPLAY_STATE_DONE || c.GetPending() != 0 {
			r.add(StuckJob, "replay %s is %s with %d pending: %s", job.GetId(), job.GetState(), c.GetPending(), job.GetStateDetail())
		}
		if c.GetSelected() != c.GetPending()+c.GetSent()+c.GetSkipped()+c.GetFailed()+c.GetInDoubt() {
			r.add(Unbalanced, "replay %s has the counts %v", job.GetId(), c)
		}
		if other, seen := byRequest[job.GetRequestId()]; seen {
			r.add(Duplicated, "the request %q made the replays %s and %s", job.GetRequestId(), other, job.GetId())
		}
		byRequest[job.GetRequestId()] = job.GetId()
	}
}
