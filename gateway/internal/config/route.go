package config

import (
	"cmp"
	"maps"
	"math"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/bodies"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const day = 24 * time.Hour

var routeName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,127}$`)

// draft is a route that takes its layers in turn: the defaults, its policies,
// then its own keys.
type draft struct {
	Route
	loader *loader
	// payload is the value of capture.payload, if a layer has one.
	payload string
}

// derived marks a duration whose default follows from other keys.
const derived time.Duration = -1

func (l *loader) newDraft() *draft {
	return &draft{loader: l, Route: Route{
		ConfirmTimeout:    15 * time.Minute,
		IdempotencyWindow: day,
		MaxInFlight:       1000,
		Ordering:          Ordering{Mode: OrderNone},
		Retry: Retry{
			Inline:  []time.Duration{100 * time.Millisecond, time.Second},
			Delayed: []time.Duration{time.Minute, 10 * time.Minute, time.Hour},
			Probe:   derived, OutageLimit: derived,
		},
		Replay:    Replay{Rate: 500, MaxPerLetter: 3},
		Retention: Retention{Closed: 7 * day, Warn: derived},
		Capture:   Capture{Threshold: 256 << 10},
		Alerts:    Alerts{Age: time.Hour, NewGroup: time.Hour, InDoubt: true, Parked: time.Hour, Stalled: 5 * time.Minute},
	}}
}

func (l *loader) readRoute(v *value) *Route {
	d := l.newDraft()
	d.Name, d.At = v.key, v.at()
	d.inherit(l.defaults)
	if policies := v.get("policy"); policies != nil {
		for _, name := range policies.items() {
			if policy := l.policies[reference(name, "policy", l.policies)]; policy != nil {
				d.inherit(policy)
			}
		}
	}
	known := d.keys()
	known["policy"] = func(*value) {}
	v.read(known)
	if !v.broken {
		d.check(v)
	}
	d.derive()
	return &d.Route
}

func (d *draft) inherit(layer *value) {
	known := d.keys()
	known["policy"] = func(v *value) { v.fail("only a route can name a policy") }
	layer.read(known)
}

func (d *draft) keys() keys {
	return keys{
		"broker":             func(v *value) { d.Broker = reference(v, "broker", d.loader.brokers) },
		"source":             set(&d.Source, (*value).text),
		"dead_letters":       set(&d.DeadLetters, (*value).optionalText),
		"replay_to":          set(&d.ReplayTo, (*value).optionalText),
		"owner":              set(&d.Owner, (*value).optionalText),
		"runbook":            set(&d.Runbook, zeroFor("none", (*value).webURL)),
		"confirms":           set(&d.Confirms, (*value).boolean),
		"confirm_timeout":    set(&d.ConfirmTimeout, (*value).duration),
		"catch_all":          set(&d.CatchAll, (*value).boolean),
		"fan_out":            set(&d.AllowFanOut, either("deny", "allow")),
		"schema":             set(&d.Schema, zeroFor("none", readSchema)),
		"rules":              set(&d.Rules, listOf(readRule)),
		"group_by":           set(&d.GroupBy, (*value).expression),
		"idempotency_key":    set(&d.IdempotencyKey, (*value).expression),
		"idempotency_window": set(&d.IdempotencyWindow, (*value).duration),
		"max_in_flight":      set(&d.MaxInFlight, (*value).count),
		"unwrap":             set(&d.Unwrap, listOf((*value).text)),
		"approval":           d.readApproval,
		"auto_replay":        set(&d.AutoReplay, readAutoReplay),
		"redact":             d.addRedactions,
		"ordering": section(keys{
			"mode": func(v *value) { d.Ordering.Mode = OrderingMode(oneOf("none", "hold", "supersede")(v)) },
			"key":  set(&d.Ordering.Key, (*value).expression),
		}),
		"retry": section(keys{
			"inline":       set(&d.Retry.Inline, listOf((*value).delay)),
			"delayed":      set(&d.Retry.Delayed, listOf((*value).duration)),
			"captured":     set(&d.Retry.Captured, (*value).boolean),
			"probe":        set(&d.Retry.Probe, (*value).duration),
			"outage_limit": set(&d.Retry.OutageLimit, zeroFor("off", (*value).duration)),
		}),
		"replay": section(keys{
			"rate":           func(v *value) { d.Replay.Rate, d.Replay.OwnRate = zeroFor("unlimited", (*value).perSecond)(v), true },
			"max_per_letter": set(&d.Replay.MaxPerLetter, (*value).count),
			"in_doubt":       set(&d.Replay.ResendInDoubt, either("hold", "resend")),
		}),
		"retention": section(keys{
			"dead":    set(&d.Retention.Dead, readKeep),
			"closed":  set(&d.Retention.Closed, readKeep),
			"audit":   set(&d.Retention.Audit, readKeep),
			"reasons": d.addRetentionReasons,
			"warn":    set(&d.Retention.Warn, zeroFor("off", (*value).duration)),
		}),
		"capture": section(keys{
			"payload":     set(&d.payload, oneOf("full", "none", "pointer")),
			"paused":      set(&d.Capture.Paused, (*value).boolean),
			"max_bytes":   set(&d.Capture.MaxBytes, zeroFor("unlimited", (*value).size)),
			"max_letters": set(&d.Capture.MaxLetters, zeroFor("unlimited", (*value).count64)),
			"bucket":      set(&d.Capture.Bucket, readBucket),
			"threshold":   set(&d.Capture.Threshold, (*value).size),
		}),
		"alerts": section(keys{
			"depth":      set(&d.Alerts.Depth, zeroFor("off", (*value).count64)),
			"age":        set(&d.Alerts.Age, zeroFor("off", (*value).duration)),
			"rate":       d.setAlertRate,
			"regression": set(&d.Alerts.NoRegression, func(v *value) bool { return !v.boolean() }),
			"new_group":  set(&d.Alerts.NewGroup, readNewGroup),
			"in_doubt":   set(&d.Alerts.InDoubt, (*value).boolean),
			"parked":     set(&d.Alerts.Parked, zeroFor("off", (*value).duration)),
			"stalled":    set(&d.Alerts.Stalled, zeroFor("off", (*value).duration)),
			"webhook":    set(&d.Alerts.Webhooks, listOf(readWebhook)),
		}),
	}
}

// check finds the keys that are each valid but do not go together.
func (d *draft) check(v *value) {
	holds := d.Ordering.Mode == OrderHold
	for text, wrong := range map[string]bool{
		"a route's name is up to 128 of a-z, 0-9, '.', '_' and '-', and starts with a letter or a digit": !routeName.MatchString(d.Name),

		"needs broker": d.Broker == "" && v.get("broker") == nil,
		"needs source": d.Source == "" && v.get("source") == nil,

		"ordering.mode: hold needs confirms: true, since only a completion releases a key":    holds && !d.Confirms,
		"ordering.mode: hold cannot go with capture.payload: none, which loses parked bodies": holds && d.payload == "none",
		"capture.payload: pointer needs capture.bucket":                                       d.payload == "pointer" && d.Capture.Bucket == "",
		"retry.captured needs at least one rung in retry.delayed":                             d.Retry.Captured && len(d.Retry.Delayed) == 0,
	} {
		if wrong {
			v.source.problems.add(v.at(), "%s: %s", v.path, text)
		}
	}
}

// derive fills in the defaults that follow from other keys.
func (d *draft) derive() {
	d.Capture.OmitPayload = d.payload == "none"
	if cmp.Or(d.payload, "pointer") != "pointer" {
		d.Capture.Bucket = ""
	}
	if d.Retry.Probe == derived {
		d.Retry.Probe = 30 * time.Second
		if len(d.Retry.Delayed) > 0 {
			d.Retry.Probe = min(d.Retry.Probe, d.Retry.Delayed[0])
		}
	}
	if d.Retry.OutageLimit == derived {
		var ladder time.Duration
		for _, rung := range d.Retry.Delayed {
			ladder = min(ladder+rung, longestDuration/4)
		}
		d.Retry.OutageLimit = 4 * ladder
	}
	if d.Retention.Warn == derived {
		d.Retention.Warn = 0
		limits := append(slices.Collect(maps.Values(d.Retention.Reasons)), d.Retention.Dead)
		limits = slices.DeleteFunc(limits, func(keep time.Duration) bool { return keep == 0 })
		if len(limits) > 0 {
			d.Retention.Warn = min(slices.Min(limits)/10, 3*day)
		}
	}
}

var redactable = regexp.MustCompile(`^(payload|envelope|headers|properties)([.[].+)?$`)

// addRedactions adds to the inherited list, so that a route cannot uncover a
// field by naming another.
func (d *draft) addRedactions(v *value) {
	for _, item := range v.items() {
		field := item.text()
		if !redactable.MatchString(field) {
			item.fail("must name a field, such as payload.card.number or headers.authorization")
		}
		if !slices.Contains(d.Redact, field) {
			d.Redact = append(d.Redact, field)
		}
	}
}

func (d *draft) addRetentionReasons(v *value) {
	if d.Retention.Reasons == nil {
		d.Retention.Reasons = map[dlqv1.Reason]time.Duration{}
	}
	lines := map[dlqv1.Reason]int{}
	for _, entry := range v.entries() {
		reason := entry.reasonNamed(entry.key)
		if first, repeated := lines[reason]; repeated {
			entry.fail("already set on line %d", first)
		}
		lines[reason] = entry.line
		d.Retention.Reasons[reason] = readKeep(entry)
	}
}

func (d *draft) setAlertRate(v *value) {
	if v.is("off") {
		d.Alerts.RateCount, d.Alerts.RateWindow = 0, 0
		return
	}
	count, window := v.rate()
	if count != math.Trunc(count) || !strings.Contains(v.scalar, "/") {
		v.fail("must be a whole number of failures and a period, such as 10/m or 100/5m")
	}
	d.Alerts.RateCount, d.Alerts.RateWindow = int64(count), window
}

func readKeep(v *value) time.Duration {
	return zeroFor("forever", (*value).duration)(v)
}

func readNewGroup(v *value) time.Duration {
	if strings.ContainsAny(v.scalar, "0123456789") {
		return zeroFor("off", (*value).duration)(v)
	}
	if v.boolean() {
		return time.Hour
	}
	return 0
}

func readRule(v *value) (rule Rule) {
	v.read(keys{
		"when": func(v *value) {
			v.text()
			rule.When = v.expression()
		},
		"reason": set(&rule.Reason, (*value).reason),
	})
	v.require("when", "reason")
	return rule
}

func readBucket(v *value) string {
	if strings.Contains(v.text(), "://") {
		if err := bodies.CheckURL(v.scalar); err != nil {
			v.fail("%v", err)
		}
		return v.scalar
	}
	// Files are written beside their final place, as a rename cannot cross disks.
	path := "/" + strings.TrimPrefix(filepath.ToSlash(v.file()), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: "create_dir=true&no_tmp_dir=true"}).String()
}
