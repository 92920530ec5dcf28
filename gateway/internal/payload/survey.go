package payload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/redact"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// Survey looks for the fields that a search names, in a sample of letters. A field that no
// letter has is probably misspelt. It sees letters as the search does.
type Survey struct {
	letters int
	missing []*missingField
}

type missingField struct {
	path []string
	// depth is the furthest step of the path at which a letter had no such field, and
	// nearest is the most similar name that a letter had there.
	depth   int
	nearest string
	// redacted says that a letter had the field, or one around it, but a search cannot see its value.
	redacted bool
}

// Survey returns an empty survey of the fields that the search's expressions read.
func (s *Search) Survey() *Survey {
	survey := &Survey{}
	for _, e := range []*expression{s.where, s.row, s.by} {
		if e == nil {
			continue
		}
		for _, path := range e.program.Reads() {
			listed := slices.ContainsFunc(survey.missing, func(f *missingField) bool { return slices.Equal(f.path, path) })
			// The fields of message and error were checked when the expression was compiled.
			if len(path) > 1 && path[0] != "message" && path[0] != "error" && !listed {
				survey.missing = append(survey.missing, &missingField{path: path})
			}
		}
	}
	return survey
}

// Done says that every field has been seen.
func (v *Survey) Done() bool { return len(v.missing) == 0 }

// Add looks at one whole, unredacted letter.
func (v *Survey) Add(ctx context.Context, in *Inspector, letter *dlqv1.Letter) {
	shown := in.searchView(letter, in.storedBody(ctx, letter))
	defer shown.stored.release()
	v.letters++
	v.missing = slices.DeleteFunc(v.missing, func(f *missingField) bool { return f.isIn(shown) })
}

func (f *missingField) isIn(shown *searchView) bool {
	value := shown.input.LookUp(f.path[:1])
	for depth := 1; depth < len(f.path); depth++ {
		fields, _ := value.(map[string]any)
		next, found := fields[f.path[depth]]
		if !found {
			f.noteNames(depth, fields)
			return false
		}
		if text, _ := next.(string); text == redact.Hidden && shown.redacted != nil {
			f.redacted = true
			return false
		}
		value = next
	}
	return true
}

func (f *missingField) noteNames(depth int, fields map[string]any) {
	if depth < f.depth {
		return
	}
	if depth > f.depth {
		f.depth, f.nearest = depth, ""
	}
	var names []string
	if f.nearest != "" {
		names = append(names, f.nearest)
	}
	for name := range fields {
		names = append(names, name)
	}
	f.nearest = words.Nearest(f.path[depth], names)
}

// Warnings has a sentence for each field that no letter had, or that is redacted.
func (v *Survey) Warnings() (warnings []string) {
	if v.letters == 0 {
		return nil
	}
	for _, f := range v.missing {
		if f.redacted {
			warnings = append(warnings, fmt.Sprintf("The field %s is redacted, so only an erasure can select by it.", strings.Join(f.path, ".")))
			continue
		}
		warning := fmt.Sprintf("The field %s is not in the newest %s.", strings.Join(f.path, "."), words.Count(v.letters, "letter"))
		if v.letters == 1 {
			warning = fmt.Sprintf("The field %s is not in the only letter that was searched.", strings.Join(f.path, "."))
		}
		if f.nearest != "" {
			meant := slices.Clone(f.path)
			meant[f.depth] = f.nearest
			warning += fmt.Sprintf(" Did you mean %s?", strings.Join(meant, "."))
		}
		warnings = append(warnings, warning)
	}
	return warnings
}
