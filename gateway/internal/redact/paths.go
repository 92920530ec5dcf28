// Package redact hides the values that a route names. It makes the only form of a
// letter that may be shown.
package redact

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/schemas"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
)

const (
	hidden   = "[redacted]"
	wildcard = "*"
)

// Rules is a route's `redact` list.
type Rules struct {
	payload selector
	// headers holds folded names, or the wildcard.
	headers []string
}

// selector holds what remains of each path at some point in a payload, as folded
// names. An empty path hides everything from that point down.
type selector [][]string

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]\s]+)|\[(\*|\d*)\]|\["([^"]+)"\]|\['([^']+)'\])`)

// Parse reads a route's `redact` list.
func Parse(entries []string) (Rules, error) {
	var r Rules
	for _, entry := range entries {
		root := entry[:strings.IndexAny(entry+".", ".[")]
		var path []string
		rest := entry[len(root):]
		for match := pathStep.FindStringSubmatch(rest); match != nil; match = pathStep.FindStringSubmatch(rest) {
			if match[0] != "[]" && match[0] != "[*]" { // a path passes through arrays anyway
				path = append(path, fold(strings.Join(match[1:], "")))
			}
			rest = rest[len(match[0]):]
		}
		switch {
		case rest != "" || root != "payload" && root != "headers",
			slices.ContainsFunc(path, func(name string) bool { return name != wildcard && strings.Contains(name, wildcard) }):
			return r, fmt.Errorf("%q is not a path such as payload.card.number, payload.*.email or headers.token", entry)
		case root == "payload":
			r.payload = append(r.payload, path)
		case len(path) == 0:
			r.headers = append(r.headers, wildcard)
		default:
			r.headers = append(r.headers, strings.Join(path, "."))
		}
	}
	return r, nil
}

var wordSeparators = strings.NewReplacer("_", "", "-", "")

// fold makes card_number, cardNumber and Card-Number one name: hiding too much is
// better than a path that misses.
func fold(name string) string { return strings.ToLower(wordSeparators.Replace(name)) }

// Active says whether anything is hidden.
func (r Rules) Active() bool { return len(r.payload)+len(r.headers) > 0 }

func (r Rules) hidesHeader(name string) bool {
	return len(r.headers) > 0 && (slices.Contains(r.headers, wildcard) || slices.Contains(r.headers, fold(name)))
}

func (s selector) hidesAll() bool {
	return slices.ContainsFunc(s, func(path []string) bool { return len(path) == 0 })
}

// enter moves to a field, or to an item, which paths may also skip over. It says
// whether a path spelt the way there out.
func (s selector) enter(name string, isItem bool) (next selector, named bool) {
	name = fold(name)
	for _, path := range s {
		if path[0] == name || path[0] == wildcard {
			next, named = append(next, path[1:]), named || path[0] == name
		}
		if isItem && !isIndex(path[0]) {
			next = append(next, path)
		}
	}
	return next, named
}

func isIndex(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// hide returns a copy of value without what s selects, and notes what it took out.
// Where a path leads into a string or a number by name, that is hidden too: a
// payload of the wrong shape is just what ends up as a dead letter.
func (s selector) hide(value any, named bool, secrets *scrubber) any {
	if len(s) == 0 {
		return value
	}
	if s.hidesAll() {
		secrets.addValue(value)
		return hidden
	}
	switch value := value.(type) {
	case map[string]any:
		shown := make(map[string]any, len(value))
		for name, field := range value {
			next, named := s.enter(name, false)
			shown[name] = next.hide(field, named, secrets)
		}
		return shown
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			next, _ := s.enter(strconv.Itoa(i), true)
			shown[i] = next.hide(item, named, secrets)
		}
		return shown
	case string, json.Number:
		if named {
			secrets.addValue(value)
			return hidden
		}
	}
	return value
}

// follow walks a path. It returns the number of steps to a hidden field, or -1, and
// whether the path leads to or into anything hidden.
func (s selector) follow(path []string) (hiddenAfter int, touches bool) {
	for i := 0; len(s) > 0; i++ {
		if s.hidesAll() {
			return i, true
		}
		if i == len(path) {
			return -1, true
		}
		s, _ = s.enter(path[i], isIndex(path[i]))
	}
	return -1, false
}

// reveals says whether a key's value can depend on something hidden.
func (r Rules) reveals(key *expr.Program) bool {
	return key != nil && slices.ContainsFunc(key.Reads(), func(path []string) bool {
		switch path[0] {
		case "payload":
			_, touches := r.payload.follow(path[1:])
			return touches
		case "headers":
			return len(r.headers) > 0 && (len(path) == 1 || r.hidesHeader(path[1]))
		}
		return len(r.payload) > 0 && (len(path) == 1 || path[1] == "text")
	})
}

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// violations cuts each path at the first hidden field, since the keys below it may be secret.
func (r Rules) violations(violations []*dlqv1.Violation, secrets *scrubber) []*dlqv1.Violation {
	if !r.Active() {
		return violations
	}
	var shown []*dlqv1.Violation
	for _, violation := range violations {
		path, message := violation.GetPath(), secrets.quotes(violation.GetMessage())
		steps := strings.Split(path, "/")
		names := make([]string, len(steps)-1)
		for i := range names {
			names[i] = pointerUnescapes.Replace(steps[i+1])
		}
		depth, _ := r.payload.follow(names)
		if depth >= 0 && (depth < len(names) || violation.GetMessage() != schemas.Required) {
			path, message = strings.Join(steps[:depth+1], "/"), "breaks the schema; the details are redacted"
		}
		shown = append(shown, &dlqv1.Violation{Path: path, Message: message})
	}
	return shown
}
