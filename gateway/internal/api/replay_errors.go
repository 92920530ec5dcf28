package api

import (
	"context"
	"math"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// maxItemError keeps a page of items small. The letter has the whole error.
const maxItemError = 1024

// addReturnErrors gives each item that came back the latest failure of its letter, unless that was purged.
func (s *Services) addReturnErrors(ctx context.Context, route *catalog.Route, items []*dlqv1.ReplayItem) error {
	returned, filter := map[string]*dlqv1.ReplayItem{}, &dlqv1.Filter{}
	for _, item := range items {
		if item.GetState() == dlqv1.ItemState_ITEM_STATE_RETURNED {
			returned[item.GetLetterId()], filter.Ids = item, append(filter.Ids, item.GetLetterId())
		}
	}
	if len(returned) == 0 {
		return nil
	}
	selection, err := search.Select(s.Store, []*catalog.Route{route}, filter, nil, "")
	if err != nil {
		return err
	}
	rows, _, err := selection.Page(ctx, search.PageSpec{Size: len(returned), Bytes: math.MaxInt64})
	if err != nil {
		return err
	}
	letters, err := selection.Show(ctx, rows, search.Summary)
	for _, letter := range letters {
		item := returned[letter.GetId()]
		item.Reason = letter.GetReason()
		if failure := letter.GetError(); failure != nil {
			item.Error = &dlqv1.Error{Type: failure.GetType(), Message: envelope.Text(failure.GetMessage(), maxItemError)}
		}
	}
	return err
}
