package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math/bits"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Secrets are compared by their letters and digits alone, in lower case. These lengths
// count those.
const (
	// pieceLength is how much of a long secret is enough to recognise it.
	pieceLength = 10
	// A secret shorter than this is hidden only as a whole word. Otherwise a CVV of 123
	// would be cut out of every longer number.
	shortestEmbedded = 6
	// A secret longer than this is compared in separate pieces, not at every offset.
	longestExact = 256
	// maxPieces bounds the memory for one message. Past it, the secrets count as unknown.
	maxPieces = 100_000
)

// textKind is the length of the shortest secret that is hidden in a kind of text. A short
// value often appears by chance: a month of 12 says nothing about the id order-12.
type textKind int

const (
	// prose is text about the message, such as an error.
	prose textKind = 1
	// label is an id, a key, an address or a header.
	label textKind = 3
	// data is another field of the payload.
	data textKind = shortestEmbedded
)

// secrets are one message's hidden values.
type secrets struct {
	// unknown says that there may be more than were found.
	unknown bool
	// pieces says of each whether its secret has separators in it, as 12/27 does.
	pieces map[string]bool
	// lengths has, for each first byte, a bit for each length of piece.
	lengths [256]uint16

	// Buffers for scrub.
	letters []byte
	offsets []int32
}

// add notes a secret, and the forms that escaping or encoding gives it.
func (s *secrets) add(secret string) {
	secret = strings.TrimSpace(secret)
	s.addForm(secret)
	if len(secret) > longestExact {
		return
	}
	if strings.ContainsFunc(secret, func(r rune) bool { return r >= utf8.RuneSelf || !isLetterOrDigit(byte(r)) }) {
		asJSON, _ := json.Marshal(secret)
		for _, form := range []string{
			string(asJSON), strconv.QuoteToASCII(secret), url.QueryEscape(secret), url.PathEscape(secret),
			strings.ToLower(secret), strings.ToUpper(secret),
		} {
			s.addForm(form)
		}
	}
	if len(secret) < shortestEmbedded {
		return
	}
	s.addForm(base64.StdEncoding.EncodeToString([]byte(secret)))
	// Within longer base64, the text depends on where the secret starts.
	for skip := range 3 {
		whole := secret[skip : skip+(len(secret)-skip)/3*3]
		if len(whole) >= shortestEmbedded {
			s.addForm(base64.StdEncoding.EncodeToString([]byte(whole)))
		}
	}
	// Pieces of hexadecimal say too little, so only a secret of some length gets them.
	if len(secret) >= 8 {
		s.addForm(hex.EncodeToString([]byte(secret)))
	}
}

func (s *secrets) addForm(form string) {
	s.normalise(form)
	letters := string(s.letters)
	if letters == "" {
		return
	}
	separated := int(s.offsets[len(letters)-1]-s.offsets[0]) >= len(letters)
	if len(letters) <= pieceLength {
		s.addPiece(letters, separated)
		return
	}
	step := 1
	if len(form) > 4*longestExact {
		step = pieceLength
	}
	for i := 0; i+pieceLength <= len(letters); i += step {
		piece := letters[i : i+pieceLength]
		// Many ids are padded with zeros, so zeros alone say nothing.
		if strings.Trim(piece, "0") != "" {
			s.addPiece(piece, true)
		}
	}
}

func (s *secrets) addPiece(piece string, separated bool) {
	if len(s.pieces) >= maxPieces {
		s.unknown = true
		return
	}
	if s.pieces == nil {
		s.pieces = map[string]bool{}
	}
	s.pieces[piece] = s.pieces[piece] || separated
	s.lengths[piece[0]] |= 1 << len(piece)
}

// normalise fills letters with the letters and digits of text, and offsets with their places.
func (s *secrets) normalise(text string) {
	s.letters, s.offsets = s.letters[:0], s.offsets[:0]
	for i := range len(text) {
		c := text[i]
		if c < utf8.RuneSelf && !isLetterOrDigit(c) {
			continue
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		s.letters, s.offsets = append(s.letters, c), append(s.offsets, int32(i))
	}
}

// scrub hides the known secrets in text.
func (s *secrets) scrub(text string, kind textKind) string {
	if len(s.pieces) == 0 || len(text) < int(kind) {
		return text
	}
	if !strings.Contains(text, Hidden) {
		return s.scrubPart(text, kind)
	}
	parts := strings.Split(text, Hidden)
	for i, part := range parts {
		parts[i] = s.scrubPart(part, kind)
	}
	return strings.Join(parts, Hidden)
}

func (s *secrets) scrubPart(text string, kind textKind) string {
	s.normalise(text)
	var shown strings.Builder
	done := 0 // text before this is in shown
	for i := range s.letters {
		length := s.longestAt(text, i, kind)
		if length == 0 {
			continue
		}
		start, end := int(s.offsets[i]), int(s.offsets[i+length-1])+1
		for start > done && !utf8.RuneStart(text[start]) {
			start--
		}
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		if start > done || done == 0 {
			shown.WriteString(text[done:start] + Hidden)
		}
		done = max(done, end)
	}
	if done == 0 {
		return text
	}
	return shown.String() + text[done:]
}

// longestAt returns the length of the longest piece that starts at a letter, or 0.
func (s *secrets) longestAt(text string, i int, kind textKind) int {
	for lengths := s.lengths[s.letters[i]]; lengths != 0; {
		length := bits.Len16(lengths) - 1
		lengths &^= 1 << length
		if length < int(kind) || i+length > len(s.letters) {
			continue
		}
		mayBeSeparated, found := s.pieces[string(s.letters[i:i+length])]
		if !found {
			continue
		}
		start, end := int(s.offsets[i]), int(s.offsets[i+length-1])+1
		separated := end-start > length
		switch {
		case length == pieceLength, length >= shortestEmbedded && !separated:
			return length
		case separated && !mayBeSeparated && length < shortestEmbedded:
		case isWordEdge(text, start, length) && isWordEdge(text, end, length):
			return length
		}
	}
	return 0
}

// isWordEdge says whether a word starts or ends at an offset. For all but the shortest
// secrets, a change from letters to digits counts, as in pin4821.
func isWordEdge(text string, offset, secretLength int) bool {
	if offset == 0 || offset == len(text) {
		return true
	}
	before, after := text[offset-1], text[offset]
	return !isLetterOrDigit(before) || !isLetterOrDigit(after) || secretLength > 3 && isDigit(before) != isDigit(after)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetterOrDigit(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) }

func countDigits(text string) (digits int) {
	for i := range len(text) {
		if isDigit(text[i]) {
			digits++
		}
	}
	return digits
}
