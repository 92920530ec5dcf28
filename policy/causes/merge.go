package causes

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// How many variants must differ in one place before they merge.
const (
	enoughValues = 5
	// A route has only so many fields, so this many different ones are data.
	enoughDoubtful = 20
	enoughCodes    = 50
	// Optional fields multiply shapes, until they say nothing.
	enoughShapes = 30
)

// Candidate is a group that may merge with others of the same reason, error type and path.
type Candidate struct {
	Pattern string
	// Variants is how many it holds. Merged says that a merge made it.
	Variants int
	Merged   bool
}

// Merger is some candidates that have one cause.
type Merger struct {
	Pattern string
	// Into is the index of the merged candidate that has this pattern already, or -1.
	Into    int
	Members []Member
}

// Member is a candidate, by its index, with what the merge masks in its pattern.
type Member struct {
	Index int
	Spans Spans
	look  look
	edges []string
}

// MergeTexts finds the error patterns that differ only in values. isCommon says whether a
// word is an ordinary one of error messages. A candidate is in one merger at most, and
// a merger can be a candidate of the next call.
func MergeTexts(candidates []Candidate, isCommon func(word string) bool) []Merger {
	byPattern := map[string][]Member{}
	for i, candidate := range candidates {
		for _, way := range waysToMask(read(candidate.Pattern, isCommon).slots()) {
			way.Index = i
			wider := way.Spans.Apply(candidate.Pattern)
			if members := byPattern[wider]; len(members) == 0 || members[len(members)-1].Index != i {
				byPattern[wider] = append(members, way)
			}
		}
	}
	return choose(candidates, byPattern, withOneCause)
}

// waysToMask returns each slot alone, then each two or three values together, for a message
// that has values in several places.
func waysToMask(slots []slot) (ways []Member) {
	const mostValues = 6
	for _, s := range slots {
		ways = append(ways, Member{Spans: Spans{s.Span}, look: s.look, edges: s.edges})
	}
	values := slices.DeleteFunc(slices.Clone(slots), func(s slot) bool {
		isQuotedMask := s.look == hole && s.End-s.Start > len(Masked)
		return !s.single || s.look != value && s.look != title && !isQuotedMask
	})
	slices.SortFunc(values, func(a, b slot) int { return cmp.Compare(a.Start, b.Start) })
	var sets []Member
	for _, s := range values[:min(len(values), mostValues)] {
		found := max(s.look, value)
		for _, set := range sets {
			if len(set.Spans) < maxEdges && set.Spans[len(set.Spans)-1].End < s.Start {
				sets = append(sets, Member{
					Spans: slices.Concat(set.Spans, Spans{s.Span}), look: max(set.look, found), edges: slices.Concat(set.edges, s.edges[:1]),
				})
			}
		}
		sets = append(sets, Member{Spans: Spans{s.Span}, look: found, edges: s.edges[:1]})
	}
	return append(ways, slices.DeleteFunc(sets, func(set Member) bool { return len(set.Spans) == 1 })...)
}

// maxEdges is the most places that one merge masks.
const maxEdges = 3

// variety returns how many different values the members of one look have, at the edge where they have fewest.
func variety(members []Member, of look) int {
	fewest := len(members)
	for edge := range maxEdges {
		seen := map[string]bool{}
		for _, member := range members {
			if member.look == of {
				seen[member.edges[min(edge, len(member.edges)-1)]] = true
			}
		}
		fewest = min(fewest, len(seen))
	}
	return fewest
}

// withOneCause returns those that merge, of the candidates that are the same once masked.
func withOneCause(candidates []Candidate, members []Member) []Member {
	masked := 0
	for _, member := range members {
		if member.look == hole {
			masked += candidates[member.Index].Variants
		}
	}
	values := masked + variety(members, value)
	merges := [code + 1]bool{
		// A mask in that place proves that it holds values.
		value:    values >= enoughValues || masked > 0,
		title:    values >= enoughValues,
		doubtful: values+variety(members, doubtful) >= enoughDoubtful,
		code:     variety(members, code) >= enoughCodes,
		hole:     true,
	}
	merges[value] = merges[value] || merges[doubtful]
	return slices.DeleteFunc(members, func(member Member) bool { return !merges[member.look] })
}

// MergeSilent is MergeTexts for the patterns that Silent makes. It merges the shapes of a
// message type that has very many, and likewise the types of one shape.
func MergeSilent(candidates []Candidate) []Merger {
	byPattern := map[string][]Member{}
	for i, candidate := range candidates {
		pattern := candidate.Pattern
		shape := strings.Index(pattern, "; "+silentShape)
		if shape < 0 {
			continue
		}
		spans := Spans{{shape + len("; "+silentShape), len(pattern)}}
		if strings.HasPrefix(pattern, silentStart+silentType) {
			spans = append(spans, Span{len(silentStart + silentType), shape})
		}
		for _, span := range spans {
			wider := Spans{span}.Apply(pattern)
			byPattern[wider] = append(byPattern[wider], Member{Index: i, Spans: Spans{span}})
		}
	}
	return choose(candidates, byPattern, func(candidates []Candidate, members []Member) []Member {
		isMerger := func(m Member) bool {
			c := candidates[m.Index]
			return c.Merged && m.Spans.Apply(c.Pattern) == c.Pattern
		}
		if len(members) < enoughShapes && !slices.ContainsFunc(members, isMerger) {
			return nil
		}
		return members
	})
}

// choose takes the longest patterns first, since they mask the least. pick returns the
// members that should merge.
func choose(candidates []Candidate, byPattern map[string][]Member, pick func([]Candidate, []Member) []Member) (mergers []Merger) {
	maps.DeleteFunc(byPattern, func(_ string, members []Member) bool { return len(members) < 2 })
	taken := make([]bool, len(candidates))
	for _, pattern := range slices.SortedFunc(maps.Keys(byPattern), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
	}) {
		members := pick(candidates, slices.DeleteFunc(byPattern[pattern], func(m Member) bool { return taken[m.Index] }))
		if len(members) < 2 {
			continue
		}
		merger := Merger{Pattern: pattern, Into: -1}
		for _, member := range members {
			taken[member.Index] = true
			if c := candidates[member.Index]; c.Merged && c.Pattern == pattern && merger.Into < 0 {
				merger.Into = member.Index
			} else {
				merger.Members = append(merger.Members, member)
			}
		}
		mergers = append(mergers, merger)
	}
	return mergers
}
