package kafka

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
)

// failureTopic matches the topics that frameworks keep for retries and dead letters.
var failureTopic = regexp.MustCompile(`(?i)^(dlq[._-]|error\.)|[._-](dlt|dlq|retry(-\d+){0,2})$`)

const sharedTopicAdvice = "For retries, set `fan_out: allow` if no one else reads this topic, or else set `replay_to`."

// Discover proposes a route for each group and topic that it reads. Only a share group
// tells where its dead letters go. For other groups, Discover goes by the usual names.
func (b *broker) Discover(ctx context.Context) ([]drivers.Route, error) {
	g, err := b.groups(ctx)
	if err != nil {
		return nil, err
	}
	shareTopics := b.shareDeadLetters(ctx, g.share...)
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
	for _, name := range slices.Sorted(maps.Keys(g.readers)) {
		if !topics.Has(name) || failureTopic.MatchString(name) {
			continue
		}
		for _, group := range g.readers[name] {
			if strings.HasPrefix(group, b.settings.GroupPrefix) {
				continue
			}
			src := source{name, group}
			if configured := shareTopics[group]; configured != "" && configured != name {
				routes = append(routes, drivers.Route{Source: src.String(), DeadLetters: configured, Advice: sharedTopicAdvice})
			} else {
				routes = append(routes, b.proposeGuess(g, src, src.usualDeadLetters(byLowerName)))
			}
		}
	}
	return routes, nil
}

// proposeGuess leaves out a topic that some consumer is reading. A name alone does not
// prove that it holds dead letters.
func (b *broker) proposeGuess(g *groups, src source, deadLetters string) drivers.Route {
	route := drivers.Route{Source: src.String(), DeadLetters: deadLetters, Advice: sharedTopicAdvice}
	for _, group := range g.readers[deadLetters] {
		if group == src.group || g.active[source{deadLetters, group}] && group != b.drainGroup(deadLetters) {
			route.DeadLetters = ""
			route.Advice += fmt.Sprintf(" Set `dead_letters: %s` if that topic holds dead letters: group %q reads it.", deadLetters, group)
			break
		}
	}
	return route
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
