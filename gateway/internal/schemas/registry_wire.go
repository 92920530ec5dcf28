package schemas

import (
	"context"
	"encoding/binary"

	"google.golang.org/protobuf/reflect/protoreflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// frameSize covers the zero byte and the big-endian schema id that start a payload
// in Confluent's wire format.
const frameSize = 5

func (r *registry) decode(ctx context.Context, body string) (document, error) {
	if len(body) < frameSize || body[0] != 0 {
		return nil, malformed("not in the registry's wire format: it must start with a zero byte and a schema id")
	}
	schema, err := r.schema(ctx, binary.BigEndian.Uint32([]byte(body[1:frameSize])))
	if err != nil {
		return nil, err
	}
	return decodeFramed(ctx, schema, body, frameSize)
}

// framedDocument puts back, after a patch, the bytes that came before the payload.
type framedDocument struct {
	document
	frame string
}

func decodeFramed(ctx context.Context, c codec, body string, size int) (document, error) {
	doc, err := c.decode(ctx, body[size:])
	if err != nil {
		return nil, err
	}
	return &framedDocument{document: doc, frame: body[:size]}, nil
}

func (d *framedDocument) patch(changes map[string]any) ([]byte, error) {
	patched, err := d.document.patch(changes)
	if err != nil {
		return nil, err
	}
	return append([]byte(d.frame), patched...), nil
}

// indexedProtoCodec reads Protobuf that starts with the way to its message type in
// a file: a count, then that many indexes, as zigzag varints. A count of 0 means the
// first message.
type indexedProtoCodec struct {
	*protoFiles
	file protoreflect.FileDescriptor
}

func (c *indexedProtoCodec) decode(ctx context.Context, body string) (document, error) {
	const damaged = "not in the registry's wire format: the message indexes are damaged"
	head := []byte(body[:min(len(body), maxDepth*binary.MaxVarintLen32)])
	count, used := binary.Varint(head)
	if used <= 0 || count < 0 || count > maxDepth {
		return nil, malformed(damaged)
	}
	indexes := make([]int64, max(count, 1))
	for i := range count {
		var size int
		if indexes[i], size = binary.Varint(head[used:]); size <= 0 || indexes[i] < 0 {
			return nil, malformed(damaged)
		}
		used += size
	}
	var message protoreflect.MessageDescriptor
	candidates := c.file.Messages()
	for _, index := range indexes {
		if index >= int64(candidates.Len()) {
			return nil, newFault(dlqv1.Reason_REASON_UNKNOWN_SCHEMA, "", "the payload names a message that its schema lacks")
		}
		message = candidates.Get(int(index))
		candidates = message.Messages()
	}
	return decodeFramed(ctx, &protoCodec{protoFiles: c.protoFiles, message: message}, body, used)
}
