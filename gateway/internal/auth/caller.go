package auth

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

// Caller is an authenticated client with what it was granted.
type Caller struct {
	name string
	// subject is the identity provider's id for the caller, if it has one.
	subject string
	grants  []grant
}

// Name is the caller's name for the audit log.
func (c *Caller) Name() string { return c.name }

// HasRole says whether the caller was granted anything.
func (c *Caller) HasRole() bool { return len(c.grants) > 0 }

var anonymous = &Caller{name: "anonymous", grants: []grant{{role: admin, includes: consumer | viewer | operator | admin}}}

type grant struct {
	role, includes roleSet
	routes, owners []string
}

func newGrant(settings config.Grant) (grant, error) {
	for _, role := range roles {
		if role.name == settings.Role {
			return grant{role.bit, role.includes, settings.Routes, settings.Owners}, nil
		}
	}
	return grant{}, fmt.Errorf("role %q is not consumer, viewer, operator or admin", settings.Role)
}

func (g grant) coversEveryRoute() bool {
	return len(g.routes) == 0 && len(g.owners) == 0
}

func (g grant) covers(route string, ownerOf func(string) string) bool {
	if g.coversEveryRoute() || slices.Contains(g.routes, route) {
		return true
	}
	if len(g.owners) == 0 {
		return false
	}
	owner := ownerOf(route)
	return owner != "" && slices.Contains(g.owners, owner)
}

// holds says whether a grant with one of the needed roles passes the test.
func (c *Caller) holds(need roleSet, test func(grant) bool) bool {
	return need == anyone || slices.ContainsFunc(c.grants, func(g grant) bool {
		return g.includes&need != 0 && test(g)
	})
}

func (c *Caller) denied(need roleSet, where string) error {
	return problem.New(problem.PermissionDenied, "%q needs the %s role on %s",
		c.name, strings.Join(need.names(), " or "), where)
}

// AuthorizeMetrics refuses a caller who cannot view every route, since the
// metrics describe them all.
func (c *Caller) AuthorizeMetrics() error {
	if !c.holds(viewer, grant.coversEveryRoute) {
		return c.denied(viewer, "every route")
	}
	return nil
}

// call is the RPC that a context serves.
type call struct {
	caller  *Caller
	need    roleSet
	ownerOf func(route string) string
}

type callKey struct{}

func (c *call) allows(route string) bool {
	return c.caller.holds(c.need, func(g grant) bool { return g.covers(route, c.ownerOf) })
}

// Authorize checks a caller against the rule of an RPC, given by its full method
// name, and returns the context for its handler. A request that names one route
// needs the role there. Any other needs it somewhere, and the handler must ask
// Allowed about each route that it touches.
func (a *Authenticator) Authorize(ctx context.Context, caller *Caller, method string, request any) (context.Context, error) {
	need, ruled := rules[method]
	if !ruled {
		return nil, problem.New(problem.PermissionDenied, "%s has no access rule", method)
	}
	served := &call{caller, need, a.ownerOf}
	if route := namedRoute(request); route != "" {
		if !served.allows(route) {
			return nil, caller.denied(need, fmt.Sprintf("route %.100q", route))
		}
	} else if !caller.holds(need, func(grant) bool { return true }) {
		return nil, caller.denied(need, "some route")
	}
	return context.WithValue(ctx, callKey{}, served), nil
}

func namedRoute(request any) string {
	if routed, ok := request.(interface{ GetRoute() string }); ok && routed.GetRoute() != "-" {
		return routed.GetRoute()
	}
	return ""
}

// Allowed says whether the caller may use the RPC being served on a route.
// Outside an RPC it is false.
func Allowed(ctx context.Context, route string) bool {
	served, ok := ctx.Value(callKey{}).(*call)
	return ok && served.allows(route)
}

// CheckRole refuses a caller who could not use another RPC, given by its full method name, on a route.
func CheckRole(ctx context.Context, method, route string) error {
	served, ok := ctx.Value(callKey{}).(*call)
	need, ruled := rules[method]
	if !ok || !ruled {
		return problem.New(problem.PermissionDenied, "%s has no access rule", method)
	}
	if other := (call{caller: served.caller, need: need, ownerOf: served.ownerOf}); !other.allows(route) {
		return served.caller.denied(need, fmt.Sprintf("route %.100q", route))
	}
	return nil
}

// ViewsEveryRoute says whether the caller may see what concerns the whole gateway.
func ViewsEveryRoute(ctx context.Context) bool {
	served, ok := ctx.Value(callKey{}).(*call)
	return ok && served.caller.holds(viewer, grant.coversEveryRoute)
}

// MayReadPayloads says whether the caller could read a route's raw payloads.
func MayReadPayloads(ctx context.Context, route string) bool {
	served, ok := ctx.Value(callKey{}).(*call)
	return ok && served.caller.holds(operator, func(g grant) bool { return g.covers(route, served.ownerOf) })
}

// Name is the caller's name for the audit log: "anonymous" with no auth.
func Name(ctx context.Context) string {
	if served, ok := ctx.Value(callKey{}).(*call); ok {
		return served.caller.name
	}
	return anonymous.name
}

// Subject is the identity provider's id for the caller. It is empty for any other caller.
func Subject(ctx context.Context) string {
	if served, ok := ctx.Value(callKey{}).(*call); ok {
		return served.caller.subject
	}
	return ""
}

// Roles lists the roles granted to the caller on at least one route, weakest
// first, without those that they include.
func Roles(ctx context.Context) []string {
	var granted roleSet
	if served, ok := ctx.Value(callKey{}).(*call); ok {
		for _, g := range served.caller.grants {
			granted |= g.role
		}
	}
	return granted.names()
}

// RoleOn returns the caller's strongest role on a route, or "" if it has none there.
func RoleOn(ctx context.Context, route string) string {
	served, ok := ctx.Value(callKey{}).(*call)
	if !ok {
		return ""
	}
	for _, role := range slices.Backward(roles) {
		if served.caller.holds(role.bit, func(g grant) bool { return g.covers(route, served.ownerOf) }) {
			return role.name
		}
	}
	return ""
}
