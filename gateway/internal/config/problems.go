package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dlq-gateway/dlq/internal/words"
)

// String returns "file:line", or the file alone if the line is not known.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

type problem struct {
	at   Position
	text string
}

// problems collects every mistake of a configuration, so that one run shows all.
type problems struct {
	found []problem
}

func (p *problems) add(at Position, format string, args ...any) {
	p.found = append(p.found, problem{at, fmt.Sprintf(format, args...)})
}

// err lists the problems by file and line. A mistake in a policy appears once,
// however many routes use the policy.
func (p *problems) err() error {
	slices.SortFunc(p.found, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.at.File, b.at.File), cmp.Compare(a.at.Line, b.at.Line), cmp.Compare(a.text, b.text))
	})
	var all []error
	for _, found := range slices.Compact(p.found) {
		all = append(all, fmt.Errorf("%s: %s", found.at, found.text))
	}
	return errors.Join(all...)
}

// longestList is the most choices that an error spells out.
const longestList = 24

// suggest ends a sentence with the choice nearest to a word or, if none is near,
// with all of them.
func suggest(word string, choices []string) string {
	choices = slices.Sorted(slices.Values(choices))
	switch nearest := words.Nearest(word, choices); {
	case nearest != "":
		return fmt.Sprintf("; did you mean %q?", nearest)
	case len(choices) == 0 || len(choices) > longestList:
		return ""
	}
	return "; expected one of: " + strings.Join(choices, ", ")
}
