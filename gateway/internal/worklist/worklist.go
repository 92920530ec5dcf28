// Package worklist treats a route's groups as work for people: who has each one, and what
// is new, cleared or overdue.
package worklist

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Get returns the group that an id is now shown under.
func Get(ctx context.Context, db *store.Store, route *catalog.Route, id string) (*dlqv1.Group, error) {
	found, err := find(ctx, db, route, id)
	if err != nil {
		return nil, err
	}
	selection, err := search.Select(db, []*catalog.Route{route}, nil, nil, "")
	if err != nil {
		return nil, err
	}
	groups, err := selection.DetailGroups(ctx, []search.FoundGroup{found})
	if err != nil {
		return nil, err
	}
	return groups[0], nil
}

func find(ctx context.Context, db *store.Store, route *catalog.Route, id string) (search.FoundGroup, error) {
	tree, err := db.GroupTree(ctx, route.ID)
	if err != nil {
		return search.FoundGroup{}, err
	}
	number, err := strconv.ParseInt(id, 16, 64)
	group := tree.Of(number)
	if err != nil || group == nil {
		return search.FoundGroup{}, problem.New(problem.NotFound, "route %s has no group %.40q", route.Name, id)
	}
	return search.FoundGroup{RootGroup: group, Route: route.ID, Tree: tree, Count: group.Open}, nil
}

// Update sets those of a group's assignee, note and ticket link that the request has.
func Update(ctx context.Context, db *store.Store, route *catalog.Route, request *dlqv1.UpdateGroupRequest, actor string) error {
	if err := check(request); err != nil {
		return err
	}
	found, err := find(ctx, db, route, request.GetId())
	if err != nil {
		return err
	}
	return db.Write(ctx, route.ID, func(tx *store.Tx) error {
		// It can have merged since it was read.
		id := tx.Ancestry([]int64{found.ID}).Root(found.ID)
		state := tx.GroupStates([]int64{id})[id]
		var changes []string
		set := func(name string, field, given *string) (changed bool) {
			if given == nil || *field == clean(*given) {
				return false
			}
			*field = clean(*given)
			if *field == "" {
				changes = append(changes, name+" removed")
			} else if name == "note" {
				changes = append(changes, "note set")
			} else {
				changes = append(changes, name+": "+*field)
			}
			return true
		}
		entry := store.Action{Actor: actor, Name: "group.update", Target: search.GroupID(id)}
		set("assignee", &state.Assignee, request.Assignee)
		set("ticket", &state.TicketURL, request.TicketUrl)
		if set("note", &state.Note, request.Note) {
			entry.Note = state.Note
		}
		if len(changes) > 0 {
			entry.Detail = strings.Join(changes, "; ")
			tx.SaveGroupStates(map[int64]store.GroupState{id: state})
			tx.Audit(entry)
		}
		return nil
	})
}

func clean(text string) string { return strings.TrimSpace(envelope.Clean(text)) }

func check(request *dlqv1.UpdateGroupRequest) error {
	if request.Assignee == nil && request.Note == nil && request.TicketUrl == nil {
		return problem.Field("assignee", "is missing, and so are note and ticketUrl: give at least one")
	}
	if strings.ContainsFunc(clean(request.GetAssignee()), unicode.IsControl) {
		return problem.Field("assignee", "must be one line of text")
	}
	if link := clean(request.GetTicketUrl()); link != "" {
		parsed, err := url.Parse(link)
		if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || parsed.User != nil {
			return problem.Field("ticketUrl", "must be an http or https link, with no user name or password")
		}
	}
	return nil
}
