package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// pathOf returns the path that e names, as a.b and a["b"] do, or nil.
func pathOf(e ast.Expr) []string {
	if e.Kind() == ast.IdentKind {
		return []string{e.AsIdent()}
	}
	if operand, name := stepOf(e); operand != nil {
		if path := pathOf(operand); path != nil {
			return append(path, name)
		}
	}
	return nil
}

// stepOf splits the selection of one named field. For anything else, operand is nil.
func stepOf(e ast.Expr) (operand ast.Expr, name string) {
	if e.Kind() == ast.SelectKind && !e.AsSelect().IsTestOnly() {
		return e.AsSelect().Operand(), e.AsSelect().FieldName()
	}
	if e.Kind() == ast.CallKind && e.AsCall().FunctionName() == operators.Index {
		args := e.AsCall().Args()
		if name, ok := args[1].AsLiteral().(types.String); ok {
			return args[0], string(name)
		}
	}
	return nil, ""
}

// readsOf finds the longest path at each use of a variable.
func readsOf(tree *ast.AST) [][]string {
	var reads [][]string
	var visit func(e ast.NavigableExpr, bound []string)
	visit = func(e ast.NavigableExpr, bound []string) {
		if path := pathOf(e); path != nil {
			if !slices.Contains(bound, path[0]) {
				path[0] = strings.TrimPrefix(path[0], ".") // the dot reaches past a loop variable
				reads = append(reads, path)
			}
			return
		}
		for _, child := range e.Children() {
			if loop := e.AsComprehension(); e.Kind() == ast.ComprehensionKind && child.ID() != loop.IterRange().ID() {
				visit(child, append(slices.Clip(bound), loop.IterVar(), loop.AccuVar()))
			} else {
				visit(child, bound)
			}
		}
	}
	visit(ast.NavigateAST(tree), nil)
	return reads
}

// checkField refuses a misspelt field of message or error, which would otherwise
// never match and never say so.
func checkField(path []string) error {
	if path[0] != "message" && path[0] != "error" {
		return nil
	}
	complete := &activation{Message: &dlqv1.Message{Origin: &dlqv1.Origin{Partition: new(int32)}}}
	value, _ := complete.ResolveName(path[0])
	for i := 1; i < len(path); i++ {
		fields, ok := value.(map[string]any)
		if !ok {
			return fmt.Errorf("%s has no fields", strings.Join(path[:i], "."))
		}
		value, ok = fields[path[i]]
		if !ok {
			return fmt.Errorf("%s has no field %q; it has %s",
				strings.Join(path[:i], "."), path[i], strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
	}
	return nil
}
