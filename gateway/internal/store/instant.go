package store

import (
	"time"

	"github.com/dlq-gateway/dlq/policy"
)

// Now returns the present, as it is stored.
func Now() policy.Instant { return policy.At(time.Now()) }

func minuteOf(i policy.Instant) int64 { return int64(i) / time.Minute.Microseconds() }
