package inspect

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// maxGroupKey bounds the value of a `by` expression, in bytes.
const maxGroupKey = 512

// Search is the part of a filter and a grouping that SQL cannot do. It sees letters
// as Display shows them, so it cannot be used to guess at what is hidden. It is safe
// for concurrent use.
type Search struct {
	// contains is in lower case.
	contains  string
	where, by *expr.Program
}

// NewSearch compiles the filter's contains and where, and by. Its error is a *FieldError.
func NewSearch(filter *dlqv1.Filter, by string) (*Search, error) {
	s := &Search{contains: strings.ToLower(filter.GetContains())}
	var err error
	if filter != nil && filter.Where != nil {
		if s.where, err = expr.CompileCondition(filter.GetWhere()); err != nil {
			return nil, &FieldError{Field: "filter.where", Message: err.Error()}
		}
	}
	if by != "" {
		if s.by, err = expr.Compile(by); err != nil {
			return nil, &FieldError{Field: "by", Message: err.Error()}
		}
	}
	return s, nil
}

// NeedsBody says whether the search does anything, and so needs whole letters.
func (s *Search) NeedsBody() bool { return s.contains != "" || s.where != nil || s.by != nil }

// Match says whether a letter passes contains and where. An expression that cannot
// be evaluated does not match.
func (s *Search) Match(ctx context.Context, in *Inspector, letter *dlqv1.Letter) bool {
	if s.contains == "" && s.where == nil {
		return true
	}
	view := in.searchView(ctx, letter)
	if s.contains != "" && !s.isInEnvelope(view) && !s.isInPayload(view) {
		return false
	}
	if s.where == nil {
		return true
	}
	matched, err := s.where.Bool(view)
	return matched && err == nil
}

// GroupKey returns the value of by as valid text, or "" if it has none.
func (s *Search) GroupKey(ctx context.Context, in *Inspector, letter *dlqv1.Letter) string {
	if s.by == nil {
		return ""
	}
	key, _ := s.by.Text(in.searchView(ctx, letter))
	return envelope.Text(key, maxGroupKey)
}

func (in *Inspector) searchView(ctx context.Context, letter *dlqv1.Letter) *expr.Input {
	shown := &dlqv1.Letter{Message: letter.GetMessage(), Error: letter.GetError(), PayloadState: letter.GetPayloadState()}
	stored := in.storedBody(ctx, letter)
	view := in.redactLetter(shown, &stored)
	input := &expr.Input{Payload: &stored, Message: shown.GetMessage(), Error: shown.GetError(), Attempts: int(letter.GetAttempts())}
	if stored.present() && len(in.redaction.payload) > 0 {
		input.Payload = view
	}
	return input
}

// Value implements expr.Payload.
func (r redacted) Value() (any, error) {
	if !r.decoded {
		return nil, errNoBody
	}
	return r.payload, nil
}

func (s *Search) isIn(text string) bool { return strings.Contains(strings.ToLower(text), s.contains) }

func (s *Search) isInEnvelope(view *expr.Input) bool {
	m, failure := view.Message, view.Error
	texts := []string{string(envelope.ID(m)), string(envelope.Key(m)), failure.GetType(), failure.GetMessage(), failure.GetStack()}
	for _, header := range m.GetHeaders() {
		texts = append(texts, envelope.Name(header), string(envelope.Value(header)))
	}
	return slices.ContainsFunc(texts, s.isIn)
}

// isInPayload looks in the bytes and then, where decoding can show more, in the
// decoded values: JSON may spell é as \u00e9, and Avro has no text for a number.
func (s *Search) isInPayload(view *expr.Input) bool {
	raw := string(envelope.Body(view.Message))
	if s.isIn(raw) {
		return true
	}
	if !strings.Contains(raw, `\`) && json.Valid([]byte(raw)) {
		return false
	}
	value, err := view.Payload.Value()
	return err == nil && value != nil && (s.isIn(jsonText(value)) || s.isInStrings(value))
}

func (s *Search) isInStrings(value any) bool {
	switch value := value.(type) {
	case string:
		return s.isIn(value)
	case []any:
		return slices.ContainsFunc(value, s.isInStrings)
	case map[string]any:
		for _, field := range value {
			if s.isInStrings(field) {
				return true
			}
		}
	}
	return false
}
