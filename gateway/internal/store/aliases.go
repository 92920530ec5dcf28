package store

import (
	"time"

	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/lifecycle"
	"github.com/dlq-gateway/dlq/policy/match"
)

// These names have moved to policy. New code uses them from there.
type (
	Instant    = policy.Instant
	Status     = lifecycle.Status
	Flags      = lifecycle.Flags
	Send       = lifecycle.Send
	Sends      = lifecycle.Sends
	SendFlags  = lifecycle.SendFlags
	Completion = lifecycle.Completion
	Mark       = lifecycle.Mark
	Sighting   = match.Sighting
)

// These flags have moved to package lifecycle.
const (
	PossibleDuplicate = lifecycle.PossibleDuplicate
	Unsettled         = lifecycle.Unsettled
	Unclaimed         = lifecycle.Unclaimed
	SharesKey         = lifecycle.SharesKey
)

// At is policy.At.
func At(t time.Time) Instant { return policy.At(t) }
