package explain

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dlq-gateway/dlq/policy/expr"
)

// operator is a way to test a value. Of two conditions that select the same messages, the
// one with the earlier operator is the plainer, and is shown.
type operator int

const (
	present operator = iota
	absent
	ofKind
	equals
	above
	below
	longer
	shorter
)

func (o operator) isRange() bool { return o >= above }

// isLowerBound is for ranges.
func (o operator) isLowerBound() bool { return o == above || o == longer }

// condition is one test of one field.
type condition struct {
	path     path
	operator operator
	// kind is the kind to test for, or that of the values whose length is tested.
	kind     kind
	constant any
	// A range holds for values beyond limit and, if inclusive is set, at it.
	limit     float64
	inclusive bool
}

func (c condition) comparison() string {
	sign := "<"
	if c.operator.isLowerBound() {
		sign = ">"
	}
	if c.inclusive {
		sign += "="
	}
	return sign + " " + spell(c.limit)
}

func (c condition) where() string {
	if c.operator == present || c.operator == absent {
		return c.path[:len(c.path)-1].expression(c.presence)
	}
	return c.path.expression(func(value string) string {
		switch {
		case c.operator == ofKind && c.kind == kindNull:
			return value + " == null"
		case c.operator == ofKind:
			return "type(" + value + ") " + kindNames[c.kind].test
		case c.operator == equals:
			return value + " == " + spell(c.constant)
		case c.operator == above || c.operator == below:
			return value + " " + c.comparison()
		}
		return "size(" + value + ") " + c.comparison()
	})
}

func (c condition) presence(parent string) string {
	last := c.path[len(c.path)-1]
	switch {
	case last.isIdentifier() && c.operator == present:
		return "has(" + parent + last.String() + ")"
	case last.isIdentifier():
		return "!has(" + parent + last.String() + ")"
	case c.operator == present:
		return strconv.Quote(last.name) + " in " + parent
	}
	return "!(" + strconv.Quote(last.name) + " in " + parent + ")"
}

// words follows a count of letters, as in "57% have payload.discount".
func (c condition) words() string {
	switch c.operator {
	case present:
		return "have " + c.path.String()
	case absent:
		return "lack " + c.path.String()
	case ofKind:
		if c.kind == kindNull {
			return c.path.String() + " is null"
		}
		return c.path.String() + " is " + kindNames[c.kind].words
	case equals:
		return c.path.String() + " is " + spell(c.constant)
	}
	bound := map[[2]bool]string{
		{true, false}: "over", {true, true}: "at least", {false, false}: "under", {false, true}: "at most",
	}[[2]bool{c.operator.isLowerBound(), c.inclusive}] + " " + spell(c.limit)
	switch {
	case c.operator == above || c.operator == below:
		return c.path.String() + " is " + bound
	case c.operator == shorter && (c.inclusive && c.limit == 0 || !c.inclusive && c.limit == 1):
		return c.path.String() + " is empty"
	case c.kind == kindList:
		return fmt.Sprintf("%s has a length of %s", c.path, bound)
	}
	return fmt.Sprintf("%s is %s characters long", c.path, bound)
}

// Answer says whether a message is in a segment. That of two conditions is the smaller.
type Answer int

// The answers.
const (
	No Answer = iota
	// AskCEL says that only the segment's expression can tell. It covers the corners of
	// the language, such as its cost limit and its comparison of very large numbers.
	AskCEL
	Yes
)

func answerOf(holds bool) Answer {
	if holds {
		return Yes
	}
	return No
}

func (c condition) test(in *expr.Input) Answer {
	root, ok := rootOf(in, c.path[0].name)
	if !ok {
		return No
	}
	return c.follow(root, c.path[1:])
}

// rootOf returns the value of a variable, unless it cannot be read.
func rootOf(in *expr.Input, name string) (value any, ok bool) {
	if name != payloadRoot {
		value = in.LookUp([]string{name})
		fields, _ := value.(map[string]any)
		return value, fields != nil || name != envelopeRoot
	}
	if in.Payload == nil {
		return nil, false
	}
	value, err := in.Payload.Value()
	return value, err == nil
}

func (c condition) follow(value any, rest path) Answer {
	if len(rest) == 0 {
		return c.testValue(value)
	}
	fields, isObject := value.(map[string]any)
	if rest[0].anyItem {
		items, _ := value.([]any)
		for _, item := range items {
			if c.follow(item, rest[1:]) != No {
				return AskCEL
			}
		}
		// CEL searches the names of an object as if they were items.
		return min(answerOf(isObject), AskCEL)
	}
	field, found := fields[rest[0].name]
	switch testsPresence := c.operator == present || c.operator == absent; {
	case testsPresence && !isObject:
		return AskCEL
	case testsPresence && len(rest) == 1:
		return answerOf(found == (c.operator == present))
	case !found:
		return No
	}
	return c.follow(field, rest[1:])
}

func (c condition) testValue(value any) Answer {
	switch c.operator {
	case ofKind:
		actual := kindOf(value)
		return answerOf(actual == c.kind || actual == kindDecimal && c.kind == kindNumber)
	case longer, shorter:
		size, ok := sizeOf(value)
		return answerOf(ok && c.admits(float64(size)))
	}
	number, isNumber := numberOf(value)
	switch {
	case isNumber && !isExact(number):
		return AskCEL
	case c.operator == equals:
		return answerOf(constantOf(value) == c.constant)
	}
	return answerOf(isNumber && c.admits(number))
}

// admits is for ranges.
func (c condition) admits(number float64) bool {
	if number == c.limit {
		return c.inclusive
	}
	return number > c.limit == c.operator.isLowerBound()
}

// Segment is the messages that meet a few conditions.
type Segment struct {
	conditions []condition
	// BaselineShare is the share of the healthy sample that is in it.
	BaselineShare float64
}

// Where returns the segment as a CEL expression.
func (s Segment) Where() string { return s.join(condition.where, " && ") }

// Summary returns the segment in words.
func (s Segment) Summary() string { return s.join(condition.words, " and ") }

func (s Segment) join(spell func(condition) string, separator string) string {
	parts := make([]string, len(s.conditions))
	for i, c := range s.conditions {
		parts[i] = spell(c)
	}
	return strings.Join(parts, separator)
}

// PayloadFields returns the top-level fields that the segment tests. ok is false if it tests
// the payload as a whole.
func (s Segment) PayloadFields() (names []string, ok bool) {
	for _, c := range s.conditions {
		if c.path[0].name != payloadRoot {
			continue
		}
		if len(c.path) == 1 || c.path[1].anyItem {
			return nil, false
		}
		names = append(names, c.path[1].name)
	}
	return names, true
}

// Test gives the answer that Where would, many times faster.
func (s Segment) Test(in *expr.Input) Answer {
	answer := Yes
	for _, c := range s.conditions {
		answer = min(answer, c.test(in))
		if answer == No {
			break
		}
	}
	return answer
}
