package display_test

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func acts(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		`"naïve" C:\ 注文`:     `"naïve" C:\ 注文`,
		"\x1b[2J\a":          `\x1b[2J\a`,
		"a\r\nb\tc":          `a\r\nb\tc`,
		"\u009b1m \u202eabc": `\u009b1m \u202eabc`,
		"\xff\x9b":           `\xff\x9b`,
	} {
		assert.Equal(t, want, display.Text(text))
	}
	rapid.Check(t, func(t *rapid.T) {
		shown := display.Text(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		require.True(t, utf8.ValidString(shown))
		require.False(t, strings.ContainsFunc(shown, acts))
	})
}

func TestJSONIsInertAndReadsBackTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\u009b\u202e\U000e0041\x7f"
		encoded, err := display.JSON(&dlqv1.Error{Message: text}, protojson.MarshalOptions{})
		require.NoError(t, err)
		require.False(t, strings.ContainsFunc(string(encoded), acts))
		var decoded dlqv1.Error
		require.NoError(t, protojson.Unmarshal(encoded, &decoded))
		require.Equal(t, text, decoded.GetMessage())
	})
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0s", 250 * time.Millisecond: "250ms", 1500 * time.Millisecond: "1.5s", 90 * time.Second: "1m30s",
		time.Hour + time.Second: "1h", 76*time.Hour + time.Minute: "3d4h",
	} {
		assert.Equal(t, want, display.Duration(d))
	}
}

func TestSparkline(t *testing.T) {
	assert.Equal(t, "·▁▄█", display.Sparkline([]int64{0, 1, 500, 1000}))
	assert.Equal(t, "··", display.Sparkline([]int64{0, 0}))
}

func TestCellsCannotBreakATable(t *testing.T) {
	assert.Equal(t, "A     B\n1\\t2  -\n", display.Table{{"A", "B"}, {"1\t2", ""}}.String())
}

func TestChanges(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{`{"id":1,"amount":"5 EUR","currency":"EUR"}`, `{"amount":5,"currency":"EUR","id":1}`, "- /amount \"5 EUR\"\n+ /amount 5"},
		{`{"n":9007199254740992}`, `{"n":9007199254740993}`, "- /n 9007199254740992\n+ /n 9007199254740993"},
		{`{"a/b":{"tags":["<x>"]},"gone":null}`, `{"a/b":{"tags":[]}}`, "+ /a~1b/tags []\n- /a~1b/tags/0 \"<x>\"\n- /gone null"},
		{`{}`, `{"id":1}`, "+ /id 1"},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`, ""},
	} {
		assert.Equal(t, test.want, display.Changes(test.before, test.after))
	}
}
