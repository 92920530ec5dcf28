package healthy

import (
	"context"
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// enough is the size of baseline at which the search for more stops.
	enough = 200
	// logTimeout bounds all the reads of one source together.
	logTimeout = 8 * time.Second
	// The newest part of a log can be all letters, so each further read starts logStep
	// times as far back.
	logStep, logReads = 8, 5
)

// Baseline is some of a route's healthy messages.
type Baseline struct {
	// Messages are oldest first, and not redacted.
	Messages []*dlqv1.Message
	// SourceErr says why the source could not be read for more.
	SourceErr error
}

// Baseline returns the sample or, if that is small, recent messages of the source. Messages
// that became letters, and sends of letters, are left out.
func (s *Samples) Baseline(ctx context.Context, letters *store.Store, route *catalog.Route) (Baseline, error) {
	if err := budget.ReserveBodies(ctx, drivers.BatchBytes); err != nil {
		return Baseline{}, err
	}
	sampled, err := withoutLetters(ctx, letters, route, s.messages(route.ID))
	log, isLog := route.Link.(drivers.LogReader)
	if err != nil || len(sampled) >= enough || !isLog {
		return Baseline{Messages: sampled}, err
	}
	read, err := readSource(ctx, letters, route, log)
	if len(read.Messages) < len(sampled) {
		read.Messages = sampled
	}
	return read, err
}

func readSource(ctx context.Context, letters *store.Store, route *catalog.Route, log drivers.LogReader) (Baseline, error) {
	var found Baseline
	left, back := logTimeout, int64(sampleSize)
	for range logReads {
		start := time.Now()
		reading, cancel := context.WithTimeout(ctx, left)
		messages, hasOlder, err := log.ReadLog(reading, route.Route.Route, back, sampleSize)
		cancel()
		if err != nil {
			found.SourceErr = err
			break
		}
		left, back = left-time.Since(start), back*logStep
		// The last read can overlap the one before.
		found.Messages, err = withoutLetters(ctx, letters, route, append(messages, found.Messages...))
		if err != nil {
			return Baseline{}, err
		}
		if len(found.Messages) >= enough || !hasOlder {
			break
		}
	}
	found.Messages = found.Messages[max(len(found.Messages)-sampleSize, 0):]
	return found, ctx.Err()
}

// withoutLetters also drops repeats: one message can be published, screened and screened again.
func withoutLetters(ctx context.Context, letters *store.Store, route *catalog.Route, messages []*dlqv1.Message) ([]*dlqv1.Message, error) {
	messages = slices.DeleteFunc(messages, func(m *dlqv1.Message) bool { return envelope.Find(m, envelope.MarkerHeader) != nil })
	known := newSuspects(messages, func(m *dlqv1.Message) string { return route.Inspector.Examine(ctx, m).IdempotencyKey() })
	if err := letters.EachWithDigest(ctx, route.ID, known.digests(), known.strike); err != nil {
		return nil, err
	}
	return known.remaining(), nil
}
