package expr

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// maxDigits bounds the numbers of arithmetic, so that one operation is always cheap.
const maxDigits = 100

// ErrNotANumber says that decimal() was given text that is no number.
var ErrNotANumber = errors.New("decimal(): the text is not a number")

var (
	errTooManyDigits = fmt.Errorf("a number has more than %d digits", maxDigits)
	errEndless       = errors.New("the division has no exact result; use round(x, places)")
)

// decimal is an exact number. To CEL its type is double, as it is in a filter.
type decimal struct {
	// text is a JSON number. It is empty for a fraction.
	text string
	// fraction is set for a quotient whose digits never end, such as 1/3.
	fraction *big.Rat
}

var numberText = regexp.MustCompile(`^([+-]?)(\d*)(?:\.(\d*))?([eE][+-]?\d{1,3})?$`)

// ParseDecimal returns text as a JSON number with the same digits. It accepts what JSON
// does not: spaces around it, a plus sign, zeros in front, and ".5" or "5.".
func ParseDecimal(text string) (string, bool) {
	if len(text) > 10*maxDigits {
		return "", false
	}
	parts := numberText.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil || parts[2]+parts[3] == "" {
		return "", false
	}
	number := strings.TrimLeft(parts[2], "0")
	if number == "" {
		number = "0"
	}
	if parts[3] != "" {
		number += "." + parts[3]
	}
	return strings.TrimPrefix(parts[1], "+") + number + parts[4], true
}

// asDecimal is false for a value that is not a finite number.
func asDecimal(value ref.Val) (decimal, bool) {
	switch value := value.(type) {
	case decimal:
		return value, true
	case types.Int:
		return decimal{text: strconv.FormatInt(int64(value), 10)}, true
	case types.Uint:
		return decimal{text: strconv.FormatUint(uint64(value), 10)}, true
	case types.Double:
		text := strconv.FormatFloat(float64(value), 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return decimal{text: text}, !math.IsNaN(float64(value)) && !math.IsInf(float64(value), 0)
	}
	return decimal{}, false
}

// toDecimal is the function decimal().
func toDecimal(value ref.Val) ref.Val {
	if text, isText := value.(types.String); isText {
		number, ok := ParseDecimal(string(text))
		if !ok {
			return types.WrapErr(ErrNotANumber)
		}
		return decimal{text: number}
	}
	if number, ok := asDecimal(value); ok {
		return number
	}
	return types.NewErr("decimal(): got %s, want text or a number", value.Type().TypeName())
}

// round is the function round(). A half goes away from zero.
func round(value, places ref.Val) ref.Val {
	number, isNumber := asDecimal(value)
	count, isInt := places.(types.Int)
	if !isNumber || !isInt || count < 0 || count > maxDigits {
		return types.NewErr("round(): give a number, and from 0 to %d places", maxDigits)
	}
	exact, err := number.exact()
	if err != nil {
		return types.WrapErr(err)
	}
	// Reading it back turns -0.00 into 0.00.
	rounded, _ := new(big.Rat).SetString(exact.FloatString(int(count)))
	return decimal{text: rounded.FloatString(int(count))}
}

func (d decimal) exact() (*big.Rat, error) {
	if d.fraction != nil {
		return d.fraction, nil
	}
	digits, exponent := d.split()
	if len(digits)+max(exponent, -exponent) > maxDigits+len("-.") {
		return nil, errTooManyDigits
	}
	exact, _ := new(big.Rat).SetString(d.text)
	return exact, nil
}

func (d decimal) split() (digits string, exponent int) {
	digits, power, _ := strings.Cut(strings.ToLower(d.text), "e")
	exponent, _ = strconv.Atoi(power) // No exponent is zero.
	return digits, exponent
}

// places counts the digits after the point, with the zeros at the end.
func (d decimal) places() int {
	digits, exponent := d.split()
	_, after, _ := strings.Cut(digits, ".")
	return max(len(after)-exponent, 0)
}

// calculate keeps places as one does on paper: 12.50 + 1 is 13.50.
func (d decimal) calculate(operator string, other decimal) ref.Val {
	a, errA := d.exact()
	b, errB := other.exact()
	if errA != nil || errB != nil {
		return types.WrapErr(errTooManyDigits)
	}
	result, places := new(big.Rat), max(d.places(), other.places())
	switch operator {
	case operators.Add:
		result.Add(a, b)
	case operators.Subtract:
		result.Sub(a, b)
	case operators.Multiply:
		result, places = result.Mul(a, b), d.places()+other.places()
	default:
		if b.Sign() == 0 {
			return types.NewErr("division by zero")
		}
		result, places = result.Quo(a, b), d.places()-other.places()
	}
	const bitsPerDigit = 4
	if max(result.Num().BitLen(), result.Denom().BitLen()) > bitsPerDigit*maxDigits {
		return types.WrapErr(errTooManyDigits)
	}
	needed, ends := result.FloatPrec()
	if !ends {
		return decimal{fraction: result}
	}
	return decimal{text: result.FloatString(max(needed, places))}
}

// Compare implements traits.Comparer.
func (d decimal) Compare(value ref.Val) ref.Val {
	other, ok := asDecimal(value)
	if !ok {
		return types.MaybeNoSuchOverloadErr(value)
	}
	a, errA := d.exact()
	b, errB := other.exact()
	if errA != nil || errB != nil {
		return types.WrapErr(errTooManyDigits)
	}
	return types.Int(a.Cmp(b))
}

// Negate implements traits.Negater.
func (d decimal) Negate() ref.Val { return decimal{text: "0"}.calculate(operators.Subtract, d) }

// Equal implements ref.Val.
func (d decimal) Equal(other ref.Val) ref.Val { return types.Bool(d.Compare(other) == types.IntZero) }

// Type implements ref.Val.
func (d decimal) Type() ref.Type { return types.DoubleType }

// Value implements ref.Val. It is the nearest float64.
func (d decimal) Value() any {
	if d.fraction != nil {
		nearest, _ := d.fraction.Float64()
		return nearest
	}
	nearest, _ := strconv.ParseFloat(d.text, 64) // Out of range is an infinity.
	return nearest
}

// ConvertToNative implements ref.Val.
func (d decimal) ConvertToNative(to reflect.Type) (any, error) {
	return types.Double(d.Value().(float64)).ConvertToNative(to)
}

// ConvertToType implements ref.Val. An integer drops the places, as int() does for a double.
func (d decimal) ConvertToType(to ref.Type) ref.Val {
	switch to {
	case types.DoubleType:
		return d
	case types.TypeType:
		return types.DoubleType
	case types.StringType:
		if d.fraction != nil {
			return types.WrapErr(errEndless)
		}
		return types.String(d.text)
	case types.IntType, types.UintType:
		exact, err := d.exact()
		if err != nil {
			return types.WrapErr(err)
		}
		return types.String(new(big.Int).Quo(exact.Num(), exact.Denom()).String()).ConvertToType(to)
	}
	return types.NewErr("a number cannot become %s", to.TypeName())
}
