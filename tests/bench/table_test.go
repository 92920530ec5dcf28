package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// samples holds each metric's value from every run.
type samples map[string][]float64

func (s samples) merge(other samples) {
	for metric, values := range other {
		s[metric] = append(s[metric], values...)
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// english writes 144000 as 144,000.
var english = message.NewPrinter(language.English)

// These are the formats of figures.
const (
	perSecond    = "%.0f/s"
	milliseconds = "%.2f ms"
	megabytes    = "%.0f MB"
)

// row is a line of the table. A target of zero is none.
type row struct {
	work, format              string
	metric, baseline, against string
	minRatio, under           float64
}

func (s *suite) rows(store string) []row {
	const consume, publish = "bare consume and ack", "bare confirmed publish"
	say := english.Sprintf
	small, large := say("at %d", s.messages), say("At %d letters: ", s.scaleMessages())
	query := func(work, metric string) row {
		return row{work: large + work, format: milliseconds, metric: "scale." + metric, baseline: "plain." + metric, against: small, under: 50}
	}
	rate := func(work, metric, baseline, against string, minRatio float64) row {
		return row{work: work, format: perSecond, metric: metric, baseline: baseline, against: against, minRatio: minRatio}
	}
	wait := func(work, metric string) row { return row{work: work, format: milliseconds, metric: metric} }
	capture, replay, contains := 0.31, 0.42, 2.0
	if store == "postgres" {
		capture, replay, contains = 0.24, 0.28, 0
	}
	rows := []row{
		rate(say("Capture %d from a NATS stream", s.messages), "plain.capture", "plain.consume", consume, capture),
		rate("Replay them, unlimited", "plain.replay", "plain.publish", publish, replay),
		rate("Search them with `contains`", "plain.contains", "plain.consume", consume, contains),
		rate("Search them with `where`", "plain.where", "plain.consume", consume, 0),
		rate("Group them with `by`", "plain.by", "plain.consume", consume, 0),
		{work: "Cores that the gateway uses for `by`", format: "%.1f", metric: "plain.by.cores"},
		rate("Capture with a JSON Schema and a business key", "schema.capture", "plain.capture", "without them", 0.6),
		rate("Replay with a JSON Schema and a business key", "schema.replay", "plain.replay", "without them", 0.6),
		rate("Capture, encrypted", "encrypted.capture", "plain.capture", "without", 0.85),
		rate("Replay, encrypted", "encrypted.replay", "plain.replay", "without", 0.85),
		rate("Search with `contains`, encrypted", "encrypted.contains", "plain.contains", "without", 0),
		rate(say("Report %d over gRPC, %d concurrent single calls", s.reportMessages(), reporters), "report.gateway", "report.insert", "one commit per row", 0),
		rate(say("Screen and complete %d with schema and key, %d callers, batches of %d", s.consumerMessages(), consumers, batchSize),
			"screen.gateway", "screen.consume", consume, 0.18),
		wait("Screen one message, p50", "screen.p50"),
		wait("Screen one message, p99", "screen.p99"),
		wait("Complete one message, p50", "complete.p50"),
		wait("Complete one message, p99", "complete.p99"),
		rate(say("Receive and ack %d, %d callers, batches of %d", s.consumerMessages(), consumers, batchSize), "receive.gateway", "receive.consume", consume, 0.18),
		rate(say("Kafka: capture %d", s.messages), "kafka.capture", "kafka.consume", "bare consume and commit", 0),
		rate("Kafka: replay them", "kafka.replay", "kafka.publish", "bare confirmed produce", 0),
		rate(say("RabbitMQ: replay %d to a quorum queue", s.rabbitMQMessages()), "rabbitmq.replay", "rabbitmq.shovel", "shovel with `on-confirm`", 1),
		rate(large+"capture", "scale.capture", "plain.capture", small, 0.8),
		rate(large+"replay", "scale.replay", "plain.replay", small, 0.8),
		rate(large+"`contains`", "scale.contains", "plain.contains", small, 0),
		{work: large + "first send of a replay", format: "%.2f s", metric: "scale.first", baseline: "plain.first", against: small, under: 2},
		query("first page", "page"),
		query("groups", "groups"),
		query("counts", "counts"),
		{work: large + "peak resident memory", format: megabytes, metric: "scale.memory", baseline: "plain.memory", against: small, under: 300},
		{work: say("%d routes: start until all are healthy", routeCount), format: "%.1f s", metric: "routes.start", under: 10},
		{work: say("%d routes: idle resident memory", routeCount), format: megabytes, metric: "routes.memory", under: 200},
		{work: say("%d routes: idle share of a core", routeCount), format: "%.1f%%", metric: "routes.cpu", under: 5},
	}
	for _, work := range []string{"capture", "replay"} {
		for i, count := range []string{"one replica", "two replicas", "three replicas"} {
			metric := "replicas." + work + "."
			rows = append(rows, rate(say("%d routes on %s: %s", busyRoutes, count, work), metric+strconv.Itoa(i+1), metric+"1", "on one", 0))
		}
	}
	return rows
}

// line returns the row in Markdown, or nothing if it was not measured.
func (r row) line(measured samples) string {
	if len(measured[r.metric]) == 0 || r.baseline != "" && len(measured[r.baseline]) == 0 {
		return ""
	}
	figure := median(measured[r.metric])
	var ratio float64
	var baselineCell, ratioCell, result string
	if r.baseline != "" {
		baseline := median(measured[r.baseline])
		ratio = figure / baseline
		baselineCell, ratioCell = english.Sprintf(r.format, baseline)+" "+r.against, fmt.Sprintf("%.3g", ratio)
	}
	var targets []string
	judge := func(limit float64, target string, met bool) {
		if limit == 0 {
			return
		}
		targets = append(targets, target)
		if !met {
			result = "**missed**"
		} else if result == "" {
			result = "met"
		}
	}
	judge(r.minRatio, fmt.Sprintf("≥ %g", r.minRatio), ratio >= r.minRatio)
	judge(r.under, "< "+english.Sprintf(r.format, r.under), figure < r.under)
	cells := []string{r.work, english.Sprintf(r.format, figure), baselineCell, ratioCell, strings.Join(targets, ", "), result}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func (s *suite) markdown(t *testing.T) string {
	var page strings.Builder
	fmt.Fprintf(&page, "Hardware: %s. The gateway, the servers and the clients share it.\n\n", hardware(t))
	english.Fprintf(&page, "Messages are 1 KiB of JSON. Runs: %d, of which the median is shown; one at %d letters and when idle.\n",
		s.runs, s.scaleMessages())
	if s.profile {
		page.WriteString("The profiler was on, which slows the gateway.\n")
	}
	titles := map[string]string{"sqlite": "SQLite", "postgres": "PostgreSQL"}
	for _, store := range s.stores {
		fmt.Fprintf(&page, "\n### %s\n\n| Work | Figure | Baseline | Ratio | Target | Result |\n|---|--:|---|--:|---|---|\n", titles[store])
		for _, row := range s.rows(store) {
			page.WriteString(row.line(s.samples[store]))
		}
	}
	return page.String()
}

func TestRowsAreJudgedOnMedians(t *testing.T) {
	measured := samples{"gateway": {90_000, 30_000, 10}, "bare": {100_000, 140_000}}
	for _, test := range []struct {
		row  row
		want string
	}{
		{row{minRatio: 0.25}, "≥ 0.25 | met"},
		{row{minRatio: 0.3}, "≥ 0.3 | **missed**"},
		{row{minRatio: 0.3, under: 50_000}, "≥ 0.3, < 50,000/s | **missed**"},
		{row{minRatio: 0.2, under: 30_000}, "≥ 0.2, < 30,000/s | **missed**"},
		{row{}, " | "},
	} {
		r := test.row
		r.work, r.format, r.metric, r.baseline, r.against = "Work", perSecond, "gateway", "bare", "bare"
		require.Equal(t, "| Work | 30,000/s | 120,000/s bare | 0.25 | "+test.want+" |\n", r.line(measured))
		require.Empty(t, r.line(samples{"gateway": {1}}))
	}
}
