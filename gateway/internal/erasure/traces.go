package erasure

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/policy/expr"
	"github.com/dlq-gateway/dlq/policy/quotes"
)

// A value is erased if the filter names it or an erased letter has it, and no letter that stays has it.
// The last condition keeps "EUR" and "Timeout" in the audit log, and takes an email address out.

const (
	// Shorter values are in many texts by chance.
	minNamedValue  = 3
	minLetterValue = 4
	minNumber      = 5
	// minInsideWords is the length from which the text of `contains` counts inside a longer word.
	minInsideWords = 6
	maxLetterValue = 256
	// maxValueBytes bounds the values of letters that are looked for at once.
	maxValueBytes = 16 << 20
	// maxAddresses bounds the email addresses that are looked for in keys.
	maxAddresses = 50_000
)

var emailAddress = regexp.MustCompile(`[\pL\pN._%+-]{1,64}@[\pL\pN-]{1,63}(?:\.[\pL\pN-]{1,63})+`)

// filterWords are in the audit entry of many filters. Redaction finds a filter's texts by them.
var filterWords = []string{"contains", "where", "errortype", "expression", "equals", "state", "true"}

// traces is what an erasure removes besides the letters.
type traces struct {
	values *quotes.Set
	// inKeys are those of the values for which a completion is deleted. That lets a duplicate
	// through, so a word that many keys may share, such as "order", is not enough.
	inKeys *quotes.Set
	// groups are those that the letters are or were in.
	groups map[int64]bool
	// note is the order's note, without the values.
	note string
}

func (e Eraser) findTraces(ctx context.Context, order Order) (*traces, error) {
	t := &traces{groups: map[int64]bool{}}
	named := namedValues(order.Filter)
	var err error
	t.values, err = e.quotedValues(ctx, order, t.groups)
	if err != nil {
		return nil, err
	}
	certain := &quotes.Set{}
	if proto.Equal(order.Filter, &dlqv1.Filter{Contains: order.Filter.Contains}) {
		// No letter that stays has this text.
		certain = named
	} else {
		t.values.Join(named)
	}
	if err := e.removeKeptValues(ctx, order, t.values); err != nil {
		return nil, err
	}
	t.values.Join(certain)
	own := ownWords(order.Routes)
	t.values = t.values.Subset(func(value string) bool { return len(value) >= minNamedValue && !own[value] })
	t.inKeys = t.values.Subset(func(value string) bool { return strings.Contains(value, "@") || named.Len() == 1 && named.Has(value) })
	named.Join(t.values)
	t.note = named.Replace(order.Note)
	return t, nil
}

func namedValues(filter *dlqv1.Filter) *quotes.Set {
	named := &quotes.Set{}
	if len(filter.GetContains()) >= minInsideWords {
		named.AddAnywhere(filter.GetContains())
	}
	for _, value := range append(expr.Literals(filter.GetWhere()), filter.GetContains(), filter.GetEquals(), filter.GetErrorType()) {
		named.Add(value)
	}
	return named
}

// ownWords are the names that the gateway's own texts are made of.
func ownWords(routes []*catalog.Route) map[string]bool {
	own := map[string]bool{}
	for _, word := range filterWords {
		own[word] = true
	}
	for _, route := range routes {
		for _, name := range []string{route.Name, route.Owner, route.Source, route.DeadLetters, route.ReplayTo} {
			own[strings.ToLower(name)] = true
		}
	}
	return own
}

// quotedValues returns the email addresses of the order's letters, and those of their other
// values that some stored text or the order's note quotes. It adds the letters' groups to groups.
func (e Eraser) quotedValues(ctx context.Context, order Order, groups map[int64]bool) (*quotes.Set, error) {
	quoted, candidates := &quotes.Set{}, &quotes.Set{}
	lookFor := func() error {
		if candidates.Len() == 0 {
			return nil
		}
		visit := func(text string) {
			for _, quote := range candidates.Find(text) {
				quoted.Add(quote.Value)
			}
		}
		visit(order.Note)
		err := e.Store.EachText(ctx, catalog.IDs(order.Routes), visit)
		candidates = &quotes.Set{}
		return err
	}
	addresses := 0
	collect := func(route *catalog.Route, letter *dlqv1.Letter) {
		eachValue(ctx, route, letter, func(value string) {
			if !mayIdentify(value) {
				return
			}
			candidates.Add(value)
			if addresses < maxAddresses && strings.Contains(value, "@") {
				addresses++
				quoted.Add(value)
			}
		})
		for _, event := range letter.GetHistory() {
			if event.GetError() != nil || len(event.GetViolations()) > 0 {
				groups[policy.GroupOf(event.GetReason(), event.GetError(), event.GetViolations()).ID] = true
			}
		}
	}
	for _, route := range order.Routes {
		for ids := range slices.Chunk(order.Letters[route.ID], batchSize) {
			filter := &dlqv1.Filter{}
			for _, id := range ids {
				filter.Ids = append(filter.Ids, strconv.FormatInt(id, 10))
			}
			err := e.eachLetter(ctx, route, filter, nil, func(_ *store.Letter, letter *dlqv1.Letter) (bool, error) {
				collect(route, letter)
				if candidates.Bytes() > maxValueBytes {
					return true, lookFor()
				}
				return true, nil
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return quoted, lookFor()
}

func mayIdentify(value string) bool {
	isNumber := strings.Trim(value, "0123456789.-") == ""
	return len(value) >= minLetterValue && len(value) <= maxLetterValue && (!isNumber || len(value) >= minNumber)
}

// eachValue visits the values of a letter's message, and the email addresses inside them and in its errors.
func eachValue(ctx context.Context, route *catalog.Route, letter *dlqv1.Letter, visit func(string)) {
	visitAddresses := func(text string) {
		if strings.Contains(text, "@") {
			for _, address := range emailAddress.FindAllString(text, -1) {
				visit(address)
			}
		}
	}
	route.Inspector.EachValue(ctx, letter, func(value string) {
		visit(value)
		visitAddresses(value)
	})
	for _, event := range letter.GetHistory() {
		visitAddresses(failureText(event))
	}
}

// removeKeptValues takes out the values that a letter outside the order has, in its message or in a failure.
func (e Eraser) removeKeptValues(ctx context.Context, order Order, values *quotes.Set) error {
	for _, route := range order.Routes {
		if values.Len() == 0 {
			break
		}
		isErased := func(id int64) bool {
			_, found := slices.BinarySearch(order.Letters[route.ID], id)
			return found
		}
		err := e.eachLetter(ctx, route, nil, isErased, func(_ *store.Letter, letter *dlqv1.Letter) (bool, error) {
			eachValue(ctx, route, letter, values.Remove)
			for _, event := range letter.GetHistory() {
				for _, quote := range values.Find(failureText(event)) {
					// An address counts only as a whole: ann@example.com is not jo.ann@example.com.
					if !strings.Contains(quote.Value, "@") {
						values.Remove(quote.Value)
					}
				}
			}
			return values.Len() > 0, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
