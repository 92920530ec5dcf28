package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dlq-gateway/dlq/internal/limits"
)

const (
	// largestInput bounds a payload.
	largestInput = 256 << 20
	// longestLine fits any letter that an export can return.
	longestLine = limits.ResponseBytes
)

// standardInput is the name that stands for it among files.
const standardInput = "-"

func openInput(name string) (io.ReadCloser, error) {
	if name != standardInput {
		return os.Open(name)
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		stderr.Line("Reading from the keyboard. End with Ctrl-D.")
	}
	return io.NopCloser(os.Stdin), nil
}

// asText reads a text file without its byte order mark.
func asText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// eachLine calls visit for the lines of a text file that are not blank.
func eachLine(name string, visit func(number int, line []byte) error) error {
	file, err := openInput(name)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(asText(file), 64<<10)
	for number := 1; ; number++ {
		line, err := readLine(reader)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := visit(number, line); err != nil {
			return err
		}
	}
}

// readLine looks at each byte once. bufio.Scanner searches a long line again after every read.
func readLine(reader *bufio.Reader) (line []byte, err error) {
	for {
		piece, more, err := reader.ReadLine()
		if errors.Is(err, io.EOF) && len(line) > 0 {
			return line, nil
		}
		if len(line)+len(piece) > longestLine {
			return nil, fmt.Errorf("the line is longer than %d MiB", longestLine>>20)
		}
		line = append(line, piece...)
		if !more || err != nil {
			return line, err
		}
	}
}

// batcher gathers items into calls of a size that the API takes.
type batcher[T any] struct {
	send  func([]T) error
	items []T
	bytes int
}

func (b *batcher[T]) add(item T, size int) error {
	const fullBytes = 3 << 20
	if len(b.items) == largestPage || b.bytes+size > fullBytes {
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.items, b.bytes = append(b.items, item), b.bytes+size
	return nil
}

func (b *batcher[T]) flush() error {
	items := b.items
	b.items, b.bytes = nil, 0
	if len(items) == 0 {
		return nil
	}
	return b.send(items)
}
