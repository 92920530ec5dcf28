package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/seal"
)

// ErrMissingKey says that some data is encrypted with a key that this replica does not have.
var ErrMissingKey = problem.New(problem.Unavailable, "an encryption key is missing")

// plainID stands for "not encrypted" in a list of key ids.
const plainID = "plain"

// keyState says which keys the stored data is encrypted with. As text it is the number of
// changes so far, then the id of the current key, then those of the old keys: "2 1a2b3c4d plain".
// The empty text is a store that was never encrypted.
type keyState struct {
	changes int
	// current is for new data. Some rows may still use an old key. A nil key is no encryption.
	current *seal.Key
	old     []*seal.Key
}

func (k keyState) encrypts() bool { return k.current != nil }

// rewriting says that some rows may still use an old key, or none.
func (k keyState) rewriting() bool { return len(k.old) > 0 }

func (k keyState) needs(key *seal.Key) bool { return key == k.current || slices.Contains(k.old, key) }

// switchedTo returns the state in which new data uses another key.
func (k keyState) switchedTo(key *seal.Key) keyState {
	old := slices.DeleteFunc(append([]*seal.Key{k.current}, k.old...), func(other *seal.Key) bool { return other == key })
	return keyState{changes: k.changes + 1, current: key, old: old}
}

func (k keyState) String() string {
	if !k.encrypts() {
		return ""
	}
	words := []string{strconv.Itoa(k.changes), k.current.ID()}
	for _, key := range k.old {
		if key == nil {
			words = append(words, plainID)
		} else {
			words = append(words, key.ID())
		}
	}
	return strings.Join(words, " ")
}

// parseKeyState returns ErrMissingKey if the ring lacks one of the keys.
func parseKeyState(text string, ring seal.Ring) (keyState, error) {
	if text == "" {
		return keyState{}, nil
	}
	words := strings.Fields(text)
	changes, err := strconv.Atoi(words[0])
	if err != nil || len(words) < 2 {
		return keyState{}, fmt.Errorf("the list of encryption keys in the store is damaged: %q", text)
	}
	var keys []*seal.Key
	for _, id := range words[1:] {
		key := ring.Named(id)
		if key == nil && id != plainID {
			return keyState{}, missingKey(id, ring)
		}
		keys = append(keys, key)
	}
	return keyState{changes: changes, current: keys[0], old: keys[1:]}, nil
}

func missingKey(id string, ring seal.Ring) error {
	has := "is not set"
	if len(ring) > 0 {
		has = fmt.Sprint("has only ", []*seal.Key(ring))
	}
	return fmt.Errorf("%w: the store needs the key with id %s, and encryption.keys %s. Add that key; no letter was changed", ErrMissingKey, id, has)
}

// keyring is the keys of this replica. A reload can change them.
type keyring struct {
	// changing orders changes of the keys, and the writes that announce them.
	changing sync.Mutex
	loaded   atomic.Pointer[loadedKeys]
	// missing is set while the store needs a key that this replica lacks.
	missing atomic.Pointer[error]
}

type loadedKeys struct {
	configured seal.Ring
	// all adds the keys that a reload has removed, because a read under way may still need one.
	all seal.Ring
}

// ring returns the keys that can open values.
func (k *keyring) ring() seal.Ring {
	if k == nil || k.loaded.Load() == nil {
		return nil
	}
	return k.loaded.Load().all
}

func (k *keyring) configured() seal.Ring {
	if k.loaded.Load() == nil {
		return nil
	}
	return k.loaded.Load().configured
}

// configure keeps one *seal.Key for each id, so that keys compare with ==.
func (k *keyring) configure(keys seal.Ring) {
	next := &loadedKeys{all: slices.Clone(k.ring())}
	for _, key := range keys {
		if next.all.Named(key.ID()) == nil {
			next.all = append(next.all, key)
		}
		next.configured = append(next.configured, next.all.Named(key.ID()))
	}
	k.loaded.Store(next)
}

// firstKey returns the key that a configuration wants for new data, or nil.
func firstKey(keys seal.Ring) *seal.Key {
	if len(keys) == 0 {
		return nil
	}
	return keys[0]
}
