// Converts an amqplib message to the forms that the gateway's RabbitMQ driver stores.
// amqplib does not tell a number's type, so a whole number becomes an int64 and any other a float64.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import type { Message } from "amqplib";

import { fromPlain, type Plain } from "./plain.js";
import * as v1 from "./v1.js";

const persistent = 2;
/** The end of the year 9999, after which a protobuf timestamp is invalid. */
const lastSecond = 253_402_300_799;

type Table = Record<string, unknown>;

/** The properties that amqplib leaves untyped. */
type Properties = Partial<Record<"deliveryMode" | "priority" | "timestamp", number>> &
  Partial<
    Record<"contentEncoding" | "correlationId" | "replyTo" | "expiration" | "type" | "userId" | "appId", string>
  > & {
    contentType?: string;
    messageId?: string;
    headers?: Table | undefined;
  };

/** Returns a delivery of a queue as the gateway's message. */
export function decode(native: Message, queue: string): v1.Message {
  const { messageId, contentType, headers: table } = native.properties as Properties;
  const headers: Plain<v1.Header>[] = [];
  const message: Plain<v1.Message> = {
    id: messageId || undefined,
    data: native.content,
    contentType,
    headers,
    origin: { address: queue },
    properties: pack(native, queue),
  };
  for (const name of Object.keys(table ?? {}).sort()) {
    const value = table?.[name];
    if (name === "dlq-key" && typeof value === "string") message.key = value;
    else headers.push({ name, ...header(value) });
  }
  return fromPlain(v1.MessageSchema, message);
}

function header(value: unknown): Plain<v1.Header> {
  if (value === null || value === undefined) return {};
  if (typeof value === "string") return { text: value };
  if (typeof value === "boolean") return { boolean: value };
  if (typeof value === "number") return isInt64(value) ? { integer: BigInt(value) } : { real: value };
  if (value instanceof Uint8Array) return { data: value };
  const seconds = timestampOf(value);
  if (seconds !== undefined) {
    return seconds <= lastSecond
      ? { time: { seconds } }
      : { integer: BigInt.asIntN(64, BigInt(seconds)), wireType: "timestamp" };
  }
  const decimal = decimalOf(value);
  if (decimal) return { text: decimal, wireType: "decimal" };
  return { text: JSON.stringify(nested(value)), wireType: Array.isArray(value) ? "array" : "table" };
}

/** Returns a value as JSON, in which an object of one key names each type that JSON lacks. */
function nested(value: unknown): unknown {
  if (typeof value === "number") return isInt64(value) ? value : { float64: String(value) };
  if (value === null || typeof value !== "object") return value;
  if (value instanceof Uint8Array) return { bytes: Buffer.from(value).toString("base64") };
  if (Array.isArray(value)) return value.map(nested);
  const seconds = timestampOf(value);
  if (seconds !== undefined) return { timestamp: String(BigInt.asIntN(64, BigInt(seconds))) };
  const decimal = decimalOf(value);
  if (decimal) return { decimal };
  return {
    table: Object.fromEntries(Object.entries(value).map(([name, entry]) => [encodeURIComponent(name), nested(entry)])),
  };
}

function isInt64(value: number): boolean {
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63;
}

// amqplib marks two types with the key "!". A producer's own table can have that key too, so check the whole shape.

function timestampOf(value: unknown): number | undefined {
  const { "!": type, value: seconds } = value as Table;
  return type === "timestamp" && typeof seconds === "number" && Number.isInteger(seconds) && seconds >= 0
    ? seconds
    : undefined;
}

function decimalOf(value: unknown): string | undefined {
  const { "!": type, value: parts } = value as Table;
  const { places, digits } = (parts ?? {}) as Table;
  if (type !== "decimal" || typeof places !== "number" || typeof digits !== "number") return undefined;
  // amqplib reads the digits as unsigned, and the gateway as signed.
  return `${String(digits | 0)}e-${String(places)}`;
}

/** Packs what Message has no field for, in protobuf wire format. The field numbers are the driver's. */
function pack({ fields, properties: untyped }: Message, queue: string): Plain<v1.BrokerProperties> | undefined {
  const { deliveryMode = 0, priority, timestamp, ...texts } = untyped as Properties;
  const writer = new BinaryWriter();
  const number = (field: number, value: number | undefined): void => {
    if (value !== undefined) writer.tag(field, WireType.Varint).uint64(BigInt.asUintN(64, BigInt(value)));
  };
  const text = (field: number, value: string | undefined): void => {
    if (value) writer.tag(field, WireType.LengthDelimited).string(value);
  };
  const { exchange } = fields;
  const routingKey = !exchange && fields.routingKey === queue ? "" : fields.routingKey; // The origin says the same.
  number(1, deliveryMode === persistent ? undefined : deliveryMode);
  number(2, priority || undefined);
  number(3, timestamp);
  text(4, texts.contentEncoding);
  text(5, texts.correlationId);
  text(6, texts.replyTo);
  text(7, texts.expiration);
  text(8, texts.type);
  text(9, texts.userId);
  text(10, texts.appId);
  text(12, exchange);
  text(13, routingKey);
  const data = writer.finish();
  return data.length > 0 ? { driver: "rabbitmq", version: exchange || routingKey ? 2 : 1, data } : undefined;
}
