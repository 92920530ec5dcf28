package store

import (
	"errors"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// A record is an ordinary encoded dlq.v1.Letter. Package proto uses reflection for each
// oneof, so four headers cost more than all the rest. This file handles the usual header,
// which is a name and a text. It leaves everything else to proto.

// The numbers of fields in the API.
const (
	letterMessage protowire.Number = 6
	messageHeader protowire.Number = 8
	headerName    protowire.Number = 1
	headerText    protowire.Number = 3
)

var errDamagedRecord = errors.New("the record is not a whole letter")

// marshalRecord encodes a letter that is given in three parts: message has no headers, and letter no message.
func marshalRecord(letter *dlqv1.Letter, message *dlqv1.Message, headers []*dlqv1.Header) ([]byte, error) {
	inner, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, 0, 256), message)
	for i := 0; i < len(headers) && err == nil; i++ {
		inner, err = appendHeader(inner, headers[i])
	}
	if err != nil {
		return nil, err
	}
	record := make([]byte, 0, fieldSize(len(inner))+proto.Size(letter))
	return proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(appendField(record, letterMessage, inner), letter)
}

func appendHeader(message []byte, h *dlqv1.Header) ([]byte, error) {
	value, isText := h.GetValue().(*dlqv1.Header_Text)
	usual := isText && h.GetName() != "" && len(h.GetNameData()) == 0 && h.GetWireType() == "" && len(h.ProtoReflect().GetUnknown()) == 0
	if !usual || !utf8.ValidString(h.GetName()) || !utf8.ValidString(value.Text) {
		data, err := proto.Marshal(h)
		return appendField(message, messageHeader, data), err
	}
	message = protowire.AppendTag(message, messageHeader, protowire.BytesType)
	message = protowire.AppendVarint(message, uint64(fieldSize(len(h.GetName()))+fieldSize(len(value.Text))))
	return appendField(appendField(message, headerName, h.GetName()), headerText, value.Text), nil
}

// fieldSize is the size of a field that has a number below 16 and this many bytes.
func fieldSize(content int) int { return 1 + protowire.SizeBytes(content) }

func appendField[T string | []byte](data []byte, number protowire.Number, content T) []byte {
	data = protowire.AppendTag(data, number, protowire.BytesType)
	return append(protowire.AppendVarint(data, uint64(len(content))), content...)
}

// unmarshalRecord is proto.Unmarshal for a letter that must have a message.
func unmarshalRecord(record []byte) (*dlqv1.Letter, error) {
	messages, letterRest, err := takeFields(record, letterMessage, make([][]byte, 0, 1))
	if err != nil || len(messages) != 1 {
		return nil, errDamagedRecord
	}
	headers, messageRest, err := takeFields(messages[0], messageHeader, make([][]byte, 0, 16))
	letter, message := &dlqv1.Letter{}, &dlqv1.Message{}
	if err := errors.Join(err, proto.Unmarshal(letterRest, letter), proto.Unmarshal(messageRest, message)); err != nil {
		return nil, err
	}
	letter.Message = message
	message.Headers, err = unmarshalHeaders(headers)
	return letter, err
}

func unmarshalHeaders(encoded [][]byte) ([]*dlqv1.Header, error) {
	if len(encoded) == 0 {
		return nil, nil
	}
	headers := make([]*dlqv1.Header, len(encoded))
	room := make([]struct {
		header dlqv1.Header
		value  dlqv1.Header_Text
	}, len(encoded))
	for i, data := range encoded {
		header, value := &room[i].header, &room[i].value
		name, rest, hasName := cutText(data, headerName)
		text, rest, hasText := cutText(rest, headerText)
		if hasName && hasText && len(rest) == 0 {
			header.Name, value.Text, header.Value = name, text, value
		} else if err := proto.Unmarshal(data, header); err != nil {
			return nil, err
		}
		headers[i] = header
	}
	return headers, nil
}

// cutText returns the first field and what follows it, if that field has the number and is valid UTF-8.
func cutText(data []byte, number protowire.Number) (text string, rest []byte, found bool) {
	if len(data) == 0 || uint64(data[0]) != protowire.EncodeTag(number, protowire.BytesType) {
		return "", nil, false
	}
	content, size := protowire.ConsumeBytes(data[1:])
	if size < 0 || !utf8.Valid(content) {
		return "", nil, false
	}
	return string(content), data[1+size:], true
}

// takeFields appends the contents of a message's fields with a number, and returns the message without them.
func takeFields(message []byte, number protowire.Number, contents [][]byte) (_ [][]byte, others []byte, err error) {
	for len(message) > 0 {
		found, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, nil, errDamagedRecord
		}
		if found == number && kind == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(message)
			content, _ := protowire.ConsumeBytes(message[tagSize:])
			contents = append(contents, content)
		} else if others == nil {
			others = append(make([]byte, 0, min(len(message), 256)), message[:size]...)
		} else {
			others = append(others, message[:size]...)
		}
		message = message[size:]
	}
	return contents, others, nil
}
