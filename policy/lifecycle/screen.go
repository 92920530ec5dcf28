package lifecycle

import "github.com/dlq-gateway/dlq/internal/words"

// Screening is what is known of a message that a consumer is about to handle.
type Screening struct {
	// Letter is the status of the message's letter, or nil. Send is nil for the original.
	Letter *Status
	Send   *Send
	// ForAnotherRoute says that it is a replay made for another consumer of the same topic.
	ForAnotherRoute bool
	// OrderUnknown says that its ordering key, or that of a message before it, cannot be read now.
	OrderUnknown bool
	// Invalid says that it fails the schema.
	Invalid               bool
	Processed, Superseded Certainty
	// KeyHeld says that an earlier letter of its ordering key is open.
	KeyHeld bool
}

// Ruling is what to do with a screened message.
type Ruling int

const (
	// Process lets the handler have it.
	Process Ruling = iota
	// Skip drops it, and leaves its letter as it is.
	Skip
	// SkipAndResolve drops it, and completes its letter if it has one.
	SkipAndResolve
	// DeadLetter takes it as a failure.
	DeadLetter
	// ParkBehindKey makes it a letter that waits for its key.
	ParkBehindKey
	// LeaveWithBroker answers with an error, so that it is delivered again.
	LeaveWithBroker
)

// Screen says whether a handler should see a message, and for a skip, why not.
func Screen(m Screening) (Ruling, string) {
	forced := m.Send != nil && m.Send.Flags.Has(Forced)
	// A letter that is sent again on purpose is flagged, and the new send may yet be refused.
	// So the send before it must not be dropped.
	beingRepeated := m.Letter != nil && m.Letter.overtakes(m.Send) && m.Letter.Flags.Has(PossibleDuplicate)
	switch {
	case m.ForAnotherRoute:
		return Skip, "it is a replay made for another route"
	case m.Letter != nil && !m.Letter.Awaits(m.Send) && !beingRepeated:
		return Skip, "the gateway already has this message, as a letter that is " + words.Enum(m.Letter.State)
	case m.Letter == nil && m.OrderUnknown:
		return LeaveWithBroker, ""
	case m.Invalid:
		return DeadLetter, ""
	case !forced && m.Processed == Surely:
		return SkipAndResolve, "its key was already completed with this payload"
	case !forced && m.Superseded == Surely:
		return SkipAndResolve, "superseded: a later message of its key was completed"
	case m.Letter == nil && m.KeyHeld:
		return ParkBehindKey, ""
	}
	return Process, ""
}
