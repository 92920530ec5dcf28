package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func fetch(method, target, etag string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, target, nil)
	request.Header.Set("If-None-Match", etag)
	response := httptest.NewRecorder()
	Handler().ServeHTTP(response, request)
	return response
}

func TestEveryFileHasATypeAndThePolicyAndRevalidates(t *testing.T) {
	targets := []string{"/"}
	require.NoError(t, fs.WalkDir(files, "assets", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			targets = append(targets, "/"+name)
		}
		return err
	}))
	require.Contains(t, targets, "/assets/main.js")

	for _, target := range targets {
		response := fetch(http.MethodGet, target, "")
		assert.Equal(t, http.StatusOK, response.Code, target)
		assert.NotEmpty(t, response.Header().Get("Content-Type"), target)
		assert.Contains(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'", target)
		assert.NotContains(t, response.Header().Get("Content-Security-Policy"), "unsafe", target)
		assert.Equal(t, http.StatusNotModified, fetch(http.MethodGet, target, response.Header().Get("ETag")).Code, target)
	}
}

func TestOtherRequestsAreRefused(t *testing.T) {
	for _, test := range []struct {
		method, target string
		want           int
	}{
		{http.MethodGet, "/routes", http.StatusNotFound},
		{http.MethodGet, "/assets/", http.StatusNotFound},
		{http.MethodGet, "/assets/views", http.StatusNotFound},
		{http.MethodGet, "/assets/missing.js", http.StatusNotFound},
		{http.MethodPost, "/", http.StatusMethodNotAllowed},
	} {
		assert.Equal(t, test.want, fetch(test.method, test.target, "").Code, "%s %s", test.method, test.target)
	}
}

func TestThePolicyTabNamesEverySetting(t *testing.T) {
	source, err := files.ReadFile("assets/views/policy-settings.js")
	require.NoError(t, err)
	// The tab shows the schema itself, and confirmTimeout in place of confirms.
	shownOtherwise := map[string]bool{"hasSchema": true, "confirms": true}
	var check func(message protoreflect.MessageDescriptor)
	check = func(message protoreflect.MessageDescriptor) {
		for i := range message.Fields().Len() {
			field := message.Fields().Get(i)
			if !shownOtherwise[field.JSONName()] {
				assert.True(t, regexp.MustCompile(`\b`+field.JSONName()+`\b`).Match(source), "%s is not shown", field.FullName())
			}
			if inner := field.Message(); inner != nil && inner.ParentFile().Package() == "dlq.v1" {
				check(inner)
			}
		}
	}
	check((&dlqv1.RoutePolicy{}).ProtoReflect().Descriptor())
}
