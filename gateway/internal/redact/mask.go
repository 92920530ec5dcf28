package redact

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// commonWordList holds the ordinary words of error messages, type names and headers, and
// those of the gateway's own texts. It has no names of people or places, and no numbers.
//
//go:embed words.txt
var commonWordList string

var commonWords = sync.OnceValue(func() map[string]bool { return wordsOf([]string{commonWordList}) })

// countedWords come before a small number that is no part of a payload, as in "replay 12".
var countedWords = []string{"replay", "letter", "byte", "line", "column", "status", "http", "step"}

const longestCount = 7

var camelPart = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)

func isWordByte(c byte) bool { return c >= utf8.RuneSelf || isLetterOrDigit(c) }

// cutWord splits text into what comes before its first word, that word, and the rest.
func cutWord(text string) (gap, word, rest string) {
	start := 0
	for start < len(text) && !isWordByte(text[start]) {
		start++
	}
	end := start
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:start], text[start:end], text[end:]
}

func wordsOf(texts []string) map[string]bool {
	words := map[string]bool{}
	for _, text := range texts {
		for text != "" {
			var word string
			_, word, text = cutWord(text)
			words[strings.ToLower(word)] = true
		}
	}
	return words
}

// Mask is for text that could quote a hidden value that is not known. It keeps common
// words, the route's own names and punctuation, and hides all else.
func (r *Rules) Mask(text string) string {
	if !r.Active() {
		return text
	}
	var shown strings.Builder
	previous, afterHidden := "", false
	for text != "" {
		var gap, word string
		gap, word, text = cutWord(text)
		isCount := gap == " " && isIndex(word) && len(word) <= longestCount && slices.Contains(countedWords, strings.ToLower(previous))
		previous = word
		if word == "" || isCount || r.isKnown(word) {
			shown.WriteString(gap + word)
			afterHidden = false
			continue
		}
		// One mark stands for several words in a row, so as not to show how many there were.
		if !afterHidden || len(gap) != 1 || !strings.Contains(" -_.@+", gap) {
			shown.WriteString(gap + Hidden)
		}
		ending := r.knownEnding(word)
		shown.WriteString(ending)
		afterHidden = ending == ""
	}
	return shown.String()
}

func (r *Rules) isKnown(word string) bool {
	return r.isKnownWord(word) || r.knownEnding(word) == word
}

func (r *Rules) isKnownWord(word string) bool {
	return r.ownWords[strings.ToLower(word)] || r.shownWords[strings.ToLower(word)] || IsCommonWord(word)
}

// IsCommonWord says whether a word, in any letter case, is an ordinary one of error messages.
func IsCommonWord(word string) bool {
	word = strings.ToLower(word)
	if commonWords()[word] {
		return true
	}
	singular, isPlural := strings.CutSuffix(word, "s")
	return isPlural && len(singular) > 2 && commonWords()[singular]
}

// knownEnding returns the known words that end a name such as AcmeTimeoutException.
func (r *Rules) knownEnding(word string) string {
	const longestName, shortestEnding = 128, 5
	if len(word) > longestName {
		return ""
	}
	start := len(word)
	for _, part := range slices.Backward(camelPart.FindAllStringIndex(word, -1)) {
		name := word[part[0]:part[1]]
		if part[1] != start || len(name) < 2 || !r.isKnownWord(name) {
			break
		}
		start = part[0]
	}
	if start > 0 && len(word)-start < shortestEnding {
		return ""
	}
	return word[start:]
}
