package platform_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/bucketbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

func (s *site) erase(route string, filter *dlqv1.Filter, note string) *dlqv1.EraseLettersResponse {
	s.t.Helper()
	return must(s.Letters.EraseLetters(s.t.Context(), &dlqv1.EraseLettersRequest{Route: route, Filter: filter, Note: note}))(s.t)
}

func (s *site) auditEntries(action string) []*dlqv1.AuditEntry {
	return must(s.Platform.ListAuditEntries(s.t.Context(), &dlqv1.ListAuditEntriesRequest{Action: action}))(s.t).GetEntries()
}

func (s *site) healthySample(route string) int64 {
	return must(s.Letters.GetExplanation(s.t.Context(), &dlqv1.GetExplanationRequest{Route: route}))(s.t).GetExplanation().GetBaseline()
}

func TestAnErasedCustomerIsInNoFileAndNoResponse(t *testing.T) {
	onBothStores(t, func(t *testing.T, store string) {
		v := startVault(t, store)
		replays := append(v.plant(zoe), v.plant(other)...)
		// A replay of another customer's letter that has yet to write the value into it.
		must(v.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: "hidden"}))(t)
		waiting := v.StartReplay(t, &dlqv1.CreateReplayRequest{Route: "hidden", Filter: everything, Patch: fmt.Sprintf(`{"cc": %q}`, zoe.email)}).GetId()
		replays = append(replays, waiting)
		require.Contains(t, fmt.Sprint(holders(v.places(), zoe.values()...)), "the object")
		require.Contains(t, fmt.Sprint(holders(v.responses(replays), zoe.values()...)), "ListAuditEntries")
		require.NotZero(t, v.healthySample("orders"))
		eraser := v
		if !strings.HasPrefix(store, "sqlite:") {
			eraser = v.replica()
		}

		// The filter names one value. The route "hidden" redacts it.
		filter := &dlqv1.Filter{Where: new(fmt.Sprintf(`payload.email == %q && payload.currency == "EURO"`, zoe.email))}
		erased := eraser.erase("-", filter, "ticket 4711 from "+zoe.name+", "+strings.ToUpper(zoe.email))
		require.Equal(t, []int64{plantedLetters, 0}, []int64{erased.GetCount(), erased.GetUnreadable()})

		require.Zero(t, v.healthySample("orders"))
		require.Empty(t, holders(v.places(), zoe.values()...))
		require.Empty(t, holders(eraser.places(), zoe.values()...))
		require.Empty(t, holders(v.responses(replays), zoe.values()...))
		v.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 14, Purged: 7, Dead: 2, Retrying: 1, Parked: 1, Sent: 1, Resolved: 1, Discarded: 1})
		entries := v.auditEntries("erase")
		require.Len(t, entries, 2)
		require.EqualValues(t, plantedLetters, entries[0].GetCount()+entries[1].GetCount())
		require.Equal(t, "ticket 4711 from [erased], [erased]", entries[0].GetNote())

		// What is said about others stays, and so does a value that their letters have.
		require.Equal(t, `payload.account == "[erased]" && payload.currency == "EURO"`, v.Replay(t, replays[0]).GetFilter().GetWhere())
		require.Equal(t, "asked by "+other.name, v.Replay(t, replays[1]).GetNote())
		require.Len(t, v.AllLetters(t, "orders", &dlqv1.Filter{Contains: &other.email, ErrorType: new("Declined")}), plantedLetters-2)
		require.Len(t, v.bucket.Keys(), 1)

		// No replay sends "[erased]" in place of the value.
		require.Equal(t, dlqv1.ReplayState_REPLAY_STATE_CANCELLED, v.Replay(t, waiting).GetState())
		_, err := v.Replays.CreateReplay(t.Context(), &dlqv1.CreateReplayRequest{Route: "hidden", Filter: everything, RestOf: waiting})
		require.ErrorContains(t, err, "was erased")
		must(v.Routes.ResumeRoute(t.Context(), &dlqv1.ResumeRouteRequest{Route: "hidden"}))(t)
		require.Equal(t, []string{other.body(0)}, v.replayed("hidden"))
	})
}

func TestErasingFindsWhatAnEarlierPurgeLeft(t *testing.T) {
	t.Parallel()
	v := startVault(t, "sqlite:dlq.db")
	ids := v.report("orders", v.failure("orders", zoe, "a", 0), v.failure("orders", other, "a", 0))
	must(v.Letters.PurgeLetters(t.Context(), &dlqv1.PurgeLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: ids[:1], Contains: &zoe.name}}))(t)
	require.NotEmpty(t, holders(v.places(), zoe.name))

	require.Equal(t, "Would erase 0 letters of all routes.\n", v.cli("letters", "erase", "-", "--contains", zoe.name, "--dry-run"))
	require.NotEmpty(t, holders(v.places(), zoe.name))
	require.Equal(t, "Erased 0 letters of orders.\n", v.cli("letters", "erase", "orders", "--contains", zoe.name, "--yes"))
	require.Empty(t, holders(v.places(), zoe.name))
	require.Equal(t, []string{"anonymous purge 1", "anonymous erase 0"}, v.audit("orders"))
}

func TestErasingByTextLooksInEarlierFailuresAndNotInIDsOrNotes(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders, fan_out: allow}}")
	early := s.report("orders", &dlqv1.Failure{Message: s.message("orders", "{}"), Reason: rejected, Error: &dlqv1.Error{Message: "owner is " + zoe.email}})
	s.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: everything})
	again := &dlqv1.Failure{Message: s.queues["orders"].Take(t, 1)[0], Reason: rejected, Error: &dlqv1.Error{Message: "still bad"}}
	require.Equal(t, early, s.report("orders", again))
	kept := s.reject("orders", "{}")
	must(s.Letters.DiscardLetters(t.Context(), &dlqv1.DiscardLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: kept}, Note: "see " + zoe.email}))(t)

	require.Zero(t, s.erase("orders", &dlqv1.Filter{Contains: new("letter " + kept[0])}, "").GetCount())
	require.EqualValues(t, 1, s.erase("orders", &dlqv1.Filter{Contains: &zoe.email}, "").GetCount())
	require.Equal(t, "see [erased]", s.Letter(t, kept[0]).GetHistory()[1].GetDetail())
}

func TestAnErasureThatCannotBeWholeSaysSo(t *testing.T) {
	t.Parallel()
	s, bucket := startWithBucket(t)
	s.reject("orders", zoe.body(0), "lost", other.body(0))
	bucket.Set(bucket.KeyOf("lost"), nil)
	byEmail := &dlqv1.Filter{Contains: &zoe.email}
	for code, request := range map[codes.Code]*dlqv1.EraseLettersRequest{
		codes.InvalidArgument:    {Route: "orders", Filter: &dlqv1.Filter{}},
		codes.NotFound:           {Route: "order", Filter: byEmail},
		codes.FailedPrecondition: {Route: "-", Filter: byEmail, ExpectedCount: new(int64(2))},
	} {
		_, err := s.Letters.EraseLetters(t.Context(), request)
		require.Equal(t, code, status.Code(err), "%v", err)
	}
	require.Empty(t, s.audit("orders"))

	key := bucket.KeyOf(zoe.body(0))
	bucket.FailKey(key, bucketbed.Forbidden)
	_, err := s.Letters.EraseLetters(t.Context(), &dlqv1.EraseLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: []string{"1"}}})
	require.ErrorContains(t, err, "the erasure is not finished: it deleted 1 letter")
	require.Contains(t, bucket.Keys(), key)

	bucket.FailKey(key, bucketbed.Fault{})
	code, _, problems := s.run("letters", "erase", "orders", "--contains", zoe.email, "--yes")
	require.Equal(t, 3, code)
	require.Contains(t, problems, "1 letter could not be read")
	require.NotContains(t, bucket.Keys(), key)
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 3, Purged: 1, Dead: 2})
}

func TestOldAuditEntriesExpire(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {short: {source: @short, retention: {audit: 300ms}}, kept: {source: @kept}}")
	for _, route := range []string{"kept", "short"} {
		s.reject(route, "{}")
		s.discard(route, everything)
	}
	gatewaybed.Await(t, "the entry to expire", func() []string { return s.audit("short") }, func(entries []string) bool { return len(entries) == 0 })
	require.Equal(t, []string{"anonymous discard 1"}, s.audit("kept"))
}

func TestPurgedSpaceReturnsToTheDisk(t *testing.T) {
	t.Parallel()
	s := start(t, "store: sqlite:dlq.db\nroutes: {orders: {source: @orders, fan_out: allow}}")
	used := func() (bytes int64) {
		for _, path := range must(filepath.Glob(filepath.Join(s.Dir, "dlq.db*")))(t) {
			bytes += must(os.Stat(path))(t).Size()
		}
		return bytes
	}
	for range 6 {
		s.reject("orders", slices.Repeat([]string{strings.Repeat("x", 100<<10)}, 20)...)
	}
	s.discard("orders", everything)
	s.reject("orders", "kept")
	require.Greater(t, used(), int64(12<<20))
	must(s.Letters.PurgeLetters(t.Context(), &dlqv1.PurgeLettersRequest{Route: "orders", Filter: everything}))(t)
	// The reserve for a full disk stays.
	gatewaybed.Await(t, "the files to shrink", used, func(bytes int64) bool { return bytes < 8<<20 })
	require.Equal(t, []string{"kept"}, s.replayed("orders"))
}
