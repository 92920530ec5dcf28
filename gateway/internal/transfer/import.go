package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// maxImportedID leaves room for the ids that follow, within what a filter takes.
const maxImportedID = 1e17

// Import is an exported letter that has been checked.
type Import struct {
	row     store.Letter
	custody custody
	content store.Encoded
	events  []*dlqv1.Event
}

// ParseImport checks an exported letter. Its error says what is wrong with it.
func ParseImport(letter *dlqv1.Letter) (*Import, error) {
	c, err := parseCustody(letter)
	if err != nil {
		return nil, err
	}
	im := &Import{custody: c}
	id, idErr := strconv.ParseInt(letter.GetId(), 10, 64)
	group, groupErr := strconv.ParseInt(letter.GetGroupId(), 16, 64)
	events := slices.DeleteFunc(slices.Clone(letter.GetHistory()), func(e *dlqv1.Event) bool {
		return e.GetKind() == dlqv1.EventKind_EVENT_KIND_SENT || e.GetKind() == dlqv1.EventKind_EVENT_KIND_SENDING
	})
	body, present := envelope.Body(letter.GetMessage()), letter.GetPayloadState() == dlqv1.PayloadState_PAYLOAD_STATE_PRESENT
	switch {
	case idErr != nil || id < 1 || id > maxImportedID || groupErr != nil || group < 1:
		return nil, errors.New("has a malformed id or groupId")
	case letter.GetState() < dlqv1.State_STATE_RETRYING || letter.GetState() > dlqv1.State_STATE_DISCARDED:
		return nil, errors.New("has no known state")
	case letter.GetMessage() == nil || letter.GetCreateTime() == nil || letter.GetStateTime() == nil:
		return nil, errors.New("lacks its message, createTime or stateTime")
	case c.FailureEvent < 0 || int64(len(events)) <= c.FailureEvent:
		return nil, errors.New("lacks part of its history")
	case letter.GetPayloadState() < dlqv1.PayloadState_PAYLOAD_STATE_PRESENT || letter.GetPayloadState() > dlqv1.PayloadState_PAYLOAD_STATE_OMITTED,
		present != (body != nil), present && identity.DigestOf(body) != identity.Digest(c.Digest):
		return nil, errors.New("has a payload that is not the one exported; to change a payload, replay it with a patch")
	}
	im.row = store.Letter{
		ID: id, CreateTime: instant(letter.GetCreateTime()), Payload: letter.GetPayloadState(), Size: letter.GetPayloadSize(),
		Position: c.Position, Digest: identity.Digest(c.Digest), BusinessKey: string(c.BusinessKey), OrderKey: string(c.OrderKey),
		Status: lifecycle.Status{
			State: letter.GetState(), Send: c.Send, StateTime: instant(letter.GetStateTime()), DueTime: c.DueTime, Rung: c.Rung,
			Replays: int64(letter.GetReplayCount()), Attempts: int64(letter.GetAttempts()), Group: group, Reason: letter.GetReason(),
			FailureTime: instant(letter.GetLastFailureTime()), FailureEvent: c.FailureEvent, Flags: c.Flags, Detail: letter.GetStateDetail(),
		},
	}
	if present {
		im.row.Size = int64(len(body))
	}
	for _, s := range c.Sightings {
		if identity.IsTransferEntry(string(s.Lookup)) {
			im.row.Flags |= lifecycle.Unclaimed // An export of format 1 lacks the flag.
		}
	}
	for i, send := range c.Sends {
		if send.Number != int64(i+1) {
			return nil, errors.New("has a damaged list of sends")
		}
	}
	switch l := &im.row; {
	case l.Send < int64(len(c.Sends)):
		// It was claimed while the export was reading it.
		l.Send = int64(len(c.Sends))
		fallthrough
	case l.State == dlqv1.State_STATE_SENDING:
		l.State, l.DueTime, l.Detail = dlqv1.State_STATE_IN_DOUBT, 0, "it was being sent when it was exported"
		if len(c.Sends) > 0 {
			send := c.Sends[len(c.Sends)-1]
			events = append(events, &dlqv1.Event{
				Kind: dlqv1.EventKind_EVENT_KIND_IN_DOUBT, Send: int32(send.Number), Destination: envelope.Clean(send.Destination), Detail: l.Detail,
			})
		}
	case l.State == dlqv1.State_STATE_RETRYING:
		l.DueTime = max(l.DueTime, 1)
	case l.State != dlqv1.State_STATE_SENT:
		l.DueTime = 0
	}
	im.events = events[1:]
	im.content, err = store.Encode(letter, body)
	return im, err
}

func parseCustody(letter *dlqv1.Letter) (c custody, err error) {
	version := letter.GetCustody().GetVersion()
	if version > custodyVersion {
		return c, errors.New("was exported by a newer version of dlq")
	}
	err = json.Unmarshal(letter.GetCustody().GetData(), &c)
	if err != nil || version == 0 || len(c.Digest) != len(identity.Digest{}) {
		return c, errors.New("has no readable custody: import letters exactly as an export returned them")
	}
	return c, nil
}

func checkKeepsPayloads(route *catalog.Route, letterID string) error {
	if route.Capture.OmitPayload {
		return problem.New(problem.FailedPrecondition, "letter %.40s has a payload, and route %s has capture.payload: none", letterID, route.Name)
	}
	return nil
}

func instant(t *timestamppb.Timestamp) policy.Instant {
	if t == nil {
		return 0
	}
	return policy.At(t.AsTime())
}

// ImportAll stores the letters that the route does not have yet, all or none, and
// returns how many that was. A letter keeps its id if no other has it.
func ImportAll(ctx context.Context, db *store.Store, route *catalog.Route, imports []*Import, actor string) (stored int64, err error) {
	if err := db.Room(); err != nil {
		return 0, err
	}
	var ids []int64
	var lookups []string
	var large []*store.Encoded
	for _, im := range imports {
		ids, lookups = append(ids, im.row.ID), append(lookups, im.lookup())
		if im.row.Payload != dlqv1.PayloadState_PAYLOAD_STATE_PRESENT {
			continue
		}
		if err := checkKeepsPayloads(route, strconv.FormatInt(im.row.ID, 10)); err != nil {
			return 0, err
		}
		if route.Offloads(int(im.row.Size)) {
			large = append(large, &im.content)
		}
	}
	if err := db.Offload(ctx, route.ID, large, route.Capture.Bucket); err != nil {
		return 0, err
	}
	err = db.Write(ctx, route.ID, func(tx *store.Tx) error {
		if err := route.CheckQuota(tx.Usage()); err != nil {
			return err
		}
		occupants, renamed := tx.Occupants(ids), tx.Sightings(lookups)
		tx.SkipIDs(slices.Max(ids))
		groups := map[int64]store.Group{}
		for _, im := range imports {
			l, lookup, other := &im.row, im.lookup(), occupants[im.row.ID]
			if len(renamed[lookup]) > 0 || other != nil && other.Route == route.ID && other.CreateTime == l.CreateTime && other.Digest == l.Digest {
				tx.Abandon(im.content)
				continue
			}
			if other != nil {
				l.ID = 0
			}
			im.create(tx)
			occupants[l.ID] = l
			if other != nil {
				renamed[lookup] = []match.Sighting{{Lookup: lookup, Letter: l.ID}}
				tx.Sight(renamed[lookup][0])
			}
			g := im.custody.Group
			groups[l.Group] = store.Group{
				Group:     policy.Group{ID: l.Group, Reason: l.Reason, ErrorType: g.ErrorType, Path: g.Path, Pattern: g.Pattern},
				FirstSeen: g.FirstSeen, LastSeen: max(groups[l.Group].LastSeen, l.CreateTime, l.FailureTime),
			}
			stored++
		}
		tx.SaveGroups(slices.Collect(maps.Values(groups)))
		tx.Audit(store.Action{Actor: actor, Name: "import", Letters: stored, Detail: fmt.Sprintf("%d were already there", int64(len(imports))-stored)})
		return nil
	})
	return stored, err
}

func (im *Import) lookup() string { return identity.OfImport(im.row.ID, int64(im.row.CreateTime)) }

func (im *Import) create(tx *store.Tx) {
	l := &im.row
	tx.Create(l, im.content)
	for _, event := range im.events {
		tx.Record(l, event)
	}
	for _, s := range im.custody.Sends {
		send := &lifecycle.Send{Letter: l.ID, Number: s.Number, Job: s.Job, ClaimTime: s.ClaimTime, Flags: s.Flags, Destination: envelope.Clean(s.Destination)}
		copy(send.Digest[:], s.Digest)
		tx.AddSend(send)
	}
	for _, s := range im.custody.Sightings {
		sighting := match.Sighting{Lookup: string(s.Lookup), Letter: l.ID, Send: s.Send}
		copy(sighting.Proof[:], s.Proof)
		tx.Sight(sighting)
	}
	for _, c := range im.custody.Completions {
		completion := lifecycle.Completion{Time: c.Time}
		copy(completion.Digest[:], c.Digest)
		tx.Complete(l.BusinessKey, completion)
	}
}
