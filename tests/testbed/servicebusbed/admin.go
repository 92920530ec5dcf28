package servicebusbed

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

const (
	never    = "P10675199DT2H48M5.4775807S"
	pageSize = 100
	// callCredits is the cost of one administration call.
	callCredits = 10
)

// defaults are the broker's settings for a new entity, by kind.
var defaults = map[string]map[string]string{
	"Queue":        {"LockDuration": "PT1M", "MaxDeliveryCount": "10", "DuplicateDetectionHistoryTimeWindow": "PT10M"},
	"Topic":        {"DuplicateDetectionHistoryTimeWindow": "PT10M"},
	"Subscription": {"LockDuration": "PT1M", "MaxDeliveryCount": "10", "DeadLetteringOnFilterEvaluationExceptions": "true"},
}

type entity struct {
	kind, path string
	fields     map[string]string
	// xml is the whole entry of a rule.
	xml string
}

type xmlField struct {
	XMLName xml.Name
	Text    string `xml:",chardata"`
}

// adminAPI is a fake of the Atom administration API. It hands each change on to
// the AMQP server.
type adminAPI struct {
	server   *server
	calls    atomic.Int64
	mu       sync.Mutex
	entities map[string]entity
	tier     string
}

func (a *adminAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.calls.Add(1)
	if authorization := r.Header.Get("Authorization"); !strings.HasSuffix(authorization, "skn="+manageKeyName) && !strings.HasSuffix(authorization, Secret) {
		http.Error(w, "<Error><Code>401</Code><Detail>Manage claim is required.</Detail></Error>", http.StatusUnauthorized)
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	path := strings.Trim(r.URL.Path, "/")
	var allowed bool
	err := a.server.command(map[string]any{"command": "spend", "credits": callCredits}, &allowed)
	if err != nil || !allowed {
		http.Error(w, "<Error><Code>503</Code><Detail>The namespace is being throttled.</Detail></Error>", http.StatusServiceUnavailable)
		return
	}
	switch r.Method {
	case http.MethodPut:
		err = a.put(path, r)
		if err == nil {
			a.get(w, path, 0)
		}
	case http.MethodDelete:
		maps.DeleteFunc(a.entities, func(key string, _ entity) bool { return strings.HasPrefix(key+"/", strings.ToLower(path)+"/") })
		err = a.server.command(map[string]any{"command": "remove", "path": path}, nil)
	default:
		skip, _ := strconv.Atoi(r.URL.Query().Get("$skip"))
		a.get(w, path, skip)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func (a *adminAPI) put(path string, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	if strings.Contains(strings.ToLower(path), "/rules/") {
		return a.putRule(path, body)
	}
	var entry struct {
		Content struct {
			Description struct {
				XMLName xml.Name
				Fields  []xmlField `xml:",any"`
			} `xml:",any"`
		} `xml:"content"`
	}
	if err := xml.Unmarshal(body, &entry); err != nil {
		return err
	}
	description, key := entry.Content.Description, strings.ToLower(path)
	kind := strings.TrimSuffix(description.XMLName.Local, "Description")
	created := cmp.Or(a.entities[key].fields["CreatedAt"], time.Now().UTC().Format(time.RFC3339Nano))
	fields := map[string]string{
		"Status": "Active", "DefaultMessageTimeToLive": never, "AutoDeleteOnIdle": never, "MessageCount": "0",
		"CreatedAt": created, "UpdatedAt": created, "AccessedAt": created,
	}
	maps.Copy(fields, defaults[kind])
	for _, field := range description.Fields {
		if field.Text != "" {
			fields[field.XMLName.Local] = field.Text
		}
	}
	isNew := a.entities[key].kind == ""
	a.entities[key] = entity{kind: kind, path: path, fields: fields}

	settings := map[string]any{
		"command": "put", "path": path, "kind": kind,
		"lockMillis":           millis(fields["LockDuration"]),
		"maxDeliveries":        fields["MaxDeliveryCount"],
		"requiresSession":      fields["RequiresSession"] == "true",
		"partitioned":          fields["EnablePartitioning"] == "true",
		"keepsExpired":         fields["DeadLetteringOnMessageExpiration"] == "true",
		"keepsFilterErrors":    fields["DeadLetteringOnFilterEvaluationExceptions"] == "true",
		"disabled":             fields["Status"] == "Disabled",
		"forwardTo":            forwardPath(fields["ForwardTo"]),
		"forwardDeadLettersTo": forwardPath(fields["ForwardDeadLetteredMessagesTo"]),
	}
	if fields["RequiresDuplicateDetection"] == "true" {
		settings["dedupMillis"] = millis(fields["DuplicateDetectionHistoryTimeWindow"])
	}
	if kilobytes, err := strconv.Atoi(fields["MaxMessageSizeInKilobytes"]); err == nil {
		settings["maxBytes"] = kilobytes << 10
	}
	if err := a.server.command(settings, nil); err != nil || !isNew || kind != "Subscription" {
		return err
	}
	return a.putRule(path+"/Rules/$Default", []byte(defaultRule))
}

// millis reads a duration of less than a day, such as PT1M30S.
func millis(iso string) int64 {
	d, _ := time.ParseDuration(strings.ToLower(strings.TrimPrefix(iso, "PT")))
	return d.Milliseconds()
}

// forwardPath drops the scheme and host of sb://host/path.
func forwardPath(target string) string {
	parts := strings.SplitN(target, "/", 4)
	return parts[len(parts)-1]
}

func (a *adminAPI) get(w http.ResponseWriter, path string, skip int) {
	key := strings.ToLower(path)
	if key == "$namespaceinfo" {
		fmt.Fprint(w, a.namespaceInfo())
		return
	}
	if found, ok := a.entities[key]; ok {
		fmt.Fprint(w, a.entry(found))
		return
	}
	kind, prefix := map[string]string{"$resources/queues": "Queue", "$resources/topics": "Topic"}[key], ""
	if strings.HasSuffix(key, "/subscriptions") {
		kind, prefix = "Subscription", key+"/"
	}
	if strings.HasSuffix(key, "/rules") {
		kind, prefix = "Rule", key+"/"
	}
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(a.entities)) {
		if a.entities[name].kind == kind && strings.HasPrefix(name, prefix) {
			entries = append(entries, a.entry(a.entities[name]))
		}
	}
	title := "Entities"
	if kind == "" {
		title = "Publicly Listed Services" // how the broker says that a name is not in use
	}
	page := entries[min(skip, len(entries)):min(skip+pageSize, len(entries))]
	fmt.Fprintf(w, `<feed xmlns="http://www.w3.org/2005/Atom"><title>%s</title>%s</feed>`, title, strings.Join(page, ""))
}

func (a *adminAPI) entry(e entity) string {
	if e.xml != "" {
		return e.xml
	}
	var counts map[string]int
	_ = a.server.command(map[string]any{"command": "count", "path": e.path}, &counts) // The test ends if the server does.
	var fields strings.Builder
	for name, text := range e.fields {
		fmt.Fprintf(&fields, "<%s>%s</%[1]s>", name, text)
	}
	fields.WriteString("<CountDetails>")
	for _, count := range []string{"Active", "DeadLetter", "Transfer", "TransferDeadLetter"} {
		fmt.Fprintf(&fields, "<%sMessageCount>%d</%[1]sMessageCount>", count, counts[count])
	}
	fields.WriteString("</CountDetails>")
	return fmt.Sprintf(`<entry xmlns="http://www.w3.org/2005/Atom"><title>%s</title><content><%sDescription>%s</%[2]sDescription></content></entry>`,
		cmp.Or(wire.ParsePath(e.path).Subscription, e.path), e.kind, fields.String())
}
