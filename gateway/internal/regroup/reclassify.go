package regroup

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// batchSize is how many letters one commit changes, so that other writes get their turn.
const batchSize = 1000

// change is a letter as it was read, with what it should become.
type change struct {
	row   *store.Letter
	group policy.Group
	// event is nil if only the group changes.
	event *dlqv1.Event
}

// reclassification is one call of Reclassify.
type reclassification struct {
	db        *store.Store
	route     *catalog.Route
	selection *search.Selection
	request   *dlqv1.ReclassifyLettersRequest
	actor     string

	response *dlqv1.ReclassifyLettersResponse
	tally    map[[2]dlqv1.Reason]*dlqv1.Reclassification
	// entry is the id of the audit entry, once there is one.
	entry int64
	// successors are the group ids that this call has made.
	successors map[int64]bool
}

// Reclassify applies a route's present schema, rules and grouping to stored letters.
func Reclassify(ctx context.Context, db *store.Store, route *catalog.Route, request *dlqv1.ReclassifyLettersRequest, actor string,
) (*dlqv1.ReclassifyLettersResponse, error) {
	if err := search.CheckDeliberate(request.GetFilter()); err != nil {
		return nil, err
	}
	selection, err := search.Select(db, []*catalog.Route{route}, request.GetFilter(), nil, "")
	if err != nil {
		return nil, err
	}
	var ids []int64
	if err := selection.Scan(ctx, func(rows []*store.Letter) { ids = append(ids, store.IDs(rows)...) }); err != nil {
		return nil, err
	}
	r := &reclassification{db: db, route: route, selection: selection, request: request, actor: actor, successors: map[int64]bool{}}
	// Changes are not kept between the count and the commit: they can be as large as the store.
	if request.GetValidateOnly() || request.ExpectedCount != nil {
		err = r.run(ctx, ids, false)
		if err == nil {
			err = search.CheckCount(request.ExpectedCount, int(r.response.GetCount()))
		}
	}
	if err == nil && !request.GetValidateOnly() {
		// A caller that stops waiting must not leave its order half done.
		err = r.run(context.WithoutCancel(ctx), ids, true)
	}
	return r.response, err
}

func (r *reclassification) run(ctx context.Context, ids []int64, commit bool) error {
	r.response = &dlqv1.ReclassifyLettersResponse{Unreadable: r.selection.Unreadable()}
	r.tally = map[[2]dlqv1.Reason]*dlqv1.Reclassification{}
	for batch := range slices.Chunk(ids, batchSize) {
		rows, err := r.db.Find(ctx, store.Query{Routes: []int64{r.route.ID}, IDs: batch}, 0, false).Next(batchSize)
		if err != nil {
			return err
		}
		rows = slices.DeleteFunc(rows, func(l *store.Letter) bool { return !lifecycle.CanReclassify(l.Status) })
		for len(rows) > 0 {
			n := store.Fitting(rows, drivers.BatchBytes, (*store.Letter).Weight)
			changes, err := r.decide(ctx, rows[:n])
			if err == nil && commit && len(changes) > 0 {
				changes, err = r.commit(ctx, changes)
			}
			if err != nil {
				return err
			}
			r.count(changes)
			rows = rows[n:]
		}
	}
	r.response.Changes = slices.SortedFunc(maps.Values(r.tally), func(a, b *dlqv1.Reclassification) int {
		return cmp.Or(cmp.Compare(b.GetCount(), a.GetCount()), cmp.Compare(a.GetFromReason(), b.GetFromReason()), cmp.Compare(a.GetToReason(), b.GetToReason()))
	})
	return nil
}

// decide returns the changes that some letters need, and counts the other letters.
func (r *reclassification) decide(ctx context.Context, rows []*store.Letter) (changes []change, err error) {
	letters, failures, err := r.selection.AssembleFailures(ctx, rows)
	if err != nil {
		return nil, err
	}
	for i, letter := range letters {
		if letter == nil {
			continue
		}
		decision, ok := r.route.Inspector.Reclassify(ctx, letter, failures[i])
		if !ok {
			r.response.Unreadable++
			continue
		}
		event := lifecycle.ReclassifiedEvent(failures[i], &dlqv1.Event{
			Reason: decision.Reason, GivenReason: decision.Given, Error: decision.Error, Violations: decision.Violations,
			Actor: r.actor, Detail: r.request.GetNote(),
		})
		if event == nil && decision.Group.ID == rows[i].Group {
			r.response.Unchanged++
		} else {
			changes = append(changes, change{rows[i], decision.Group, event})
		}
	}
	return changes, ctx.Err()
}

func (r *reclassification) count(changes []change) {
	for _, c := range changes {
		key := [2]dlqv1.Reason{c.row.Reason, c.group.Reason}
		if r.tally[key] == nil {
			r.tally[key] = &dlqv1.Reclassification{FromReason: key[0], ToReason: key[1], ExampleLetterId: strconv.FormatInt(c.row.ID, 10)}
		}
		r.tally[key].Count++
		r.response.Count++
	}
}

// commit returns the changes that it made. It leaves a letter that has failed again, or is being sent, since it was read.
func (r *reclassification) commit(ctx context.Context, changes []change) (made []change, err error) {
	var successors []int64
	entry := r.entry
	err = r.db.Write(ctx, r.route.ID, func(tx *store.Tx) error {
		ids := make([]int64, len(changes))
		for i, c := range changes {
			ids[i] = c.row.ID
		}
		tx.Load(ids)
		made = slices.DeleteFunc(slices.Clone(changes), func(c change) bool {
			l := tx.Letter(c.row.ID)
			return l == nil || !lifecycle.CanReclassify(l.Status) || l.FailureEvent != c.row.FailureEvent || l.Group != c.row.Group
		})
		if len(made) == 0 {
			return nil
		}
		successors = move(tx, made, r.successors)
		for _, c := range made {
			l := tx.Letter(c.row.ID)
			tx.Apply(l, nil, lifecycle.Reclassify(l.Status, c.group, c.event))
		}
		if r.entry != 0 {
			tx.AuditMore(r.entry, int64(len(made)))
		} else {
			entry = tx.Audit(store.Action{
				Actor: r.actor, Name: "reclassify", Note: r.request.GetNote(), Detail: search.DescribeFilter(r.request.GetFilter()), Letters: int64(len(made)),
			})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.entry = entry
	for _, id := range successors {
		r.successors[id] = true
	}
	return made, nil
}
