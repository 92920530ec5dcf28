package bench

import (
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// searches times calls that must read all n letters.
func (tr *trial) searches(name string, n int) {
	findOne := func(metric string, filter *dlqv1.Filter) {
		tr.gatewayRate(name+metric, n, func() {
			page, err := tr.gateway.Letters.ListLetters(tr.Context(), &dlqv1.ListLettersRequest{Route: route, Filter: filter})
			require.NoError(tr, err)
			require.Len(tr, page.GetLetters(), 1)
			require.Zero(tr, page.GetUnreadable())
		})
	}
	findOne(".contains", &dlqv1.Filter{Contains: new(eventID(n / 2))})
	if name != "plain" {
		return
	}
	findOne(".where", &dlqv1.Filter{Where: new(`payload.event_id == "` + eventID(n/2) + `"`)})

	used := tr.cpuSeconds()
	tr.gatewayRate(name+".by", n, func() {
		page, err := tr.gateway.Letters.ListGroups(tr.Context(), &dlqv1.ListGroupsRequest{Route: route, By: "payload.currency"})
		require.NoError(tr, err)
		require.EqualValues(tr, n, page.GetGroups()[0].GetCount())
	})
	tr.record(name+".by.cores", (tr.cpuSeconds()-used)*tr.samples[name+".by"][0]/float64(n))
}
