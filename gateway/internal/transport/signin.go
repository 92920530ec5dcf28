package transport

import (
	"encoding/json"
	"net/http"
)

// SignIn serves the paths under /auth/, which are not part of the API. Package signin describes the methods.
type SignIn interface {
	Page(path string) http.HandlerFunc
	Call(method, path string) func(http.ResponseWriter, *http.Request) (any, error)
	Secret(*http.Request) string
}

// serveSignIn returns false if the request is not one for SignIn.
func (s *Server) serveSignIn(w http.ResponseWriter, r *http.Request) bool {
	if s.options.SignIn == nil {
		return false
	}
	if page := s.options.SignIn.Page(r.URL.Path); page != nil && r.Method == http.MethodGet {
		page(w, r)
		return true
	}
	call := s.options.SignIn.Call(r.Method, r.URL.Path)
	if call == nil {
		return false
	}
	if err := checkSite(r); err != nil {
		writeError(w, err)
		return true
	}
	answer, err := call(w, r)
	if err != nil {
		writeError(w, s.options.MapError(err))
		return true
	}
	w.Header().Set("Content-Type", jsonType)
	_ = json.NewEncoder(w).Encode(answer) // It fails only if the client has gone.
	return true
}

// authorization returns a request's Authorization headers. A session's cookie stands in for one.
func (s *Server) authorization(r *http.Request) []string {
	headers := r.Header.Values("Authorization")
	if len(headers) > 0 || s.options.SignIn == nil {
		return headers
	}
	if secret := s.options.SignIn.Secret(r); secret != "" {
		return []string{"Bearer " + secret}
	}
	return nil
}
