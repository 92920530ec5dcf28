package signin

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/oauth2"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	callbackPath = "/auth/callback"
	// attemptLifetime is how long a person has at the provider's pages.
	attemptLifetime = 15 * time.Minute
	// handoverLifetime leaves time to paste an address into a terminal.
	handoverLifetime = 5 * time.Minute
	maxProblemBytes  = 1000
)

// attempt is a sign-in under way. It is kept in the browser, so a stranger cannot fill the
// store with attempts, and the provider can send the person back to any replica.
type attempt struct {
	auth.Attempt
	// Port is where the dlq command listens on the browser's own machine. It is zero for the console.
	Port int
	// Challenge is the command's PKCE challenge.
	Challenge string
}

var challengeForm = regexp.MustCompile(`^[\w-]{43}$`)

// serveLogin sends a browser to the provider.
func (s *Sessions) serveLogin(w http.ResponseWriter, r *http.Request) {
	var a attempt
	if query := r.URL.Query(); query.Has("port") {
		port, err := strconv.ParseUint(query.Get("port"), 10, 16)
		if err != nil || port == 0 || !challengeForm.MatchString(query.Get("challenge")) {
			s.fail(w, r, a, problem.Field("address", "is not whole; copy all of the one that dlq login shows"))
			return
		}
		a.Port, a.Challenge = int(port), query.Get("challenge")
	}
	s.begin(w, r, a)
}

func (s *Sessions) begin(w http.ResponseWriter, r *http.Request, a attempt) {
	client, err := s.auth.Client(r.Context())
	if err == nil {
		// The provider's own error page, or none, would leave the person with no way to an emergency token.
		err = client.Ping(r.Context())
	}
	if err != nil {
		s.fail(w, r, a, err)
		return
	}
	a.State, a.Nonce, a.Verifier, a.RedirectURL = rand.Text(), rand.Text(), oauth2.GenerateVerifier(), s.baseURL(r)+callbackPath
	s.setJSONCookie(w, r, attemptCookie+a.State, a, attemptLifetime)
	redirect(w, client.AuthURL(a.Attempt))
}

// serveCallback takes a browser back from the provider.
func (s *Sessions) serveCallback(w http.ResponseWriter, r *http.Request) {
	var a attempt
	state := r.URL.Query().Get("state")
	if !s.takeJSONCookie(w, r, attemptCookie+state, &a) || a.State != state {
		s.fail(w, r, attempt{}, problem.New(problem.Unauthenticated, "the sign-in took too long, or was started in another browser; try again"))
		return
	}
	data, err := s.finish(r, a)
	next := consolePage
	switch {
	case errors.Is(err, auth.ErrNeedsConsent):
		a.Consent = true
		s.begin(w, r, a)
		return
	case err == nil && a.Port == 0:
		err = s.startInBrowser(w, r, data)
	case err == nil:
		code := rand.Text()
		next = a.commandURL("code", code)
		err = s.save(r.Context(), handoverKey(code, a.Challenge), data, handoverLifetime, nil)
	}
	if err != nil {
		s.fail(w, r, a, err)
		return
	}
	redirect(w, next)
}

func (s *Sessions) finish(r *http.Request, a attempt) (*session, error) {
	query := r.URL.Query()
	if query.Has("error") {
		return nil, problem.New(problem.Unauthenticated, "the identity provider did not sign you in: %.200q", query.Get("error")+": "+query.Get("error_description"))
	}
	client, err := s.auth.Client(r.Context())
	if err != nil {
		return nil, err
	}
	login, err := client.Exchange(r.Context(), a.Attempt, query.Get("code"))
	if err != nil {
		return nil, err
	}
	caller, err := s.auth.LoginCaller(login)
	if err != nil {
		return nil, err
	}
	if !caller.HasRole() {
		return nil, problem.New(problem.PermissionDenied, "%.200q has no role here: no entry of auth.oidc.grants matches that account", caller.Name())
	}
	return &session{Name: caller.Name(), Login: login}, nil
}

// consolePage is relative, so that it is right behind a proxy that adds a prefix.
const consolePage = "../"

// fail tells whoever started an attempt why it failed.
func (s *Sessions) fail(w http.ResponseWriter, r *http.Request, a attempt, err error) {
	message := envelope.Text(problem.Status(err, s.log).Message(), maxProblemBytes)
	if a.Port != 0 {
		redirect(w, a.commandURL("error", message))
		return
	}
	s.setJSONCookie(w, r, problemCookie, message, time.Minute)
	redirect(w, consolePage)
}

// commandURL leads to the dlq command. The challenge tells it that the answer is to its own attempt.
func (a attempt) commandURL(name, value string) string {
	return fmt.Sprintf("http://127.0.0.1:%d/?%s", a.Port, url.Values{name: {value}, "state": {a.Challenge}}.Encode())
}

// redirect stands in for http.Redirect, which would make a relative address absolute.
func redirect(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.WriteHeader(http.StatusSeeOther)
}
