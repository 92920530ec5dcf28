package schemas

import (
	"cmp"
	"context"
	"encoding/binary"
	"strconv"

	"github.com/google/uuid"
	"google.golang.org/protobuf/reflect/protoreflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

const (
	// frameSize covers the zero byte and the big-endian schema id that start a payload
	// in Confluent's wire format.
	frameSize = 5
	// IDHeader holds that frame in place of the payload. It can also hold a byte
	// of 1 and a GUID.
	IDHeader      = "__value_schema_id"
	guidFrameSize = 17
)

// schemaID names a schema by its number or by its GUID.
type schemaID struct {
	isGUID bool
	number uint32
	guid   uuid.UUID
}

func (id schemaID) String() string {
	if id.isGUID {
		return id.guid.String()
	}
	return strconv.FormatUint(uint64(id.number), 10)
}

func (id schemaID) path() string {
	if id.isGUID {
		return "/schemas/guids/" + id.String()
	}
	return "/schemas/ids/" + id.String()
}

// cutSchemaID reads the id that starts a frame.
func cutSchemaID(frame string) (id schemaID, rest string, ok bool) {
	switch {
	case len(frame) >= frameSize && frame[0] == 0:
		return schemaID{number: binary.BigEndian.Uint32([]byte(frame[1:frameSize]))}, frame[frameSize:], true
	case len(frame) >= guidFrameSize && frame[0] == 1:
		return schemaID{isGUID: true, guid: uuid.UUID([]byte(frame[1:guidFrameSize]))}, frame[guidFrameSize:], true
	}
	return schemaID{}, "", false
}

func (r *registry) decode(ctx context.Context, body string) (document, error) {
	id, _, ok := cutSchemaID(body)
	if !ok || id.isGUID {
		return nil, malformed("not in the registry's wire format: it must start with a zero byte and a schema id")
	}
	schema, err := r.schema(ctx, id)
	if err != nil {
		return nil, err
	}
	return decodeFramed(ctx, schema, body, frameSize)
}

// forMessage returns the codec to read a message's payload with. That is c, unless
// c is a registry and the message names its schema in a header.
func forMessage(c codec, m *dlqv1.Message) codec {
	r, isRegistry := c.(*registry)
	if !isRegistry {
		return c
	}
	id, indexes, ok := cutSchemaID(string(envelope.Value(envelope.Find(m, IDHeader))))
	if !ok {
		return c
	}
	return &headerCodec{registry: r, id: id, indexes: indexes}
}

// headerCodec reads a payload whose frame is in a header.
type headerCodec struct {
	registry *registry
	id       schemaID
	indexes  string
}

func (c *headerCodec) decode(ctx context.Context, body string) (document, error) {
	schema, err := c.registry.schema(ctx, c.id)
	if err != nil {
		return nil, err
	}
	if file, isProto := schema.(*indexedProtoCodec); isProto {
		schema, _, err = file.choose(cmp.Or(c.indexes, "\x00"))
		if err != nil {
			return nil, err
		}
	}
	return schema.decode(ctx, body)
}

// rawBytesCodec reads the Avro schema "bytes", whose length Confluent's serializers leave out.
type rawBytesCodec struct{ schema *avroType }

func (c rawBytesCodec) decode(ctx context.Context, body string) (document, error) {
	return c.schema.decode(ctx, string(binary.AppendVarint(nil, int64(len(body))))+body)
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
	message, used, err := c.choose(body)
	if err != nil {
		return nil, err
	}
	return decodeFramed(ctx, message, body, used)
}

// choose reads the indexes that start data. It returns their message, and their size in bytes.
func (c *indexedProtoCodec) choose(data string) (codec, int, error) {
	const damaged = "not in the registry's wire format: the message indexes are damaged"
	head := []byte(data[:min(len(data), maxDepth*binary.MaxVarintLen32)])
	count, used := binary.Varint(head)
	if used <= 0 || count < 0 || count > maxDepth {
		return nil, 0, malformed(damaged)
	}
	indexes := make([]int64, max(count, 1))
	for i := range count {
		index, size := binary.Varint(head[used:])
		if size <= 0 || index < 0 {
			return nil, 0, malformed(damaged)
		}
		indexes[i] = index
		used += size
	}
	var message protoreflect.MessageDescriptor
	candidates := c.file.Messages()
	for _, index := range indexes {
		if index >= int64(candidates.Len()) {
			return nil, 0, newFault(dlqv1.Reason_REASON_UNKNOWN_SCHEMA, "", "the payload names a message that its schema lacks")
		}
		message = candidates.Get(int(index))
		candidates = message.Messages()
	}
	return &protoCodec{protoFiles: c.protoFiles, message: message}, used, nil
}
