package config_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/policy/autorule"
)

func TestAutoReplayRules(t *testing.T) {
	rules := mustParse(t, oneRoute+`    auto_replay:
      - {name: locks, where: 'error.type == "Lock"', after: 10m}
      - {name: nightly, schedule: "30 3 * * *", time_zone: Europe/Berlin, rate: 60/m, max_return_ratio: 1}
`).Routes["orders"].AutoReplay
	require.Len(t, rules, 2)
	assert.Equal(t, autorule.Rule{Name: "locks", Where: `error.type == "Lock"`, After: 10 * time.Minute, MaxReturnRatio: 0.25}, rules[0])
	assert.Equal(t, []any{"Europe/Berlin", 1.0, 1.0}, []any{rules[1].Schedule.TimeZone, rules[1].Rate, rules[1].MaxReturnRatio})

	for text, want := range map[string]string{
		`{after: 1m}`: "[0]: needs name",
		`{name: a}`:   "[0]: needs one of after and schedule",
		`{name: a, after: 1m, schedule: "@daily"}`:          "[0]: needs one of after and schedule",
		`{name: a, after: 1m, time_zone: UTC}`:              "[0]: time_zone goes only with schedule",
		`{name: a, after: 1m, wehre: "true"}`:               `[0].wehre: unknown key; did you mean "where"?`,
		`{name: a, after: 1m, where: ""}`:                   "[0].where: ",
		`{name: a, after: 1m, where: 'error.typ == "x"'}`:   `[0].where: error has no field "typ"`,
		`{name: a, after: 0s}`:                              "[0].after: ",
		`{name: "a:b", after: 1m}`:                          "[0].name: is up to 128",
		`{name: a, schedule: "@daily", time_zone: Mars/Up}`: `[0].schedule: "Mars/Up" is not a time zone`,
		`{name: a, after: 1m}, {name: a, after: 2m}`:        "[1]: another rule of the route is named a",
	} {
		_, err := parse(oneRoute + "    auto_replay: [" + text + "]\n")
		assert.ErrorContains(t, err, "dlq.yaml:7: routes.orders.auto_replay"+want, text)
	}
}
