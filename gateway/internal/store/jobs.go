package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/pacing"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Job is a replay. While its state is unspecified, its selection is being written.
type Job struct {
	ID, Route int64
	State     dlqv1.ReplayState
	Detail    string
	Rate      float64
	// SelfPaused says that it stopped because too many letters came back.
	SelfPaused bool
	// Resumes counts the times it was resumed.
	Resumes             int64
	CreateTime, EndTime policy.Instant
	Creator             string
	Warnings            []string
	Request             *dlqv1.CreateReplayRequest
	Tally               Tally
	// Progress is where its guard stands.
	Progress pacing.Progress
	// ReturnDelay is how long a failure was expected to take to come back, when the job started.
	ReturnDelay time.Duration
	// Unreadable counts the letters that its filter could not be evaluated on.
	Unreadable int64
	// RoutePaused is read from its route's row.
	RoutePaused bool
}

// Guard returns the job's canary and its limit on returns.
func (j *Job) Guard() pacing.Guard { return pacing.GuardOf(j.Request, j.ReturnDelay) }

// Result is what became of an item.
type Result struct {
	State dlqv1.ItemState
	Skip  dlqv1.Skip
}

// Tally counts a job's items by result.
type Tally map[Result]int64

// Count returns how many items are in any of the states.
func (t Tally) Count(states ...dlqv1.ItemState) (count int64) {
	for result, n := range t {
		for _, state := range states {
			if result.State == state {
				count += n
			}
		}
	}
	return count
}

// Totals returns the counts that a guard looks at.
func (t Tally) Totals() pacing.Totals {
	unheard, returned := t.Count(itemSent, itemInDoubt), t.Count(itemReturned)
	return pacing.Totals{Pending: t.Count(itemPending), Sent: unheard + returned + t.Count(itemResolved), Returned: returned, Unheard: unheard}
}

// CreateJob adds a job with no items and gives it an id.
func (tx *Tx) CreateJob(job *Job) {
	request, err := proto.Marshal(job.Request)
	tx.fail(err)
	job.Route, job.CreateTime = tx.Route.ID, tx.Now
	tx.row(`INSERT INTO jobs (route, state, detail, rate, self_paused, resumes, create_time, end_time, creator, warnings, request,
		return_delay, unreadable)
		VALUES (?, {REPLAY_STATE_UNSPECIFIED}, '', ?, FALSE, 0, ?, 0, ?, ?, ?, ?, ?) RETURNING id`,
		args(job.Route, job.Rate, int64(job.CreateTime), envelope.Text(job.Creator, maxDetail),
			tx.sealText(envelope.Text(strings.Join(job.Warnings, "\n"), 8*maxDetail)), tx.seal(request), int64(job.ReturnDelay), job.Unreadable), &job.ID)
}

// SaveJob writes a job's state, and from then on JobByRequest finds it.
func (tx *Tx) SaveJob(job *Job) {
	job.Detail = envelope.Text(job.Detail, maxDetail)
	progress, err := json.Marshal(job.Progress)
	tx.fail(err)
	tx.exec("UPDATE jobs SET state = ?, detail = ?, rate = ?, self_paused = ?, resumes = ?, end_time = ?, request_id = ?, progress = ? WHERE id = ?",
		int64(job.State), tx.sealText(job.Detail), job.Rate, job.SelfPaused, job.Resumes, int64(job.EndTime),
		nullKey(tx.storedKey(job.Request.GetRequestId())), string(progress), job.ID)
}

// Job returns one of the route's jobs with the results recorded so far, or nil.
func (tx *Tx) Job(id int64) *Job {
	tx.flushItems()
	return first(tx.jobs("WHERE id = ? AND route = ?", id, tx.Route.ID))
}

// UnfinishedJobs returns the route's jobs that have not ended, oldest first.
func (tx *Tx) UnfinishedJobs() []*Job {
	return tx.jobs("WHERE route = ? AND state IN ({REPLAY_STATE_RUNNING}, {REPLAY_STATE_PAUSED}, {REPLAY_STATE_AWAITING_APPROVAL}) ORDER BY id", tx.Route.ID)
}

// JobByRequest returns the job that a request id started, or nil.
func (tx *Tx) JobByRequest(requestID string) *Job {
	return first(tx.jobs("WHERE route = ? AND request_id {in keys}", tx.Route.ID, tx.keyForms([]string{requestID})))
}

// Job returns a job of any route.
func (s *Store) Job(ctx context.Context, id int64) (*Job, error) {
	r := s.reader(ctx)
	job := first(r.jobs("WHERE id = ? AND state <> {REPLAY_STATE_UNSPECIFIED}", id))
	if job == nil {
		r.fail(ErrNotFound)
	}
	return job, r.err
}

// Jobs returns jobs in any of the states with ids below before, newest first.
func (s *Store) Jobs(ctx context.Context, routes []int64, states []dlqv1.ReplayState, before int64, limit int) ([]*Job, error) {
	r := s.reader(ctx)
	jobs := r.jobs("WHERE route {in ints} AND state {in ints} AND id + 0 < ? ORDER BY id + 0 DESC LIMIT ?",
		routes, int64s(states), before, limit)
	return jobs, r.err
}

// CountJobs returns how many jobs are in any of the states.
func (s *Store) CountJobs(ctx context.Context, routes []int64, states []dlqv1.ReplayState) (total int64, err error) {
	r := s.reader(ctx)
	r.row("SELECT count(*) FROM jobs WHERE route {in ints} AND state {in ints}", args(routes, int64s(states)), &total)
	return total, r.err
}

func (s *session) jobs(rest string, values ...any) (jobs []*Job) {
	var row Job
	var warnings string
	var request, progress sql.RawBytes
	byID := map[int64]*Job{}
	var ids []int64
	s.each(`SELECT id, route, state, detail, rate, self_paused, resumes, create_time, end_time, creator, warnings, request,
		progress, return_delay, unreadable, (SELECT paused FROM routes r WHERE r.id = jobs.route) FROM jobs `+rest,
		values, args(&row.ID, &row.Route, &row.State, &row.Detail, &row.Rate, &row.SelfPaused, &row.Resumes, &row.CreateTime,
			&row.EndTime, &row.Creator, &warnings, &request, &progress, &row.ReturnDelay, &row.Unreadable, &row.RoutePaused), func() {
			job := row
			job.Request, job.Tally = &dlqv1.CreateReplayRequest{}, Tally{}
			job.Detail = s.openText(row.Detail)
			job.Warnings = strings.FieldsFunc(s.openText(warnings), func(r rune) bool { return r == '\n' })
			s.fail(proto.Unmarshal(s.open(request), job.Request))
			s.fail(json.Unmarshal(progress, &job.Progress))
			jobs, ids, byID[job.ID] = append(jobs, &job), append(ids, job.ID), &job
		})
	if len(jobs) > 0 {
		var id, count int64
		var result Result
		s.each("SELECT job, state, skip, items FROM item_counts WHERE job {in ints} AND items > 0", args(ids),
			args(&id, &result.State, &result.Skip, &count), func() { byID[id].Tally[result] = count })
	}
	return jobs
}

func first[T any](list []*T) *T {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}
