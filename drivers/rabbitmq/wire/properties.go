package wire

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	amqp "github.com/rabbitmq/amqp091-go"
	"google.golang.org/protobuf/encoding/protowire"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Driver is the name of the driver, in configuration and in stored properties.
const Driver = "rabbitmq"

// The properties are in protobuf wire format, with these field numbers. A property
// at its default is left out; the default delivery mode is persistent.
const (
	firstVersion = 1
	// routingVersion adds the exchange and routing key. It is written only with them.
	routingVersion = 2

	deliveryModeField    = 1
	priorityField        = 2
	timestampField       = 3
	contentEncodingField = 4
	correlationIDField   = 5
	replyToField         = 6
	expirationField      = 7
	typeField            = 8
	userIDField          = 9
	appIDField           = 10
	contentTypeField     = 11 // only when it is not text
	exchangeField        = 12
	routingKeyField      = 13
)

var errDamagedProperties = errors.New("the message's RabbitMQ properties are damaged")

func isText(s string) bool {
	return utf8.ValidString(s) && !strings.Contains(s, "\x00")
}

func packProperties(d *amqp.Delivery) *dlqv1.BrokerProperties {
	var data []byte
	number := func(field protowire.Number, value uint64, present bool) {
		if present {
			data = protowire.AppendVarint(protowire.AppendTag(data, field, protowire.VarintType), value)
		}
	}
	text := func(field protowire.Number, value string) {
		if value != "" {
			data = protowire.AppendString(protowire.AppendTag(data, field, protowire.BytesType), value)
		}
	}
	number(deliveryModeField, uint64(d.DeliveryMode), d.DeliveryMode != amqp.Persistent)
	number(priorityField, uint64(d.Priority), d.Priority != 0)
	number(timestampField, uint64(d.Timestamp.Unix()), !d.Timestamp.IsZero())
	text(contentEncodingField, d.ContentEncoding)
	text(correlationIDField, d.CorrelationId)
	text(replyToField, d.ReplyTo)
	text(expirationField, d.Expiration)
	text(typeField, d.Type)
	text(userIDField, d.UserId)
	text(appIDField, d.AppId)
	if !isText(d.ContentType) {
		text(contentTypeField, d.ContentType)
	}
	version := uint32(firstVersion)
	if d.Exchange != "" || d.RoutingKey != "" {
		version = routingVersion
		text(exchangeField, d.Exchange)
		text(routingKeyField, d.RoutingKey)
	}
	if data == nil {
		return nil
	}
	return &dlqv1.BrokerProperties{Driver: Driver, Version: version, Data: data}
}

// unpackProperties ignores another driver's properties.
func unpackProperties(properties *dlqv1.BrokerProperties, p *amqp.Publishing, routing *Routing) error {
	if properties.GetDriver() != Driver {
		return nil
	}
	if version := properties.GetVersion(); version < firstVersion || version > routingVersion {
		return fmt.Errorf("the message's RabbitMQ properties have version %d, and this release reads versions %d and %d",
			version, firstVersion, routingVersion)
	}
	texts := map[protowire.Number]*string{
		contentEncodingField: &p.ContentEncoding, correlationIDField: &p.CorrelationId, replyToField: &p.ReplyTo,
		expirationField: &p.Expiration, typeField: &p.Type, userIDField: &p.UserId, appIDField: &p.AppId,
		contentTypeField: &p.ContentType, exchangeField: &routing.Exchange, routingKeyField: &routing.Key,
	}
	for data := properties.GetData(); len(data) > 0; {
		field, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return errDamagedProperties
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		value := data[tagSize:size]
		data = data[size:]
		number, _ := protowire.ConsumeVarint(value)
		switch {
		case kind == protowire.BytesType && texts[field] != nil:
			*texts[field], _ = protowire.ConsumeString(value)
		case kind == protowire.VarintType && field == deliveryModeField:
			p.DeliveryMode = uint8(number)
		case kind == protowire.VarintType && field == priorityField:
			p.Priority = uint8(number)
		case kind == protowire.VarintType && field == timestampField:
			p.Timestamp = time.Unix(int64(number), 0)
		default:
			return errDamagedProperties
		}
	}
	return nil
}
