package layers

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/policy/frameworks"
)

// dotnetName returns a field's name as an object spells it. A naming policy can put its
// first letter in lower case.
func dotnetName(fields object, name string) string {
	if has(fields, name) {
		return name
	}
	return strings.ToLower(name[:1]) + name[1:]
}

func dotnetField(fields object, name string) any { return fields[dotnetName(fields, name)] }

func findEasyNetQ(doc object) []string {
	if !has(doc, "BasicProperties") && !has(doc, "basicProperties") {
		return nil
	}
	message := dotnetName(doc, "Message")
	return pathIf(hasTexts(doc, message, dotnetName(doc, "Exception")) && has(doc, dotnetName(doc, "RoutingKey")), message)
}

// easyNetQProperties maps the record's names for AMQP's properties to ours. The expiration
// is left out, since it could only expire a replay.
var easyNetQProperties = map[string]string{
	"ContentEncoding": "content_encoding", "CorrelationId": "correlation_id", "ReplyTo": "reply_to", "Type": "type",
	"UserId": "user_id", "AppId": "app_id", "Priority": "priority", "Timestamp": "timestamp",
}

func openEasyNetQ(o opener, doc object, path []string) *Layer {
	text := func(fields object, name string) string { return asText(dotnetField(fields, name)) }
	basic := asObject(dotnetField(doc, "BasicProperties"))
	record := &Record{
		Failure:    dotnetFailure(text(doc, "Exception")),
		Message:    &dlqv1.Message{ContentType: text(basic, "ContentType"), Headers: easyNetQHeaders(asObject(dotnetField(basic, "Headers")))},
		properties: map[string]string{"routing_key": text(doc, "RoutingKey"), "exchange": text(doc, "Exchange")},
	}
	envelope.SetID(record.Message, []byte(text(basic, "MessageId")))
	envelope.RestoreID(record.Message)
	for theirs, ours := range easyNetQProperties {
		value := text(basic, theirs)
		if unset := value == "" || value == "0" && (theirs == "Priority" || theirs == "Timestamp"); !unset {
			record.properties[ours] = value
		}
	}
	record.Failure.LastTime = parseTime(text(doc, "DateTime"))
	if queue := text(doc, "Queue"); queue != "" {
		record.Failure.Origin = &dlqv1.Origin{Address: envelope.Text(queue, maxLabel)}
	}

	spelt := quoted
	if isBase64Body(asText(doc[path[0]]), record.Message.GetContentType()) {
		spelt = quotedBase64
	}
	layer := carry(EasyNetQ, o.body, doc, path, spelt)
	layer.Record, layer.Headers, layer.contentType = record, record.Message.GetHeaders(), record.Message.GetContentType()
	return layer
}

// isBase64Body guesses whether the optional base64 serialiser wrote a record. Nothing in
// the record says so, and a short word or number can be valid base64.
func isBase64Body(text, contentType string) bool {
	const shortest = 24
	decoded, ok := decodeBase64([]byte(text))
	if !ok || json.Valid([]byte(text)) {
		return false
	}
	return json.Valid(decoded) || len(text) >= shortest && (utf8.Valid(decoded) || !strings.HasPrefix(contentType, "text/"))
}

// LostBytes says whether EasyNetQ wrote a binary body as text, which damages it.
func (l *Layer) LostBytes() bool {
	return utf8.Valid(l.Inner) && bytes.ContainsRune(l.Inner, utf8.RuneError) && !json.Valid(l.Inner)
}

// dotnetFailure reads an exception's ToString: "Type: message", inner exceptions after
// "--->", and then the stack.
func dotnetFailure(exception string) frameworks.Failure {
	head := exception
	if _, inner, found := strings.Cut(head, "---> "); found && strings.HasPrefix(head, "System.AggregateException") {
		head = strings.TrimPrefix(inner, "(Inner Exception #0) ")
	}
	head, _, _ = strings.Cut(head, "\n")
	head, _, _ = strings.Cut(head, " ---> ")
	class, message, _ := strings.Cut(strings.TrimSpace(head), ": ")
	// Some exceptions put a code in brackets after their type.
	class, _, _ = strings.Cut(class, " (")
	if strings.Contains(class, " ") {
		class, message = "", strings.TrimSpace(head)
	}
	failure := frameworks.Failure{Reason: dlqv1.Reason_REASON_HANDLER_ERROR, Error: newError(class, message, exception)}
	if strings.Contains(class, ".Json") && strings.Contains(exception, "SerializationStrategy.DeserializeMessage") {
		failure.Reason = dlqv1.Reason_REASON_MALFORMED_PAYLOAD
	}
	return failure
}

// easyNetQTypes gives the RabbitMQ wire type for each of EasyNetQ's type numbers. Its .NET
// client reads an AMQP string as bytes, 14, and writes bytes as a string.
var easyNetQTypes = map[string]string{
	"3": "uint8", "4": "int8", "5": "int16", "6": "int32", "7": "uint32", "9": "float32", "10": "float64", "11": "float64",
	"12": "timestamp", "14": "string", "15": "array", "16": "table", "17": "bytes",
}

// typedValue splits {"Type": n, "Value": …}. Older versions write the plain value.
func typedValue(entry any) (wireType string, value any) {
	fields := asObject(entry)
	if number, ok := dotnetField(fields, "Type").(json.Number); ok && len(fields) == 2 {
		return easyNetQTypes[string(number)], dotnetField(fields, "Value")
	}
	switch entry := entry.(type) {
	case []any:
		return "array", entry
	case object:
		return "table", entry
	case json.Number:
		if _, err := entry.Int64(); err != nil {
			return "float64", entry
		}
	}
	return "", entry
}

func easyNetQHeaders(entries object) []*dlqv1.Header {
	var headers []*dlqv1.Header
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		headers = append(headers, easyNetQHeader(name, entries[name]))
	}
	return headers
}

func easyNetQHeader(name string, entry any) *dlqv1.Header {
	wireType, value := typedValue(entry)
	data := []byte(asText(value))
	switch wireType {
	case "string", "bytes":
		data, _ = base64.StdEncoding.AppendDecode([]byte{}, data)
	case "array", "table":
		data, _ = json.Marshal(nested(entry)) // it holds only decoded JSON
	}
	header := envelope.NewHeader(name, data)
	if wireType != "string" || !utf8.Valid(data) {
		header.WireType = wireType
	}
	switch value := value.(type) {
	case nil:
		header.Value, header.WireType = nil, ""
	case bool:
		header.Value = &dlqv1.Header_Boolean{Boolean: value}
	case json.Number:
		if integer, err := strconv.ParseInt(string(value), 10, 64); err == nil && wireType == "" {
			header.Value = &dlqv1.Header_Integer{Integer: integer}
		}
	}
	return header
}

// nested spells a value in an array or a table as the RabbitMQ driver stores it.
func nested(entry any) any {
	wireType, value := typedValue(entry)
	switch wireType {
	case "":
		return value
	case "array":
		entries, _ := value.([]any)
		items := make([]any, len(entries))
		for i, item := range entries {
			items[i] = nested(item)
		}
		return items
	case "table":
		table := object{}
		for name, item := range asObject(value) {
			table[url.PathEscape(name)] = nested(item)
		}
		return object{"table": table}
	}
	return object{wireType: asText(value)}
}
