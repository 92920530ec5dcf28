package quotes_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/policy/quotes"
)

func TestReplace(t *testing.T) {
	var set quotes.Set
	for _, value := range []string{"ann", "Ann Lee", "+49 171 555", `O"Neil`, "Müller", "山田太郎", "erased"} {
		set.Add(value)
	}
	set.AddAnywhere("c-6711")
	for text, want := range map[string]string{
		"planned for ANN.":               "planned for [erased].",
		"ann lee, ann_x and annie":       "[erased], [erased]_x and annie",
		"call +49 171 555 or 5556":       "call [erased] or 5556",
		"?q=Ann%20Lee&p=%2B49+171+555":   "?q=[erased]&p=[erased]",
		"abc-67110":                      "ab[erased]0",
		`{"where":"n == \"O\\\"Neil\""}`: `{"where":"n == \"[erased]\""}`,
		`{"name":"M\u00fcller"} MÜLLER`:  `{"name":"[erased]"} [erased]`,
		"顧客山田太郎様":                        "顧客[erased]様",
		"İ\xff ann":                      "İ\xff [erased]",
		"[erased] erased":                "[erased] [erased]",
	} {
		require.Equal(t, want, set.Replace(text))
	}

	set.Remove("ANN")
	set.Remove("order abc-67110")
	require.Equal(t, "ann c-6711 [erased]", set.Replace("ann c-6711 ann lee"))
}

func TestNoValueIsLeftInAReplacedText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "B", "é", "É", " ", "-", "1", "山", `"`}
	text := func(most int) string {
		var b strings.Builder
		for range 1 + random.IntN(most) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 2000 {
		var set quotes.Set
		whole, inside := text(4), text(3)
		set.Add(whole)
		set.AddAnywhere(inside)
		replaced := set.Replace(text(10) + " " + strings.ToUpper(whole) + " " + text(10) + inside)
		require.True(t, utf8.ValidString(replaced))
		for part := range strings.SplitSeq(strings.ToLower(replaced), quotes.Erased) {
			require.NotContains(t, part, strings.ToLower(inside))
			require.NotContains(t, part, " "+strings.ToLower(whole)+" ")
		}
	}
}
