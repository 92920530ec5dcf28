// Package repair applies the steps of a replay's repair to one message, and suggests steps
// from a payload's violations. It works on decoded values and does no I/O. The caller
// writes its edits in the payload's own format.
package repair

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// MaxSteps is how many steps a repair can have.
const MaxSteps = 64

// Kind is what a step or an edit does.
type Kind int

// The kinds of change.
const (
	Set Kind = iota
	Rename
	Remove
)

// Repair is a compiled list of steps. It is safe for concurrent use.
type Repair struct{ steps []step }

type step struct {
	kind Kind
	// label names the step in an error. It does not quote the value.
	label  string
	at, to target
	value  *expr.Value
}

// Mistake is what is wrong with one field of a repair.
type Mistake struct {
	// Field is a JSON path, such as repair[1].value.
	Field string
	Err   error
}

func (m *Mistake) Error() string { return m.Field + ": " + m.Err.Error() }

// Compile checks the steps. With none it returns nil. Its error is a *Mistake.
func Compile(steps []*dlqv1.RepairStep) (*Repair, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	if len(steps) > MaxSteps {
		return nil, &Mistake{"repair", fmt.Errorf("has more than %d steps", MaxSteps)}
	}
	r := &Repair{}
	for i, given := range steps {
		s, field, err := compileStep(given)
		if err != nil {
			return nil, &Mistake{fmt.Sprintf("repair[%d].%s", i, field), err}
		}
		r.steps = append(r.steps, s)
	}
	return r, nil
}

// compileStep names the field that an error is about.
func compileStep(given *dlqv1.RepairStep) (s step, field string, err error) {
	switch given.GetAction().(type) {
	case *dlqv1.RepairStep_Rename:
		s.kind, field = Rename, "rename"
	case *dlqv1.RepairStep_Remove:
		s.kind, field = Remove, "remove"
	default:
		s.kind, field = Set, "set"
	}
	path := given.GetRename() + given.GetRemove() + given.GetSet()
	s.label = field + " " + strings.TrimSpace(path)
	s.at, err = parseTarget(path)
	switch {
	case err != nil:
		return s, field, err
	case s.kind != Set && given.GetValue() != "":
		return s, "value", errors.New("goes only with set")
	case s.kind != Rename && given.GetTo() != "":
		return s, "to", errors.New("goes only with rename")
	case s.kind != Set && s.at.header == "" && len(s.at.path) == 0:
		return s, field, errors.New("must name a field of the payload, not all of it")
	case s.kind == Set:
		s.value, err = compileValue(given.GetValue(), s.at.path)
		return s, "value", err
	case s.kind == Rename:
		s.to, err = parseTarget(given.GetTo())
		if err == nil {
			err = checkRename(s.at, s.to)
		}
	}
	return s, "to", err
}

func checkRename(from, to target) error {
	fromList, _ := from.path.split()
	toList, _ := to.path.split()
	switch {
	case (from.header == "") != (to.header == ""):
		return errors.New("cannot move a value between the payload and the headers; use set, then remove")
	case from.header != to.header:
		return nil
	case from.path.hasPrefix(to.path):
		return errors.New("is the same place, or holds it; use set")
	case !slices.Equal(fromList, toList):
		return errors.New("must be the same up to the last [*], since a field is renamed within its item")
	case from.path[len(from.path)-1].IsItem || to.path[len(to.path)-1].IsItem:
		return errors.New("cannot move an item of a list; use set, then remove")
	}
	return nil
}

// celText matches a string of CEL, whose inside must be left alone.
const celText = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

func compileValue(source string, at Path) (*expr.Value, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New(`is missing; give an expression, such as "'EUR'" or "decimal(payload.amount)"`)
	}
	list, _ := at.split()
	if len(list) > 0 {
		// People repeat the path of the step, as in decimal(payload.items[*].price).
		source = regexp.MustCompile(regexp.QuoteMeta(list.String())+"|"+celText).ReplaceAllStringFunc(source, func(found string) string {
			if found == list.String() {
				return expr.Item
			}
			return found
		})
	}
	value, err := expr.CompileValue(source)
	switch {
	case err != nil && identifier.MatchString(source):
		return nil, fmt.Errorf("%w; text needs quotes, as in '%s'", err, source)
	case err == nil && len(list) == 0 && value.Uses(expr.Item):
		return nil, errors.New("has no item to use, because the path has no [*]")
	}
	return value, err
}

// Describe spells out steps for a person, as for the audit log.
func Describe(steps []*dlqv1.RepairStep) string {
	texts := make([]string, len(steps))
	for i, s := range steps {
		switch {
		case s.GetRename() != "":
			texts[i] = "rename " + s.GetRename() + " to " + s.GetTo()
		case s.GetRemove() != "":
			texts[i] = "remove " + s.GetRemove()
		default:
			texts[i] = "set " + s.GetSet() + " = " + s.GetValue()
		}
	}
	return strings.Join(texts, "; ")
}
