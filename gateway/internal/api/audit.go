package api

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// auditBatch is how many entries a search of the audit log reads at once.
const auditBatch = 1000

// auditSearch finds entries of the audit log. Texts are compared as the caller sees them,
// so a search cannot be used to guess at what is hidden.
type auditSearch struct {
	*Services
	query       store.AuditQuery
	actor, note string
}

func (s *Services) auditSearch(routes []int64, request *dlqv1.ListAuditEntriesRequest) auditSearch {
	return auditSearch{
		Services: s, actor: strings.ToLower(request.GetActor()), note: strings.ToLower(request.GetNoteContains()),
		query: store.AuditQuery{Routes: routes, Action: request.GetAction(), Since: search.Bound(request.GetSince()), Until: search.Bound(request.GetUntil())},
	}
}

// withSignIns adds the row of the entries that belong to no route, for a caller who asks for all and may see all.
func (s *Services) withSignIns(ctx context.Context, request *dlqv1.ListAuditEntriesRequest, routes []int64) []int64 {
	if name := request.GetRoute(); (name == "" || name == everyRoute) && request.GetOwner() == "" && auth.ViewsEveryRoute(ctx) {
		return append(routes, s.Routes.Load().Housekeeping)
	}
	return routes
}

func entryID(entry *dlqv1.AuditEntry) int64 {
	id, _ := strconv.ParseInt(entry.GetId(), 10, 64) // The store wrote it.
	return id
}

// each visits the matching entries with ids below before, newest first and redacted, until visit returns false.
func (a auditSearch) each(ctx context.Context, before int64, batch int, visit func(*dlqv1.AuditEntry) bool) error {
	for {
		entries, err := a.Store.AuditEntries(ctx, a.query, before, batch)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if route := a.Routes.Load().Named(entry.GetRoute()); route != nil {
				route.Inspector.Redaction().AuditEntry(entry, auth.MayReadPayloads(ctx, route.Name))
			}
			matches := strings.Contains(strings.ToLower(entry.GetActor()), a.actor) && strings.Contains(strings.ToLower(entry.GetNote()), a.note)
			if matches && !visit(entry) {
				return nil
			}
		}
		if len(entries) < batch {
			return nil
		}
		before, batch = entryID(entries[len(entries)-1]), auditBatch
	}
}

// page returns a page of entries, and the token that follows it.
func (a auditSearch) page(ctx context.Context, p page) (entries []*dlqv1.AuditEntry, next string, err error) {
	err = a.each(ctx, p.before(), p.size+1, func(entry *dlqv1.AuditEntry) bool {
		entries = append(entries, entry)
		return len(entries) <= p.size
	})
	entries, next = cut(p, entries, entryID)
	return entries, next, err
}

func (a auditSearch) count(ctx context.Context) (total int64, err error) {
	if a.actor == "" && a.note == "" {
		return a.Store.CountAuditEntries(ctx, a.query)
	}
	err = a.each(ctx, math.MaxInt64, auditBatch, func(*dlqv1.AuditEntry) bool {
		total++
		return true
	})
	return total, err
}
