package redact

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// A secret shorter than this is hidden only as a whole word, or a CVV of 123 would
// take a bite out of every longer number.
const minEmbeddedSecret = 6

var word = regexp.MustCompile(`[\pL\pN]+`)

// scrubber takes one message's hidden values out of text that may quote them. A nil
// scrubber has none. Nothing may be added after its first use.
type scrubber struct {
	phrases, words map[string]bool
	// undecodable is a body in which the secrets cannot be told from the rest.
	undecodable string
	replacer    *strings.Replacer
}

func (s *scrubber) addValue(value any) {
	switch value := value.(type) {
	case string:
		s.add(value)
	case json.Number:
		s.add(string(value))
	case []any:
		for _, item := range value {
			s.addValue(item)
		}
	case map[string]any:
		for _, field := range value {
			s.addValue(field)
		}
	}
}

func (s *scrubber) add(secret string) {
	if s.phrases == nil {
		s.phrases, s.words = map[string]bool{}, map[string]bool{}
	}
	secret = strings.TrimSpace(secret)
	if len(secret) < minEmbeddedSecret && word.FindString(secret) == secret {
		s.words[secret] = true
		return
	}
	if !word.MatchString(secret) {
		return
	}
	asGo, asASCII := strconv.Quote(secret), strconv.QuoteToASCII(secret)
	asJSON, _ := json.Marshal(secret)
	s.phrases[secret] = true
	for _, quoted := range []string{asGo, asASCII, string(asJSON)} {
		s.phrases[quoted[1:len(quoted)-1]] = true
	}
	// An error may quote only the token of "Bearer token".
	for part := range strings.FieldsSeq(secret) {
		if len(part) >= 2*minEmbeddedSecret {
			s.phrases[part] = true
		}
	}
}

// quotes hides the known secrets in text.
func (s *scrubber) quotes(text string) string {
	if s == nil || text == "" || s.phrases == nil {
		return text
	}
	if s.replacer == nil {
		pairs := []string{hidden, hidden}
		longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) }
		for _, phrase := range slices.SortedFunc(maps.Keys(s.phrases), longestFirst) {
			pairs = append(pairs, phrase, hidden)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return hideWords(s.replacer.Replace(text), s.words)
}

func hideWords(text string, words map[string]bool) string {
	if len(words) == 0 {
		return text
	}
	return word.ReplaceAllStringFunc(text, func(found string) string {
		if words[found] && found != strings.Trim(hidden, "[]") {
			return hidden
		}
		return found
	})
}

// prose is quotes for text that a consumer wrote. Where the body is undecodable,
// it hides every word that the body has too.
func (s *scrubber) prose(text string) string {
	text = s.quotes(text)
	if s == nil || s.undecodable == "" {
		return text
	}
	// The search for each word is bounded; the words past the bound count as found.
	budget := 256 << 20
	quoted := map[string]bool{}
	for _, candidate := range word.FindAllString(text, -1) {
		if _, seen := quoted[candidate]; !seen && len(candidate) >= 3 {
			budget -= len(s.undecodable)
			quoted[candidate] = budget < 0 || strings.Contains(s.undecodable, candidate)
		}
	}
	return hideWords(text, quoted)
}

func (s *scrubber) failure(e *dlqv1.Error) *dlqv1.Error {
	if s == nil || e == nil {
		return e
	}
	return &dlqv1.Error{Type: s.quotes(e.GetType()), Message: s.prose(e.GetMessage()), Stack: s.prose(e.GetStack())}
}
