package platform_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

// onEachStore runs a test with one gateway on SQLite, then with two replicas on PostgreSQL.
func onEachStore(t *testing.T, options gatewaybed.Options, test func(t *testing.T, a, b *site, reload func(string))) {
	for _, store := range []string{"sqlite", "postgres"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			broker, own, prefix := newBroker(t), options, ""
			if store == "postgres" {
				prefix = fmt.Sprintf("store: %q\n", pgbed.Start(t).NewDatabase(t))
			}
			own.Config = prefix + own.Config
			sites := []*site{broker.start(t, own)}
			if store == "postgres" {
				sites = append(sites, broker.start(t, own))
			}
			test(t, sites[0], sites[len(sites)-1], func(config string) {
				for _, s := range sites {
					reloads := strings.Count(s.Output(), "configuration reloaded")
					s.reload(prefix + config)
					gatewaybed.Await(t, "the reload", s.Output, func(log string) bool { return strings.Count(log, "configuration reloaded") > reloads })
				}
			})
		})
	}
}

// failWith makes a dead letter with each error message.
func (s *site) failWith(route string, messages ...string) []string {
	s.t.Helper()
	var failures []*dlqv1.Failure
	for _, message := range messages {
		failures = append(failures, &dlqv1.Failure{Message: s.message(route, "{}"), Reason: rejected, Error: &dlqv1.Error{Type: "Failure", Message: message}})
	}
	return s.report(route, failures...)
}

// groups returns a route's open groups by pattern. Each must select the letters that it counts.
func (s *site) groups(route string) map[string]*dlqv1.Group {
	s.t.Helper()
	byPattern := map[string]*dlqv1.Group{}
	for _, group := range must(s.Letters.ListGroups(s.t.Context(), &dlqv1.ListGroupsRequest{Route: route}))(s.t).GetGroups() {
		require.NotContains(s.t, byPattern, group.GetPattern())
		byPattern[group.GetPattern()] = group
		letters := s.AllLetters(s.t, route, &dlqv1.Filter{GroupId: &group.Id, State: []dlqv1.State{dead}})
		require.Len(s.t, letters, int(group.GetCount()), group.GetPattern())
		require.Equal(s.t, group.GetId(), letters[0].GetGroupId())
	}
	return byPattern
}

func sizesOf(groups map[string]*dlqv1.Group) map[string]int64 {
	sizes := map[string]int64{}
	for pattern, group := range groups {
		sizes[pattern] = group.GetCount()
	}
	return sizes
}

func (s *site) selectedBy(route, group string) (ids []string) {
	for _, letter := range s.AllLetters(s.t, route, &dlqv1.Filter{GroupId: &group}) {
		ids = append(ids, letter.GetId())
	}
	return ids
}

func noCustomer(names ...string) (messages []string) {
	for _, name := range names {
		messages = append(messages, "customer "+name+" not found")
	}
	return messages
}

var fiveNames = []string{"Ann Lee", "Bob van der Berg", "José Müller", "Mei O'Brien", "Priya Rao"}

func TestVariantsMergeAndEveryIDKeepsItsLetters(t *testing.T) {
	t.Parallel()
	onEachStore(t, gatewaybed.Options{Config: "routes: {orders: {source: @orders}}"}, func(t *testing.T, a, b *site, _ func(string)) {
		early := a.failWith("orders", noCustomer("Ann Lee", "Ann Lee", "Olu Okafor")...)
		a.failWith("orders", "status 503 from https://a.example/1", "status 401 from https://b.example/2", "missing key 'discount'", "missing key 'currency'")
		before := b.groups("orders")["customer Ann Lee not found"]
		require.EqualValues(t, 2, before.GetCount())
		a.Call("PATCH", "/v1/routes/orders/groups/"+before.GetId(), `{"assignee": "pay-oncall"}`, &dlqv1.UpdateGroupResponse{})

		b.failWith("orders", noCustomer(fiveNames...)...)
		var racing sync.WaitGroup
		for _, s := range []*site{a, b, a, b} {
			racing.Go(func() {
				_, err := s.Letters.ListGroups(t.Context(), &dlqv1.ListGroupsRequest{Route: "orders"})
				assert.NoError(t, err)
			})
		}
		racing.Wait()
		groups := a.groups("orders")
		require.Equal(t, map[string]int64{
			"customer <*> not found": 8, "status 503 from <*>": 1, "status 401 from <*>": 1, "missing key 'discount'": 1, "missing key 'currency'": 1,
		}, sizesOf(groups))
		merged := groups["customer <*> not found"]
		assert.Equal(t, merged.GetId(), b.groups("orders")["customer <*> not found"].GetId())
		assert.Equal(t, "pay-oncall", merged.GetAssignee())
		assert.EqualValues(t, 8, merged.GetTrend()[22]+merged.GetTrend()[23])
		part := merged.GetMasked()[0]
		assert.Equal(t, []any{"Ann Lee", int64(3), int64(6)}, []any{part.GetValues()[0].GetValue(), part.GetValues()[0].GetCount(), part.GetDistinct()})

		kept := b.selectedBy("orders", before.GetId())
		assert.Len(t, kept, 3, "the old id selects its own letters, and no others")
		assert.Subset(t, kept, early[:2])

		// A new name joins the group, and is no new kind of failure.
		a.failWith("orders", noCustomer("Sven Tanaka")...)
		a.Restart()
		assert.EqualValues(t, 9, a.groups("orders")["customer <*> not found"].GetCount())
		gatewaybed.Await(t, "one alert for each group", func() []*dlqv1.Alert { return a.alerts("orders") }, func(alerts []*dlqv1.Alert) bool {
			return len(alerts) == 5 && slices.ContainsFunc(alerts, func(alert *dlqv1.Alert) bool { return alert.GetGroupId() == merged.GetId() })
		})
		replay := a.RunReplay(t, &dlqv1.CreateReplayRequest{Route: "orders", Filter: &dlqv1.Filter{GroupId: &merged.Id}})
		assert.EqualValues(t, 9, replay.GetCounts().GetSent())
		a.queues["orders"].Take(t, 9)
	})
}

func TestLettersWithNoErrorTextGroupByTypeAndShape(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders}}")
	s.AwaitHealth(t, "orders", healthy)
	s.exhaust("orders", `{"id": 1, "amount": 5}`, `{"amount": 6, "id": 2}`, `{"id": 3, "amount": "7"}`, `{"id": 4, "amount": 8, "discount": null}`)
	s.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 4, Dead: 4})
	s.report("orders", &dlqv1.Failure{Message: s.message("orders", `{"id": 5, "amount": 9}`, envelope.NewHeader("Message-Type", []byte("refund"))), Reason: rejected})
	var got []string
	for pattern, count := range sizesOf(s.groups("orders")) {
		_, shape, _ := strings.Cut(pattern, "payload ")
		got = append(got, fmt.Sprint(count, " ", shape, " ", strings.Contains(pattern, "type refund;")))
	}
	assert.ElementsMatch(t, []string{
		"2 {amount: number, id: number} false", "1 {amount: text, id: number} false",
		"1 {amount: number, discount: null, id: number} false", "1 {amount: number, id: number} true",
	}, got)
}

func TestGroupByTakesThePlaceOfTheError(t *testing.T) {
	t.Parallel()
	s := start(t, "routes: {orders: {source: @orders, group_by: payload.tenant}}")
	fail := func(body, errorType string) {
		s.report("orders", &dlqv1.Failure{Message: s.message("orders", body), Reason: rejected, Error: &dlqv1.Error{Type: errorType, Message: "it broke"}})
	}
	for _, tenant := range []string{"t1", "t2", "acme", "globex", "initech", "hooli", "wonka"} {
		fail(`{"tenant": "`+tenant+`"}`, "Timeout")
	}
	fail(`{"tenant": "acme"}`, "Locked")
	fail(`{}`, "Locked")
	groups := s.groups("orders")
	assert.Equal(t, map[string]int64{"t1": 1, "t2": 1, "acme": 2, "globex": 1, "initech": 1, "hooli": 1, "wonka": 1, "it broke": 1}, sizesOf(groups))
	assert.Empty(t, groups["acme"].GetErrorType())
	assert.Len(t, s.AllLetters(t, "orders", &dlqv1.Filter{GroupId: &groups["acme"].Id, ErrorType: new("Locked")}), 1)
}

func TestGroupsShowNoRedactedValue(t *testing.T) {
	t.Parallel()
	const routes = "routes: {orders: {source: @orders%[1]s}, tenants: {source: @tenants, group_by: payload.name%[1]s}}"
	s := start(t, fmt.Sprintf(routes, ""))
	failAll := func() {
		for i, name := range fiveNames {
			body := fmt.Sprintf(`{"name": %q, "cards": {%q: 1}}`, name, name)
			failure := &dlqv1.Error{Message: fmt.Sprintf("customer %s not found in shop s%d", name, i%2)}
			s.report("orders", &dlqv1.Failure{Message: s.message("orders", body), Reason: rejected, Error: failure})
			s.reject("orders", body)
			s.reject("tenants", body)
		}
	}
	failAll()
	require.Contains(t, s.cli("groups", "-o", "json"), "Priya Rao")
	s.reload(fmt.Sprintf(routes, ", redact: [payload.name, payload.cards]"))
	s.awaitOutput("configuration reloaded")
	failAll()
	shown := s.cli("groups", "-o", "json") + s.cli("summary", "-o", "csv")
	assert.Contains(t, shown, `"value": "s0"`)
	for _, secret := range []string{"Ann", "Berg", "Müller", "Brien", "Priya"} {
		assert.NotContains(t, shown, secret)
	}
}

func TestReclassifyAppliesTodaysSchemaAndRules(t *testing.T) {
	t.Parallel()
	const (
		plain  = "routes: {orders: {source: @orders}}"
		strict = `routes: {orders: {source: @orders, schema: {json: order.json}, rules: [{when: 'payload.amount == 0', reason: expired}]}}`
	)
	files := map[string]string{"order.json": `{"properties": {"amount": {"type": "number"}}}`}
	onEachStore(t, gatewaybed.Options{Config: plain, Files: files}, func(t *testing.T, a, b *site, reload func(string)) {
		var ids []string
		for _, body := range []string{`{"amount": "1"}`, `{"amount": "2"}`, `{"amount": 0}`, `{"amount": 4}`} {
			ids = append(ids, a.report("orders", &dlqv1.Failure{Message: a.message("orders", body), Reason: rejected, Error: &dlqv1.Error{Message: "it broke"}})...)
		}
		original := a.groups("orders")["it broke"].GetId()
		a.cli("group", "orders", original, "--assignee", "pay-oncall")
		reasons := func() (all []string) {
			for _, letter := range b.AllLetters(t, "orders", nil) {
				all = append(all, letter.GetReason().String()[len("REASON_"):])
			}
			return all
		}
		reload(strict)

		assert.Regexp(t, `Would reclassify 3 letters of orders; 1 already up to date.\n.*\n2 +rejected +schema_violation +`+ids[0], a.cli("reclassify", "orders", "--dry-run"))
		status, _ := a.REST("POST", "/v1/routes/orders/letters:reclassify", `{"filter": {"all": true}, "expectedCount": 2}`)
		assert.Equal(t, http.StatusBadRequest, status)
		require.Equal(t, []string{"REJECTED", "REJECTED", "REJECTED", "REJECTED"}, reasons())

		assert.Contains(t, a.cli("reclassify", "orders", "--yes", "--note", "new schema"), "Reclassified 3 letters")
		require.Equal(t, []string{"SCHEMA_VIOLATION", "SCHEMA_VIOLATION", "EXPIRED", "REJECTED"}, reasons())
		letter := b.Letter(t, ids[0])
		assert.Equal(t, "/amount", letter.GetViolations()[0].GetPath())
		assert.Equal(t, "it broke", letter.GetError().GetMessage())
		assert.Equal(t, dlqv1.EventKind_EVENT_KIND_RECLASSIFIED, letter.GetHistory()[1].GetKind())
		assert.Equal(t, ids, b.selectedBy("orders", original))
		listed := must(b.Letters.ListGroups(t.Context(), &dlqv1.ListGroupsRequest{Route: "orders"}))(t).GetGroups()
		require.Len(t, listed, 3)
		for _, group := range listed {
			assert.Len(t, b.selectedBy("orders", group.GetId()), int(group.GetCount()))
			assert.Equal(t, "pay-oncall", group.GetAssignee())
			assert.Nil(t, group.GetClearTime())
		}
		assert.Contains(t, b.cli("reclassify", "orders", "--yes"), "Reclassified 0 letters")

		// Without the schema and the rule, the consumer's own reason counts again.
		reload(plain)
		b.cli("reclassify", "orders", "--yes")
		assert.Equal(t, []string{"REJECTED", "REJECTED", "REJECTED", "REJECTED"}, reasons())
		assert.Equal(t, map[string]int64{"it broke": 4}, sizesOf(a.groups("orders")))
		assert.Equal(t, ids[:2], a.selectedBy("orders", letter.GetGroupId()))
		assert.Equal(t, []string{"anonymous group.update 0", "anonymous reclassify 3", "anonymous reclassify 3"}, a.audit("orders"))

		// The only messages that the consumer ever gets are those of this replay.
		a.AwaitCounts(t, "orders", &dlqv1.Counts{Received: 4, Dead: 4})
		assert.Equal(t, []string{`{"amount": "1"}`, `{"amount": "2"}`, `{"amount": 0}`, `{"amount": 4}`}, a.replayed("orders"))
	})
}

func TestAGroupOfManyVariantsCountsAndSelectsThemAll(t *testing.T) {
	t.Parallel()
	onEachStore(t, gatewaybed.Options{Config: "routes: {orders: {source: @orders}}"}, func(t *testing.T, a, b *site, _ func(string)) {
		names := make([]string, 26*26)
		for i := range names {
			names[i] = fmt.Sprintf("Ann Q%cz%c", 'a'+i%26, 'a'+i/26)
		}
		a.failWith("orders", append(noCustomer(names...), "it broke")...)
		merged := gatewaybed.Await(t, "the merge", func() []*dlqv1.Group {
			return must(b.Letters.ListGroups(t.Context(), &dlqv1.ListGroupsRequest{Route: "orders"}))(t).GetGroups()
		}, func(groups []*dlqv1.Group) bool { return len(groups) == 2 })[0]
		assert.EqualValues(t, len(names), merged.GetCount())
		assert.EqualValues(t, len(names), merged.GetTrend()[22]+merged.GetTrend()[23])
		b.discard("orders", &dlqv1.Filter{GroupId: &merged.Id})
		assert.Equal(t, map[string]int64{"it broke": 1}, sizesOf(a.groups("orders")))
		assert.NotNil(t, a.group("orders", merged.GetId()).GetClearTime())
	})
}
