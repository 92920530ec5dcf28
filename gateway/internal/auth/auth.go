// Package auth decides who a caller is and which RPCs it may use on which
// routes. It knows nothing of how credentials travel.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

// Authenticator applies the `auth` settings. It is safe for concurrent use.
type Authenticator struct {
	ownerOf func(route string) string
	current atomic.Pointer[directory]
	// sessions is nil until UseSessions.
	sessions func(ctx context.Context, secret string) (*Caller, error)

	reloading sync.Mutex
	required  bool
}

// directory is one version of the settings. It never changes.
type directory struct {
	enabled      bool
	tokens       []token
	oidc         *oidcCallers
	certificates []certificate
}

type token struct {
	digest [sha256.Size]byte
	caller *Caller
}

type certificate struct {
	subject string
	grant   grant
}

// New checks the settings without using the network. owner returns a route's
// current owner, or "" if it has none.
func New(settings config.Auth, owner func(route string) string) (*Authenticator, error) {
	a := &Authenticator{ownerOf: owner}
	a.current.Store(&directory{})
	if err := a.Reload(settings); err != nil {
		return nil, err
	}
	return a, nil
}

// Reload applies new settings from the next call on. After an error the old
// ones stay.
func (a *Authenticator) Reload(settings config.Auth) error {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	if a.required && !settings.Enabled() {
		return errors.New("auth: cannot be removed while the gateway listens beyond loopback")
	}
	next := &directory{enabled: settings.Enabled()}
	for _, entry := range settings.Tokens {
		granted, err := newGrant(entry.Grant)
		if err != nil {
			return fmt.Errorf("auth.tokens: %q: %w", entry.Name, err)
		}
		next.tokens = append(next.tokens, token{sha256.Sum256([]byte(entry.Token)), &Caller{name: entry.Name, grants: []grant{granted}}})
	}
	for _, entry := range settings.Certificates {
		granted, err := newGrant(entry.Grant)
		if err != nil {
			return fmt.Errorf("auth.certificates: %q: %w", entry.Subject, err)
		}
		if entry.Subject == "" {
			return errors.New("auth.certificates: a subject is empty")
		}
		next.certificates = append(next.certificates, certificate{entry.Subject, granted})
	}
	if settings.OIDC != nil {
		var err error
		next.oidc, err = newOIDCCallers(*settings.OIDC, a.current.Load().oidc)
		if err != nil {
			return fmt.Errorf("auth.oidc: %w", err)
		}
	}
	a.current.Store(next)
	return nil
}

// Enabled says whether callers must identify themselves.
func (a *Authenticator) Enabled() bool {
	return a.current.Load().enabled
}

// Require reports whether auth is enabled and, if so, makes Reload refuse to
// turn it off.
func (a *Authenticator) Require() bool {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	a.required = a.Enabled()
	return a.required
}

// Authenticate identifies a caller from the values of its Authorization header
// and its TLS connection, which is nil in the clear. A token, good or bad, wins
// over a certificate.
func (a *Authenticator) Authenticate(ctx context.Context, authorization []string, connection *tls.ConnectionState) (*Caller, error) {
	known := a.current.Load()
	switch {
	case !known.enabled:
		return anonymous, nil
	case len(authorization) > 1:
		return nil, unauthenticated("more than one Authorization header")
	case len(authorization) == 1:
		return a.bearerCaller(ctx, authorization[0])
	case connection != nil && len(connection.VerifiedChains) > 0:
		return known.certificateCaller(connection.VerifiedChains[0][0])
	}
	return nil, unauthenticated(`no credentials: send the header "Authorization: Bearer TOKEN"`)
}

func (a *Authenticator) bearerCaller(ctx context.Context, header string) (*Caller, error) {
	scheme, secret, _ := strings.Cut(header, " ")
	secret = strings.TrimSpace(secret)
	if !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return nil, unauthenticated(`the Authorization header must be "Bearer TOKEN"`)
	}
	if a.sessions != nil && strings.HasPrefix(secret, SessionPrefix) {
		return a.sessions(ctx, secret)
	}
	return a.TokenCaller(ctx, secret)
}

// SessionPrefix starts the secret of every session.
const SessionPrefix = "dlq_session_"

// UseSessions says how to find who holds a session's secret. Call it before serving.
func (a *Authenticator) UseSessions(find func(ctx context.Context, secret string) (*Caller, error)) {
	a.sessions = find
}

// TokenCaller identifies a caller by a static token or by the issuer's JWT, but not by a session.
func (a *Authenticator) TokenCaller(ctx context.Context, secret string) (*Caller, error) {
	d := a.current.Load()
	if caller := d.staticCaller(secret); caller != nil {
		return caller, nil
	}
	if isJWT := strings.Count(secret, ".") == 2; isJWT && d.oidc != nil {
		return d.oidc.caller(ctx, secret)
	}
	return nil, unauthenticated("the token is not known")
}

// staticCaller compares digests, and all of them, so that its timing reveals
// neither the length of a token nor any part of it.
func (d *directory) staticCaller(secret string) *Caller {
	digest := sha256.Sum256([]byte(secret))
	var found *Caller
	for i := range d.tokens {
		if subtle.ConstantTimeCompare(digest[:], d.tokens[i].digest[:]) == 1 {
			found = d.tokens[i].caller
		}
	}
	return found
}

// certificateCaller gathers the grants of every subject that matches, and names
// the caller after the first.
func (d *directory) certificateCaller(leaf *x509.Certificate) (*Caller, error) {
	subjects := slices.Concat([]string{leaf.Subject.CommonName}, leaf.DNSNames, leaf.EmailAddresses)
	for _, uri := range leaf.URIs {
		subjects = append(subjects, uri.String())
	}
	for _, ip := range leaf.IPAddresses {
		subjects = append(subjects, ip.String())
	}
	var caller *Caller
	for _, entry := range d.certificates {
		if !slices.Contains(subjects, entry.subject) {
			continue
		}
		if caller == nil {
			caller = &Caller{name: entry.subject}
		}
		caller.grants = append(caller.grants, entry.grant)
	}
	if caller == nil {
		return nil, unauthenticated("no token was sent, and the client certificate %q is not in auth.certificates", leaf.Subject.CommonName)
	}
	return caller, nil
}

func unauthenticated(format string, args ...any) error {
	return problem.New(problem.Unauthenticated, format, args...)
}
