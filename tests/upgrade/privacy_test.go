package upgrade_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// filesHold says whether one of the store's files has a text.
func (s *site) filesHold(text string) (found bool) {
	paths, err := filepath.Glob(filepath.Join(s.Dir, "dlq.db*"))
	require.NoError(s.t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(s.t, err)
		found = found || bytes.Contains(data, []byte(text))
	}
	return found
}

func TestFirstStoreCanBeEncryptedAndErasedFrom(t *testing.T) {
	t.Parallel()
	s := start(t, unpack(t, storeFixture))
	letters := s.checkLetters(firstLetters)

	require.True(t, s.filesHold("unwanted"))
	require.Equal(t, "Erased 1 letter of all routes.\n", s.cli("letters", "erase", "-", "--contains", "unwanted", "--yes"))
	require.False(t, s.filesHold("unwanted"))

	texts := []string{"zürich", "NoDiscount", "processed", "follower", "report-1"}
	for _, text := range texts {
		require.True(t, s.filesHold(text), text)
	}
	s.Reload(fmt.Sprintf(config+"encryption: {keys: [%s]}", s.nats.Settings()["url"], base64.StdEncoding.EncodeToString(make([]byte, 32))))
	gatewaybed.Await(t, "the store to be encrypted", func() *dlqv1.GetEncryptionResponse {
		status, err := s.Platform.GetEncryption(t.Context(), &dlqv1.GetEncryptionRequest{})
		require.NoError(t, err)
		return status
	}, func(status *dlqv1.GetEncryptionResponse) bool {
		return status.GetState() == dlqv1.EncryptionState_ENCRYPTION_STATE_ENCRYPTED
	})
	for _, text := range texts {
		require.False(t, s.filesHold(text), text)
	}
	assertSame(t, letters["binary"], s.Letter(t, letters["binary"].GetId()))
	s.checkBookkeeping(letters)
}
