package causes_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/policy/causes"
)

func TestMaskHidesValuesAndKeepsCodesAndNames(t *testing.T) {
	for message, want := range map[string]string{
		`For input string: "twelve euros"`:                        `For input string: "<*>"`,
		"invalid literal for int() with base 10: 'abc'":           "invalid literal for int() with base <*>: '<*>'",
		"GET https://pay.example/a?b=c failed.":                   "GET <*> failed.",
		"open /var/data/ann/x: denied":                            "open <*>: denied",
		`cannot read C:\data\ann.txt`:                             "cannot read C:<*>",
		"lookup acme.shop.internal: no such host":                 "lookup <*>: no such host",
		"due Tue, 29 Dec 2026 10:00:00 GMT":                       "due <*>",
		`got {"name":"Ann Lee","error":"card expired"}`:           `got {"name":"<*>","error":"card expired"}`,
		"Key (email)=(Ann (b) Lee) already exists":                "Key (email)=(<*>) already exists",
		"order 404 not found":                                     "order <*> not found",
		"query returned 503 rows":                                 "query returned <*> rows",
		"coupon code 1234 is used":                                "coupon code <*> is used",
		"expected 100, got 500":                                   "expected <*>, got <*>",
		"/items/3/price must be a number":                         "/items/<*>/price must be a number",
		"HTTP/1.1 503 for order 7":                                "HTTP/<*> 503 for order <*>",
		"upstream returned 503":                                   "",
		"Request failed with status code 401":                     "",
		"503 Service Unavailable":                                 "",
		"status=429":                                              "",
		"[Errno 111] Connection refused":                          "",
		"deadlock (SQLSTATE 40P01)":                               "",
		"ORA-00942: table or view does not exist":                 "",
		`violates constraint "orders_ibfk_2"`:                     "",
		"missing key 'line2'":                                     "",
		"missing value 'discount'":                                "",
		"can't read and/or write, it's locked":                    "",
		`Cannot invoke "String.length()" because "o.sku" is null`: "",
	} {
		if want == "" {
			want = message
		}
		assert.Equal(t, want, causes.Mask(message))
	}
}

func TestShapeHasNamesAndTypesInOrder(t *testing.T) {
	for payload, want := range map[string]string{
		`{"b": "x\\", "a": -1.5e3, "c": [{"d": "]"}], "e": null}`: "{a: number, b: text, c: list, e: null}",
		"\xef\xbb\xbf{\"a\": {\"b\": {\"c\": 1}, \"d\": []}}\r\n": "{a: {b: object, d: empty list}}",
		`{"10001": true, "10002": false}`:                         "{*: boolean}",
		`{"a": 1`:                                                 "not JSON",
		"hello":                                                   "not JSON",
		"\xff\x00":                                                "binary",
		"":                                                        "empty",
	} {
		assert.Equal(t, want, causes.Shape([]byte(payload)))
	}
	long := `{"` + strings.Repeat("a", 600) + `": 1, "z": %s}`
	assert.NotEqual(t, causes.Shape(fmt.Appendf(nil, long, "1")), causes.Shape(fmt.Appendf(nil, long, `"1"`)))
	assert.Equal(t, "no error text; type orders.<*>.paid.v2; payload {}", causes.Silent("orders.c17.paid.v2", "{}"))
}

func isCommon(word string) bool {
	return slices.Contains(strings.Fields("no user missing key status lacks the role connection refused reset closed lost down discount currency amount price total"),
		strings.ToLower(word))
}

func merged(format string, values ...string) (patterns []string) {
	var candidates []causes.Candidate
	for _, value := range values {
		candidates = append(candidates, causes.Candidate{Pattern: fmt.Sprintf(format, value), Variants: 1})
	}
	for _, merger := range causes.MergeTexts(candidates, isCommon) {
		patterns = append(patterns, fmt.Sprint(len(merger.Members), " ", merger.Pattern))
	}
	return patterns
}

func TestVariantsMergeOnlyWhereManyValuesDiffer(t *testing.T) {
	assert.Empty(t, merged("no user %s", "ann", "bob", "cyd", "dee"))
	assert.Equal(t, []string{"5 no user <*>"}, merged("no user %s", "ann", "Bob Lee", "Cyd van der Berg", "dee", "'O'Brien'"))
	assert.Equal(t, []string{"2 no user <*>"}, merged("no user %s", "ann", "<*>"), "a mask shows that the place holds values")
	assert.Empty(t, merged("missing key '%s'", "discount", "currency", "amount", "price", "total", "vat", "sku", "<*>"))
	assert.Empty(t, merged("status %s", "400", "401", "403", "404", "500", "503", "<*>"))
	assert.Empty(t, merged("connection %s", "refused", "reset", "closed", "lost", "down"))
	assert.Empty(t, merged("user %s", "ann lacks the role ADMIN", "bob lacks the role ADMIN", "cyd lacks the role ADMIN",
		"dee lacks the role AUDITOR", "eve lacks the role AUDITOR", "fay lacks the role AUDITOR"))
}

func TestShapesMergeOnlyOnceTheySayNothing(t *testing.T) {
	var candidates []causes.Candidate
	for i := range 30 {
		assert.Empty(t, causes.MergeSilent(candidates))
		candidates = append(candidates, causes.Candidate{Pattern: causes.Silent("paid", fmt.Sprintf("{f%d: text}", i))})
	}
	mergers := causes.MergeSilent(candidates)
	require.Len(t, mergers, 1)
	assert.Equal(t, "no error text; type paid; payload <*>", mergers[0].Pattern)
}

func FuzzAnyTextCanBeGrouped(f *testing.F) {
	f.Add(`user "Ann" of 'a b c' at /a/b: status 503`, `A. Lee de la {"a":[1,"\""]} Cruz`)
	f.Add(`{"a": {"b": [1, "}"]}}`, "'\\")
	f.Fuzz(func(t *testing.T, a, b string) {
		if json.Valid([]byte(a)) {
			require.NotContains(t, []string{"not JSON", "binary"}, causes.Shape([]byte(a)))
		}
		causes.Shape([]byte(b))
		a, b = strings.ToValidUTF8(a, ""), strings.ToValidUTF8(b, "")
		candidates := []causes.Candidate{{Pattern: causes.Mask(a), Variants: 1}, {Pattern: causes.Mask(b), Variants: 1}}
		for _, merger := range causes.MergeTexts(candidates, isCommon) {
			for _, member := range merger.Members {
				require.Equal(t, merger.Pattern, causes.ParseSpans(member.Spans.String()).Apply(candidates[member.Index].Pattern))
			}
		}
		if unmasker := causes.NewUnmasker(candidates[0].Pattern); unmasker != nil {
			unmasker.Values(a)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	for b.Loop() {
		causes.Mask("order 184467 was not billed: POST https://pay.example/v1/charges returned 503")
	}
}

func BenchmarkShape(b *testing.B) {
	payload := []byte(`{"id": "o-1", "customer": {"id": 7, "tier": "pro"}, "items": [{"sku": "a"}], "note": "` + strings.Repeat("x", 900) + `"}`)
	for b.Loop() {
		causes.Shape(payload)
	}
}
