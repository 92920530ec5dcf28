package catalog

import (
	"cmp"
	"context"
	"slices"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const checkTimeout = 30 * time.Second

// Check returns what the broker's settings put at risk, worst first.
func (r *Route) Check(ctx context.Context) []*dlqv1.Finding {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	findings := r.Link.Check(ctx, r.Route.Route)
	if r.Capture.Paused && r.Queue != "" {
		findings = append(findings, &dlqv1.Finding{
			Severity: dlqv1.Severity_SEVERITY_INFO, Code: "capture-paused",
			Message: "Capture is paused, so dead letters stay with the broker, under its retention.",
			Fix:     "Remove capture.paused from the route when you are ready.",
		})
	}
	if r.AllowFanOut {
		findings = slices.DeleteFunc(findings, func(f *dlqv1.Finding) bool { return f.GetCode() == "fan-out-assumed" })
	}
	for _, finding := range findings {
		finding.Route = r.Name
		// Consumers that confirm talk to the gateway, so they report a failure before they drop it.
		if r.Confirms && finding.GetCode() == "terminate-drops-payload" {
			finding.Severity = dlqv1.Severity_SEVERITY_WARNING
		}
	}
	slices.SortStableFunc(findings, func(a, b *dlqv1.Finding) int { return cmp.Compare(b.GetSeverity(), a.GetSeverity()) })
	return findings
}
