package seal_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/seal"
)

func keyOf(t *testing.T, fill byte) *seal.Key {
	key, err := seal.ParseKey(base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{fill}, 32)))
	require.NoError(t, err)
	return key
}

func TestOnlyTheRightKeyOpensAnUndamagedValue(t *testing.T) {
	key, other := keyOf(t, 1), keyOf(t, 2)
	random := rand.NewChaCha8([32]byte{1})
	for size := 1; size < 200; size++ {
		plain := make([]byte, size)
		_, _ = random.Read(plain)
		require.NotEqual(t, key.Seal(plain), key.Seal(plain))
		require.Equal(t, key.SealFixed(plain), key.SealFixed(plain))
		for _, sealed := range [][]byte{key.Seal(plain), key.SealFixed(plain)} {
			require.Len(t, sealed, size+seal.Overhead)
			opened, used := seal.Ring{other, key}.Open(sealed)
			require.Equal(t, plain, opened)
			require.Same(t, key, used)
			_, used = seal.Ring{other}.Open(sealed)
			require.Nil(t, used)

			sealed[random.Uint64()%uint64(len(sealed))] ^= 1
			opened, used = seal.Ring{key}.Open(sealed)
			require.Nil(t, used)
			require.Equal(t, sealed, opened)
		}
	}
}

func TestAPlainValueMayLookSealed(t *testing.T) {
	key := keyOf(t, 1)
	text := key.SealText("héllo")
	require.True(t, utf8.ValidString(text))
	require.NotContains(t, text, "\x00")
	for _, plain := range []string{"", "\x01", "\x01not base64", text[:len(text)-2], keyOf(t, 2).SealText("x")} {
		opened, used := seal.Ring{key}.OpenText(plain)
		require.Equal(t, plain, opened)
		require.Nil(t, used)
	}
}

// Python's cryptography package made these values. Stores hold them, so they never change.
func TestTheStoredFormatsAreFixed(t *testing.T) {
	key := keyOf(t, 1)
	require.Equal(t, "a6315a6b", key.ID())
	require.Equal(t, "00a6315a6badf77b674bd852cab23d660395597bdcdc48e6a6137cab6d58333045c86e2061eeb672", hex.EncodeToString(key.SealFixed([]byte("order-1"))))
	sealed := key.SealDigest([]byte("0123456789abcdef"))
	require.Equal(t, "a6315a6b73b8b6c206b3e6e0be93790645d26b32", hex.EncodeToString(sealed))
	digest, _ := seal.Ring{key}.OpenDigest(sealed)
	require.Equal(t, "0123456789abcdef", string(digest))
}

func TestAKeyIsReadAsPeopleSaveIt(t *testing.T) {
	secret := bytes.Repeat([]byte{0xfb}, 32)
	usual := base64.StdEncoding.EncodeToString(secret)
	for _, text := range []string{usual, usual + "\r\n", " " + usual, base64.RawURLEncoding.EncodeToString(secret)} {
		key, err := seal.ParseKey(text)
		require.NoError(t, err)
		require.Equal(t, keyOf(t, 0xfb).ID(), fmt.Sprint(key))
	}
	for text, problem := range map[string]string{hex.EncodeToString(secret): "has 48 bytes, not 32", "my password!": "is not base64"} {
		_, err := seal.ParseKey(text)
		require.EqualError(t, err, problem)
	}
}
