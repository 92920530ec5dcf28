package preflight

import (
	"fmt"
	"slices"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/identity"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
)

// Outstanding has the letters that are sent and have not come back, by business key and
// payload. It keeps only keys that several letters share. A plan carries one from batch to batch.
type Outstanding map[string]map[identity.Digest][]int64

// Checker has the facts about one batch of candidates, for as long as its Tx lasts.
type Checker struct {
	tx          *store.Tx
	route       *catalog.Route
	terms       Terms
	completions map[string][]lifecycle.Completion
	outstanding Outstanding
	// sends has those of the letters that may have reached replay.max_per_letter.
	sends  lifecycle.Sends
	marks  map[string]lifecycle.Mark
	queues map[string]store.Queue
}

// NewChecker loads the facts about the candidates.
func NewChecker(tx *store.Tx, route *catalog.Route, t Terms, candidates []*Candidate, outstanding Outstanding) *Checker {
	ids := make([]int64, len(candidates))
	for i, c := range candidates {
		ids[i] = c.Letter
	}
	tx.Load(ids)

	var businessKeys, sharedKeys, orderKeys []string
	var nearLimit []int64
	for _, c := range candidates {
		l := tx.Letter(c.Letter)
		if l == nil {
			continue
		}
		if l.BusinessKey != "" {
			businessKeys = append(businessKeys, l.BusinessKey)
		}
		if l.Flags.Has(lifecycle.SharesKey) && outstanding[l.BusinessKey] == nil {
			sharedKeys = append(sharedKeys, l.BusinessKey)
			outstanding[l.BusinessKey] = map[identity.Digest][]int64{}
		}
		if l.OrderKey != "" {
			orderKeys = append(orderKeys, l.OrderKey)
		}
		if l.Replays >= int64(route.Replay.MaxPerLetter) {
			nearLimit = append(nearLimit, l.ID)
		}
	}

	k := &Checker{tx: tx, route: route, terms: t, completions: tx.Completions(businessKeys), outstanding: outstanding, sends: tx.Sends(nearLimit)}
	for _, l := range tx.Outstanding(sharedKeys) {
		k.addOutstanding(l)
	}
	if route.Supersedes() {
		k.marks = tx.Marks(orderKeys)
	} else if route.Holds() {
		k.queues = tx.Queues(orderKeys)
	}
	return k
}

// Finding is the result of checking one candidate.
type Finding struct {
	// Letter is nil if it was purged.
	Letter *store.Letter
	Facts  lifecycle.Candidate
	Skips  policy.Skips
	// Head is the open letter of its ordering key that comes before it, or nil.
	Head *store.Letter
}

// Check returns what speaks against sending a candidate now.
func (k *Checker) Check(c *Candidate) Finding {
	l := k.tx.Letter(c.Letter)
	if l == nil || c.Stored == nil {
		return Finding{Skips: policy.Skips{dlqv1.Skip_SKIP_WRONG_STATE: "it was purged"}}
	}
	facts := lifecycle.Candidate{
		Status: l.Status, Found: c.Found, SelectedReplays: c.Replays, NamedDestination: k.terms.Destination != "", NewOrigin: c.hasNewOrigin(),
		OtherReplays: lifecycle.OtherReplays(l.Status, k.sends[l.ID], k.terms.Job), MaxReplays: int64(k.route.Replay.MaxPerLetter),
	}
	k.addKeyFacts(&facts, c, l)
	if mark, found := k.marks[l.OrderKey]; found {
		facts.Superseded = k.route.Order().After(mark, lifecycle.MarkOf(c.Stored.GetOrigin(), l.CreateTime))
	}
	finding := Finding{Letter: l, Facts: facts, Skips: lifecycle.Check(facts)}
	if head := k.queues[l.OrderKey].Head; head != nil && head.ID != l.ID {
		finding.Head = head
	}
	return finding
}

// addKeyFacts looks at what else was completed or sent under the letter's business key.
func (k *Checker) addKeyFacts(facts *lifecycle.Candidate, c *Candidate, l *store.Letter) {
	for digest, letters := range k.outstanding[l.BusinessKey] {
		if digest == l.Digest {
			facts.TwinSent = slices.ContainsFunc(letters, func(id int64) bool { return id != l.ID })
		} else {
			facts.KeyUsed = true
		}
	}
	completions := k.completions[l.BusinessKey]
	if len(completions) == 0 {
		return
	}
	own := []identity.Digest{l.Digest, c.Digest(l)}
	for _, digest := range own {
		message := lifecycle.Message{Digest: digest, Place: identity.PlaceOf(c.Stored.GetOrigin()), FirstSeen: l.CreateTime}
		facts.Processed = max(facts.Processed, k.route.Idempotency().Processed(message, completions))
	}
	if slices.ContainsFunc(completions, func(done lifecycle.Completion) bool { return !slices.Contains(own, done.Digest) }) {
		facts.KeyUsed = true
	}
}

// ForJob returns what a job does with a letter: skip it for a cause, or send it in its turn.
// inJob has the letters that the job has passed and is yet to send.
func (k *Checker) ForJob(f Finding, inJob map[int64]bool) (turn lifecycle.Turn, cause dlqv1.Skip, detail string) {
	cause = f.Skips.First(k.terms.Force)
	switch {
	case cause != dlqv1.Skip_SKIP_UNSPECIFIED:
		return lifecycle.Never, cause, f.Skips[cause]
	case f.Head == nil:
		return lifecycle.Now, cause, ""
	case lifecycle.TurnBehind(f.Head.Status, inJob[f.Head.ID]) == lifecycle.Later:
		return lifecycle.Later, cause, ""
	}
	return lifecycle.Never, dlqv1.Skip_SKIP_KEY_HELD, fmt.Sprintf("letter %d of its key comes first", f.Head.ID)
}

// Going notes that a letter is to be sent, so that the next checks allow for it.
func (k *Checker) Going(l *store.Letter) {
	k.addOutstanding(l)
	// A closed letter that is sent again holds its key once more.
	if k.route.Holds() && l.OrderKey != "" && k.queues[l.OrderKey].Head == nil {
		k.queues[l.OrderKey] = store.Queue{Head: l}
	}
}

func (k *Checker) addOutstanding(l *store.Letter) {
	if byPayload := k.outstanding[l.BusinessKey]; byPayload != nil {
		byPayload[l.Digest] = append(byPayload[l.Digest], l.ID)
	}
}
