package alert

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dlq-gateway/dlq/gateway/internal/config"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/words"
)

type object = map[string]any

// bodyOf returns an alert in a webhook's format. storeID tells it from the alerts of other gateways.
func bodyOf(webhook config.Webhook, a *dlqv1.Alert, storeID string) ([]byte, error) {
	switch webhook.Format {
	case config.FormatSlack:
		return json.Marshal(slackMessage(a))
	case config.FormatTeams:
		return json.Marshal(teamsMessage(a))
	case config.FormatPagerDuty:
		return json.Marshal(pagerDutyEvent(a, webhook.RoutingKey, storeID))
	case config.FormatAlertmanager:
		return json.Marshal([]object{alertmanagerAlert(a)})
	}
	alert, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(a)
	if err != nil {
		return nil, err
	}
	return json.Marshal(object{"status": phase(a), "alert": json.RawMessage(alert)})
}

// title names the route and its owner.
func title(a *dlqv1.Alert) string {
	if a.GetOwner() == "" {
		return a.GetRoute()
	}
	return a.GetRoute() + " (" + a.GetOwner() + ")"
}

type link struct{ text, url string }

func linksOf(a *dlqv1.Alert) (links []link) {
	if a.GetUrl() != "" {
		links = append(links, link{"Open in DLQ Gateway", a.GetUrl()})
	}
	if a.GetRunbook() != "" {
		links = append(links, link{"Runbook", a.GetRunbook()})
	}
	return links
}

// severity is a word that both PagerDuty and the usual Alertmanager routes know.
func severity(a *dlqv1.Alert) string {
	switch a.GetKind() {
	case dlqv1.AlertKind_ALERT_KIND_CAPTURE_STALLED, dlqv1.AlertKind_ALERT_KIND_EXPIRY:
		// Messages may be lost.
		return "critical"
	case dlqv1.AlertKind_ALERT_KIND_NEW_GROUP, dlqv1.AlertKind_ALERT_KIND_APPROVAL, dlqv1.AlertKind_ALERT_KIND_ROUTE_REMOVED:
		return "warning"
	}
	return "error"
}

// withoutEmpty removes the fields that are empty text.
func withoutEmpty(fields object) object {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == "" })
	return fields
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slackMessage(a *dlqv1.Alert) object {
	text := fmt.Sprintf("[%s] %s: %s", strings.ToUpper(phase(a)), title(a), a.GetSummary())
	for _, cause := range a.GetCauses() {
		text += "\n• " + cause
	}
	for _, l := range linksOf(a) {
		text += "\n" + l.text + ": " + l.url
	}
	// Slack must not fetch an address that a message or an error held.
	return object{"text": slackEscapes.Replace(text), "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
}

// teamsMessage is an Adaptive Card. All its text is in TextRuns, which unlike TextBlocks
// are not read as Markdown.
func teamsMessage(a *dlqv1.Alert) object {
	paragraph := func(run object) object {
		run["type"] = "TextRun"
		return object{"type": "RichTextBlock", "inlines": []object{run}}
	}
	color := "attention"
	if a.GetResolveTime() != nil {
		color = "good"
	}
	body := []object{
		paragraph(object{"text": fmt.Sprintf("[%s] %s", strings.ToUpper(phase(a)), title(a)), "weight": "bolder", "color": color}),
		paragraph(object{"text": a.GetSummary()}),
	}
	for _, cause := range a.GetCauses() {
		body = append(body, paragraph(object{"text": "• " + cause}))
	}
	actions := []object{}
	for _, l := range linksOf(a) {
		actions = append(actions, object{"type": "Action.OpenUrl", "title": l.text, "url": l.url})
	}
	return object{"type": "message", "attachments": []object{{
		"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": nil,
		"content": object{
			"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2",
			"body": body, "actions": actions,
		},
	}}}
}

// pagerDutyEvent is for the Events API v2.
func pagerDutyEvent(a *dlqv1.Alert, routingKey, storeID string) object {
	const longestSummary = 1024
	event := object{"routing_key": routingKey, "dedup_key": "dlq-" + storeID + "-" + a.GetId(), "event_action": "resolve"}
	if a.GetResolveTime() != nil {
		return event
	}
	links := []object{}
	for _, l := range linksOf(a) {
		links = append(links, object{"href": l.url, "text": l.text})
	}
	details := object{"route": a.GetRoute(), "owner": a.GetOwner(), "group_id": a.GetGroupId(), "causes": strings.Join(a.GetCauses(), "\n")}
	maps.Copy(event, object{
		"event_action": "trigger", "client": "DLQ Gateway", "client_url": a.GetUrl(), "links": links,
		"payload": withoutEmpty(object{
			"summary": envelope.Text(title(a)+": "+a.GetSummary(), longestSummary), "source": a.GetRoute(), "severity": severity(a),
			"timestamp": a.GetFireTime().AsTime().Format(time.RFC3339), "group": a.GetOwner(), "class": words.Enum(a.GetKind()),
			"custom_details": withoutEmpty(details),
		}),
	})
	return withoutEmpty(event)
}

// alertmanagerLife is how long Alertmanager keeps an alert that it hears no more of. Its own
// default of five minutes would resolve every alert while the gateway is down.
const alertmanagerLife = 24 * time.Hour

// alertmanagerAlert is for the API v2, which knows an alert by its labels.
func alertmanagerAlert(a *dlqv1.Alert) object {
	name := "DLQ"
	for word := range strings.FieldsSeq(words.Enum(a.GetKind())) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	end := time.Now().Add(alertmanagerLife)
	if a.GetResolveTime() != nil {
		end = a.GetResolveTime().AsTime()
	}
	start := a.GetFireTime().AsTime()
	if end.Before(start) {
		// Replicas' clocks can differ, and Alertmanager refuses an end before the start.
		start = end
	}
	return withoutEmpty(object{
		"labels": withoutEmpty(object{
			"alertname": name, "severity": severity(a), "route": a.GetRoute(), "owner": a.GetOwner(), "group_id": a.GetGroupId(), "alert_id": a.GetId(),
		}),
		"annotations": withoutEmpty(object{
			"summary": title(a) + ": " + a.GetSummary(), "description": strings.Join(a.GetCauses(), "\n"), "runbook_url": a.GetRunbook(),
		}),
		"startsAt": start.Format(time.RFC3339Nano), "endsAt": end.UTC().Format(time.RFC3339Nano), "generatorURL": a.GetUrl(),
	})
}
