package nats

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	s, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	streams, err := call(ctx, s, s.apiPrefix+"STREAM.NAMES", func(ctx context.Context) ([]string, error) {
		list := s.js.StreamNames(ctx)
		return collect(list.Name()), list.Err()
	})
	if err != nil {
		return nil, describe("list streams", err)
	}
	var routes []drivers.Route
	for _, stream := range streams {
		// Key-value buckets and object stores are streams too.
		if strings.HasPrefix(stream, "KV_") || strings.HasPrefix(stream, "OBJ_") {
			continue
		}
		consumers, err := s.listConsumers(ctx, stream)
		if err != nil && !errors.Is(err, errDenied) && !errors.Is(err, drivers.ErrNotFound) {
			return nil, err
		}
		for _, consumer := range consumers {
			if consumer.Config.Durable != "" && !strings.HasPrefix(consumer.Name, durablePrefix) {
				routes = append(routes, drivers.Route{Source: consumerName{stream, consumer.Name}.String()})
			}
		}
	}
	slices.SortFunc(routes, func(a, b drivers.Route) int { return cmp.Compare(a.Source, b.Source) })
	return routes, nil
}

func (s *session) listConsumers(ctx context.Context, name string) ([]*jetstream.ConsumerInfo, error) {
	stream, err := s.stream(ctx, name)
	if err != nil {
		return nil, err
	}
	consumers, err := call(ctx, s, s.apiPrefix+"CONSUMER.LIST."+name, func(ctx context.Context) ([]*jetstream.ConsumerInfo, error) {
		list := stream.ListConsumers(ctx)
		return collect(list.Info()), list.Err()
	})
	return consumers, describe("stream "+name, err)
}

func collect[T any](items <-chan T) []T {
	var all []T
	for item := range items {
		all = append(all, item)
	}
	return all
}
