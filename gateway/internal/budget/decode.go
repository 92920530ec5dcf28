package budget

import (
	"bytes"
	"context"
	"runtime"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	// About what decoded JSON takes for each object, and for each value.
	objectBytes, valueBytes = 320, 48
	// smallDecode is what the reservation of a request already allows for.
	smallDecode = 8 << 20
)

// ReserveDecoding comes before an API call examines messages, which it does one at a
// time. JSON made of many small values takes up to fifty times its size once decoded.
func ReserveDecoding(ctx context.Context, messages ...*dlqv1.Message) error {
	c, ok := ctx.Value(holderKey{}).(*Call)
	if !ok {
		return nil
	}
	var largest int64
	for _, m := range messages {
		objects := strings.Count(m.GetText(), "{") + bytes.Count(m.GetData(), []byte("{"))
		values := strings.Count(m.GetText(), ",") + bytes.Count(m.GetData(), []byte(","))
		largest = max(largest, int64(objects)*objectBytes+int64(values)*valueBytes)
	}
	if largest <= smallDecode {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.growIn(ctx, c.budget.Decoding, &c.decoding, largest); err != nil {
		return err
	}
	if largest > c.budget.Decoding.Limit {
		// The last such payload is garbage by now, but this one would grow faster than Go collects it.
		runtime.GC()
	}
	return nil
}
