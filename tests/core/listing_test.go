package core_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func (r *rig) export(t *testing.T, filter *dlqv1.Filter) []*dlqv1.Letter {
	t.Helper()
	page, err := r.Letters.ExportLetters(t.Context(), &dlqv1.ExportLettersRequest{Route: orders, Filter: filter, PageSize: 1000})
	require.NoError(t, err)
	return page.GetLetters()
}

func (r *rig) importLetter(t *testing.T, letter *dlqv1.Letter) error {
	t.Helper()
	_, err := r.Letters.ImportLetters(t.Context(), &dlqv1.ImportLettersRequest{Route: orders, Letters: []*dlqv1.Letter{letter}})
	return err
}

func TestListsAndExportsMissNoLetterThatChangesState(t *testing.T) {
	r := start(t, "")
	ids := r.bury(t, numbered(0, 100)...)
	id := r.StartReplay(t, pacedReplay(50)).GetId()
	for ended := false; !ended; {
		ended = r.Replay(t, id).GetState() == done
		for range 10 {
			require.Equal(t, ids, idsOf(r.AllLetters(t, orders, nil)))
		}
		require.Equal(t, ids, idsOf(r.export(t, nil)))
	}
}

func TestLargeHeadersEndAPageEarly(t *testing.T) {
	r := start(t, "")
	var ids []string
	for _, m := range numbered(0, 5) {
		m.Headers = []*dlqv1.Header{header("trace", strings.Repeat("x", 900<<10))}
		ids = append(ids, r.bury(t, m)...)
	}
	page, err := r.Letters.ListLetters(t.Context(), &dlqv1.ListLettersRequest{Route: orders})
	require.NoError(t, err)
	assert.Equal(t, ids[:3], idsOf(page.GetLetters()), "a fourth would pass 3 MiB")
	assert.Equal(t, ids[:3], idsOf(r.export(t, nil)))
	assert.Equal(t, ids, idsOf(r.AllLetters(t, orders, nil)))
}

func TestTimeThatJSONCannotSpellIsRefused(t *testing.T) {
	r := start(t, "")
	id := r.bury(t, message("e-1", "one"))[0]
	for _, impossible := range []*timestamppb.Timestamp{{Seconds: 1766696400000}, {Seconds: -1 << 40}, {Nanos: 1e9}, {Nanos: -1}} {
		_, err := r.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
			Route: orders, Reason: rejected,
			Message: message("e-2", "two", &dlqv1.Header{Name: "sent", Value: &dlqv1.Header_Time{Time: impossible}}),
		})
		requireCode(t, codes.InvalidArgument, err)

		letter := r.export(t, byID(id))[0]
		letter.CreateTime = impossible
		requireCode(t, codes.InvalidArgument, r.importLetter(t, letter))
	}
	for path, page := range map[string]interface {
		proto.Message
		GetLetters() []*dlqv1.Letter
	}{
		"/v1/routes/orders/letters":        &dlqv1.ListLettersResponse{},
		"/v1/routes/-/letters":             &dlqv1.ListLettersResponse{},
		"/v1/routes/orders/letters:export": &dlqv1.ExportLettersResponse{},
	} {
		r.Call(http.MethodGet, path, "", page)
		assert.Equal(t, []string{id}, idsOf(page.GetLetters()), path)
	}
}

func custodyOf(t *testing.T, letter *dlqv1.Letter) (fields map[string]json.RawMessage) {
	t.Helper()
	require.NoError(t, json.Unmarshal(letter.GetCustody().GetData(), &fields))
	return fields
}

func TestLetterClaimedDuringItsExportIsImportedInDoubt(t *testing.T) {
	r, messages := start(t, ""), numbered(0, 2)
	id := r.bury(t, messages[0])[0]
	letter := r.export(t, nil)[0]
	r.RunReplay(t, replayOf(everything))
	r.requireDelivered(t, messages[0])
	var sends []json.RawMessage
	require.NoError(t, json.Unmarshal(custodyOf(t, r.export(t, nil)[0])["sends"], &sends))
	require.Equal(t, 1, r.change(t, "purge", byID(id)))

	// An export reads a letter first, and its sends later.
	importWith := func(sends []json.RawMessage) (err error) {
		custody := custodyOf(t, letter)
		custody["sends"], err = json.Marshal(sends)
		require.NoError(t, err)
		letter.Custody.Data, err = json.Marshal(custody)
		require.NoError(t, err)
		return r.importLetter(t, letter)
	}
	requireCode(t, codes.InvalidArgument, importWith(slices.Repeat(sends, 2)))
	require.NoError(t, importWith(sends))
	require.Equal(t, dlqv1.State_STATE_IN_DOUBT, r.Letter(t, id).GetState())

	r.bury(t, messages[1])
	requireSame(t, &dlqv1.ReplayCounts{Selected: 2, Sent: 2}, r.RunReplay(t, replayOf(everything, dlqv1.Skip_SKIP_IN_DOUBT)).GetCounts())
	r.requireDelivered(t, messages...)
}
