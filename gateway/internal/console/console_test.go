package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
