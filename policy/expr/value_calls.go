package expr

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// This file replaces the parts of CEL that round, that differ between runs, or that take
// memory before any limit is checked.

// replaceCalls is a decorator for the program of a value.
func replaceCalls(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if constant, ok := node.(interpreter.InterpretableConst); ok && constant.Value().Type() == types.DoubleType {
		return interpreter.NewConstValue(node.ID(), toDecimal(constant.Value())), nil
	}
	call, ok := node.(interpreter.InterpretableCall)
	if !ok {
		return node, nil
	}
	var replacement func(...ref.Val) ref.Val
	switch name := call.Function(); name {
	case operators.Add, operators.Subtract, operators.Multiply, operators.Divide:
		replacement = func(args ...ref.Val) ref.Val { return calculate(name, args[0], args[1]) }
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		replacement = func(args ...ref.Val) ref.Val { return compare(name, args[0], args[1]) }
	case operators.Equals, operators.NotEquals:
		replacement = func(args ...ref.Val) ref.Val {
			return types.Bool(equal(args[0], args[1]) == (name == operators.Equals))
		}
	case "replace":
		replacement = replace
	case "join":
		replacement = join
	default:
		return node, nil
	}
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), replacement), nil
}

// asDecimals is true for two numbers of which at least one is not an integer.
func asDecimals(left, right ref.Val) (a, b decimal, ok bool) {
	if left.Type() != types.DoubleType && right.Type() != types.DoubleType {
		return a, b, false
	}
	a, okA := asDecimal(left)
	b, okB := asDecimal(right)
	return a, b, okA && okB
}

func calculate(operator string, left, right ref.Val) ref.Val {
	if a, b, ok := asDecimals(left, right); ok {
		return a.calculate(operator, b)
	}
	if a, ok := left.(traits.Adder); ok && operator == operators.Add {
		return a.Add(right)
	}
	if a, ok := left.(traits.Subtractor); ok && operator == operators.Subtract {
		return a.Subtract(right)
	}
	if a, ok := left.(traits.Multiplier); ok && operator == operators.Multiply {
		return a.Multiply(right)
	}
	if a, ok := left.(traits.Divider); ok && operator == operators.Divide {
		return a.Divide(right)
	}
	return types.NoSuchOverloadErr()
}

func compare(operator string, left, right ref.Val) ref.Val {
	if a, _, ok := asDecimals(left, right); ok {
		left = a
	}
	comparer, ok := left.(traits.Comparer)
	if !ok {
		return types.NoSuchOverloadErr()
	}
	result := comparer.Compare(right)
	order, ok := result.(types.Int)
	switch {
	case !ok:
		return result
	case order < 0:
		return types.Bool(operator == operators.Less || operator == operators.LessEquals)
	case order > 0:
		return types.Bool(operator == operators.Greater || operator == operators.GreaterEquals)
	}
	return types.Bool(operator == operators.LessEquals || operator == operators.GreaterEquals)
}

func equal(left, right ref.Val) bool {
	if a, _, ok := asDecimals(left, right); ok {
		left = a
	}
	return types.Equal(left, right) == types.True
}

// replace is CEL's, except that it checks the size of its result first.
func replace(args ...ref.Val) ref.Val {
	text, okText := args[0].(types.String)
	old, okOld := args[1].(types.String)
	with, okWith := args[2].(types.String)
	limit, okLimit := types.Int(-1), true
	if len(args) > 3 {
		limit, okLimit = args[3].(types.Int)
	}
	if !okText || !okOld || !okWith || !okLimit {
		return types.NoSuchOverloadErr()
	}
	count := strings.Count(string(text), string(old))
	if limit >= 0 {
		count = min(count, int(limit))
	}
	if len(text)+count*(len(with)-len(old)) > maxValueBytes {
		return types.WrapErr(ErrTooLarge)
	}
	return types.String(strings.Replace(string(text), string(old), string(with), count))
}

// join is CEL's, except that it stops at the memory limit.
func join(args ...ref.Val) ref.Val {
	list, isList := args[0].(traits.Lister)
	separator, isText := types.String(""), true
	if len(args) > 1 {
		separator, isText = args[1].(types.String)
	}
	if !isList || !isText {
		return types.NoSuchOverloadErr()
	}
	var parts []string
	size := 0
	for items := list.Iterator(); items.HasNext() == types.True; {
		item := items.Next()
		part, isText := item.(types.String)
		if !isText {
			return types.MaybeNoSuchOverloadErr(item)
		}
		parts, size = append(parts, string(part)), size+len(part)+len(separator)
		if size > maxValueBytes {
			return types.WrapErr(ErrTooLarge)
		}
	}
	return types.String(strings.Join(parts, string(separator)))
}

// orderedFunction has a name that no expression can spell.
const orderedFunction = "@ordered"

// prepareTree edits a parsed expression in two ways. Each loop over a map takes its keys in
// order: Go's own order is random, and a send that is repeated after a crash must have the
// same bytes. And arithmetic gives dyn, since CEL would take x * 100 to be an int.
func prepareTree(tree *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		id++
		switch loop, call := e.AsComprehension(), e.AsCall(); {
		case e.Kind() == ast.ComprehensionKind:
			e.SetKindCase(factory.NewComprehension(e.ID(), factory.NewCall(id, orderedFunction, loop.IterRange()),
				loop.IterVar(), loop.AccuVar(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result()))
		case slices.Contains(arithmetic, call.FunctionName()) && call.Args()[0].AsIdent() != factory.AccuIdentName():
			e.SetKindCase(factory.NewCall(e.ID(), "dyn", factory.NewCall(id, call.FunctionName(), call.Args()...)))
		}
	}))
}

var arithmetic = []string{operators.Add, operators.Subtract, operators.Multiply, operators.Divide}

// ordered returns the sorted keys of a map, and anything else as it is.
func ordered(value ref.Val) ref.Val {
	fields, isMap := value.(traits.Mapper)
	if !isMap {
		return value
	}
	var keys []ref.Val
	for names := fields.Iterator(); names.HasNext() == types.True; {
		keys = append(keys, names.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int { return strings.Compare(types.Format(a), types.Format(b)) })
	return types.NewRefValList(types.DefaultTypeAdapter, keys)
}
