package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
	"github.com/dlq-gateway/dlq/tests/testbed/routebed"
)

// onBothStores runs a test against a gateway with these route keys, on SQLite and on PostgreSQL.
func onBothStores(t *testing.T, policy string, test func(t *testing.T, bed *routebed.Bed)) {
	t.Run("sqlite", func(t *testing.T) { test(t, routebed.New(t, policy)) })
	t.Run("postgres", func(t *testing.T) {
		test(t, routebed.Start(t, routebed.Options{Policy: policy, Store: pgbed.Start(t).NewDatabase(t)}))
	})
}

// found returns the message ids of a filter's letters, and checks that the list's total agrees.
func found(t *testing.T, bed *routebed.Bed, filter *dlqv1.Filter) (names []string) {
	t.Helper()
	for _, letter := range bed.AllLetters(t, routebed.Route, filter) {
		names = append(names, letter.GetMessage().GetId())
	}
	page, err := bed.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: routebed.Route, Filter: filter, PageSize: 1, IncludeTotal: true})
	require.NoError(t, err)
	assert.Equal(t, new(int64(len(names))), page.TotalSize, "the total of %v", filter)
	return names
}

func TestBlockingExpiringAndEarlierLettersCanBeSelected(t *testing.T) {
	const policy = "confirms: true, ordering: {mode: hold, key: payload.k}, retention: {reasons: {rejected: 1h, too_large: 30d}, warn: 2h}"
	onBothStores(t, policy, func(t *testing.T, bed *routebed.Bed) {
		blocker := bed.Settle(routebed.Permanent, routebed.Text("blocker", `{"k":"a"}`)).GetLetterId()
		alone := bed.Settle(routebed.Permanent, routebed.Text("alone", `{"k":"b"}`)).GetLetterId()
		bed.Settle(routebed.Permanent, routebed.Text("expiring", `{}`))
		bed.Settle(dlqv1.Reason_REASON_TOO_LARGE, routebed.Text("next month", `{}`))
		bed.Screen(routebed.Text("second", `{"k":"a"}`))
		third := bed.Screen(routebed.Text("third", `{"k":"a"}`)).GetLetterId()

		assert.Equal(t, []string{"blocker"}, found(t, bed, &dlqv1.Filter{Blocking: true}))
		assert.Equal(t, []string{"expiring"}, found(t, bed, &dlqv1.Filter{Expiring: true}), "a letter that holds a key never expires")
		assert.Equal(t, []string{"blocker", "alone"}, found(t, bed, &dlqv1.Filter{MaxId: &alone}))
		assert.Empty(t, found(t, bed, &dlqv1.Filter{MaxId: new("0")}))
		assert.Equal(t, blocker, bed.Letter(t, third).GetBlockedBy())

		// The next letter of the key is sent, and blocks until it is completed.
		require.True(t, bed.Discard(blocker))
		second := bed.AllLetters(t, routebed.Route, &dlqv1.Filter{Contains: new("second")})[0].GetId()
		bed.AwaitState(t, second, dlqv1.State_STATE_SENT)
		assert.Equal(t, []string{"second"}, found(t, bed, &dlqv1.Filter{Blocking: true}))
		assert.Equal(t, second, bed.Letter(t, third).GetBlockedBy())
	})
}

func TestEachRowsFilterSelectsExactlyItsLetters(t *testing.T) {
	bed := routebed.New(t, "redact: [payload.secret]")
	values := []string{`12.50`, `12.5`, `"12.50"`, `1e2`, `9007199254740993`, `true`, `null`, `""`, `{"a":[1,{}]}`, `[]`, `"é\"\n"`,
		`"` + strings.Repeat("long", 100) + `1"`, `"` + strings.Repeat("long", 100) + `2"`}
	random := rand.New(rand.NewPCG(1, 2))
	messages := []*dlqv1.Message{routebed.Text("broken", `{"v":`), routebed.Text("absent", `{}`)}
	for i := range 80 {
		messages = append(messages, routebed.Text(fmt.Sprint("m", i), fmt.Sprintf(`{"secret":"s3cr3t-%d","v":%s}`, i, values[random.IntN(len(values))])))
	}
	verdicts := bed.SettleAll(routebed.Permanent, messages)
	require.True(t, bed.Discard(verdicts[5].GetLetterId()))

	for _, by := range []string{"", "payload.v", "[payload.v, 1]", "payload.secret", "payload.v == 12.5"} {
		rows, err := bed.Letters.ListGroups(t.Context(), &dlqv1.ListGroupsRequest{Route: routebed.Route, By: by})
		require.NoError(t, err)
		assert.EqualValues(t, len(rows.GetGroups()), rows.GetTotalSize())
		seen := map[string]bool{}
		for _, row := range rows.GetGroups() {
			names := found(t, bed, row.GetFilter())
			assert.Len(t, names, int(row.GetCount()), "by %s, row %q", by, row.GetId())
			for _, name := range names {
				seen[name] = true
			}
		}
		assert.Len(t, seen, len(messages)-1, "by %s, each open letter is in a row", by)
	}
	assert.Empty(t, found(t, bed, &dlqv1.Filter{Expression: new("payload.secret"), Equals: new("s3cr3t-1")}), "a hidden value cannot be guessed")
	_, err := bed.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: routebed.Route, Filter: &dlqv1.Filter{Equals: new("1")}})
	assert.Equal(t, codes.InvalidArgument, status.Code(err), "half a condition never widens a call")
}

func TestAnyLinesOfAnIndentedPayloadFindIt(t *testing.T) {
	const compact = `{"customer_id":101234,"name":"Ann, \"B\": [x]","items":[{"sku":"a b","n":1.50},null],"none":{}}`
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(compact), "", "  "))
	bed := routebed.New(t, "")
	bed.SettleAll(routebed.Permanent, []*dlqv1.Message{routebed.Text("compact", compact), routebed.Text("indented", indented.String())})

	lines := strings.Split(indented.String(), "\n")
	for from := 1; from < len(lines); from++ {
		// A search field turns line ends into spaces.
		text := strings.TrimSpace(strings.Join(lines[from:min(from+3, len(lines))], " "))
		assert.Len(t, found(t, bed, &dlqv1.Filter{Contains: &text}), 2, text)
	}
	for text, want := range map[string]int{`customer_id": 101234`: 2, `"customer_id":101234`: 2, `"sku": "ab"`: 0, `"name": "Ann,\"B`: 0, `101 234`: 0} {
		assert.Len(t, found(t, bed, &dlqv1.Filter{Contains: &text}), want, text)
	}
}

func TestARepeatedChangeGivesTheFirstAnswer(t *testing.T) {
	onBothStores(t, "", func(t *testing.T, bed *routebed.Bed) {
		const letters = 2500
		bed.SettleAll(routebed.Permanent, routebed.Orders("m", letters))
		request := &dlqv1.DiscardLettersRequest{
			Route: routebed.Route, Filter: &dlqv1.Filter{All: true}, ExpectedCount: proto.Int64(letters), RequestId: "once", Note: "Stale orders",
		}
		discard := func() {
			response, err := bed.Letters.DiscardLetters(t.Context(), request)
			assert.NoError(t, err)
			assert.EqualValues(t, letters, response.GetCount())
		}
		var tries sync.WaitGroup
		for range 3 {
			tries.Go(discard)
		}
		tries.Wait()
		_, err := bed.Letters.RestoreLetters(t.Context(), &dlqv1.RestoreLettersRequest{Route: routebed.Route, Filter: request.GetFilter(), RequestId: "once"})
		require.NoError(t, err)
		discard()
		assert.EqualValues(t, letters, bed.Counts(t, routebed.Route).GetDead(), "a late repeat changes nothing")

		for _, search := range []*dlqv1.ListAuditEntriesRequest{{Action: "discard"}, {NoteContains: "stale", Actor: "anon"}} {
			search.IncludeTotal = true
			log, err := bed.Platform.ListAuditEntries(t.Context(), search)
			require.NoError(t, err)
			require.Len(t, log.GetEntries(), 1)
			assert.EqualValues(t, 1, log.GetTotalSize())
			assert.EqualValues(t, letters, log.GetEntries()[0].GetCount())
		}

		request.Note, request.RequestId = " \t", ""
		_, err = bed.Letters.DiscardLetters(t.Context(), request)
		assert.ErrorContains(t, err, "note: has only spaces")
	})
}

func TestASearchOfNotesCannotGuessAHiddenValue(t *testing.T) {
	bed := routebed.New(t, "redact: [payload.email]")
	_, err := bed.Routes.PauseRoute(t.Context(), &dlqv1.PauseRouteRequest{Route: routebed.Route, Note: "asked for: kim@example.com today"})
	require.NoError(t, err)
	for text, want := range map[string]int{"asked for": 1, "kim@": 0} {
		log, err := bed.Platform.ListAuditEntries(t.Context(), &dlqv1.ListAuditEntriesRequest{NoteContains: text})
		require.NoError(t, err)
		assert.Len(t, log.GetEntries(), want, text)
	}
}
