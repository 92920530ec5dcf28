package sqs_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/tests/testbed/sqsbed"
)

// findings returns each finding as "severity code".
func (f *fixture) findings(route drivers.Route) (found []string) {
	for _, finding := range f.broker.Check(f.ctx, route) {
		assert.NotEmpty(f, finding.GetFix())
		severity := strings.ToLower(strings.TrimPrefix(finding.GetSeverity().String(), "SEVERITY_"))
		found = append(found, severity+" "+finding.GetCode())
	}
	return found
}

func checkFindings(f *fixture) {
	type settings = map[string]string
	longest := func() settings { return settings{"MessageRetentionPeriod": "1209600"} }
	f.bed.Create(f, "overflow", settings{})
	for i, c := range []struct {
		suffix              string
		source, deadLetters settings
		maxReceives         int
		change              func(*drivers.Route)
		want                []string
	}{
		{source: settings{}, deadLetters: longest(), maxReceives: 5},
		{source: settings{}, deadLetters: longest(), want: []string{"danger no-redrive-policy"}},
		{source: settings{}, deadLetters: settings{}, maxReceives: 5, want: []string{"danger dead-letters-expire"}},
		{suffix: ".fifo", source: settings{}, deadLetters: settings{}, maxReceives: 5, want: []string{"info dead-letters-short-retention"}},
		{source: settings{"VisibilityTimeout": "2"}, deadLetters: longest(), maxReceives: 1, want: []string{"warning single-delivery", "warning short-lock"}},
		{
			source: settings{}, deadLetters: settings{"MessageRetentionPeriod": "1209600", "RedrivePolicy": sqsbed.RedrivePolicy("overflow", 9)},
			maxReceives: 5, want: []string{"warning dead-letters-delivery-limit"},
		},
		{
			source: settings{}, deadLetters: longest(), maxReceives: 5,
			change: func(r *drivers.Route) { f.bed.NewSource(f, r.DeadLetters) }, want: []string{"info dead-letters-shared"},
		},
		{
			source: settings{}, deadLetters: longest(), maxReceives: 5,
			change: func(r *drivers.Route) { r.DeadLetters = "" }, want: []string{"warning dead-letters-not-drained"},
		},
		{
			source: settings{}, deadLetters: longest(), maxReceives: 5, change: func(r *drivers.Route) { r.DeadLetters, r.ReplayTo = "typo", "typo2" },
			want: []string{"danger dead-letters-not-found", "danger replay-to-not-found", "warning dead-letters-elsewhere"},
		},
		{source: settings{}, deadLetters: longest(), change: func(r *drivers.Route) { r.Source = "typo" }, want: []string{"danger source-not-found"}},
		{
			source: settings{}, deadLetters: longest(),
			change: func(r *drivers.Route) { r.Source = "arn:aws:lambda:us-east-1:123456789012:function:f" }, want: []string{"warning no-destination"},
		},
	} {
		route := drivers.Route{Source: fmt.Sprint("check", i, c.suffix), DeadLetters: fmt.Sprint("check-dlq", i, c.suffix)}
		f.bed.Create(f, route.DeadLetters, c.deadLetters)
		if c.maxReceives > 0 {
			c.source["RedrivePolicy"] = sqsbed.RedrivePolicy(route.DeadLetters, c.maxReceives)
		}
		f.bed.Create(f, route.Source, c.source)
		if c.change != nil {
			c.change(&route)
		}
		assert.Equal(f, c.want, f.findings(route), "case %d", i)
	}
}

func hiddenSettings(f *fixture) {
	route := f.fifo().Route()
	deny := func(sqsbed.Call) (int, []byte) { return refusal(http.StatusForbidden, "AccessDenied") }
	f.intercept("ListDeadLetterSourceQueues", deny)
	assert.Equal(f, []string{"unknown sources-unreadable"}, f.findings(route))

	f.intercept("GetQueueAttributes", deny)
	assert.Equal(f, times(2, "unknown settings-unreadable"), f.findings(route))
	destination, err := f.broker.Destination(f.ctx, route.Source)
	require.NoError(f, err)
	assert.Equal(f, drivers.Destination{DedupWindow: 5 * time.Minute, MaxBytes: 1 << 20, MaxHeaders: 10}, destination, "the name says that it is FIFO")
	f.deliver(route.Source, text("a"))
}
