package repair

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/expr"
)

// The values that a repair writes into one message may take baseRoom, and growth times
// the size of its payload. That bounds the memory of a batch.
const (
	baseRoom = 64 << 10
	growth   = 4
)

var errOccupied = errors.New("the new name already has a value; remove one of the two first")

// Subject is the message to repair. Its payload is decoded only if a step needs it.
type Subject struct {
	*expr.Input
	// Size is that of its payload in bytes.
	Size int
	// FixedFields says, of a decoded payload, that a field which was not sent reads as its zero value.
	FixedFields func() bool
	// Redaction is nil on a route that hides nothing.
	Redaction *Redaction
}

// Result is a repaired message.
type Result struct {
	// Edits is empty if the payload is as it was. Otherwise Payload is its value after them.
	Edits   []Edit
	Payload any
	Headers []*dlqv1.Header
	// ChangedHeaders names the headers that were added, changed or removed.
	ChangedHeaders []string
	// ChangedBy has a bit for each step that changed something. The first step is the lowest.
	ChangedBy uint64

	// variables has the working copy of each variable that was needed so far.
	variables map[string]any
}

// StepError is why a step cannot be applied to a message.
type StepError struct {
	// Number is 1 for the first step.
	Number int
	label  string
	err    error
}

func (e *StepError) Error() string { return fmt.Sprintf("step %d (%s): %v", e.Number, e.label, e.err) }

func (e *StepError) Unwrap() error { return e.err }

// run is one repair of one message.
type run struct {
	Subject
	Result
	allowance *expr.Allowance
	changes   int
}

// Apply runs the steps in order. Its error names the step, and quotes nothing that is
// hidden, unless it is the subject's own error about decoding.
func (r *Repair) Apply(subject Subject) (Result, error) {
	x := &run{Subject: subject, Result: Result{variables: map[string]any{}}, allowance: expr.NewAllowance(baseRoom + growth*subject.Size)}
	x.Headers = slices.Clone(subject.Message.GetHeaders())
	for i, s := range r.steps {
		before := x.changes
		apply := x.changePayload
		if s.at.header != "" {
			apply = x.changeHeader
		}
		if err := apply(s); err != nil {
			return Result{}, &StepError{Number: i + 1, label: s.label, err: err}
		}
		if x.changes > before {
			x.ChangedBy |= 1 << i
		}
	}
	if len(x.Edits) > 0 {
		x.Payload = plain(x.variables[payloadRoot])
	}
	if x.Redaction != nil && x.uncoversSecret() {
		return Result{}, errUncovers
	}
	return x.Result, nil
}

func (x *run) uncoversSecret() bool {
	if len(x.Edits) > 0 && x.Redaction.uncovers(x.variables[payloadRoot], x.Redaction.HidePaths(x.Payload)) {
		return true
	}
	headers, _ := x.variables[headersRoot].(map[string]any)
	return slices.ContainsFunc(x.ChangedHeaders, func(name string) bool {
		hidden, isSecret := headers[name].(*secret)
		return isSecret && hidden.mustShow != nil && !x.Redaction.HidesHeader(name)
	})
}

// variable returns the working copy of a variable.
func (x *run) variable(name string) (any, error) {
	if value, known := x.variables[name]; known {
		return value, nil
	}
	var value any
	if name == payloadRoot {
		decoded, err := x.Input.Payload.Value()
		if err != nil {
			return nil, fmt.Errorf("the payload cannot be decoded: %w", err)
		}
		value = decoded
	} else {
		value = x.LookUp([]string{name})
	}
	x.variables[name] = x.workingCopy(name, value)
	return x.variables[name], nil
}

func (x *run) workingCopy(name string, value any) any {
	switch {
	case x.Redaction == nil && name == payloadRoot:
		return plain(value)
	case x.Redaction == nil && name == headersRoot:
		return cloneHeaders(value, nil)
	case x.Redaction == nil:
		return value
	}
	named := value
	switch name {
	case payloadRoot:
		named = x.Redaction.HidePaths(value)
	case headersRoot:
		named = cloneHeaders(value, x.Redaction)
	}
	return x.Redaction.wrap(value, named, x.Redaction.Shown.LookUp([]string{name}))
}

// evaluator gives the value of one step, for each item in turn.
type evaluator struct {
	*run
	value *expr.Value
	scope *expr.Scope
	item  any
}

func (x *run) newEvaluator(value *expr.Value) *evaluator {
	e := &evaluator{run: x, value: value}
	e.scope = expr.NewScope(e.lookUp, x.allowance)
	return e
}

func (e *evaluator) lookUp(name string) (any, error) {
	if name == expr.Item {
		return e.item, nil
	}
	value, err := e.variable(name)
	if name == payloadRoot {
		value = e.value.Narrow(value)
	}
	return value, err
}

// evaluate returns false when the step is to leave the value as it is.
func (e *evaluator) evaluate(item any) (any, bool, error) {
	e.item = item
	e.scope.Forget(expr.Item)
	result, ok, err := e.value.Eval(e.scope)
	if errors.Is(err, expr.ErrHidden) && e.value.Converts() != nil {
		return e.convertSecret(e.value.Converts())
	}
	return result, ok, err
}

// convertSecret is for an expression that only copies or converts one hidden value. It
// cannot ask anything about that value, and its result is a secret too.
func (e *evaluator) convertSecret(names []string) (any, bool, error) {
	root, _ := e.lookUp(names[0])
	var path Path
	for _, name := range names[1:] {
		path = append(path, Segment{Name: name})
	}
	if e.Redaction.mayBeHidden(root, path, false) {
		return nil, false, expr.ErrHidden
	}
	value, _ := get(root, path)
	hidden, isSecret := value.(*secret)
	if !isSecret {
		return nil, false, expr.ErrHidden
	}
	alone, _ := put(nil, path, plain(hidden))
	result, _, err := e.value.Eval(expr.NewScope(func(string) (any, error) { return alone, nil }, e.allowance))
	if err != nil {
		return nil, false, errCannotConvert
	}
	return hidden.part(result), true, nil
}

func (x *run) changePayload(s step) error {
	root, err := x.variable(payloadRoot)
	if err != nil {
		return err
	}
	if err := x.guardNames(root, s.kind, s.at.path, s.to.path); err != nil {
		return err
	}
	list, rest := s.at.path.split()
	items, err := expand(root, list)
	if err != nil {
		return err
	}
	if s.kind == Set {
		return x.set(s.value, items, rest)
	}
	_, newRest := s.to.path.split()
	// Going backwards keeps the indexes right when items are removed.
	for _, item := range slices.Backward(items) {
		path := slices.Concat(item, rest)
		value, found := get(x.variables[payloadRoot], path)
		switch {
		case !found:
		case s.kind == Remove:
			x.variables[payloadRoot] = drop(x.variables[payloadRoot], path)
			x.record(Edit{Kind: Remove, Path: path})
		default:
			if err := x.rename(path, slices.Concat(item, newRest), value); err != nil {
				return err
			}
		}
	}
	return nil
}

// set works out the value for every item before it changes one.
func (x *run) set(value *expr.Value, items []Path, rest Path) error {
	e := x.newEvaluator(value)
	var edits []Edit
	for _, at := range items {
		item, _ := get(x.variables[payloadRoot], at)
		result, ok, err := e.evaluate(item)
		if err != nil {
			return err
		}
		if _, isSecret := result.(*secret); !isSecret {
			result = plain(result)
		}
		path := slices.Concat(at, rest)
		if old, found := get(x.variables[payloadRoot], path); ok && (!found || !same(old, result)) {
			edits = append(edits, Edit{Kind: Set, Path: path, Value: result})
		}
	}
	for _, edit := range edits {
		root, err := put(x.variables[payloadRoot], edit.Path, edit.Value)
		if err != nil {
			return err
		}
		x.variables[payloadRoot] = root
		x.record(edit)
	}
	return nil
}

func (x *run) rename(from, to Path, value any) (err error) {
	if x.FixedFields() && !holdsSecret(value) && isZero(value) {
		return nil
	}
	root := drop(x.variables[payloadRoot], from)
	old, found := get(root, to)
	if found && old != nil && !same(old, value) && (holdsSecret(old) || !x.FixedFields() || !isZero(old)) {
		return errOccupied
	}
	x.variables[payloadRoot], err = put(root, to, value)
	x.record(Edit{Kind: Rename, Path: from, To: to, Value: value})
	return err
}

func (x *run) record(edit Edit) {
	// Later steps change the working copy in place, so the edit needs its own.
	edit.Value = plain(edit.Value)
	x.Edits, x.changes = append(x.Edits, edit), x.changes+1
}

func isZero(value any) bool {
	switch value := plain(value).(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	default:
		return value == nil || value == "" || value == false || value == json.Number("0")
	}
}
