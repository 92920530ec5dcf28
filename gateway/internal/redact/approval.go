package redact

import dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"

// Approval edits a request for showing, as Replay does with a filter and a note.
func (r *Rules) Approval(approval *dlqv1.Approval, trusted bool) {
	if !r.Active() {
		return
	}
	like := &dlqv1.Replay{Filter: approval.GetFilter(), Note: approval.GetNote()}
	r.Replay(like, trusted)
	approval.Filter, approval.Note, approval.DecisionNote = like.GetFilter(), like.GetNote(), r.noteFor(approval.GetDecisionNote(), trusted)
}
