package store

import (
	"strconv"
	"strings"
	"sync"

	"github.com/pressly/goose/v3"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// keyList is a list argument of binary keys, for {in keys} and {keys}. A list
// for {in ints} or {ints} is a plain []int64.
type keyList []string

// dialect is the SQL that differs between the databases. The shared SQL names it by words in braces.
type dialect struct {
	goose goose.Dialect
	words *strings.Replacer
	// rowsByKeys returns what follows FROM to read one route's rows that have some keys
	// in a column. Its arguments are the route and a keyList. Nothing may follow it.
	rowsByKeys func(table, column string) string
	// numbered says that placeholders are $1, $2 and so on.
	numbered bool
	// list encodes a list argument.
	list func(any) any
	// nextIDs returns the given number of new letter ids, in order.
	nextIDs string
	// skipIDs makes later ids greater than the given one.
	skipIDs string
	// full says whether an error means that the disk is full.
	full func(error) bool

	translated sync.Map
}

// newWords takes pairs of a word in braces and its SQL. It adds the words that both
// databases share: {whole route}, and the API's states and reasons, such as {STATE_SENT}.
//
// These become plain numbers, not arguments, so that a partial index still matches.
func newWords(pairs ...string) *strings.Replacer {
	pairs = append(pairs, "{whole route}", strconv.Itoa(wholeRoute))
	for _, enum := range []map[string]int32{
		dlqv1.State_value, dlqv1.ReplayState_value, dlqv1.ItemState_value, dlqv1.Reason_value, dlqv1.ApprovalState_value, dlqv1.ApprovalAction_value,
	} {
		for name, number := range enum {
			pairs = append(pairs, "{"+name+"}", strconv.Itoa(int(number)))
		}
	}
	return strings.NewReplacer(pairs...)
}

// translate turns shared SQL into this database's.
func (d *dialect) translate(query string) string {
	if translated, ok := d.translated.Load(query); ok {
		return translated.(string)
	}
	translated := d.words.Replace(query)
	if d.numbered {
		parts := strings.Split(translated, "?")
		for i := range parts[1:] {
			parts[i] += "$" + strconv.Itoa(i+1)
		}
		translated = strings.Join(parts, "")
	}
	d.translated.Store(query, translated)
	return translated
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
