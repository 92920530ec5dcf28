package explain

import (
	"cmp"
	"math"
	"slices"
)

const (
	// fewValues is the most values that a text field has if each is worth a condition of its own.
	fewValues = 20
	// maxCandidates bounds the work of a search.
	maxCandidates = 6000
)

// candidate is a condition with the rows of the sample that meet it.
type candidate struct {
	condition
	field *field
	rows  rowSet
	// penalty is the logarithm of how many conditions like it there are to choose from. One
	// that was picked from many must pass a stricter test.
	penalty float64
	// scale is set for a range.
	scale *scale
}

// support is the fewest letters of the sample that are worth a segment.
func support(letters int) int { return max(2, (letters+99)/100) }

// candidates returns every condition that enough letters meet, the plainest first. Of
// those that select the same rows, it keeps one.
func (s *Sample) candidates(withRanges bool) []*candidate {
	c := collector{Sample: s, all: s.sides(), withRanges: withRanges}
	c.support = support(c.all.letters.count())
	for _, root := range s.root.sortedChildren() {
		c.visit(root)
	}
	slices.SortStableFunc(c.found, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.operator, b.operator), cmp.Compare(rootRank(a.path), rootRank(b.path)), cmp.Compare(len(a.path), len(b.path)))
	})
	var distinct []*candidate
	byHash := map[uint64][]*candidate{}
	for _, found := range c.found {
		var hash uint64
		for _, word := range found.rows {
			hash = hash*0x9e3779b97f4a7c15 + word ^ hash>>29
		}
		if slices.ContainsFunc(byHash[hash], func(other *candidate) bool { return slices.Equal(other.rows, found.rows) }) {
			continue
		}
		found.penalty += math.Log(float64(c.usedFields))
		distinct, byHash[hash] = append(distinct, found), append(byHash[hash], found)
	}
	return distinct[:min(len(distinct), maxCandidates)]
}

// rootRank puts the payload first: a header or a key often only repeats one of its fields.
func rootRank(p path) int {
	return slices.Index([]string{payloadRoot, envelopeRoot, headersRoot, propertiesRoot, messageRoot}, p[0].name)
}

type collector struct {
	*Sample
	all        sides
	support    int
	withRanges bool

	usedFields int
	found      []*candidate
}

// families is how many ways there are to test a field: by shape, by value and by range.
const families = 3

func (c *collector) visit(f *field) {
	if !c.isComparable(f) {
		return
	}
	c.usedFields++
	// The fields of message always exist, and have one type.
	if f.path[0].name != messageRoot {
		c.addShapes(f)
		c.addRanges(f)
	}
	c.addValues(f)
	for _, child := range f.sortedChildren() {
		c.visit(child)
	}
}

// add takes one of a number of alternatives.
func (c *collector) add(f *field, test condition, rows rowSet, alternatives int) *candidate {
	test.path = f.path
	added := &candidate{condition: test, field: f, rows: rows, penalty: math.Log(float64(families * alternatives))}
	if c.all.letters.countIn(rows) >= c.support {
		c.found = append(c.found, added)
	}
	return added
}

func (c *collector) addShapes(f *field) {
	var tests []condition
	var rows [][]int32
	offer := func(test condition, matching []int32) {
		if len(matching) >= c.support {
			tests, rows = append(tests, test), append(rows, matching)
		}
	}
	if len(f.path) > 1 && !f.last().anyItem {
		offer(condition{operator: present}, f.rows)
		offer(condition{operator: absent}, f.absentRows())
	}
	if len(f.path) > 1 || f.path[0].name == payloadRoot {
		for k := kindNull; k < kinds; k++ {
			offer(condition{operator: ofKind, kind: k}, f.rowsOfKind(k))
		}
	}
	for i, test := range tests {
		c.add(f, test, newRowSet(len(c.side), rows[i]), len(tests))
	}
}

func (f *field) rowsOfKind(k kind) []int32 {
	if k == kindNumber {
		return slices.Concat(f.byKind[kindNumber], f.byKind[kindDecimal])
	}
	return f.byKind[k]
}

// addValues prunes by how often a value comes, not by how many values the field has. One
// bad customer among thousands is then still found.
func (c *collector) addValues(f *field) {
	var common []any
	for value, rows := range f.byValue {
		if len(rows) >= c.support {
			common = append(common, value)
		}
	}
	slices.SortFunc(common, func(a, b any) int { return cmp.Compare(spell(a), spell(b)) })
	for _, value := range common {
		c.add(f, condition{operator: equals, constant: value}, newRowSet(len(c.side), f.byValue[value]), len(common))
	}
}

func (c *collector) addRanges(f *field) {
	if !c.withRanges || f.holdsTimes() {
		return
	}
	if len(f.numbers) >= c.support && !c.isCounter(f, f.numbers) {
		c.addScale(f, condition{operator: above}, f.numbers)
		c.addScale(f, condition{operator: below}, f.numbers)
	}
	lengthsOf, named := kindList, 0
	if len(f.byKind[kindText]) > len(f.byKind[kindList]) {
		lengthsOf = kindText
	}
	for _, rows := range f.byValue {
		named += len(rows)
	}
	isEnum := lengthsOf == kindText && len(f.byValue) <= fewValues && named >= len(f.lengths)
	isSerial := 2*len(f.serials) > len(f.lengths) && c.isCounter(f, f.serials)
	if len(f.lengths) >= c.support && !isEnum && !isSerial {
		c.addScale(f, condition{operator: longer, kind: lengthsOf}, f.lengths)
		c.addScale(f, condition{operator: shorter, kind: lengthsOf}, f.lengths)
	}
}

func (c *collector) addScale(f *field, test condition, points []point) {
	s := newScale(points, test.operator.isLowerBound(), len(c.side))
	for _, cut := range s.startingCuts(c.all) {
		test.limit, test.inclusive = s.limitAt(cut)
		c.add(f, test, s.rowsTo(cut), 2*len(s.cuts)).scale = s
	}
}
