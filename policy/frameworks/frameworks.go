// Package frameworks reads and removes the headers in which messaging frameworks
// describe a failure, on whatever broker they arrive. Each framework is an entry
// of builtin.yaml or of the configuration. The package does no I/O.
package frameworks

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

//go:embed builtin.yaml
var builtinTable []byte

// Builtin returns the entries that the gateway comes with, by name.
func Builtin() map[string]Entry {
	decoder := yaml.NewDecoder(bytes.NewReader(builtinTable))
	decoder.KnownFields(true)
	var entries map[string]Entry
	if err := decoder.Decode(&entries); err != nil {
		panic(fmt.Sprintf("builtin.yaml: %v", err))
	}
	return entries
}

var builtinSet = sync.OnceValue(func() *Set { return NewSet(nil) })

// Read is Set.Read with the built-in entries.
func Read(m *dlqv1.Message) (Failure, bool) { return builtinSet().Read(m) }

// Strip is Set.Strip with the built-in entries.
func Strip(headers []*dlqv1.Header) []*dlqv1.Header { return builtinSet().Strip(headers) }

// Set is entries made ready for use. It is safe for concurrent use. A nil Set has
// the built-in entries.
type Set struct {
	// markers has each field of each When, by its header's name in lower case.
	markers      map[string][]marker
	alwaysRemove removals
	// declares says that it has more than the built-in entries.
	declares bool
}

type marker struct {
	field     *Field
	framework *framework
}

type framework struct {
	Entry
	name   string
	rank   rank
	remove removals
}

// rank settles which framework is read when a message has the headers of several.
type rank int

const (
	rankCounter rank = iota
	rankBuiltin
	rankDeclared
	rankOwn
)

// ownName is the entry for the dlq-* headers.
const ownName = "dlq"

// NewSet adds declared entries to the built-in ones, and replaces those of the same name.
func NewSet(declared map[string]Entry) *Set {
	entries := Builtin()
	maps.Copy(entries, declared)
	s := &Set{markers: map[string][]marker{}, declares: len(declared) > 0}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		f := &framework{Entry: entries[name], name: name, rank: rankBuiltin}
		_, isDeclared := declared[name]
		switch {
		case name == ownName:
			f.rank = rankOwn
		case !f.describesFailure():
			f.rank = rankCounter
		case isDeclared:
			f.rank = rankDeclared
		}
		for i := range f.When {
			key := strings.ToLower(f.When[i].Header)
			s.markers[key] = append(s.markers[key], marker{&f.When[i], f})
		}
		f.remove.add(f.Remove)
		s.alwaysRemove.add(f.AlwaysRemove)
	}
	return s
}

func (s *Set) orBuiltin() *Set {
	if s == nil {
		return builtinSet()
	}
	return s
}

// recognise lists the frameworks that have marked a message, in the order of
// their last marks.
func (s *Set) recognise(h *headers) []*framework {
	var found []*framework
	for _, header := range h.list {
		for _, m := range lookUp(s.markers, header.GetName()) {
			if h.has(m.field) {
				found = slices.DeleteFunc(found, func(f *framework) bool { return f == m.framework })
				found = append(found, m.framework)
			}
		}
	}
	return found
}

// lookUp finds a header name in a map whose keys are in lower case. It runs for
// every header of every message, so it does not allocate for ordinary names.
func lookUp[T any](byName map[string]T, name string) T {
	var lower [128]byte
	if len(name) > len(lower) {
		return byName[strings.ToLower(name)]
	}
	for i, c := range []byte(name) {
		if c >= 0x80 {
			return byName[strings.ToLower(name)]
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	return byName[string(lower[:len(name)])]
}
