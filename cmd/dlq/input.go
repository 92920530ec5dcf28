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
)

// largestInput bounds a payload, or a line of a file.
const largestInput = 256 << 20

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
	lines := bufio.NewScanner(asText(file))
	lines.Buffer(nil, largestInput)
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if err := visit(number, bytes.Clone(lines.Bytes())); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is longer than %d MiB", name, number, largestInput>>20)
	}
	return lines.Err()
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
