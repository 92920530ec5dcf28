package store

import (
	"strconv"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"
)

// keyList is a list argument of binary keys, for {in keys} and {keys}. A list
// for {in ints} or {ints} is a plain []int64.
type keyList []string

// dialect is how a database spells what the shared SQL writes in braces.
type dialect struct {
	goose goose.Dialect
	words *strings.Replacer
	// numbered says that placeholders are $1, $2 and so on.
	numbered bool
	// insertRows, a power of two, is the most rows in one INSERT.
	insertRows int
	// list encodes a list argument.
	list func(any) any
	// nextIDs returns the given number of new letter ids, in order.
	nextIDs string
	// skipIDs makes later ids greater than the given one.
	skipIDs string
	// full says whether an error means that the disk is full.
	full func(error) bool

	spelled sync.Map
}

func (d *dialect) spell(query string) string {
	if spelled, ok := d.spelled.Load(query); ok {
		return spelled.(string)
	}
	spelled := d.words.Replace(query)
	if d.numbered {
		parts := strings.Split(spelled, "?")
		for i := range parts[1:] {
			parts[i] += "$" + strconv.Itoa(i+1)
		}
		spelled = strings.Join(parts, "")
	}
	d.spelled.Store(query, spelled)
	return spelled
}

func (d *dialect) bind(args []any) []any {
	bound := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case []int64, keyList:
			arg = d.list(arg)
		}
		bound[i] = arg
	}
	return bound
}
