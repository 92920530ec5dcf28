package display_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
)

func TestCSVCellsStayText(t *testing.T) {
	for cell, want := range map[string]string{
		`=HYPERLINK("http://x","y")`: `'=HYPERLINK("http://x","y")`,
		"+1":                         "'+1",
		"-2+3":                       "'-2+3",
		"@SUM(A1)":                   "'@SUM(A1)",
		"  =1":                       "'  =1",
		"＝1":                         "'＝1",
		"\t=1":                       `\t=1`,
		"a\r\n=1":                    `a\r\n=1`,
		"a;=1":                       "a;'=1",
		"a, b = c":                   "a, b = c",
	} {
		rows, err := csv.NewReader(strings.NewReader(display.Table{{cell, "next"}}.CSV())).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, [][]string{{want, "next"}}, rows)
	}
}
