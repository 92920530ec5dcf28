package signin

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
)

// cookieName has the store's id in it, because a browser sends a host's cookies to all of its ports.
func (s *Sessions) cookieName(purpose string) string {
	id := s.store.ID()
	return "dlq_" + id[:min(len(id), 8)] + "_" + purpose
}

// setCookie deletes the cookie if lifetime is zero.
func (s *Sessions) setCookie(w http.ResponseWriter, r *http.Request, purpose, value string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name: s.cookieName(purpose), Value: value, Path: "/", MaxAge: int((lifetime + time.Second - 1) / time.Second),
		HttpOnly: true, Secure: s.overHTTPS(r), SameSite: http.SameSiteStrictMode,
	}
	if lifetime == 0 {
		cookie.MaxAge = -1
	}
	// An attempt must come back with the browser from the provider's site.
	if strings.HasPrefix(purpose, attemptCookie) {
		cookie.SameSite = http.SameSiteLaxMode
	}
	http.SetCookie(w, cookie)
}

func (s *Sessions) setJSONCookie(w http.ResponseWriter, r *http.Request, purpose string, value any, lifetime time.Duration) {
	data, _ := json.Marshal(value) // The values are plain structs and text.
	s.setCookie(w, r, purpose, base64.RawURLEncoding.EncodeToString(data), lifetime)
}

// takeJSONCookie reads and deletes a cookie, and says whether there was one.
func (s *Sessions) takeJSONCookie(w http.ResponseWriter, r *http.Request, purpose string, into any) bool {
	cookie, err := r.Cookie(s.cookieName(purpose))
	if err != nil {
		return false
	}
	s.setCookie(w, r, purpose, "", 0)
	data, err := base64.RawURLEncoding.DecodeString(cookie.Value)
	return err == nil && json.Unmarshal(data, into) == nil
}

// Secret returns the session's secret from a browser's cookie, or "".
func (s *Sessions) Secret(r *http.Request) string {
	cookie, err := r.Cookie(s.cookieName(sessionCookie))
	if err != nil || !strings.HasPrefix(cookie.Value, auth.SessionPrefix) {
		return ""
	}
	return cookie.Value
}

// overHTTPS says how the browser reached the gateway, which may be through a proxy. Origin comes
// first, so that a port that is forwarded in an emergency works without TLS.
func (s *Sessions) overHTTPS(r *http.Request) bool {
	if scheme, _, found := strings.Cut(r.Header.Get("Origin"), "://"); found {
		return scheme == "https"
	}
	return strings.HasPrefix(s.baseURL(r), "https:")
}

// baseURL is where browsers find the gateway. Without public_url it trusts the request. That is
// safe, because the provider sends people back only to addresses that are registered with it.
func (s *Sessions) baseURL(r *http.Request) string {
	switch public := s.settings.Load().PublicURL; {
	case public != "":
		return public
	case r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
