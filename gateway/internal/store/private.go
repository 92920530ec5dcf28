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
}

// privateTables lists every sealed column, other than those of letters, contents and the lookup tables.
var privateTables = []privateTable{
	{name: "events", key: []string{"letter", "seq"}, route: "(SELECT route FROM letters WHERE id = letter)", messages: map[string]proto.Message{"event": &dlqv1.Event{}}},
	{name: "failure_groups", key: []string{"route", "id"}, route: "route", texts: []string{"error_type", "path", "pattern"}},
	{name: "jobs", key: []string{"id"}, route: "route", texts: []string{"detail", "warnings"}, messages: map[string]proto.Message{"request": &dlqv1.CreateReplayRequest{}}},
	{name: "item_details", key: []string{"job", "seq"}, route: "(SELECT route FROM jobs WHERE id = job)", texts: []string{"detail"}},
	{name: "audit", key: []string{"id"}, route: "route", texts: []string{"note", "detail"}},
	{name: "approvals", key: []string{"id"}, route: "route", messages: map[string]proto.Message{"words": &dlqv1.Approval{}, "plan": &dlqv1.Replay{}}},
	{name: "alerts", key: []string{"id"}, route: "route", texts: []string{"summary"}},
	{name: "notifications", key: []string{"id"}, route: "route", messages: map[string]proto.Message{"alert": &dlqv1.Alert{}}},
}
