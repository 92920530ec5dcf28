package search

import (
	"context"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
)

// surveyLetters is how many letters Warnings reads at most.
const surveyLetters = 500

// Warnings says why the selection's expressions may have found nothing: they name a
// field that none of the newest letters has.
func (s *Selection) Warnings(ctx context.Context) ([]string, error) {
	survey := s.matcher.Survey()
	if survey.Done() {
		return nil, nil
	}
	rows, err := s.store.Find(ctx, s.query, 0, true).Next(surveyLetters)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	rows = rows[:store.Fitting(rows, drivers.BatchBytes, (*store.Letter).Weight)]
	letters, err := s.Assemble(ctx, rows, WithBody)
	if err != nil {
		return nil, err
	}
	for i, letter := range letters {
		if letter != nil && !survey.Done() {
			survey.Add(ctx, s.routes[rows[i].Route].Inspector, letter)
		}
	}
	return survey.Warnings(), nil
}
