package auth

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	listLetters = dlqv1.LetterService_ListLetters_FullMethodName
	getPayload  = dlqv1.LetterService_GetPayload_FullMethodName
)

func newAuthenticator(t *testing.T, settings config.Auth) *Authenticator {
	a, err := New(settings, func(route string) string { return map[string]string{"orders": "billing"}[route] })
	require.NoError(t, err)
	return a
}

func tokens(entries ...config.Token) config.Auth { return config.Auth{Tokens: entries} }

func viewerToken(name, secret string) config.Token {
	return config.Token{Name: name, Token: secret, Grant: config.Grant{Role: "viewer"}}
}

// serve takes a call as far as its handler, and returns the handler's context.
func serve(t *testing.T, a *Authenticator, secret, method string, request any) (context.Context, error) {
	caller, err := a.Authenticate(t.Context(), []string{"Bearer " + secret}, nil)
	if err != nil {
		return nil, err
	}
	return a.Authorize(t.Context(), caller, method, request)
}

func TestEveryRPCHasARule(t *testing.T) {
	var methods []string
	protoregistry.GlobalFiles.RangeFilesByPackage("dlq.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				methods = append(methods, fmt.Sprintf("/%s/%s", service.FullName(), service.Methods().Get(j).Name()))
			}
		}
		return true
	})
	assert.ElementsMatch(t, methods, slices.Collect(maps.Keys(rules)))
}

func TestWithNoAuthEveryoneIsAnAdmin(t *testing.T) {
	a := newAuthenticator(t, config.Auth{})
	ctx, err := serve(t, a, "ignored", dlqv1.LetterService_PurgeLetters_FullMethodName, &dlqv1.PurgeLettersRequest{Route: "orders"})
	require.NoError(t, err)
	assert.Equal(t, "anonymous", Name(ctx))
	assert.Equal(t, []string{"admin"}, Roles(ctx))
	assert.True(t, Allowed(ctx, "parcels"))
	assert.False(t, Allowed(t.Context(), "parcels"), "outside an RPC")

	_, err = serve(t, a, "ignored", "/dlq.v1.LetterService/Shred", nil)
	assert.Equal(t, codes.PermissionDenied, status.Code(err), "an RPC with no rule")
}

func TestAuthorizationHeader(t *testing.T) {
	a := newAuthenticator(t, tokens(viewerToken("oncall", "s3cret")))
	for _, header := range []string{"Bearer s3cret", "bearer  s3cret "} {
		caller, err := a.Authenticate(t.Context(), []string{header}, nil)
		require.NoError(t, err, header)
		assert.Equal(t, "oncall", caller.name)
	}
	for _, headers := range [][]string{
		nil, {""}, {"Bearer"}, {"Bearer "}, {"s3cret"}, {"Basic s3cret"}, {"Bearer s3cre"}, {"Bearer s3cret1"},
		{"Bearer S3CRET"}, {"Bearer a.b.c"}, {"Bearer s3cret", "Bearer s3cret"},
	} {
		_, err := a.Authenticate(t.Context(), headers, nil)
		require.Equal(t, codes.Unauthenticated, status.Code(err), headers)
		assert.NotContains(t, err.Error(), "s3cre")
	}
}

func TestAllowedAnswersForTheRPCBeingServed(t *testing.T) {
	issuer := startIssuer(t)
	a := newAuthenticator(t, config.Auth{OIDC: &config.OIDC{Issuer: issuer.url, Audience: "dlq", Grants: []config.ClaimGrant{
		{Claim: "sub", Value: "oncall", Grant: config.Grant{Role: "operator", Owners: []string{"billing", ""}}},
		{Claim: "sub", Value: "oncall", Grant: config.Grant{Role: "viewer", Routes: []string{"parcels"}}},
	}}})
	jwt := issuer.sign(claims{"sub": "oncall"})
	allowed := func(method string, request any) []string {
		ctx, err := serve(t, a, jwt, method, request)
		require.NoError(t, err)
		assert.Equal(t, []string{"viewer", "operator"}, Roles(ctx))
		return slices.DeleteFunc([]string{"orders", "parcels", "unowned", "-", ""}, func(route string) bool { return !Allowed(ctx, route) })
	}
	assert.Equal(t, []string{"orders", "parcels"}, allowed(listLetters, &dlqv1.ListLettersRequest{Route: "-"}))
	assert.Equal(t, []string{"orders"}, allowed(getPayload, &dlqv1.GetPayloadRequest{Id: "7"}))

	_, err := serve(t, a, jwt, dlqv1.LetterService_ExportLetters_FullMethodName, &dlqv1.ExportLettersRequest{Route: "parcels"})
	assert.Equal(t, codes.PermissionDenied, status.Code(err))
	assert.EqualError(t, err, `"oncall" needs the operator role on route "parcels"`)
	_, err = serve(t, a, jwt, dlqv1.LetterService_ImportLetters_FullMethodName, &dlqv1.ImportLettersRequest{Route: "-"})
	assert.Equal(t, codes.PermissionDenied, status.Code(err))
}

func TestCertificateSubjects(t *testing.T) {
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "worker"}, DNSNames: []string{"worker.test"}, EmailAddresses: []string{"worker@mail.test"},
		URIs: []*url.URL{{Scheme: "spiffe", Host: "mesh.test", Path: "/worker"}},
	}
	verified := &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{leaf}}}
	for subject, matches := range map[string]bool{
		"worker": true, "worker.test": true, "worker@mail.test": true, "spiffe://mesh.test/worker": true, "work": false,
	} {
		a := newAuthenticator(t, config.Auth{Certificates: []config.Certificate{{Subject: subject, Grant: config.Grant{Role: "viewer"}}}})
		caller, err := a.Authenticate(t.Context(), nil, verified)
		require.Equal(t, matches, err == nil, subject)
		if matches {
			assert.Equal(t, subject, caller.name)
		}
		_, err = a.Authenticate(t.Context(), nil, &tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
		assert.Equal(t, codes.Unauthenticated, status.Code(err), "a certificate that was not verified")
	}
}

func TestReload(t *testing.T) {
	a := newAuthenticator(t, tokens(viewerToken("old", "old")))
	works := func(secret string) bool {
		_, err := serve(t, a, secret, listLetters, nil)
		return err == nil
	}
	require.True(t, a.Require())
	for want, settings := range map[string]config.Auth{
		"cannot be removed":  {},
		`role "root" is not`: tokens(config.Token{Name: "a", Token: "s3cret", Grant: config.Grant{Role: "root"}}),
		"a subject is empty": {Certificates: []config.Certificate{{Grant: config.Grant{Role: "viewer"}}}},
		"audience":           {OIDC: &config.OIDC{Issuer: "http://127.0.0.1:1"}},
	} {
		err := a.Reload(settings)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "s3cret")
		assert.True(t, works("old"), want)
	}
	require.NoError(t, a.Reload(tokens(viewerToken("new", "new"))))
	assert.False(t, works("old"))
	assert.True(t, works("new"))
}
