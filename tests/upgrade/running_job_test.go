package upgrade_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
	"github.com/dlq-gateway/dlq/tests/testbed/natsbed"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

// Each of these is a store whose gateway was killed during a replay of runningLetters letters.
const (
	runningSQLite   = "testdata/v1/running.db.gz"
	runningPostgres = "testdata/v1/running.sql.gz"
	runningLetters  = 1200

	runningConfig = `store: %q
lease: 2s
brokers: {main: {driver: nats, url: %q}}
routes:
  orders: {broker: main, source: ORDERS/billing, replay: {rate: unlimited}, retention: {dead: forever, closed: forever}}
`
)

func newRunningSite(t *testing.T, storeURL string) (s *site, config string) {
	s = &site{t: t, nats: natsbed.New(t)}
	s.queue = s.source(orders)
	return s, fmt.Sprintf(runningConfig, storeURL, s.nats.Settings()["url"])
}

// oldStore is a release's store, with a way to make the migration hang after its first steps.
type oldStore struct {
	url   string
	db    *sql.DB
	stall func() (end func())
}

func (o oldStore) exec(t *testing.T, statement string) {
	t.Helper()
	_, err := o.db.Exec(statement)
	require.NoError(t, err)
}

func (o oldStore) count(t *testing.T, rows string) (n int64) {
	t.Helper()
	require.NoError(t, o.db.QueryRow("SELECT count(*) FROM "+rows).Scan(&n))
	return n
}

func connect(t *testing.T, driver, source string) *sql.DB {
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func oldSQLite(t *testing.T) oldStore {
	path := filepath.Join(unpack(t, runningSQLite), "dlq.db")
	o := oldStore{url: "sqlite:" + path, db: connect(t, "sqlite", path)}
	o.db.SetMaxIdleConns(0)
	o.stall = func() func() {
		o.exec(t, "CREATE TRIGGER stall BEFORE DELETE ON items WHEN old.seq = 15000 BEGIN SELECT count(*) FROM items a, items b, items c; END")
		return func() { o.exec(t, "DROP TRIGGER stall") }
	}
	return o
}

func oldPostgres(t *testing.T) oldStore {
	url := pgbed.Start(t).NewDatabase(t)
	oldStore{db: connect(t, "pgx", url)}.exec(t, string(gunzip(t, runningPostgres)))
	o := oldStore{url: url, db: connect(t, "pgx", url)}
	o.stall = func() func() {
		lock, err := o.db.Begin()
		require.NoError(t, err)
		_, err = lock.Exec("SELECT 1 FROM items WHERE seq = 15000 FOR UPDATE")
		require.NoError(t, err)
		return func() { require.NoError(t, lock.Rollback()) }
	}
	return o
}

// addLargeJob adds job 99, which is done. It skipped every tenth of its 25,000 items.
func (o oldStore) addLargeJob(t *testing.T) {
	override := ""
	if strings.HasPrefix(o.url, "postgres") {
		override = "OVERRIDING SYSTEM VALUE"
	}
	o.exec(t, fmt.Sprintf(`INSERT INTO jobs (id, route, state, detail, rate, self_paused, resumes, create_time, end_time, creator, warnings, request) %s
		SELECT 99, route, %d, '', 0, FALSE, 0, create_time, %d, creator, '', request FROM jobs`,
		override, dlqv1.ReplayState_REPLAY_STATE_DONE, time.Now().UnixMicro()))
	o.exec(t, fmt.Sprintf(`INSERT INTO items WITH RECURSIVE n (seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM n WHERE seq < 25000)
		SELECT 99, seq, 100000 - seq, 0, 9, CASE seq %% 10 WHEN 0 THEN %d ELSE %d END, CASE seq %% 10 WHEN 0 THEN %d ELSE 0 END,
			CASE seq %% 10 WHEN 0 THEN 'item ' || seq ELSE '' END FROM n`,
		dlqv1.ItemState_ITEM_STATE_SKIPPED, dlqv1.ItemState_ITEM_STATE_SENT, dlqv1.Skip_SKIP_DUPLICATE))
}

func TestARunningJobSurvivesAMigrationThatIsKilled(t *testing.T) {
	for name, open := range map[string]func(*testing.T) oldStore{"SQLite": oldSQLite, "PostgreSQL": oldPostgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old := open(t)
			sent, unsent := old.count(t, "letters WHERE state = 6"), old.count(t, "letters WHERE state = 3")
			require.Positive(t, sent)
			old.addLargeJob(t)
			s, config := newRunningSite(t, old.url)

			endStall := old.stall()
			configFile := filepath.Join(t.TempDir(), "dlq.yaml")
			require.NoError(t, os.WriteFile(configFile, []byte(config), 0o600))
			first := testbed.StartProcess(t, exec.Command(gatewaybed.Binary(t), "serve", "--config", configFile, "--http", "127.0.0.1:0", "--grpc", "127.0.0.1:0"))
			gatewaybed.Await(t, "the migration's progress", first.Output, regexp.MustCompile(`step=1 of=(?s:.*)items of replays" left=25000`).MatchString)
			first.Kill()
			endStall()
			require.Positive(t, old.count(t, "items"))
			require.Positive(t, old.count(t, "item_blocks"))

			s.Gateway = gatewaybed.Start(t, gatewaybed.Options{Config: config})
			_, err := s.Replays.UpdateReplay(t.Context(), &dlqv1.UpdateReplayRequest{Id: "1", Rate: new(100_000.0)})
			require.NoError(t, err)
			assertSame(t, &dlqv1.ReplayCounts{Selected: runningLetters, Sent: sent + unsent, InDoubt: runningLetters - sent - unsent},
				s.AwaitReplay(t, "1", dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts())
			for i, m := range s.queue.Take(t, int(unsent)) {
				require.Equal(t, envelope.Body(named(strconv.Itoa(runningLetters-int(unsent)+i))), envelope.Body(m))
			}
			assert.True(t, s.queue.Empty(t))
			s.checkLargeJob()
			keyed := old.count(t, "letters WHERE key_hash IS NOT NULL")
			require.Positive(t, keyed)
			assert.Equal(t, keyed, old.count(t, "letters l JOIN letter_keys k ON (k.key_hash, k.letter, k.route) = (l.key_hash, l.id, l.route)"))
		})
	}
}

func (s *site) checkLargeJob() {
	seq := 0
	for token := ""; ; {
		page, err := s.Replays.ListReplayItems(s.t.Context(), &dlqv1.ListReplayItemsRequest{Id: "99", PageSize: 1000, PageToken: token})
		require.NoError(s.t, err)
		for _, item := range page.GetItems() {
			seq++
			want := []any{strconv.Itoa(100000 - seq), dlqv1.ItemState_ITEM_STATE_SENT, dlqv1.Skip_SKIP_UNSPECIFIED, ""}
			if seq%10 == 0 {
				want = append(want[:1], dlqv1.ItemState_ITEM_STATE_SKIPPED, dlqv1.Skip_SKIP_DUPLICATE, fmt.Sprint("item ", seq))
			}
			require.Equal(s.t, want, []any{item.GetLetterId(), item.GetState(), item.GetSkip(), item.GetDetail()})
		}
		token = page.GetNextPageToken()
		if token == "" {
			break
		}
	}
	assert.Equal(s.t, 25000, seq)
}

func TestWriteRunningFixtures(t *testing.T) {
	if os.Getenv("DLQ_WRITE_FIXTURE") != "1" {
		t.Skip("DLQ_WRITE_FIXTURE=1 writes the fixtures with DLQ_TEST_BINARY")
	}
	killDuringReplay := func(storeURL string) {
		s, config := newRunningSite(t, storeURL)
		s.Gateway = gatewaybed.Start(t, gatewaybed.Options{Config: config})
		for i := range runningLetters {
			m := named(strconv.Itoa(i))
			m.Origin = &dlqv1.Origin{Address: s.queue.Subject}
			s.report(&dlqv1.ReportFailureRequest{Route: orders, Reason: dlqv1.Reason_REASON_REJECTED, Message: m})
		}
		s.StartReplay(t, &dlqv1.CreateReplayRequest{Route: orders, Filter: &dlqv1.Filter{All: true}, Rate: 100})
		s.queue.Take(t, 200)
		s.Kill()
	}

	path := filepath.Join(t.TempDir(), "dlq.db")
	killDuringReplay("sqlite:" + path)
	oldStore{db: connect(t, "sqlite", path)}.exec(t, "VACUUM INTO '"+path+".whole'")
	whole, err := os.ReadFile(path + ".whole")
	require.NoError(t, err)
	writeGzip(t, runningSQLite, whole)

	url := pgbed.Start(t).NewDatabase(t)
	killDuringReplay(url)
	dump, err := exec.Command("pg_dump", "--no-owner", "--rows-per-insert=1000", url).Output()
	require.NoError(t, err)
	// Lines that start with a backslash are commands for psql.
	writeGzip(t, runningPostgres, regexp.MustCompile(`(?m)^\\.*$`).ReplaceAll(dump, nil))
}
