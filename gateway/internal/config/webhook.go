package config

import (
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Webhook receives a route's alerts.
type Webhook struct {
	URL string
	// Secret, if set, signs each request.
	Secret string
	Format WebhookFormat
	// RoutingKey is the integration key of a PagerDuty service.
	RoutingKey string
}

// WebhookFormat is the kind of service that a webhook's URL leads to.
type WebhookFormat string

// The formats.
const (
	FormatJSON         WebhookFormat = ""
	FormatSlack        WebhookFormat = "slack"
	FormatTeams        WebhookFormat = "teams"
	FormatPagerDuty    WebhookFormat = "pagerduty"
	FormatAlertmanager WebhookFormat = "alertmanager"
)

const (
	pagerDutyURL     = "https://events.pagerduty.com/v2/enqueue"
	alertmanagerPath = "/api/v2/alerts"
)

func readWebhook(v *value) (hook Webhook) {
	if v.kind != yaml.MappingNode {
		return Webhook{URL: v.webURL()}
	}
	v.read(keys{
		"url":         set(&hook.URL, (*value).webURL),
		"secret":      set(&hook.Secret, (*value).text),
		"format":      set(&hook.Format, readWebhookFormat),
		"routing_key": set(&hook.RoutingKey, (*value).text),
	})
	if hook.Format == FormatPagerDuty {
		v.require("routing_key")
		if v.get("url") == nil {
			hook.URL = pagerDutyURL
		}
		return hook
	}
	v.require("url")
	if key := v.get("routing_key"); key != nil {
		key.fail("needs format: pagerduty beside it")
	}
	address, err := url.Parse(hook.URL)
	if err == nil && hook.Format == FormatAlertmanager && strings.Trim(address.Path, "/") == "" {
		address.Path = alertmanagerPath
		hook.URL = address.String()
	}
	return hook
}

func readWebhookFormat(v *value) WebhookFormat {
	format := oneOf("json", "slack", "teams", "pagerduty", "alertmanager")(v)
	if format == "json" {
		return FormatJSON
	}
	return WebhookFormat(format)
}

func readPublicURL(v *value) string {
	address := v.webURL()
	if strings.ContainsAny(address, "?#@") {
		v.fail("must have no password, query or fragment, as in https://dlq.example.com")
	}
	return strings.TrimRight(address, "/")
}
