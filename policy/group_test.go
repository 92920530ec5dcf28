package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

func groupOfText(message, path string) policy.Group {
	return policy.GroupOf(dlqv1.Reason_REASON_HANDLER_ERROR, &dlqv1.Error{Message: message}, []*dlqv1.Violation{{Path: path}})
}

func TestGroupMasksIDsAndNumbers(t *testing.T) {
	for message, want := range map[string]string{
		"order 42 not found":                           "order <*> not found",
		"order_id=42, total -19.99.":                   "order_id=<*>, total <*>.",
		"no user 3f2b8c1e-9d4a-4e6f-8a7b-0c1d2e3f4a5b": "no user <*>",
		"commit deadbeefcafe is gone":                  "commit <*> is gone",
		"discount 'SPRING24' expired":                  "discount '<*>' expired",
		"dial tcp 10.0.0.7:5432: refused":              "dial tcp <*>: refused",
		"at 2026-03-01T10:00:00.5+01:00 after 250ms":   "at <*> after <*>",
		"missing [1, 2, 3]":                            "missing [<*>]",
		"mail to ann.lee+x@example.com bounced":        "mail to <*> bounced",
		"com.shop.Order@1b6d3586 is stale":             "com.shop.Order@<*> is stale",
		"KeyError: 'amount'":                           "KeyError: 'amount'",
		"  two\r\n\tlines \n":                          "two lines",
		"订单12345不存在":                                   "订单<*>不存在",
	} {
		assert.Equal(t, want, groupOfText(message, "").Pattern)
	}
	for path, want := range map[string]string{
		"":                    "",
		"/items/12/price":     "/items/*/price",
		"/address/line2":      "/address/line2",
		"/users/u-10452/name": "/users/*/name",
		"/to/ann@example.com": "/to/*",
		"/@type":              "/@type",
	} {
		assert.Equal(t, want, groupOfText("", path).Path)
	}
}

func TestGroupIgnoresWhichItemBrokeFirst(t *testing.T) {
	group := func(first, second string) policy.Group {
		return policy.GroupOf(dlqv1.Reason_REASON_SCHEMA_VIOLATION, nil, []*dlqv1.Violation{
			{Path: "/items/0/" + first, Message: first + " is bad"}, {Path: "/items/1/" + second, Message: second + " is bad"},
		})
	}
	assert.Equal(t, group("price", "sku"), group("sku", "price"))
	assert.Equal(t, "price is bad", group("sku", "price").Pattern)
}

// Stores hold these ids. A change here needs a migration.
func TestGroupIDsArePinned(t *testing.T) {
	for want, group := range map[string]policy.Group{
		"2952ab1d6d383d8b": policy.GroupOf(dlqv1.Reason_REASON_HANDLER_ERROR, nil, nil),
		"7654c01330c41960": policy.GroupOf(dlqv1.Reason_REASON_MISSING_ENTITY, &dlqv1.Error{Type: "NotFound", Message: "order 42 not found", Stack: "ignored"}, nil),
		"4b7adb3e4f1b51f8": policy.GroupOfShape(dlqv1.Reason_REASON_REJECTED, nil, "order.paid", "{id: text}"),
		"7db3660265d3255f": policy.GroupOfValue(dlqv1.Reason_REASON_REJECTED, nil, "acme"),
		"008dc68039dc0fc7": {ID: groupOfText("no user bob", "").MergedID("no user <*>")},
		"5a6babd18eaa2d92": {ID: policy.SuccessorID(1)},
		"2769b962e653c9f6": policy.GroupOf(dlqv1.Reason_REASON_SCHEMA_VIOLATION, nil, []*dlqv1.Violation{{Path: "/items/3/sku", Message: "is required"}}),
	} {
		assert.Equal(t, want, fmt.Sprintf("%016x", group.ID))
	}
}

func FuzzGroupMasking(f *testing.F) {
	f.Add("order 42 of a@b.c at 10.0.0.1:80, deadbeef", "/items/0/sku")
	f.Add("\xff\x00 é1", "//~1")
	f.Fuzz(func(t *testing.T, message, path string) {
		group := groupOfText(message, path)
		require.Positive(t, group.ID)
		for _, text := range []string{group.Pattern, group.Path} {
			require.True(t, utf8.ValidString(text) && !strings.Contains(text, "\x00") && len(text) <= 512, text)
		}
		// Digits stay only in a status, a code or a name. An id before any text is none of those.
		require.Equal(t, groupOfText("order 12 "+message, path), groupOfText("order 70 "+message, path))
	})
}
