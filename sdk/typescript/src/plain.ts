// Turns the plain objects that callers write into messages. The protobuf runtime would drop
// a member of a oneof that is given by its own name, and any field that it does not know.
import type { DescField, DescMessage, DescOneof, Message, MessageShape, UnknownField } from "@bufbuild/protobuf";
import { isFieldError, reflect, type ReflectMessage } from "@bufbuild/protobuf/reflect";
import { type Timestamp, timestampFromDate, TimestampSchema } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";

import { GatewayError } from "./errors.js";

/** A message as a caller may write it. Every field is optional, and a member of a oneof can go by its own name. */
export type Plain<M> = { [Name in keyof M]?: Value<M[Name]> | undefined } & {
  [Member in Members<M> as Member["case"]]?: Value<Member["value"]> | undefined;
};

type Members<M> = Extract<M[keyof M], { case: string; value: unknown }>;

type Value<T> = T extends Timestamp
  ? Plain<T> | Date
  : T extends Message
    ? Plain<T>
    : T extends readonly (infer Item)[]
      ? readonly Value<Item>[]
      : T extends { case: string; value: infer Inner }
        ? { case: T["case"]; value: Value<Inner> }
        : T extends bigint
          ? bigint | number
          : T;

type Fields = Record<string, unknown>;

/** Converts a request, or throws an InvalidArgument error that names the field. */
export function fromPlain<Schema extends DescMessage>(schema: Schema, request: unknown): MessageShape<Schema> {
  return convert(schema, request ?? {}, "").message as MessageShape<Schema>;
}

function convert(schema: DescMessage, input: unknown, path: string): ReflectMessage {
  if (input instanceof Date && schema.typeName === TimestampSchema.typeName) {
    if (Number.isNaN(input.getTime())) refuse(path, "is an invalid date");
    return reflect(schema, timestampFromDate(input));
  }
  const fields = asFields(input, path);
  const known = [...schema.fields, ...schema.oneofs].map(({ localName }) => localName);
  for (const name of Object.keys(fields)) {
    if (!known.includes(name) && name !== "$typeName" && name !== "$unknown") {
      refuse(child(path, name), `is not a field of ${schema.name}, which has ${known.join(", ")}`);
    }
  }
  const message = reflect(schema);
  for (const member of schema.members) {
    const [field, value] = member.kind === "oneof" ? chosen(member, fields, path) : [member, fields[member.localName]];
    if (field && isGiven(value)) assign(message, field, value, child(path, field.localName));
  }
  if (Array.isArray(fields.$unknown)) message.setUnknown(fields.$unknown as UnknownField[]);
  return message;
}

/** A member by its own name wins over the `{ case, value }` form, so that `{ ...message, text }` replaces a body. */
function chosen(oneof: DescOneof, fields: Fields, path: string): [DescField | undefined, unknown] {
  const [named, rival] = oneof.fields.filter(({ localName }) => isGiven(fields[localName]));
  if (named && rival) refuse(child(path, rival.localName), `cannot be given together with ${named.localName}`);
  const tagged = fields[oneof.localName];
  if (!isGiven(tagged)) return [named, named && fields[named.localName]];

  const names = oneof.fields.map(({ localName }) => localName).join(" or ");
  const { case: name, value, ...rest } = isFields(tagged) ? tagged : { case: undefined, value: tagged };
  const field = oneof.fields.find(({ localName }) => localName === name);
  if (Object.keys(rest).length > 0 || (!field && (isGiven(name) || isGiven(value)))) {
    refuse(child(path, oneof.localName), `is a choice: give ${names} in its place`);
  }
  return named ? [named, fields[named.localName]] : [field, value];
}

function assign(message: ReflectMessage, field: DescField, value: unknown, path: string): void {
  const item = (input: unknown, at: string): unknown => (field.message ? convert(field.message, input, at) : input);
  try {
    if (field.fieldKind === "list") {
      if (!Array.isArray(value)) refuse(path, "must be an array");
      const list = message.get(field);
      for (const [index, input] of value.entries()) list.add(item(input, `${path}[${String(index)}]`));
    } else if (field.fieldKind === "map") {
      const map = message.get(field);
      for (const [key, input] of Object.entries(asFields(value, path))) map.set(key, item(input, child(path, key)));
    } else {
      message.set(field, item(value, path));
    }
  } catch (error) {
    // The runtime's own message quotes the value, which can be a payload.
    if (isFieldError(error)) refuse(path, "has a value of the wrong type, or out of range");
    throw error;
  }
}

function isGiven(value: unknown): boolean {
  return value !== undefined && value !== null;
}

function isFields(value: unknown): value is Fields {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function asFields(value: unknown, path: string): Fields {
  return isFields(value) ? value : refuse(path, "must be an object");
}

function child(path: string, name: string): string {
  return path ? `${path}.${name}` : name;
}

function refuse(field: string, description: string): never {
  throw new GatewayError(Code.InvalidArgument, `${field || "the request"} ${description}`, [{ field, description }]);
}
