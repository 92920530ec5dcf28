// Carries a message's W3C trace context into its handler.
import type * as OpenTelemetry from "@opentelemetry/api";

import type * as v1 from "./v1.js";

const names = ["traceparent", "tracestate", "baggage"];

/** OpenTelemetry is an optional dependency. */
let loaded: Promise<typeof OpenTelemetry | undefined> | undefined;

/** Returns a message's trace headers, under lower-case names. */
export function traceHeaders(message: v1.Message): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { name, value } of message.headers) {
    if (names.includes(name.toLowerCase()) && (value.case === "text" || value.case === "data")) {
      headers[name.toLowerCase()] = Buffer.from(value.value).toString();
    }
  }
  return headers;
}

/** Calls a handler with a message's trace context as the active one, if OpenTelemetry is installed. */
export async function traced(message: v1.Message, handle: () => unknown): Promise<unknown> {
  const headers = traceHeaders(message);
  if (Object.keys(headers).length === 0) return handle();
  loaded ??= import("@opentelemetry/api").catch(() => undefined);
  const api = await loaded;
  if (!api) return handle();

  const { context, propagation, trace } = api;
  const extracted = propagation.extract(context.active(), headers);
  const current = trace.getActiveSpan();
  // A span that is already in the message's trace is the nearer parent.
  const keep = current && current.spanContext().traceId === trace.getSpanContext(extracted)?.traceId;
  return context.with(keep ? trace.setSpan(extracted, current) : extracted, handle);
}
