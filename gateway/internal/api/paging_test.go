package api

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestPageTokenBelongsToItsCall(t *testing.T) {
	first, err := pageOf(&dlqv1.ListLettersRequest{Route: "orders"})
	require.NoError(t, err)
	token := first.token(144_000)

	next, err := pageOf(&dlqv1.ListLettersRequest{Route: "orders", PageToken: token, PageSize: 5000})
	require.NoError(t, err)
	require.Equal(t, int64(144_000), next.after)
	require.Equal(t, maxPageSize, next.size)

	for name, request := range map[string]pagedRequest{
		"another route":  &dlqv1.ListLettersRequest{Route: "billing", PageToken: token},
		"another filter": &dlqv1.ListLettersRequest{Route: "orders", PageToken: token, Filter: &dlqv1.Filter{Ids: []string{"1"}}},
		"another order":  &dlqv1.ListLettersRequest{Route: "orders", PageToken: token, NewestFirst: true},
		"another list":   &dlqv1.ListGroupsRequest{Route: "orders", PageToken: token},
		"cut short":      &dlqv1.ListLettersRequest{Route: "orders", PageToken: token[:len(token)-2]},
	} {
		_, err := pageOf(request)
		require.Equal(t, codes.InvalidArgument, status.Code(err), name)
	}
}

func FuzzPageToken(f *testing.F) {
	first, err := pageOf(&dlqv1.ListLettersRequest{Route: "orders"})
	require.NoError(f, err)
	for _, seed := range []string{first.token(1), first.token(-1), first.token(1 << 62), "", "=", "AAAA"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, token string) {
		p, err := pageOf(&dlqv1.ListLettersRequest{Route: "orders", PageToken: token})
		if err != nil {
			require.Equal(t, codes.InvalidArgument, status.Code(err))
		} else if token != "" {
			require.Positive(t, p.after)
			require.Equal(t, token, p.token(p.after))
		}
	})
}
