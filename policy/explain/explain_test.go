package explain

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/expr"
)

const hidden = "[redacted]"

type object = map[string]any

// order is a message under test.
type order struct {
	payload any
	headers map[string]string
}

func (o order) Value() (any, error) { return o.payload, nil }

func (o order) fields() object { return o.payload.(object) }

func (o order) input() *expr.Input {
	m := &dlqv1.Message{}
	for name, value := range o.headers {
		m.Headers = append(m.Headers, envelope.NewHeader(name, []byte(value)))
	}
	return &expr.Input{Payload: o, Message: m}
}

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// shop makes orders that are full of noise: ids, times, counters and optional fields.
type shop struct {
	*rand.Rand
	made int
}

func newShop(seed uint64) *shop { return &shop{Rand: rand.New(rand.NewPCG(seed, 1))} }

func (s *shop) order() order {
	s.made++
	at := time.Date(2026, 3, 1, 3, 0, 0, 0, time.UTC).Add(time.Duration(s.made) * 10 * time.Millisecond)
	var items []any
	for range 1 + s.IntN(3) {
		items = append(items, object{"sku": fmt.Sprint("sku-", s.IntN(40)), "quantity": number(1 + s.IntN(5))})
	}
	fields := object{
		"id": fmt.Sprint("order-", s.made), "sequence": number(s.made + s.IntN(4)), "created": at.Format(time.RFC3339),
		"sent": number(int(at.UnixMilli())), "customer": fmt.Sprint("c", 1000+s.IntN(5000)), "amount": number(1 + s.IntN(900)),
		"region": oneOf(s.Rand, "us", "eu", "apac"), "tier": oneOf(s.Rand, "free", "team", "pro"), "gift": s.IntN(5) == 0,
		"currency": oneOf(s.Rand, "EUR", "USD"), "items": items, "note": strings.Repeat("n", s.IntN(60)),
		"address": object{"country": oneOf(s.Rand, "DE", "FR", "US", "JP"), "zip": fmt.Sprint(10000 + s.IntN(80000))},
	}
	for i := range 8 {
		if s.IntN(10) < 3 {
			fields[fmt.Sprint("extra", i)] = number(s.IntN(7))
		}
	}
	return order{fields, map[string]string{"x-client": oneOf(s.Rand, "web", "ios"), "trace": fmt.Sprintf("%016x", s.Uint64())}}
}

// cause is a reason to fail. plant gives it to an order.
type cause struct {
	where string
	plant func(*shop, order)
}

func set(name string, value any) func(*shop, order) {
	return func(_ *shop, o order) { o.fields()[name] = value }
}

var causes = map[string]cause{
	"a new field":    {`has(payload.discount)`, func(s *shop, o order) { o.fields()["discount"] = object{"percent": number(s.IntN(50))} }},
	"a lost field":   {`!has(payload.currency)`, func(_ *shop, o order) { delete(o.fields(), "currency") }},
	"a null":         {`payload.address == null`, set("address", nil)},
	"a type":         {`type(payload.amount) == string`, func(s *shop, o order) { o.fields()["amount"] = fmt.Sprint(s.IntN(99), ".50") }},
	"one customer":   {`payload.customer == "c77"`, set("customer", "c77")},
	"a large number": {`payload.amount > 1000`, func(s *shop, o order) { o.fields()["amount"] = number(1001 + s.IntN(9000)) }},
	"a long text":    {`size(payload.note) > 100`, func(s *shop, o order) { o.fields()["note"] = strings.Repeat("é", 101+s.IntN(200)) }},
	"a header":       {`headers["x-client"] == "android"`, func(_ *shop, o order) { o.headers["x-client"] = "android" }},
	"an item": {`payload.items.exists(item, item.quantity < 0)`, func(s *shop, o order) {
		oneOf(s.Rand, o.fields()["items"].([]any)...).(object)["quantity"] = number(-1 - s.IntN(50))
	}},
	"two values": {`payload.region == "eu" && payload.tier == "pro"`, func(_ *shop, o order) {
		maps.Copy(o.fields(), object{"region": "eu", "tier": "pro"})
	}},
	"three values": {`payload.gift == true && payload.region == "us" && payload.tier == "free"`, func(_ *shop, o order) {
		maps.Copy(o.fields(), object{"region": "us", "tier": "free", "gift": true})
	}},
}

func selects(t testing.TB, where string) func(order) bool {
	program, err := expr.CompileCondition(where)
	require.NoError(t, err, where)
	return func(o order) bool {
		holds, _ := program.Bool(o.input())
		return holds
	}
}

// incident returns healthy orders, which have none of the causes, and then letters, each of
// which has one, with the headers of a failure.
func incident(t testing.TB, s *shop, healthyCount, letterCount int, names ...string) (healthy, letters []order) {
	var tests []func(order) bool
	for _, name := range names {
		tests = append(tests, selects(t, causes[name].where))
	}
	sound := func() order {
		for {
			if o := s.order(); !slices.ContainsFunc(tests, func(fails func(order) bool) bool { return fails(o) }) {
				return o
			}
		}
	}
	for range healthyCount {
		healthy = append(healthy, sound())
	}
	for range letterCount {
		o := sound()
		if len(names) > 0 {
			causes[oneOf(s.Rand, names...)].plant(s, o)
		}
		o.headers["x-death"], o.headers["x-retry-count"] = "rejected", "3"
		letters = append(letters, o)
	}
	return healthy, letters
}

func sampleOf(healthy, letters []order) *Sample {
	sample := NewSample(hidden)
	for i, o := range letters {
		sample.Add(Failed, i, o.input())
	}
	for i, o := range healthy {
		sample.Add(Healthy, i, o.input())
	}
	return sample
}

func wheres(segments []Segment) (all []string) {
	for _, segment := range segments {
		all = append(all, segment.Where())
	}
	return all
}

func TestContrastFindsEachKindOfCauseAndNothingElse(t *testing.T) {
	for i, name := range slices.Sorted(maps.Keys(causes)) {
		segments := sampleOf(incident(t, newShop(uint64(i)), 400, 200, name)).Contrast()
		require.Equal(t, []string{causes[name].where}, wheres(segments), name)
		require.Zero(t, segments[0].BaselineShare, name)
	}
}

func TestContrastSeparatesMixedCauses(t *testing.T) {
	for seed := range uint64(12) {
		s := newShop(seed)
		names := slices.Sorted(maps.Keys(causes))
		s.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		var want []string
		for _, name := range names[:3] {
			want = append(want, causes[name].where)
		}
		require.ElementsMatch(t, want, wheres(sampleOf(incident(t, s, 1000, 900, names[:3]...)).Contrast()), "seed %d", seed)
	}
}

func TestContrastFindsACauseAmongFailuresThatHaveNone(t *testing.T) {
	s := newShop(3)
	healthy, planted := incident(t, s, 1500, 150, "one customer")
	_, random := incident(t, s, 0, 1350)
	require.Equal(t, []string{causes["one customer"].where}, wheres(sampleOf(healthy, slices.Concat(planted, random)).Contrast()))
}

func TestContrastFindsACauseThatSomeHealthyMessagesShare(t *testing.T) {
	s := newShop(4)
	healthy, letters := incident(t, s, 1000, 700, "two values", "a new field")
	for _, o := range healthy[:20] {
		causes["two values"].plant(s, o)
	}
	segments := sampleOf(healthy, letters).Contrast()
	require.Equal(t, []string{causes["a new field"].where, causes["two values"].where}, wheres(segments))
	require.InDelta(t, 0.02, segments[1].BaselineShare, 1e-9)
	require.Equal(t, "have payload.discount", segments[0].Summary())
	require.Equal(t, `payload.region is "eu" and payload.tier is "pro"`, segments[1].Summary())
}

func TestContrastFindsNothingWhenLabelsAreShuffled(t *testing.T) {
	for seed := range uint64(30) {
		s := newShop(seed)
		all := slices.Concat(incident(t, s, 400, 400, "a new field", "two values", "a large number"))
		s.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		letters := oneOf(s.Rand, 5, 40, 400, 770)
		require.Empty(t, wheres(sampleOf(all[letters:], all[:letters]).Contrast()), "seed %d", seed)
	}
}

func TestTimesCountersAndFailureHeadersAreNoCauses(t *testing.T) {
	// The letters are all later than the healthy messages, and their ids are longer.
	require.Empty(t, wheres(sampleOf(incident(t, newShop(5), 990, 1500)).Contrast()))
}

func TestIDsThatArriveOutOfOrderHideNoCause(t *testing.T) {
	s := newShop(10)
	healthy, letters := incident(t, s, 990, 1500, "a new field", "a large number")
	for i, o := range slices.Concat(healthy, letters) {
		maps.Copy(o.fields(), object{"n": number(i), "invoiceId": number(7919 * i)})
	}
	for _, side := range [][]order{healthy, letters} {
		s.Shuffle(len(side), func(i, j int) { side[i], side[j] = side[j], side[i] })
	}
	require.ElementsMatch(t, []string{causes["a new field"].where, causes["a large number"].where}, wheres(sampleOf(healthy, letters).Contrast()))
}

func TestRedactedValuesAreNeverUsed(t *testing.T) {
	healthy, letters := incident(t, newShop(6), 300, 300)
	for _, o := range letters {
		maps.Copy(o.fields(), object{"amount": hidden, "region": "card " + hidden, hidden: true})
	}
	require.Empty(t, wheres(sampleOf(healthy, letters).Contrast()))
	segments, shared := sampleOf(nil, letters).Describe()
	require.NotContains(t, fmt.Sprint(wheres(segments), wheres(shared)), "redacted")
}

func TestDescribeSplitsByShapeAndListsWhatIsShared(t *testing.T) {
	_, letters := incident(t, newShop(7), 0, 900, "a new field", "a type", "two values")
	for _, o := range letters {
		maps.DeleteFunc(o.fields(), func(name string, _ any) bool { return strings.HasPrefix(name, "extra") })
		o.fields()["version"] = number(2)
	}
	segments, shared := sampleOf(nil, letters).Describe()
	require.ElementsMatch(t, []string{causes["a new field"].where, causes["a type"].where, causes["two values"].where}, wheres(segments))
	require.Equal(t, []string{"payload.version == 2"}, wheres(shared))
}

func TestPickVariedTakesRareShapes(t *testing.T) {
	s := newShop(8)
	_, letters := incident(t, s, 0, 300)
	causes["a null"].plant(s, letters[17])
	causes["a new field"].plant(s, letters[250])
	picked := sampleOf(nil, letters).PickVaried(6)
	require.Subset(t, picked, []int{17, 250})
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(picked))), 6)
}

// anyValue makes the same few names and awkward values, in any shape.
func anyValue(random *rand.Rand, depth int) any {
	switch n := random.IntN(10); {
	case n < 4 && depth > 0:
		fields := object{}
		for range random.IntN(4) {
			fields[oneOf(random, "a", "in", "x-\"y\n")] = anyValue(random, depth-1)
		}
		return fields
	case n < 6 && depth > 0:
		items := []any{}
		for range random.IntN(3) {
			items = append(items, anyValue(random, depth-1))
		}
		return items
	}
	return oneOf[any](random, nil, true, "", "a", "in", "é\u202e\x01\\", json.Number("1"), json.Number("1.0"), json.Number("-0.000000125"),
		json.Number("9007199254740993"), json.Number("9007199254740992.0"), json.Number("18446744073709551615"), json.Number("1e400"), json.Number("-3"))
}

func TestEveryConditionAnswersAsItsExpressionDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	var orders []order
	for range 300 {
		orders = append(orders, order{payload: anyValue(random, 3), headers: map[string]string{oneOf(random, "h", "h-2"): oneOf(random, "", "\xff", "v")}})
	}
	candidates := sampleOf(orders[:200], orders[200:]).candidates(true)
	seen := map[operator]bool{}
	for _, c := range candidates {
		seen[c.operator] = true
		segment := Segment{conditions: []condition{c.condition}}
		holds := selects(t, segment.Where())
		for _, o := range orders {
			if answer := segment.Test(o.input()); answer != AskCEL {
				require.Equal(t, holds(o), answer == Yes, "%s on %v", segment.Where(), o)
			}
		}
	}
	require.Len(t, seen, int(shorter)+1)
}

func TestFisherAgreesWithSumsOfCombinations(t *testing.T) {
	// Of the 70 ways to choose 4 of 8, one has all four letters and 16 have three.
	require.InDelta(t, 1.0/70, math.Exp(logFisher(tally{4, 0}, tally{4, 4})), 1e-12)
	require.InDelta(t, 17.0/70, math.Exp(logFisher(tally{3, 1}, tally{4, 4})), 1e-12)
	require.Zero(t, logFisher(tally{2, 2}, tally{4, 4}))
}

func TestLimitsAreRound(t *testing.T) {
	for _, c := range []struct {
		inside, outside, limit float64
		inclusive              bool
	}{
		{1000.4, 999.3, 1000, false}, {1000, 999, 1000, true}, {256, 255, 255, false}, {-2, 1, 0, false}, {0, 1, 0, true},
		{0.31, 0.29, 0.3, false}, {-120, -95, -100, false}, {7, 8, 8, false},
	} {
		limit, inclusive := limitBetween(c.inside, c.outside)
		require.Equal(t, []any{c.limit, c.inclusive}, []any{limit, inclusive}, "%v", c)
	}
}

func BenchmarkContrast(b *testing.B) {
	healthy, letters := incident(b, newShop(1), 2000, 4000, "a new field", "two values", "a type")
	for b.Loop() {
		require.Len(b, sampleOf(healthy, letters).Contrast(), 3)
	}
}
