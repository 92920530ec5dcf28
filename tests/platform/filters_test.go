package platform_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// cubic is true of any list of positive numbers, and passes the cost limit on a long one.
const cubic = "payload.items.all(a, payload.items.all(b, payload.items.all(c, a + b + c > 0)))"

var longList = `{"items": [` + strings.Repeat("1,", 99) + `1]}`

func TestEveryAnswerCountsTheLettersThatItCouldNotEvaluate(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	const match, other, broken = `{"items": [1]}`, `{"items": [-1]}`, `{"items": [1`
	s.reject("orders", broken, match, longList, other, match, broken, match, longList)
	ctx, filter := t.Context(), &dlqv1.Filter{Where: new(cubic)}

	for _, newestFirst := range []bool{false, true} {
		for size := int32(1); size <= 4; size++ {
			var matches, unreadable int64
			request := &dlqv1.ListLettersRequest{Route: "orders", Filter: filter, PageSize: size, NewestFirst: newestFirst}
			for more := true; more; more = request.GetPageToken() != "" {
				page := must(s.Letters.ListLetters(ctx, request))(t)
				matches, unreadable = matches+int64(len(page.GetLetters())), unreadable+page.GetUnreadable()
				request.PageToken = page.GetNextPageToken()
			}
			require.Equal(t, []int64{3, 4}, []int64{matches, unreadable}, "pages of %d count each letter once", size)
		}
	}
	require.EqualValues(t, 4, must(s.Letters.ListGroups(ctx, &dlqv1.ListGroupsRequest{Route: "orders", Filter: filter}))(t).GetUnreadable())
	require.EqualValues(t, 2, must(s.Letters.ListGroups(ctx, &dlqv1.ListGroupsRequest{Route: "orders", By: "size(payload.items)"}))(t).GetUnreadable())
	require.EqualValues(t, 4, s.StartReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: filter, ValidateOnly: true}).GetUnreadable())

	for command, wantCode := range map[string]int{
		"letters list orders": 0, "groups orders": 0, "export orders": 3,
		"letters discard orders --dry-run": 0, "letters resolve orders --dry-run": 0, "letters purge orders --state dead --dry-run": 0,
	} {
		code, _, problems := s.run(append(strings.Fields(command), "--where", cubic)...)
		require.Equal(t, wantCode, code, "%s: %s", command, problems)
		require.Contains(t, problems, "4 letters could not be checked", command)
	}

	changed := must(s.Letters.DiscardLetters(ctx, &dlqv1.DiscardLettersRequest{Route: "orders", Filter: filter}))(t)
	require.Equal(t, []int64{3, 4}, []int64{changed.GetCount(), changed.GetUnreadable()})
}

func TestAnExpressionThatIsAlwaysTooCostlyIsRefused(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	for range 70 {
		s.reject("orders", longList)
	}

	_, err := s.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Where: new(cubic)}})

	require.Equal(t, codes.InvalidArgument, status.Code(err))
	require.ErrorContains(t, err, "cost limit")
}

func TestPurgeSaysHowManyOpenMatchesItLeft(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	ids := s.reject("orders", "alice 1", "alice 2", "alice 3", "bob")
	s.discard("orders", &dlqv1.Filter{Ids: ids[:1]})

	all := must(s.Letters.PurgeLetters(t.Context(), &dlqv1.PurgeLettersRequest{Route: "orders", Filter: everything, ValidateOnly: true}))(t)
	require.Equal(t, []int64{1, 3}, []int64{all.GetCount(), all.GetOpen()})
	require.Regexp(t, `Purged 1 letter .*\nLeft 2 open letters`, s.cli("letters", "purge", "orders", "--contains", "alice", "--yes"))
	require.EqualValues(t, 3, s.Counts(t, "orders").GetDead())
}

func TestAnAdoptedBacklogIsFoundByWhenItFailed(t *testing.T) {
	t.Parallel()
	old := start(t, "routes: {orders: {source: @orders}}")
	old.reject("orders", "failed long ago", "failed just now")
	exported := must(old.Letters.ExportLetters(t.Context(), &dlqv1.ExportLettersRequest{Route: "orders"}))(t).GetLetters()
	exported[0].LastFailureTime = timestamppb.New(time.Now().Add(-90 * 24 * time.Hour))
	s := start(t, "routes: {orders: {source: @orders}}")
	must(s.Letters.ImportLetters(t.Context(), &dlqv1.ImportLettersRequest{Route: "orders", Letters: exported}))(t)

	for flag, want := range map[string]string{"--failed-until": "failed long ago", "--failed-since": "failed just now"} {
		listed := s.cli("letters", "list", "--payload", flag, "30d")
		require.Contains(t, listed, want)
		require.Equal(t, 1, strings.Count(listed, "failed "), listed)
	}
	groups := &dlqv1.ListGroupsResponse{}
	s.Call("GET", fmt.Sprint("/v1/routes/orders/groups?filter.failedUntil=", time.Now().UTC().Add(-time.Hour).Format(time.RFC3339)), "", groups)
	require.EqualValues(t, 1, groups.GetGroups()[0].GetCount())
}
