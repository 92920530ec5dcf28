package search

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/reasons"
)

// Depth is how much of a letter to read.
type Depth int

// Each depth includes those before it.
const (
	Summary Depth = iota
	WithBody
	WithHistory
)

// GroupID formats a group's id as the API does.
func GroupID(id int64) string { return fmt.Sprintf("%016x", id) }

// Assemble returns the whole, unredacted letter for each row, or nil for one
// that has been purged meanwhile.
func (s *Selection) Assemble(ctx context.Context, rows []*store.Letter, depth Depth) ([]*dlqv1.Letter, error) {
	return s.assemble(ctx, rows, depth, nil)
}

// AssembleFailures is Assemble with bodies. It also returns the event of each letter's latest failure.
func (s *Selection) AssembleFailures(ctx context.Context, rows []*store.Letter) ([]*dlqv1.Letter, []*dlqv1.Event, error) {
	failures := make([]*dlqv1.Event, len(rows))
	letters, err := s.assemble(ctx, rows, WithBody, failures)
	return letters, failures, err
}

// assemble fills in failures, unless that is nil.
func (s *Selection) assemble(ctx context.Context, rows []*store.Letter, depth Depth, failures []*dlqv1.Event) ([]*dlqv1.Letter, error) {
	var size int64
	for _, row := range rows {
		size += row.RecordSize()
		if depth >= WithBody {
			size += row.Size
		}
	}
	if err := budget.ReserveBodies(ctx, size); err != nil {
		return nil, err
	}
	ids := store.IDs(rows)
	contents, err := s.store.Contents(ctx, ids, depth >= WithBody)
	if err != nil {
		return nil, err
	}
	var events map[int64][]*dlqv1.Event
	var sends lifecycle.Sends
	switch {
	case depth == WithHistory:
		events, err = s.store.Events(ctx, ids)
		if err == nil {
			sends, err = s.store.Sends(ctx, ids)
		}
	case slices.ContainsFunc(rows, func(l *store.Letter) bool { return l.FailureEvent > 0 }):
		events, err = s.store.LatestFailures(ctx, ids)
	}
	if err != nil {
		return nil, err
	}
	letters := make([]*dlqv1.Letter, len(rows))
	for i, row := range rows {
		letter, later := contents[row.ID], events[row.ID]
		if letter == nil {
			continue
		}
		failure := letter.GetHistory()[0]
		if depth == WithHistory {
			if row.FailureEvent > 0 && int(row.FailureEvent) <= len(later) {
				failure = later[row.FailureEvent-1]
			}
			letter.History = history(row, append(letter.History, later...), sends[row.ID])
		} else {
			letter.History = nil
			if len(later) > 0 {
				failure = later[0]
			}
		}
		s.describe(letter, row, failure)
		letters[i] = letter
		if failures != nil {
			failures[i] = failure
		}
	}
	return letters, nil
}

// maxDecodedBytes bounds the decoded payloads of one page.
const maxDecodedBytes = 16 << 20

// Show is Assemble as a viewer may see it, without the purged letters.
func (s *Selection) Show(ctx context.Context, rows []*store.Letter, depth Depth) ([]*dlqv1.Letter, error) {
	reading := depth
	if slices.ContainsFunc(rows, func(l *store.Letter) bool { return s.routes[l.Route].Inspector.Redacts() }) {
		// A hidden value can be repeated in a header or an error, and only the body tells what it is.
		reading = max(depth, WithBody)
	}
	var shown []*dlqv1.Letter
	decodedBytes := 0
	for len(rows) > 0 {
		n := store.Fitting(rows, drivers.BatchBytes, (*store.Letter).Weight)
		letters, err := s.Assemble(ctx, rows[:n], reading)
		if err == nil {
			err = s.showMergedGroups(ctx, rows[:n], letters)
		}
		if err != nil {
			return nil, err
		}
		for i, letter := range letters {
			if letter == nil {
				continue
			}
			s.routes[rows[i].Route].Inspector.Display(ctx, letter)
			if depth == Summary {
				letter.Message.Body, letter.DecodedPayload = nil, ""
			}
			// A page is bounded by its stored bytes, and compressed ones can expand a thousand times.
			decodedBytes += len(letter.GetDecodedPayload())
			if decodedBytes > maxDecodedBytes && len(shown) > 0 && letter.GetDecodedPayload() != "" {
				letter.DecodedPayload, letter.PayloadProblem = "", "the page has no room for the decoded payload; read the letter by its id"
			}
			shown = append(shown, letter)
		}
		rows = rows[n:]
	}
	return shown, s.addBlockers(ctx, shown)
}

func (s *Selection) describe(letter *dlqv1.Letter, row *store.Letter, failure *dlqv1.Event) {
	route := s.routes[row.Route]
	letter.Id, letter.Route = strconv.FormatInt(row.ID, 10), route.Name
	letter.State, letter.StateDetail, letter.GroupId = row.State, row.Detail, GroupID(row.Group)
	letter.PayloadSize, letter.ReplayCount = row.Size, int32(row.Replays)
	letter.Reason, letter.FailureClass = row.Reason, reasons.ClassOf(row.Reason)
	letter.NativeReason, letter.Error, letter.Violations = failure.GetNativeReason(), failure.GetError(), failure.GetViolations()
	if row.Attempts > 0 {
		letter.Attempts = new(int32(min(row.Attempts, 1<<31-1)))
	}
	letter.PossibleDuplicate = row.Flags.Has(lifecycle.PossibleDuplicate)
	letter.LastFailureTime, letter.CreateTime, letter.StateTime = row.FailureTime.Proto(), row.CreateTime.Proto(), row.StateTime.Proto()
	if row.State == dlqv1.State_STATE_RETRYING {
		letter.RetryTime = row.DueTime.Proto()
	}
	letter.ExpireTime = route.ExpireTime(row).Proto()
}

// history puts a letter's sends among its events. A send that was refused, or
// is in doubt, shows as begun, and the event that follows says how it ended.
func history(row *store.Letter, events []*dlqv1.Event, sends []*lifecycle.Send) []*dlqv1.Event {
	for _, send := range sends {
		event := &dlqv1.Event{
			Kind: dlqv1.EventKind_EVENT_KIND_SENT, Time: send.ClaimTime.Proto(), Send: int32(send.Number), Destination: send.Destination,
		}
		if send.Job != 0 {
			event.ReplayId = strconv.FormatInt(send.Job, 10)
		}
		unconfirmed := slices.ContainsFunc(events, func(e *dlqv1.Event) bool {
			return e.GetSend() == event.GetSend() && e.GetDestination() != ""
		})
		if unconfirmed || send.Number > row.Send || send.Number == row.Send && row.State == dlqv1.State_STATE_SENDING {
			event.Kind = dlqv1.EventKind_EVENT_KIND_SENDING
		}
		// Replicas' clocks can differ, so a send also precedes whatever names it.
		at := slices.IndexFunc(events[1:], func(e *dlqv1.Event) bool {
			return e.GetSend() >= event.GetSend() || send.ClaimTime < policy.At(e.GetTime().AsTime())
		})
		if at < 0 {
			at = len(events) - 1
		}
		events = slices.Insert(events, at+1, event)
	}
	return events
}
