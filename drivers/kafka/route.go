package kafka

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dlq-gateway/dlq/drivers"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

var legalTopic = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// source is what a route's consumer reads.
type source struct{ topic, group string }

func (s source) String() string { return s.topic + "/" + s.group }

// parseRoute checks the spelling of all of a route's names.
func parseRoute(route drivers.Route) (source, error) {
	topic, group, _ := strings.Cut(route.Source, "/")
	if group == "" || !legalTopic.MatchString(topic) {
		return source{}, fmt.Errorf("source %q is not TOPIC/GROUP", route.Source)
	}
	if route.ReplayTo != "" {
		if err := checkTopicName(route.ReplayTo); err != nil {
			return source{}, fmt.Errorf("replay_to: %w", err)
		}
	}
	if route.DeadLetters != "" {
		if err := checkTopicName(route.DeadLetters); err != nil {
			return source{}, fmt.Errorf("dead_letters: %w", err)
		}
		if route.DeadLetters == topic || route.DeadLetters == route.ReplayTo {
			return source{}, errors.New("dead_letters must differ from the source topic and from replay_to, or replays would be captured again")
		}
	}
	return source{topic, group}, nil
}

func checkTopicName(name string) error {
	if !legalTopic.MatchString(name) {
		return fmt.Errorf("%q is not a topic name, which has up to 249 letters, digits, dots, underscores and hyphens", name)
	}
	return nil
}

// resolve accepts an origin in the topic, unless it names another group.
func (s source) resolve(origin *dlqv1.Origin) (string, bool) {
	if group := origin.GetConsumer(); origin.GetAddress() != s.topic || (group != "" && group != s.group) {
		return "", false
	}
	return s.topic, true
}
