package causes

import (
	"net/http"
	"strconv"
	"strings"
)

// isCode says whether a word with digits is a status, an error code or the name of a
// constraint. Those tell causes apart, so they are not masked.
func isCode(l lead, word, after string) bool {
	const longestCode = 12
	if len(after) > 1 && strings.IndexByte(".:/,", after[0]) >= 0 && isDigit(after[1]) {
		return false // a part of a decimal, a time or an address
	}
	if strings.HasPrefix(word, "ORA-") && len(word) <= longestCode {
		return true
	}
	numeric := countDigits(word) == len(word)
	if numeric && len(word) == 3 && isHTTPStatus(l, word, after) {
		return true
	}
	if strings.Contains(l.gap, Masked) {
		return false
	}
	switch kind := cueOf(l.word); {
	case kind.has(cueConstraint):
		return !numeric
	case kind.has(cueCode), l.is("code") && cueOf(l.prior).has(cueCodeKind):
		return len(word) <= longestCode
	case kind.has(cueStatus):
		return numeric && len(word) <= 3 && l.gap != "/"
	case l.is("code"):
		return numeric && (l.prior == "" && len(word) <= 4 || l.prior == "with" && len(word) <= 3)
	case l.is("error"):
		return numeric && l.gap == " " && len(word) <= 5 && !startsWithWord(after)
	}
	return false
}

// statusFollowers come after a status. A count is followed by what it counts.
var statusFollowers = []string{" from ", " response", " status", " error", " Server Error", " Client Error"}

func isHTTPStatus(l lead, word, after string) bool {
	status, _ := strconv.Atoi(word)
	phrase := http.StatusText(status)
	switch {
	case l.is("http"):
		return l.gap != "/"
	case phrase == "" || status < http.StatusMultipleChoices:
		return false
	case strings.HasPrefix(strings.TrimLeft(after, " :-(\""), phrase):
		return true
	case status < http.StatusBadRequest || !l.adjoins():
		return false
	}
	isAnswer := cueOf(l.word).has(cueAnswer) || l.is("with") && cueOf(l.prior).has(cueAnswer)
	if isAnswer {
		return !startsWithWord(after) || startsWithAny(after, statusFollowers) ||
			startsWithAny(after, []string{" for ", " on ", " while ", " when ", " after "})
	}
	return (l.word == "" || l.is("got") || l.is("received")) && startsWithAny(after, statusFollowers)
}

func startsWithWord(text string) bool { return len(text) > 1 && text[0] == ' ' && isLetter(text[1]) }
