package redact

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Typed hides things in what a patch or a repair has made of a message. It never compares
// with the message's secrets: what it hid would tell a person that a guess was right.
type Typed struct {
	rules *Rules
	// shown has the names and values that a viewer saw before the change.
	shown map[string]bool
}

// Typed is for changes to the view's message.
func (v *View) Typed() *Typed {
	t := &Typed{rules: new(*v.rules), shown: map[string]bool{}}
	payload, _ := v.Value()
	t.addShown(payload)
	for _, header := range v.source.Message.GetHeaders() {
		t.addShown(string(envelope.Value(v.header(header))))
	}
	t.rules.shownWords = wordsOf(slices.Collect(maps.Keys(t.shown)))
	return t
}

func (t *Typed) addShown(value any) {
	switch value := value.(type) {
	case string:
		t.shown[value] = true
	case json.Number:
		t.shown[string(value)] = true
	case []any:
		for _, item := range value {
			t.addShown(item)
		}
	case map[string]any:
		for name, field := range value {
			t.shown[name] = true
			t.addShown(field)
		}
	}
}

// Text treats a new text like a note. trusted is as for Rules.Replay.
func (t *Typed) Text(text string, trusted bool) string {
	if t.shown[text] || text == Hidden {
		return text
	}
	return t.rules.noteFor(text, trusted)
}

// Value is Text for each name and value of a payload.
func (t *Typed) Value(value any, trusted bool) any {
	switch value := value.(type) {
	case string:
		return t.Text(value, trusted)
	case json.Number:
		if t.Text(string(value), trusted) != string(value) {
			return Hidden
		}
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			shown[i] = t.Value(item, trusted)
		}
		return shown
	case map[string]any:
		shown := make(map[string]any, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			shown[t.Text(name, trusted)] = t.Value(value[name], trusted)
		}
		return shown
	}
	return value
}

// Violations masks those of the changed payload. They are stored with a job, so anyone can read them.
func (t *Typed) Violations(violations []*dlqv1.Violation) []*dlqv1.Violation {
	shown := t.rules.Violations(violations)
	for i, violation := range shown {
		steps := strings.Split(violation.GetPath(), "/")
		for j, step := range steps {
			if !isIndex(step) || len(step) >= int(data) {
				steps[j] = t.Text(step, false)
			}
		}
		shown[i] = &dlqv1.Violation{Path: strings.Join(steps, "/"), Message: violation.GetMessage()}
		if violation.GetMessage() != brokenInSecret {
			shown[i].Message = t.Text(violation.GetMessage(), false)
		}
	}
	// The old order would tell whether a typed name sorts before a hidden one.
	slices.SortFunc(shown, func(a, b *dlqv1.Violation) int {
		return cmp.Or(cmp.Compare(a.GetPath(), b.GetPath()), cmp.Compare(a.GetMessage(), b.GetMessage()))
	})
	return shown
}
