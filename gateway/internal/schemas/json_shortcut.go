package schemas

import (
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// shortcut proves most valid payloads valid without allocating, where the library
// spends several allocations on each value and big.Rat arithmetic on each number.
// It never calls a payload invalid: what it does not accept, the library judges.
type shortcut struct {
	schema *jsonschema.Schema
	// delegate is set when the schema has a keyword that only the library knows.
	delegate bool

	allowsNull, allowsBoolean, allowsString, allowsNumber, allowsInteger, allowsArray, allowsObject bool

	// A number strictly between these is within the exact bounds.
	above, below float64
	// choices is the enum or const; nil allows any value.
	choices      []any
	properties   map[string]*shortcut
	additional   *shortcut
	items        *shortcut
	allOf, anyOf []*shortcut
}

// shortcutFields are the fields of jsonschema.Schema that a shortcut checks, or
// that assert nothing.
var shortcutFields = strings.Fields(`
	DraftVersion Location ID Anchor Title Description Default Comment ReadOnly WriteOnly Examples Deprecated
	Ref AllOf AnyOf Types Enum Const Format Required Properties AdditionalProperties MinItems MaxItems Items Items2020
	MinLength MaxLength Pattern Minimum Maximum ExclusiveMinimum ExclusiveMaximum`)

// maxHops bounds the references followed for one value, in case they form a cycle.
const maxHops = 8

func needsLibrary(schema *jsonschema.Schema) bool {
	for field, value := range reflect.ValueOf(schema).Elem().Fields() {
		if field.IsExported() && !value.IsZero() && !slices.Contains(shortcutFields, field.Name) {
			return true
		}
	}
	_, tuple := schema.Items.([]*jsonschema.Schema)
	return tuple || schema.Enum != nil && (schema.Const != nil || len(schema.Enum.Values) == 0)
}

func newShortcut(schema *jsonschema.Schema, built map[*jsonschema.Schema]*shortcut) *shortcut {
	if schema == nil || built[schema] != nil {
		return built[schema]
	}
	s := &shortcut{schema: schema, delegate: needsLibrary(schema), properties: map[string]*shortcut{}}
	built[schema] = s
	if s.delegate {
		return s
	}
	allows := func(name string) bool {
		return schema.Types == nil || slices.Contains(schema.Types.ToStrings(), name)
	}
	s.allowsNull, s.allowsBoolean, s.allowsString = allows("null"), allows("boolean"), allows("string")
	s.allowsNumber, s.allowsInteger = allows("number"), allows("integer")
	s.allowsArray, s.allowsObject = allows("array"), allows("object")
	s.above = max(nearest(schema.Minimum, math.Inf(-1)), nearest(schema.ExclusiveMinimum, math.Inf(-1)))
	s.below = min(nearest(schema.Maximum, math.Inf(1)), nearest(schema.ExclusiveMaximum, math.Inf(1)))
	if schema.Enum != nil {
		s.choices = schema.Enum.Values
	} else if schema.Const != nil {
		s.choices = []any{*schema.Const}
	}

	for name, property := range schema.Properties {
		s.properties[name] = newShortcut(property, built)
	}
	additional, _ := schema.AdditionalProperties.(*jsonschema.Schema)
	s.additional = newShortcut(additional, built)
	items, draft7 := schema.Items.(*jsonschema.Schema)
	if !draft7 {
		items = schema.Items2020
	}
	s.items = newShortcut(items, built)
	if schema.Ref != nil {
		s.allOf = append(s.allOf, newShortcut(schema.Ref, built))
	}
	for _, part := range schema.AllOf {
		s.allOf = append(s.allOf, newShortcut(part, built))
	}
	for _, part := range schema.AnyOf {
		s.anyOf = append(s.anyOf, newShortcut(part, built))
	}
	return s
}

func nearest(bound *big.Rat, none float64) float64 {
	if bound == nil {
		return none
	}
	rounded, _ := bound.Float64()
	return rounded
}

// accepts returns true only for a valid value.
func (s *shortcut) accepts(value any, hops int) bool {
	if s.delegate {
		return s.schema.Validate(value) == nil
	}
	if hops > maxHops {
		return false
	}
	var accepted bool
	switch typed := value.(type) {
	case nil:
		accepted = s.allowsNull && s.isChoice(value)
	case bool:
		accepted = s.allowsBoolean && s.isChoice(value)
	case string:
		accepted = s.allowsString && s.isChoice(value) && s.acceptsString(typed) &&
			(s.schema.Format == nil || s.schema.Format.Validate(value) == nil)
	case json.Number:
		if !s.allowsNumber && !s.allowsInteger {
			return false
		}
		if !s.isChoice(value) || !s.acceptsNumber(typed) {
			// It may be on a bound, or spelt another way, as 1.0 is.
			return s.schema.Validate(value) == nil
		}
		accepted = true
	case []any:
		accepted = s.allowsArray && s.choices == nil && s.acceptsArray(typed)
	case map[string]any:
		accepted = s.allowsObject && s.choices == nil && s.acceptsObject(typed)
	}
	for _, part := range s.allOf {
		accepted = accepted && part.accepts(value, hops+1)
	}
	return accepted && (s.anyOf == nil || slices.ContainsFunc(s.anyOf, func(part *shortcut) bool { return part.accepts(value, hops+1) }))
}

// isChoice takes a scalar; comparing two maps or two slices would panic.
func (s *shortcut) isChoice(scalar any) bool {
	return s.choices == nil || slices.Contains(s.choices, scalar)
}

func within(count int, least, most *int) bool {
	return (least == nil || count >= *least) && (most == nil || count <= *most)
}

func (s *shortcut) acceptsString(text string) bool {
	schema := s.schema
	if (schema.MinLength != nil || schema.MaxLength != nil) && !within(utf8.RuneCountInString(text), schema.MinLength, schema.MaxLength) {
		return false
	}
	return schema.Pattern == nil || schema.Pattern.MatchString(text)
}

func (s *shortcut) acceptsNumber(number json.Number) bool {
	whole := !strings.ContainsAny(string(number), ".eE")
	if !whole && !s.allowsNumber {
		return false
	}
	rounded, err := number.Float64()
	if err != nil {
		return false
	}
	// Rounding keeps order, so a strict comparison holds of the exact values too. A
	// small whole number on an inclusive whole bound, such as 0, is exact already.
	exact := whole && math.Abs(rounded) < 1<<53
	isOn := func(bound float64, inclusive, exclusive *big.Rat) bool {
		return exact && rounded == bound && exclusive == nil && inclusive.IsInt()
	}
	return (rounded > s.above || isOn(s.above, s.schema.Minimum, s.schema.ExclusiveMinimum)) &&
		(rounded < s.below || isOn(s.below, s.schema.Maximum, s.schema.ExclusiveMaximum))
}

func (s *shortcut) acceptsArray(items []any) bool {
	return within(len(items), s.schema.MinItems, s.schema.MaxItems) &&
		(s.items == nil || !slices.ContainsFunc(items, func(item any) bool { return !s.items.accepts(item, 0) }))
}

func (s *shortcut) acceptsObject(object map[string]any) bool {
	for _, name := range s.schema.Required {
		if _, present := object[name]; !present {
			return false
		}
	}
	closed := s.schema.AdditionalProperties == false
	for name, value := range object {
		property := s.properties[name]
		if property == nil {
			property = s.additional
		}
		if property == nil && closed || property != nil && !property.accepts(value, 0) {
			return false
		}
	}
	return true
}
