package store_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/tests/testbed/pgbed"
)

func TestCommitsWaitForTheDiskWhateverTheServersDefault(t *testing.T) {
	t.Parallel()
	server := pgbed.Start(t)
	server.Set(t, "synchronous_commit", "off")
	f := newFixture(t, server.NewDatabase(t))

	f.write(func(tx *store.Tx) {
		tx.Exec("CREATE TABLE seen AS SELECT current_setting('synchronous_commit') AS setting")
	})

	f.Equal(1, f.rows("seen WHERE setting = 'on'"))
}

func TestAPageOfAGroupReadsOnlyItsOwnLetters(t *testing.T) {
	t.Parallel()
	const groups, each, page = 10, 600, 20
	server := pgbed.Start(t)
	for name, groupOf := range map[string]func(int) int{
		"mixed":             func(i int) int { return i % groups },
		"one after another": func(i int) int { return i / each },
	} {
		f := newFixture(t, server.NewDatabase(t))
		letters := make([]*store.Letter, groups*each)
		for i := range letters {
			letters[i] = letterIn(dead)
			letters[i].Group = int64(1 + groupOf(i))
		}
		f.write(func(tx *store.Tx) {
			create(tx, letters...)
			for id := range int64(groups) {
				tx.CountFailure(policy.Group{ID: 1 + id, Reason: crashes.Reason})
			}
		})
		// Autovacuum does this soon after letters arrive. With statistics, the planner has a choice.
		must(f.database().ExecContext(f.ctx, "ANALYZE letters"))

		for _, query := range []store.Query{{Group: new(int64(1))}, {}} {
			query.Routes, query.States = []int64{f.route}, []dlqv1.State{dead, inDoubt}
			plan := must(f.store.Find(f.ctx, query, 0, true).Plan(page))
			counts := regexp.MustCompile(`(?:rows=|Filter: )(\d+)`).FindAllStringSubmatch(plan, -1)
			f.NotEmpty(counts)
			for _, count := range counts {
				assert.LessOrEqual(t, must(strconv.Atoi(count[1])), page, "%s\n%s", name, plan)
			}
		}
	}
}
