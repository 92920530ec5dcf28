package servicebusbed

import (
	"encoding/xml"
	"fmt"
	"strings"
)

const defaultRule = `<entry xmlns="http://www.w3.org/2005/Atom"><content type="application/xml">` +
	`<RuleDescription xmlns:i="http://www.w3.org/2001/XMLSchema-instance">` +
	`<Filter i:type="TrueFilter"><SqlExpression>1=1</SqlExpression></Filter><Action i:type="EmptyRuleAction"/><Name>$Default</Name>` +
	`</RuleDescription></content></entry>`

// putRule keeps a rule's XML as it came, and gives its filter to the AMQP server.
func (a *adminAPI) putRule(path string, body []byte) error {
	var entry struct {
		Filter struct {
			SQL        string `xml:"SqlExpression"`
			Properties []struct {
				Key, Value string
			} `xml:"Properties>KeyValueOfstringanyType"`
			System []xmlField `xml:",any"`
		} `xml:"content>RuleDescription>Filter"`
	}
	if err := xml.Unmarshal(body, &entry); err != nil {
		return err
	}
	equals := map[string]string{}
	for _, property := range entry.Filter.Properties {
		equals[property.Key] = property.Value
	}
	for _, field := range entry.Filter.System {
		if field.Text != "" {
			equals["sys."+field.XMLName.Local] = field.Text
		}
	}
	text := strings.TrimPrefix(string(body), xml.Header)
	if !strings.Contains(text, "<Action") {
		const noAction = `<Action xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:type="EmptyRuleAction"/>`
		text = strings.Replace(text, "</RuleDescription>", noAction+"</RuleDescription>", 1)
	}
	a.entities[strings.ToLower(path)] = entity{kind: "Rule", path: path, xml: text}
	return a.server.command(map[string]any{"command": "rule", "path": path, "sql": entry.Filter.SQL, "equals": equals}, nil)
}

func (a *adminAPI) namespaceInfo() string {
	return fmt.Sprintf(`<entry xmlns="http://www.w3.org/2005/Atom"><content><NamespaceInfo><MessagingSKU>%s</MessagingSKU>`+
		`<CreatedTime>2026-01-01T00:00:00Z</CreatedTime><ModifiedTime>2026-01-01T00:00:00Z</ModifiedTime></NamespaceInfo></content></entry>`, a.tier)
}
