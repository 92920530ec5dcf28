package explain

import (
	"cmp"
	"slices"
)

const (
	maxConditions = 3
	maxSegments   = 8
	// beamWidth is how many of the strongest conjunctions get a further condition.
	beamWidth = 32
	// leastLift is how many times commoner among letters a segment must be. In a large
	// sample, a difference can be significant and still too small to act on.
	leastLift = 1.2
)

// conjunction is some conditions, with how many rows meet them all.
type conjunction struct {
	members []*candidate
	tally   tally
	score   float64
}

func (c conjunction) with(member *candidate) []*candidate {
	return append(slices.Clip(c.members), member)
}

// within returns those of some rows that meet every condition.
func within(rows sides, members []*candidate) sides {
	for _, member := range members {
		rows = rows.and(member.rows)
	}
	return rows
}

func others(members []*candidate, i int) []*candidate {
	return slices.Delete(slices.Clone(members), i, i+1)
}

// Contrast returns the segments that are significantly commoner among the letters than among
// the healthy messages. It takes the strongest, sets its messages aside, and repeats.
func (s *Sample) Contrast() (segments []Segment) {
	all := s.sides()
	search := search{candidates: s.candidates(true), open: all, support: support(all.letters.count())}
	for len(segments) < maxSegments {
		search.whole = search.open.tally()
		members := search.strongest()
		if members == nil {
			break
		}
		members = search.tuned(members)
		segment, rows := segmentOf(members)
		_, segment.BaselineShare = shares(all.tallyIn(rows), all.tally())
		segments, search.open = append(segments, segment), search.open.without(rows)
	}
	return segments
}

func segmentOf(members []*candidate) (Segment, rowSet) {
	var segment Segment
	rows := members[0].rows
	for _, member := range members {
		segment.conditions, rows = append(segment.conditions, member.condition), rows.and(member.rows)
	}
	slices.SortFunc(segment.conditions, func(a, b condition) int {
		return cmp.Or(cmp.Compare(rootRank(a.path), rootRank(b.path)), cmp.Compare(a.path.String(), b.path.String()), cmp.Compare(a.operator, b.operator))
	})
	return segment, rows
}

// search looks for one segment among the rows that no earlier one has taken.
type search struct {
	candidates []*candidate
	support    int
	open       sides
	whole      tally
}

// strongest returns nil if no conjunction passes. Among equals, the shorter and plainer wins.
func (s *search) strongest() []*candidate {
	var best conjunction
	beam := []conjunction{{}}
	for range maxConditions {
		extended := s.extend(beam)
		for _, c := range extended {
			if c.score <= best.score {
				break
			}
			if s.passes(c.members) {
				best = c
			}
		}
		beam = varied(extended)
	}
	return best.members
}

// extend adds one condition to each conjunction in every way that makes it significantly
// stronger. It returns the strongest first.
func (s *search) extend(beam []conjunction) (extended []conjunction) {
	for _, parent := range beam {
		rows := within(s.open, parent.members)
		for _, member := range s.candidates {
			part := tally{letters: rows.letters.countIn(member.rows)}
			if part.letters < s.support {
				continue
			}
			part.healthy = rows.healthy.countIn(member.rows)
			score := strength(part, s.whole)
			if score > parent.score && (parent.members == nil || isSignificant(part, parent.tally, member.penalty)) {
				extended = append(extended, conjunction{parent.with(member), part, score})
			}
		}
	}
	slices.SortStableFunc(extended, func(a, b conjunction) int { return cmp.Compare(b.score, a.score) })
	return extended
}

// varied returns the next beam. Without a limit for each field, the many ranges and values
// of one field would fill it.
func varied(sorted []conjunction) (beam []conjunction) {
	const mostForOneField = 4
	type ending struct{ parent, field *field }
	taken := map[ending]int{}
	for _, c := range sorted {
		key := ending{c.members[0].field, c.members[len(c.members)-1].field}
		if taken[key] < mostForOneField && len(beam) < beamWidth {
			taken[key]++
			beam = append(beam, c)
		}
	}
	return beam
}

// passes says whether a conjunction is significant as a whole, and needs each of its conditions.
func (s *search) passes(members []*candidate) bool {
	part := within(s.open, members).tally()
	if letters, healthy := shares(part, s.whole); part.letters < s.support || letters < leastLift*healthy {
		return false
	}
	var penalty float64
	for i, member := range members {
		penalty += member.penalty
		if !isSignificant(part, within(s.open, others(members, i)).tally(), member.penalty) {
			return false
		}
	}
	return isSignificant(part, s.whole, penalty)
}

// tuned moves the limit of each range to where it works best beside the other conditions.
func (s *search) tuned(members []*candidate) []*candidate {
	for i, member := range members {
		if !member.operator.isRange() {
			continue
		}
		among := within(s.open, others(members, i))
		cut, ok := member.scale.bestCut(among)
		if !ok {
			continue
		}
		moved := *member
		moved.limit, moved.inclusive = member.scale.limitAmong(cut, among)
		moved.rows = newRowSet(member.scale.size, nil)
		for _, p := range member.scale.points {
			if moved.admits(p.value) {
				moved.rows.add(p.row)
			}
		}
		changed := slices.Clone(members)
		changed[i] = &moved
		if s.passes(changed) {
			members = changed
		}
	}
	return members
}
