package config

import (
	"slices"
	"time"

	"github.com/dlq-gateway/dlq/policy/autorule"
	"github.com/dlq-gateway/dlq/policy/expr"
)

func readAutoReplay(v *value) (rules []autorule.Rule) {
	for _, item := range v.items() {
		rule := readAutoRule(item)
		if rule.Name != "" && slices.ContainsFunc(rules, func(other autorule.Rule) bool { return other.Name == rule.Name }) {
			item.fail("another rule of the route is named %s", rule.Name)
		}
		rules = append(rules, rule)
	}
	return rules
}

func readAutoRule(v *value) autorule.Rule {
	rule := autorule.Rule{MaxReturnRatio: autorule.DefaultReturnRatio}
	var spec, timeZone string
	v.read(keys{
		"name": func(v *value) {
			rule.Name = v.text()
			if !routeName.MatchString(rule.Name) {
				v.fail("is up to 128 of a-z, 0-9, '.', '_' and '-', and starts with a letter or a digit")
			}
		},
		"where": func(v *value) {
			rule.Where = v.text()
			if _, err := expr.CompileCondition(rule.Where); err != nil {
				v.fail("%v", err)
			}
		},
		"after":            set(&rule.After, (*value).duration),
		"schedule":         set(&spec, (*value).text),
		"time_zone":        set(&timeZone, (*value).text),
		"rate":             set(&rule.Rate, (*value).perSecond),
		"max_return_ratio": set(&rule.MaxReturnRatio, (*value).ratio),
	})
	v.require("name")
	switch schedule := v.get("schedule"); {
	case (schedule == nil) == (v.get("after") == nil):
		v.fail("needs one of after and schedule")
	case schedule == nil && timeZone != "":
		v.fail("time_zone goes only with schedule")
	case schedule != nil:
		var err error
		rule.Schedule, err = autorule.ParseSchedule(spec, timeZone, time.Now())
		if err != nil {
			schedule.fail("%v", err)
		}
	}
	return rule
}
