package store

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// One step of a rewrite covers this many rows and bytes, so that other writes get their turn.
const (
	rewriteRows  = 512
	rewriteBytes = 2 << 20
)

// rewrite changes the sealed columns of a table, while the store is in use.
type rewrite struct {
	table   privateTable
	columns []sealedColumn
	// routes limits it to the rows of these routes, unless it is nil.
	routes []int64
	// edit returns a value's replacement, or nil to keep it. Without an edit, every
	// value is brought to the current key.
	edit func(column sealedColumn, plain []byte) []byte
}

// rowChange is a row's primary key, then a value or nil for each column, then any new key hash.
type rowChange []any

// run goes through the table once. It calls progress with the rows of each step.
func (w rewrite) run(ctx context.Context, s *Store, progress func(rows int)) error {
	write := s.Write
	if w.edit != nil {
		// An erasure must work on a full disk. A change of key can wait.
		write = s.WriteEvenIfFull
	}
	for after := []any(nil); ; {
		// The first look takes no lock. Most rows need no change.
		look := s.newTx(s.reader(ctx), s.housekeeping, true)
		first, last, rows := w.nextRange(look.session, after)
		if rows == 0 {
			return look.err
		}
		inRange, bounds := w.compareKey(">=")+" AND "+w.compareKey("<="), slices.Concat(first, last)
		byRoute := w.changes(look, inRange, bounds)
		if look.err != nil {
			return look.err
		}
		for _, route := range slices.Sorted(maps.Keys(byRoute)) {
			locked := route
			if route == 0 {
				locked = s.housekeeping
			}
			err := write(ctx, locked, func(tx *Tx) error {
				w.apply(tx, inRange+" AND "+w.routeSQL()+" + 0 = ?", append(slices.Clip(bounds), route))
				return nil
			})
			if err != nil {
				return err
			}
		}
		after = last
		progress(rows)
	}
}

// rewriteKeys brings the rows that have some old forms of a key to the current form. A
// write calls it before it adds a row with that key, so that no row exists in two forms.
func (tx *Tx) rewriteKeys(table privateTable, column string, forms keyList) {
	if tx.keyState.rewriting() && len(forms) > 0 {
		rewrite{table: table, columns: table.columns()}.apply(tx, "route = ? AND "+column+" {in keys}", args(tx.Route.ID, forms))
	}
}

func (w rewrite) keySQL() string { return strings.Join(w.table.key, ", ") }

// routeSQL gives 0 for a row that belongs to no route.
func (w rewrite) routeSQL() string {
	if w.table.route == "" {
		return "0"
	}
	return "coalesce(" + w.table.route + ", 0)"
}

func (w rewrite) compareKey(operator string) string {
	return "(" + w.keySQL() + ") " + operator + " (?" + strings.Repeat(", ?", len(w.table.key)-1) + ")"
}

// sizeSQL is the bytes in a row's columns. Neither database reads a large value to measure it.
func (w rewrite) sizeSQL() string {
	var sizes []string
	for _, column := range w.columns {
		sizes = append(sizes, "coalesce(octet_length("+column.name+"), 0)")
	}
	return strings.Join(sizes, " + ")
}

// scope adds the conditions that leave out empty rows and those of other routes.
func (w rewrite) scope(where string, values []any) (string, []any) {
	where += " AND " + w.sizeSQL() + " > 0"
	if w.edit != nil && w.table.spared != "" {
		where += " AND NOT (" + w.table.spared + ")"
	}
	if w.routes == nil {
		return where, values
	}
	return where + " AND " + w.routeSQL() + " {in ints}", append(slices.Clip(values), w.routes)
}

// nextRange returns the first and the last primary key of the next step.
func (w rewrite) nextRange(r *session, after []any) (first, last []any, rows int) {
	where := "TRUE"
	if after != nil {
		where = w.compareKey(">")
	}
	where, values := w.scope(where, after)
	key := make([]any, len(w.table.key))
	var size, total int64
	r.each("SELECT "+w.keySQL()+", "+w.sizeSQL()+" FROM "+w.table.name+" WHERE "+where+" ORDER BY "+w.keySQL()+" LIMIT ?",
		append(slices.Clip(values), rewriteRows), append(pointersTo(key), &size), func() {
			total += size
			if rows == 0 {
				first = slices.Clone(key)
			}
			if rows == 0 || total <= rewriteBytes {
				last, rows = slices.Clone(key), rows+1
			}
		})
	if r.err != nil {
		return nil, nil, 0
	}
	return first, last, rows
}

func pointersTo[T any](values []T) []any {
	pointers := make([]any, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	return pointers
}

// changes returns, by route, what must change in the rows that a condition selects.
func (w rewrite) changes(tx *Tx, where string, values []any) map[int64][]rowChange {
	query := "SELECT " + w.routeSQL() + ", " + w.keySQL()
	for _, column := range w.columns {
		query += ", " + column.name
	}
	where, values = w.scope(where, values)
	var route int64
	key, stored := make([]any, len(w.table.key)), make([]sql.RawBytes, len(w.columns))
	byRoute := map[int64][]rowChange{}
	tx.each(query+" FROM "+w.table.name+" WHERE "+where, values, slices.Concat(args(&route), pointersTo(key), pointersTo(stored)), func() {
		change, changed := rowChange(slices.Clone(key)), false
		var hash any
		for i, column := range w.columns {
			replacement := w.replacement(tx, column, stored[i])
			changed = changed || replacement != nil
			switch {
			case replacement == nil:
				change = append(change, nil)
			case column.form == textForm:
				change = append(change, string(replacement))
			default:
				change = append(change, replacement)
			}
			if replacement != nil && column.name == "business_key" {
				hash = keyHash(route, string(replacement))
			}
		}
		if w.table.keyHashed {
			change = append(change, hash)
		}
		if changed {
			byRoute[route] = append(byRoute[route], change)
		}
	})
	return byRoute
}

// replacement returns what to store in place of a value, or nil.
func (w rewrite) replacement(tx *Tx, column sealedColumn, stored []byte) []byte {
	if len(stored) == 0 {
		return nil
	}
	plain, key := column.form.open(tx.keys.ring(), stored)
	if w.edit != nil {
		plain = w.edit(column, plain)
	} else if key == tx.keyState.current {
		return nil
	}
	if plain == nil {
		return nil
	}
	replacement := column.form.seal(tx.keyState.current, plain)
	if bytes.Equal(replacement, stored) {
		return nil
	}
	return replacement
}

// apply changes the rows that a condition selects.
func (w rewrite) apply(tx *Tx, where string, values []any) {
	for _, changes := range w.changes(tx, where, values) {
		if w.table.name != "letters" {
			w.update(tx, changes)
			continue
		}
		ids := make([]int64, len(changes))
		for i, change := range changes {
			ids[i] = change[0].(int64)
		}
		tx.reindexKeys(ids, func() { w.update(tx, changes) })
	}
}

func (w rewrite) update(tx *Tx, changes []rowChange) {
	// Halving keeps the number of distinct statements small.
	for rows := 64; len(changes) > 0; rows /= 2 {
		for ; len(changes) >= rows; changes = changes[rows:] {
			tx.exec(w.updateSQL(changes[0], rows), slices.Concat(changes[:rows]...)...)
		}
	}
}

// updateSQL changes several rows at once. PostgreSQL must be told the type of each value.
func (w rewrite) updateSQL(example rowChange, rows int) string {
	var values, same, sets []string
	add := func(sqlType string) (name string) {
		values = append(values, "CAST(? AS "+sqlType+")")
		return fmt.Sprint("v.column", len(values))
	}
	set := func(column, sqlType string) { sets = append(sets, column+" = coalesce("+add(sqlType)+", "+column+")") }
	for i, column := range w.table.key {
		switch example[i].(type) {
		case []byte:
			same = append(same, column+" = "+add("{bytes}"))
		case string:
			same = append(same, column+" = "+add("TEXT"))
		default:
			same = append(same, column+" = "+add("BIGINT"))
		}
	}
	for _, column := range w.columns {
		if column.form == textForm {
			set(column.name, "TEXT")
		} else {
			set(column.name, "{bytes}")
		}
	}
	if w.table.keyHashed {
		set("key_hash", "BIGINT")
	}
	list := strings.Repeat(",("+strings.Join(values, ",")+")", rows)[1:]
	return "UPDATE " + w.table.name + " SET " + strings.Join(sets, ", ") + " FROM (VALUES " + list + ") v WHERE " + strings.Join(same, " AND ")
}
