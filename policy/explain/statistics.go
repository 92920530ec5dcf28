package explain

import "math"

// falseAlarms bounds the chance of reporting any segment when letters and healthy messages
// do not differ.
const falseAlarms = 0.01

// isSignificant says whether part has more of the whole's letters than chance explains,
// given the penalties of the conditions that were chosen. This is Bonferroni's correction,
// with the allowed chance shared first among the sizes of segment, then among the fields,
// and then among each field's conditions.
func isSignificant(part, whole tally, penalty float64) bool {
	return logFisher(part, whole) <= math.Log(falseAlarms/maxConditions)-penalty
}

// logFisher is the logarithm of the p-value of Fisher's exact test, one-sided: the chance
// that a random part of this size has at least this many letters. For a part with no more
// than its share of letters, it is simply 0.
func logFisher(part, whole tally) float64 {
	if part.letters*whole.healthy <= part.healthy*whole.letters {
		return 0
	}
	first := logChoose(whole.letters, part.letters) + logChoose(whole.healthy, part.healthy) -
		logChoose(whole.letters+whole.healthy, part.letters+part.healthy)
	// Each further term swaps a healthy message for a letter, and is relative to the first.
	sum, term := 1.0, 1.0
	for letters, healthy := part.letters, part.healthy; letters < whole.letters && healthy > 0 && term > 1e-12; {
		term *= float64(whole.letters-letters) * float64(healthy) / (float64(letters+1) * float64(whole.healthy-healthy+1))
		sum += term
		letters, healthy = letters+1, healthy-1
	}
	return first + math.Log(sum)
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}

// shares returns the part's share of the letters, and of the healthy messages.
func shares(part, whole tally) (letters, healthy float64) {
	return float64(part.letters) / float64(max(whole.letters, 1)), float64(part.healthy) / float64(max(whole.healthy, 1))
}

// strength ranks segments: their share of the letters, weighed by how much rarer they are
// among healthy messages. The plain gap between the shares would prefer one wide condition
// that half covers two causes to either cause. The floor stops a segment from giving up
// letters just to be rid of its last few healthy messages.
func strength(part, whole tally) float64 {
	letters, healthy := shares(part, whole)
	floor := 0.01 + 2/float64(max(whole.healthy, 1))
	return letters * math.Log((letters+floor)/(healthy+floor))
}

// splitScore is half of the G statistic: how much a split tells about which side a row is on.
func splitScore(part, whole tally) float64 {
	rest := tally{whole.letters - part.letters, whole.healthy - part.healthy}
	return logLikelihood(part) + logLikelihood(rest) - logLikelihood(whole)
}

func logLikelihood(t tally) float64 {
	return timesLog(t.letters) + timesLog(t.healthy) - timesLog(t.letters+t.healthy)
}

func timesLog(n int) float64 {
	if n == 0 {
		return 0
	}
	return float64(n) * math.Log(float64(n))
}
