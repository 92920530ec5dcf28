package causes

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// look is what a part of a pattern appears to be.
type look int

const (
	// prose is words of the error itself, or the name of a field. It never merges.
	prose look = iota
	// hole is already masked.
	hole
	// value is surely not a part of the error's own wording.
	value
	// title is common words in capitals. It can be a name or another error, so it
	// joins a merge and does not count towards one.
	title
	// doubtful can be a value or a name from a program.
	doubtful
	// code is a status or an error code.
	code
)

// slot is a part of a pattern that may be what varies.
type slot struct {
	Span
	look look
	// single says that it is one term or one quotation.
	single bool
	// edges are its first and last words. A slot whose edge seldom changes is too wide.
	edges []string
}

// longestSlot is in words. A name in capitals counts as one, and so does a quotation.
const longestSlot = 3

var (
	wordPattern = regexp.MustCompile(`<\*>|[\pL\pN\pM_]+(?:['’-][\pL\pN\pM_]+)*`)
	namePart    = regexp.MustCompile(`\p{Lu}+\p{Ll}*|\p{Ll}+`)
	// particles can stand inside a name in capitals.
	particles = strings.Fields("de del della di da do dos du la le van von der den ter bin al el y & of")
)

// reading is one pattern, split into terms. A term is a word, or a name in capitals.
type reading struct {
	text     string
	isCommon func(string) bool
	terms    []Span
	// english says that it has common words. Without any, its other words prove nothing.
	english bool
}

func read(pattern string, isCommon func(string) bool) reading {
	r := reading{text: pattern, isCommon: isCommon}
	for _, at := range wordPattern.FindAllStringIndex(pattern, -1) {
		word := Span{at[0], at[1]}
		r.english = r.english || isCommon(r.of(word))
		if first := r.nameStart(word); first >= 0 {
			word.Start, r.terms = r.terms[first].Start, r.terms[:first]
		}
		r.terms = append(r.terms, word)
	}
	return r
}

// nameStart returns the term that begins the name which a word continues, or -1.
func (r reading) nameStart(word Span) int {
	if !isCapitalized(r.of(word)) {
		return -1
	}
	for i, next := len(r.terms)-1, word.Start; i >= 0; i-- {
		term := r.terms[i]
		gap := r.text[term.End:next]
		afterInitial := gap == ". " && (term.End-term.Start == 1 || r.text[term.End-2] == ' ')
		switch {
		case gap != " " && gap != " & " && !afterInitial:
			return -1
		case isCapitalized(r.of(term)):
			return i
		case !slices.Contains(particles, r.of(term)):
			return -1
		}
		next = term.Start
	}
	return -1
}

func (r reading) startsSentence(term Span) bool {
	before := strings.TrimRight(r.text[:term.Start], " ")
	return term.End < len(r.text) && (before == "" || strings.IndexByte(`.:"`, before[len(before)-1]) >= 0)
}

// plainSlots returns the slots of a run of terms. A sentence starts with a capital anyway,
// so "Customer Ann Lee" is offered with its first word and without it.
func (r reading) plainSlots(span Span, oneTerm bool) []slot {
	text := r.of(span)
	first, rest, spaced := strings.Cut(text, " ")
	all := slot{Span: span, look: r.plainLook(span, oneTerm), single: oneTerm, edges: []string{text}}
	switch {
	case !oneTerm:
		all.edges = []string{first, text[strings.LastIndexByte(text, ' ')+1:]}
	case spaced && r.startsSentence(span):
		name := Span{span.End - len(rest), span.End}
		tail := slot{Span: name, look: r.plainLook(name, true), single: true, edges: []string{rest}}
		all.edges = []string{first}
		if r.common(first) && all.look == value {
			all.look = title
		}
		return []slot{all, tail}
	}
	return []slot{all}
}

func (r reading) of(span Span) string { return r.text[span.Start:span.End] }

func isCapitalized(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// common also takes a word for common if it has the ending of an English verb or abstract noun.
func (r reading) common(word string) bool {
	if len(word) == 1 {
		return word == "a"
	}
	if r.isCommon(word) {
		return true
	}
	return len(word) > 6 && !isCapitalized(word) &&
		slices.ContainsFunc([]string{"ed", "ing", "able", "tion"}, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// allCommon says whether each part of a name such as customerId or order_total is a common word.
func (r reading) allCommon(name string) bool {
	return !slices.ContainsFunc(namePart.FindAllString(name, -1), func(part string) bool { return !r.isCommon(part) })
}

// slots returns each quotation and each short run of terms that could be what varies.
func (r reading) slots() (slots []slot) {
	for at := 0; at < len(r.text); at++ {
		if !isQuote(r.text[at]) || at > 0 && isWordByte(r.text[at-1]) {
			continue
		}
		if end := closingQuote(r.text[at:]); end > 0 {
			span := Span{at, at + end + 1}
			slots = append(slots, slot{span, r.quotedLook(span), true, []string{r.of(span)}})
			at += end
		}
	}
	quotations := slices.Clone(slots)
	for first := range r.terms {
		for last := first; last < min(first+longestSlot, len(r.terms)); last++ {
			span := Span{r.terms[first].Start, r.terms[last].End}
			if strings.ContainsAny(r.of(span), "\"`()[]{}:;=") || slices.ContainsFunc(quotations, func(q slot) bool { return r.belongsTo(span, q) }) {
				break
			}
			slots = append(slots, r.plainSlots(span, first == last)...)
		}
	}
	return slices.DeleteFunc(slots, func(s slot) bool { return s.look == prose })
}

// belongsTo says whether a span may vary only as a part of a quotation. A span inside a
// quoted sentence can vary by itself.
func (r reading) belongsTo(span Span, quotation slot) bool {
	if span.End <= quotation.Start || quotation.End <= span.Start {
		return false
	}
	isInside := quotation.Start < span.Start && span.End < quotation.End
	return !isInside || quotation.look == value || strings.Count(r.of(quotation.Span), " ") < 2
}

func (r reading) quotedLook(span Span) look {
	content := r.text[span.Start+1 : span.End-1]
	l, words := leadOf(r.text[:span.Start]), wordPattern.FindAllString(content, -1)
	named := isName(l, r.text[span.End:]) || r.of(span) == r.text || strings.HasPrefix(r.text[span.End:], ":") && strings.Contains(r.text[:span.Start], "{")
	spaced := strings.Contains(content, " ")
	switch {
	case content == Masked:
		return hole
	case cueOf(l.word).has(cueConstraint) && l.adjoins():
		return prose
	case named && r.allCommon(content):
		return prose
	case named && (!spaced || strings.Contains(content, "(")):
		return doubtful
	case countDigits(content) > 0:
		return code
	case !spaced && (isIdentifier(content) || cueOf(l.word).has(cueCause) && r.allCommon(content)):
		return doubtful
	case spaced && r.wordsLook(words) != value:
		return doubtful
	}
	return value
}

func (r reading) plainLook(span Span, oneTerm bool) look {
	text, before, after := r.of(span), r.text[:span.Start], r.text[span.End:]
	l := leadOf(before)
	spaced := strings.Contains(text, " ")
	// A part of a dotted name or of a pointer, as in Order.amount or /items/price.
	joined := len(before) > 1 && strings.IndexByte("./$", before[len(before)-1]) >= 0 ||
		len(after) > 1 && (after[0] == '.' || after[0] == '/') && after[1] != ' '
	switch {
	case text == Masked:
		return hole
	case strings.Contains(before, "No enum constant ") && strings.HasSuffix(before, ".") && after == "":
		return value // Java
	case cueOf(l.word).has(cueConstraint), strings.Contains(strings.ToLower(before), "constraint failed"):
		return prose
	case countDigits(text) > 0:
		return code
	case joined || !spaced && (isIdentifier(text) || isName(l, after)):
		if r.allCommon(text) {
			return prose
		}
		return doubtful
	}
	words := wordPattern.FindAllString(text, -1)
	if slices.ContainsFunc(words, isIdentifier) && !oneTerm {
		return prose
	}
	found := r.wordsLook(words)
	if found == value && (!r.english || text == r.text) {
		return doubtful
	}
	return found
}

// wordsLook takes words for a value if most are not common, or if they are a name in capitals.
func (r reading) wordsLook(words []string) look {
	var rare, common, commonInCapitals int
	for i, word := range words {
		switch {
		case word == Masked, i > 0 && i < len(words)-1 && slices.Contains(particles, word):
		case !r.common(word):
			rare++
		case isCapitalized(word):
			commonInCapitals++
		default:
			common++
		}
	}
	switch {
	case rare > common:
		return value
	case common == 0 && commonInCapitals > 0:
		return title
	}
	return prose
}

// identifier matches snake_case, camelCase, dotted.names and system errors such as ECONNRESET.
var identifier = regexp.MustCompile(`^(?:\w+[_.]\w[\w.]*|[a-z]+[A-Z]\w*|(?:[A-Z][a-z]{2,}){2,}\w*|E[A-Z]{4,})$`)

func isIdentifier(word string) bool { return identifier.MatchString(word) }
