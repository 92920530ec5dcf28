package repair

import (
	"errors"
	"slices"
	"strings"
)

// What a repair shows must not depend on a hidden value, or a person could test a guess with it.
// So it is made from what a viewer saw and what was typed, and never by searching the result.

var errHiddenName = errors.New("the path could name a field whose name is redacted")

// ShownPayload returns the repaired payload, with what a viewer saw in the place of each hidden value.
// It is for a result with edits. Values that the steps wrote are as they were written.
func (r Result) ShownPayload() any { return shownForm(r.variables[payloadRoot]) }

// ShownHeader returns what a viewer saw of the hidden value that a header now has, if it has one.
func (r Result) ShownHeader(name string) (shown any, isHidden bool) {
	headers, _ := r.variables[headersRoot].(map[string]any)
	return shownForm(headers[name]), holdsSecret(headers[name])
}

func shownForm(value any) any {
	switch value := value.(type) {
	case *secret:
		return value.shown
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			if !hasHiddenName(field) || isStandIn(field) {
				fields[name] = shownForm(field)
			}
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = shownForm(item)
		}
		return items
	}
	return plain(value)
}

func isStandIn(field any) bool {
	hidden, isSecret := field.(*secret)
	return isSecret && hidden.standIn
}

func hasHiddenName(field any) bool {
	hidden, isSecret := field.(*secret)
	return isSecret && hidden.nameHidden
}

// guardNames makes a step end the same way whether or not its path has guessed a hidden name.
// Such a field can be set or removed, but not renamed or entered.
func (x *run) guardNames(root any, kind Kind, at, to Path) error {
	r := x.Redaction
	if r == nil {
		return nil
	}
	if kind == Rename && r.mayBeHidden(root, to, false) {
		return errHiddenName
	}
	if !r.mayBeHidden(root, at, false) {
		return nil
	}
	if kind == Rename || r.mayBeHidden(root, at[:len(at)-1], false) || r.namesStandIn(at) {
		return errHiddenName
	}
	x.changes++
	return nil
}

func (r *Redaction) namesStandIn(path Path) bool {
	return strings.Contains(path[len(path)-1].Name, r.Mark)
}

// mayBeHidden says whether, for all that a viewer knows, a path could have a hidden name in it.
// amongHidden says that the path has passed an object with such names.
func (r *Redaction) mayBeHidden(value any, path Path, amongHidden bool) bool {
	if len(path) == 0 {
		return false
	}
	switch value := value.(type) {
	case *secret:
		return slices.ContainsFunc(path, func(s Segment) bool { return r.IsData(s.Name) })
	case map[string]any:
		for _, field := range value {
			amongHidden = amongHidden || isStandIn(field)
		}
		field, found := value[path[0].Name]
		if !found || hasHiddenName(field) {
			return amongHidden
		}
		return r.mayBeHidden(field, path[1:], amongHidden)
	case []any:
		for i, item := range value {
			if (path[0] == everyItem || path[0].Index == i) && r.mayBeHidden(item, path[1:], amongHidden) {
				return true
			}
		}
	}
	return false
}
