package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"
)

type connection interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// session runs statements until one fails. It then keeps that error and does
// nothing more, so a caller checks once, at the end.
type session struct {
	ctx     context.Context
	dialect *dialect
	conn    connection
	// timeout bounds each statement. Zero leaves that to ctx.
	timeout time.Duration
	// bulkInsert is the database's faster way to add many rows, if it has one.
	bulkInsert func(into string, values []any) error
	err        error

	keys       *keyring
	lastOpened textPair
}

const (
	minBulkRows = 32
	// insertRows, a power of two, is the most rows in one INSERT.
	insertRows = 256
)

func args(values ...any) []any { return values }

// fail keeps the first error as it is.
func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// check keeps the first error of the database, and says whether all is well.
func (s *session) check(err error) bool {
	switch {
	case err == nil:
	case s.dialect.full(err):
		s.fail(errDiskFull)
	default:
		s.fail(fmt.Errorf("%w: %w", ErrUnavailable, err))
	}
	return s.err == nil
}

func (s *session) deadline() (context.Context, context.CancelFunc) {
	if s.timeout == 0 {
		return s.ctx, func() {}
	}
	return context.WithTimeout(s.ctx, s.timeout)
}

// end commits the session's transaction, or rolls it back after an error.
func (s *session) end() {
	s.exec("COMMIT")
	if s.err != nil {
		// This fails only if the transaction is already gone.
		_, _ = s.conn.ExecContext(s.ctx, "ROLLBACK")
	}
}

// exec returns the number of rows changed.
func (s *session) exec(query string, values ...any) int64 {
	if s.err != nil {
		return 0
	}
	ctx, cancel := s.deadline()
	defer cancel()
	result, err := s.conn.ExecContext(ctx, s.dialect.translate(query), s.dialect.bind(values)...)
	if !s.check(err) {
		return 0
	}
	changed, err := result.RowsAffected()
	s.check(err)
	return changed
}

// each scans every row into dest and calls visit, which must not use the session.
func (s *session) each(query string, values, dest []any, visit func()) {
	if s.err != nil {
		return
	}
	ctx, cancel := s.deadline()
	defer cancel()
	rows, err := s.conn.QueryContext(ctx, s.dialect.translate(query), s.dialect.bind(values)...)
	if !s.check(err) {
		return
	}
	defer rows.Close()
	dest = withIntegerColumns(dest)
	for rows.Next() && s.check(rows.Scan(dest...)) {
		visit()
	}
	s.check(rows.Err())
}

// row scans a query's only row, and says whether there was one.
func (s *session) row(query string, values []any, dest ...any) (found bool) {
	s.each(query, values, dest, func() { found = true })
	return found
}

// ints returns a query's only column.
func (s *session) ints(query string, values ...any) (column []int64) {
	var value int64
	s.each(query, values, args(&value), func() { column = append(column, value) })
	return column
}

// insert adds rows, given one after another in values, to "table (columns)".
func (s *session) insert(into string, values []any, onConflict string) {
	width := strings.Count(into, ",") + 1
	if s.bulkInsert != nil && onConflict == "" && len(values) >= minBulkRows*width && s.err == nil {
		s.check(s.bulkInsert(into, values))
		return
	}
	row := ",(?" + strings.Repeat(",?", width-1) + ")"
	// Halving keeps the number of distinct statements small.
	for rows := insertRows; len(values) > 0 && s.err == nil; rows /= 2 {
		if len(values) < rows*width {
			continue
		}
		query := s.dialect.translate("INSERT {unjournaled} INTO " + into + " VALUES " + strings.Repeat(row, rows)[1:] + " " + onConflict)
		for ; len(values) >= rows*width && s.err == nil; values = values[rows*width:] {
			ctx, cancel := s.deadline()
			_, err := s.conn.ExecContext(ctx, query, values[:rows*width]...)
			cancel()
			s.check(err)
		}
	}
}

// among returns the condition that a column has one of the values, with its arguments.
// Reading a full or dense range beats finding each row.
func among(column string, values []int64) (string, []any) {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	if n := int64(len(distinct)); n > 1 {
		switch low, high := distinct[0], distinct[n-1]; {
		case uint64(high-low) < uint64(n):
			return column + " BETWEEN ? AND ?", args(low, high)
		case uint64(high-low) < uint64(2*n):
			return column + " BETWEEN ? AND ? AND " + column + " + 0 {in ints}", args(low, high, distinct)
		}
	}
	return column + " {in ints}", args(distinct)
}

// nullKey stores an empty key as NULL, which partial indexes leave out.
func nullKey(key string) any { return nullBytes([]byte(key)) }

func nullBytes(data []byte) any {
	if len(data) == 0 {
		return nil
	}
	return data
}

func nullText(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func int64s[T ~int32 | ~int64](values []T) []int64 {
	converted := make([]int64, len(values))
	for i, value := range values {
		converted[i] = int64(value)
	}
	return converted
}
