package expr

import (
	"fmt"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
)

// Literals returns the texts and whole numbers that an expression spells out, without the
// names of fields. It returns nothing for an expression that does not parse.
func Literals(source string) (literals []string) {
	env, err := environment()
	if err != nil {
		return nil
	}
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil
	}
	var visit func(e ast.NavigableExpr)
	visit = func(e ast.NavigableExpr) {
		if pathOf(e) != nil {
			return
		}
		switch literal := e.AsLiteral().(type) {
		case types.String, types.Int, types.Uint:
			literals = append(literals, fmt.Sprint(literal.Value()))
		}
		for _, child := range e.Children() {
			visit(child)
		}
	}
	visit(ast.NavigateAST(parsed.NativeRep()))
	return literals
}
