package schemas

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
)

// fakeRegistry serves Confluent's API to a set whose clock the test moves.
type fakeRegistry struct {
	server   *httptest.Server
	set      *Set
	answers  sync.Map
	requests atomic.Int64
	elapsed  atomic.Int64
	// trouble, if set, handles every request.
	trouble atomic.Pointer[http.HandlerFunc]
}

func newFakeRegistry(t testing.TB) *fakeRegistry {
	f := &fakeRegistry{}
	f.server = httptest.NewServer(f)
	t.Cleanup(f.server.Close)
	f.set = mustCompile(t, &config.Schema{Registry: &config.Registry{URL: f.server.URL + "/", Username: "user", Password: "secret"}})
	f.set.only.(*registry).now = func() time.Time { return time.Unix(0, f.elapsed.Load()) }
	return f
}

func (f *fakeRegistry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.requests.Add(1)
	user, password, _ := r.BasicAuth()
	answer, found := f.answers.Load(r.URL.EscapedPath())
	switch trouble := f.trouble.Load(); {
	case trouble != nil:
		(*trouble)(w, r)
	case user != "user" || password != "secret":
		w.WriteHeader(http.StatusUnauthorized)
	case found:
		_ = json.NewEncoder(w).Encode(answer)
	default:
		http.Error(w, `{"error_code": 40403, "message": "Schema not found"}`, http.StatusNotFound)
	}
}

type object = map[string]any

func frameOf(id int) string { return string(binary.BigEndian.AppendUint32([]byte{0}, uint32(id))) }

// add registers a format's schema, and returns what its payloads start with.
func (f *fakeRegistry) add(id int, of format, references ...object) string {
	f.answers.Store(fmt.Sprintf("/schemas/ids/%d", id), object{"schema": of.schema, "schemaType": of.registryType, "references": references})
	if of.registryType == "PROTOBUF" {
		return frameOf(id) + "\x00"
	}
	return frameOf(id)
}

func TestRegistryFormats(t *testing.T) {
	registry := newFakeRegistry(t)
	for i, f := range formats {
		checkFormat(t, registry.set, f, registry.add(i+1, f))
		assert.Equal(t, "UNKNOWN_SCHEMA", outcome(openBody(t, registry.set, frameOf(99)+f.valid)))
		assert.Equal(t, "MALFORMED_PAYLOAD", outcome(openBody(t, registry.set, f.valid)))
	}
	assert.Equal(t, "MALFORMED_PAYLOAD", outcome(openBody(t, registry.set, "\x00\x00\x00")))
	assert.EqualValues(t, len(formats)+1, registry.requests.Load(), "each id is asked for once")

	late := registry.add(99, formats[0]) + formats[0].valid
	registry.elapsed.Add(int64(refusalLifetime))
	assert.Equal(t, "valid", outcome(openBody(t, registry.set, late)))
}

func TestRegistryMessageIndexes(t *testing.T) {
	registry := newFakeRegistry(t)
	registry.add(1, format{registryType: "PROTOBUF", schema: `syntax = "proto3";
		message A { int32 a = 1; } message B { int32 b = 1; message C { int32 c = 1; } }`})
	for indexes, want := range map[string]string{"\x00": `{"a":7}`, "\x02\x00": `{"a":7}`, "\x02\x02": `{"b":7}`, "\x04\x02\x00": `{"c":7}`} {
		assert.Equal(t, want, shown(t, openBody(t, registry.set, frameOf(1)+indexes+"\x08\x07")))
	}
	for indexes, want := range map[string]string{
		"\x02\x04": "UNKNOWN_SCHEMA", "": "MALFORMED_PAYLOAD", "\x01": "MALFORMED_PAYLOAD", "\x02\x01": "MALFORMED_PAYLOAD", "\x04\x02": "MALFORMED_PAYLOAD",
	} {
		assert.Equal(t, want, outcome(openBody(t, registry.set, frameOf(1)+indexes)), "%q", indexes)
	}
}

func TestRegistryReferences(t *testing.T) {
	for _, tc := range []struct {
		root           format
		name, referred string
	}{
		{
			format{registryType: "JSON", schema: `{"properties": {"item": {"$ref": "item.json"}}}`, valid: `{"item":{"n":1}}`},
			"item.json", `{"required": ["n"]}`,
		},
		{
			format{registryType: "PROTOBUF", schema: `syntax = "proto3"; import "a/item.proto"; message O { Item item = 1; }`, valid: "\x0a\x02\x08\x01"},
			"a/item.proto", `syntax = "proto3"; message Item { int32 n = 1; }`,
		},
		{
			format{schema: `{"type": "record", "name": "O", "fields": [{"name": "item", "type": "a.Item"}]}`, valid: "\x02"},
			"a.Item", `{"type": "record", "name": "a.Item", "fields": [{"name": "n", "type": "int"}]}`,
		},
	} {
		registry := newFakeRegistry(t)
		body := registry.add(1, tc.root, object{"name": tc.name, "subject": "a/item", "version": 3}) + tc.root.valid
		assert.Equal(t, "unavailable", outcome(openBody(t, registry.set, body)), "a lost reference is not the message's fault")
		assert.ErrorIs(t, openBody(t, registry.set, body).Validate(), ErrUnusable, "nor is it an outage")

		registry.answers.Store("/subjects/a%2Fitem/versions/3", object{"schema": tc.referred})
		require.Eventually(t, registry.recovers(t, body), time.Minute, time.Millisecond)
		assert.Equal(t, `{"item":{"n":1}}`, shown(t, openBody(t, registry.set, body)))
	}
}

func (f *fakeRegistry) recovers(t *testing.T, body string) func() bool {
	return func() bool {
		f.elapsed.Add(int64(outagePause))
		return outcome(openBody(t, f.set, body)) == "valid"
	}
}

func TestAnOutageMakesNothingPermanent(t *testing.T) {
	for name, trouble := range map[string]http.HandlerFunc{
		"server error": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"forbidden":    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"bare 404":     http.NotFound,
		"login page":   func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"redirect":     func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"cut off":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			registry, f := newFakeRegistry(t), formats[2]
			cached, fresh := registry.add(1, f)+f.valid, registry.add(2, f)+f.valid
			require.Equal(t, "valid", outcome(openBody(t, registry.set, cached)))

			registry.trouble.Store(&trouble)
			assert.ErrorIs(t, openBody(t, registry.set, fresh).Validate(), ErrUnavailable)
			assert.NotErrorIs(t, openBody(t, registry.set, fresh).Validate(), ErrUnusable)
			asked := registry.requests.Load()
			for id := 2; id < 100; id++ {
				assert.Equal(t, "unavailable", outcome(openBody(t, registry.set, frameOf(id)+f.invalid)))
			}
			assert.Equal(t, asked, registry.requests.Load(), "a registry that is down is left alone")
			assert.Equal(t, "valid", outcome(openBody(t, registry.set, cached)))

			registry.trouble.Store(nil)
			require.Eventually(t, registry.recovers(t, fresh), time.Minute, time.Millisecond)
		})
	}
}

func TestMessagesDoNotWaitForAProbe(t *testing.T) {
	registry := newFakeRegistry(t)
	body := registry.add(1, formats[2]) + formats[2].valid
	registry.trouble.Store(new(http.HandlerFunc(http.NotFound)))
	first := openBody(t, registry.set, body).Validate()

	release := make(chan struct{})
	defer close(release)
	registry.trouble.Store(new(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release })))
	registry.elapsed.Add(int64(outagePause))
	assert.Equal(t, first, openBody(t, registry.set, body).Validate(), "a message that waited would have the probe's timeout")
}

func TestAnUnusableSchemaIsNotTheMessagesFault(t *testing.T) {
	registry := newFakeRegistry(t)
	for i, f := range []format{
		{schema: `{"type": "lung"}`}, {registryType: "XML", schema: "<a/>"},
		{registryType: "JSON", schema: `{"$ref": "` + registry.server.URL + `/a.json"}`},
	} {
		err := openBody(t, registry.set, registry.add(i, f)+"1").Validate()
		assert.ErrorIs(t, err, ErrUnavailable)
		assert.ErrorIs(t, err, ErrUnusable)
	}
	assert.EqualValues(t, 3, registry.requests.Load())
	assert.Equal(t, "valid", outcome(openBody(t, registry.set, registry.add(9, formats[0])+formats[0].valid)))
}

func TestJunkIDsDoNotPushOutSchemas(t *testing.T) {
	fake := newFakeRegistry(t)
	body := fake.add(1, formats[0]) + formats[0].valid
	require.Equal(t, "valid", outcome(openBody(t, fake.set, body)))
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range maxCachedSchemas / 3 {
				assert.Equal(t, "UNKNOWN_SCHEMA", outcome(openBody(t, fake.set, frameOf(2+worker+4*i))))
			}
		})
	}
	workers.Wait()
	fake.server.Close()
	assert.Len(t, fake.set.only.(*registry).cached, maxCachedSchemas)
	assert.Equal(t, "valid", outcome(openBody(t, fake.set, body)))
}
