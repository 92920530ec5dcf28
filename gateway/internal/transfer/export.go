// Package transfer exports letters with all their bookkeeping, and imports them into another store.
package transfer

import (
	"context"
	"encoding/json"

	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/limits"
)

const custodyVersion = 1

// custody is what a store knows of a letter beyond its public fields. Exports
// hold it as JSON, so these names are a stored format.
type custody struct {
	Position     int64               `json:"position,omitempty"`
	Digest       []byte              `json:"digest"`
	BusinessKey  []byte              `json:"businessKey,omitempty"`
	OrderKey     []byte              `json:"orderKey,omitempty"`
	Send         int64               `json:"send,omitempty"`
	DueTime      policy.Instant      `json:"dueTime,omitempty"`
	Rung         int64               `json:"rung,omitempty"`
	FailureEvent int64               `json:"failureEvent,omitempty"`
	Flags        lifecycle.Flags     `json:"flags,omitempty"`
	Group        custodyGroup        `json:"group"`
	Sends        []custodySend       `json:"sends,omitempty"`
	Sightings    []custodySighting   `json:"sightings,omitempty"`
	Completions  []custodyCompletion `json:"completions,omitempty"`
}

type custodyGroup struct {
	ErrorType string         `json:"errorType,omitempty"`
	Path      string         `json:"path,omitempty"`
	Pattern   string         `json:"pattern,omitempty"`
	FirstSeen policy.Instant `json:"firstSeen"`
}

type custodySend struct {
	Number      int64               `json:"number"`
	Job         int64               `json:"job,omitempty"`
	ClaimTime   policy.Instant      `json:"claimTime"`
	Flags       lifecycle.SendFlags `json:"flags,omitempty"`
	Digest      []byte              `json:"digest"`
	Destination string              `json:"destination"`
}

type custodySighting struct {
	Lookup []byte `json:"lookup"`
	Send   int64  `json:"send,omitempty"`
	Proof  []byte `json:"proof"`
}

type custodyCompletion struct {
	Digest []byte         `json:"digest"`
	Time   policy.Instant `json:"time"`
}

// Export returns whole, unredacted letters with their bookkeeping, and audits the read.
// A letter whose body cannot be read is listed as skipped.
func Export(ctx context.Context, db *store.Store, selection *search.Selection, rows []*store.Letter, actor string, filter *dlqv1.Filter) (*dlqv1.ExportLettersResponse, error) {
	letters, err := selection.Assemble(ctx, rows, search.WithHistory)
	if err != nil {
		return nil, err
	}
	sends, err := db.Sends(ctx, store.IDs(rows))
	if err != nil {
		return nil, err
	}
	sightings, err := db.SightingsOf(ctx, store.IDs(rows))
	if err != nil {
		return nil, err
	}
	response := &dlqv1.ExportLettersResponse{}
	byRoute := map[int64][]int{}
	for i, row := range rows {
		switch letter := letters[i]; {
		case letter == nil:
		case letter.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE:
			response.Skipped = append(response.Skipped, &dlqv1.SkippedLetter{LetterId: letter.GetId(), Cause: letter.GetPayloadProblem()})
		default:
			response.Letters = append(response.Letters, letter)
			byRoute[row.Route] = append(byRoute[row.Route], i)
		}
	}
	for route, places := range byRoute {
		var keys []string
		var groupIDs []int64
		for _, i := range places {
			keys, groupIDs = append(keys, rows[i].BusinessKey), append(groupIDs, rows[i].Group)
		}
		groups, err := db.Groups(ctx, route, groupIDs)
		if err != nil {
			return nil, err
		}
		var completions map[string][]lifecycle.Completion
		err = db.WriteEvenIfFull(ctx, route, func(tx *store.Tx) error {
			completions = tx.Completions(keys)
			tx.Audit(store.Action{Actor: actor, Name: "export", Letters: int64(len(places)), Detail: search.DescribeFilter(filter)})
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, i := range places {
			row := rows[i]
			data, err := json.Marshal(custodyOf(row, groups[row.Group], sends[row.ID], sightings[row.ID], completions[row.BusinessKey]))
			if err != nil {
				return nil, err
			}
			letters[i].Custody = &dlqv1.Custody{Version: custodyVersion, Data: data}
			preferText(letters[i].GetMessage())
		}
	}
	return response, nil
}

// preferText gives a body as text if it is text, and small enough to import that way.
// In JSON, text can take six times its size, and bytes only a third more.
func preferText(message *dlqv1.Message) {
	if body := envelope.Body(message); len(body) <= limits.MessageBytes {
		envelope.SetBody(message, body)
	}
}

func custodyOf(l *store.Letter, group store.Group, sends []*lifecycle.Send, sightings []match.Sighting, completions []lifecycle.Completion) custody {
	c := custody{
		Position: l.Position, Digest: l.Digest[:], BusinessKey: []byte(l.BusinessKey), OrderKey: []byte(l.OrderKey),
		Send: l.Send, DueTime: l.DueTime, Rung: l.Rung, FailureEvent: l.FailureEvent, Flags: l.Flags,
		Group: custodyGroup{ErrorType: group.ErrorType, Path: group.Path, Pattern: group.Pattern, FirstSeen: group.FirstSeen},
	}
	for _, s := range sends {
		c.Sends = append(c.Sends, custodySend{s.Number, s.Job, s.ClaimTime, s.Flags, s.Digest[:], s.Destination})
	}
	for _, s := range sightings {
		c.Sightings = append(c.Sightings, custodySighting{[]byte(s.Lookup), s.Send, s.Proof[:]})
	}
	for _, done := range completions {
		c.Completions = append(c.Completions, custodyCompletion{done.Digest[:], done.Time})
	}
	return c
}
