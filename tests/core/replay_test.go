package core_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// startTogether sends one request eight times at once, and returns the jobs' ids.
func (r *rig) startTogether(t *testing.T, request *dlqv1.CreateReplayRequest) []string {
	t.Helper()
	ids := make([]string, 8)
	var callers sync.WaitGroup
	for i := range ids {
		callers.Go(func() {
			response, err := r.Replays.CreateReplay(t.Context(), request)
			assert.NoError(t, err)
			ids[i] = response.GetReplay().GetId()
		})
	}
	callers.Wait()
	return ids
}

func (r *rig) replayIDs(t *testing.T) []string {
	t.Helper()
	response, err := r.Replays.ListReplays(t.Context(), &dlqv1.ListReplaysRequest{})
	require.NoError(t, err)
	return each(response.GetReplays(), (*dlqv1.Replay).GetId)
}

func (r *rig) items(t *testing.T, replayID string, state dlqv1.ItemState) (items []*dlqv1.ReplayItem) {
	t.Helper()
	for request := (&dlqv1.ListReplayItemsRequest{Id: replayID, State: state, PageSize: 2}); ; {
		page, err := r.Replays.ListReplayItems(t.Context(), request)
		require.NoError(t, err)
		items = append(items, page.GetItems()...)
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return items
		}
	}
}

// post makes a call that takes no arguments.
func (r *rig) post(t *testing.T, path string, wantStatus int) {
	t.Helper()
	status, body := r.REST(http.MethodPost, path, "")
	require.Equal(t, wantStatus, status, "%s: %s", path, body)
}

// requireStill waits for the batch under way, and then requires that nothing more is sent.
func (r *rig) requireStill(t *testing.T) (published int64) {
	t.Helper()
	published = gatewaybed.Await(t, "the batch under way",
		func() *dlqv1.Counts { return r.Counts(t, orders) }, func(c *dlqv1.Counts) bool { return c.GetSending() == 0 }).GetSent()
	r.control.Pass(t, r.Client)
	require.Equal(t, published, r.published(t))
	return published
}

func TestReplaysAreIdempotent(t *testing.T) {
	r := start(t, "idempotency_key: payload.amount")

	t.Run("one request is one job", func(t *testing.T) {
		messages := numbered(0, 5)
		r.bury(t, messages...)
		request := replayOf(everything)
		request.RequestId = "incident-7"
		ids := slices.Compact(r.startTogether(t, request))
		require.Len(t, ids, 1)
		r.AwaitReplay(t, ids[0], done)

		status, body := r.REST(http.MethodPost, "/v1/routes/orders/replays", `{"filter": {"all": true}}`, "Idempotency-Key: incident-7")
		require.Equal(t, http.StatusOK, status, body)
		repeat := &dlqv1.CreateReplayResponse{}
		require.NoError(t, protojson.Unmarshal([]byte(body), repeat))
		assert.Equal(t, ids[0], repeat.GetReplay().GetId())

		request.Rate = 5
		_, err := r.Replays.CreateReplay(t.Context(), request)
		requireCode(t, codes.AlreadyExists, err)
		assert.Equal(t, ids, r.replayIDs(t))
		r.requireDelivered(t, messages...)
	})

	t.Run("overlapping jobs send each letter once", func(t *testing.T) {
		messages := numbered(100, 200)
		r.bury(t, messages...)
		r.post(t, "/v1/routes/orders:pause", http.StatusOK)
		ids := r.startTogether(t, replayOf(everything))
		r.post(t, "/v1/routes/orders:resume", http.StatusOK)
		var sent, skipped int64
		for _, id := range ids {
			counts := r.AwaitReplay(t, id, done).GetCounts()
			sent, skipped = sent+counts.GetSent(), skipped+counts.GetSkipped()
		}
		assert.Equal(t, []int64{200, 7 * 200}, []int64{sent, skipped})
		r.requireDelivered(t, messages...)
	})

	t.Run("one key and payload is sent once", func(t *testing.T) {
		first := message("a", `{"amount": 999}`)
		r.bury(t, first, message("b", `{"amount": 999}`), message("c", `{"amount": 999, "note": "changed"}`))
		want := []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_DUPLICATE, Count: 1}, {Cause: dlqv1.Skip_SKIP_KEY_CONFLICT, Count: 1}}
		for range 2 {
			requireSame(t, want, r.RunReplay(t, replayOf(everything)).GetSkips())
		}
		r.requireDelivered(t, first)
	})
}

func TestSteeringAReplay(t *testing.T) {
	r, messages := startWithControl(t, "replay: {rate: unlimited}"), numbered(0, 1000)
	r.bury(t, messages...)
	id := r.StartReplay(t, pacedReplay(20)).GetId()
	path := "/v1/replays/" + id
	r.awaitSent(t, id, 0)

	r.post(t, path+":pause", http.StatusOK)
	sent := r.requireStill(t)
	r.Restart()
	assert.Equal(t, dlqv1.ReplayState_REPLAY_STATE_PAUSED, r.Replay(t, id).GetState())
	assert.Equal(t, sent, r.requireStill(t))

	r.post(t, path+":resume", http.StatusOK)
	r.awaitSent(t, id, sent)
	r.post(t, path+":cancel", http.StatusOK)
	sent = r.requireStill(t)
	cancelled := r.Replay(t, id)
	assert.Equal(t, dlqv1.ReplayState_REPLAY_STATE_CANCELLED, cancelled.GetState())
	assert.Equal(t, sent, cancelled.GetCounts().GetSent())
	assert.NotNil(t, cancelled.GetEndTime())
	requireSame(t, &dlqv1.Counts{Received: 1000, Sent: sent, Dead: 1000 - sent}, r.Counts(t, orders))
	r.post(t, path+":resume", http.StatusBadRequest)
	r.post(t, "/v1/replays/999:pause", http.StatusNotFound)

	// At this rate the rest would take days.
	rest := r.StartReplay(t, pacedReplay(0.001))
	assert.Greater(t, rest.GetEstimatedDuration().AsDuration(), 24*time.Hour)
	r.awaitSent(t, rest.GetId(), 0)
	assert.Equal(t, sent+1, r.requireStill(t))
	assert.EqualValues(t, 5000, r.repace(t, rest.GetId(), 5000).GetRate())
	r.AwaitReplay(t, rest.GetId(), done)
	assert.Equal(t, bodies(messages), bodies(r.queue.Take(t, 1000)))
	assert.Equal(t, []string{rest.GetId(), id}, r.replayIDs(t))
}

func TestSelectionIsFrozenAndAPausedRouteSendsNothing(t *testing.T) {
	r, messages := startWithControl(t, ""), numbered(0, 5)
	ids := r.bury(t, messages[:4]...)
	r.change(t, "discard", byID(ids[0]))
	r.post(t, "/v1/routes/orders:pause", http.StatusOK)
	id := r.StartReplay(t, replayOf(everything)).GetId()

	r.change(t, "restore", byID(ids[0]))
	r.change(t, "discard", byID(ids[1]))
	r.bury(t, messages[4])
	assert.Zero(t, r.requireStill(t))
	r.post(t, "/v1/routes/orders:resume", http.StatusOK)

	replay := r.AwaitReplay(t, id, done)
	requireSame(t, &dlqv1.ReplayCounts{Selected: 3, Sent: 2, Skipped: 1}, replay.GetCounts())
	requireSame(t, []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_WRONG_STATE, Count: 1}}, replay.GetSkips())
	r.requireDelivered(t, messages[2:4]...)
}

func TestReplayItemsAndForce(t *testing.T) {
	r := start(t, withSchema)
	valid, invalid := numbered(1, 3), message("bad", `{}`)
	// Reported out of source order.
	ids := r.bury(t, r.at("30", valid[2]), r.at("9", valid[0]), r.at("40", invalid), r.at("20", valid[1]))
	wantSkips := []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_STILL_INVALID, Count: 1}}

	request := replayOf(everything)
	request.ValidateOnly = true
	plan := r.StartReplay(t, request)
	requireSame(t, &dlqv1.ReplayCounts{Selected: 4, Pending: 3, Skipped: 1}, plan.GetCounts())
	requireSame(t, wantSkips, plan.GetSkips())
	assert.Empty(t, plan.GetId())
	assert.Equal(t, []string{"The destination can fan out: its other subscribers will get these messages too."}, plan.GetWarnings())
	require.Len(t, plan.GetSkipExamples(), 1)
	assert.Contains(t, plan.GetSkipExamples()[0].GetDetail(), "amount")

	request.ValidateOnly, request.ExpectedCount = false, new(int64(3))
	_, err := r.Replays.CreateReplay(t.Context(), request)
	requireCode(t, codes.FailedPrecondition, err)
	assert.Empty(t, r.replayIDs(t))
	r.requireDelivered(t)

	request.ExpectedCount = new(int64(4))
	replay := r.RunReplay(t, request)
	requireSame(t, wantSkips, replay.GetSkips())
	assert.Equal(t, bodies(valid), bodies(r.queue.Take(t, 3)))
	assert.Equal(t, []string{ids[1], ids[3], ids[0], ids[2]}, each(r.items(t, replay.GetId(), 0), (*dlqv1.ReplayItem).GetLetterId))
	assert.Len(t, r.items(t, replay.GetId(), dlqv1.ItemState_ITEM_STATE_SENT), 3)
	skipped := r.items(t, replay.GetId(), dlqv1.ItemState_ITEM_STATE_SKIPPED)
	require.Len(t, skipped, 1)
	assert.Equal(t, dlqv1.Skip_SKIP_STILL_INVALID, skipped[0].GetSkip())
	assert.Contains(t, skipped[0].GetDetail(), "amount")

	requireSkipped(t, dlqv1.Skip_SKIP_ALREADY_SENT, r.RunReplay(t, replayOf(byID(ids[0]))))
	requireSkipped(t, dlqv1.Skip_SKIP_STILL_INVALID, r.RunReplay(t, replayOf(everything, dlqv1.Skip_SKIP_DUPLICATE)))
	r.RunReplay(t, replayOf(everything, dlqv1.Skip_SKIP_STILL_INVALID))
	r.requireDelivered(t, invalid)
}
