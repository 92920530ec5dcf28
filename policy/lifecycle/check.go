package lifecycle

import (
	"fmt"
	"maps"
	"slices"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy"
)

// Candidate is what is known of a letter that a job or the ladder is about to send.
type Candidate struct {
	Status Status
	// Found has the causes that were found in its message and its destination.
	Found policy.Skips
	// SelectedReplays is Status.Replays when the letter was selected.
	SelectedReplays int64
	// NamedDestination says that the replay names where to send.
	NamedDestination bool
	// NewOrigin says that its headers now give another origin than capture read.
	// Found has the cause if that one is outside the source too.
	NewOrigin bool

	Processed, Superseded Certainty
	// TwinSent says that another letter with its key and payload is sent and has not come back.
	TwinSent bool
	// KeyUsed says that its key was completed or sent with another payload.
	KeyUsed bool
	// OtherReplays counts the jobs, apart from this one, that have sent it.
	OtherReplays int64
	// MaxReplays is the route's limit on those. Zero is none.
	MaxReplays int64
}

// Check returns every cause against sending a letter, apart from its turn in its key.
func Check(c Candidate) policy.Skips {
	s := c.Status
	switch {
	case !policy.Claim.AppliesTo(s.State):
		return policy.Skips{dlqv1.Skip_SKIP_WRONG_STATE: "it is " + words.Enum(s.State)}
	case s.Replays != c.SelectedReplays:
		return policy.Skips{dlqv1.Skip_SKIP_WRONG_STATE: "another replay has sent it since it was selected"}
	}

	skips := maps.Clone(c.Found)
	if s.Flags.Has(Unclaimed) && !c.NamedDestination && !c.NewOrigin {
		skips.Add(dlqv1.Skip_SKIP_NO_DESTINATION, "it was captured with an origin that is no route's source")
	}
	if s.State == policy.Sent || s.State == policy.Resolved {
		skips.Add(dlqv1.Skip_SKIP_ALREADY_SENT, "it is "+words.Enum(s.State))
	}
	if s.State == policy.InDoubt {
		skips.Add(dlqv1.Skip_SKIP_IN_DOUBT, "its last send may have arrived")
	}
	// For a resolved letter, the completion is most often its own. ALREADY_SENT covers that.
	if c.Processed != No && s.State != policy.Resolved {
		skips.Add(dlqv1.Skip_SKIP_ALREADY_PROCESSED, processedDetail[c.Processed])
	}
	if c.TwinSent {
		skips.Add(dlqv1.Skip_SKIP_DUPLICATE, "another letter with its key and payload was sent")
	}
	if c.KeyUsed && c.Processed == No && !c.TwinSent {
		skips.Add(dlqv1.Skip_SKIP_KEY_CONFLICT, "its key was completed or sent with another payload")
	}
	if c.Superseded != No {
		skips.Add(dlqv1.Skip_SKIP_SUPERSEDED, supersededDetail[c.Superseded])
	}
	if c.MaxReplays > 0 && c.OtherReplays >= c.MaxReplays {
		skips.Add(dlqv1.Skip_SKIP_REPLAY_LIMIT, fmt.Sprintf("replay.max_per_letter is %d", c.MaxReplays))
	}
	return skips
}

var processedDetail = map[Certainty]string{
	Possibly: "a consumer completed a message with its id and payload before it failed",
	Probably: "a consumer completed a message with its id and payload after it failed",
	Surely:   "a consumer completed its key with this payload",
}

var supersededDetail = map[Certainty]string{
	Probably: "another message of its key was completed after it failed",
	Surely:   "a later message of its key was completed",
}

// OtherReplays counts the jobs, apart from one, that have sent a letter. A job that is
// resumed and sends a letter again counts once.
func OtherReplays(s Status, sends []*Send, job int64) int64 {
	// A refused send is in the list, but not in s.Replays.
	return min(JobsThatTried(sends, job), s.Replays)
}

// JobsThatTried counts the jobs, apart from one, that have a send in the list.
func JobsThatTried(sends []*Send, job int64) int64 {
	var jobs []int64
	for _, send := range sends {
		if send.Job != 0 && send.Job != job && !slices.Contains(jobs, send.Job) {
			jobs = append(jobs, send.Job)
		}
	}
	return int64(len(jobs))
}

// Turn says when a job may send a letter.
type Turn int

const (
	// Now says that nothing holds it back.
	Now Turn = iota
	// Later says that an earlier letter of its key is on its way.
	Later
	// Never says that the job skips it.
	Never
)

// TurnBehind says when a job may send a letter that has an open letter of its key, the
// head, before it. headInJob says that the same job is yet to send the head.
func TurnBehind(head Status, headInJob bool) Turn {
	if headInJob || !head.WaitsForPerson() {
		return Later
	}
	return Never
}

// LadderForce is what the ladder overrides, since these checks are about jobs. A retry of a
// message that its consumer calls failed is wanted whatever other payloads share its key.
var LadderForce = []dlqv1.Skip{dlqv1.Skip_SKIP_REPLAY_LIMIT, dlqv1.Skip_SKIP_KEY_CONFLICT}

// Retry decides on a letter whose rung has come. It returns false if the letter may be
// sent, or else the step that takes it off the ladder. noRetry is as in Failure.
func Retry(c Candidate, skips policy.Skips, behindKey bool, noRetry string, now policy.Instant) (Step, bool) {
	if behindKey {
		return Move(c.Status, policy.Park, policy.Parked, "", now).recorded(dlqv1.EventKind_EVENT_KIND_PARKED), true
	}
	force := LadderForce
	if c.Processed == Possibly {
		// Screening lets such a message through, so its consumer expects the retry.
		force = append(slices.Clone(force), dlqv1.Skip_SKIP_ALREADY_PROCESSED)
	}
	cause := skips.First(force)
	to, why := policy.Dead, cause.String()+": "+skips[cause]
	switch {
	case cause == dlqv1.Skip_SKIP_ALREADY_PROCESSED && c.Processed == Surely:
		to = policy.Resolved
	case cause == dlqv1.Skip_SKIP_SUPERSEDED && c.Superseded == Surely:
		to = policy.Discarded
	case cause == dlqv1.Skip_SKIP_UNSPECIFIED && noRetry != "":
		why = noRetry
	case cause == dlqv1.Skip_SKIP_UNSPECIFIED:
		return Step{}, false
	}
	return Move(c.Status, policy.GiveUp, to, why, now).recorded(dlqv1.EventKind_EVENT_KIND_SKIPPED), true
}
