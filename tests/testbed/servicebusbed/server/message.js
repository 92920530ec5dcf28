// A stored message. It keeps the bytes that the sender wrote, because rhea decodes
// every number to a JavaScript one and would lose the types that tests check.
'use strict';

const { types } = require('rhea');

const HEADER = 0x70;
const DELIVERY_ANNOTATIONS = 0x71;
const ANNOTATIONS = 0x72;
const PROPERTIES = 0x73;
const APPLICATION_PROPERTIES = 0x74;
const DATA = 0x75;
const MAP8 = 0xc1;
// The names that rules use for fields of the properties section, by place.
const SYSTEM_PROPERTIES = { 0: 'messageid', 2: 'to', 3: 'label', 4: 'replyto', 5: 'correlationid', 6: 'contenttype', 10: 'sessionid', 12: 'replytosessionid' };

function encode(typed) {
  const writer = new types.Writer();
  writer.write(typed);
  return writer.toBuffer();
}

// Yields each value in a buffer, decoded, with its bytes and the bytes after its descriptor.
function* values(buffer) {
  const reader = new types.Reader(buffer);
  while (reader.remaining()) {
    const start = reader.position;
    reader.read_constructor();
    const bareStart = reader.position - 1;
    reader.position = start;
    const typed = reader.read();
    yield { typed, bytes: buffer.subarray(start, reader.position), bare: buffer.subarray(bareStart, reader.position) };
  }
}

// Reads a map into key => {value, bytes}, where bytes is the encoded key and value.
function readMap(bare) {
  const items = [...values(bare.subarray(bare[0] === MAP8 ? 3 : 9))];
  const entries = new Map();
  for (let i = 0; i < items.length; i += 2) {
    entries.set(items[i].typed.value, { value: items[i + 1].typed.value, bytes: Buffer.concat([items[i].bytes, items[i + 1].bytes]) });
  }
  return entries;
}

function writeMap(section, entries) {
  if (entries.size === 0) return Buffer.alloc(0);
  const items = Buffer.concat([...entries.values()].map((entry) => entry.bytes));
  const head = Buffer.from([0x00, 0x53, section, 0xd1, 0, 0, 0, 0, 0, 0, 0, 0]);
  head.writeUInt32BE(items.length + 4, 4);
  head.writeUInt32BE(entries.size * 2, 8);
  return Buffer.concat([head, items]);
}

class Message {
  constructor(buffer) {
    this.buffer = buffer;
    this.annotations = new Map();
    this.applicationProperties = new Map();
    this.properties = Buffer.from([0x00, 0x53, PROPERTIES, 0x45]);
    this.rest = [];
    this.deliveryCount = 0;
    this.hops = 0;
    this.system = {};
    for (const { typed, bytes, bare } of values(buffer)) {
      switch (typed.descriptor.value) {
        case HEADER:
          [, this.priority, this.ttl] = types.unwrap(typed.value);
          break;
        case DELIVERY_ANNOTATIONS:
          break;
        case ANNOTATIONS:
          this.annotations = readMap(bare);
          break;
        case PROPERTIES:
          this.properties = bytes;
          for (const [i, name] of Object.entries(SYSTEM_PROPERTIES)) this.system[name] = typed.value[i]?.value ?? undefined;
          [this.id, this.session] = [this.system.messageid, this.system.sessionid];
          break;
        case APPLICATION_PROPERTIES:
          this.applicationProperties = readMap(bare);
          break;
        default:
          this.rest.push(bytes);
      }
    }
  }

  // Returns the messages in a batch transfer.
  static unbatch(buffer) {
    return [...values(buffer)].filter(({ typed }) => typed.descriptor.value === DATA).map(({ typed }) => new Message(typed.value));
  }

  get partitionKey() {
    return this.session ?? this.annotations.get('x-opt-partition-key')?.value;
  }

  annotate(name, typed) {
    this.annotations.set(name, { value: typed.value, bytes: Buffer.concat([encode(types.wrap_symbol(name)), encode(typed)]) });
  }

  setProperty(name, value) {
    this.applicationProperties.set(name, { value, bytes: Buffer.concat([encode(types.wrap_string(name)), encode(types.wrap(value))]) });
  }

  toBuffer() {
    const header = types.List32([
      types.wrap_boolean(true),
      types.wrap_ubyte(this.priority ?? 4),
      this.ttl ? types.wrap_uint(this.ttl) : types.Null(),
      types.wrap_boolean(false),
      types.wrap_uint(this.deliveryCount),
    ]);
    return Buffer.concat([
      encode(types.described_nc(types.wrap_ulong(HEADER), header)),
      writeMap(ANNOTATIONS, this.annotations),
      this.properties,
      writeMap(APPLICATION_PROPERTIES, this.applicationProperties),
      ...this.rest,
    ]);
  }
}

module.exports = { Message };
