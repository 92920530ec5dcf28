package rabbitmq

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// defaultDeliveryLimit applies to quorum queues from RabbitMQ 4.0.
const defaultDeliveryLimit = 20

// settings are arguments or a policy's definition.
type settings map[string]any

// UnmarshalJSON allows for the API writing an empty object as [].
func (s *settings) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	*s, _ = value.(map[string]any)
	return err
}

type queue struct {
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Durable    bool     `json:"durable"`
	AutoDelete bool     `json:"auto_delete"`
	Exclusive  bool     `json:"exclusive"`
	Arguments  settings `json:"arguments"`
	Policy     settings `json:"effective_policy_definition"`
}

// text returns a setting by its policy name. An argument overrides a policy.
func (q queue) text(name string) (string, bool) {
	if value, ok := q.Arguments["x-"+name].(string); ok {
		return value, true
	}
	value, ok := q.Policy[name].(string)
	return value, ok
}

// limit returns the stricter of an argument and a policy. Negative is unlimited.
func (q queue) limit(name string) (limit int64, set bool) {
	for _, value := range []any{q.Arguments["x-"+name], q.Policy[name]} {
		if n, ok := value.(float64); ok && (!set || n >= 0 && (limit < 0 || int64(n) < limit)) {
			limit, set = int64(n), true
		}
	}
	return limit, set
}

func (q queue) has(limit string) bool {
	_, set := q.limit(limit)
	return set
}

func (q queue) deliveryLimit() (limit int64, limited bool) {
	limit, set := q.limit("delivery-limit")
	if !set {
		limit = defaultDeliveryLimit
	}
	return limit, q.Type == "quorum" && limit >= 0
}

// dropsHead says whether a full queue makes room by evicting its oldest message.
func (q queue) dropsHead() bool {
	overflow, _ := q.text("overflow")
	return (q.has("max-length") || q.has("max-length-bytes")) && !strings.HasPrefix(overflow, "reject-publish")
}

// waits says whether the queue passes messages on after a time, as a delay queue does.
func (q queue) waits() bool {
	_, forwards := q.text("dead-letter-exchange")
	return forwards && q.has("message-ttl")
}

type exchange struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Arguments settings `json:"arguments"`
}

type binding struct {
	Source          string `json:"source"`
	Destination     string `json:"destination"`
	DestinationType string `json:"destination_type"`
	Key             string `json:"routing_key"`
}

// topology is a snapshot of a virtual host.
type topology struct {
	queues    map[string]queue
	exchanges map[string]exchange
	bindings  map[string][]binding // by source
}

func newTopology(queues []queue, exchanges []exchange, bindings []binding) *topology {
	t := &topology{queues: map[string]queue{}, exchanges: map[string]exchange{}, bindings: map[string][]binding{}}
	for _, q := range queues {
		t.queues[q.Name] = q
	}
	for _, e := range exchanges {
		t.exchanges[e.Name] = e
	}
	for _, b := range bindings {
		t.bindings[b.Source] = append(t.bindings[b.Source], b)
	}
	return t
}

// deadLetterTargets returns the sorted queues that a source's dead letters can
// reach, given the routing key that they had. Nil stands for any key.
func (t *topology) deadLetterTargets(source queue, key *string) []string {
	name, ok := source.text("dead-letter-exchange")
	if !ok {
		return nil
	}
	if fixed, ok := source.text("dead-letter-routing-key"); ok {
		key = &fixed
	}
	return slices.Compact(slices.Sorted(slices.Values(t.route(name, key, map[string]bool{}))))
}

// failureDelay is the longest that a queue's dead letters spend in the delay queues
// behind it. A retry loop counts once, since the consumer decides how often it turns.
func (t *topology) failureDelay(source queue, visited map[string]bool) (longest time.Duration) {
	visited[source.Name] = true
	for _, name := range t.deadLetterTargets(source, nil) {
		if next := t.queues[name]; !visited[name] && next.waits() {
			milliseconds, _ := next.limit("message-ttl")
			longest = max(longest, time.Duration(milliseconds)*time.Millisecond+t.failureDelay(next, visited))
		}
	}
	return longest
}

func (t *topology) route(name string, key *string, visited map[string]bool) (queues []string) {
	if visited[name] {
		return nil
	}
	visited[name] = true
	from := t.exchanges[name]
	if name == "" && key != nil {
		// The default exchange has a binding for every queue, so this saves a long search.
		if _, found := t.queues[*key]; found {
			return []string{*key}
		}
		return nil
	}
	for _, b := range t.bindings[name] {
		switch {
		case key != nil && !matches(from.Type, b.Key, *key):
		case b.DestinationType == "queue":
			queues = append(queues, b.Destination)
		default:
			queues = append(queues, t.route(b.Destination, key, visited)...)
		}
	}
	if alternate, ok := from.Arguments["alternate-exchange"].(string); ok && (key == nil || len(queues) == 0) {
		queues = append(queues, t.route(alternate, key, visited)...)
	}
	return queues
}

// matches takes any exchange that does not route by key to match.
func matches(exchangeType, bindingKey, key string) bool {
	switch exchangeType {
	case "direct":
		return bindingKey == key
	case "topic":
		return matchesTopic(bindingKey, key)
	}
	return true
}

func matchesTopic(pattern, key string) bool {
	var words []string
	if key != "" {
		words = strings.Split(key, ".")
	}
	if pattern == "" {
		return key == ""
	}
	// matched[i] says that the pattern so far matches the first i words.
	matched := make([]bool, len(words)+1)
	matched[0] = true
	for part := range strings.SplitSeq(pattern, ".") {
		next := make([]bool, len(matched))
		for i := range next {
			if part == "#" {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && matched[i-1] && (part == "*" || part == words[i-1])
			}
		}
		matched = next
	}
	return matched[len(words)]
}
