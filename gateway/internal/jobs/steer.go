package jobs

import (
	"context"
	"fmt"
	"strconv"

	"github.com/dlq-gateway/dlq/gateway/internal/approval"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

// Command is a person's change to a job. Giving it twice does no more than once.
type Command struct {
	action, detail string
	// isMet says whether the job is already as the command wants it.
	isMet func(*store.Job) bool
	apply func(*store.Tx, *store.Job, string)
}

func inState(state dlqv1.ReplayState) func(*store.Job) bool {
	return func(job *store.Job) bool { return job.State == state }
}

// Pause stops a job after the batch under way.
func Pause() Command {
	return Command{action: "replay.pause", isMet: inState(paused), apply: func(_ *store.Tx, job *store.Job, actor string) {
		job.State, job.Detail = paused, "paused by "+actor
	}}
}

// Resume continues a job, from the first step of its canary. It sends the letters that
// came back again, unless skipReturned.
func Resume(skipReturned bool) Command {
	return Command{action: "replay.resume", isMet: inState(running), apply: func(tx *store.Tx, job *store.Job, _ string) {
		if !skipReturned {
			tx.RequeueReturned(job.ID)
		}
		job.State, job.Detail, job.SelfPaused = running, "", false
		job.Progress = job.Progress.Restart(tx.Job(job.ID).Tally.Totals(), tx.Now)
		job.Resumes++
	}}
}

// Cancel ends a job.
func Cancel() Command {
	const cancelled = dlqv1.ReplayState_REPLAY_STATE_CANCELLED
	return Command{action: "replay.cancel", isMet: inState(cancelled), apply: func(tx *store.Tx, job *store.Job, actor string) {
		job.State, job.Detail, job.EndTime = cancelled, "cancelled by "+actor, tx.Now
	}}
}

// SetRate changes a job's own rate.
func SetRate(rate float64) Command {
	return Command{
		action: "replay.update", detail: fmt.Sprint("rate ", rate),
		isMet: func(job *store.Job) bool { return job.Rate == rate },
		apply: func(_ *store.Tx, job *store.Job, _ string) { job.Rate = rate },
	}
}

// Steer applies a command to a job and audits it.
func (s *Service) Steer(ctx context.Context, route *catalog.Route, id int64, command Command, actor string) (*dlqv1.Replay, error) {
	var job *store.Job
	err := s.store.Write(ctx, route.ID, func(tx *store.Tx) error {
		job = tx.Job(id)
		switch {
		case job == nil:
			return fmt.Errorf("replay %d: %w", id, store.ErrNotFound)
		case command.isMet(job):
			return nil
		case job.State == awaitingApproval:
			err := steerAwaiting(tx, route, job, command, approval.Caller(ctx, actor))
			job = tx.Job(id)
			return err
		case job.State != running && job.State != paused:
			return problem.New(problem.FailedPrecondition, "replay %d has ended: it is %s",
				id, words.Enum(job.State))
		}
		rateBefore := job.Rate
		command.apply(tx, job, actor)
		if err := checkApprovedRate(tx, job, rateBefore, approval.Caller(ctx, actor)); err != nil {
			return err
		}
		tx.SaveJob(job)
		tx.Audit(store.Action{
			Actor: actor, Name: command.action, Target: strconv.FormatInt(id, 10), Letters: job.Tally.Count(itemPending), Detail: command.detail,
		})
		job = tx.Job(id)
		return nil
	})
	if err == nil && job.State == running {
		s.wake(route.ID)
	}
	return describeOr(route, job, err)
}
