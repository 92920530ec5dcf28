package search

import (
	"context"
	"strconv"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// addBlockers tells each parked letter which letter it waits behind.
func (s *Selection) addBlockers(ctx context.Context, letters []*dlqv1.Letter) error {
	parked := map[int64]*dlqv1.Letter{}
	var ids []int64
	for _, letter := range letters {
		if letter.GetState() == dlqv1.State_STATE_PARKED {
			id, _ := strconv.ParseInt(letter.GetId(), 10, 64) // describe wrote it.
			parked[id], ids = letter, append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	heads, err := s.store.Heads(ctx, ids)
	for id, head := range heads {
		if head != id {
			parked[id].BlockedBy = strconv.FormatInt(head, 10)
		}
	}
	return err
}
