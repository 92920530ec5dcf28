package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
)

// plumbingTopic matches the topics that frameworks keep for retries and dead letters.
var plumbingTopic = regexp.MustCompile(`(?i)^(dlq[._-]|error\.)|[._-](dlt|dlq|retry(-\d+){0,2})$`)

// Discover proposes a route for each group and topic that it reads. Kafka does not
// link a topic to its dead letters, so it goes by the usual names.
func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	readers, err := b.readers(ctx)
	if err != nil && !errors.Is(err, errGroupsHidden) {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	topics, err := b.admin.ListTopics(ctx)
	if err != nil {
		return nil, fmt.Errorf("list topics: %w", err)
	}
	byLowerName := map[string]string{}
	for _, name := range topics.Names() {
		byLowerName[strings.ToLower(name)] = name
	}
	var routes []drivers.Route
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		if !topics.Has(name) || plumbingTopic.MatchString(name) {
			continue
		}
		for _, group := range readers[name] {
			if !strings.HasPrefix(group, b.settings.GroupPrefix) {
				routes = append(routes, drivers.Route{Source: name + "/" + group, DeadLetters: source{name, group}.usualDeadLetters(byLowerName)})
			}
		}
	}
	return routes, nil
}

// usualDeadLetters prefers a topic named after the group to one that groups share.
func (s source) usualDeadLetters(byLowerName map[string]string) string {
	candidates := []string{"error." + s.topic + "." + s.group}
	for _, stem := range []string{s.group, s.topic} {
		for _, separator := range []string{"-", ".", "_"} {
			candidates = append(candidates, stem+separator+"dlt", stem+separator+"dlq", "dlq"+separator+stem)
		}
	}
	for _, candidate := range candidates {
		if name, ok := byLowerName[strings.ToLower(candidate)]; ok {
			return name
		}
	}
	return ""
}
