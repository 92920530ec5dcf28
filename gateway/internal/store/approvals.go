package store

import (
	"context"
	"database/sql"
	"encoding/binary"

	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy"
)

// Approval is a request for a second person's approval.
type Approval struct {
	ID, Route int64
	Action    dlqv1.ApprovalAction
	State     dlqv1.ApprovalState
	// Job is the replay that it holds, or zero.
	Job              int64
	Letters, Changed int64
	Reason           string
	Requester        policy.Person
	Decider          string

	CreateTime, ExpireTime, DecideTime policy.Instant
	// Words has only the filter, the notes and the first letters.
	Words *dlqv1.Approval
	// Plan is empty unless a replay waits.
	Plan *dlqv1.Replay
}

// Open says that the request waits for a decision, or for its change to finish.
func (a *Approval) Open() bool {
	return a.State == dlqv1.ApprovalState_APPROVAL_STATE_PENDING || a.State == dlqv1.ApprovalState_APPROVAL_STATE_APPLYING
}

const openApproval = "state IN ({APPROVAL_STATE_PENDING}, {APPROVAL_STATE_APPLYING})"

// CreateApproval adds a request and gives it an id. letters are those to change, in rising order.
func (tx *Tx) CreateApproval(a *Approval, letters []int64) {
	a.Route, a.CreateTime = tx.Route.ID, tx.Now
	tx.row(`INSERT INTO approvals (route, action, state, job, letters, changed, reason, requester, subject, decider,
		create_time, expire_time, decide_time, words, plan, selection) VALUES (?, ?, ?, ?, ?, 0, ?, ?, ?, '', ?, ?, 0, ?, ?, ?) RETURNING id`,
		args(a.Route, int64(a.Action), int64(a.State), a.Job, a.Letters, a.Reason,
			envelope.Text(a.Requester.Name, maxDetail), envelope.Text(a.Requester.Subject, maxDetail),
			int64(a.CreateTime), int64(a.ExpireTime), tx.sealedOrNull(a.Words), tx.sealedOrNull(a.Plan), nullBytes(packIDs(letters))), &a.ID)
}

// SaveApproval writes what a decision changes. A request that has ended loses its plan and its letters.
func (tx *Tx) SaveApproval(a *Approval) {
	tx.exec("UPDATE approvals SET state = ?, changed = ?, decider = ?, expire_time = ?, decide_time = ?, words = ? WHERE id = ?",
		int64(a.State), a.Changed, envelope.Text(a.Decider, maxDetail), int64(a.ExpireTime), int64(a.DecideTime), tx.sealedOrNull(a.Words), a.ID)
	if !a.Open() {
		tx.exec("UPDATE approvals SET plan = NULL, selection = NULL WHERE id = ?", a.ID)
	}
}

func (tx *Tx) sealedOrNull(message proto.Message) any {
	data, err := proto.Marshal(message)
	tx.fail(err)
	return nullBytes(tx.seal(data))
}

// Approval returns one of the route's requests, or nil.
func (tx *Tx) Approval(id int64) *Approval {
	return first(tx.approvals("WHERE id = ? AND route = ?", id, tx.Route.ID))
}

// ApprovalOfJob returns the request that holds or held a job, or nil.
func (tx *Tx) ApprovalOfJob(job int64) *Approval { return first(tx.approvals("WHERE job = ?", job)) }

// OpenApprovalsFor returns the route's open requests to do this to exactly these letters.
func (tx *Tx) OpenApprovalsFor(action dlqv1.ApprovalAction, letters []int64) []*Approval {
	return tx.approvals("WHERE "+openApproval+" AND route = ? AND action = ? AND selection = ?", tx.Route.ID, int64(action), packIDs(letters))
}

// CountOpenApprovals counts one requester's open requests on the route.
func (tx *Tx) CountOpenApprovals(requester string) (count int) {
	tx.row("SELECT count(*) FROM approvals WHERE "+openApproval+" AND route = ? AND requester = ?",
		args(tx.Route.ID, envelope.Text(requester, maxDetail)), &count)
	return count
}

// ApprovalLetters returns the letters that an open request is to change, in rising order.
func (tx *Tx) ApprovalLetters(id int64) []int64 {
	var packed []byte
	tx.row("SELECT selection FROM approvals WHERE id = ?", args(id), &packed)
	return unpackIDs(packed)
}

// ForgetApprovals deletes the requests that ended before a time, unless their replay is still kept.
func (tx *Tx) ForgetApprovals(endedBefore policy.Instant) {
	tx.exec("DELETE FROM approvals WHERE route = ? AND NOT ("+openApproval+") AND decide_time < ? AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.id = approvals.job)",
		tx.Route.ID, int64(endedBefore))
}

// Approval returns a request of any route.
func (s *Store) Approval(ctx context.Context, id int64) (*Approval, error) {
	r := s.reader(ctx)
	found := first(r.approvals("WHERE id = ?", id))
	if found == nil {
		r.fail(ErrNotFound)
	}
	return found, r.err
}

// Approvals returns requests in any of the states with ids below before, newest first.
func (s *Store) Approvals(ctx context.Context, routes []int64, states []dlqv1.ApprovalState, before int64, limit int) ([]*Approval, error) {
	r := s.reader(ctx)
	found := r.approvals("WHERE route {in ints} AND state {in ints} AND id < ? ORDER BY id DESC LIMIT ?", routes, int64s(states), before, limit)
	return found, r.err
}

// OpenApprovals returns every open request, oldest first.
func (s *Store) OpenApprovals(ctx context.Context) ([]*Approval, error) {
	r := s.reader(ctx)
	found := r.approvals("WHERE " + openApproval + " ORDER BY id")
	return found, r.err
}

// ApprovalsOfJobs returns the requests that hold or held jobs, by job.
func (s *Store) ApprovalsOfJobs(ctx context.Context, jobs []int64) (map[int64]*Approval, error) {
	r := s.reader(ctx)
	byJob := map[int64]*Approval{}
	for _, a := range r.approvals("WHERE job {in ints}", jobs) {
		byJob[a.Job] = a
	}
	return byJob, r.err
}

func (s *session) approvals(rest string, values ...any) (found []*Approval) {
	var row Approval
	var words, plan sql.RawBytes
	s.each(`SELECT id, route, action, state, job, letters, changed, reason, requester, subject, decider,
		create_time, expire_time, decide_time, words, plan FROM approvals `+rest, values,
		args(&row.ID, &row.Route, &row.Action, &row.State, &row.Job, &row.Letters, &row.Changed, &row.Reason, &row.Requester.Name,
			&row.Requester.Subject, &row.Decider, &row.CreateTime, &row.ExpireTime, &row.DecideTime, &words, &plan), func() {
			a := row
			a.Words, a.Plan = &dlqv1.Approval{}, &dlqv1.Replay{}
			s.fail(proto.Unmarshal(s.open(words), a.Words))
			s.fail(proto.Unmarshal(s.open(plan), a.Plan))
			found = append(found, &a)
		})
	return found
}

// Unapproved counts the letters of a person's actions since a time that needed no approval.
func (tx *Tx) Unapproved(person policy.Person, actions []dlqv1.ApprovalAction, since policy.Instant) (letters int64) {
	tx.row("SELECT CAST(coalesce(sum(letters), 0) AS BIGINT) FROM unapproved WHERE route = ? AND time > ? AND person = ? AND action {in ints}",
		args(tx.Route.ID, int64(since), envelope.Text(person.Key(), maxDetail), int64s(actions)), &letters)
	return letters
}

// AddUnapproved records an action that needed no approval, and forgets those from before a time.
func (tx *Tx) AddUnapproved(person policy.Person, action dlqv1.ApprovalAction, letters int64, forgetBefore policy.Instant) {
	tx.exec("DELETE FROM unapproved WHERE route = ? AND time <= ?", tx.Route.ID, int64(forgetBefore))
	tx.exec("INSERT INTO unapproved (route, person, action, time, letters) VALUES (?, ?, ?, ?, ?)",
		tx.Route.ID, envelope.Text(person.Key(), maxDetail), int64(action), int64(tx.Now), letters)
}

// packIDs writes each id as its distance from the one before, which is mostly one byte.
func packIDs(ids []int64) (packed []byte) {
	var last int64
	for _, id := range ids {
		packed, last = binary.AppendVarint(packed, id-last), id
	}
	return packed
}

func unpackIDs(packed []byte) (ids []int64) {
	var last int64
	for {
		step, size := binary.Varint(packed)
		if size <= 0 {
			return ids
		}
		last += step
		ids, packed = append(ids, last), packed[size:]
	}
}
