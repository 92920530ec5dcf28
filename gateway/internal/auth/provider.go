package auth

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	maxProviderAnswer = 1 << 20
	// assumedLifetime is for tokens whose provider does not say how long they last.
	assumedLifetime = 5 * time.Minute
)

// providerClient follows no redirect, which would take a token somewhere unconfigured.
var providerClient = &http.Client{
	Timeout: issuerTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// readClaims gives a login the claims and the expiry of new tokens. Providers differ in where
// they put groups and roles, so it looks in the ID token, in UserInfo and in the access token.
func (c *Client) readClaims(ctx context.Context, login *Login, tokens *oauth2.Token) error {
	expiry := tokens.Expiry
	// A renewal need not bring an ID token.
	if raw, _ := tokens.Extra("id_token").(string); raw != "" {
		id, claims, err := verify(ctx, c.provider, c.config.ClientID, raw)
		if err != nil {
			return err
		}
		if login.IDClaims != nil && login.IDClaims["sub"] != id.Subject {
			return unauthenticated("the identity provider renewed the sign-in for another person")
		}
		login.IDToken, login.IDClaims = raw, claims
		if expiry.IsZero() || id.Expiry.Before(expiry) {
			expiry = id.Expiry
		}
	}
	if login.IDClaims == nil {
		return unauthenticated("the identity provider sent no ID token")
	}
	claims := maps.Clone(login.IDClaims)
	info, err := c.userInfo(ctx, tokens.AccessToken)
	if err != nil {
		return providerUnavailable(err)
	}
	if subject, _ := info["sub"].(string); subject == login.IDClaims["sub"] {
		maps.Copy(claims, info)
	}
	if c.isForGateway(ctx, tokens.AccessToken) {
		_, access, err := verify(ctx, c.provider, c.callers.audience, tokens.AccessToken)
		if err != nil {
			return err
		}
		maps.Copy(claims, access)
	}
	if expiry.IsZero() {
		expiry = time.Now().Add(assumedLifetime)
	}
	login.Claims, login.Expiry = claims, expiry
	return nil
}

// isForGateway says whether a token is a JWT with the gateway's audience. It does not check the signature.
func (c *Client) isForGateway(ctx context.Context, token string) bool {
	unsigned := &oidc.Config{ClientID: c.callers.audience, SkipExpiryCheck: true, InsecureSkipSignatureCheck: true}
	_, err := c.provider.Verifier(unsigned).Verify(ctx, token)
	return err == nil
}

// userInfo returns no claims if the provider refuses, as some do for a token that is meant for an API.
func (c *Client) userInfo(ctx context.Context, accessToken string) (claims map[string]any, err error) {
	if c.provider.UserInfoEndpoint() == "" {
		return nil, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.provider.UserInfoEndpoint(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+accessToken)
	request.Header.Set("Accept", "application/json")
	code, body, err := callProvider(request)
	if code == http.StatusOK && json.Valid(body) {
		err = json.Unmarshal(body, &claims)
	}
	return claims, err
}

// SignOut revokes a login's tokens. It returns the provider's page that ends the person's
// session there and then leads to returnURL, or "" if it has none.
func (c *Client) SignOut(ctx context.Context, login *Login, returnURL string) (string, error) {
	if login.Issuer != c.callers.issuer.url {
		return "", nil
	}
	if err := c.revoke(ctx, login); err != nil {
		return "", providerUnavailable(err)
	}
	if c.metadata.EndSession == "" {
		return "", nil
	}
	page, err := url.Parse(c.metadata.EndSession)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return "", providerUnavailable(errors.New("its end_session_endpoint is not a web address"))
	}
	query := page.Query()
	query.Set("client_id", c.config.ClientID)
	query.Set("post_logout_redirect_uri", returnURL)
	// The browser's history keeps this address, so it must have no token that the gateway accepts.
	if !c.isForGateway(ctx, login.IDToken) {
		query.Set("id_token_hint", login.IDToken)
	}
	page.RawQuery = query.Encode()
	return page.String(), nil
}

// revoke follows RFC 7009.
func (c *Client) revoke(ctx context.Context, login *Login) error {
	if c.metadata.Revocation == "" || login.RefreshToken == "" {
		return nil
	}
	form := url.Values{"token": {login.RefreshToken}, "token_type_hint": {"refresh_token"}}
	inHeader := c.config.Endpoint.AuthStyle == oauth2.AuthStyleInHeader
	if !inHeader {
		form.Set("client_id", c.config.ClientID)
	}
	if !inHeader && c.config.ClientSecret != "" {
		form.Set("client_secret", c.config.ClientSecret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.metadata.Revocation, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if inHeader {
		request.SetBasicAuth(url.QueryEscape(c.config.ClientID), url.QueryEscape(c.config.ClientSecret))
	}
	_, _, err = callProvider(request)
	return err
}

// callProvider fails only if the provider is away or overloaded.
func callProvider(request *http.Request) (code int, body []byte, err error) {
	response, err := providerClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return 0, nil, errors.New(response.Status)
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxProviderAnswer))
	return response.StatusCode, body, err
}

// Ping says whether the provider answers now.
func (c *Client) Ping(ctx context.Context) error {
	address := strings.TrimSuffix(c.callers.issuer.url, "/") + "/.well-known/openid-configuration"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err == nil {
		_, _, err = callProvider(request)
	}
	if err != nil {
		return providerUnavailable(err)
	}
	return nil
}
