package faults

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// settle waits until nothing is left to do. It gives up, and leaves the verdict to
// the checker, once nothing has moved for long. If messages are missing although
// brokers and gateways show no work, it waits only for grace.
func (w *world) settle(grace time.Duration) {
	for last, moved := -1, time.Now(); time.Since(moved) < patience; time.Sleep(10 * poll) {
		if deliveries, _ := w.journal.progress(); deliveries != last {
			last, moved = deliveries, time.Now()
		}
		still := time.Since(moved)
		if (still > grace || still > time.Second && w.backlog() == 0) && w.idle() && w.idle() {
			if deliveries, _ := w.journal.progress(); deliveries == last {
				return
			}
		}
	}
	w.t.Log("the run did not come to rest")
	w.logRoutes()
	for _, a := range w.applications {
		w.t.Logf("%s: %d owed; drained: %t", a.name, a.owed.Load(), a.queue.drained(w.t.Context()))
	}
}

// idle says whether neither the brokers nor the store show work. A message can
// pass from one to the other between the two looks, so ask twice.
func (w *world) idle() bool {
	ctx, gateway := w.t.Context(), w.fleet.replicas[0]
	if slices.ContainsFunc(w.applications, func(a *application) bool { return a.owed.Load() > 0 || !a.queue.drained(ctx) }) {
		return false
	}
	routes, routesErr := gateway.Routes.ListRoutes(ctx, &dlqv1.ListRoutesRequest{})
	jobs, jobsErr := gateway.Replays.ListReplays(ctx, &dlqv1.ListReplaysRequest{State: []dlqv1.ReplayState{dlqv1.ReplayState_REPLAY_STATE_RUNNING}})
	return routesErr == nil && jobsErr == nil && len(jobs.GetReplays()) == 0 && !slices.ContainsFunc(routes.GetRoutes(), func(r *dlqv1.Route) bool {
		c := r.GetCounts()
		return c.GetRetrying()+c.GetParked()+c.GetDead()+c.GetSending()+c.GetInDoubt() > 0 || r.GetPolicy().GetConfirms() && c.GetSent() > 0
	})
}

// logRoutes shows where traffic has stalled, as each replica sees it.
func (w *world) logRoutes() {
	for i, gateway := range w.fleet.replicas {
		response, err := gateway.Routes.ListRoutes(w.t.Context(), &dlqv1.ListRoutesRequest{})
		require.NoError(w.t, err)
		for _, r := range response.GetRoutes() {
			w.t.Logf("replica %d, %s: %v; %v", i, r.GetName(), r.GetHealth(), r.GetCounts())
		}
	}
}

// evidence ends the traffic and reads everything through the API.
func (w *world) evidence() Evidence {
	w.stopTraffic()
	ctx, gateway := w.t.Context(), w.fleet.replicas[0]
	e := Evidence{Publications: w.journal.publications, Deliveries: w.journal.deliveries}
	for request := (&dlqv1.ListLettersRequest{Route: "-", PageSize: pageSize, IncludePayload: true}); ; {
		page, err := gateway.Letters.ListLetters(ctx, request)
		require.NoError(w.t, err)
		e.Letters, request.PageToken = append(e.Letters, page.GetLetters()...), page.GetNextPageToken()
		if request.PageToken == "" {
			break
		}
	}
	for request := (&dlqv1.ListReplaysRequest{PageSize: pageSize}); ; {
		page, err := gateway.Replays.ListReplays(ctx, request)
		require.NoError(w.t, err)
		e.Replays, request.PageToken = append(e.Replays, page.GetReplays()...), page.GetNextPageToken()
		if request.PageToken == "" {
			break
		}
	}
	routes, err := gateway.Routes.ListRoutes(ctx, &dlqv1.ListRoutesRequest{})
	require.NoError(w.t, err)
	e.Routes = routes.GetRoutes()
	require.Len(w.t, e.Routes, len(w.applications))
	return e
}
