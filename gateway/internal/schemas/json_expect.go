package schemas

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dlq-gateway/dlq/policy/repair"
)

// expect merges every subschema that can apply at a path. Some may not apply to this
// payload, so what is made from the answer must be checked.
func (d *jsonDocument) expect(path repair.Path) (want repair.Expectation) {
	applying := withBranches(nil, d.codec.schema)
	for _, segment := range path {
		var below []*jsonschema.Schema
		for _, schema := range applying {
			below = withBranches(below, subschemasAt(schema, segment)...)
		}
		applying = below
	}
	for _, schema := range applying {
		if schema.Types != nil {
			types := schema.Types.ToStrings()
			want.Number = want.Number || slices.Contains(types, "number") || slices.Contains(types, "integer")
		}
		if schema.Default != nil && !want.HasDefault {
			want.Default, want.HasDefault = *schema.Default, true
		}
		want.Enum = append(want.Enum, allowedTexts(schema)...)
		want.Fields = slices.Concat(want.Fields, slices.Collect(maps.Keys(schema.Properties)), schema.Required)
	}
	slices.Sort(want.Fields)
	want.Fields = slices.Compact(want.Fields)
	return want
}

// withBranches adds schemas to a list, with those that they apply to the same value.
func withBranches(list []*jsonschema.Schema, schemas ...*jsonschema.Schema) []*jsonschema.Schema {
	for _, s := range schemas {
		if s != nil && !slices.Contains(list, s) {
			list = withBranches(append(list, s), slices.Concat([]*jsonschema.Schema{s.Ref, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)...)
		}
	}
	return list
}

// subschemasAt can return nil schemas.
func subschemasAt(s *jsonschema.Schema, at repair.Segment) []*jsonschema.Schema {
	if at.IsItem {
		items, _ := s.Items.(*jsonschema.Schema)
		return []*jsonschema.Schema{items, s.Items2020}
	}
	if field := s.Properties[at.Name]; field != nil {
		return []*jsonschema.Schema{field}
	}
	others, _ := s.AdditionalProperties.(*jsonschema.Schema)
	return []*jsonschema.Schema{others}
}

func allowedTexts(s *jsonschema.Schema) (texts []string) {
	var values []any
	if s.Enum != nil {
		values = s.Enum.Values
	} else if s.Const != nil {
		values = []any{*s.Const}
	}
	for _, value := range values {
		if text, isText := value.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}
