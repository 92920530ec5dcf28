// Package redact makes the only form of a letter that may be shown. It hides the values
// that a route names, and every copy of them. Where it cannot know those values, it
// masks whatever could quote them. It does no I/O.
package redact

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/policy/expr"
)

// Hidden stands in the place of what may not be shown.
const Hidden = "[redacted]"

// Rules is a route's `redact` list. The zero value hides nothing. It is safe for
// concurrent use.
type Rules struct {
	// The paths of headers and properties have one step.
	payload, envelope, headers, properties selector
	mentions                               []mention
	// ownWords are words of the route's configuration, which masking keeps.
	ownWords map[string]bool
	// shownWords are those of one message as it is shown. Masking keeps them too.
	shownWords map[string]bool
}

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]\s]+)|\[(\*|\d*)\]|\["([^"]+)"\]|\['([^']+)'\])`)

// Parse reads a route's `redact` list. names are texts from the route's configuration,
// such as its source, that are known not to be secret.
func Parse(entries, names []string) (*Rules, error) {
	r := &Rules{ownWords: wordsOf(slices.Concat(entries, names))}
	roots := map[string]*selector{"payload": &r.payload, "envelope": &r.envelope, "headers": &r.headers, "properties": &r.properties}
	for _, entry := range entries {
		root := entry[:strings.IndexAny(entry+".", ".[")]
		path, ok := parsePath(entry[len(root):])
		if !ok || roots[root] == nil {
			return nil, fmt.Errorf("%q is not a path such as payload.card.number, payload.*.email or headers.token", entry)
		}
		switch {
		case root == "payload":
			r.mentions = appendMention(r.mentions, path)
		case len(path) == 0:
			path = []string{wildcard}
		case root != "envelope":
			path = []string{strings.Join(path, ".")}
		}
		*roots[root] = append(*roots[root], path)
	}
	return r, nil
}

func parsePath(text string) (path []string, ok bool) {
	for text != "" {
		match := pathStep.FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		text = text[len(match[0]):]
		name := fold(strings.Join(match[1:], ""))
		if name != wildcard && strings.Contains(name, wildcard) {
			return nil, false
		}
		if match[0] != "[]" && match[0] != "[*]" { // a path passes through arrays anyway
			path = append(path, name)
		}
	}
	return path, true
}

// Active says whether anything is hidden.
func (r *Rules) Active() bool { return r.hidesBody() || len(r.headers)+len(r.properties) > 0 }

// hidesBody says whether a path names something in the body.
func (r *Rules) hidesBody() bool { return len(r.payload)+len(r.envelope) > 0 }

// reveals says whether a key's value can depend on something hidden.
func (r *Rules) reveals(key *expr.Program) bool {
	return key != nil && slices.ContainsFunc(key.Reads(), func(path []string) bool {
		var touches bool
		switch path[0] {
		case "payload":
			_, touches = r.follow(r.payload, path[1:])
		case "envelope":
			_, touches = r.follow(slices.Concat(r.payload, r.envelope), path[1:])
		case "headers":
			_, touches = r.follow(r.headers, path[1:])
		case "properties":
			_, touches = r.follow(r.properties, path[1:])
		default:
			touches = r.hidesBody() && (len(path) == 1 || path[1] == "text")
		}
		return touches
	})
}
