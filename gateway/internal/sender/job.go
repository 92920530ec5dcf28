package sender

import (
	"context"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/preflight"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/pacing"
)

const (
	running = dlqv1.ReplayState_REPLAY_STATE_RUNNING
	// passInterval is the least wait before another pass over items that wait for their keys.
	passInterval = 25 * time.Millisecond
)

// jobRun is a sender's memory of a running job. It starts afresh when the job is resumed.
type jobRun struct {
	resumes int64
	delay   delay
	pacer   pacing.Pacer
	pass    pass
	next    *prefetch
	// guarded says that this sender has looked at the job's guard before.
	guarded bool
}

// jobTurn does a job's next piece of work. It returns how long to wait, or zero if it did something.
func (s *routeSender) jobTurn(ctx context.Context, job *store.Job) (time.Duration, error) {
	r := s.runs[job.ID]
	if r == nil || r.resumes != job.Resumes {
		r = &jobRun{resumes: job.Resumes, pass: pass{waiting: map[int64]bool{}}}
		s.runs[job.ID] = r
	}
	if changed, err := s.applyGuard(ctx, job, r); changed || err != nil {
		return 0, err
	}
	limit, wait := s.jobBudget(job, r)
	if wait > 0 {
		return wait, nil
	}
	if !r.pass.begin(s.route, s.row.Version) {
		return passInterval, nil
	}

	batch := s.nextCandidates(ctx, job, r, min(limit+len(r.pass.waiting), pacing.MaxBatch))
	blocker, err := batch.blocker, batch.err
	if blocker == nil && err == nil {
		if len(batch.candidates) == 0 {
			r.pass.end()
			return passInterval, nil
		}
		blocker, err = s.sendItems(ctx, job, r, batch.candidates, limit)
	}
	s.backOff(ctx, &r.delay, blocker)
	if blocker != nil || err != nil {
		// Some items may be pending again.
		r.pass.restart()
	}
	if err != nil {
		return 0, err
	}
	return 0, s.showBlocker(ctx, job, blocker)
}

// applyGuard finishes a job, pauses it or moves its canary on, and says whether it did any of those.
func (s *routeSender) applyGuard(ctx context.Context, job *store.Job, r *jobRun) (changed bool, err error) {
	decide := func(job *store.Job) (dlqv1.ReplayState, pacing.Progress) {
		guard, progress, now := job.Guard(), job.Progress, store.Now()
		if !r.guarded {
			progress = guard.Rewatch(progress, now)
		}
		return guard.Next(progress, job.Tally.Totals(), pacing.JobRate(job.Rate, s.route.Replay.Rate), now)
	}
	if state, progress := decide(job); state == running && progress == job.Progress {
		r.guarded = true
		return false, nil
	}
	err = s.amend(ctx, job, func(tx *store.Tx, job *store.Job) {
		job.State, job.Progress = decide(job)
		switch job.State {
		case dlqv1.ReplayState_REPLAY_STATE_DONE:
			job.Detail, job.EndTime = "", tx.Now
		case dlqv1.ReplayState_REPLAY_STATE_PAUSED:
			job.Detail, job.SelfPaused = "", true
			s.Log.Warn("a replay paused itself", "route", s.route.Name, "replay", job.ID,
				"cause", job.Guard().DescribeReturns(job.Progress, job.Tally.Totals()))
		}
	})
	r.guarded = r.guarded || err == nil
	return true, err
}

// jobBudget returns how many letters a job may send now, or else how long to wait.
func (s *routeSender) jobBudget(job *store.Job, r *jobRun) (int, time.Duration) {
	byCanary := job.Guard().Allow(job.Progress, job.Tally.Totals())
	if byCanary == 0 {
		return 0, poll
	}
	byRoute, routeWait := s.routeBudget()
	byJob, jobWait := r.pacer.Allow(job.Rate, time.Now())
	return min(byRoute, byJob, byCanary), max(routeWait, jobWait, r.delay.remaining(), time.Until(r.pass.notBefore))
}

// showBlocker keeps a job's detail in step with what it waits for.
func (s *routeSender) showBlocker(ctx context.Context, job *store.Job, blocker error) error {
	detail := ""
	if blocker != nil {
		detail = "waiting: " + blocker.Error()
	}
	if detail == job.Detail {
		return nil
	}
	return s.amend(ctx, job, func(_ *store.Tx, job *store.Job) { job.Detail = detail })
}

// amend changes a job, unless a person has stopped or resumed it since it was read.
func (s *routeSender) amend(ctx context.Context, seen *store.Job, change func(*store.Tx, *store.Job)) error {
	return s.lease.Write(ctx, func(tx *store.Tx) error {
		if job := tx.Job(seen.ID); stillRunning(job, seen) {
			change(tx, job)
			tx.SaveJob(job)
		}
		return nil
	})
}

func stillRunning(job, seen *store.Job) bool {
	return job != nil && job.State == running && job.Resumes == seen.Resumes
}

// sendItems claims and delivers up to limit of the candidates, and skips those that must not go.
func (s *routeSender) sendItems(ctx context.Context, job *store.Job, r *jobRun, candidates []*preflight.Candidate, limit int) (blocker, err error) {
	batch, err := s.claimItems(ctx, job, r, candidates, limit)
	if err != nil || len(batch) == 0 {
		return nil, err
	}
	if pacing.JobRate(job.Rate, s.route.Replay.Rate) == 0 && !job.Guard().Ramping(job.Progress) && !s.route.Holds() {
		return s.stream(ctx, job, r, batch)
	}
	blocker, err = s.deliver(ctx, batch)
	r.pacer.Spend(len(batch), time.Now())
	return blocker, err
}

// claimItems claims nothing if the job has been steered, or must pause, since it was read.
func (s *routeSender) claimItems(ctx context.Context, seen *store.Job, r *jobRun, candidates []*preflight.Candidate, limit int) (batch []*claimed, err error) {
	err = s.Store.WriteBesideClaims(ctx, s.routeID, func(tx *store.Tx) error {
		if err := s.lease.Check(tx); err != nil {
			return err
		}
		tx.Claim()
		job := tx.Job(seen.ID)
		if tx.Route.Paused || !stillRunning(job, seen) || job.Rate != seen.Rate || job.Guard().TooManyReturns(job.Progress, job.Tally.Totals()) {
			return nil
		}
		terms := preflight.JobTerms(s.route, job)
		checker := preflight.NewChecker(tx, s.route, terms, candidates, preflight.Outstanding{})
		for _, c := range candidates {
			if len(batch) == limit {
				break
			}
			finding := checker.Check(c)
			switch turn, cause, detail := checker.ForJob(finding, r.pass.waiting); turn {
			case lifecycle.Now:
				batch = append(batch, s.claim(tx, terms, c, finding))
				checker.Going(finding.Letter)
			case lifecycle.Later:
				r.pass.waiting[c.Letter] = true
			case lifecycle.Never:
				tx.SetResult(job.ID, c.Seq, store.Result{State: dlqv1.ItemState_ITEM_STATE_SKIPPED, Skip: cause}, detail)
			}
			r.pass.advance(c.Seq)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return batch, nil
}
