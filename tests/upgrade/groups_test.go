package upgrade_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestGroupIDsOfTheFirstStoreOutliveReclassifying(t *testing.T) {
	t.Parallel()
	s := start(t, unpack(t, storeFixture))
	before := map[string][]string{}
	for _, letter := range s.AllLetters(t, orders, nil) {
		before[letter.GetGroupId()] = append(before[letter.GetGroupId()], letter.GetId())
	}
	response, err := s.Letters.ReclassifyLetters(t.Context(), &dlqv1.ReclassifyLettersRequest{Route: orders, Filter: &dlqv1.Filter{All: true}})
	require.NoError(t, err)
	require.Positive(t, response.GetCount(), "letters with no error text are grouped by shape now")
	for group, want := range before {
		var got []string
		for _, letter := range s.AllLetters(t, orders, &dlqv1.Filter{GroupId: &group}) {
			got = append(got, letter.GetId())
		}
		assert.Equal(t, want, got)
	}
}
