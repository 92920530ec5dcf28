package platform_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

// purchases makes bodies with noise in them. None has a cause to fail, except what is given.
type purchases struct{ *rand.Rand }

func newPurchases() purchases { return purchases{rand.New(rand.NewPCG(15, 15))} }

func (p purchases) bodies(n int, change func(body string) string) (bodies []string) {
	for range n {
		place := []string{`"eu","tier":"free"`, `"us","tier":"pro"`, `"us","tier":"free"`}[p.IntN(3)]
		body := fmt.Sprintf(`{"ref":"%016x","amount":%d,"region":%s,"items":[{"sku":"s%d"}]}`, p.Uint64(), 1+p.IntN(500), place, p.IntN(9))
		if change != nil {
			body = change(body)
		}
		bodies = append(bodies, body)
	}
	return bodies
}

func adding(fields string) func(string) string {
	return func(body string) string { return "{" + fields + "," + body[1:] }
}

var inEuropeAndPro = strings.NewReplacer(`"us"`, `"eu"`, `"free"`, `"pro"`).Replace

func (s *site) messages(route string, bodies []string) (messages []*dlqv1.Message) {
	for _, body := range bodies {
		messages = append(messages, s.message(route, body))
	}
	return messages
}

// pass shows the gateway messages that pass.
func (s *site) pass(route string, messages []*dlqv1.Message) {
	s.t.Helper()
	for _, verdict := range must(s.Messages.Screen(s.t.Context(), &dlqv1.ScreenRequest{Route: route, Messages: messages}))(s.t).GetVerdicts() {
		require.Equal(s.t, dlqv1.Action_ACTION_PROCESS, verdict.GetAction())
	}
}

func (s *site) failAll(route string, messages []*dlqv1.Message) {
	s.t.Helper()
	var failures []*dlqv1.Failure
	for _, m := range messages {
		failures = append(failures, &dlqv1.Failure{Message: m, Reason: rejected})
	}
	s.report(route, failures...)
}

// explain also checks that every segment selects as many letters as it says.
func (s *site) explain(route, query string) (_ *dlqv1.Explanation, counts map[string]int64) {
	s.t.Helper()
	var response dlqv1.GetExplanationResponse
	s.Call(http.MethodGet, "/v1/routes/"+route+"/explanation?"+query, "", &response)
	found, counts := response.GetExplanation(), map[string]int64{}
	for _, segment := range append(found.GetShared(), found.GetSegments()...) {
		require.Len(s.t, s.AllLetters(s.t, route, segment.GetFilter()), int(segment.GetCount()), segment.GetWhere())
		require.Equal(s.t, segment.GetWhere(), segment.GetFilter().GetWhere())
		require.InDelta(s.t, float64(segment.GetCount())/float64(found.GetLetters()), segment.GetShare(), 1e-9)
		require.NotNil(s.t, segment.GetFirstFailureTime())
		counts[segment.GetSummary()] = segment.GetCount()
	}
	return found, counts
}

func TestAnExplanationSeparatesCausesAndLeadsToAReplay(t *testing.T) {
	t.Parallel()
	for name, store := range map[string]func(*testing.T) string{
		"SQLite":     func(*testing.T) string { return "store: sqlite:dlq.db" },
		"encrypted":  func(*testing.T) string { return "encryption: {keys: [" + strings.Repeat("k", 42) + "A=]}" },
		"PostgreSQL": func(t *testing.T) string { return fmt.Sprintf("store: %q", pgbed.Start(t).NewDatabase(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			s, p := start(t, store(t)+"\nroutes: {orders: {source: @orders}}"), newPurchases()
			doomed := s.messages("orders", p.bodies(120, adding(`"discount":5`)))
			doomed = append(doomed, s.messages("orders", p.bodies(60, inEuropeAndPro))...)
			doomed = append(doomed, s.messages("orders", p.bodies(30, strings.NewReplacer(`[{`, `[{"sku":null},{`).Replace))...)
			doomed = append(doomed, s.messages("orders", []string{"not JSON", "{"})...)
			s.pass("orders", doomed)
			s.pass("orders", s.messages("orders", p.bodies(300, nil)))
			s.failAll("orders", doomed)

			found, counts := s.explain("orders", "")
			require.Equal(t, map[string]int64{
				"have payload.discount": 120, `payload.region is "eu" and payload.tier is "pro"`: 60, "payload.items[*].sku is null": 30,
			}, counts)
			require.Equal(t, []int64{212, 300, 2, 2}, []int64{found.GetLetters(), found.GetBaseline(), found.GetUnreadable(), found.GetUnexplained()})

			_, counts = s.explain("orders", "filter.where="+url.QueryEscape(`has(payload.discount) || payload.amount > 1000 // why?`))
			require.Equal(t, map[string]int64{"have payload.discount": 120}, counts)

			s.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: &dlqv1.Filter{Where: new(found.GetSegments()[1].GetWhere())}})
			for _, m := range s.queues["orders"].Take(t, 60) {
				require.Contains(t, string(envelope.Body(m)), `"eu","tier":"pro"`)
			}
			found, _ = s.explain("orders", "")
			require.EqualValues(t, 152, found.GetLetters())
		})
	}
}

func TestNothingStandsOutInAnOutageAndHealthyPayloadsAreNotStored(t *testing.T) {
	t.Parallel()
	s, p := start(t, "store: sqlite:dlq.db\nroutes: {orders: {source: @orders}}"), newPurchases()
	found, _ := s.explain("orders", "")
	require.Equal(t, "No letters match.", found.GetSummary())

	bodies := p.bodies(250, nil)
	for _, body := range bodies {
		s.queues["orders"].Send(t, s.message("orders", body))
	}
	for received := 0; received < len(bodies); {
		received += len(must(s.Messages.Receive(t.Context(), &dlqv1.ReceiveRequest{Route: "orders", Max: 100}))(t).GetDeliveries())
	}
	// What is left to compare with can only have come through Receive.
	require.NoError(t, s.queues["orders"].Stream.Purge(t.Context()))
	s.reject("orders", p.bodies(400, nil)...)
	found, counts := s.explain("orders", "")
	require.Empty(t, counts)
	require.EqualValues(t, 250, found.GetBaseline())
	require.Contains(t, found.GetSummary(), "Nothing stands out")

	s.Stop()
	for _, file := range must(filepath.Glob(filepath.Join(s.Dir, "dlq.db*")))(t) {
		stored := string(must(os.ReadFile(file))(t))
		require.False(t, strings.Contains(stored, bodies[0][8:24]), file)
	}
}

func TestTheSourceIsReadBackPastTheIncident(t *testing.T) {
	t.Parallel()
	const good, bad = 300, 2100
	s, p := start(t, "routes: {orders: {source: @orders}}"), newPurchases()
	s.AwaitHealth(t, "orders", healthy)
	q := s.queues["orders"]
	q.Send(t, s.messages("orders", p.bodies(good, nil))...)
	q.Take(t, good)
	q.Send(t, s.messages("orders", p.bodies(bad, adding(`"v":2`)))...)
	q.Terminate(t, bad)
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: bad, Dead: bad})

	found, counts := s.explain("orders", "")
	require.Equal(t, map[string]int64{"have payload.v": bad}, counts)
	require.EqualValues(t, good, found.GetBaseline())
	first := s.Letter(t, "1")
	require.False(t, found.GetSegments()[0].GetFirstFailureTime().AsTime().After(first.GetLastFailureTime().AsTime()))

	defer s.nats.Cut()()
	found, counts = s.explain("orders", "")
	require.Contains(t, found.GetSummary(), "the source could not be read. These are common shapes and values, not proven causes.")
	require.EqualValues(t, bad, counts["payload.v is 2"])
}

func TestAnExplanationShowsNoHiddenValue(t *testing.T) {
	t.Parallel()
	const card, token = "4111111111111111", "tok-secret-77"
	s, p := start(t, "routes: {orders: {source: @orders, redact: [payload.card, headers.token]}}"), newPurchases()
	withCard := func(number string) func(string) string {
		return adding(fmt.Sprintf(`"card":%s,"copy":"card %[1]s"`, number))
	}
	doomed := s.messages("orders", p.bodies(80, func(body string) string { return withCard(card)(inEuropeAndPro(body)) }))
	doomed = append(doomed, s.message("orders", `{"card":`+card))
	for _, m := range doomed {
		m.Headers = []*dlqv1.Header{envelope.NewHeader("token", []byte(token)), envelope.NewHeader("echo", []byte(token))}
		envelope.SetKey(m, []byte(card))
	}
	s.failAll("orders", doomed)
	alone, _ := s.explain("orders", "")
	require.Contains(t, alone.GetSummary(), "not proven causes")

	var passing []*dlqv1.Message
	for i, body := range p.bodies(200, nil) {
		m := s.message("orders", withCard(strconv.Itoa(5500000000000000+i*7919%200))(body),
			envelope.NewHeader("token", fmt.Append(nil, "tok-other-", i)), envelope.NewHeader("echo", []byte("none")))
		envelope.SetKey(m, []byte("k"))
		passing = append(passing, m)
	}
	s.pass("orders", passing)
	compared, counts := s.explain("orders", "")
	require.Equal(t, map[string]int64{`payload.region is "eu" and payload.tier is "pro"`: 80}, counts)
	for _, secret := range []string{"41111", token, "redacted"} {
		require.NotContains(t, fmt.Sprint(alone, compared), secret)
	}
}

func TestASchemaCanBeTriedAsOneMoreVersion(t *testing.T) {
	t.Parallel()
	s := newBroker(t).start(t, gatewaybed.Options{
		Config: "routes: {orders: {source: @orders, schema: {version: payload.v, versions: {'1': {json: v1.json}}}}}",
		Files:  map[string]string{"v1.json": `{"required": ["a"]}`},
	})
	s.reject("orders", `{"v":1,"a":1}`, `{"v":2,"b":1}`, `{"v":2}`)
	for range 2 {
		tried := must(s.Routes.TestSchema(t.Context(), &dlqv1.TestSchemaRequest{
			Route: "orders", Schema: &dlqv1.Schema{Version: "2", Format: "json", Definition: `{"required": ["b"]}`},
		}))(t).GetLetters()
		require.Equal(t, []int64{2, 1, 1, 0}, []int64{tried.GetValid(), tried.GetNewlyValid(), tried.GetInvalid(), tried.GetNewlyInvalid()})
	}
}
