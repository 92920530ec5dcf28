package servicebus

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
)

// filter is the part of a subscription rule that the driver understands. A message
// that fails it cannot match the rule. One that passes may or may not match.
type filter struct {
	never      bool
	conditions []condition
}

// condition requires a property to equal a value. A name that starts with "sys." is
// one of the broker's own properties.
type condition struct {
	name  string
	value any
}

// The only SQL that is read is equalities joined by AND.
const sqlEquality = `(\w+(?:\.\w+)?)\s*=\s*('[^']*'|\d+)`

var (
	sqlTerm        = regexp.MustCompile(sqlEquality)
	sqlConjunction = regexp.MustCompile(`(?i)^\s*` + sqlEquality + `(\s+AND\s+` + sqlEquality + `)*\s*$`)
	sqlNumber      = regexp.MustCompile(`^\d+$`)
)

func readFilter(rule admin.RuleFilter) filter {
	switch rule := rule.(type) {
	case *admin.FalseFilter:
		return filter{never: true}
	case *admin.CorrelationFilter:
		return readCorrelation(rule)
	case *admin.SQLFilter:
		return readSQL(rule.Expression)
	}
	return filter{}
}

func readCorrelation(rule *admin.CorrelationFilter) (f filter) {
	for name, wanted := range map[string]*string{
		"sys.MessageId": rule.MessageID, "sys.CorrelationId": rule.CorrelationID, "sys.Label": rule.Subject, "sys.To": rule.To,
		"sys.ReplyTo": rule.ReplyTo, "sys.SessionId": rule.SessionID, "sys.ReplyToSessionId": rule.ReplyToSessionID,
		"sys.ContentType": rule.ContentType,
	} {
		if value(wanted) != "" {
			f.conditions = append(f.conditions, condition{name, *wanted})
		}
	}
	for name, wanted := range rule.ApplicationProperties {
		f.conditions = append(f.conditions, condition{"user." + name, wanted})
	}
	return f
}

func readSQL(expression string) (f filter) {
	if !sqlConjunction.MatchString(expression) {
		return f
	}
	for _, term := range sqlTerm.FindAllStringSubmatch(expression, -1) {
		name, literal := term[1], term[2]
		switch {
		case sqlNumber.MatchString(name) && sqlNumber.MatchString(literal):
			f.never = f.never || strings.TrimLeft(name, "0") != strings.TrimLeft(literal, "0")
		case name[0] >= '0' && name[0] <= '9':
			// Some other constant, such as 1.0.
		case sqlNumber.MatchString(literal):
			f.conditions = append(f.conditions, condition{name: name})
		default:
			f.conditions = append(f.conditions, condition{name, strings.Trim(literal, "'")})
		}
	}
	return f
}

// mayMatch is false only if a replay of the message certainly does not match.
func (f filter) mayMatch(m *azservicebus.AMQPAnnotatedMessage) bool {
	return !f.never && !slices.ContainsFunc(f.conditions, func(c condition) bool { return c.fails(m) })
}

// fails compares only strings, and ignores case. In doubt it returns false.
func (c condition) fails(m *azservicebus.AMQPAnnotatedMessage) bool {
	name := strings.ToLower(c.name)
	if name == "sys.messageid" {
		return true // A replay gets a new id.
	}
	actual, known := property(m, name)
	if !known {
		return false
	}
	if actual == nil {
		return true
	}
	actualText, isText := actual.(string)
	wantedText, wantsText := c.value.(string)
	return isText && wantsText && !strings.EqualFold(actualText, wantedText)
}

// property finds a value by its name in lower case. It is nil if the message lacks it.
func property(m *azservicebus.AMQPAnnotatedMessage, name string) (actual any, known bool) {
	if system, ok := strings.CutPrefix(name, "sys."); ok {
		p := m.Properties
		if system == "correlationid" {
			return p.CorrelationID, true
		}
		field, known := map[string]*string{
			"label": p.Subject, "to": p.To, "replyto": p.ReplyTo, "sessionid": p.GroupID,
			"replytosessionid": p.ReplyToGroupID, "contenttype": p.ContentType,
		}[system]
		if field == nil {
			return nil, known
		}
		return *field, true
	}
	name = strings.TrimPrefix(name, "user.")
	matches := 0
	for key, found := range m.ApplicationProperties {
		if strings.EqualFold(key, name) {
			actual = found
			matches++
		}
	}
	// The gateway adds its dlq- properties later.
	return actual, matches <= 1 && !strings.HasPrefix(name, "dlq-")
}
