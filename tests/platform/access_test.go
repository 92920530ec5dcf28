package platform_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// Each role has a token for the route billing, and there are two admins of search.
const teams = `
defaults: {alerts: {depth: 1, new_group: off}, auto_replay: [{name: rare, after: 1d}]}
routes:
  billing: {source: @billing, owner: team-billing}
  search: {source: @search, owner: team-search}
auth:
  tokens:
    - {name: root, token: root-token, role: admin}
    - {name: consumer, token: consumer-token, role: consumer, routes: [billing]}
    - {name: viewer, token: viewer-token, role: viewer, owners: [team-billing]}
    - {name: operator, token: operator-token, role: operator, routes: [billing]}
    - {name: admin, token: admin-token, role: admin, owners: [team-billing]}
    - {name: other-route, token: other-route-token, role: admin, routes: [search]}
    - {name: other-owner, token: other-owner-token, role: admin, owners: [team-search]}
`

// teamsWithApproval adds what the calls about approvals need. Only a patch is held.
var teamsWithApproval = strings.Replace(teams, "defaults: {", "defaults: {approval: {over: 100000}, ", 1)

// validFields gives the route new letters, a slow replay and one that awaits approval,
// and returns fields that make a valid request of any kind about them.
func (s *site) validFields(route string) fields {
	ids := s.reject(route, "{}", "{}", "{}", "{}")
	held := s.StartReplay(s.t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{Ids: s.reject(route, "{}")}, Patch: "{}"})
	replay := s.StartReplay(s.t, &dlqv1.CreateReplayRequest{Route: route, Filter: &dlqv1.Filter{Ids: ids[1:]}, Rate: 0.001})
	exported := must(s.Letters.ExportLetters(s.t.Context(), &dlqv1.ExportLettersRequest{Route: route, Filter: &dlqv1.Filter{Ids: ids[:1]}}))(s.t)
	message := fields{"id": "after-" + ids[0], "text": "{}"}
	return fields{
		"route": route, "letter": ids[0], "replay": replay.GetId(), "filter": fields{"ids": ids[:1]}, "rate": 0.002, "wait": "0s",
		"message": message, "messages": []fields{message}, "failures": []fields{{"message": message}},
		"heldReplay": held.GetId(), "approval": held.GetApprovalId(), "group": s.Letter(s.t, ids[0]).GetGroupId(), "assignee": "ann", "name": "rare",
		"schema":  fields{"format": "json", "definition": "{}"},
		"receipt": "unknown", "receipts": []string{"unknown"},
		"letters": []json.RawMessage{must(protojson.Marshal(exported.GetLetters()[0]))(s.t)},
	}
}

// trail changes with every audited action and every new letter.
func (s *site) trail(route string) string {
	return fmt.Sprint(s.audit(route), s.Counts(s.t, route).GetReceived())
}

func TestEveryRPCChecksItsCaller(t *testing.T) {
	t.Parallel()
	s := newBroker(t).start(t, gatewaybed.Options{Config: teamsWithApproval, Token: "root-token"})
	clients := map[string]*gatewaybed.Client{"nobody": s.As("")}
	for _, name := range []string{"wrong", "consumer", "viewer", "operator", "admin", "other-route", "other-owner"} {
		clients[name] = s.As(name + "-token")
	}
	for _, r := range allRPCs() {
		allowed := rolesOf(r)
		require.NotEmpty(t, allowed, "%s needs an entry in mayCall", r.name())
		if !r.takes("route") && (!r.takes("id") || r.idField() == "") {
			allowed = append(allowed, "other-route", "other-owner")
		}
		request := s.validFields("billing")
		before := s.trail("billing")
		for caller, client := range clients {
			refusals := []codes.Code{codes.PermissionDenied}
			switch {
			case slices.Contains(allowed, caller):
				continue
			case caller == "nobody", caller == "wrong":
				refusals = []codes.Code{codes.Unauthenticated}
			case strings.HasPrefix(caller, "other") && r.takes("id"):
				refusals = append(refusals, codes.NotFound)
			}
			for transport, call := range transports {
				got := call(t, client, r, request)
				assert.Contains(t, refusals, got.code, "%s by %s over %s: %s", r.name(), caller, transport, got.body)
			}
		}
		assert.Equal(t, before, s.trail("billing"), "a refused %s changes nothing", r.name())

		want := codes.OK
		if r.takes("receipt") || r.takes("receipts") {
			want = codes.NotFound
		}
		for _, caller := range allowed {
			for transport, call := range transports {
				got := call(t, clients[caller], r, request)
				assert.Equal(t, want, got.code, "%s by %s over %s: %s", r.name(), caller, transport, got.body)
			}
		}
	}
}

func TestCallsOverEveryRouteReachOnlyPermittedOnes(t *testing.T) {
	t.Parallel()
	s := newBroker(t).start(t, gatewaybed.Options{Config: teamsWithApproval, Token: "root-token"})
	s.validFields("billing")
	foreign := s.validFields("search")
	s.awaitAlerts(4)
	admin := s.As("admin-token")

	var lists []string
	for _, r := range allRPCs() {
		if r.verb != http.MethodGet || r.takes("id") {
			continue
		}
		for _, route := range []string{"-", ""} {
			request := fields{"route": route}
			if seen := overGRPC(t, s.Client, r, request); seen.code != codes.OK || !strings.Contains(seen.body, "search") {
				continue
			}
			lists = append(lists, r.name())
			for transport, call := range transports {
				body := call(t, admin, r, request).body
				assert.Contains(t, body, "billing", "%s of %q over %s", r.name(), route, transport)
				assert.NotContains(t, body, "search", "%s of %q over %s", r.name(), route, transport)
			}
		}
	}
	assert.Subset(t, lists, strings.Fields("ListLetters ExportLetters ListGroups ListReplays ListRoutes GetActivity ListAlerts ListAuditEntries ListApprovals"))

	// Neither "-" nor one's own route is a way to another team's letters.
	before := s.trail("search")
	for _, r := range allRPCs() {
		for _, foreign["route"] = range []string{"-", "billing"} {
			for transport, call := range transports {
				if got := call(t, admin, r, foreign); got.code == codes.OK {
					assert.NotContains(t, got.body, "search", "%s over %s", r.name(), transport)
				}
			}
		}
	}
	assert.Equal(t, before, s.trail("search"))
	assert.Equal(t, dead, s.Letter(t, foreign["letter"].(string)).GetState())

	for client, want := range map[*gatewaybed.Client]int{s.As(""): 401, admin: 403, s.Client: 200} {
		got, _ := client.REST(http.MethodGet, "/metrics", "")
		assert.Equal(t, want, got, "/metrics describes every route")
	}
}

func TestAuditNamesWhoDidWhat(t *testing.T) {
	t.Parallel()
	s := newBroker(t).start(t, gatewaybed.Options{Config: teams, Token: "root-token"})
	ids := s.reject("billing", "{}", "{}", "{}")
	operator, admin := s.As("operator-token"), s.As("admin-token")
	do := func(client *gatewaybed.Client, method, path, body string) string {
		status, response := client.REST(method, path, body)
		require.Equal(t, http.StatusOK, status, response)
		return response
	}
	const route = "/v1/routes/billing"
	first := fmt.Sprintf(`{"filter": {"ids": [%q]}, "note": "ticket 7"}`, ids[0])
	do(operator, "GET", "/v1/letters/"+ids[0], "")
	do(operator, "POST", route+"/letters:discard", `{"filter": {"all": true}, "validateOnly": true}`)
	do(operator, "GET", "/v1/letters/"+ids[0]+"/payload", "")
	do(operator, "POST", route+":pause", "{}")
	replay := "/v1/replays/" + operator.StartReplay(t, &dlqv1.CreateReplayRequest{Route: "billing", Filter: everything, Patch: `{"a": 1}`}).GetId()
	do(operator, "POST", replay+":pause", "{}")
	do(operator, "PATCH", replay, `{"rate": 5}`)
	do(operator, "POST", replay+":resume", "{}")
	do(operator, "POST", replay+":cancel", "{}")
	do(operator, "POST", route+":resume", "{}")
	var exported struct{ Letters json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(do(operator, "GET", route+"/letters:export?filter.ids="+ids[0], "")), &exported))
	do(operator, "POST", route+"/letters:discard", first)
	do(operator, "POST", route+"/letters:restore", first)
	do(operator, "POST", route+"/letters:resolve", first)
	do(admin, "POST", route+"/letters:purge", first)
	do(admin, "POST", route+"/letters:import", fmt.Sprintf(`{"letters": %s}`, exported.Letters))
	s.Kill()
	s.Restart()

	require.Equal(t, []string{
		"operator payload.read 1", "operator route.pause 0", "operator replay 3", "operator patch 3", "operator replay.pause 3",
		"operator replay.update 3", "operator replay.resume 3", "operator replay.cancel 3", "operator route.resume 0", "operator export 1",
		"operator discard 1", "operator restore 1", "operator resolve 1", "admin purge 1", "admin import 1",
	}, s.audit("billing"))

	var page dlqv1.ListAuditEntriesResponse
	s.Call("GET", "/v1/audit?pageSize=1", "", &page)
	s.Call("GET", "/v1/audit?pageSize=1&pageToken="+page.GetNextPageToken(), "", &page)
	purge := page.GetEntries()[0]
	require.Equal(t, []string{"purge", "billing", ids[0], "ticket 7"}, []string{purge.GetAction(), purge.GetRoute(), purge.GetTarget(), purge.GetNote()})
}
