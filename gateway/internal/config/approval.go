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

// readApproval adds to an inherited rule, if there is one.
func (d *draft) readApproval(v *value) {
	if v.is("off") {
		d.Approval = Approval{}
		return
	}
	inherited := d.Approval.Required
	if !inherited {
		d.Approval = Approval{Required: true, Window: time.Hour, Expiry: day}
	}
	v.read(keys{
		"over":   set(&d.Approval.Over, zeroFor("0", (*value).count64)),
		"window": set(&d.Approval.Window, (*value).duration),
		"expiry": set(&d.Approval.Expiry, (*value).duration),
	})
	if !inherited {
		v.require("over")
	}
}

// checkApprovals refuses approval on a gateway whose callers all have one name.
func (l *loader) checkApprovals(c *Config) {
	for name, route := range c.Routes {
		if route.Approval.Required && !c.Auth.Enabled() {
			l.routes[name].fail("approval needs auth, to tell the approver from the requester")
		}
	}
}
