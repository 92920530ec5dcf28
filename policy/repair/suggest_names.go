package repair

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// renameAt finds the other half of a renamed field: the unknown field that has the value of
// a missing one, or the missing field that an unknown one was meant for.
func (s suggester) renameAt(path Path) (Fix, bool) {
	parent, last := path[:len(path)-1], path[len(path)-1]
	value, _ := get(s.payload, parent)
	fields, isObject := value.(map[string]any)
	if !isObject {
		return Fix{}, false
	}
	declared := s.expect(parent).Fields
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return slices.Contains(declared, name) })
	missing := slices.DeleteFunc(slices.Clone(declared), func(name string) bool { _, has := fields[name]; return has })
	from, to := "", ""
	if slices.Contains(unknown, last.Name) {
		from, to = last.Name, onlyMatch(missing, func(name string) int { return likeness(last.Name, name) })
	} else if slices.Contains(missing, last.Name) {
		from, to = onlyMatch(unknown, func(name string) int { return likeness(name, last.Name) }), last.Name
	}
	if to != "" && from == "" {
		// The names differ, but the schema refuses one field and lacks one. That is too little
		// proof for a number, whose unit can have changed with its name.
		refused, required := s.violatedIn(parent, unknown), s.violatedIn(parent, missing)
		if len(refused) == 1 && len(required) == 1 && isWords(fields[refused[0]]) {
			from = refused[0]
		}
	}
	if from == "" || to == "" {
		return Fix{}, false
	}
	spell := func(name string) string { return append(generalise(parent), Segment{Name: name}).String() }
	return Fix{depth: len(path), path: spell(from), to: spell(to)}, true
}

func isWords(value any) bool {
	text, _ := value.(string)
	return strings.Trim(text, "+-.0123456789 ") != ""
}

func (s suggester) violatedIn(parent Path, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		path := slices.Concat(parent, Path{{Name: name}})
		return !slices.ContainsFunc(s.violated, func(violated Path) bool { return slices.Equal(violated, path) })
	})
}

// onlyMatch returns the name with the highest score above zero, or "" if two share it.
func onlyMatch(names []string, score func(string) int) (best string) {
	highest := 0
	for _, name := range names {
		if points := score(name); points > highest {
			best, highest = name, points
		} else if points == highest {
			best = ""
		}
	}
	return best
}

var nameWord = regexp.MustCompile(`\p{Lu}+\p{Ll}*|[\p{Ll}\p{Lo}]+|\d+`)

// likeness scores how sure it is that a name was meant as the one in the schema. A name
// with another word is not alike: amount_cents is not amount.
func likeness(sent, declared string) int {
	a, b := nameWord.FindAllString(sent, -1), nameWord.FindAllString(declared, -1)
	joinedA, joinedB := strings.ToLower(strings.Join(a, "")), strings.ToLower(strings.Join(b, ""))
	switch {
	case joinedA == "" || joinedB == "":
		return 0
	case joinedA == joinedB:
		return 3
	case joinedA+"id" == joinedB || joinedA == joinedB+"id":
		return 2
	case slices.EqualFunc(a, b, isVariant):
		return 1
	}
	return 0
}

// isVariant says whether two words are the same but for case, a short form or a slip.
func isVariant(a, b string) bool {
	short, long := strings.ToLower(a), strings.ToLower(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	const shortestForm = 3
	if short == long || len(short) < shortestForm || short[0] != long[0] || short[0] <= '9' {
		return short == long
	}
	if len(short) == len(long) {
		return swapsTwo(short, long)
	}
	// qty is in quantity, and amounts has amount in it.
	for _, letter := range short {
		_, rest, found := strings.Cut(long, string(letter))
		if !found {
			return false
		}
		long = rest
	}
	return true
}

// swapsTwo says whether two words of one length differ by a swap of neighbouring letters.
func swapsTwo(a, b string) bool {
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
