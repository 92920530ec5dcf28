/** The TypeScript SDK of DLQ Gateway, for Node.js. The API's messages and enums are under `v1`. */
export { Code } from "@connectrpc/connect";

export { Client, type ClientOptions, type ServiceClient } from "./client.js";
export { bodyOf, consume, type ConsumeOptions, type Delivery, type Handler } from "./consume.js";
export {
  checkVerdict,
  type FieldViolation,
  GatewayError,
  PermanentError,
  type PermanentReason,
  TransientError,
  type TransientReason,
} from "./errors.js";
export type { Plain } from "./plain.js";
export * as v1 from "./v1.js";
