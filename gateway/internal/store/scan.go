package store

import (
	"database/sql"
	"fmt"
	"reflect"
)

// integerColumn scans into any kind of signed integer. Left to itself, database/sql takes
// several times as long, and goes through text for a type such as dlqv1.State.
type integerColumn struct{ target reflect.Value }

func (c *integerColumn) Scan(value any) error {
	n, isInteger := value.(int64)
	if !isInteger {
		// PostgreSQL gives a sum as text.
		var other sql.NullInt64
		if err := other.Scan(value); err != nil || !other.Valid {
			return fmt.Errorf("a column of type %T is not an integer", value)
		}
		n = other.Int64
	}
	if c.target.OverflowInt(n) {
		return fmt.Errorf("%d does not fit %s", n, c.target.Type())
	}
	c.target.SetInt(n)
	return nil
}

// withIntegerColumns returns the destinations for Rows.Scan, with each integer's in an integerColumn.
func withIntegerColumns(dest []any) []any {
	wrapped, columns := make([]any, len(dest)), make([]integerColumn, len(dest))
	for i, pointer := range dest {
		wrapped[i], columns[i].target = pointer, reflect.ValueOf(pointer).Elem()
		if columns[i].target.CanInt() {
			wrapped[i] = &columns[i]
		}
	}
	return wrapped
}
