package search

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/causes"
)

const (
	// The first maxUnmasked groups of a page share a sample of maskedSample letters.
	maskedSample = 1000
	maxUnmasked  = 50
	// redactedShare makes the sample smaller where each letter's body must be read too.
	redactedShare = 4

	maxMaskedValues = 5
	maxMaskedValue  = 128
)

// addMasked gives groups the commonest values behind their masks. It reads them from letters as
// those are shown, so it stores no value and shows none that is hidden.
func (s *Selection) addMasked(ctx context.Context, found []FoundGroup, groups []*dlqv1.Group) error {
	groups = groups[:min(len(groups), maxUnmasked)]
	for i, group := range groups {
		unmasker := causes.NewUnmasker(group.GetPattern())
		if unmasker == nil {
			continue
		}
		query, size, weight := s.query, maskedSample/len(groups), (*store.Letter).RecordSize
		query.Routes = []int64{found[i].Route}
		if query.Group == nil || len(found) > 1 {
			query = query.InGroup(found[i].RootGroup)
		}
		if s.routes[found[i].Route].Inspector.Redacts() {
			size, weight = size/redactedShare, (*store.Letter).Weight
		}
		rows, err := s.store.Find(ctx, query, 0, true).Next(size)
		if err != nil {
			return err
		}
		letters, err := s.Show(ctx, rows[:store.Fitting(rows, drivers.BatchBytes/int64(len(groups)), weight)], Summary)
		if err != nil {
			return err
		}
		group.Masked = maskedParts(unmasker, letters)
	}
	return nil
}

func maskedParts(unmasker *causes.Unmasker, letters []*dlqv1.Letter) (parts []*dlqv1.MaskedPart) {
	var counts []map[string]int64
	var sampled int64
	for _, letter := range letters {
		_, message := policy.GroupedText(letter.GetError(), letter.GetViolations())
		values := unmasker.Values(message)
		if values == nil {
			continue
		}
		sampled++
		for i, value := range values {
			if i == len(counts) {
				counts = append(counts, map[string]int64{})
			}
			counts[i][envelope.Text(value, maxMaskedValue)]++
		}
	}
	for i, count := range counts {
		part := &dlqv1.MaskedPart{Position: int32(i + 1), Sampled: sampled, Distinct: int64(len(count))}
		values := slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(cmp.Compare(count[b], count[a]), cmp.Compare(a, b)) })
		for _, value := range values[:min(len(values), maxMaskedValues)] {
			part.Values = append(part.Values, &dlqv1.ValueCount{Value: value, Count: count[value]})
		}
		parts = append(parts, part)
	}
	return parts
}
