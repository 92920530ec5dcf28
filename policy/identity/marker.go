package identity

import (
	"slices"
	"strconv"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Marker names one send of one letter. It is the value of the dlq-replay header.
type Marker struct {
	Store        string
	Letter, Send int64
}

// String returns the header's value.
func (m Marker) String() string {
	return "1." + m.Store + "." + strconv.FormatInt(m.Letter, 10) + "." + strconv.FormatInt(m.Send, 10)
}

// ParseMarker reads a header's value, which anyone can have written.
func ParseMarker(value string) (Marker, bool) {
	parts := strings.SplitN(value, ".", 4)
	if len(parts) != 4 {
		return Marker{}, false
	}
	letter, _ := strconv.ParseInt(parts[2], 10, 64)
	send, _ := strconv.ParseInt(parts[3], 10, 32)
	marker := Marker{Store: parts[1], Letter: letter, Send: send}
	return marker, letter > 0 && send > 0 && marker.String() == value
}

// DedupID is the id that a broker deduplicates this send by. The time keeps it unique
// when a restored backup hands out a letter's id or a send's number again.
func (m Marker) DedupID(time int64) string {
	return envelope.DedupPrefix + m.Store + "-" + strconv.FormatInt(m.Letter, 36) + "-" +
		strconv.FormatInt(time, 36) + "-" + strconv.FormatInt(m.Send, 36)
}

// Unstamped returns headers without the gateway's own, and leaves its argument as it is.
func Unstamped(headers []*dlqv1.Header) []*dlqv1.Header {
	isStamp := func(h *dlqv1.Header) bool {
		return h.GetName() == envelope.MarkerHeader || h.GetName() == envelope.MessageIDHeader
	}
	if !slices.ContainsFunc(headers, isStamp) {
		return headers
	}
	return slices.DeleteFunc(slices.Clone(headers), isStamp)
}
