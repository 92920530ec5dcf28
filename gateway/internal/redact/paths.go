package redact

import (
	"regexp"
	"slices"
	"strings"
)

const wildcard = "*"

// selector holds what remains of each path at some point in a payload, as folded
// names. An empty path hides everything from that point down.
type selector [][]string

var wordSeparators = strings.NewReplacer("_", "", "-", "")

// fold makes card_number, cardNumber and Card-Number one name. Hiding too much is
// better than a path that misses.
func fold(name string) string { return strings.ToLower(wordSeparators.Replace(name)) }

func (s selector) hidesAll() bool {
	return slices.ContainsFunc(s, func(path []string) bool { return len(path) == 0 })
}

// enter moves to a field, or to an item, which paths may also skip over. It says
// whether a path names the field.
func (s selector) enter(folded string, isItem bool) (next selector, named bool) {
	for _, path := range s {
		if len(path) == 0 {
			return selector{nil}, true
		}
		if path[0] == folded || path[0] == wildcard {
			next, named = append(next, path[1:]), named || path[0] == folded
		}
		if isItem && !isIndex(path[0]) {
			next = append(next, path)
		}
	}
	return next, named
}

// hides says whether a header or a property is hidden.
func (s selector) hides(name string) bool {
	if len(s) == 0 {
		return false
	}
	next, _ := s.enter(fold(name), false)
	return next.hidesAll()
}

// alias adds a copy of each path that starts with one name, starting with another.
func (s selector) alias(from, to string) selector {
	all := slices.Clone(s)
	for _, path := range s {
		if len(path) > 0 && path[0] == from {
			all = append(all, append([]string{to}, path[1:]...))
		}
	}
	return all
}

// explicit returns the paths that start with a name.
func (s selector) explicit() selector {
	return slices.DeleteFunc(slices.Clone(s), func(path []string) bool { return len(path) == 0 || path[0] == wildcard })
}

func isIndex(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// enterField is enter for a field of a JSON object. Paths start again in the fields
// where envelopes keep a body or headers. So they reach into an envelope that the
// route does not open, or that is too damaged to recognise.
func (r *Rules) enterField(s selector, folded string) (next selector, named bool) {
	next, named = s.enter(folded, false)
	switch folded {
	case "data", "detail", "message", "payload", "requestpayload", "body", "args", "kwargs", "before", "after":
		next = append(next, r.payload...)
	case "headers", "messageattributes":
		next = append(next, r.headers...)
	case "basicproperties":
		next = append(next, r.properties...)
	}
	return next, named
}

// follow walks a path. It returns the number of steps to a hidden field, or -1, and
// whether the path leads to or into anything hidden.
func (r *Rules) follow(s selector, path []string) (hiddenAfter int, touches bool) {
	for i, name := range path {
		if s.hidesAll() {
			return i, true
		}
		if isIndex(name) {
			s, _ = s.enter(name, true)
		} else {
			s, _ = r.enterField(s, fold(name))
		}
	}
	if s.hidesAll() {
		return len(path), true
	}
	return -1, len(s) > 0
}

// mention finds a hidden field in text that is not JSON, such as XML, a broken
// document or an object's toString.
type mention struct {
	// names must all be in the text.
	names []string
	// pattern matches the last name, and captures the value after it.
	pattern *regexp.Regexp
}

func appendMention(mentions []mention, path []string) []mention {
	names := slices.DeleteFunc(slices.Clone(path), func(name string) bool { return name == wildcard || name == "" || isIndex(name) })
	if len(names) == 0 {
		return mentions
	}
	var letters []string
	for _, letter := range names[len(names)-1] {
		letters = append(letters, regexp.QuoteMeta(string(letter)))
	}
	pattern := `(?i)(?:^|[^a-z0-9])` + strings.Join(letters, `[-_]?`) + `[\\"']*\s*(?:=>|[:=>])\s*[\\"']*([^\\"'<,;&(){}\[\]\n]*)`
	return append(mentions, mention{names: names, pattern: regexp.MustCompile(pattern)})
}

// mentioned returns what text gives as the value of a hidden field. A value can be empty.
func (r *Rules) mentioned(text string) (values []string) {
	if len(r.mentions) == 0 || !strings.ContainsAny(text, ":=>") {
		return nil
	}
	folded := fold(text)
	for _, m := range r.mentions {
		if slices.ContainsFunc(m.names, func(name string) bool { return !strings.Contains(folded, name) }) {
			continue
		}
		for _, match := range m.pattern.FindAllStringSubmatch(text, -1) {
			values = append(values, match[1])
		}
	}
	return values
}
