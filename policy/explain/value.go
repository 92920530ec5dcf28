package explain

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// kind is a type of value, as a person would name it.
type kind int

const (
	kindOther kind = iota
	kindNull
	kindText
	kindNumber
	// kindDecimal is a number with a point or an exponent. It is also a kindNumber.
	kindDecimal
	kindBool
	kindList
	kindObject
	kinds
)

// kindNames has each kind in words, and how CEL tests the result of type() for it.
var kindNames = [kinds]struct{ words, test string }{
	kindText:    {"text", "== string"},
	kindNumber:  {"a number", "in [int, uint, double]"},
	kindDecimal: {"a decimal number", "== double"},
	kindBool:    {"true or false", "== bool"},
	kindList:    {"a list", "== list"},
	kindObject:  {"an object", "== map"},
}

func kindOf(value any) kind {
	switch value := value.(type) {
	case nil:
		return kindNull
	case string:
		return kindText
	case json.Number:
		if !isInteger(string(value)) {
			return kindDecimal
		}
		return kindNumber
	case float64:
		return kindDecimal
	case int32, int64, uint64:
		return kindNumber
	case bool:
		return kindBool
	case []any:
		return kindList
	case map[string]any:
		return kindObject
	}
	return kindOther
}

// isInteger says whether CEL reads a JSON number as an int or a uint.
func isInteger(number string) bool {
	const alwaysFits = 18
	if strings.ContainsAny(number, ".eE") {
		return false
	}
	if len(number) <= alwaysFits {
		return true
	}
	_, signedErr := strconv.ParseInt(number, 10, 64)
	_, unsignedErr := strconv.ParseUint(number, 10, 64)
	return signedErr == nil || unsignedErr == nil
}

// exactBelow is the size from which a float64 cannot hold every whole number.
const exactBelow = 1 << 53

func numberOf(value any) (number float64, ok bool) {
	switch value := value.(type) {
	case json.Number:
		number, _ = value.Float64() // out of range is an infinity
	case float64:
		number = value
	case int32:
		number = float64(value)
	case int64:
		number = float64(value)
	case uint64:
		number = float64(value)
	default:
		return 0, false
	}
	return number, true
}

func isExact(number float64) bool { return math.Abs(number) < exactBelow }

// constantOf returns a value in the one form that conditions compare with: a string, a
// bool, a float64, or an int64 that a float64 cannot hold. It is nil for any other value.
func constantOf(value any) any {
	if number, ok := numberOf(value); ok && isExact(number) {
		return number
	}
	switch value := value.(type) {
	case string, bool, int64:
		return value
	case json.Number:
		if large, err := value.Int64(); err == nil {
			return large
		}
	}
	return nil
}

// spell writes a constant as CEL reads it.
func spell(constant any) string {
	switch constant := constant.(type) {
	case string:
		return strconv.Quote(constant)
	case bool:
		return strconv.FormatBool(constant)
	case int64:
		return strconv.FormatInt(constant, 10)
	case float64:
		if constant == math.Trunc(constant) {
			return strconv.FormatInt(int64(constant), 10)
		}
		return strconv.FormatFloat(constant, 'g', -1, 64)
	}
	return "null"
}

// sizeOf is CEL's size().
func sizeOf(value any) (size int, ok bool) {
	switch value := value.(type) {
	case string:
		return utf8.RuneCountInString(value), true
	case []byte:
		return len(value), true
	case []any:
		return len(value), true
	case map[string]any:
		return len(value), true
	}
	return 0, false
}
