// Package expr compiles and evaluates the CEL expressions of rules, keys, filters
// and groupings. They see payload, envelope, headers, properties, message, error and
// attempts.
package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	// costLimit bounds one evaluation. A unit is about one operation, or ten bytes of text read.
	costLimit  = 100_000
	maxSource  = 4096
	maxNesting = 32
)

var (
	// ErrTooCostly says that an evaluation was stopped at the cost limit.
	ErrTooCostly = errors.New("the expression passes the cost limit")
	// ErrNoPayload says that the result depends on a payload that cannot be read or decoded.
	ErrNoPayload = errors.New("the payload cannot be read")
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.Variable("payload", cel.DynType),
		cel.Variable("envelope", object),
		cel.Variable("headers", object),
		cel.Variable("properties", cel.MapType(cel.StringType, cel.StringType)),
		cel.Variable("message", object),
		cel.Variable("error", cel.MapType(cel.StringType, cel.StringType)),
		cel.Variable("attempts", cel.IntType),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		ext.Strings(),
		cel.ParserExpressionSizeLimit(maxSource),
		cel.ParserRecursionLimit(maxNesting),
		cel.CustomTypeAdapter(jsonAdapter{}),
	)
})

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	source  string
	program cel.Program
	reads   [][]string
	// field is set when the expression only names a field, as most keys do.
	field []string
}

// Compile compiles an expression of any type.
func Compile(source string) (*Program, error) {
	return compile(source, cel.DynType)
}

// CompileCondition compiles an expression that must be true or false.
func CompileCondition(source string) (*Program, error) {
	return compile(source, cel.BoolType)
}

// compileError describes the first mistake, with advice for the usual ones.
func compileError(issues *cel.Issues) error {
	first := issues.Errors()[0]
	text := strings.TrimSuffix(first.Message, " (in container '')")
	switch {
	case strings.HasPrefix(text, "undeclared reference"):
		text += `; write a field as payload.name or headers.name, and text in quotes`
	case strings.Contains(text, "token recognition error at: '="):
		text += "; compare with =="
	}
	return fmt.Errorf("column %d: %s", max(first.Location.Column(), 0)+1, text)
}

func compile(source string, want *cel.Type) (*Program, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, compileError(issues)
	}
	if got := checked.OutputType(); got.Kind() != types.DynKind && !want.IsAssignableType(got) {
		return nil, fmt.Errorf("the expression gives %s, not %s", got, want)
	}
	p := &Program{source: source, reads: readsOf(checked.NativeRep()), field: pathOf(checked.NativeRep().Expr())}
	for _, path := range p.reads {
		if err := checkField(path); err != nil {
			return nil, err
		}
	}
	p.program, err = env.Program(checked, cel.CostLimit(costLimit), cel.EvalOptions(cel.OptOptimize))
	if err != nil {
		return nil, err
	}
	probe := &Input{}
	if _, err := p.eval(probe); errors.Is(err, ErrTooCostly) && !probe.read {
		return nil, fmt.Errorf("%w for every message", err)
	}
	return p, nil
}

func (p *Program) eval(in *Input) (ref.Val, error) {
	in.payloadFailed = false
	result, _, err := p.program.Eval((*activation)(in))
	if err == nil {
		return result, nil
	}
	if stopped, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && stopped.Cause == interpreter.CostLimitExceeded {
		return nil, ErrTooCostly
	}
	if in.payloadFailed {
		return nil, ErrNoPayload
	}
	return nil, err
}

// String returns the source.
func (p *Program) String() string { return p.source }

// Reads lists what the result can depend on, as paths such as {"payload", "card"}.
// Everything below a path counts as read. The caller must not change the result.
func (p *Program) Reads() [][]string { return p.reads }

// Bool evaluates a condition. The error can quote the input.
func (p *Program) Bool(in *Input) (bool, error) {
	result, err := p.eval(in)
	if err != nil {
		return false, err
	}
	truth, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("the expression gives %s, not bool", result.Type().TypeName())
	}
	return bool(truth), nil
}

// Text evaluates the expression and spells out the result: strings and bytes as
// they are, lists and maps as JSON. Null is an error. The error can quote the input.
func (p *Program) Text(in *Input) (string, error) {
	// The clones keep a key from holding on to the whole payload that it is part of.
	switch value := in.LookUp(p.field).(type) {
	case string:
		return strings.Clone(value), nil
	case json.Number:
		return strings.Clone(string(value)), nil
	}
	result, err := p.eval(in)
	if err != nil {
		return "", err
	}
	if optional, ok := result.(*types.Optional); ok {
		result = optional.GetValue()
	}
	switch result := result.(type) {
	case types.Null, *types.Err:
		return "", errors.New("the expression gives no value")
	case types.Bytes:
		return string(result), nil
	}
	if text, ok := result.ConvertToType(types.StringType).(types.String); ok {
		return strings.Clone(string(text)), nil
	}
	native, err := result.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(native.(*structpb.Value).AsInterface())
	return string(text), err
}
