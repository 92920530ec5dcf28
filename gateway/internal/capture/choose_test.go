package capture

import (
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func reading(address string) candidate {
	return candidate{resolve: func(origin *dlqv1.Origin) (string, bool) { return address, origin.GetAddress() == address }}
}

func TestChooseRoute(t *testing.T) {
	a, b, unknown, missing := reading("a"), reading("b"), candidate{unknown: true}, candidate{}
	catchAll, withReplayTo := reading("c"), reading("a")
	catchAll.catchAll, withReplayTo.replayTo = true, "retry"
	from := func(address string) *dlqv1.Origin { return &dlqv1.Origin{Address: address} }
	undecided := choice{route: noRoute}

	for name, test := range map[string]struct {
		routes []candidate
		origin *dlqv1.Origin
		sender int
		want   choice
	}{
		"the only route's own":                    {[]candidate{a}, from("a"), noRoute, choice{}},
		"the only route, with no origin":          {[]candidate{a}, nil, noRoute, choice{}},
		"the only route, from elsewhere":          {[]candidate{a}, from("b"), noRoute, choice{unclaimed: true}},
		"the only route, from its replay_to":      {[]candidate{withReplayTo}, from("retry"), noRoute, choice{}},
		"the only route never waits":              {[]candidate{unknown}, from("b"), noRoute, choice{}},
		"the route that reads the origin":         {[]candidate{a, b}, from("b"), noRoute, choice{route: 1}},
		"the first of two readers":                {[]candidate{b, a, a}, from("a"), noRoute, choice{route: 1}},
		"the reader that replayed it":             {[]candidate{a, a}, from("a"), 1, choice{route: 1}},
		"a reader before a sender that is none":   {[]candidate{a, b}, from("a"), 1, choice{route: 0}},
		"the sender, when no route reads it":      {[]candidate{a, b}, from("retry"), 1, choice{route: 1}},
		"the sender, with no origin":              {[]candidate{unknown, b}, nil, 1, choice{route: 1}},
		"the catch-all":                           {[]candidate{a, catchAll}, from("x"), noRoute, choice{route: 1, unclaimed: true}},
		"the first, with no catch-all":            {[]candidate{a, b}, from("x"), noRoute, choice{unclaimed: true}},
		"an unknown source holds up no other":     {[]candidate{unknown, b}, from("b"), noRoute, choice{route: 1}},
		"an unknown source may be the origin":     {[]candidate{unknown, catchAll}, from("x"), noRoute, undecided},
		"an unknown sender may be a reader too":   {[]candidate{a, unknown}, from("a"), 1, undecided},
		"no origin needs no source":               {[]candidate{unknown, catchAll}, nil, noRoute, choice{route: 1, unclaimed: true}},
		"a source that does not exist reads none": {[]candidate{missing, catchAll}, from("x"), noRoute, choice{route: 1, unclaimed: true}},
	} {
		assert.Equal(t, test.want, chooseRoute(test.routes, test.origin, test.sender), name)
	}
}

func TestMayName(t *testing.T) {
	assert.True(t, mayName(&dlqv1.Origin{Address: "arn:aws:sqs:eu-west-1:123456789012:orders"}, "orders"))
	assert.True(t, mayName(&dlqv1.Origin{Address: "Orders/Subscriptions/billing"}, "orders/billing"))
	assert.True(t, mayName(&dlqv1.Origin{Address: "order.created", Stream: "ORDERS"}, "ORDERS/billing"))
	assert.False(t, mayName(&dlqv1.Origin{Address: "orders-eu"}, "orders"))
}
