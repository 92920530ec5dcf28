package payload

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dlq-gateway/dlq/gateway/internal/redact"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
)

const (
	// maxGroupKey bounds the value of a `by` expression, in bytes.
	maxGroupKey = 256
	// maxOverLimit is how many letters an expression may be too costly for before
	// the search gives up, if it has been affordable for none.
	maxOverLimit = 64
)

// Search is the part of a filter and a grouping that SQL cannot do. It sees letters
// as Display shows them, so it cannot be used to guess at what is hidden. It serves
// one call, and is safe for concurrent use.
type Search struct {
	contains, containsJSON needle
	// errorType is set only if redaction can change a letter's error type.
	errorType string
	where, by *expression
	// row is the filter's expression, whose value must be equals.
	row    *expression
	equals string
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
	s := &Search{contains: needle(strings.ToLower(filter.GetContains()))}
	s.containsJSON, s.equals = s.contains.asJSON(), filter.GetEquals()
	if filter != nil && (filter.Expression == nil) != (filter.Equals == nil) {
		return nil, problem.Field("filter.expression", "goes together with filter.equals")
	}
	if filter.GetExpression() != "" && by != "" {
		return nil, problem.Field("by", "cannot go with filter.expression; use filter.where")
	}
	if redacted {
		s.errorType = envelope.Clean(filter.GetErrorType())
	}
	var err error
	if filter != nil && filter.Where != nil {
		s.where, err = newExpression("filter.where", filter.GetWhere(), expr.CompileCondition)
	}
	if err == nil && filter.GetExpression() != "" {
		s.row, err = newExpression("filter.expression", filter.GetExpression(), expr.Compile)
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
	return s.contains != "" || s.errorType != "" || s.where != nil || s.row != nil || s.by != nil
}

// Match evaluates the search on a whole, unredacted letter. An error is a bad
// request and ends the search: an expression is too costly for every letter so far.
func (s *Search) Match(ctx context.Context, in *Inspector, letter *dlqv1.Letter) (Result, error) {
	if !s.NeedsBody() {
		return Result{Matches: true}, nil
	}
	shown := in.searchView(letter, in.storedBody(ctx, letter))
	defer shown.stored.release()
	if s.errorType != "" && s.errorType != shown.input.Error.GetType() {
		return Result{}, nil
	}
	matches := yes
	if s.contains != "" {
		matches = s.contains.find(ctx, in, letter, shown, s.containsJSON)
	}
	if matches != no && s.where != nil {
		passes, err := s.where.test(shown)
		if err != nil {
			return Result{}, err
		}
		matches = min(matches, passes)
	}
	if matches != no && s.row != nil {
		inRow, err := s.row.gives(shown, s.equals)
		if err != nil {
			return Result{}, err
		}
		matches = min(matches, inRow)
	}
	if matches != yes || s.by == nil {
		return Result{Matches: matches == yes, Unreadable: matches == unknown}, nil
	}
	key, unreadable, err := s.by.groupKey(shown)
	// A letter whose value cannot be read still passed the filter, so it counts under the empty value.
	return Result{Matches: true, Unreadable: unreadable, GroupKey: key}, err
}

// answer is the truth of a condition. That of two conditions together is the smaller.
type answer int

const (
	no answer = iota
	unknown
	yes
)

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

func (e *expression) test(shown *searchView) (answer, error) {
	passes, failure := e.program.Bool(&shown.input)
	unreadable, err := e.judge(failure)
	switch {
	case unreadable || shown.masked() && slices.ContainsFunc(e.program.Reads(), shown.isMaskedAt):
		return unknown, err
	case passes:
		return yes, nil
	}
	return no, nil
}

// groupKey returns the expression's value as the id of a row, which is empty if there is no value.
func (e *expression) groupKey(shown *searchView) (key string, unreadable bool, err error) {
	key, failure := e.program.Text(&shown.input)
	unreadable, err = e.judge(failure)
	return envelope.Text(key, maxGroupKey), unreadable, err
}

// gives says whether grouping by the expression would put a letter in a row.
func (e *expression) gives(shown *searchView, row string) (answer, error) {
	key, unreadable, err := e.groupKey(shown)
	switch {
	case key == row:
		return yes, err
	case unreadable:
		return unknown, err
	}
	return no, err
}

// searchView is a letter as Display shows it, ready for expressions.
type searchView struct {
	input  expr.Input
	letter *dlqv1.Letter
	stored *body
	// redacted is nil on a route that hides nothing.
	redacted *redact.View
}

func (in *Inspector) searchView(letter *dlqv1.Letter, stored *body) *searchView {
	shown := &dlqv1.Letter{
		Message: letter.GetMessage(), Error: letter.GetError(), PayloadState: letter.GetPayloadState(),
		Violations: letter.GetViolations(), NativeReason: letter.GetNativeReason(), StateDetail: letter.GetStateDetail(),
	}
	view := &searchView{letter: shown, stored: stored, redacted: in.show(shown, stored)}
	view.input = expr.Input{Payload: stored, Around: stored, Message: shown.GetMessage(), Error: shown.GetError(), Attempts: int(letter.GetAttempts())}
	if view.redacted != nil {
		view.input.Payload, view.input.Around = view.redacted, view.redacted
	}
	return view
}

func (v *searchView) masked() bool { return v.redacted != nil && v.redacted.Masked() }

// isMaskedAt says whether masking can have changed what is at a path. A condition on such
// a value has no answer: `headers.tenant != "acme"` must not select acme's letters.
func (v *searchView) isMaskedAt(path []string) bool {
	if slices.Equal(path, []string{"error", "stack"}) || slices.Equal(path, []string{"message", "text"}) {
		return true
	}
	// A field that is absent can have had its name masked.
	for ; len(path) > 0; path = path[:len(path)-1] {
		if value := v.input.LookUp(path); value != nil {
			return strings.Contains(fmt.Sprint(value), redact.Hidden)
		}
	}
	return false
}
