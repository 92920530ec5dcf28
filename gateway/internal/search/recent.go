package search

import (
	"context"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// recentLetters is the size of the sample that RecentMessages takes.
const recentLetters = 20

// RecentMessages returns the unredacted messages of a route's newest letters.
func RecentMessages(ctx context.Context, letters *store.Store, route *catalog.Route) ([]*dlqv1.Message, error) {
	s, err := Select(letters, []*catalog.Route{route}, nil, nil, "")
	if err != nil {
		return nil, err
	}
	rows, _, err := s.Page(ctx, PageSpec{NewestFirst: true, Size: recentLetters, Bytes: drivers.BatchBytes, WithBodies: true})
	if err != nil {
		return nil, err
	}
	recent, err := s.Assemble(ctx, rows, WithBody)
	var messages []*dlqv1.Message
	for _, letter := range recent {
		messages = append(messages, letter.GetMessage())
	}
	return messages, err
}
