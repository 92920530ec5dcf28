package access_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// block keeps the gateway from changing a letter. On PostgreSQL the change waits. On SQLite it fails.
func (s *site) block(database, letter string) (unblock func()) {
	t := s.t
	if database != "" {
		db := must(sql.Open("pgx", database))(t)
		tx := must(db.BeginTx(t.Context(), nil))(t)
		must(tx.ExecContext(t.Context(), "SELECT 1 FROM letters WHERE id = "+letter+" FOR UPDATE"))(t)
		return func() {
			require.NoError(t, tx.Rollback())
			require.NoError(t, db.Close())
		}
	}
	run := func(statement string) {
		db := must(sql.Open("sqlite", "file:"+filepath.Join(s.Dir, "dlq-data", "dlq.db")+"?_pragma=busy_timeout(60000)"))(t)
		for _, event := range []string{"UPDATE", "DELETE"} {
			must(db.ExecContext(t.Context(), strings.ReplaceAll(statement, "EVENT", event)))(t)
		}
		require.NoError(t, db.Close())
	}
	run("CREATE TRIGGER block_EVENT BEFORE EVENT ON letters WHEN old.id = " + letter + " BEGIN SELECT RAISE(ABORT, 'blocked'); END")
	return func() { run("DROP TRIGGER block_EVENT") }
}

func TestAnApprovedChangeIsFinishedAfterACrash(t *testing.T) {
	const value = "kim-planted-4821"
	filter := &dlqv1.Filter{Contains: new(value), State: []dlqv1.State{dlqv1.State_STATE_DEAD}}
	onBothStores(t, func(t *testing.T, database string) {
		s := start(t, setup{route: "approval: {over: 1}", top: "lease: 3s" + people, database: database})
		ctx, ann := t.Context(), s.As("ann-token")
		s.fail(1, `"stays"`)
		want := &dlqv1.Counts{Received: 1, Dead: 1}
		for _, change := range []struct {
			name string
			ask  func() error
			// done is how many letters are changed before the crash. One commit takes the newest 1,000.
			done  int
			count *int64
		}{
			{"erase", func() error {
				return errorOf(ann.Letters.EraseLetters(ctx, &dlqv1.EraseLettersRequest{Route: route, Filter: filter, Note: "for " + value}))
			}, 1000, &want.Purged},
			{"purge", func() error {
				return errorOf(ann.Letters.PurgeLetters(ctx, &dlqv1.PurgeLettersRequest{Route: route, Filter: filter}))
			}, 0, &want.Purged},
			{"discard", func() error {
				return errorOf(ann.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: route, Filter: filter}))
			}, 1000, &want.Discarded},
		} {
			oldest := s.fail(2, `"`+value+`"`).GetIds()[0]
			if change.done > 0 {
				s.fail(change.done, `"`+value+`"`)
			}
			total := int64(change.done + 2)
			id := heldBy(t, change.ask())
			unblock := s.block(database, oldest)
			call, hangUp := context.WithCancel(ctx)
			go func() { _, _ = s.Platform.Approve(call, &dlqv1.ApproveRequest{Id: id}) }()
			awaitState := func(state dlqv1.ApprovalState) *dlqv1.Approval {
				return gatewaybed.Await(t, fmt.Sprint(change.name, " to be ", state), func() *dlqv1.Approval { return s.approval(id) },
					func(a *dlqv1.Approval) bool { return a.GetState() == state })
			}
			awaitState(dlqv1.ApprovalState_APPROVAL_STATE_APPLYING)
			want.Received, want.Dead, *change.count = want.GetReceived()+total, 3, *change.count+int64(change.done)
			s.AwaitCounts(t, route, want)
			hangUp()
			s.Kill()
			unblock()
			s.Restart()

			require.Equal(t, total, awaitState(dlqv1.ApprovalState_APPROVAL_STATE_APPROVED).GetChanged(), change.name)
			want.Dead, *change.count = 1, *change.count+2
			s.AwaitCounts(t, route, want)
			entries := slices.DeleteFunc(s.audit(), func(line string) bool { return !strings.HasPrefix(line, "ann "+change.name) })
			require.Equal(t, []string{fmt.Sprint("ann ", change.name, " ", total)}, entries)
			if change.name == "erase" {
				require.False(t, strings.Contains(s.files(), value), "the store's files or the log have the value")
				for _, path := range []string{"/v1/approvals", "/v1/audit"} {
					_, answer := s.REST(http.MethodGet, path, "")
					require.NotContains(t, answer, value, path)
				}
			}
		}
	})
}
