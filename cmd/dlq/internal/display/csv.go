package display

import (
	"regexp"
	"strings"
)

// formulaStart finds where a spreadsheet could start a formula: at the start of a cell, and
// after a semicolon, which ends a cell in many countries.
var formulaStart = regexp.MustCompile(`(^|;)([\s\pZ"]*[=+\-@＝＋－＠])`)

// CSV returns the table in the form of RFC 4180. An apostrophe keeps text that looks like a formula from running as one.
func (t Table) CSV() string {
	var out strings.Builder
	for _, row := range t {
		for i, cell := range row {
			if i > 0 {
				out.WriteByte(',')
			}
			cell = formulaStart.ReplaceAllString(Text(cell), "$1'$2")
			if strings.ContainsAny(cell, `",; `) {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			out.WriteString(cell)
		}
		out.WriteString("\r\n")
	}
	return out.String()
}

// CSV writes a table for a spreadsheet.
func (p *Printer) CSV(t Table) { p.write(t.CSV()) }
