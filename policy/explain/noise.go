package explain

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file knows what separates letters from healthy messages perfectly and says nothing:
// times, counters, and what the failure or the way of reading has added.

// failureHeader matches the headers that brokers, frameworks and the gateway write on the
// way to a dead-letter queue.
var failureHeader = regexp.MustCompile(`(?i)^(nats-|_*dlq[-_.])|death|dead.?letter|exception|error|fail|fault(\b|_)|stack.?trace|` +
	`attempt|retry|retries|redeliver|(delivery|acquired|receive).?count`)

// isFailureHeader leaves "default" alone, which only ends like "fault".
func isFailureHeader(name string) bool {
	return failureHeader.MatchString(strings.ReplaceAll(strings.ToLower(name), "default", ""))
}

// isTimeText accepts dates of this century, and epoch times. A date such as 1970-01-01 is
// more likely a missing value, and so can be a cause.
func isTimeText(text string) bool {
	const shortest = len("2026-01-02")
	if len(text) < shortest {
		return false
	}
	if strings.HasPrefix(text, "20") && strings.Contains("-/", text[4:5]) && text[7] == text[4] && isDigit(text[9]) {
		return true
	}
	if strings.HasSuffix(text, " GMT") {
		return true
	}
	if !isNumeral(text) {
		return false
	}
	number, _ := strconv.ParseFloat(text, 64)
	return isTimeNumber(number)
}

// isTimeNumber accepts the years 2015 to 2036, in any unit from seconds to nanoseconds.
func isTimeNumber(number float64) bool {
	const earliest, latest = 1.42e9, 2.1e9
	for range 4 {
		if earliest <= number && number < latest {
			return true
		}
		number /= 1000
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isNumeral accepts digits, with a sign and a point.
func isNumeral(text string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	notDigit := func(r rune) bool { return r < '0' || r > '9' }
	return whole != "" && !strings.ContainsFunc(whole, notDigit) && !strings.ContainsFunc(fraction, notDigit)
}

// endingNumber returns the last run of digits in a text.
func endingNumber(text string) (number float64, ok bool) {
	end := len(text)
	for end > 0 && !isDigit(text[end-1]) {
		end--
	}
	start := end
	for start > 0 && isDigit(text[start-1]) {
		start--
	}
	if start == end {
		return 0, false
	}
	number, err := strconv.ParseFloat(text[start:end], 64)
	return number, err == nil
}

// holdsTimes says that ranges of the field would only tell when a message was sent.
func (f *field) holdsTimes() bool { return 2*f.times > len(f.numbers)+len(f.lengths) }

// isCounter says whether a field's numbers come from a sequence on both sides, as ids do. The
// two sides are seldom from the same period, so any range would separate them.
func (s *Sample) isCounter(f *field, points []point) bool {
	const fewest = 8
	tested := false
	for _, side := range []Side{Failed, Healthy} {
		own := slices.DeleteFunc(slices.Clone(points), func(p point) bool { return s.side[p.row] != side })
		if len(own) < fewest {
			continue
		}
		slices.SortStableFunc(own, func(a, b point) int { return cmp.Compare(s.order[a.row], s.order[b.row]) })
		if !grows(own) && !areIDs(own, idName.MatchString(f.last().name)) {
			return false
		}
		tested = true
	}
	return tested
}

var idName = regexp.MustCompile(`(^|[-_.])(?i:id|seq|sequence|serial|offset|index|number|no|ref)$|[a-z](Id|ID|Seq|Sequence|Number|No|Ref)$`)

// areIDs knows ids that arrive out of order. They are whole numbers that hardly ever repeat,
// though they lie so close that measurements would. A telling name is enough in place of that.
func areIDs(points []point, namedAsID bool) bool {
	values := make([]float64, len(points))
	for i, p := range points {
		if p.value != math.Trunc(p.value) {
			return false
		}
		values[i] = p.value
	}
	slices.Sort(values)
	n := float64(len(values))
	// The middle half leaves out any odd values at the ends.
	width := 2*(values[len(values)*3/4]-values[len(values)/4]) + 1
	repeats := n - float64(len(slices.Compact(values)))
	if namedAsID {
		return repeats <= n/2
	}
	repeatsByChance := n - width*(1-math.Exp(-n/width))
	return repeatsByChance >= 8 && repeats <= repeatsByChance/8
}

// grows compares values that are some way apart, since parallel producers mix neighbours.
func grows(points []point) bool {
	apart := max(1, len(points)/40)
	var rises, falls int
	for i := apart; i < len(points); i++ {
		switch cmp.Compare(points[i].value, points[i-apart].value) {
		case 1:
			rises++
		case -1:
			falls++
		}
	}
	return rises > len(points)/4 && rises >= 4*falls
}

// isComparable says whether a field can differ between the sides for a reason of its own.
// A message that was published through the gateway has no place in a source and no broker
// properties yet, and only a dead letter can be inside a failure record.
func (s *Sample) isComparable(f *field) bool {
	switch root := f.path[0].name; {
	case root == headersRoot && len(f.path) == 2:
		return !s.ignoredHeaders[f.last().name] && !isFailureHeader(f.last().name)
	case root == messageRoot:
		return s.isOnEverySide(f.rows)
	case len(f.path) == 1 && (root == propertiesRoot || root == envelopeRoot):
		var rows []int32
		for _, child := range f.children {
			rows = append(rows, child.rows...)
		}
		return s.isOnEverySide(rows)
	}
	return true
}

func (s *Sample) isOnEverySide(rows []int32) bool {
	for _, side := range []Side{Failed, Healthy} {
		if slices.Contains(s.side, side) && !slices.ContainsFunc(rows, func(row int32) bool { return s.side[row] == side }) {
			return false
		}
	}
	return true
}
