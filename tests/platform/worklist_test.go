package platform_test

import (
	"encoding/csv"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

const owners = `defaults: {alerts: {new_group: off}}
routes:
  orders: {source: @orders, owner: team-pay}
  refunds: {source: @refunds, owner: team-payroll, alerts: {depth: 1}}
`

func (s *site) group(route, id string) *dlqv1.Group {
	s.t.Helper()
	return must(s.Letters.GetGroup(s.t.Context(), &dlqv1.GetGroupRequest{Route: route, Id: id}))(s.t).GetGroup()
}

func TestAGroupIsAssignedClearedAndRegresses(t *testing.T) {
	t.Parallel()
	onEachStore(t, gatewaybed.Options{Config: owners}, func(t *testing.T, a, b *site, _ func(string)) {
		ids := a.failWith("orders", noCustomer(fiveNames...)...)
		id := a.groups("orders")["customer <*> not found"].GetId()
		path := "/v1/routes/orders/groups/" + id
		a.Call("PATCH", path, `{"assignee": "pay-oncall", "note": "import is late", "ticketUrl": "https://tickets.example/PAY-1"}`, &dlqv1.UpdateGroupResponse{})
		b.cli("group", "orders", id, "--note", "")
		group := b.group("orders", id)
		assert.Equal(t, []string{"pay-oncall", "", "https://tickets.example/PAY-1"}, []string{group.GetAssignee(), group.GetNote(), group.GetTicketUrl()})
		assert.Contains(t, b.cli("groups", "--assignee", "pay-oncall"), id)
		assert.NotContains(t, b.cli("groups", "--assignee", ""), id)
		for _, body := range []string{`{}`, `{"ticketUrl": "javascript:alert(1)"}`, `{"assignee": "a\nb"}`, `{"asignee": "x"}`} {
			status, answer := a.REST("PATCH", path, body)
			assert.Equal(t, http.StatusBadRequest, status, answer)
		}
		status, _ := a.REST("PATCH", "/v1/routes/refunds/groups/"+id, `{"assignee": "x"}`)
		assert.Equal(t, http.StatusNotFound, status)
		assert.Equal(t, []string{"anonymous group.update 0", "anonymous group.update 0"}, b.audit("orders"))

		// One variant is emptied and fails again, but the group was never clear.
		a.discard("orders", &dlqv1.Filter{Ids: ids[:1]})
		b.failWith("orders", noCustomer(fiveNames[0])...)
		require.False(t, a.group("orders", id).GetRegression())

		// Restoring a letter takes the clearing back.
		a.discard("orders", everything)
		require.NotNil(t, b.group("orders", id).GetClearTime())
		must(b.Letters.RestoreLetters(t.Context(), &dlqv1.RestoreLettersRequest{Route: "orders", Filter: &dlqv1.Filter{Ids: ids[:1]}}))(t)
		b.failWith("orders", noCustomer(fiveNames[1])...)
		require.False(t, a.group("orders", id).GetRegression())

		require.Len(t, a.replayed("orders"), 2)
		b.failWith("orders", noCustomer("Sven Tanaka")...)
		group = a.groups("orders")["customer <*> not found"]
		assert.Equal(t, []any{id, true, "pay-oncall"}, []any{group.GetId(), group.GetRegression(), group.GetAssignee()})
		alert := b.awaitAlerts(1)[0]
		assert.Equal(t, []any{dlqv1.AlertKind_ALERT_KIND_REGRESSION, id}, []any{alert.GetKind(), alert.GetGroupId()})

		b.discard("orders", everything)
		a.awaitAlerts(0)
		assert.False(t, a.group("orders", id).GetRegression())
	})
}

func TestSummaryAndListsFilterByExactOwner(t *testing.T) {
	t.Parallel()
	onEachStore(t, gatewaybed.Options{Config: owners}, func(t *testing.T, a, b *site, _ func(string)) {
		a.failWith("orders", "waits longest")
		old := a.failWith("orders", "was fixed", "came back")
		a.discard("refunds", &dlqv1.Filter{Ids: a.failWith("refunds", "of another team", "of another team")[:1]})
		since := time.Now().Format(time.RFC3339Nano)
		a.discard("orders", &dlqv1.Filter{Ids: old})
		a.failWith("orders", "came back")
		a.failWith("orders", "=cmd|calc", "=cmd|calc")
		a.awaitAlerts(2)

		rows := must(csv.NewReader(strings.NewReader(b.cli("summary", "--owner", "team-pay", "--since", since, "-o", "csv"))).ReadAll())(t)
		var got []string
		for _, row := range rows[1:] {
			got = append(got, strings.Join([]string{row[0], row[slices.Index(rows[0], "waiting")], row[slices.Index(rows[0], "pattern")]}, " "))
		}
		assert.Equal(t, []string{
			"new 2 '=cmd|calc", "regression 1 came back", "cleared 0 was fixed", "oldest 1 waits longest", "oldest 1 came back", "oldest 2 '=cmd|calc",
		}, got)
		assert.Regexp(t, `(?s)New\n.*was fixed.*Regressions\n.*came back.*Cleared\n.*was fixed.*Oldest\n.*waits longest`, b.cli("summary", "--owner", "team-pay", "--since", "7d"))
		limited := &dlqv1.GetSummaryResponse{}
		b.Call("GET", "/v1/summary?limit=1", "", limited)
		assert.Equal(t, []any{1, int64(5)}, []any{len(limited.GetNewGroups().GetGroups()), limited.GetNewGroups().GetTotalSize()})

		for _, command := range []string{"routes", "alerts", "audit", "summary"} {
			for owner, want := range map[string][2]bool{"team-pay": {true, false}, "team-payroll": {false, true}, "team": {}, "TEAM-PAY": {}} {
				listed := b.cli(command, "--owner", owner, "-o", "json")
				assert.Equal(t, want, [2]bool{strings.Contains(listed, `"orders"`), strings.Contains(listed, `"refunds"`)}, "%s of %s", command, owner)
			}
		}
	})
}
