package policy

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// Instant is a stored time, in microseconds since 1970. Zero is no time.
type Instant int64

// At converts a time.
func At(t time.Time) Instant {
	if t.IsZero() {
		return 0
	}
	return Instant(t.UnixMicro())
}

// Add returns a later instant, or an earlier one for a negative duration.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Microseconds()) }

// Sub returns the time since an earlier instant.
func (i Instant) Sub(earlier Instant) time.Duration {
	return time.Duration(i-earlier) * time.Microsecond
}

// Proto returns nil for no time.
func (i Instant) Proto() *timestamppb.Timestamp {
	if i == 0 {
		return nil
	}
	return timestamppb.New(time.UnixMicro(int64(i)))
}
