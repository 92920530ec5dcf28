package config

import "time"

// Approval says when a route needs a second person.
type Approval struct {
	Required bool
	// Over is how many letters one identity may change within Window without approval.
	Over   int64
	Window time.Duration
	// Expiry is how long a request waits for a decision.
	Expiry time.Duration
}

var defaultApproval = Approval{Window: time.Hour, Expiry: day}

func (d *draft) readApproval(v *value) {
	if v.is("off") {
		d.Approval.Required = false
		return
	}
	v.read(keys{
		"over":   set(&d.Approval.Over, zeroFor("0", (*value).count64)),
		"window": set(&d.Approval.Window, (*value).duration),
		"expiry": set(&d.Approval.Expiry, (*value).duration),
	})
	if !d.Approval.Required {
		v.require("over")
	}
	d.Approval.Required = true
}

// checkApprovals refuses approval on a gateway whose callers all have one name.
func (l *loader) checkApprovals(c *Config) {
	for name, route := range c.Routes {
		if route.Approval.Required && !c.Auth.Enabled() {
			l.routes[name].fail("approval needs auth, to tell the approver from the requester")
		}
	}
}
