package erasure

import (
	"context"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// batchSize is how many letters are read at once.
const batchSize = 1000

// Gaps are the reasons why a filter may have missed letters that hold the value.
type Gaps struct {
	// Unreadable counts the letters that the filter could not be evaluated on.
	Unreadable int64
	// Warnings name the fields of the filter that no letter has, if no letter matched.
	Warnings []string
}

// Find returns the order for the letters that match a filter, in any state.
//
// Unlike a search, it sees the values that a route redacts, and the earlier failures of a letter.
func (e Eraser) Find(ctx context.Context, routes []*catalog.Route, filter *dlqv1.Filter) (order Order, gaps Gaps, err error) {
	if err := search.CheckDeliberate(filter); err != nil {
		return Order{}, Gaps{}, err
	}
	matcher, err := payload.NewSearch(filter, "", false)
	if err != nil {
		return Order{}, Gaps{}, err
	}
	byRow := proto.CloneOf(filter)
	byRow.Contains, byRow.Where, byRow.Expression, byRow.Equals = nil, nil, nil, nil
	order = Order{Routes: routes, Letters: map[int64][]int64{}, Filter: filter}
	survey := matcher.Survey()
	for _, route := range routes {
		plain := &catalog.Route{Route: route.Route, ID: route.ID, Removed: route.Removed, Inspector: route.Inspector.Unredacted()}
		err := e.eachLetter(ctx, plain, byRow, nil, func(row *store.Letter, letter *dlqv1.Letter) (bool, error) {
			if len(order.Letters) == 0 && !survey.Done() {
				survey.Add(ctx, plain.Inspector, letter)
			}
			result, err := match(ctx, matcher, plain.Inspector, letter, filter.GetContains())
			if result.Matches {
				order.Letters[route.ID] = append(order.Letters[route.ID], row.ID)
			} else if result.Unreadable {
				gaps.Unreadable++
			}
			return true, err
		})
		if err != nil {
			return Order{}, Gaps{}, err
		}
	}
	if order.Count() == 0 {
		gaps.Warnings = survey.Warnings()
	}
	return order, gaps, nil
}

func match(ctx context.Context, matcher *payload.Search, in *payload.Inspector, letter *dlqv1.Letter, contains string) (payload.Result, error) {
	// A search also looks in these. But the customer "42" is not in letter 42, nor in a letter whose note names them.
	letter.Id, letter.StateDetail = "", ""
	result, err := matcher.Match(ctx, in, letter)
	if result.Matches || err != nil || contains == "" {
		return result, err
	}
	for _, event := range letter.GetHistory() {
		if strings.Contains(strings.ToLower(failureText(event)), strings.ToLower(contains)) {
			letter.Error, letter.Violations, letter.NativeReason = event.GetError(), event.GetViolations(), event.GetNativeReason()
			return matcher.Match(ctx, in, letter)
		}
	}
	return result, nil
}

// failureText is all that an event says about a failure.
func failureText(event *dlqv1.Event) string {
	failure := event.GetError()
	texts := []string{failure.GetType(), failure.GetMessage(), failure.GetStack(), event.GetNativeReason()}
	for _, violation := range event.GetViolations() {
		texts = append(texts, violation.GetPath(), violation.GetMessage())
	}
	return strings.Join(texts, "\n")
}

// eachLetter visits whole, unredacted letters of a route, oldest first, until visit returns
// false. It reads those that match a filter, less any that skip is true for. Both can be nil.
func (e Eraser) eachLetter(ctx context.Context, route *catalog.Route, filter *dlqv1.Filter, skip func(id int64) bool,
	visit func(*store.Letter, *dlqv1.Letter) (bool, error),
) error {
	selection, err := search.Select(e.Store, []*catalog.Route{route}, filter, nil, "")
	if err != nil {
		return err
	}
	for spec, more := (search.PageSpec{Size: batchSize, Bytes: drivers.BatchBytes, WithBodies: true}), true; more; {
		var page, rows []*store.Letter
		page, more, err = selection.Page(ctx, spec)
		if err != nil {
			return err
		}
		for _, row := range page {
			spec.After = row.ID
			if skip == nil || !skip(row.ID) {
				rows = append(rows, row)
			}
		}
		letters, err := selection.Assemble(ctx, rows, search.WithHistory)
		if err != nil {
			return err
		}
		for i, letter := range letters {
			if letter == nil {
				continue
			}
			if goOn, err := visit(rows[i], letter); !goOn || err != nil {
				return err
			}
		}
	}
	return nil
}
