package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// Hidden is a value that expressions must not see. CEL gets an error in its place, so no
// result, error or cost can depend on it.
type Hidden interface {
	// HidesName says that the name of the field that holds it is hidden too.
	HidesName() bool
}

func toCEL(value any) ref.Val {
	switch value := value.(type) {
	case Hidden:
		return types.WrapErr(ErrHidden)
	case map[string]any:
		fields := make(map[ref.Val]ref.Val, len(value))
		for name, field := range value {
			if hidden, isHidden := field.(Hidden); !isHidden || !hidden.HidesName() {
				fields[types.String(name)] = toCEL(field)
			}
		}
		return types.NewRefValMap(types.DefaultTypeAdapter, fields)
	case []any:
		items := make([]ref.Val, len(value))
		for i, item := range value {
			items[i] = toCEL(item)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case json.Number:
		if integer := (jsonAdapter{}).NativeToValue(value); integer.Type() != types.DoubleType {
			return integer
		}
		return decimal{text: string(value)}
	}
	return jsonAdapter{}.NativeToValue(value)
}

// errResultTooLarge is for results that each pass the memory limit, but not together.
var errResultTooLarge = errors.New("the new values pass the size limit")

func (a *Allowance) spend(bytes int) error {
	a.bytes -= bytes
	if a.bytes < 0 {
		return errResultTooLarge
	}
	return nil
}

// fromCEL returns a result, and takes about its size as JSON from the allowance.
func (a *Allowance) fromCEL(value ref.Val) (any, error) {
	const smallValue = 4
	if err := a.spend(smallValue); err != nil {
		return nil, err
	}
	switch value := value.(type) {
	case *types.Err:
		return nil, value
	case types.Null:
		return nil, nil
	case types.Bool:
		return bool(value), nil
	case types.String:
		return strings.Clone(string(value)), a.spend(len(value))
	case types.Bytes:
		return []byte(value), a.spend(len(value))
	case types.Timestamp:
		return value.UTC(), nil
	case types.Duration:
		return a.fromCEL(value.ConvertToType(types.StringType))
	case traits.Mapper:
		return a.fromMap(value)
	case traits.Lister:
		items := []any{}
		for list := value.Iterator(); list.HasNext() == types.True; {
			item, err := a.fromCEL(list.Next())
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	}
	number, isNumber := asDecimal(value)
	switch {
	case !isNumber:
		return nil, fmt.Errorf("the result is a %s that JSON cannot hold", value.Type().TypeName())
	case number.fraction != nil:
		return nil, errEndless
	}
	return json.Number(number.text), a.spend(len(number.text))
}

func (a *Allowance) fromMap(fields traits.Mapper) (any, error) {
	object := map[string]any{}
	for names := ordered(fields).(traits.Lister).Iterator(); names.HasNext() == types.True; {
		name, isText := names.Next().(types.String)
		if !isText {
			return nil, errors.New("the result is a map with a key that is not text")
		}
		field, err := a.fromCEL(fields.Get(name))
		if err == nil {
			err = a.spend(len(name))
		}
		if err != nil {
			return nil, err
		}
		object[string(name)] = field
	}
	return object, nil
}
