package nats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// maxRedeliveryTime keeps sums of times in range when max_deliver is huge.
const maxRedeliveryTime = 365 * 24 * time.Hour

// source is a route's stream and consumer as the server describes them.
type source struct {
	consumerName
	streamInfo   *jetstream.StreamInfo
	consumerInfo *jetstream.ConsumerInfo
}

func (b *broker) Source(ctx context.Context, route drivers.Route) (drivers.Source, error) {
	_, src, err := b.readSource(ctx, route)
	if err != nil {
		return drivers.Source{}, err
	}
	return drivers.Source{
		Address: src.address(), Incarnation: incarnation(src.streamInfo.Created), Resolve: src.resolve,
		RedeliveryTime: redeliveryTime(&src.consumerInfo.Config),
	}, nil
}

// redeliveryTime is how long a message that is never acknowledged takes to use up
// its deliveries. It is zero for a consumer that never gives up.
func redeliveryTime(config *jetstream.ConsumerConfig) time.Duration {
	waits := config.BackOff
	if len(waits) == 0 {
		waits = []time.Duration{config.AckWait}
	}
	deliveries := max(config.MaxDeliver, 0)
	listed := min(deliveries, len(waits))
	// The last wait repeats. A float cannot overflow here.
	total := float64(deliveries-listed) * float64(waits[len(waits)-1])
	for _, wait := range waits[:listed] {
		total += float64(wait)
	}
	return time.Duration(min(total, float64(maxRedeliveryTime)))
}

func (b *broker) connectRoute(ctx context.Context, route drivers.Route) (*session, consumerName, error) {
	name, err := parseRoute(route)
	if err != nil {
		return nil, name, err
	}
	s, err := b.connect(ctx)
	return s, name, err
}

func (b *broker) readSource(ctx context.Context, route drivers.Route) (*session, *source, error) {
	s, name, err := b.connectRoute(ctx, route)
	if err != nil {
		return nil, nil, err
	}
	src := &source{consumerName: name}
	src.streamInfo, err = s.streamInfo(ctx, name.stream)
	if err != nil {
		return nil, nil, err
	}
	src.consumerInfo, err = s.consumerInfo(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	return s, src, nil
}

func (s *source) filters() []string { return filtersOf(&s.consumerInfo.Config) }

func filtersOf(config *jetstream.ConsumerConfig) []string {
	if len(config.FilterSubjects) > 0 {
		return config.FilterSubjects
	}
	return []string{cmp.Or(config.FilterSubject, ">")}
}

// reaches says whether a message published to the subject gets to the consumer.
func (s *source) reaches(subject string) bool {
	config := &s.streamInfo.Config
	return !renames(config, subject) && checkAddress(subject) == nil && matchesAny(config.Subjects, subject) && matchesAny(s.filters(), subject)
}

// renames says whether a stream stores a message under another subject.
func renames(config *jetstream.StreamConfig, subject string) bool {
	return config.SubjectTransform != nil && matches(cmp.Or(config.SubjectTransform.Source, ">"), subject)
}

// address returns the source's subject, if it has only one.
func (s *source) address() string {
	for _, subjects := range [][]string{s.filters(), s.streamInfo.Config.Subjects} {
		if len(subjects) == 1 && s.reaches(subjects[0]) {
			return subjects[0]
		}
	}
	return ""
}

func (s *source) resolve(origin *dlqv1.Origin) (string, bool) {
	subject := origin.GetAddress()
	if subject == "" && origin.GetStream() != "" {
		subject = s.address()
	}
	if !slices.Contains([]string{"", s.stream}, origin.GetStream()) ||
		!slices.Contains([]string{"", s.consumer}, origin.GetConsumer()) || !s.reaches(subject) {
		return "", false
	}
	return subject, true
}
