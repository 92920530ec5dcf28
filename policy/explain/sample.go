package explain

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dlq-gateway/dlq/policy/expr"
)

// The bounds on a sample's memory. What lies beyond them cannot be found as a cause.
const (
	maxDepth = 8
	// maxText bounds a name, and a value to compare with, in bytes.
	maxText = 120
	// maxItems is how many items of one list are read.
	maxItems = 100
	// maxFields bounds the whole sample, and maxChildren one object, whose names can be ids.
	maxFields, maxChildren = 5000, 400
	// maxValues bounds one message, and maxSideValues all the letters or all the healthy messages.
	maxValues, maxSideValues = 2000, 400_000
)

// The variables that a sample reads.
const (
	payloadRoot    = "payload"
	headersRoot    = "headers"
	propertiesRoot = "properties"
	envelopeRoot   = "envelope"
	messageRoot    = "message"
)

// Side says whether a message failed.
type Side int

// The sides.
const (
	Failed Side = iota
	Healthy
)

// Sample is some letters and some healthy messages, taken apart into fields. It is for
// one goroutine.
type Sample struct {
	hidden string
	root   field
	fields int
	// side and order have an entry for each row.
	side  []Side
	order []int
	// values counts what each side has added, and room is what the current message may add.
	values [2]int
	room   int

	ignoredHeaders map[string]bool
}

// field is what the messages have at one path. Each list of rows is in order, and repeats
// a row whose message has the field several times, within a list.
type field struct {
	path     path
	parent   *field
	children map[step]*field

	rows []int32
	// opened has the rows in which it is an object whose fields were read.
	opened  []int32
	byKind  [kinds][]int32
	byValue map[any][]int32
	numbers []point
	lengths []point
	// serials has the number that ends each text, as in "order-1042".
	serials []point
	// times counts the values that are points in time, numerals the texts that are numbers,
	// and fractions those of them that have a decimal point.
	times, numerals, fractions int
}

type point struct {
	row   int32
	value float64
}

// NewSample returns an empty sample. A name or a text that contains hidden has been
// redacted, and is never used.
func NewSample(hidden string) *Sample {
	return &Sample{hidden: hidden, ignoredHeaders: map[string]bool{}}
}

// IgnoreHeader leaves out a header that a failure has added, changed or removed.
func (s *Sample) IgnoreHeader(name string) { s.ignoredHeaders[name] = true }

// Full says that a side can take no more. Add messages in random order, so that those
// which fit are a fair sample.
func (s *Sample) Full(side Side) bool { return s.values[side] >= maxSideValues }

// Size returns how many messages a side has.
func (s *Sample) Size(side Side) (n int) {
	for _, other := range s.side {
		if other == side {
			n++
		}
	}
	return n
}

// Add reads a message, and keeps no reference to it. order is its place in time among
// those of its side.
func (s *Sample) Add(side Side, order int, in *expr.Input) {
	row := int32(len(s.side))
	s.side, s.order, s.room = append(s.side, side), append(s.order, order), maxValues
	for _, name := range []string{headersRoot, propertiesRoot, envelopeRoot, payloadRoot} {
		if value, ok := rootOf(in, name); ok {
			s.read(s.child(&s.root, step{name: name}), row, value)
		}
	}
	s.read(s.child(&s.root, step{name: messageRoot}), row, addressing(in))
	s.values[side] += maxValues - s.room
}

// addressing returns those fields of the message variable that can be a cause.
func addressing(in *expr.Input) map[string]any {
	m, origin := in.Message, map[string]any{}
	if m.GetOrigin() != nil && m.GetOrigin().Partition != nil {
		origin["partition"] = m.GetOrigin().GetPartition()
	}
	if address := m.GetOrigin().GetAddress(); address != "" {
		origin["address"] = address
	}
	fields := map[string]any{"origin": origin}
	if m.GetContentType() != "" {
		fields["content_type"] = m.GetContentType()
	}
	if m.GetKey() != "" {
		fields["key"] = m.GetKey()
	}
	return fields
}

// child returns nil for a field that the sample does not keep.
func (s *Sample) child(parent *field, next step) *field {
	if known := parent.children[next]; known != nil {
		return known
	}
	isRoot := parent == &s.root
	if !isRoot && (s.fields >= maxFields || len(parent.children) >= maxChildren || len(parent.path) > maxDepth || !s.isUsable(next.name)) {
		return nil
	}
	if parent.children == nil {
		parent.children = map[step]*field{}
	}
	next.name = strings.Clone(next.name)
	added := &field{path: append(slices.Clip(parent.path), next), parent: parent, byValue: map[any][]int32{}}
	parent.children[next] = added
	s.fields++
	return added
}

func (s *Sample) isUsable(text string) bool {
	return len(text) <= maxText && utf8.ValidString(text) && !strings.Contains(text, s.hidden)
}

func (s *Sample) read(f *field, row int32, value any) {
	if f == nil {
		return
	}
	s.room--
	f.rows = append(f.rows, row)
	if text, isText := value.(string); isText && strings.Contains(text, s.hidden) {
		return
	}
	k := kindOf(value)
	f.byKind[k] = append(f.byKind[k], row)
	switch value := value.(type) {
	case map[string]any:
		s.readObject(f, row, value)
	case []any:
		f.lengths = append(f.lengths, point{row, float64(len(value))})
		for i := 0; i < min(len(value), maxItems) && s.room > 0; i++ {
			s.read(s.child(f, step{anyItem: true}), row, value[i])
		}
	case string:
		f.readText(row, value, s.isUsable(value))
	default:
		f.readConstant(row, value)
	}
}

// readObject reads all of an object or none of it, so that no field seems to be absent.
func (s *Sample) readObject(f *field, row int32, object map[string]any) {
	if s.room <= 0 && len(f.path) > 1 {
		return
	}
	f.opened = append(f.opened, row)
	var unknown []string
	for name, value := range object {
		if known := f.children[step{name: name}]; known != nil {
			s.read(known, row, value)
		} else if len(f.children) < maxChildren {
			unknown = append(unknown, name)
		}
	}
	// In order, so that the same fields get the last places on every run.
	slices.Sort(unknown)
	for _, name := range unknown {
		s.read(s.child(f, step{name: name}), row, object[name])
	}
}

func (f *field) readText(row int32, text string, usable bool) {
	f.lengths = append(f.lengths, point{row, float64(utf8.RuneCountInString(text))})
	if !usable {
		return
	}
	if isTimeText(text) {
		f.times++
		return
	}
	if serial, ok := endingNumber(text); ok {
		f.serials = append(f.serials, point{row, serial})
	}
	if isNumeral(text) {
		f.numerals++
		f.fractions += strings.Count(text, ".")
	}
	// The text shares its memory with the whole payload.
	key := strings.Clone(text)
	f.byValue[key] = append(f.byValue[key], row)
}

func (f *field) readConstant(row int32, value any) {
	number, isNumber := numberOf(value)
	if isNumber && isExact(number) {
		f.numbers = append(f.numbers, point{row, number})
	}
	if isNumber && isTimeNumber(number) {
		f.times++
	} else if constant := constantOf(value); constant != nil {
		f.byValue[constant] = append(f.byValue[constant], row)
	}
}

// sortedChildren returns the fields below this one, in the same order on every run.
func (f *field) sortedChildren() []*field {
	return slices.SortedFunc(maps.Values(f.children), func(a, b *field) int {
		return strings.Compare(a.last().String(), b.last().String())
	})
}

func (f *field) last() step { return f.path[len(f.path)-1] }

// absentRows returns the rows in which some object at the parent's path lacks the field.
func (f *field) absentRows() (absent []int32) {
	if f.last().anyItem {
		return nil
	}
	have := f.rows
	for _, row := range f.parent.opened {
		if len(have) > 0 && have[0] == row {
			have = have[1:]
		} else {
			absent = append(absent, row)
		}
	}
	return absent
}

func (s *Sample) sides() sides {
	all := sides{newRowSet(len(s.side), nil), newRowSet(len(s.side), nil)}
	for row, side := range s.side {
		if side == Failed {
			all.letters.add(int32(row))
		} else {
			all.healthy.add(int32(row))
		}
	}
	return all
}
