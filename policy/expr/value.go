package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

const (
	// maxValueBytes bounds any one value of an evaluation. CEL counts ten bytes of text, or
	// one element, as a unit.
	maxValueBytes = 1 << 20
	memoryLimit   = maxValueBytes / 10
	// maxValueDepth is above the nesting of any payload.
	maxValueDepth = 256
)

// Item is the variable for the element of a list that is being changed.
const Item = "item"

var (
	// ErrTooLarge says that an evaluation was stopped at the memory limit.
	ErrTooLarge = errors.New("the expression passes the memory limit")
	// ErrHidden says that the result depends on a Hidden value.
	ErrHidden = errors.New("the expression reads a redacted value")
)

var valueEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	dyn := cel.DynType
	return env.Extend(
		cel.Variable(Item, dyn),
		cel.Function("decimal", cel.Overload("decimal_dyn", []*cel.Type{dyn}, dyn, cel.UnaryBinding(toDecimal))),
		cel.Function("round", cel.Overload("round_dyn_int", []*cel.Type{dyn, cel.IntType}, dyn, cel.BinaryBinding(round))),
		cel.Function(orderedFunction, cel.Overload("ordered_dyn", []*cel.Type{dyn}, dyn, cel.UnaryBinding(ordered))),
	)
})

// Value is an expression whose result goes into a message. Its numbers are exact, and the
// same input always gives the same result. It is safe for concurrent use.
type Value struct {
	program  cel.Program
	reads    [][]string
	converts []string
	// fields names the fields of the payload that it selects. It is nil if it uses the payload in any other way.
	fields []string
}

// CompileValue compiles an expression that sees the message, and not its failure.
func CompileValue(source string) (*Value, error) {
	env, err := valueEnvironment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Parse(source)
	if issues.Err() == nil {
		prepareTree(tree.NativeRep())
		tree, issues = env.Check(tree)
	}
	if issues.Err() != nil {
		return nil, compileError(issues)
	}
	v := &Value{reads: readsOf(tree.NativeRep()), converts: convertedPath(tree.NativeRep().Expr()), fields: selectedFields(tree.NativeRep())}
	for _, path := range v.reads {
		if path[0] == "error" || path[0] == "attempts" {
			return nil, fmt.Errorf("a value cannot use %s, which changes with each failure", path[0])
		}
		if err := checkField(path); err != nil {
			return nil, err
		}
	}
	sizes := types.NewSizeCalculator(types.SizeCalculatorMaxDepth(maxValueDepth), types.SizeCalculatorMaxTraversal(2*memoryLimit))
	v.program, err = env.Program(tree, cel.CustomDecoratorV2(replaceCalls), cel.OptimizeRegex(interpreter.MatchesRegexOptimization),
		cel.CostLimit(costLimit), cel.MemoryLimit(memoryLimit), cel.MemoryTracking(types.MemoryTrackerSizeCalculator(sizes)))
	if err != nil {
		return nil, err
	}
	if len(v.reads) == 0 {
		// It gives the same for every message, so a failure is a mistake in the request.
		_, _, err = v.Eval(NewScope(nil, NewAllowance(maxValueBytes)))
	}
	return v, err
}

// conversions change the type or the spelling of one value, and look at nothing else.
var conversions = []string{"decimal", "int", "string", "trim", "lowerAscii", "upperAscii"}

func convertedPath(e ast.Expr) []string {
	if e.Kind() != ast.CallKind || !slices.Contains(conversions, e.AsCall().FunctionName()) {
		return pathOf(e)
	}
	if e.AsCall().IsMemberFunction() {
		return convertedPath(e.AsCall().Target())
	}
	return convertedPath(e.AsCall().Args()[0])
}

func selectedFields(tree *ast.AST) (fields []string) {
	for _, ident := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.IdentKind)) {
		if strings.TrimPrefix(ident.AsIdent(), ".") != "payload" {
			continue
		}
		switch parent, found := ident.Parent(); {
		case found && parent.Kind() == ast.SelectKind:
			fields = append(fields, parent.AsSelect().FieldName())
		case found && parent.AsCall().FunctionName() == operators.OptSelect:
			name, _ := parent.AsCall().Args()[1].AsLiteral().(types.String)
			fields = append(fields, string(name))
		default:
			return nil
		}
	}
	return fields
}

// Narrow returns the part of a payload that the expression can see. Handing a payload to CEL
// costs as much as decoding it, and most expressions look at one field.
func (v *Value) Narrow(payload any) any {
	object, isObject := payload.(map[string]any)
	if !isObject || v.fields == nil {
		return payload
	}
	part := make(map[string]any, len(v.fields))
	for _, name := range v.fields {
		if field, found := object[name]; found {
			part[name] = field
		}
	}
	return part
}

// Uses says whether the expression reads a variable.
func (v *Value) Uses(variable string) bool {
	return slices.ContainsFunc(v.reads, func(path []string) bool { return path[0] == variable })
}

// Converts returns the path of the one field that the expression copies or converts, as
// decimal(payload.amount) does. It is nil for an expression that does anything more.
func (v *Value) Converts() []string { return v.converts }

// Allowance is what the expressions for one message may still use, together.
type Allowance struct {
	cost  uint64
	bytes int
}

// NewAllowance returns the cost of one evaluation, and room for results of some size.
func NewAllowance(bytes int) *Allowance { return &Allowance{cost: costLimit, bytes: bytes} }

// Scope has the variables for some evaluations. It is for one goroutine.
type Scope struct {
	lookUp    func(variable string) (any, error)
	allowance *Allowance
	variables map[string]ref.Val
}

// NewScope returns a scope that asks lookUp for each variable once. A variable is made of
// decoded JSON, header values and Hidden values.
func NewScope(lookUp func(variable string) (any, error), allowance *Allowance) *Scope {
	return &Scope{lookUp: lookUp, allowance: allowance, variables: map[string]ref.Val{}}
}

// Forget makes the scope ask for a variable again.
func (s *Scope) Forget(variable string) { delete(s.variables, variable) }

// scopeActivation keeps CEL's interface off Scope.
type scopeActivation Scope

func (s *scopeActivation) Parent() interpreter.Activation { return nil }

func (s *scopeActivation) ResolveName(name string) (any, bool) {
	if s.variables[name] == nil {
		if value, err := s.lookUp(name); err != nil {
			s.variables[name] = types.WrapErr(err)
		} else {
			s.variables[name] = toCEL(value)
		}
	}
	return s.variables[name], true
}

// Eval returns the result as decoded JSON, in which there can also be []byte and time.Time.
// ok is false when the result is an optional with no value. The error can quote the input.
func (v *Value) Eval(scope *Scope) (result any, ok bool, err error) {
	value, details, err := v.program.Eval((*scopeActivation)(scope))
	if stopped, isStopped := errors.AsType[interpreter.EvalCancelledError](err); isStopped {
		if stopped.Cause == interpreter.MemoryLimitExceeded {
			return nil, false, ErrTooLarge
		}
		return nil, false, ErrTooCostly
	}
	if err != nil {
		return nil, false, err
	}
	if *details.ActualCost() > scope.allowance.cost {
		return nil, false, ErrTooCostly
	}
	scope.allowance.cost -= *details.ActualCost()
	if optional, isOptional := value.(*types.Optional); isOptional {
		if !optional.HasValue() {
			return nil, false, nil
		}
		value = optional.GetValue()
	}
	result, err = scope.allowance.fromCEL(value)
	return result, err == nil, err
}
