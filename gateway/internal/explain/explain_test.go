package explain

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/healthy"
	"github.com/dlq-gateway/dlq/gateway/internal/routetest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
)

// order makes a message of 1 KiB with about 25 values. cause is 0 for a healthy one, and up to 3.
func order(random *rand.Rand, n, cause int) *dlqv1.Message {
	region, tier := []string{"us", "eu", "apac"}[random.IntN(3)], []string{"free", "team"}[random.IntN(2)]
	if region != "eu" && random.IntN(3) == 0 {
		tier = "pro"
	}
	amount, extra := fmt.Sprintf("%d.%02d", random.IntN(500), random.IntN(100)), ""
	switch cause {
	case 1:
		extra = fmt.Sprintf(`"discount":"SAVE%d",`, random.IntN(30))
	case 2:
		region, tier = "eu", "pro"
	case 3:
		amount = `"` + amount + `"`
	}
	var items []string
	for range 2 + random.IntN(3) {
		items = append(items, fmt.Sprintf(`{"sku":"sku-%d","quantity":%d,"price":%d.99}`, random.IntN(500), 1+random.IntN(5), random.IntN(90)))
	}
	body := fmt.Sprintf(`{"order_id":%d,"event_id":"%032x",%s"amount":%s,"currency":"EUR","region":%q,"tier":%q,"created":%q,`+
		`"customer":{"id":%d,"email":"c%[8]d@example.com"},"items":[%s],"note":"`,
		n, random.Uint64(), extra, amount, region, tier, time.Unix(1_770_000_000+int64(n), 0).UTC().Format(time.RFC3339),
		random.IntN(50_000), strings.Join(items, ","))
	m := &dlqv1.Message{Headers: []*dlqv1.Header{envelope.NewHeader("tenant", fmt.Append(nil, "t", random.IntN(20)))}}
	envelope.SetID(m, fmt.Append(nil, "m-", n))
	envelope.SetBody(m, []byte(body+strings.Repeat("n", 600+random.IntN(60))+`"}`))
	return m
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkExplain has 144,000 letters with three causes on SQLite, and 2,000 healthy messages.
func BenchmarkExplain(b *testing.B) {
	const letters, batch = 144_000, 1000
	bed := routetest.New(b)
	route := bed.Configure("orders: {source: %s}", bed.NATS.NewSource(b, natsbed.Spec{}).Route().Source).Named("orders")
	explainer := Explainer{Store: bed.Store, Healthy: &healthy.Samples{}}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 2000 {
		explainer.Healthy.Passed(route, order(random, n, 0))
	}
	for n := 2000; n < 2000+letters; n += batch {
		failures := make([]*dlqv1.Failure, batch)
		for i := range failures {
			cause := []int{1, 1, 1, 1, 2, 2, 3}[random.IntN(7)]
			failures[i] = &dlqv1.Failure{Message: order(random, n+i, cause), Reason: dlqv1.Reason_REASON_REJECTED}
		}
		_, err := bed.Intake.Report(b.Context(), route, failures)
		require.NoError(b, err)
	}
	// `dlq serve` collects garbage this seldom while its heap is small.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	before := cpuTime(b)
	for b.Loop() {
		explanation, err := explainer.Explain(b.Context(), route, nil)
		require.NoError(b, err)
		require.EqualValues(b, letters, explanation.GetLetters())
		require.Len(b, explanation.GetSegments(), 3, "%v", explanation)
		require.Zero(b, explanation.GetUnexplained())
	}
	b.ReportMetric((cpuTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
}

func TestShuffledNumbersDifferAndAreInRange(t *testing.T) {
	require.ElementsMatch(t, []int{0, 1, 2, 3, 4, 5, 6}, shuffled(7, 7))
	require.NotEqual(t, []int{0, 1, 2, 3, 4, 5, 6}, shuffled(1000, 7))
}
