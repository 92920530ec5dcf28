package faults

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// soundRun is one message that failed, became letter 1, was replayed and was handled.
func soundRun() *Evidence {
	c := Content{Route: "orders", ID: "m1", Key: "k", ContentType: "application/json", Trace: "t", Body: "{}"}
	return &Evidence{
		Publications: []Publication{{Content: c, Confirmed: true}},
		Deliveries:   []Delivery{{Content: c, Position: 1}, {Content: c, Letter: "1", Send: 1, Position: 2, Handled: true}},
		Routes:       []*dlqv1.Route{{Name: c.Route, Policy: &dlqv1.RoutePolicy{}, Counts: &dlqv1.Counts{Received: 1, Sent: 1}}},
		Letters: []*dlqv1.Letter{{Id: "1", Route: c.Route, State: dlqv1.State_STATE_SENT, Message: &dlqv1.Message{
			IdValue: &dlqv1.Message_Id{Id: c.ID}, KeyValue: &dlqv1.Message_Key{Key: c.Key}, ContentType: c.ContentType,
			Body:    &dlqv1.Message_Text{Text: c.Body},
			Headers: []*dlqv1.Header{{Name: TraceHeader, Value: &dlqv1.Header_Text{Text: c.Trace}}},
		}}},
		Replays: []*dlqv1.Replay{{
			Id: "1", RequestId: "r1", State: dlqv1.ReplayState_REPLAY_STATE_DONE, Counts: &dlqv1.ReplayCounts{Selected: 1, Sent: 1},
		}},
	}
}

type edit = func(*Evidence)

// again repeats the successful delivery, with a change.
func again(change func(*Delivery)) edit {
	return func(e *Evidence) {
		d := e.Deliveries[1]
		change(&d)
		e.Deliveries = append(e.Deliveries, d)
	}
}

// twin adds letter 2 for the same message.
func twin(possibleDuplicate bool) edit {
	return func(e *Evidence) {
		l := proto.CloneOf(e.Letters[0])
		l.Id, l.PossibleDuplicate = "2", possibleDuplicate
		e.Letters, e.Routes[0].Counts = append(e.Letters, l), &dlqv1.Counts{Received: 2, Sent: 2}
	}
}

func leftAs(state dlqv1.State, counts *dlqv1.Counts) edit {
	return func(e *Evidence) {
		counts.Received = 1
		e.Letters[0].State, e.Routes[0].Counts = state, counts
	}
}

func TestChecker(t *testing.T) {
	var (
		flag        = func(e *Evidence) { e.Letters[0].PossibleDuplicate = true }
		noLetter    = func(e *Evidence) { e.Letters, e.Routes[0].Counts = nil, &dlqv1.Counts{} }
		noSend      = func(e *Evidence) { e.Deliveries = e.Deliveries[:1] }
		neverSeen   = func(e *Evidence) { e.Deliveries = nil }
		unconfirmed = func(e *Evidence) { e.Publications[0].Confirmed = false }
		noPositions = func(e *Evidence) { e.Deliveries[0].Position, e.Deliveries[1].Position = 0, 0 }
		secondCopy  = again(func(d *Delivery) { d.Position = 3 })
		secondSend  = again(func(d *Delivery) { d.Position, d.Send = 3, 2 })
		twinHandled = again(func(d *Delivery) { d.Position, d.Letter = 3, "2" })
	)
	for _, c := range []struct {
		name              string
		edits             []edit
		want              Kind
		flaggedDuplicates int
	}{
		{name: "a sound run"},

		{name: "acknowledged and never stored", edits: []edit{noSend, noLetter}, want: Lost},
		{name: "called sent and never delivered", edits: []edit{noSend}, want: Lost},
		{name: "discarded unhandled", edits: []edit{noSend, leftAs(dlqv1.State_STATE_DISCARDED, &dlqv1.Counts{Discarded: 1})}, want: Lost},
		{name: "a letter that vanished after its send", edits: []edit{noLetter}, want: Lost},
		{name: "confirmed and never seen", edits: []edit{neverSeen, noLetter}, want: Lost},
		{name: "unconfirmed and never seen", edits: []edit{unconfirmed, neverSeen, noLetter}},
		{name: "unconfirmed, but it failed at the consumer", edits: []edit{unconfirmed, noSend, noLetter}, want: Lost},

		{name: "another body", edits: []edit{func(e *Evidence) { e.Deliveries[1].Body = "{ }" }}, want: Altered},
		{name: "no key", edits: []edit{func(e *Evidence) { e.Deliveries[1].Key = "" }}, want: Altered},
		{name: "another route", edits: []edit{func(e *Evidence) { e.Deliveries[1].Route = "refunds" }}, want: Altered},
		{name: "a letter without its header", edits: []edit{func(e *Evidence) { e.Letters[0].Message.Headers = nil }}, want: Altered},
		{name: "a message that no one published", edits: []edit{again(func(d *Delivery) { d.ID = "m2" })}, want: Altered},

		{name: "one send published twice", edits: []edit{secondCopy}, want: Duplicated},
		{name: "one send published twice, flagged", edits: []edit{secondCopy, flag}, flaggedDuplicates: 1},
		{name: "one send published twice, and only a twin flagged", edits: []edit{secondCopy, twin(true)}, want: Duplicated},
		{name: "one send published twice, with no positions", edits: []edit{noPositions, again(func(*Delivery) {})}, want: Duplicated},
		{name: "a broker's redelivery, by position", edits: []edit{again(func(*Delivery) {})}},
		{name: "a broker's redelivery, by its flag", edits: []edit{noPositions, again(func(d *Delivery) { d.Redelivered = true })}},
		{name: "sent again after a success", edits: []edit{secondSend}, want: Duplicated},
		{name: "sent again after a success, flagged", edits: []edit{secondSend, flag}, flaggedDuplicates: 1},
		{name: "sent again after a failure", edits: []edit{secondSend, func(e *Evidence) { e.Deliveries[1].Handled = false }}},
		{name: "sent after the original succeeded", edits: []edit{func(e *Evidence) { e.Deliveries[0].Handled = true }}, want: Duplicated},
		{name: "two letters", edits: []edit{twin(false)}, want: Duplicated},
		{name: "two letters, one flagged, both handled", edits: []edit{twin(true), twinHandled}, flaggedDuplicates: 1},
		{name: "in doubt flags a duplicate, but is not at rest", want: StuckSend, flaggedDuplicates: 1,
			edits: []edit{secondCopy, leftAs(dlqv1.State_STATE_IN_DOUBT, &dlqv1.Counts{InDoubt: 1})}},
		{name: "two jobs for one request", edits: []edit{func(e *Evidence) { e.Replays = append(e.Replays, e.Replays[0]) }}, want: Duplicated},

		{name: "received is not the sum", edits: []edit{func(e *Evidence) { e.Routes[0].Counts.Received++ }}, want: Unbalanced},
		{name: "counted under another state", edits: []edit{leftAs(dlqv1.State_STATE_SENT, &dlqv1.Counts{Resolved: 1})}, want: Unbalanced},
		{name: "a job's counts", edits: []edit{func(e *Evidence) { e.Replays[0].Counts.Skipped++ }}, want: Unbalanced},

		{name: "a running job", edits: []edit{func(e *Evidence) { e.Replays[0].State = dlqv1.ReplayState_REPLAY_STATE_RUNNING }}, want: StuckJob},
		{name: "a job done with items pending", want: StuckJob,
			edits: []edit{func(e *Evidence) { e.Replays[0].Counts = &dlqv1.ReplayCounts{Selected: 1, Pending: 1} }}},
		{name: "left sending", edits: []edit{noSend, leftAs(dlqv1.State_STATE_SENDING, &dlqv1.Counts{Sending: 1})}, want: StuckSend},
		{name: "a completion that was forgotten", edits: []edit{func(e *Evidence) { e.Routes[0].Policy.Confirms = true }}, want: StuckSend},
		{name: "left parked", want: StuckKey, edits: []edit{
			noSend, leftAs(dlqv1.State_STATE_PARKED, &dlqv1.Counts{Parked: 1}), func(e *Evidence) { e.Routes[0].Policy.OrderingMode = "hold" },
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			evidence := soundRun()
			for _, change := range c.edits {
				change(evidence)
			}
			report := Check(*evidence)
			require.Equal(t, c.want != "", len(report.Violations) > 0, "%v", report.Violations)
			for _, violation := range report.Violations {
				require.Equal(t, c.want, violation.Kind, violation.Detail)
			}
			require.Equal(t, c.flaggedDuplicates, report.FlaggedDuplicates)
		})
	}
}

func TestCheckerTellsSendsFromRedeliveries(t *testing.T) {
	evidence := soundRun()
	evidence.Letters[0].PossibleDuplicate = true
	for _, position := range []uint64{2, 2, 2, 3} {
		again(func(d *Delivery) { d.Position = position })(evidence)
	}
	require.Equal(t, Report{Messages: 1, Sends: 2, Redeliveries: 3, FlaggedLetters: 1, FlaggedDuplicates: 1}, Check(*evidence))
}
