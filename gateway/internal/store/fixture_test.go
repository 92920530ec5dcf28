package store_test

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const (
	retrying  = dlqv1.State_STATE_RETRYING
	parked    = dlqv1.State_STATE_PARKED
	dead      = dlqv1.State_STATE_DEAD
	sending   = dlqv1.State_STATE_SENDING
	inDoubt   = dlqv1.State_STATE_IN_DOUBT
	sent      = dlqv1.State_STATE_SENT
	resolved  = dlqv1.State_STATE_RESOLVED
	discarded = dlqv1.State_STATE_DISCARDED

	present  = dlqv1.PayloadState_PAYLOAD_STATE_PRESENT
	patience = time.Minute
	tick     = 5 * time.Millisecond
	// binaryKey is neither UTF-8 nor free of NUL.
	binaryKey = "\x00k\xff"
)

var (
	timeouts = policy.Group{ID: 1 << 60, Reason: dlqv1.Reason_REASON_TIMEOUT, ErrorType: "Slow", Pattern: "took <n> ms"}
	crashes  = policy.Group{ID: 2, Reason: dlqv1.Reason_REASON_HANDLER_ERROR, ErrorType: "Crash"}
	stalls   = policy.Group{ID: 3, Reason: dlqv1.Reason_REASON_HANDLER_ERROR, ErrorType: "Slow", Path: "/amount"}
	waiting  = policy.Group{ID: 4}
)

// TestStore runs every Test method of fixture on both databases, each on a store of its own.
func TestStore(t *testing.T) {
	run := func(t *testing.T, newURL func(*testing.T) string) {
		for method := range reflect.TypeFor[*fixture]().Methods() {
			if name, ok := strings.CutPrefix(method.Name, "Test"); ok {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					method.Func.Call([]reflect.Value{reflect.ValueOf(newFixture(t, newURL(t)))})
				})
			}
		}
	}
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		run(t, sqliteURL)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		server := pgbed.Start(t)
		run(t, func(t *testing.T) string { return server.NewDatabase(t) })
		t.Run("replicas migrate once", func(t *testing.T) { replicasMigrateOnce(t, server.NewDatabase(t)) })
		t.Run("a replica without the key changes nothing", func(t *testing.T) { aReplicaWithoutTheKeyChangesNothing(t, server.NewDatabase(t)) })
		t.Run("one replica holds a lease", func(t *testing.T) { oneReplicaHoldsLease(t, server) })
	})
	t.Run("PostgreSQL through PgBouncer", func(t *testing.T) {
		testbed.Full(t)
		t.Parallel()
		server := pgbed.Start(t)
		pooler := server.StartPooler(t)
		run(t, func(t *testing.T) string { return pooler.URL(server.NewDatabase(t)) })
	})
}

func sqliteURL(t *testing.T) string {
	return "sqlite:" + filepath.Join(t.TempDir(), "odd name? #1", "dlq.db")
}

// fixture is an open store with two routes.
type fixture struct {
	*require.Assertions
	t            *testing.T
	ctx          context.Context
	url          string
	store        *store.Store
	route, other int64
}

func newFixture(t *testing.T, url string) *fixture {
	f := &fixture{Assertions: require.New(t), t: t, ctx: t.Context(), url: url}
	f.open()
	f.route, f.other = f.newRoute(), f.newRoute()
	return f
}

func (f *fixture) open() {
	s, err := store.Open(f.ctx, store.Options{URL: f.url, Lease: patience})
	f.NoError(err)
	f.t.Cleanup(func() { _ = s.Close() }) // The test may have closed it.
	f.store = s
}

var routeNumber atomic.Int64

func (f *fixture) newRoute() int64 {
	name := fmt.Sprint("route-", routeNumber.Add(1))
	return must(f.store.Register(f.ctx, map[string]store.Profile{name: {}}))[name].ID
}

// must unwraps a read that has no reason to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// write commits a change to the first route. It runs on another goroutine, so
// it must not end the test.
func (f *fixture) write(change func(*store.Tx)) { f.writeTo(f.route, change) }

func (f *fixture) writeTo(route int64, change func(*store.Tx)) {
	f.t.Helper()
	f.NoError(f.store.Write(f.ctx, route, func(tx *store.Tx) error {
		change(tx)
		return nil
	}))
}

// ask returns what a Tx on the first route reads.
func ask[T any](f *fixture, read func(*store.Tx) T) (answer T) {
	f.t.Helper()
	f.write(func(tx *store.Tx) { answer = read(tx) })
	return answer
}

func record(state dlqv1.PayloadState) *dlqv1.Letter {
	return &dlqv1.Letter{
		Message: &dlqv1.Message{ContentType: "text/plain"}, PayloadState: state,
		History: []*dlqv1.Event{{Kind: dlqv1.EventKind_EVENT_KIND_REPORTED}},
	}
}

func letterIn(state dlqv1.State) *store.Letter {
	return &store.Letter{
		CreateTime: store.Now(), Payload: present, Size: 4, Digest: digest("body"),
		Status: lifecycle.Status{State: state, Group: crashes.ID, Reason: crashes.Reason},
	}
}

func digest(body string) identity.Digest { return identity.DigestOf([]byte(body)) }

func create(tx *store.Tx, letters ...*store.Letter) {
	tx.Expect(len(letters))
	for _, l := range letters {
		tx.Create(l, must(store.Encode(record(l.Payload), []byte("body"))))
	}
}

// add stores a letter on the first route, after any edits, and returns its id.
func (f *fixture) add(state dlqv1.State, edits ...func(*store.Letter)) int64 {
	l := letterIn(state)
	for _, edit := range edits {
		edit(l)
	}
	f.write(func(tx *store.Tx) { create(tx, l) })
	return l.ID
}

func load(tx *store.Tx, id int64) *store.Letter {
	tx.Load([]int64{id})
	return tx.Letter(id)
}

func (f *fixture) move(id int64, change policy.Change, to dlqv1.State) {
	f.write(func(tx *store.Tx) { move(tx, load(tx, id), change, to, "") })
}

func (f *fixture) purge(id int64) {
	f.write(func(tx *store.Tx) { tx.Purge([]*store.Letter{load(tx, id)}) })
}

func (f *fixture) state(id int64) dlqv1.State { return must(f.store.Letter(f.ctx, id)).State }

func (f *fixture) summary(route int64) *store.Summary {
	return must(f.store.Summaries(f.ctx, []int64{route}))[route]
}

// database connects behind the store's back.
func (f *fixture) database() *sql.DB {
	driver, source := "pgx", f.url+"&default_query_exec_mode=exec" // This also works through a pooler.
	if path, ok := strings.CutPrefix(f.url, "sqlite:"); ok {
		driver, source = "sqlite", "file:"+strings.NewReplacer("?", "%3F", "#", "%23").Replace(path)
	}
	db := must(sql.Open(driver, source))
	f.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (f *fixture) rows(table string) (rows int) {
	f.NoError(f.database().QueryRowContext(f.ctx, "SELECT count(*) FROM "+table).Scan(&rows))
	return rows
}

func move(tx *store.Tx, l *store.Letter, change policy.Change, to dlqv1.State, detail string) {
	tx.Apply(l, nil, lifecycle.Move(l.Status, change, to, detail, tx.Now))
}
