package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

const issuerTimeout = 10 * time.Second

// oidcCallers turns the tokens of one issuer into callers.
type oidcCallers struct {
	issuer              *issuer
	audience, nameClaim string
	grants              []claimGrant
	// clientID is empty if people cannot sign in through the issuer.
	clientID, clientSecret string
	scopes                 []string
}

type claimGrant struct {
	claim, value string
	grant        grant
}

// newOIDCCallers keeps the keys of an unchanged issuer, so that a reload during
// its outage locks nobody out.
func newOIDCCallers(settings config.OIDC, previous *oidcCallers) (*oidcCallers, error) {
	if settings.Issuer == "" || settings.Audience == "" {
		return nil, errors.New("issuer and audience are both required")
	}
	callers := &oidcCallers{audience: settings.Audience, nameClaim: cmp.Or(settings.NameClaim, "sub")}
	callers.clientID, callers.clientSecret, callers.scopes = settings.ClientID, settings.ClientSecret, settings.Scopes
	if previous != nil && previous.issuer.url == settings.Issuer {
		callers.issuer = previous.issuer
	} else {
		callers.issuer = &issuer{url: settings.Issuer, pace: rate.NewLimiter(1, 5)}
	}
	for _, entry := range settings.Grants {
		granted, err := newGrant(entry.Grant)
		if err != nil {
			return nil, fmt.Errorf("grants: %w", err)
		}
		callers.grants = append(callers.grants, claimGrant{entry.Claim, entry.Value, granted})
	}
	return callers, nil
}

func (o *oidcCallers) caller(ctx context.Context, jwt string) (*Caller, error) {
	provider, err := o.issuer.discover(ctx)
	if err != nil {
		return nil, issuerUnavailable(err)
	}
	_, claims, err := verify(ctx, provider, o.audience, jwt)
	if err != nil {
		return nil, err
	}
	return o.callerOf(claims)
}

func verify(ctx context.Context, provider *oidc.Provider, audience, jwt string) (*oidc.IDToken, map[string]any, error) {
	verified, err := provider.Verifier(&oidc.Config{ClientID: audience}).Verify(ctx, jwt)
	if err != nil {
		// The library has no error type for a key set that it could not fetch.
		if strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys") {
			return nil, nil, issuerUnavailable(err)
		}
		return nil, nil, unauthenticated("the token is not valid: %.300q", err.Error())
	}
	var claims map[string]any
	if err := verified.Claims(&claims); err != nil {
		return nil, nil, unauthenticated("the token's claims are not a JSON object")
	}
	return verified, claims, nil
}

func (o *oidcCallers) callerOf(claims map[string]any) (*Caller, error) {
	name, _ := claim(claims, o.nameClaim).(string)
	subject, _ := claims["sub"].(string)
	caller := &Caller{name: cmp.Or(name, subject), subject: subject}
	if caller.name == "" {
		return nil, unauthenticated("the token has no %q claim to name its caller", o.nameClaim)
	}
	for _, entry := range o.grants {
		if matches(claims, entry) {
			caller.grants = append(caller.grants, entry.grant)
		}
	}
	return caller, nil
}

func issuerUnavailable(err error) error {
	return problem.New(problem.Unavailable, "cannot check the token with the OIDC issuer: %.300q", err.Error())
}

// claim finds a claim by its whole name, which can be a URL, or else by a dotted
// path such as realm_access.roles.
func claim(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if nested, ok := claims[outer].(map[string]any); ok {
		return claim(nested, rest)
	}
	return nil
}

// matches says whether a token has a grant's value. OAuth writes its scopes as one
// string with spaces between. Other claims are not split: a group's name can have spaces.
func matches(claims map[string]any, entry claimGrant) bool {
	value := claim(claims, entry.claim)
	scopes, isText := value.(string)
	if isText && (entry.claim == "scope" || entry.claim == "scp") && slices.Contains(strings.Split(scopes, " "), entry.value) {
		return true
	}
	return claimHas(value, entry.value)
}

func claimHas(value any, want string) bool {
	switch value := value.(type) {
	case string:
		return value == want
	case bool:
		return strconv.FormatBool(value) == want
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64) == want
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return claimHas(item, want) })
	}
	return false
}

// issuer is contacted when its first token arrives, and again until it answers.
type issuer struct {
	url       string
	pace      *rate.Limiter
	discovery singleflight.Group
	provider  atomic.Pointer[oidc.Provider]
}

func (i *issuer) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := i.provider.Load(); provider != nil {
		return provider, nil
	}
	shared := i.discovery.DoChan("", func() (any, error) {
		client := &http.Client{Transport: i, Timeout: issuerTimeout}
		provider, err := oidc.NewProvider(oidc.ClientContext(context.Background(), client), i.url)
		if err == nil {
			i.provider.Store(provider)
		}
		return nil, err
	})
	select {
	case result := <-shared:
		return i.provider.Load(), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// RoundTrip paces requests to the issuer. Every token with a bad signature
// makes the library fetch the keys again, and anyone can send those.
func (i *issuer) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := i.pace.Wait(request.Context()); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}
