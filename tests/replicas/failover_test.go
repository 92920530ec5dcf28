package replicas

import (
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

// useStore makes the replicas reach their database by another URL.
func (c *cluster) useStore(url string) { c.config = strings.Replace(c.config, c.database, url, 1) }

// requireEachArrivedOnce reads the source, which should have every message that failed.
func (c *cluster) requireEachArrivedOnce() {
	copies, _ := c.arrivals()
	for serial := range c.failed {
		require.Equal(c.t, 1, copies[strconv.FormatInt(serial+1, 10)], "copies of message %d", serial+1)
	}
}

func (c *cluster) awaitStore(replicas []*gatewaybed.Gateway) {
	for _, g := range replicas {
		c.await("a write", func() bool {
			// Exporting is audited, so it writes. It changes no letter, and does not resume sends.
			_, err := g.Letters.ExportLetters(c.t.Context(), &dlqv1.ExportLettersRequest{Route: route, PageSize: 1})
			return err == nil
		})
	}
}

func TestReplicasWorkThroughAPoolerInTransactionMode(t *testing.T) {
	t.Parallel()
	s := servers{postgres: pgbed.Start(t), nats: natsbed.New(t)}
	c := s.newCluster(t, "", longWindow)
	pooled := s.postgres.StartPooler(t).URL(c.database)
	c.useStore(pooled)

	replicas := c.start(3)
	c.fail(300)
	c.awaitCapture(replicas[0])
	require.EqualValues(t, c.failed, c.awaitReplay(replicas[1], c.replay(replicas[2], &dlqv1.Filter{Where: new("payload > 0")}, 0)).GetSent())
	c.requireEachArrivedOnce()
	purged, err := replicas[0].Letters.PurgeLetters(t.Context(), &dlqv1.PurgeLettersRequest{Route: route, Filter: &dlqv1.Filter{All: true}})
	require.NoError(t, err)
	require.Equal(t, c.failed, purged.GetCount())
	for _, g := range replicas {
		require.NotContains(t, g.Output(), "SQLSTATE")
	}

	// Another client of the pooler gets the sessions that the gateways used.
	other, err := pgx.Connect(t.Context(), pooled)
	require.NoError(t, err)
	defer other.Close(t.Context())
	var leftBehind int
	require.NoError(t, other.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM pg_settings WHERE source = 'session' AND name <> 'application_name')
		+ (SELECT count(*) FROM pg_prepared_statements) + (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')`,
		pgx.QueryExecModeSimpleProtocol).Scan(&leftBehind))
	require.Zero(t, leftBehind)
}

func TestCaptureAndAReplayGoOnAfterAFailover(t *testing.T) {
	t.Parallel()
	for name, demote := range map[string]func(*testing.T, *pgbed.Server){
		"the primary crashes":              func(_ *testing.T, primary *pgbed.Server) { primary.Crash() },
		"the primary returns as a standby": func(t *testing.T, primary *pgbed.Server) { primary.RestartAsStandby(t) },
		// Its connections stay open, and answer each write with SQLSTATE 25006.
		"the primary turns read-only": func(t *testing.T, primary *pgbed.Server) { primary.Set(t, "default_transaction_read_only", "on") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := servers{postgres: pgbed.Start(t), nats: natsbed.New(t)}
			c := s.newCluster(t, "", longWindow)
			standby := s.postgres.StartStandby(t)
			c.useStore(strings.Replace(c.database, s.postgres.Addr(), s.postgres.Addr()+","+standby.Addr(), 1))
			replicas := c.start(2)
			c.fail(200)
			c.awaitCapture(replicas[0])
			job := c.replay(replicas[0], &dlqv1.Filter{All: true}, 5)
			c.await("the replay to begin", func() bool { return c.counts(replicas[0]).GetSent() > 0 })

			demote(t, s.postgres)
			c.fail(100)
			standby.Promote(t)

			c.awaitStore(replicas)
			// A promoted standby is the same store, not a copy: nobody has to resume its sends.
			replicas[1].Restart()
			c.unleash(replicas[1], job)
			require.EqualValues(t, 200, c.awaitReplay(replicas[1], job).GetSent())
			c.awaitCapture(replicas[0])
			require.EqualValues(t, 100, c.awaitReplay(replicas[0], c.replay(replicas[0], &dlqv1.Filter{All: true}, 0)).GetSent())
			c.requireEachArrivedOnce()
			letters := c.letters(replicas[0])
			require.Len(t, letters, int(c.failed))
			for _, letter := range letters {
				require.False(t, letter.GetPossibleDuplicate(), "letter %s", letter.GetId())
			}
		})
	}
}
