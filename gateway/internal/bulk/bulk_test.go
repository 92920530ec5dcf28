package bulk_test

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/bulk"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/payload"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/policy/lifecycle"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
)

// routeWithLetters returns a new store whose one route has two letters in a state.
func routeWithLetters(t *testing.T, state dlqv1.State) (*store.Store, *catalog.Route, []int64) {
	t.Helper()
	letters, err := store.Open(t.Context(), store.Options{URL: "sqlite:" + filepath.Join(t.TempDir(), "dlq.db"), Lease: time.Minute})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, letters.Close()) })
	routes, err := letters.Register(t.Context(), map[string]store.Profile{"orders": {}})
	require.NoError(t, err)
	route := &catalog.Route{Route: &config.Route{}, ID: routes["orders"].ID, Inspector: payload.Plain()}

	content, err := store.Encode(&dlqv1.Letter{Message: &dlqv1.Message{}, History: []*dlqv1.Event{{Kind: dlqv1.EventKind_EVENT_KIND_REPORTED}}}, nil)
	require.NoError(t, err)
	var ids []int64
	require.NoError(t, letters.Write(t.Context(), route.ID, func(tx *store.Tx) error {
		for range 2 {
			l := &store.Letter{CreateTime: tx.Now, Payload: dlqv1.PayloadState_PAYLOAD_STATE_NULL, Status: lifecycle.Status{State: state, Group: 1}}
			tx.Create(l, content)
			ids = append(ids, l.ID)
		}
		return nil
	}))
	return letters, route, ids
}

func TestChangeSparesALetterThatLeftTheFilteredState(t *testing.T) {
	for name, test := range map[string]struct {
		verb     bulk.Verb
		selected dlqv1.State
		overtake policy.Change
	}{
		"purge of a send that failed":   {bulk.Purge, dlqv1.State_STATE_SENT, policy.Fail},
		"purge of a restored letter":    {bulk.Purge, dlqv1.State_STATE_DISCARDED, policy.Restore},
		"resolve of a send that failed": {bulk.Resolve, dlqv1.State_STATE_SENT, policy.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				letters, route, ids := routeWithLetters(t, test.selected)
				selected := make(chan struct{})
				go func() {
					assert.NoError(t, letters.Write(t.Context(), route.ID, func(tx *store.Tx) error {
						<-selected
						tx.Load(ids)
						l := tx.Letter(ids[0])
						tx.Apply(l, nil, lifecycle.Move(l.Status, test.overtake, dlqv1.State_STATE_DEAD, "", tx.Now))
						return nil
					}))
				}()
				synctest.Wait()
				go func() {
					// Apply has selected both letters once it waits for the route's lock.
					synctest.Wait()
					close(selected)
				}()

				result, err := bulk.Apply(t.Context(), letters, route, bulk.Order{
					Verb: test.verb, Filter: &dlqv1.Filter{State: []dlqv1.State{test.selected}}, ExpectedCount: new(int64(2)),
				})
				require.NoError(t, err)
				assert.EqualValues(t, 1, result.Changed)
				spared, err := letters.Letter(t.Context(), ids[0])
				require.NoError(t, err)
				assert.Equal(t, dlqv1.State_STATE_DEAD, spared.State)
			})
		})
	}
}
