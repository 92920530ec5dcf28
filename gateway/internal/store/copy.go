package store

import (
	"context"
	"fmt"

	"github.com/pressly/goose/v3"

	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// CopyDetail is why the routes of a copied store are paused.
const CopyDetail = "this store is a restored copy, so its open letters may have been sent since the copy was made; " +
	"they are flagged possibleDuplicate. Look at them, then resume the route"

// IsCopy says that Open found the store to be a copy, and paused its routes.
func (s *Store) IsCopy() bool { return s.isCopy }

// noticeCopy compares where the store is with where it last was. A copy does not know what
// the original sent after it was made. So it pauses every route and flags every open letter.
// The new home is written last, so a crash halfway starts this again.
func (s *Store) noticeCopy(ctx context.Context) error {
	r := s.reader(ctx)
	var last string
	r.row("SELECT home FROM store", nil, &last)
	home := r.home()
	if home == last || r.err != nil {
		return r.err
	}

	// A PostgreSQL store has no home until its first start. A SQLite store has none until it is copied.
	s.isCopy = last != "" || s.dialect.goose == goose.DialectSQLite3
	if s.isCopy {
		r.exec("UPDATE routes SET paused = TRUE, pause_detail = ? WHERE name <> ?", CopyDetail, Housekeeping)
		r.exec("UPDATE letters SET flags = flags | ? WHERE "+isOpen, int64(lifecycle.PossibleDuplicate))
		// The original may have given these objects to letters since. They are not the copy's to delete.
		r.exec("DELETE FROM uploads")
		r.exec("DELETE FROM replicas")
		r.exec(`INSERT INTO audit (route, time, actor, action, target, letters, note, detail)
			SELECT id, ?, 'gateway', 'route.pause', '', 0, '', pause_detail FROM routes WHERE name <> ?`, int64(Now()), Housekeeping)
	}
	r.exec("UPDATE store SET home = ?", home)
	return r.err
}

// home returns a text that is different in a copy of the store.
func (s *session) home() string {
	if s.dialect.goose == goose.DialectSQLite3 {
		var stamp int64
		s.row("PRAGMA user_version", nil, &stamp)
		if stamp == 0 {
			return ""
		}
		return fmt.Sprint("backup ", stamp)
	}

	// A dump or a template gives the database or its tables new ids. A standby keeps all three.
	var database, table, cluster int64
	var mayReadCluster bool
	s.row(`SELECT oid::bigint, 'store'::regclass::oid::bigint, has_function_privilege('pg_control_system()', 'EXECUTE')
		FROM pg_database WHERE datname = current_database()`, nil, &database, &table, &mayReadCluster)
	if mayReadCluster {
		s.row("SELECT system_identifier FROM pg_control_system()", nil, &cluster)
	}
	return fmt.Sprintf("cluster %d database %d table %d", cluster, database, table)
}

// stampAsCopy gives a SQLite file a home that it has not had. The stamp is outside the
// tables, so it suits a store of any format.
func (s *session) stampAsCopy() {
	var stamp int64
	s.row("PRAGMA user_version", nil, &stamp)
	s.exec(fmt.Sprint("PRAGMA user_version = ", stamp+1))
}
