package policy

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"strings"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// Group ids are stored. A change to any of these, or to the masking, splits every
// existing group in two.
const (
	groupFormat  = 1
	maxGroupText = 512
	maskedValue  = "<*>"
)

// Group is what the letters that failed in the same way have in common.
type Group struct {
	// ID is positive, and a function of the other fields.
	ID     int64
	Reason dlqv1.Reason
	// Path is a failing schema path and Pattern the error message, both masked.
	ErrorType, Path, Pattern string
}

// GroupOf returns the group of a failure. Of several violations, the one whose
// masked path sorts first counts; its message stands in for a missing error message.
func GroupOf(reason dlqv1.Reason, failure *dlqv1.Error, violations []*dlqv1.Violation) Group {
	var path, broken string
	for i, violation := range violations {
		masked := maskPath(violation.GetPath())
		if i == 0 || masked < path || masked == path && violation.GetMessage() < broken {
			path, broken = masked, violation.GetMessage()
		}
	}
	message := failure.GetMessage()
	if message == "" {
		message = broken
	}
	group := Group{
		Reason:    reason,
		ErrorType: envelope.Text(failure.GetType(), maxErrorType),
		Path:      envelope.Text(path, maxGroupText),
		Pattern:   envelope.Text(maskText(envelope.Text(message, maxErrorMessage)), maxGroupText),
	}
	identity := binary.BigEndian.AppendUint32(append(make([]byte, 0, 256), groupFormat), uint32(reason))
	for _, part := range [...]string{group.ErrorType, group.Path, group.Pattern} {
		identity = append(append(identity, part...), 0)
	}
	sum := sha256.Sum256(identity)
	group.ID = max(1, int64(binary.BigEndian.Uint64(sum[:])>>1))
	return group
}

// maskPath replaces the array indexes and the ids in a JSON Pointer with "*". A
// name with a digit or two, such as line2 or sha256, is a field and stays.
func maskPath(pointer string) string {
	segments := strings.Split(pointer, "/")
	for i, segment := range segments {
		digits := countDigits(segment)
		if digits > 3 || digits > 0 && digits == len(segment) || strings.LastIndexByte(segment, '@') > 0 {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// maskText replaces what varies between like errors: words with a digit, long
// hexadecimal words and email addresses. It also collapses white space.
func maskText(text string) string {
	masked := make([]byte, 0, len(text))
	for text != "" {
		size := prefixLength(text, isAddressByte)
		switch {
		case size > 0:
			masked = appendMaskedRun(masked, text[:size])
		case text[0] > ' ':
			masked = append(masked, text[0])
		case len(masked) > 0 && masked[len(masked)-1] != ' ':
			masked = append(masked, ' ')
		}
		text = text[max(size, 1):]
	}
	return string(bytes.TrimSuffix(masked, []byte(" ")))
}

// appendMaskedRun handles a run of words joined by dots, pluses and at signs.
func appendMaskedRun(masked []byte, run string) []byte {
	if at := strings.IndexByte(run, '@'); at > 0 && strings.Contains(strings.TrimRight(run[at:], "."), ".") {
		return appendMask(masked)
	}
	for run != "" {
		size := max(prefixLength(run, isWordByte), 1)
		word := run[:size]
		if countDigits(word) > 0 || size >= 8 && strings.Trim(word, "abcdefABCDEF-") == "" {
			masked = appendMask(masked)
		} else {
			masked = append(masked, word...)
		}
		run = run[size:]
	}
	return masked
}

// appendMask merges with a mask just before it, so that 2, 2.5, 10.0.0.1:80 and
// the list "1, 2, 3" all come out alike.
func appendMask(masked []byte) []byte {
	for _, joint := range [...]string{".", ":", "/", "+", ",", ", ", " "} {
		if before, joined := bytes.CutSuffix(masked, []byte(joint)); joined && bytes.HasSuffix(before, []byte(maskedValue)) {
			return before
		}
	}
	return append(masked, maskedValue...)
}

func prefixLength(text string, belongs func(byte) bool) int {
	size := 0
	for size < len(text) && belongs(text[size]) {
		size++
	}
	return size
}

func countDigits(text string) int {
	digits := 0
	for i := range len(text) {
		if '0' <= text[i] && text[i] <= '9' {
			digits++
		}
	}
	return digits
}

// isWordByte is ASCII only: in scripts without spaces, a whole sentence would be one word.
func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
}

func isAddressByte(c byte) bool {
	return isWordByte(c) || c == '.' || c == '+' || c == '@'
}
