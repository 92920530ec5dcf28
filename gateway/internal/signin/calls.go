package signin

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

const (
	sessionCookie = "session"
	// attemptCookie is followed by the attempt's state, so that two tabs can sign in at once.
	attemptCookie = "attempt_"
	// problemCookie carries the cause of a failed sign-in to the console's sign-in page.
	problemCookie = "problem"

	maxBodyBytes = 4096
	// signOutTimeout is short, because a person may be waiting to use an emergency token.
	signOutTimeout = 5 * time.Second
)

// Page returns the handler of a path that a browser is sent to, or nil. Other sites lead to these.
func (s *Sessions) Page(path string) http.HandlerFunc {
	switch path {
	case "/auth/login":
		return s.serveLogin
	case callbackPath:
		return s.serveCallback
	}
	return nil
}

// Call returns the handler of a call by the console or the dlq command, or nil. It returns
// the answer to send as JSON. Requests from other sites must not reach it.
func (s *Sessions) Call(method, path string) func(http.ResponseWriter, *http.Request) (any, error) {
	switch method + " " + path {
	case "GET /auth/status":
		return s.status
	case "POST /auth/session":
		return s.startWithToken
	case "POST /auth/handover":
		return s.handOver
	case "POST /auth/logout":
		return s.signOut
	}
	return nil
}

// status says how to sign in. It never waits for the provider.
func (s *Sessions) status(w http.ResponseWriter, r *http.Request) (any, error) {
	var status struct {
		// LoginURL can be relative to the console's page. It is empty with no provider.
		LoginURL string `json:"loginUrl"`
		// HasSession says that the browser has a session's cookie, valid or not.
		HasSession bool   `json:"hasSession"`
		Problem    string `json:"problem"`
	}
	if s.auth.OffersLogin() {
		status.LoginURL = strings.TrimPrefix(s.settings.Load().PublicURL+"/auth/login", "/")
	}
	status.HasSession = s.Secret(r) != ""
	s.takeJSONCookie(w, r, problemCookie, &status.Problem)
	return status, nil
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// startWithToken gives a browser a session for the request's bearer token.
func (s *Sessions) startWithToken(w http.ResponseWriter, r *http.Request) (any, error) {
	token := bearerToken(r)
	caller, err := s.auth.TokenCaller(r.Context(), token)
	if err != nil {
		return nil, err
	}
	return struct{}{}, s.startInBrowser(w, r, &session{Name: caller.Name(), Token: token})
}

func (s *Sessions) startInBrowser(w http.ResponseWriter, r *http.Request, data *session) error {
	// The browser is about to lose the secret of any earlier session, and could never end it.
	if earlier := s.Secret(r); earlier != "" {
		if _, err := s.take(r.Context(), sessionKey(earlier), ""); err != nil && !isUnauthenticated(err) {
			return err
		}
	}
	secret, err := s.start(r.Context(), data, "console")
	if err == nil {
		s.setCookie(w, r, sessionCookie, secret, s.settings.Load().Lifetime)
	}
	return err
}

// handOver gives the dlq command the session that its browser has signed in for.
func (s *Sessions) handOver(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct{ Code, Verifier string }
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes)).Decode(&request) != nil {
		return nil, problem.Field("body", "must be a small JSON object with code and verifier")
	}
	data, err := s.take(r.Context(), handoverKey(request.Code, oauth2.S256ChallengeFromVerifier(request.Verifier)), "")
	if isUnauthenticated(err) {
		return nil, problem.New(problem.Unauthenticated, "the code is wrong, used or too old; sign in again")
	} else if err != nil {
		return nil, err
	}
	secret, err := s.start(r.Context(), data, "dlq login")
	return map[string]string{"token": secret, "name": data.Name}, err
}

// signOut ends a session on every replica, whether or not the provider answers.
func (s *Sessions) signOut(w http.ResponseWriter, r *http.Request) (any, error) {
	var result struct {
		// ProviderURL is the page that also ends the person's session at the provider.
		ProviderURL string `json:"providerUrl"`
		Problem     string `json:"problem"`
	}
	secret := bearerToken(r)
	if secret == "" {
		secret = s.Secret(r)
	}
	data, err := s.take(r.Context(), sessionKey(secret), "sign_out")
	if err != nil && !isUnauthenticated(err) {
		return nil, err
	}
	s.setCookie(w, r, sessionCookie, "", 0)
	if err != nil || data.Login == nil || !s.auth.OffersLogin() {
		return result, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), signOutTimeout)
	defer cancel()
	client, err := s.auth.Client(ctx)
	if err == nil {
		result.ProviderURL, err = client.SignOut(ctx, data.Login, s.baseURL(r)+"/")
	}
	if err != nil {
		result.Problem = "You are signed out of the gateway, but not of your identity provider, which cannot be reached."
	}
	return result, nil
}
