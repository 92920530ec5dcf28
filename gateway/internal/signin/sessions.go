// Package signin keeps people signed in to the console and to the dlq command.
//
// A client holds only a random secret. The store has the session, so that any replica can serve it,
// and has it encrypted with that secret, so that a copy of the store gives no access.
package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/auth"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	// renewTimeout bounds all the calls of one renewal. renewClaim leaves time to save the result.
	renewTimeout = 20 * time.Second
	renewClaim   = 30 * time.Second
	renewPoll    = 100 * time.Millisecond
)

var errEnded = problem.New(problem.Unauthenticated, "the session has ended; sign in again")

// Settings are those that a reload can change.
type Settings struct {
	// PublicURL has no slash at its end. It can be empty.
	PublicURL string
	// Lifetime is the longest that a session lasts.
	Lifetime time.Duration
}

// Sessions is safe for concurrent use.
type Sessions struct {
	store    *store.Store
	routes   *catalog.Current
	auth     *auth.Authenticator
	log      *slog.Logger
	settings atomic.Pointer[Settings]
}

// New makes the authenticator accept sessions. Call Apply before serving.
func New(db *store.Store, routes *catalog.Current, authenticator *auth.Authenticator, log *slog.Logger) *Sessions {
	s := &Sessions{store: db, routes: routes, auth: authenticator, log: log}
	authenticator.UseSessions(s.caller)
	return s
}

// Apply puts settings in force.
func (s *Sessions) Apply(settings Settings) { s.settings.Store(&settings) }

// session is one of two things. Both are checked against the present settings on each call.
type session struct {
	// Name is the caller's at sign-in.
	Name string
	// Token is a bearer token that a person typed.
	Token string `json:",omitempty"`
	// Login is a sign-in through the identity provider.
	Login *auth.Login `json:",omitempty"`
}

// write works on a full disk too, where a person must be able to sign in and purge.
func (s *Sessions) write(ctx context.Context, change func(*store.Tx)) error {
	return s.store.WriteEvenIfFull(ctx, s.routes.Load().Housekeeping, func(tx *store.Tx) error {
		change(tx)
		return nil
	})
}

func (s *Sessions) save(ctx context.Context, k key, data *session, lifetime time.Duration, audit *store.Action) error {
	sealed, err := k.seal(data)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *store.Tx) {
		tx.CreateSignIn(data.Name, store.SignIn{ID: k.id, ExpireTime: tx.Now.Add(lifetime), Data: sealed})
		if audit != nil {
			tx.Audit(*audit)
		}
	})
}

// start stores a new session, and returns its secret. client is for the audit log.
func (s *Sessions) start(ctx context.Context, data *session, client string) (secret string, err error) {
	secret = auth.SessionPrefix + rand.Text()
	audit := &store.Action{Actor: data.Name, Name: "sign_in", Detail: client + ", with a token"}
	if data.Login != nil {
		audit.Detail = client + ", through the identity provider"
	}
	return secret, s.save(ctx, sessionKey(secret), data, s.settings.Load().Lifetime, audit)
}

func (s *Sessions) load(ctx context.Context, k key) (*store.SignIn, *session, error) {
	row, err := s.store.SignIn(ctx, k.id)
	if err != nil {
		return nil, nil, err
	}
	data := &session{}
	if row == nil || k.open(row.Data, data) != nil {
		return nil, nil, errEnded
	}
	return row, data, nil
}

// take deletes a session and returns it. Of two callers, only one gets it. action, if set, is audited.
func (s *Sessions) take(ctx context.Context, k key, action string) (*session, error) {
	_, data, err := s.load(ctx, k)
	if err != nil {
		return nil, err
	}
	var taken bool
	err = s.write(ctx, func(tx *store.Tx) {
		taken = tx.DeleteSignIn(k.id)
		if taken && action != "" {
			tx.Audit(store.Action{Actor: data.Name, Name: action})
		}
	})
	if err == nil && !taken {
		err = errEnded
	}
	return data, err
}

// caller returns who holds a session's secret. Its errors are ready to be a call's answer.
func (s *Sessions) caller(ctx context.Context, secret string) (*auth.Caller, error) {
	data, err := s.current(ctx, sessionKey(secret))
	switch {
	case err != nil:
		return nil, problem.Status(err, s.log).Err()
	case data.Login == nil:
		return s.auth.TokenCaller(ctx, data.Token)
	}
	return s.auth.LoginCaller(data.Login)
}

// current returns a session, renewed if that is due. A provider can take the second use of a
// refresh token for a theft. So one call renews, and the others, on any replica, wait for it.
func (s *Sessions) current(ctx context.Context, k key) (*session, error) {
	for deadline := time.Now().Add(renewClaim); ; {
		row, data, err := s.load(ctx, k)
		if err != nil || data.Login == nil || time.Now().Before(data.Login.Expiry) {
			return data, err
		}
		var claimed bool
		if err := s.write(ctx, func(tx *store.Tx) { claimed = tx.ClaimRenewal(row, renewClaim) }); err != nil {
			return nil, err
		}
		if claimed {
			// A caller that stops waiting must not lose the new refresh token.
			return data, s.renew(context.WithoutCancel(ctx), k, row, data)
		}
		if !timing.Sleep(ctx, renewPoll) || time.Now().After(deadline) {
			return nil, problem.New(problem.Unavailable, "the identity provider has not renewed the session yet; try again")
		}
	}
}

func (s *Sessions) renew(ctx context.Context, k key, row *store.SignIn, data *session) error {
	asking, cancel := context.WithTimeout(ctx, renewTimeout)
	defer cancel()
	client, failure := s.auth.Client(asking)
	if failure == nil {
		failure = client.Renew(asking, data.Login)
	}
	sealed, err := k.seal(data)
	if err != nil {
		return err
	}
	err = s.write(ctx, func(tx *store.Tx) {
		if isUnauthenticated(failure) {
			tx.DeleteSignIn(k.id)
		} else {
			tx.SaveRenewal(row, sealed)
		}
	})
	return errors.Join(failure, err)
}

func isUnauthenticated(err error) bool {
	typed, ok := errors.AsType[*problem.Error](err)
	return ok && typed.Kind == problem.Unauthenticated
}
