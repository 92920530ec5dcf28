package kafka

import (
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dlq-gateway/dlq/drivers"
)

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func isTooLarge(err error) bool { return isAny(err, kerr.MessageTooLarge, kerr.RecordListTooLarge) }

// isRecordRefusal says that some record of the batch can never be written. Brokers before
// Kafka 2.4 call a record without a key on a compacted topic corrupt.
func isRecordRefusal(err error) bool {
	return isTooLarge(err) || isAny(err, kerr.InvalidRecord, kerr.InvalidTimestamp, kerr.CorruptMessage)
}

// attempt is what is known about a record's way to the broker, besides its last error.
// The client may have sent the record several times.
type attempt struct {
	// requested says that some request went out.
	requested bool
	// lostAnswer says that some request got no answer.
	lostAnswer bool
	// leaderChanged says that the record may have reached a leader that then lost an election.
	// Such a leader can copy a record to its successor, and still answer that it does not lead.
	leaderChanged bool
}

// reachedDeposedLeader compares a partition's leader before a send with the leaders after it.
func (t traffic) reachedDeposedLeader(before leader, after map[int32]leader, partition int32) bool {
	now, known := after[partition]
	if !known || now.epoch > before.epoch+1 {
		return true
	}
	return now != before && t.asked[before.broker]
}

// status says what became of a record. An error code from the broker is a refusal, unless
// Kafka can give that code after writing, or an earlier try may have written the record.
func (a attempt) status(err error) drivers.Status {
	code, isCode := errors.AsType[*kerr.Error](err)
	switch {
	case err == nil:
		return drivers.Confirmed
	case isRecordRefusal(err):
		return drivers.Rejected
	case a.lostAnswer, a.leaderChanged, isAny(err, context.Canceled, context.DeadlineExceeded) && !errors.Is(err, kgo.ErrRecordTimeout):
		return drivers.Unknown
	case a.requested && isAny(err, kerr.UnknownServerError, kerr.RequestTimedOut, kerr.NotEnoughReplicasAfterAppend, kerr.NetworkException):
		return drivers.Unknown
	case errors.Is(err, kgo.ErrRecordTimeout):
		// The client times a record out only if the broker has not taken it.
		return drivers.Retryable
	case isAny(err, kerr.PolicyViolation, kerr.SaslAuthenticationFailed, kerr.UnknownServerError):
		// Event Hubs throttles with a policy violation.
		return drivers.Retryable
	case isCode && !code.Retriable:
		return drivers.Rejected
	case isCode || !a.requested:
		return drivers.Retryable
	}
	return drivers.Unknown
}
