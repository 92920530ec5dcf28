package repair

import (
	"errors"
	"reflect"

	"github.com/dlq-gateway/dlq/policy/expr"
)

var (
	errUncovers      = errors.New("it would move a redacted value to a place that is not redacted")
	errCannotConvert = errors.New("the redacted value cannot be converted")
)

// Redaction tells a repair what the route hides in one message.
type Redaction struct {
	// Shown is the message as a viewer sees it, with the values of a patch as they were typed.
	Shown *expr.Input
	// Mark is what stands in the place of a hidden value.
	Mark string
	// HidePaths returns a payload without the values that the route's paths name. Their copies stay.
	HidePaths func(payload any) any
	// HidesHeader says whether the route's paths name a header.
	HidesHeader func(name string) bool
	// IsData says whether the name of a field in a hidden object would itself be a hidden value.
	IsData func(name string) bool
}

// secret wraps a value that viewers do not see. It moves with the value, so that no series
// of steps can hand the value to an expression or leave it in view.
type secret struct {
	value any
	// shown is what a viewer saw in its place.
	shown any
	// mustShow is what a viewer may see of it, wherever it ends up. It is nil for a copy of a
	// hidden value, which is recognised in any place.
	mustShow any
	// nameHidden says that the name of its field quotes a hidden value.
	nameHidden bool
	// standIn says that this is no field of the message, but what a viewer sees of those whose names are hidden.
	standIn bool
	mark    string
}

// HidesName implements expr.Hidden.
func (s *secret) HidesName() bool { return s.nameHidden }

// part wraps a part of the value, or something made from it. That may no longer be
// recognised as a copy, so a path must hide all of it.
func (s *secret) part(value any) *secret {
	return &secret{value: value, shown: s.mark, mustShow: s.mark, mark: s.mark}
}

// wrap returns a deep copy of real with a secret wherever shown differs. named is real
// without the values that paths name.
func (r *Redaction) wrap(real, named, shown any) any {
	switch real := real.(type) {
	case map[string]any:
		if shown, isObject := shown.(map[string]any); isObject {
			named, _ := named.(map[string]any)
			fields := make(map[string]any, len(real))
			for name, field := range real {
				if shownField, isShown := shown[name]; isShown {
					fields[name] = r.wrap(field, named[name], shownField)
				} else {
					fields[name] = r.newSecret(field, named[name], r.Mark, true)
				}
			}
			for name, field := range shown {
				if _, isReal := real[name]; !isReal {
					fields[name] = &secret{shown: field, nameHidden: true, standIn: true, mark: r.Mark}
				}
			}
			return fields
		}
	case []any:
		if shown, isList := shown.([]any); isList && len(shown) == len(real) {
			named, _ := named.([]any)
			items := make([]any, len(real))
			for i, item := range real {
				var namedItem any
				if i < len(named) {
					namedItem = named[i]
				}
				items[i] = r.wrap(item, namedItem, shown[i])
			}
			return items
		}
	default:
		if reflect.DeepEqual(real, shown) {
			return real
		}
	}
	return r.newSecret(real, named, shown, false)
}

func (r *Redaction) newSecret(real, named, shown any, nameHidden bool) *secret {
	s := &secret{value: real, shown: shown, nameHidden: nameHidden, mark: r.Mark}
	switch real.(type) {
	case map[string]any, []any:
		s.value = plain(real)
	}
	if !reflect.DeepEqual(real, named) {
		s.mustShow = named
	}
	return s
}

// uncovers says whether a secret in a working copy shows more than it may. named is that
// copy without the values that paths name.
func (r *Redaction) uncovers(value, named any) bool {
	if named == r.Mark {
		return false
	}
	switch value := value.(type) {
	case *secret:
		return value.mustShow != nil && !reflect.DeepEqual(value.mustShow, named) || r.uncovers(value.value, named)
	case map[string]any:
		named, _ := named.(map[string]any)
		for name, field := range value {
			if r.uncovers(field, named[name]) {
				return true
			}
		}
	case []any:
		named, _ := named.([]any)
		for i, item := range value {
			if i >= len(named) || r.uncovers(item, named[i]) {
				return true
			}
		}
	}
	return false
}

func holdsSecret(value any) bool {
	switch value := value.(type) {
	case *secret:
		return true
	case map[string]any:
		for _, field := range value {
			if holdsSecret(field) {
				return true
			}
		}
	case []any:
		for _, item := range value {
			if holdsSecret(item) {
				return true
			}
		}
	}
	return false
}

// same is false when either value holds a secret. Otherwise a repair could test a guess.
func same(a, b any) bool { return !holdsSecret(a) && !holdsSecret(b) && reflect.DeepEqual(a, b) }
