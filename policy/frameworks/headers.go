package frameworks

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// The sizes at which text is cut, in bytes.
const (
	maxWord    = 256
	maxName    = 1 << 10
	maxMessage = 4 << 10
	maxStack   = 32 << 10
)

// untold stands for a number that is absent, negative or unreadable.
const untold = -1

// headers decodes header values. Where a name repeats, the last one counts.
type headers []*dlqv1.Header

func (h headers) find(name string) *dlqv1.Header {
	for _, header := range slices.Backward(h) {
		if strings.EqualFold(header.GetName(), name) {
			return header
		}
	}
	return nil
}

// text returns the first of the named headers that has a value.
func (h headers) text(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(string(envelope.Value(h.find(name)))); value != "" {
			return value
		}
	}
	return ""
}

func (h headers) decimal(name string) int64 {
	return parseDecimal(h.text(name))
}

// bigEndian reads a Java byte, int or long, which must have one of the given
// widths. The name picks the encoding, since the text "1234" is four bytes too.
func (h headers) bigEndian(name string, widths ...int) int64 {
	header := h.find(name)
	if typed, ok := header.GetValue().(*dlqv1.Header_Integer); ok {
		return max(typed.Integer, untold)
	}
	value := envelope.Value(header)
	if !slices.Contains(widths, len(value)) || value[0] > math.MaxInt8 {
		return untold
	}
	var padded [8]byte
	copy(padded[len(padded)-len(value):], value)
	return int64(binary.BigEndian.Uint64(padded[:]))
}

func parseDecimal(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return untold
	}
	return n
}

// parseTime returns zero for text that is not a time which protobuf can hold.
func parseTime(layout, text string) time.Time {
	t, err := time.Parse(layout, text)
	if t = t.UTC(); err != nil || t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}

// attempts returns n if it can be a number of attempts, else zero.
func attempts(n int64) int {
	if n < 0 || n > math.MaxInt32 {
		return 0
	}
	return int(n)
}

// newOrigin returns nil without an address.
func newOrigin(address, consumer string, partition, offset int64) *dlqv1.Origin {
	if address == "" {
		return nil
	}
	origin := &dlqv1.Origin{Address: envelope.Text(address, maxName), Consumer: envelope.Text(consumer, maxName)}
	if partition != untold && partition <= math.MaxInt32 {
		origin.Partition = new(int32(partition))
	}
	if offset != untold {
		origin.Position = strconv.FormatInt(offset, 10)
	}
	return origin
}

// newError returns nil when nothing is told.
func newError(class, message, stack string) *dlqv1.Error {
	if class == "" && message == "" && stack == "" {
		return nil
	}
	return &dlqv1.Error{
		Type:    envelope.Text(class, maxWord),
		Message: envelope.Text(message, maxMessage),
		Stack:   envelope.Text(stack, maxStack),
	}
}
