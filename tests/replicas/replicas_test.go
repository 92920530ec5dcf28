package replicas

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

const (
	longWindow  = time.Hour
	shortWindow = 100 * time.Millisecond
)

func TestReplicas(t *testing.T) {
	s := servers{postgres: pgbed.Start(t), nats: natsbed.New(t)}
	for name, test := range map[string]func(*testing.T){
		"starting together migrates once":        s.migrateOnce,
		"capture is shared":                      s.shareCapture,
		"the rate is one budget":                 s.shareOneRate,
		"a peer takes over sends":                s.takeOverSends,
		"a peer takes over retention and alerts": s.takeOverHousekeeping,
		"a frozen sender, inside the dedup window": func(t *testing.T) {
			s.thawPastLease(t, "hold", longWindow)
		},
		"a frozen sender, past the dedup window": func(t *testing.T) {
			s.thawPastLease(t, "hold", shortWindow)
		},
		"a frozen sender, past the dedup window, with in_doubt: resend": func(t *testing.T) {
			s.thawPastLease(t, "resend", shortWindow)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (s servers) migrateOnce(t *testing.T) {
	c := s.newCluster(t, "", longWindow)

	replicas := c.start(5)

	db, err := pgx.Connect(t.Context(), c.database)
	require.NoError(t, err)
	defer db.Close(t.Context())
	var applied, versions, stores, routes int
	require.NoError(t, db.QueryRow(t.Context(), `
		SELECT count(*), count(DISTINCT version_id), (SELECT count(*) FROM store), (SELECT count(*) FROM routes WHERE name = $1)
		FROM dlq_migrations WHERE version_id > 0`, route).Scan(&applied, &versions, &stores, &routes))
	require.Positive(t, versions)
	require.Equal(t, []int{versions, 1, 1}, []int{applied, stores, routes})
	for _, g := range replicas {
		response, err := g.Messages.ReportFailure(t.Context(), &dlqv1.ReportFailureRequest{
			Route: route, RequestId: "once", Reason: dlqv1.Reason_REASON_REJECTED, Message: &dlqv1.Message{Body: &dlqv1.Message_Text{Text: "x"}},
		})
		require.NoError(t, err)
		require.Equal(t, c.letters(replicas[0])["x"].GetId(), response.GetVerdict().GetLetterId())
	}
}

func (s servers) shareCapture(t *testing.T) {
	c := s.newCluster(t, "", longWindow)
	replicas := c.start(3)

	c.await("every replica to capture", func() bool {
		c.fail(100)
		c.awaitCapture(replicas[0])
		return !slices.ContainsFunc(replicas, func(g *gatewaybed.Gateway) bool { return c.counter(g, "dlq_failures_total") == 0 })
	})
	// The messages that a replica holds when it dies go to its peers.
	c.fail(200)
	replicas[0].Kill()
	c.fail(200)

	c.awaitCapture(replicas[1])
	require.Len(t, c.letters(replicas[1]), int(c.failed))
	require.Equal(t, c.failed, c.counts(replicas[2]).GetDead())
}

func (s servers) shareOneRate(t *testing.T) {
	const perJob, allowed = 100, 105 // A second may hold 5% over the rate.
	c := s.newCluster(t, "replay: {rate: 100}", longWindow)
	replicas := c.start(3)
	c.fail(len(replicas) * perJob)
	c.awaitCapture(replicas[0])
	var ids, jobs []string
	for _, l := range c.letters(replicas[0]) {
		ids = append(ids, l.GetId())
	}

	for i, g := range replicas {
		jobs = append(jobs, c.replay(g, &dlqv1.Filter{Ids: ids[i*perJob : (i+1)*perJob]}, 0))
	}

	for _, job := range jobs {
		require.EqualValues(t, perJob, c.awaitReplay(replicas[0], job).GetSent())
	}
	copies, times := c.arrivals()
	require.Len(t, copies, len(ids))
	require.Len(t, times, len(ids))
	for i, later := range times[allowed:] {
		require.GreaterOrEqual(t, later.Sub(times[i]), time.Second, "more than %d sends in a second, from send %d", allowed, i)
	}
}
