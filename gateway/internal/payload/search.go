package payload

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
)

const (
	// maxGroupKey bounds the value of a `by` expression, in bytes.
	maxGroupKey = 512
	// maxOverLimit is how many letters an expression may be too costly for before
	// the search gives up, if it has been affordable for none.
	maxOverLimit = 64
)

// Search is the part of a filter and a grouping that SQL cannot do. It sees letters
// as Display shows them, so it cannot be used to guess at what is hidden. It serves
// one call, and is safe for concurrent use.
type Search struct {
	// contains is in lower case.
	contains string
	// errorType is set only if redaction can change a letter's error type.
	errorType string
	where, by *expression
}

// Result is what a search makes of one letter.
type Result struct {
	Matches bool
	// Unreadable says that the letter could not be evaluated: an expression passed the
	// cost limit, or the search needs a body that cannot be read or decoded. Matches
	// is then false. A missing field is not this; it is simply no match.
	Unreadable bool
	// GroupKey is the value of `by` for a letter that matches, or "" if it has none.
	GroupKey string
}

// NewSearch compiles the filter's contains and where, and by. redacted says that at
// least one of the routes to search hides something. Its error is a bad request.
func NewSearch(filter *dlqv1.Filter, by string, redacted bool) (*Search, error) {
	s := &Search{contains: strings.ToLower(filter.GetContains())}
	if redacted {
		s.errorType = envelope.Text(filter.GetErrorType(), 3*len(filter.GetErrorType()))
	}
	var err error
	if filter != nil && filter.Where != nil {
		s.where, err = newExpression("filter.where", filter.GetWhere(), expr.CompileCondition)
	}
	if err == nil && by != "" {
		s.by, err = newExpression("by", by, expr.Compile)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// NeedsBody says whether the search does anything, and so needs whole letters.
func (s *Search) NeedsBody() bool {
	return s.contains != "" || s.errorType != "" || s.where != nil || s.by != nil
}

// Match evaluates the search on a whole, unredacted letter. An error is a bad
// request and ends the search: an expression is too costly for every letter so far.
func (s *Search) Match(ctx context.Context, in *Inspector, letter *dlqv1.Letter) (Result, error) {
	if !s.NeedsBody() {
		return Result{Matches: true}, nil
	}
	view := in.searchView(ctx, letter)
	if s.errorType != "" && s.errorType != view.Error.GetType() {
		return Result{}, nil
	}
	unsure := false
	if s.contains != "" && !s.isInEnvelope(view) && !s.isInPayload(view) {
		if letter.GetPayloadState() != dlqv1.PayloadState_PAYLOAD_STATE_UNREADABLE {
			return Result{}, nil
		}
		unsure = true
	}
	if s.where != nil {
		matches, err := s.where.program.Bool(view)
		unreadable, err := s.where.judge(err)
		if err != nil || unreadable || !matches {
			return Result{Unreadable: unreadable}, err
		}
	}
	if unsure || s.by == nil {
		return Result{Matches: !unsure, Unreadable: unsure}, nil
	}
	key, err := s.by.program.Text(view)
	unreadable, err := s.by.judge(err)
	return Result{Matches: !unreadable, Unreadable: unreadable, GroupKey: envelope.Text(key, maxGroupKey)}, err
}

// expression is one CEL expression of a search, with a count of how it has fared.
type expression struct {
	field      string
	program    *expr.Program
	overLimit  atomic.Int64
	affordable atomic.Bool
}

func newExpression(field, source string, compile func(string) (*expr.Program, error)) (*expression, error) {
	program, err := compile(source)
	if err != nil {
		return nil, problem.Field(field, "%s", err)
	}
	return &expression{field: field, program: program}, nil
}

// judge takes the error of one evaluation, which can be nil.
func (e *expression) judge(failure error) (unreadable bool, err error) {
	switch {
	case errors.Is(failure, expr.ErrNoPayload):
		return true, nil
	case !errors.Is(failure, expr.ErrTooCostly):
		e.affordable.Store(true)
		return false, nil
	case e.overLimit.Add(1) >= maxOverLimit && !e.affordable.Load():
		return true, problem.Field(e.field, "passed the cost limit on each of the first %d letters; use a simpler expression", maxOverLimit)
	}
	return true, nil
}

func (in *Inspector) searchView(ctx context.Context, letter *dlqv1.Letter) *expr.Input {
	shown := &dlqv1.Letter{Message: letter.GetMessage(), Error: letter.GetError(), PayloadState: letter.GetPayloadState()}
	stored := in.storedBody(ctx, letter)
	view := in.redactLetter(shown, &stored)
	input := &expr.Input{Payload: &stored, Message: shown.GetMessage(), Error: shown.GetError(), Attempts: int(letter.GetAttempts())}
	if stored.present() && in.redaction.HidesPayload() {
		input.Payload = view
	}
	return input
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
