package transport

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// checkHost stops DNS rebinding, by which a web page reaches a gateway with no
// auth under the page's own name.
func (s *Server) checkHost(r *http.Request) error {
	if s.options.Auth.Enabled() {
		return nil
	}
	name := (&url.URL{Host: r.Host}).Hostname()
	if strings.EqualFold(name, "localhost") || isOwnAddress(r, net.ParseIP(name)) ||
		slices.ContainsFunc(s.options.Listen.Hosts, func(allowed string) bool {
			return strings.EqualFold(allowed, name) || strings.EqualFold(allowed, r.Host)
		}) {
		return nil
	}
	return status.Errorf(codes.PermissionDenied,
		"Host: %.100q is refused while no auth is configured; add it to listen.hosts", r.Host)
}

func isOwnAddress(r *http.Request, ip net.IP) bool {
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ip.IsLoopback() || ip.IsUnspecified() || ok && local.IP.Equal(ip)
}

var crossOrigin http.CrossOriginProtection

// checkSite refuses a request that another site made a browser send. It applies
// with auth too, since a browser presents its cookies and its client certificate unasked.
func checkSite(r *http.Request) error {
	// The check passes any GET, but here reads are sensitive and some are audited.
	if crossOrigin.Check(&http.Request{Method: http.MethodPost, Host: r.Host, Header: r.Header}) != nil {
		return status.Error(codes.PermissionDenied, "Origin: cross-site requests are refused")
	}
	return nil
}
