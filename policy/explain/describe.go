package explain

import (
	"cmp"
	"slices"
)

const (
	maxDescribed = 6
	maxShared    = 6
	// oddWeight is how many letters with a common value weigh as much as one of an odd shape.
	oddWeight = 6
	// seedsTried is how many conditions may start a segment before Describe gives up.
	seedsTried = 20
)

// Describe is for a sample with no healthy messages. It covers the letters with a few
// segments, those of an odd shape first. Apart from those, it returns what every letter shares.
func (s *Sample) Describe() (segments, shared []Segment) {
	all := s.sides().letters
	total := all.count()
	var candidates []*candidate
	for _, c := range s.candidates(false) {
		if c.rows.count() < total && (c.operator == equals || c.isOdd()) {
			candidates = append(candidates, c)
		}
	}
	for open := all; len(segments) < maxDescribed; {
		members := largestPart(candidates, open, total)
		if members == nil {
			break
		}
		segment, rows := segmentOf(members)
		segments, open = append(segments, segment), open.without(rows)
	}
	return segments, s.shared(total)
}

// isOdd says whether a condition names a shape that is not the usual one of its field.
func (c *candidate) isOdd() bool {
	f := c.field
	switch c.operator {
	case present:
		// A field that most letters have is more likely missing from the others than extra.
		return 3*len(f.rows) <= 2*len(f.parent.opened)
	case absent:
		return 3*len(f.rows) > 2*len(f.parent.opened)
	case ofKind:
		own := len(f.rowsOfKind(c.kind))
		isNumberAsText := c.kind == kindText && f.numerals == own && len(f.numbers) > 0
		hasNumbersAsText := c.kind == kindNumber && f.numerals > 0 && f.numerals == len(f.byKind[kindText])
		return c.kind == kindNull || isNumberAsText || c.kind != kindDecimal && !hasNumbersAsText && 2*own < len(f.rows)
	}
	return false
}

// largestPart returns the conditions of the next segment, or nil.
func largestPart(candidates []*candidate, open rowSet, total int) []*candidate {
	weights := map[*candidate]int{}
	var seeds []*candidate
	for _, c := range candidates {
		n := c.rows.countIn(open)
		switch {
		case c.isOdd() && n >= support(total):
			seeds, weights[c] = append(seeds, c), oddWeight*n
		case c.operator == equals && n >= max(2, total/20):
			seeds, weights[c] = append(seeds, c), n
		}
	}
	slices.SortStableFunc(seeds, func(a, b *candidate) int { return cmp.Compare(weights[b], weights[a]) })
	for _, seed := range seeds[:min(len(seeds), seedsTried)] {
		members := narrowed(seed, candidates, open)
		// A segment that mostly repeats earlier ones says nothing new.
		if _, rows := segmentOf(members); seed.isOdd() || 2*rows.countIn(open) >= rows.count() {
			return members
		}
	}
	return nil
}

// narrowed adds the values that nearly all of a seed's open letters have, where that
// leaves out letters of earlier segments. An odd shape is enough by itself.
func narrowed(seed *candidate, candidates []*candidate, open rowSet) []*candidate {
	members, rows := []*candidate{seed}, seed.rows
	for !seed.isOdd() && len(members) < maxConditions {
		own := rows.and(open)
		var best *candidate
		fewest := rows.count() * 9 / 10
		for _, c := range candidates {
			if n := rows.countIn(c.rows); c.operator == equals && n < fewest && 100*own.countIn(c.rows) >= 98*own.count() {
				best, fewest = c, n
			}
		}
		if best == nil {
			break
		}
		members, rows = append(members, best), rows.and(best.rows)
	}
	return members
}

// shared returns the values and the odd types that every letter has, those of the payload first.
func (s *Sample) shared(total int) (shared []Segment) {
	var found []condition
	var visit func(f *field)
	visit = func(f *field) {
		if !s.isComparable(f) {
			return
		}
		if c, ok := f.sharedBy(total); ok {
			found = append(found, c)
		}
		for _, child := range f.sortedChildren() {
			visit(child)
		}
	}
	for _, root := range s.root.sortedChildren() {
		// Where the letters come from is the route itself.
		if root.last().name != messageRoot {
			visit(root)
		}
	}
	slices.SortStableFunc(found, func(a, b condition) int {
		return cmp.Or(cmp.Compare(a.operator, b.operator), cmp.Compare(rootRank(a.path), rootRank(b.path)))
	})
	for _, c := range found[:min(len(found), maxShared)] {
		shared = append(shared, Segment{conditions: []condition{c}})
	}
	return shared
}

func (f *field) sharedBy(total int) (condition, bool) {
	inAll := func(rows []int32) bool { return len(rows) >= total && len(slices.Compact(slices.Clone(rows))) == total }
	if inAll(f.byKind[kindNull]) {
		return condition{path: f.path, operator: ofKind, kind: kindNull}, true
	}
	if len(f.byValue) == 1 {
		for value, rows := range f.byValue {
			return condition{path: f.path, operator: equals, constant: value}, inAll(rows)
		}
	}
	// Codes and ids are often digits in text, but they have no decimal point.
	isNumberAsText := f.path[0].name == payloadRoot && f.numerals == len(f.rows) && f.fractions > 0 && inAll(f.rows)
	return condition{path: f.path, operator: ofKind, kind: kindText}, isNumberAsText
}
