package frameworks

import (
	"math"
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

// Failure is a framework's account of a dead letter. What its headers do not
// tell stays zero. Every string is valid UTF-8 without NUL.
type Failure struct {
	// Framework names the entry that was read, such as "spring-kafka".
	Framework    string
	Origin       *dlqv1.Origin
	Reason       dlqv1.Reason
	NativeReason string
	Error        *dlqv1.Error
	Attempts     int
	FirstTime    time.Time
	LastTime     time.Time
	// NotAMessage says that the letter only tells of a failure, and must not be sent.
	NotAMessage bool
	// WrittenOnRetry says that a rejection which the broker recorded came after this.
	WrittenOnRetry bool
}

// Read returns the failure that a message's headers describe, if they do. The dlq-*
// headers win, then declared entries. Among equals, the framework whose headers come
// last wins, since each failure appends its own.
func (s *Set) Read(m *dlqv1.Message) (Failure, bool) {
	h := headers{list: m.GetHeaders()}
	var best *framework
	var notAMessage bool
	for _, f := range s.orBuiltin().recognise(&h) {
		if best == nil || f.rank >= best.rank {
			best = f
		}
		notAMessage = notAMessage || h.hasAny(f.NotAMessage) || f.EmptyIsNotAMessage && isEmpty(m)
	}
	if best == nil {
		return Failure{}, false
	}
	failure := best.read(&h)
	failure.NotAMessage = notAMessage
	return failure, true
}

// Remaps says whether a stored message has the origin that the built-in entries
// read, where this set reads another.
func (s *Set) Remaps(m *dlqv1.Message) bool {
	stored := m.GetOrigin().GetAddress()
	if s == nil || !s.declares || stored == "" {
		return false
	}
	builtin, _ := Read(m)
	declared, _ := s.Read(m)
	return stored == builtin.Origin.GetAddress() && declared.Origin != nil && declared.Origin.GetAddress() != stored
}

func isEmpty(m *dlqv1.Message) bool {
	return len(envelope.Key(m)) == 0 && m.GetText() == "" && len(m.GetData()) == 0
}

func (f *framework) read(h *headers) Failure {
	failure := Failure{
		Framework:      f.name,
		Origin:         f.readOrigin(h),
		NativeReason:   envelope.Text(h.text(f.NativeReason), maxWord),
		Error:          f.readError(h),
		LastTime:       parseTime(h.text(f.Time)),
		WrittenOnRetry: f.WrittenOnRetry,
	}
	failure.Reason = f.readReason(h, failure.Error)
	// No handler took an unroutable message, so it had no attempt.
	if failure.Reason != dlqv1.Reason_REASON_UNROUTABLE || len(f.Retries) == 0 {
		failure.Attempts = f.readAttempts(h)
	}
	return failure
}

// readOrigin returns nil without an address.
func (f *framework) readOrigin(h *headers) *dlqv1.Origin {
	address := h.text(f.Origin)
	if address == "" {
		return nil
	}
	origin := &dlqv1.Origin{Address: envelope.Text(address, maxName), Consumer: envelope.Text(h.text(f.Consumer), maxName)}
	if partition, ok := h.count(f.Partition); ok {
		origin.Partition = new(int32(partition))
	}
	// Java writes -1 for no offset.
	if position := h.text(f.Position); position != "-1" {
		origin.Position = envelope.Text(position, maxName)
	}
	return origin
}

// readError returns nil when nothing is told.
func (f *framework) readError(h *headers) *dlqv1.Error {
	class, message, stack := h.text(f.ErrorType), h.text(f.ErrorMessage), h.text(f.Stack)
	if class == "" && message == "" && stack == "" {
		return nil
	}
	return &dlqv1.Error{
		Type:    envelope.Text(class, maxWord),
		Message: envelope.Text(message, maxMessage),
		Stack:   envelope.Text(stack, maxStack),
	}
}

func (f *framework) readAttempts(h *headers) int {
	if len(f.Retries) == 0 {
		attempts, _ := h.count(f.Attempts)
		return attempts
	}
	attempts := 1
	for i := range f.Retries {
		retries, _ := h.count(f.Retries[i : i+1])
		if retries > math.MaxInt32-attempts {
			return 0
		}
		attempts += retries
	}
	return attempts
}

// parseTime returns zero for text that is not a time which protobuf can hold.
func parseTime(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if colon := strings.LastIndex(text, ":"); err != nil && colon >= 0 {
		// NServiceBus puts a colon before the microseconds, which no Go layout can express.
		t, err = time.Parse("2006-01-02 15:04:05.000000 Z", text[:colon]+"."+text[colon+1:])
	}
	t = t.UTC()
	if err != nil || t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}
