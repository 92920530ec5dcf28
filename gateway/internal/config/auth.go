package config

import (
	"strings"
	"time"
	"unicode"
)

func (l *loader) readAuth(listen Listen) (auth Auth) {
	l.auth.read(keys{
		"session": set(&auth.Session, (*value).duration),
		"tokens":  set(&auth.Tokens, l.readTokens),
		"oidc":    set(&auth.OIDC, l.readOIDC),
		"certificates": func(v *value) {
			auth.Certificates = listOf(l.readCertificate)(v)
			if len(auth.Certificates) > 0 && (listen.TLS == nil || listen.TLS.ClientCA == "") {
				v.fail("needs listen.tls.client_ca, to verify the certificates")
			}
		},
	})
	if auth.Enabled() && auth.Session == 0 {
		auth.Session = 12 * time.Hour
	}
	return auth
}

// readGrant reads a mapping that has a grant's keys besides its own.
func (l *loader) readGrant(v *value, own keys) (grant Grant) {
	own["role"] = set(&grant.Role, oneOf("consumer", "viewer", "operator", "admin"))
	own["routes"] = set(&grant.Routes, scope(func(v *value) string { return reference(v, "route", l.routes) }))
	own["owners"] = set(&grant.Owners, scope((*value).text))
	v.read(own)
	return grant
}

// scope refuses an empty list, which would widen a grant to every route.
func scope(read func(*value) string) func(*value) []string {
	return func(v *value) []string {
		if len(v.items()) == 0 {
			v.fail("is empty; leave the key out to cover every route")
		}
		return listOf(read)(v)
	}
}

func (l *loader) readTokens(list *value) []Token {
	lines := map[string]int{}
	readSecret := func(v *value) string {
		// A secret that comes from a file often ends in a newline.
		secret := strings.TrimSpace(v.text())
		if secret == "" || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
			v.fail("must be printable ASCII with no spaces")
		}
		if first, repeated := lines[secret]; repeated {
			v.fail("is the same as the token on line %d", first)
		}
		lines[secret] = v.line
		return secret
	}
	return listOf(func(v *value) Token {
		var token Token
		token.Grant = l.readGrant(v, keys{"name": set(&token.Name, (*value).text), "token": set(&token.Token, readSecret)})
		v.require("name", "token", "role")
		return token
	})(list)
}

func (l *loader) readOIDC(v *value) *OIDC {
	oidc := &OIDC{NameClaim: "sub"}
	v.read(keys{
		"issuer":     set(&oidc.Issuer, (*value).webURL),
		"audience":   set(&oidc.Audience, (*value).text),
		"name_claim": set(&oidc.NameClaim, (*value).text),
		"grants":     set(&oidc.Grants, listOf(l.readClaimGrant)),

		"client_id": set(&oidc.ClientID, (*value).text),
		// A secret that comes from a file often ends in a newline.
		"client_secret": func(v *value) { oidc.ClientSecret = strings.TrimSpace(v.text()) },
		"scopes":        func(v *value) { oidc.Scopes = strings.Fields(strings.Join(listOf((*value).text)(v), " ")) },
	})
	if oidc.ClientSecret != "" || len(oidc.Scopes) > 0 {
		v.require("client_id")
	}
	v.require("issuer", "audience", "grants")
	return oidc
}

func (l *loader) readClaimGrant(v *value) (grant ClaimGrant) {
	grant.Grant = l.readGrant(v, keys{"claim": set(&grant.Claim, (*value).text), "value": set(&grant.Value, (*value).text)})
	v.require("claim", "value", "role")
	return grant
}

func (l *loader) readCertificate(v *value) (certificate Certificate) {
	certificate.Grant = l.readGrant(v, keys{"subject": set(&certificate.Subject, (*value).text)})
	v.require("subject", "role")
	return certificate
}
