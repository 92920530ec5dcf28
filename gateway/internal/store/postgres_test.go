package store_test

import (
	"testing"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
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
