package nats

import (
	"cmp"
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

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
	return drivers.Source{Address: src.address(), Incarnation: incarnation(src.streamInfo.Created), Resolve: src.resolve}, nil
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
	if src.streamInfo, err = s.streamInfo(ctx, name.stream); err != nil {
		return nil, nil, err
	}
	if src.consumerInfo, err = s.consumerInfo(ctx, name); err != nil {
		return nil, nil, err
	}
	return s, src, nil
}

func (s *source) filters() []string {
	config := &s.consumerInfo.Config
	if len(config.FilterSubjects) > 0 {
		return config.FilterSubjects
	}
	return []string{cmp.Or(config.FilterSubject, ">")}
}

// reaches says whether a message published to the subject gets to the consumer.
func (s *source) reaches(subject string) bool {
	config := &s.streamInfo.Config
	if transform := config.SubjectTransform; transform != nil && matches(cmp.Or(transform.Source, ">"), subject) {
		return false
	}
	return checkAddress(subject) == nil && matchesAny(config.Subjects, subject) && matchesAny(s.filters(), subject)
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
