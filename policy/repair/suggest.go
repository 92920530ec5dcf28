package repair

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// Expectation is what a schema says about one place in a payload.
type Expectation struct {
	// Number says that a number is allowed there.
	Number bool
	// Enum has the texts that are allowed, if the schema lists them.
	Enum       []string
	Default    any
	HasDefault bool
	// Fields has the names that the schema gives to the fields of an object.
	Fields []string
}

// Fix is a step that mends one kind of violation. Two letters that are wrong in the same
// way give equal fixes.
type Fix struct {
	// depth orders renames, from the top of the payload down. It is zero for a set.
	depth    int
	path, to string
	// value is the short form. guarded also leaves alone a letter whose field is missing or of another type.
	value, guarded string
}

// Steps returns fixes as a repair, with the renames first, in both forms. A step of one form
// can take the place of the same step of the other.
func Steps(fixes []Fix) (short, guarded []*dlqv1.RepairStep) {
	rank := func(f Fix) int { return cmp.Or(f.depth, math.MaxInt) }
	for _, f := range slices.SortedStableFunc(slices.Values(fixes), func(a, b Fix) int { return cmp.Compare(rank(a), rank(b)) }) {
		short, guarded = append(short, f.step(f.value)), append(guarded, f.step(f.guarded))
	}
	return short, guarded
}

func (f Fix) step(value string) *dlqv1.RepairStep {
	if f.to != "" {
		return &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Rename{Rename: f.path}, To: f.to}
	}
	return &dlqv1.RepairStep{Action: &dlqv1.RepairStep_Set{Set: f.path}, Value: value}
}

// Suggest returns fixes for the violations of a payload. They are guesses, until the caller
// has seen that they make it valid. Give it the payload as viewers see it.
func Suggest(payload any, violations []*dlqv1.Violation, expect func(Path) Expectation) (fixes []Fix) {
	s := suggester{payload: payload, expect: expect}
	for _, violation := range violations {
		if path, ok := locate(payload, violation.GetPath()); ok {
			s.violated = append(s.violated, path)
		}
	}
	for _, path := range s.violated {
		if fix, ok := s.fixAt(path); ok && !slices.Contains(fixes, fix) {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

type suggester struct {
	payload  any
	expect   func(Path) Expectation
	violated []Path
}

var pointerUnescapes = strings.NewReplacer("~1", "/", "~0", "~")

// locate turns a JSON Pointer into a path. Only its last field may be missing.
func locate(payload any, pointer string) (path Path, ok bool) {
	for _, name := range strings.Split(pointer, "/")[1:] {
		parent, _ := get(payload, path)
		index, err := strconv.Atoi(name)
		if items, isList := parent.([]any); isList && err == nil && index >= 0 && index < len(items) {
			path = append(path, Segment{IsItem: true, Index: index})
		} else if _, isObject := parent.(map[string]any); isObject {
			path = append(path, Segment{Name: pointerUnescapes.Replace(name)})
		} else {
			return nil, false
		}
	}
	return path, len(path) > 0
}

// generalise puts [*] for each index.
func generalise(path Path) Path {
	path = slices.Clone(path)
	for i := range path {
		if path[i].IsItem {
			path[i] = everyItem
		}
	}
	return path
}

// reading spells a path as the value of its own step must read it.
func reading(path Path, optional bool) string {
	list, rest := path.split()
	if len(list) > 0 {
		return rest.spell(expr.Item, optional)
	}
	return rest.spell(payloadRoot, optional)
}

// optMap applies an expression about v to a field, if the letter has that field.
func optMap(path Path, expression string) string {
	read := reading(path, true)
	if _, rest := path.split(); len(rest) == 0 {
		read = "optional.of(" + read + ")"
	}
	return read + ".optMap(v, " + expression + ")"
}

func (s suggester) fixAt(path Path) (Fix, bool) {
	if fix, ok := s.renameAt(path); ok {
		return fix, true
	}
	value, found := get(s.payload, path)
	text, isText := value.(string)
	want := s.expect(path)
	_, isNumber := expr.ParseDecimal(text)
	switch {
	case !found && want.HasDefault:
		return defaultFix(generalise(path), want.Default), true
	case !isText:
	case isNumber && want.Number:
		return textFix(generalise(path), func(v string) string { return "decimal(" + v + ")" }), true
	case slices.ContainsFunc(want.Enum, func(word string) bool { return word != text && strings.EqualFold(word, text) }):
		return textFix(generalise(path), caseChange(want.Enum)), true
	}
	return Fix{}, false
}

func textFix(path Path, convert func(value string) string) Fix {
	return Fix{path: path.String(), value: convert(reading(path, false)), guarded: optMap(path, "type(v) == string ? "+convert("v")+" : v")}
}

// caseChange returns how to give a text the letter case that it has in an enum.
func caseChange(enum []string) func(value string) string {
	all := strings.Join(enum, "")
	switch all {
	case strings.ToUpper(all):
		return func(v string) string { return v + ".upperAscii()" }
	case strings.ToLower(all):
		return func(v string) string { return v + ".lowerAscii()" }
	}
	// Words that differ only in case give no way to choose, so they are left out.
	byLower := map[string]any{}
	for _, word := range enum {
		if !slices.ContainsFunc(enum, func(other string) bool { return other != word && strings.EqualFold(other, word) }) {
			byLower[strings.ToLower(word)] = word
		}
	}
	return func(v string) string { return fmt.Sprintf("%s[?%s.lowerAscii()].orValue(%s)", literal(byLower), v, v) }
}

func defaultFix(path Path, fallback any) Fix {
	parent, last := path[:len(path)-1], path[len(path)-1:]
	orDefault := ".orValue(" + literal(fallback) + ")"
	value := reading(path, true) + orDefault
	if _, rest := parent.split(); len(rest) > 0 {
		// A letter that lacks the object around the field must not get one.
		value = optMap(parent, last.spell("v", true)+orDefault)
	}
	return Fix{path: path.String(), value: value, guarded: value}
}

// literal spells a decoded JSON value in CEL.
func literal(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(value)
	case json.Number:
		if _, err := value.Int64(); err != nil {
			return fmt.Sprintf("decimal(%q)", string(value))
		}
	case []any:
		for _, item := range value {
			parts = append(parts, literal(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, literal(name)+": "+literal(value[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(value)
}
