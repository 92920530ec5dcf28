package explain

import "math/bits"

// rowSet has one bit for each message of a sample.
type rowSet []uint64

func newRowSet(size int, rows []int32) rowSet {
	set := make(rowSet, (size+63)/64)
	for _, row := range rows {
		set.add(row)
	}
	return set
}

func (s rowSet) add(row int32) { s[row/64] |= 1 << (row % 64) }

func (s rowSet) has(row int32) bool { return s[row/64]&(1<<(row%64)) != 0 }

func (s rowSet) count() int { return s.countIn(s) }

// countIn counts the rows that are in both sets.
func (s rowSet) countIn(other rowSet) (n int) {
	for i, word := range s {
		n += bits.OnesCount64(word & other[i])
	}
	return n
}

func (s rowSet) and(other rowSet) rowSet {
	both := make(rowSet, len(s))
	for i, word := range s {
		both[i] = word & other[i]
	}
	return both
}

func (s rowSet) without(other rowSet) rowSet {
	rest := make(rowSet, len(s))
	for i, word := range s {
		rest[i] = word &^ other[i]
	}
	return rest
}

// sides are some rows of a sample, split into letters and healthy messages.
type sides struct{ letters, healthy rowSet }

// tally counts letters and healthy messages.
type tally struct{ letters, healthy int }

func (s sides) tally() tally { return tally{s.letters.count(), s.healthy.count()} }

func (s sides) tallyIn(rows rowSet) tally {
	return tally{s.letters.countIn(rows), s.healthy.countIn(rows)}
}

func (s sides) and(rows rowSet) sides { return sides{s.letters.and(rows), s.healthy.and(rows)} }

func (s sides) without(rows rowSet) sides {
	return sides{s.letters.without(rows), s.healthy.without(rows)}
}
