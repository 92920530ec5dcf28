package causes

import (
	"slices"
	"strings"
)

// cue is what a word says about the text that follows it.
type cue uint16

const (
	// cueValue comes before quoted input: For input string: "abc".
	cueValue cue = 1 << iota
	// cueName comes before a name from a program or a schema: missing key 'discount'.
	cueName
	// cueConstraint comes before a name that is kept whatever it looks like.
	cueConstraint
	// cueAbsent turns a cueValue into a cueName: missing value 'discount'.
	cueAbsent
	// cueStatus comes before a status of up to three digits.
	cueStatus
	// cueCode comes before an error code of letters and digits.
	cueCode
	// cueCodeKind turns "code" into a cueCode: error code, but not coupon code.
	cueCodeKind
	// cueAnswer can come before an HTTP status, or before a count: returned 503.
	cueAnswer
	// cueCause is a key whose value is itself an error: {"reason": "expired"}.
	cueCause
	// cueDate is a part of a date or a time.
	cueDate
	// cueEnding ends the name of a host or of a file.
	cueEnding
)

var cues = func() map[string]cue {
	all := map[string]cue{}
	for kind, words := range map[cue]string{
		cueValue: `string input value literal float base token character data date time text entry got received was
			integer bigint numeric uuid timestamp decimal number boolean email url uri file directory`,
		cueName: `key keys field fields column property properties attribute table relation reading setting method class
			module type argument arguments parameter param header variable function invoke because missing required named tag schema
			queue topic service bean index constraint element permission scope`,
		cueConstraint: `constraint`,
		cueAbsent:     `missing required no`,
		cueStatus:     `http status statuscode httpstatus httpcode responsecode`,
		cueCode:       `errno sqlstate errorcode errcode exitcode sqlcode winerror`,
		cueCodeKind:   `error status exit response http result reason sql vendor failure decline`,
		cueAnswer:     `returned responded answered replied response error failed`,
		cueCause:      `error err errors code errorcode message errormessage msg type reason status detail title description desc cause kind`,
		cueDate: `jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september
			october november december mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday
			utc gmt cet cest est edt pst pdt am pm`,
		cueEnding: `com net org io dev cloud internal local localdomain lan svc example invalid de fr uk nl eu
			csv tsv json xml yaml yml txt pdf png jpg jpeg gif zip gz xlsx docx parquet avro tmp`,
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] |= kind
		}
	}
	return all
}()

// cueOf ignores letter case, hyphens and underscores.
func cueOf[T string | []byte](word T) cue {
	var buffer [16]byte
	folded := buffer[:0]
	for i := range len(word) {
		switch c := word[i]; {
		case c == '_' || c == '-':
		case len(folded) == len(buffer):
			return 0
		default:
			folded = append(folded, c|0x20)
		}
	}
	return cues[string(folded)]
}

func (c cue) has(kinds cue) bool { return c&kinds != 0 }

// lead is the words just before a place in a text.
type lead struct {
	// word is the last one, and gap the punctuation after it. prior is the word before
	// it, if only a space parts them.
	prior, word, gap string
}

// leadReach is more than two words and a gap can take.
const leadReach = 48

func leadOf(before string) lead {
	const longestGap = 8
	end := len(before)
	for end > 0 && len(before)-end < longestGap && strings.IndexByte(" :=#\"'`([/<*>", before[end-1]) >= 0 {
		end--
	}
	start := wordStart(before, end)
	l := lead{word: before[start:end], gap: before[end:]}
	if start > 0 && before[start-1] == ' ' {
		l.prior = before[wordStart(before, start-1) : start-1]
	}
	return l
}

func wordStart(text string, end int) int {
	for end > 0 && isWordByte(text[end-1]) {
		end--
	}
	return end
}

func (l lead) is(word string) bool { return strings.EqualFold(l.word, word) }

// adjoins says that nothing masked or quoted stands between the word and the place.
func (l lead) adjoins() bool {
	return !strings.Contains(l.gap, Masked) && strings.Count(l.gap, `"`)+strings.Count(l.gap, "'") < 2
}

// nameFollowers come after the name of a field, as in "'sku' is required".
var nameFollowers = []string{
	" is required", " is a required", " is missing", " is not defined", " is not allowed", " is not a function", " is not iterable",
	" is null", " is undefined", " is empty", " must ", " should ", " cannot be ", " can't be ", " may not ",
	" field", " key", " column", " property", " header", " argument", " parameter", " object ", ": expected ",
}

// isName says whether the text around a place shows that it holds a name from a program or a schema.
func isName(l lead, after string) bool {
	if l.adjoins() && (cueOf(l.word).has(cueName) || cueOf(l.word).has(cueValue) && cueOf(l.prior).has(cueAbsent)) {
		return true
	}
	return startsWithAny(after, nameFollowers)
}

func startsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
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
		if isDigit(text[i]) {
			digits++
		}
	}
	return digits
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c) || 'a' <= c && c <= 'z' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }

// isWordByte is ASCII only: in scripts without spaces, a whole sentence would be one word.
func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }

func isAddressByte(c byte) bool { return isWordByte(c) || c == '.' || c == '+' || c == '@' }
