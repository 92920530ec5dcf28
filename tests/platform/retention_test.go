package platform_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	_ "modernc.org/sqlite"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func keptFor(letter *dlqv1.Letter) time.Duration {
	if letter.GetExpireTime() == nil {
		return 0
	}
	return letter.GetExpireTime().AsTime().Sub(letter.GetStateTime().AsTime())
}

func TestLetterExpiresIsRestoredExpiresAgainAndIsPurged(t *testing.T) {
	t.Parallel()
	const config = "routes: {orders: {source: @orders, retention: {dead: 500ms, closed: %s}}}"
	s := start(t, fmt.Sprintf(config, "1h"))
	id := s.reject("orders", "{}")[0]
	expired := &dlqv1.Counts{Received: 1, Discarded: 1}

	s.AwaitCounts(t, "orders", expired)
	letter := s.Letter(t, id)
	require.Contains(t, letter.GetStateDetail(), "expired")
	require.Equal(t, time.Hour, keptFor(letter))

	restored := must(s.Letters.RestoreLetters(t.Context(), &dlqv1.RestoreLettersRequest{Route: "orders", Filter: everything}))(t)
	require.EqualValues(t, 1, restored.GetCount())
	s.AwaitCounts(t, "orders", expired)
	history := s.Letter(t, id).GetHistory()
	require.Len(t, history, 4)
	for _, i := range []int{1, 3} {
		require.Equal(t, dlqv1.EventKind_EVENT_KIND_DISCARDED, history[i].GetKind())
		require.GreaterOrEqual(t, history[i].GetTime().AsTime().Sub(history[i-1].GetTime().AsTime()), 490*time.Millisecond,
			"each time that it is dead, it gets the whole period")
	}

	s.reload(fmt.Sprintf(config, "100ms"))
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 1, Purged: 1})
	_, err := s.Letters.GetLetter(t.Context(), &dlqv1.GetLetterRequest{Id: id})
	require.Equal(t, codes.NotFound, status.Code(err))
	require.Equal(t, []string{"retention discard 1", "anonymous restore 1", "retention discard 1", "retention purge 1"}, s.audit("orders"))
}

func TestRetentionGoesByReason(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders, retention: {dead: 30d, reasons: {expired: 100ms, rejected: forever}}}}")
	fail := func(reason dlqv1.Reason) string {
		return s.report("orders", &dlqv1.Failure{Message: s.message("orders", "{}"), Reason: reason})[0]
	}
	forever, month := fail(rejected), fail(dlqv1.Reason_REASON_MISSING_ENTITY)

	s.AwaitState(t, fail(dlqv1.Reason_REASON_EXPIRED), discarded)

	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 3, Dead: 2, Discarded: 1})
	require.Nil(t, s.Letter(t, forever).GetExpireTime())
	require.Equal(t, 30*24*time.Hour, keptFor(s.Letter(t, month)))
}

func TestRetentionSparesHeldKeysSelectionsAndRemovedRoutes(t *testing.T) {
	t.Parallel()
	const orders = "routes:\n  orders: {source: @orders, confirms: true, ordering: {mode: hold}}\n"
	s := start(t, orders+"  legacy: {source: @legacy}")
	must(s.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: "orders"}))(t)
	held := s.report("orders", &dlqv1.Failure{Message: s.keyed("orders", "k"), Reason: rejected})[0]
	removed := s.reject("legacy", "{}")[0]
	selected := s.reject("orders", "{}")
	replay := s.StartReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: selected}})
	newest := s.reject("orders", "{}")[0]

	s.reload("defaults: {retention: {dead: 100ms}}\n" + orders)
	s.AwaitState(t, newest, discarded)
	require.Equal(t, dead, s.Letter(t, selected[0]).GetState())

	must(s.Replays.CancelReplay(t.Context(), &dlqv1.CancelReplayRequest{Id: replay.GetId()}))(t)
	s.AwaitState(t, selected[0], discarded)
	for _, id := range []string{held, removed} {
		require.Equal(t, dead, s.Letter(t, id).GetState())
		require.Nil(t, s.Letter(t, id).GetExpireTime())
	}
}

func TestPurgedSpaceIsReused(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	db := must(sql.Open("sqlite", "file:"+filepath.Join(s.Dir, "dlq-data", "dlq.db")+"?mode=ro"))(t)
	defer db.Close()
	var sizes []int
	for range 4 {
		s.reject("orders", slices.Repeat([]string{strings.Repeat("x", 20<<10)}, 100)...)
		// This comes before the purge, because the file can shrink at any moment after it.
		var size int
		require.NoError(t, db.QueryRow("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&size))
		sizes = append(sizes, size)
		s.purgeDead("orders")
	}
	require.Greater(t, sizes[0], 100*20<<10)
	require.Less(t, sizes[3], sizes[0]*5/4, "the store's size after each round: %v", sizes)
}
