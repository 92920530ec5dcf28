// Package display writes tables, JSON and progress for the command line. Text from
// messages and servers reaches the terminal as text, never as escapes.
package display

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Printer writes to one stream, and remembers the first failure.
type Printer struct {
	file *os.File
	err  error
	// status says that the cursor is on a line that Status drew.
	status bool
}

// NewPrinter returns a printer for a stream such as os.Stdout.
func NewPrinter(file *os.File) *Printer {
	return &Printer{file: file}
}

// Err returns the first failure to encode or write.
func (p *Printer) Err() error { return p.err }

// Terminal says whether a person is watching the stream.
func (p *Printer) Terminal() bool { return term.IsTerminal(int(p.file.Fd())) }

func (p *Printer) write(text string) {
	if p.status {
		p.status, text = false, "\n"+text
	}
	if p.err == nil {
		_, p.err = io.WriteString(p.file, text)
	}
}

// Line writes one line.
func (p *Printer) Line(format string, args ...any) {
	p.write(Text(fmt.Sprintf(format, args...)) + "\n")
}

// Prompt writes a question and stays on its line.
func (p *Printer) Prompt(question string) {
	p.write(Text(question) + " ")
}

// Status draws a line over the one that it drew before. It is for terminals.
func (p *Printer) Status(line string) {
	// A line that wraps cannot be drawn over.
	line = Text(line)
	if width, _, err := term.GetSize(int(p.file.Fd())); err == nil && width > 1 {
		line = Shorten(line, width-1)
	}
	p.status = false
	p.write("\r" + line + "\x1b[K")
	p.status = true
}

// EndStatus leaves the status line, if there is one.
func (p *Printer) EndStatus() { p.write("") }

// EraseStatus removes the status line.
func (p *Printer) EraseStatus() {
	p.status = false
	p.write("\r\x1b[K")
}

// Block writes text of several lines, each after the indent.
func (p *Printer) Block(indent, text string) {
	var out strings.Builder
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text)) {
		out.WriteString(indent + Text(strings.TrimSuffix(line, "\n")) + "\n")
	}
	p.write(out.String())
}

// Section writes a titled block, unless it is empty.
func (p *Printer) Section(title, text string) {
	if text != "" {
		p.write("\n" + Text(title) + "\n")
		p.Block("  ", text)
	}
}

// Raw writes bytes as they are, unless a terminal would interpret them.
func (p *Printer) Raw(data []byte) {
	if p.Terminal() {
		p.Block("", string(data))
	} else {
		p.write(string(data))
	}
}

// JSON writes a message as the REST API does, with its default values.
func (p *Printer) JSON(message proto.Message) {
	encoded, err := JSON(message, protojson.MarshalOptions{EmitDefaultValues: true})
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return
	}
	p.write(Indent(string(encoded)) + "\n")
}

// Table is rows of cells. The first is often a header.
type Table [][]string

// Add appends a row.
func (t *Table) Add(cells ...string) {
	*t = append(*t, cells)
}

// Field appends a name and its value, unless the value is empty.
func (t *Table) Field(name, value string) {
	if value != "" {
		t.Add(name, value)
	}
}

// String aligns the columns. An empty cell is a dash, so that columns can be cut out.
func (t Table) String() string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(Text(cell), "-")
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	columns.Flush()
	return out.String()
}

// Table writes a table.
func (p *Printer) Table(t Table) {
	p.write(t.String())
}
