// Package quotes finds and replaces the places where a text quotes some values, in any letter case.
package quotes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Erased takes the place of a value.
const Erased = "[erased]"

// Set is some values to look for. The zero Set is empty.
type Set struct {
	// values says of each value whether it counts inside a longer word too.
	values map[string]bool
	// wholeWords and anywhere lead from each spelling to its value.
	wholeWords, anywhere map[string]string
	// lengths has the lengths of the spellings in wholeWords.
	lengths map[int]bool
	longest int
	bytes   int
}

// Add adds a value that counts only as whole words: "ann" is in "to ann.", and not in "planned".
func (s *Set) Add(value string) { s.add(fold(value), false) }

// AddAnywhere adds a value that also counts inside a longer word.
func (s *Set) AddAnywhere(value string) { s.add(fold(value), true) }

func (s *Set) add(value string, anywhere bool) {
	if was, known := s.values[value]; value == "" || known && (was || !anywhere) {
		return
	}
	if s.values == nil {
		s.values, s.wholeWords, s.anywhere, s.lengths = map[string]bool{}, map[string]string{}, map[string]string{}, map[int]bool{}
	}
	s.values[value] = anywhere
	for _, spelling := range spellings(value) {
		s.bytes += len(spelling)
		if anywhere {
			s.anywhere[spelling] = value
		} else {
			s.wholeWords[spelling], s.lengths[len(spelling)], s.longest = value, true, max(s.longest, len(spelling))
		}
	}
}

// Subset returns a new Set with the values that pass a test. The test sees them in lower case.
func (s *Set) Subset(keep func(value string) bool) *Set {
	subset := &Set{}
	for value, anywhere := range s.values {
		if keep(value) {
			subset.add(value, anywhere)
		}
	}
	return subset
}

// Join adds the values of another Set.
func (s *Set) Join(other *Set) {
	for value, anywhere := range other.values {
		s.add(value, anywhere)
	}
}

// Has says whether a value is in the Set.
func (s *Set) Has(value string) bool {
	_, found := s.values[fold(value)]
	return found
}

// Len is the number of values.
func (s *Set) Len() int { return len(s.values) }

// Bytes is about the memory that the Set takes.
func (s *Set) Bytes() int { return s.bytes + 100*len(s.values) }

// Remove takes a value out. It also takes out any value from AddAnywhere that is inside it.
func (s *Set) Remove(value string) {
	value = fold(value)
	delete(s.values, value)
	for spelling, inside := range s.anywhere {
		if strings.Contains(value, spelling) {
			delete(s.values, inside)
		}
	}
}

// Quote is a place in a text.
type Quote struct {
	// Value is in lower case.
	Value    string
	From, To int
}

// Find returns the places where a text quotes a value. They can overlap.
func (s *Set) Find(text string) (found []Quote) {
	if s.Len() == 0 {
		return nil
	}
	offset := 0
	// What an earlier erasure left stays as it is.
	for part := range strings.SplitSeq(fold(text), Erased) {
		s.findIn(part, func(value string, from, to int) {
			if _, stillThere := s.values[value]; stillThere {
				found = append(found, Quote{value, offset + from, offset + to})
			}
		})
		offset += len(part) + len(Erased)
	}
	return found
}

func (s *Set) findIn(text string, visit func(value string, from, to int)) {
	for spelling, value := range s.anywhere {
		for from := 0; strings.Contains(text[from:], spelling); from += len(spelling) {
			from += strings.Index(text[from:], spelling)
			visit(value, from, from+len(spelling))
		}
	}
	if len(s.wholeWords) == 0 {
		return
	}
	edges := wordEdges(text)
	for i, from := range edges {
		for _, to := range edges[i+1:] {
			if to-from > s.longest {
				break
			}
			if !s.lengths[to-from] {
				continue
			}
			if value, ok := s.wholeWords[text[from:to]]; ok {
				visit(value, from, to)
			}
		}
	}
}

// In says whether a text quotes a value.
func (s *Set) In(text string) bool { return len(s.Find(text)) > 0 }

// Replace puts Erased wherever a text quotes a value.
func (s *Set) Replace(text string) string {
	found := s.Find(text)
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b Quote) int { return a.From - b.From })
	var replaced strings.Builder
	done := 0
	for _, quote := range found {
		if quote.From >= done {
			replaced.WriteString(text[done:quote.From] + Erased)
		}
		done = max(done, quote.To)
	}
	return replaced.String() + text[done:]
}

// wordEdges returns every place in a text that is not inside a word.
func wordEdges(text string) (edges []int) {
	inWord := false
	for i, r := range text {
		// Scripts from U+2E80 on mostly put no spaces between words.
		isWord := r < 0x2e80 && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !inWord || !isWord {
			edges = append(edges, i)
		}
		inWord = isWord
	}
	return append(edges, len(text))
}

// fold makes a text lower case, and keeps every character at its place.
func fold(text string) string {
	folded := []byte(text)
	for i, r := range text {
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
			utf8.EncodeRune(folded[i:], lower)
		}
	}
	return string(folded)
}

// spellings returns a value as it is, in a URL, inside a JSON or CEL string, and inside a filter that is shown as JSON.
func spellings(value string) []string {
	inURL := url.QueryEscape(value)
	if inURL == value {
		return []string{value}
	}
	all := map[string]bool{value: true, fold(inURL): true, fold(strings.ReplaceAll(inURL, "+", "%20")): true}
	// The escape of a capital letter is not that of the small one.
	for _, inString := range []string{escaped(value), ascii(escaped(value)), fold(ascii(escaped(strings.ToUpper(value))))} {
		all[inString], all[escaped(inString)] = true, true
	}
	return slices.Collect(maps.Keys(all))
}

func escaped(text string) string {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // Any string can be encoded.
	return string(quoted.Bytes()[1 : quoted.Len()-len("\"\n")])
}

func ascii(text string) string {
	var spelled strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit > '~' {
			fmt.Fprintf(&spelled, `\u%04x`, unit)
		} else {
			spelled.WriteByte(byte(unit))
		}
	}
	return spelled.String()
}
