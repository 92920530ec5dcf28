package layers

import (
	"bytes"
	"slices"
	"strings"
)

// carrier is one kind of envelope that is a JSON object.
type carrier struct {
	kind Kind
	// marks are all in the text of every such envelope. They save parsing other bodies.
	// The first starts with a rare character, which is much faster to search for.
	marks []string
	// find returns the path of the body, or nil if the object is something else.
	find func(doc object) []string
	// open can still return nil.
	open func(o opener, doc object, path []string) *Layer
}

var kombuCarrier = carrier{Kombu, []string{`_info"`, `"delivery_info"`}, findKombu, openKombu}

var carriers = []carrier{
	{Lambda, []string{`Arn"`, `"functionArn"`}, findLambda, openLambda},
	{SNS, []string{`TopicArn"`}, findSNS, openSNS},
	{EasyNetQ, []string{`Properties"`, `asicProperties"`}, findEasyNetQ, openEasyNetQ},
	{NServiceBus, []string{`NServiceBus.`}, findNServiceBus, openNServiceBus},
	kombuCarrier,
	{Dapr, []string{`version"`, `"pubsubname"`}, findDapr, openCloudEvent(Dapr)},
	{CloudEvents, []string{`version"`, `"specversion"`}, findCloudEvent, openCloudEvent(CloudEvents)},
	{EventBridge, []string{`-type"`, `"detail-type"`}, findEventBridge, openInline(EventBridge)},
	{MassTransit, []string{`Type"`, `"messageType"`}, findMassTransit, openInline(MassTransit)},
	{Connect, []string{`yload"`, `"schema"`}, findConnect, openInline(Connect)},
}

func (c *carrier) isMarked(body []byte) bool {
	for _, mark := range c.marks {
		if !bytes.Contains(body, []byte(mark)) {
			return false
		}
	}
	return true
}

// carrierFields are all the fields of the envelopes that are opened by default.
var carrierFields = func() map[string]bool {
	fields := map[string]bool{}
	for name := range strings.FieldsSeq(`Type MessageId TopicArn Subject Message Timestamp SequenceNumber MessageAttributes Records
		Signature SignatureVersion SigningCertURL UnsubscribeURL
		version timestamp requestContext requestPayload responseContext responsePayload DDBStreamBatchInfo KinesisBatchInfo KafkaBatchInfo
		$type RoutingKey Exchange Queue Exception DateTime BasicProperties routingKey exchange queue exception message dateTime basicProperties
		Headers Body S3BodyKey TimeToBeReceived ReplyToAddress
		body content-encoding content-type headers properties`) {
		fields[name] = true
	}
	return fields
}()

// startsWithCarrierField rules most payloads out by their first field, without reading the rest.
func startsWithCarrierField(text []byte) bool {
	_, rest, _ := bytes.Cut(text, []byte(`"`))
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return carrierFields[string(name)]
}

// MayBeWrapped is false only for a JSON object that no option opens. headers has the
// names of the message's headers among any other bytes.
func MayBeWrapped(body, headers []byte) bool {
	if !isPlainObject(body) || bytes.Contains(headers, []byte(packedHeaders)) {
		return true
	}
	mayBeDefault := startsWithCarrierField(body)
	for i := range carriers {
		c := &carriers[i]
		if (mayBeDefault || slices.Contains(inlineKinds, c.kind)) && c.isMarked(body) {
			return true
		}
	}
	return false
}

// openJSON opens an envelope that is JSON.
func (o *opener) openJSON() *Layer {
	text := bytes.TrimLeft(bytes.TrimPrefix(o.body, byteOrderMark), " \t\r\n")
	if len(text) > 0 && text[0] == '[' {
		return o.openArray(text)
	}
	if len(text) == 0 || text[0] != '{' {
		return nil
	}
	mayBeDefault := startsWithCarrierField(text)
	if !mayBeDefault && !o.options.inline && len(o.options.named) == 0 {
		return nil
	}
	var doc object
	for i := range carriers {
		c := &carriers[i]
		if !o.options.Opens(c.kind) || !mayBeDefault && !slices.Contains(inlineKinds, c.kind) || !c.isMarked(text) {
			continue
		}
		if doc == nil {
			doc = parseObject(text)
		}
		if doc == nil {
			return nil
		}
		if path := c.find(doc); path != nil {
			return c.open(*o, doc, path)
		}
	}
	return nil
}

// BodyField returns the field that holds the body if an object is a known envelope, or "".
func BodyField(doc map[string]any) string {
	for i := range carriers {
		if path := carriers[i].find(doc); len(path) == 1 {
			return path[0]
		}
	}
	return ""
}

func pathIf(found bool, name string) []string {
	if !found {
		return nil
	}
	return []string{name}
}

func findSNS(doc object) []string {
	isNotification := func(doc object) bool { return doc["Type"] == "Notification" && hasTexts(doc, "TopicArn", "Message") }
	// Lambda puts a notification in an event of its own.
	if records, _ := doc["Records"].([]any); len(records) == 1 && isNotification(asObject(at(records[0], "Sns"))) {
		return []string{"Records", "0", "Sns", "Message"}
	}
	return pathIf(isNotification(doc), "Message")
}

func openSNS(o opener, doc object, path []string) *Layer {
	layer := carry(SNS, o.body, doc, path, quoted)
	layer.Headers = headersOf(layer.Fields["MessageAttributes"], "Value")
	return layer
}

func findKombu(doc object) []string {
	return pathIf(hasTexts(doc, "body", "content-type") && has(asObject(doc["properties"]), "delivery_info"), "body")
}

func openKombu(o opener, doc object, path []string) *Layer {
	spelt := quoted
	if at(doc, "properties", "body_encoding") == "base64" {
		spelt = quotedBase64
	}
	layer := carry(Kombu, o.body, doc, path, spelt)
	layer.Headers = headersOf(doc["headers"])
	return layer
}

func findCloudEvent(doc object) []string {
	switch {
	case !hasTexts(doc, "specversion", "type", "source"):
		return nil
	case hasTexts(doc, "data_base64"):
		return []string{"data_base64"}
	}
	return pathIf(has(doc, "data"), "data")
}

func findDapr(doc object) []string {
	if !hasTexts(doc, "pubsubname", "topic") {
		return nil
	}
	return findCloudEvent(doc)
}

func openCloudEvent(kind Kind) func(opener, object, []string) *Layer {
	return func(o opener, doc object, path []string) *Layer {
		spelt := inline
		if path[0] == "data_base64" {
			spelt = quotedBase64
		} else if hasTexts(doc, "data") {
			spelt = quoted
		}
		layer := carry(kind, o.body, doc, path, spelt)
		layer.contentType = asText(doc["datacontenttype"])
		return layer
	}
}

func findEventBridge(doc object) []string {
	return pathIf(hasTexts(doc, "detail-type", "source") && has(doc, "detail"), "detail")
}

func findMassTransit(doc object) []string {
	return pathIf(has(doc, "message") && strings.HasPrefix(asText(at(doc["messageType"], "0")), "urn:message:"), "message")
}

func findConnect(doc object) []string {
	describes := doc["schema"] == nil || hasTexts(asObject(doc["schema"]), "type")
	return pathIf(len(doc) == 2 && has(doc, "schema") && has(doc, "payload") && describes, "payload")
}

func openInline(kind Kind) func(opener, object, []string) *Layer {
	return func(o opener, doc object, path []string) *Layer { return carry(kind, o.body, doc, path, inline) }
}

// Text returns a field of the envelope as text, or "". The path can have indexes.
func (l *Layer) Text(path ...string) string { return asText(at(l.Fields, path...)) }

// LacksFields says whether a Connect payload has a field that its schema does not list.
func (l *Layer) LacksFields() bool {
	listed, isStruct := at(l.Fields, "schema", "fields").([]any)
	for name := range parseObject(l.Inner) {
		if isStruct && !slices.ContainsFunc(listed, func(field any) bool { return at(field, "field") == name }) {
			return true
		}
	}
	return false
}

// IsFaultEvent says whether a MassTransit envelope holds a Fault<T>.
func (l *Layer) IsFaultEvent() bool {
	return strings.HasPrefix(l.Text("messageType", "0"), "urn:message:MassTransit:Fault")
}
