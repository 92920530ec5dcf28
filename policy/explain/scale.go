package explain

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// scale is the values of one field, from the largest down or from the smallest up. A range
// is the points before some cut.
type scale struct {
	// points has each row once, with its most extreme value.
	points     []point
	descending bool
	// cuts are the indexes at which the value changes.
	cuts []int
	// size is the number of rows in the sample.
	size int
}

func newScale(points []point, descending bool, size int) *scale {
	s := &scale{points: slices.Clone(points), descending: descending, size: size}
	slices.SortFunc(s.points, func(a, b point) int {
		if descending {
			a, b = b, a
		}
		return cmp.Compare(a.value, b.value)
	})
	seen := newRowSet(size, nil)
	s.points = slices.DeleteFunc(s.points, func(p point) bool {
		repeated := seen.has(p.row)
		seen.add(p.row)
		return repeated
	})
	for i := 1; i < len(s.points); i++ {
		if s.points[i].value != s.points[i-1].value {
			s.cuts = append(s.cuts, i)
		}
	}
	return s
}

func (s *scale) rowsTo(cut int) rowSet {
	rows := newRowSet(s.size, nil)
	for _, p := range s.points[:cut] {
		rows.add(p.row)
	}
	return rows
}

// startingCuts returns a few cuts for a search to begin with. It moves the one that it picks.
func (s *scale) startingCuts(all sides) (cuts []int) {
	if best, ok := s.bestCut(all); ok {
		cuts = append(cuts, best)
	}
	for _, percent := range []int{3, 10, 25, 50, 75} {
		if at, _ := slices.BinarySearch(s.cuts, len(s.points)*percent/100); at < len(s.cuts) {
			cuts = append(cuts, s.cuts[at])
		}
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

// bestCut returns the cut that best tells the letters among some rows from the healthy messages.
func (s *scale) bestCut(among sides) (best int, ok bool) {
	whole := among.tally()
	var part, scored tally
	var bestScore float64
	next := 0
	for _, cut := range s.cuts {
		for ; next < cut; next++ {
			if row := s.points[next].row; among.letters.has(row) {
				part.letters++
			} else if among.healthy.has(row) {
				part.healthy++
			}
		}
		if part == scored || part.letters*whole.healthy <= part.healthy*whole.letters {
			continue
		}
		scored = part
		if score := splitScore(part, whole); score > bestScore {
			best, bestScore = cut, score
		}
	}
	return best, bestScore > 0
}

// limitAt returns the roundest limit that makes a cut.
func (s *scale) limitAt(cut int) (limit float64, inclusive bool) {
	return limitBetween(s.points[cut-1].value, s.points[cut].value)
}

// limitAmong is limitAt for a cut that matters only to some rows. The others then do not
// stand in the way of a round limit.
func (s *scale) limitAmong(cut int, among sides) (limit float64, inclusive bool) {
	matters := func(p point) bool { return among.letters.has(p.row) || among.healthy.has(p.row) }
	inside, outside := cut-1, cut
	for inside > 0 && !matters(s.points[inside]) {
		inside--
	}
	for outside < len(s.points)-1 && !matters(s.points[outside]) {
		outside++
	}
	return limitBetween(s.points[inside].value, s.points[outside].value)
}

// limitBetween returns the roundest limit that admits one value and not the other. Of two
// that are equally round, it takes the one nearer to the value outside.
func limitBetween(inside, outside float64) (limit float64, inclusive bool) {
	low, high := min(inside, outside), max(inside, outside)
	if low <= 0 && 0 <= high {
		return 0, inside == 0
	}
	const digits = 15
	largest := int(math.Floor(math.Log10(max(-low, high))))
	for exponent := largest; exponent > largest-digits; exponent-- {
		for _, factor := range []float64{10, 5} {
			unit := factor * math.Pow10(exponent-1)
			multiple := math.Ceil(outside/unit - 1e-9)
			if inside < outside {
				multiple = math.Floor(outside/unit + 1e-9)
			}
			// Going through text removes the error of the multiplication.
			limit, _ = strconv.ParseFloat(strconv.FormatFloat(multiple*unit, 'g', digits, 64), 64)
			if low <= limit && limit <= high {
				return limit, limit == inside
			}
		}
	}
	return outside, false
}
