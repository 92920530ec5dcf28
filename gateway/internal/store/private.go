package store

import (
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// privateTable is a table with sealed columns. A change of key rewrites them, and an
// erasure takes the erased values out of them.
type privateTable struct {
	name string
	// key is the primary key.
	key []string
	// route is the SQL for the id of a row's route. It is empty if rows belong to no route.
	route string
	// texts were written by sealText.
	texts []string
	// messages were written by seal, and hold a message of the given type. A nil type
	// stands for bytes that an erasure does not look into.
	messages map[string]proto.Message
	// lookups are the columns that SQL compares.
	lookups map[string]form
	// keyHashed says that the column key_hash is made from business_key.
	keyHashed bool
	// verbatim says that an erasure deletes a row or leaves it whole, because letters depend on its exact texts.
	verbatim bool
	// spared is the SQL for the rows that an erasure does not edit, if there are any.
	spared string
}

// In these tables a sealed column is part of the primary key. See Tx.rewriteKeys.
var (
	sightingsTable = privateTable{
		name: "sightings", key: []string{"route", "lookup", "letter", "send"}, route: "route",
		lookups: map[string]form{"lookup": lookupForm, "proof": proofForm},
	}
	completionsTable = privateTable{
		name: "completions", key: []string{"route", "business_key", "digest"}, route: "route",
		lookups: map[string]form{"business_key": keyForm, "digest": digestForm}, keyHashed: true,
	}
	marksTable = privateTable{name: "marks", key: []string{"route", "order_key"}, route: "route", lookups: map[string]form{"order_key": keyForm}}
	partsTable = privateTable{
		name: "import_parts", key: []string{"route", "digest", "start"}, route: "route",
		messages: map[string]proto.Message{"data": nil}, lookups: map[string]form{"digest": digestForm},
	}
)

const routeOfLetter = "(SELECT route FROM letters WHERE id = letter)"

// privateTables lists every sealed column.
var privateTables = []privateTable{
	{
		name: "letters", key: []string{"id"}, route: "route", texts: []string{"detail"},
		lookups: map[string]form{"digest": digestForm, "business_key": keyForm, "order_key": keyForm}, keyHashed: true,
	},
	// A stored message is never edited. An erasure deletes its letter or leaves it whole.
	{name: "contents", key: []string{"letter"}, route: routeOfLetter, messages: map[string]proto.Message{"record": nil, "sightings": nil, "body": nil}},
	{name: "sends", key: []string{"letter", "send"}, route: "route", texts: []string{"destination"}, lookups: map[string]form{"digest": digestForm}, verbatim: true},
	sightingsTable, completionsTable, marksTable, partsTable,
	{name: "events", key: []string{"letter", "seq"}, route: routeOfLetter, messages: map[string]proto.Message{"event": &dlqv1.Event{}}},
	{name: "failure_groups", key: []string{"route", "id"}, route: "route", texts: []string{"error_type", "path", "pattern"}, verbatim: true},
	{name: "group_states", key: []string{"route", "id"}, route: "route", texts: []string{"assignee", "note", "ticket_url"}},
	{
		name: "jobs", key: []string{"id"}, route: "route", texts: []string{"detail", "warnings"},
		messages: map[string]proto.Message{"request": &dlqv1.CreateReplayRequest{}}, lookups: map[string]form{"request_id": keyForm},
	},
	{name: "item_details", key: []string{"job", "seq"}, route: "(SELECT route FROM jobs WHERE id = job)", texts: []string{"detail"}},
	{name: "audit", key: []string{"id"}, route: "route", texts: []string{"note", "detail"}, lookups: map[string]form{"request_key": keyForm}},
	{
		name: "approvals", key: []string{"id"}, route: "route", messages: map[string]proto.Message{"words": &dlqv1.Approval{}, "plan": &dlqv1.Replay{}},
		// An erasure that is under way needs its filter after a crash. It deletes that itself.
		spared: "action = {APPROVAL_ACTION_ERASE} AND state = {APPROVAL_STATE_APPLYING}",
	},
	{name: "alerts", key: []string{"id"}, route: "route", texts: []string{"summary"}},
	{name: "notifications", key: []string{"id"}, route: "route", messages: map[string]proto.Message{"alert": &dlqv1.Alert{}}},
}
