// Package bucketbed is a loopback stand-in for an S3 bucket or an Azure container.
// It speaks enough of both protocols for the real SDKs, and can be made to fail.
package bucketbed

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// Fault is an error answer, or silence.
type Fault struct {
	Status int
	// S3Code and AzureCode name the error in each protocol.
	S3Code, AzureCode string
}

// The faults. The zero Fault is none.
var (
	Forbidden = Fault{http.StatusForbidden, "AccessDenied", "AuthorizationPermissionMismatch"}
	NoBucket  = Fault{http.StatusNotFound, "NoSuchBucket", "ContainerNotFound"}
	Archived  = Fault{http.StatusForbidden, "InvalidObjectState", "BlobArchived"}
	Hang      = Fault{Status: -1}

	noObject = Fault{http.StatusNotFound, "NoSuchKey", "BlobNotFound"}
)

// Env has made-up credentials for both SDKs.
var Env = []string{
	"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
	"AZURE_STORAGE_ACCOUNT=test", "AZURE_STORAGE_KEY=dGVzdA==",
}

// Bucket holds objects in memory.
type Bucket struct {
	server *httptest.Server

	mu      sync.Mutex
	objects map[string][]byte
	// faults has the fault of each key, and under "" that of the whole bucket.
	faults   map[string]Fault
	absent   Fault
	afterPut func()
}

// New serves an empty bucket until the test ends.
func New(t testing.TB) *Bucket {
	b := &Bucket{objects: map[string][]byte{}, faults: map[string]Fault{}, absent: noObject}
	b.server = httptest.NewServer(http.HandlerFunc(b.serve))
	t.Cleanup(b.Close)
	return b
}

// Close makes the bucket refuse connections.
func (b *Bucket) Close() {
	b.server.CloseClientConnections()
	b.server.Close()
}

// S3URL is a value for capture.bucket.
func (b *Bucket) S3URL() string {
	return "s3://bodies?region=us-east-1&use_path_style=true&endpoint=" + b.server.URL
}

// AzureURL is S3URL for Azure Blob Storage.
func (b *Bucket) AzureURL() string {
	return "azblob://bodies?protocol=http&localemu=true&domain=" + b.server.Listener.Addr().String()
}

func (b *Bucket) locked(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// DenyListing answers 403 for an absent object, as S3 does for a role without ListBucket.
func (b *Bucket) DenyListing() { b.locked(func() { b.absent = Forbidden }) }

// Fail gives every call this fault.
func (b *Bucket) Fail(fault Fault) { b.FailKey("", fault) }

// FailKey gives the calls for one object this fault.
func (b *Bucket) FailKey(key string, fault Fault) { b.locked(func() { b.faults[key] = fault }) }

// AfterPut calls a function when an object has been stored, before the writer is told.
func (b *Bucket) AfterPut(call func()) { b.locked(func() { b.afterPut = call }) }

// Set replaces an object, or with nil deletes it.
func (b *Bucket) Set(key string, data []byte) {
	b.locked(func() {
		b.objects[key] = data
		if data == nil {
			delete(b.objects, key)
		}
	})
}

// Keys lists the objects.
func (b *Bucket) Keys() (keys []string) {
	b.locked(func() { keys = slices.Sorted(maps.Keys(b.objects)) })
	return keys
}

// KeyOf returns the key of an object with this content, or "none".
func (b *Bucket) KeyOf(content string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, data := range b.objects {
		if string(data) == content {
			return key
		}
	}
	return "none"
}

func (b *Bucket) serve(w http.ResponseWriter, r *http.Request) {
	key, azure := path.Base(r.URL.Path), r.Header.Get("x-ms-version") != ""
	sent, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	b.mu.Lock()
	data, exists := b.objects[key]
	fault, afterPut := b.faults[""], b.afterPut
	if fault.Status == 0 {
		fault = b.faults[key]
	}
	// S3 deletes an absent object without complaint.
	needsObject := r.Method != http.MethodPut && (r.Method != http.MethodDelete || azure)
	if fault.Status == 0 && needsObject && !exists {
		fault = b.absent
	}
	b.mu.Unlock()

	done := map[string]int{http.MethodPut: http.StatusOK, http.MethodDelete: http.StatusNoContent}
	if azure {
		done = map[string]int{http.MethodPut: http.StatusCreated, http.MethodDelete: http.StatusAccepted}
	}
	switch {
	case fault == Hang:
		<-r.Context().Done()
	case fault.Status != 0:
		code := fault.S3Code
		if azure {
			code = fault.AzureCode
			w.Header().Set("x-ms-error-code", code)
		}
		w.WriteHeader(fault.Status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>as the test asked</Message></Error>", code)
	case r.Method == http.MethodPut:
		b.Set(key, sent)
		if afterPut != nil {
			afterPut()
		}
		w.WriteHeader(done[r.Method])
	case r.Method == http.MethodDelete:
		b.Set(key, nil)
		w.WriteHeader(done[r.Method])
	default:
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		w.Header().Set("Last-Modified", "Mon, 02 Mar 2026 09:00:00 GMT")
		_, _ = w.Write(data)
	}
}

// Objects returns the content of each object, by key.
func (b *Bucket) Objects() (objects map[string][]byte) {
	b.locked(func() { objects = maps.Clone(b.objects) })
	return objects
}
