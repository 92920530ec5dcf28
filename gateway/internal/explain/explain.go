// Package explain says what sets a route's letters apart. It samples the letters and the
// healthy messages, has policy/explain choose segments, and counts those over every letter.
// It sees messages only as a filter does, so it cannot show a redacted value.
package explain

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/healthy"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	stats "github.com/dlq-gateway/dlq/policy/explain"
)

const (
	// A sample has up to sampleSize letters and sampleBytes, but no fewer than smallestSample letters.
	sampleSize, smallestSample = 4000, 200
	sampleBytes                = 16 << 20
	// smallestBaseline is the fewest healthy messages that a comparison can prove something with.
	smallestBaseline = 20
)

// FailedStates are those of a filter that names none. A replay selects the same. A parked letter has not failed.
var FailedStates = []dlqv1.State{dlqv1.State_STATE_RETRYING, dlqv1.State_STATE_DEAD, dlqv1.State_STATE_IN_DOUBT}

// Explainer is safe for concurrent use.
type Explainer struct {
	Store   *store.Store
	Healthy *healthy.Samples
}

// Explain explains the letters of a filter, which may be nil.
func (e Explainer) Explain(ctx context.Context, route *catalog.Route, given *dlqv1.Filter) (*dlqv1.Explanation, error) {
	filter := &dlqv1.Filter{}
	proto.Merge(filter, given)
	if len(filter.GetState()) == 0 && len(filter.GetIds()) == 0 {
		filter.State = FailedStates
	}
	selection, err := search.Select(e.Store, []*catalog.Route{route}, filter, nil, "")
	if err != nil {
		return nil, err
	}
	items, err := selection.Items(ctx)
	if err != nil {
		return nil, err
	}
	explanation := &dlqv1.Explanation{Unreadable: selection.Unreadable()}
	if len(items) == 0 {
		explanation.Summary = "No letters match."
		return explanation, nil
	}
	slices.SortFunc(items, func(a, b store.Item) int { return cmp.Compare(a.Letter, b.Letter) })

	sample, sourceErr, err := e.sample(ctx, route, items)
	if err != nil {
		return nil, err
	}
	var segments, shared []stats.Segment
	explanation.Baseline = int64(sample.Size(stats.Healthy))
	if explanation.GetBaseline() > 0 {
		segments = sample.Contrast()
	} else {
		segments, shared = sample.Describe()
	}
	counter, err := newCounter(filter, segments, shared)
	if err != nil {
		return nil, err
	}
	if err := counter.count(ctx, e.Store, route, items); err != nil {
		return nil, err
	}
	counter.report(explanation)
	explanation.Summary = summarize(explanation, sourceErr)
	return explanation, nil
}

// sample has no healthy messages if there are too few. sourceErr can then say why.
func (e Explainer) sample(ctx context.Context, route *catalog.Route, items []store.Item) (sample *stats.Sample, sourceErr, err error) {
	sample = stats.NewSample(redact.Hidden)
	add := func(side stats.Side, order int, letter *dlqv1.Letter) {
		if sample.Full(side) {
			return
		}
		for _, name := range route.Inspector.FailureHeaders(letter.GetMessage()) {
			sample.IgnoreHeader(name)
		}
		route.Inspector.LookAt(ctx, letter, func(look payload.Look) { sample.Add(side, order, look.Input()) })
	}

	var baseline healthy.Baseline
	group, reading := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		baseline, err = e.Healthy.Baseline(reading, e.Store, route)
		return err
	})
	group.Go(func() error {
		return search.ReadItems(reading, e.Store, choose(items), 1, func(id int64, content *dlqv1.Letter) {
			add(stats.Failed, int(id), asLetter(content))
		})
	})
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	if len(baseline.Messages) < smallestBaseline {
		return sample, baseline.SourceErr, nil
	}
	for _, i := range shuffled(len(baseline.Messages), len(baseline.Messages)) {
		letter := &dlqv1.Letter{Message: baseline.Messages[i]}
		if letter.GetMessage().GetBody() == nil {
			letter.PayloadState = dlqv1.PayloadState_PAYLOAD_STATE_NULL
		}
		add(stats.Healthy, i, letter)
	}
	return sample, nil, ctx.Err()
}

// asLetter completes a letter's stored content for a look at it.
func asLetter(content *dlqv1.Letter) *dlqv1.Letter {
	content.Error = content.GetHistory()[0].GetError()
	return content
}

// choose returns a sample of the letters, in random order.
func choose(items []store.Item) (chosen []store.Item) {
	var bytes int64
	for _, i := range shuffled(len(items), min(len(items), sampleSize)) {
		bytes += items[i].Size
		if bytes > sampleBytes && len(chosen) >= smallestSample {
			break
		}
		chosen = append(chosen, items[i])
	}
	return chosen
}

// shuffled returns count different numbers below n. They are the same each time, so that the
// same letters get the same explanation.
func shuffled(n, count int) []int {
	random := rand.New(rand.NewPCG(1, 1))
	numbers, moved := make([]int, count), map[int]int{}
	at := func(i int) int {
		if number, ok := moved[i]; ok {
			return number
		}
		return i
	}
	for i := range numbers {
		j := i + random.IntN(n-i)
		numbers[i], moved[j] = at(j), at(i)
	}
	return numbers
}
