package auth

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

// Login is what the identity provider gave for one sign-in. Only the gateway may see it.
type Login struct {
	Issuer                             string
	AccessToken, RefreshToken, IDToken string
	// IDClaims are those of the latest ID token. Claims adds those of UserInfo and of the access token.
	IDClaims, Claims map[string]any
	// Expiry is when the claims stop being true, unless they are renewed.
	Expiry time.Time
}

// Attempt has the secrets of a sign-in that is under way.
type Attempt struct {
	State, Nonce, Verifier string
	RedirectURL            string
	// Consent asks the provider to show its consent page.
	Consent bool
}

// ErrNeedsConsent says to try again with Attempt.Consent. OpenID Connect lets a provider withhold
// a refresh token without it. It is not sent at first, because other providers then ask each time.
var ErrNeedsConsent = errors.New("the provider gives a refresh token only with consent")

// Client is the gateway as a client of the identity provider.
type Client struct {
	callers  *oidcCallers
	provider *oidc.Provider
	config   oauth2.Config
	metadata providerMetadata
}

type providerMetadata struct {
	Scopes      []string `json:"scopes_supported"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	Revocation  string   `json:"revocation_endpoint"`
	EndSession  string   `json:"end_session_endpoint"`
}

// OffersLogin says whether people can sign in through an identity provider. It does not use the network.
func (a *Authenticator) OffersLogin() bool {
	callers := a.current.Load().oidc
	return callers != nil && callers.clientID != ""
}

// Client returns the client for the present settings. The provider must have answered at least once.
func (a *Authenticator) Client(ctx context.Context) (*Client, error) {
	callers := a.current.Load().oidc
	if callers == nil || callers.clientID == "" {
		return nil, unauthenticated("this gateway has no auth.oidc.client_id, so it takes only tokens")
	}
	provider, err := callers.issuer.discover(ctx)
	if err != nil {
		return nil, providerUnavailable(err)
	}
	c := &Client{callers: callers, provider: provider}
	if err := provider.Claims(&c.metadata); err != nil {
		return nil, providerUnavailable(err)
	}
	c.config = oauth2.Config{ClientID: callers.clientID, ClientSecret: callers.clientSecret, Endpoint: provider.Endpoint(), Scopes: c.scopes()}
	c.config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	if methods := c.metadata.AuthMethods; callers.clientSecret != "" && (len(methods) == 0 || slices.Contains(methods, "client_secret_basic")) {
		c.config.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	return c, nil
}

// scopes returns the configured scopes, or else the usual ones that the provider knows.
func (c *Client) scopes() []string {
	scopes := slices.Clone(c.callers.scopes)
	if len(scopes) == 0 {
		scopes = slices.DeleteFunc([]string{"profile", "email", oidc.ScopeOfflineAccess}, func(scope string) bool {
			return len(c.metadata.Scopes) > 0 && !slices.Contains(c.metadata.Scopes, scope)
		})
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = append([]string{oidc.ScopeOpenID}, scopes...)
	}
	return scopes
}

// AuthURL is the provider's page that starts an attempt.
func (c *Client) AuthURL(attempt Attempt) string {
	options := []oauth2.AuthCodeOption{
		oauth2.SetAuthURLParam("redirect_uri", attempt.RedirectURL), oauth2.S256ChallengeOption(attempt.Verifier), oidc.Nonce(attempt.Nonce),
	}
	if attempt.Consent {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	return c.config.AuthCodeURL(attempt.State, options...)
}

// Exchange finishes an attempt with the code that the provider sent back.
func (c *Client) Exchange(ctx context.Context, attempt Attempt, code string) (*Login, error) {
	tokens, err := c.config.Exchange(oidc.ClientContext(ctx, providerClient), code,
		oauth2.SetAuthURLParam("redirect_uri", attempt.RedirectURL), oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return nil, tokenError(err)
	}
	granted, _ := tokens.Extra("scope").(string)
	withheld := slices.Contains(c.config.Scopes, oidc.ScopeOfflineAccess) && !slices.Contains(strings.Fields(granted), oidc.ScopeOfflineAccess)
	if tokens.RefreshToken == "" && withheld && !attempt.Consent {
		return nil, ErrNeedsConsent
	}
	login := &Login{Issuer: c.callers.issuer.url, AccessToken: tokens.AccessToken, RefreshToken: tokens.RefreshToken}
	if err := c.readClaims(ctx, login, tokens); err != nil {
		return nil, err
	}
	if login.IDClaims["nonce"] != attempt.Nonce {
		return nil, unauthenticated("the identity provider's answer is for another sign-in")
	}
	return login, nil
}

// Renew gets new tokens and claims. Keep login even after an error: the provider may have replaced
// its refresh token. An Unauthenticated error means that the sign-in is over.
func (c *Client) Renew(ctx context.Context, login *Login) error {
	if login.RefreshToken == "" || login.Issuer != c.callers.issuer.url {
		return unauthenticated("the sign-in has expired")
	}
	tokens, err := c.config.TokenSource(oidc.ClientContext(ctx, providerClient), &oauth2.Token{RefreshToken: login.RefreshToken}).Token()
	if err != nil {
		return tokenError(err)
	}
	login.AccessToken, login.RefreshToken = tokens.AccessToken, tokens.RefreshToken
	return c.readClaims(ctx, login, tokens)
}

// LoginCaller returns the caller of a sign-in, with the grants of the present settings.
func (a *Authenticator) LoginCaller(login *Login) (*Caller, error) {
	callers := a.current.Load().oidc
	if callers == nil || callers.clientID == "" || callers.issuer.url != login.Issuer {
		return nil, unauthenticated("the gateway no longer uses the identity provider of this sign-in")
	}
	return callers.callerOf(login.Claims)
}

// tokenError tells a refusal from an outage. It leaves out the answer's body, which could have a token.
func tokenError(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return providerUnavailable(err)
	}
	code := refusal.Response.StatusCode
	if refusal.ErrorCode == "" || code >= http.StatusInternalServerError || code == http.StatusTooManyRequests {
		return providerUnavailable(errors.New(refusal.Response.Status))
	}
	return unauthenticated("the identity provider refused the sign-in: %.200q", strings.TrimSpace(refusal.ErrorCode+" "+refusal.ErrorDescription))
}

func providerUnavailable(err error) error {
	return problem.New(problem.Unavailable, "the identity provider cannot be reached, but a static token still works: %.300q", err.Error())
}
