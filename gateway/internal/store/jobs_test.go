package store_test

import (
	"math"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	running = dlqv1.ReplayState_REPLAY_STATE_RUNNING
	paused  = dlqv1.ReplayState_REPLAY_STATE_PAUSED
	done    = dlqv1.ReplayState_REPLAY_STATE_DONE
)

var (
	itemPending  = store.Result{State: dlqv1.ItemState_ITEM_STATE_PENDING}
	itemSent     = store.Result{State: dlqv1.ItemState_ITEM_STATE_SENT}
	itemReturned = store.Result{State: dlqv1.ItemState_ITEM_STATE_RETURNED}
	itemResolved = store.Result{State: dlqv1.ItemState_ITEM_STATE_RESOLVED}
	itemSkipped  = store.Result{State: dlqv1.ItemState_ITEM_STATE_SKIPPED, Skip: dlqv1.Skip_SKIP_DUPLICATE}
)

// startJob makes a job over the letters 101 to 105.
func (f *fixture) startJob(route int64, requestID string, state dlqv1.ReplayState) *store.Job {
	job := &store.Job{Rate: 0.5, Creator: "oncall", Warnings: []string{"one", "two"}, Request: &dlqv1.CreateReplayRequest{RequestId: requestID}}
	f.writeTo(route, func(tx *store.Tx) {
		tx.CreateJob(job)
		var items []store.Item
		for seq := int64(1); seq <= 5; seq++ {
			items = append(items, store.Item{Seq: seq, Letter: 100 + seq, Size: 9})
		}
		tx.AddItems(job.ID, items)
		job.State = state
		tx.SaveJob(job)
	})
	return job
}

func (f *fixture) TestTalliesJobs() {
	job := f.startJob(f.route, "", running).ID
	settle := func(results map[int64]store.Result) store.Tally {
		within := ask(f, func(tx *store.Tx) store.Tally {
			for item, result := range results {
				tx.SetResult(job, item, result, "because")
			}
			return tx.Job(job).Tally
		})
		f.Equal(within, must(f.store.Job(f.ctx, job)).Tally)
		return within
	}
	f.Equal(store.Tally{itemPending: 1, itemSent: 2, itemSkipped: 1, itemResolved: 1},
		settle(map[int64]store.Result{0: itemSent, 1: itemSent, 2: itemSent, 3: itemSkipped, 4: itemResolved}))
	tally := settle(map[int64]store.Result{1: itemReturned, 3: itemSent, 4: itemSent})
	f.Equal(store.Tally{itemPending: 1, itemSent: 1, itemSkipped: 1, itemResolved: 1, itemReturned: 1}, tally,
		"the consumer's word replaces the broker's, and never the reverse")
	f.EqualValues(2, tally.Count(itemSent.State, itemSkipped.State))

	f.Equal([]store.ItemReport{{Item: store.Item{Seq: 3, Letter: 103}, Result: itemSkipped, Detail: "because"}},
		must(f.store.Items(f.ctx, job, itemSkipped.State, 0, 10)))
	page := must(f.store.Items(f.ctx, job, 0, 1, 2))
	f.Len(page, 2)
	f.Equal([]int64{2, 3}, []int64{page[0].Seq, page[1].Seq})

	f.write(func(tx *store.Tx) { tx.RequeueReturned(job) })
	f.Equal(store.Tally{itemPending: 2, itemSent: 1, itemSkipped: 1, itemResolved: 1}, settle(nil))
	pending := []store.Item{{Seq: 1, Letter: 101, Replays: 1, Size: 9}, {Seq: 5, Letter: 105, Size: 9}}
	f.Equal(pending, must(f.store.PendingItems(f.ctx, job, 0, 10)))
	f.Equal(pending[1:], must(f.store.PendingItems(f.ctx, job, 1, 10)))

	for state, want := range map[dlqv1.ReplayState]map[int64]bool{running: {101: true}, paused: {101: true}, done: {}} {
		f.Equal(want, ask(f, func(tx *store.Tx) map[int64]bool {
			saved := tx.Job(job)
			saved.State = state
			tx.SaveJob(saved)
			return tx.Selected([]int64{101, 102, 999})
		}), state)
	}
}

func (f *fixture) TestListsAndForgetsJobs() {
	ended, active, unfinished := f.startJob(f.route, "re\x00quest", done), f.startJob(f.route, "", running), f.startJob(f.route, "", 0)
	elsewhere := f.startJob(f.other, "re\x00quest", done)
	ended.Detail, ended.SelfPaused, ended.Resumes, ended.EndTime, ended.Tally = "over", true, 2, 100, store.Tally{itemPending: 5}
	f.write(func(tx *store.Tx) { tx.SaveJob(ended) })

	f.Empty(cmp.Diff(ended, ask(f, func(tx *store.Tx) *store.Job { return tx.JobByRequest("re\x00quest") }), protocmp.Transform()))
	f.Nil(ask(f, func(tx *store.Tx) *store.Job { return tx.JobByRequest("") }))
	f.Nil(ask(f, func(tx *store.Tx) *store.Job { return tx.Job(elsewhere.ID) }))
	_, err := f.store.Job(f.ctx, unfinished.ID)
	f.ErrorIs(err, store.ErrNotFound)

	list := func(before int64, limit int, states ...dlqv1.ReplayState) (ids []int64) {
		for _, job := range must(f.store.Jobs(f.ctx, []int64{f.route, f.other}, states, before, limit)) {
			ids = append(ids, job.ID)
		}
		return ids
	}
	f.Equal([]int64{elsewhere.ID, active.ID}, list(math.MaxInt64, 2, running, done))
	f.Equal([]int64{ended.ID}, list(elsewhere.ID, 2, done))

	f.NoError(f.store.ForgetJobs(f.ctx, f.route, 100))
	f.Equal(4, f.rows("jobs"))
	f.NoError(f.store.ForgetJobs(f.ctx, f.route, 101))
	f.Equal([]int64{elsewhere.ID, active.ID}, list(math.MaxInt64, 9, running, done))
	f.NoError(f.store.DeleteJob(f.ctx, f.route, unfinished.ID))
	f.Equal([]int{2, 2, 2}, []int{f.rows("jobs"), f.rows("item_blocks"), f.rows("item_counts")})
}
