package replay

import (
	"context"
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	running     = dlqv1.ReplayState_REPLAY_STATE_RUNNING
	paused      = dlqv1.ReplayState_REPLAY_STATE_PAUSED
	itemPending = dlqv1.ItemState_ITEM_STATE_PENDING
	// passInterval is the least wait before another pass over items that wait for their keys.
	passInterval = 25 * time.Millisecond
)

// run is a sender's memory of a running job. It starts afresh when the job is
// resumed or the sender is new, which also restarts the canary.
type run struct {
	obstacle
	resumes int64
	pacer   pacer
	guard   guard
	// A pass goes through the pending items after floor, and has come to cursor.
	floor, cursor int64
	// waiting has the letters that this pass left for the next.
	waiting map[int64]bool
	// waited says that the last pass did so. It began when the route had passVersion.
	waited              bool
	passVersion         int64
	passRoute           *catalog.Route
	passStart, nextPass time.Time
	ahead               *reading
}

// jobRate is the tighter of a job's rate and its route's, or zero for none.
func jobRate(route *catalog.Route, own float64) float64 {
	if own == 0 || route.Replay.Rate == 0 {
		return max(own, route.Replay.Rate)
	}
	return min(own, route.Replay.Rate)
}

func sentCount(tally store.Tally) int64 {
	return tally.Count(dlqv1.ItemState_ITEM_STATE_SENT, dlqv1.ItemState_ITEM_STATE_RETURNED, dlqv1.ItemState_ITEM_STATE_RESOLVED)
}

// jobTurn sends a job's next batch. It returns how long to wait, or zero if it did something.
func (s *sender) jobTurn(ctx context.Context, job *store.Job) (time.Duration, error) {
	r := s.runs[job.ID]
	if r == nil || r.resumes != job.Resumes {
		r = &run{resumes: job.Resumes, guard: newGuard(job.Request), waiting: map[int64]bool{}}
		s.runs[job.ID] = r
	}
	now := time.Now()
	if job.Tally.Count(itemPending) == 0 {
		return 0, s.amend(ctx, job, func(tx *store.Tx, job *store.Job) {
			job.State, job.Detail, job.EndTime = dlqv1.ReplayState_REPLAY_STATE_DONE, "", tx.Now
		})
	}
	if why := r.alarm(job); why != "" {
		s.Log.Warn("a replay paused itself", "route", s.route.Name, "replay", job.ID, "cause", why)
		return 0, s.amend(ctx, job, func(_ *store.Tx, job *store.Job) { job.State, job.Detail, job.SelfPaused = paused, why, true })
	}
	byRoute, routeWait := s.pacer.allow(s.route.Replay.Rate, now)
	byJob, jobWait := r.pacer.allow(job.Rate, now)
	byCanary, canaryWait := r.guard.allow(jobRate(s.route, job.Rate), now)
	if wait := max(routeWait, jobWait, canaryWait, r.remaining(), r.nextPass.Sub(now)); wait > 0 {
		return wait, nil
	}
	if r.cursor == r.floor && len(r.waiting) == 0 {
		// Items that wait for their keys can go only once some letter, or the route, has changed.
		if r.waited && r.passVersion == s.row.Version && r.passRoute == s.route {
			return passInterval, nil
		}
		r.waited, r.passVersion, r.passRoute, r.passStart = false, s.row.Version, s.route, now
	}
	limit := min(byRoute, byJob, byCanary)
	candidates, err := s.nextCandidates(ctx, job, r, min(limit+len(r.waiting), maxBatch))
	if err != nil {
		return 0, err
	}
	if len(candidates) == 0 {
		r.waited, r.nextPass = len(r.waiting) > 0, now.Add(min(max(passInterval, now.Sub(r.passStart)), time.Second))
		r.startPass()
		return passInterval, nil
	}
	trouble, err := s.sendItems(ctx, job, r, candidates, limit)
	if r.note(trouble); err != nil || trouble != nil {
		// Some items may be pending again.
		r.floor = 0
		r.startPass()
	}
	detail := ""
	if trouble != nil {
		s.logOnce(ctx, trouble)
		detail = "waiting: " + trouble.Error()
	}
	if err == nil && detail != job.Detail {
		err = s.amend(ctx, job, func(_ *store.Tx, job *store.Job) { job.Detail = detail })
	}
	return 0, err
}

func (r *run) startPass() {
	if len(r.waiting) == 0 {
		r.floor = 0
	}
	r.cursor = r.floor
	clear(r.waiting)
}

// amend changes a job, unless a person has stopped or resumed it since it was read.
func (s *sender) amend(ctx context.Context, seen *store.Job, change func(*store.Tx, *store.Job)) error {
	return s.lease.Write(ctx, func(tx *store.Tx) error {
		if job := tx.Job(seen.ID); job != nil && job.State == running && job.Resumes == seen.Resumes {
			change(tx, job)
			tx.SaveJob(job)
		}
		return nil
	})
}

// sendItems claims and delivers up to limit of the candidates, and skips those that must not go.
func (s *sender) sendItems(ctx context.Context, job *store.Job, r *run, candidates []*candidate, limit int) (trouble, err error) {
	if trouble := impediment(candidates, jobTerms(s.route, job.ID, job.Request)); trouble != nil {
		return trouble, nil
	}
	claimed, err := s.claimItems(ctx, job, r, candidates, limit)
	if err != nil || len(claimed) == 0 {
		return nil, err
	}
	if jobRate(s.route, job.Rate) == 0 && r.guard.step == 0 && !s.route.Holds() {
		return s.stream(ctx, job, r, claimed)
	}
	trouble, err = s.deliver(ctx, claimed)
	r.pacer.spend(len(claimed), time.Now())
	if trouble == nil {
		r.guard.spend(len(claimed), time.Now())
	}
	return trouble, err
}

// claimItems claims nothing if the job has been steered, or must pause, since it was read.
func (s *sender) claimItems(ctx context.Context, job *store.Job, r *run, candidates []*candidate, limit int) (claimed []*candidate, err error) {
	err = s.lease.Write(ctx, func(tx *store.Tx) error {
		now := tx.Job(job.ID)
		if tx.Route.Paused || now == nil || now.State != running || now.Resumes != job.Resumes || now.Rate != job.Rate || r.alarm(now) != "" {
			return nil
		}
		k := newChecks(tx, s.route, jobTerms(s.route, job.ID, job.Request), candidates, reservations{})
		for _, c := range candidates {
			if len(claimed) == limit {
				break
			}
			if r.consider(k, c) {
				claimed = append(claimed, c)
			}
			if r.cursor = c.Seq; len(r.waiting) == 0 {
				r.floor = c.Seq
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

func (r *run) alarm(job *store.Job) string {
	return r.guard.alarm(sentCount(job.Tally), job.Tally.Count(dlqv1.ItemState_ITEM_STATE_RETURNED), time.Now())
}

// consider claims a candidate and returns true, or else skips it or leaves it for the next pass.
func (r *run) consider(k *checks, c *candidate) bool {
	cause, detail := k.skip(c)
	if cause == dlqv1.Skip_SKIP_UNSPECIFIED {
		switch head := k.ahead(c.letter); {
		case head == nil:
			k.claim(c)
			return true
		case r.waiting[head.ID] || !waitsForPerson(head):
			r.waiting[c.Letter] = true
			return false
		default:
			cause, detail = dlqv1.Skip_SKIP_KEY_HELD, fmt.Sprintf("letter %d of its key comes first", head.ID)
		}
	}
	k.tx.SetResult(k.terms.job, c.Seq, store.Result{State: dlqv1.ItemState_ITEM_STATE_SKIPPED, Skip: cause}, detail)
	return false
}
