import { anyUnpack } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError } from "@connectrpc/connect";

import { type BadRequest, BadRequestSchema } from "./gen/google/rpc/error_details_pb.js";
import { Reason, type Verdict } from "./v1.js";

// Connect reports a connection that was reset under a call as Canceled.
const transientCodes = new Set([
  Code.Aborted,
  Code.Canceled,
  Code.DeadlineExceeded,
  Code.Internal,
  Code.ResourceExhausted,
  Code.Unavailable,
  Code.Unknown,
]);

/** What is wrong with one field of a request. */
export interface FieldViolation {
  /** A JSON path, such as "filter.groupId". */
  readonly field: string;
  readonly description: string;
}

/** A call, or one item of a batch, that the gateway refused or never answered. */
export class GatewayError extends Error {
  override readonly name = "GatewayError";

  constructor(
    readonly code: Code,
    message: string,
    /** The fields that made the request invalid. */
    readonly violations: readonly FieldViolation[] = [],
  ) {
    super(message);
  }

  /** Whether the same call can succeed later. The failed call may still have taken effect. */
  get transient(): boolean {
    return transientCodes.has(this.code);
  }
}

const permanentReasons = [
  Reason.EXPIRED,
  Reason.MALFORMED_PAYLOAD,
  Reason.MISSING_ENTITY,
  Reason.REJECTED,
  Reason.SCHEMA_VIOLATION,
  Reason.TOO_LARGE,
  Reason.UNKNOWN_SCHEMA,
  Reason.UNROUTABLE,
] as const;
const transientReasons = [Reason.DEPENDENCY_UNAVAILABLE, Reason.RATE_LIMITED, Reason.TIMEOUT] as const;

/** The reasons that no retry can cure. */
export type PermanentReason = (typeof permanentReasons)[number];
/** The reasons that a retry may cure. */
export type TransientReason = (typeof transientReasons)[number];

/**
 * Thrown by a handler, or the cause of what it throws, has the message dead-lettered at once instead of retried.
 * The name of a subclass becomes the letter's error type.
 */
export class PermanentError extends Error {
  readonly reason: PermanentReason;

  constructor(message: string, reason: PermanentReason = Reason.REJECTED, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.reason = permanentReasons.includes(reason) ? reason : Reason.REJECTED;
  }
}

/** Thrown by a handler, says why a retry may succeed. Timeouts and connection errors need no such mark. */
export class TransientError extends Error {
  readonly reason: TransientReason;

  constructor(message: string, reason: TransientReason = Reason.DEPENDENCY_UNAVAILABLE, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
    this.reason = transientReasons.includes(reason) ? reason : Reason.DEPENDENCY_UNAVAILABLE;
  }
}

/** Returns the verdict of one item of a batch, or throws its GatewayError. */
export function checkVerdict(verdict: Verdict): Verdict {
  const { status } = verdict;
  if (status?.code) {
    const badRequests = status.details.flatMap((detail) => anyUnpack(detail, BadRequestSchema) ?? []);
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- Code has gRPC's numbers.
    throw new GatewayError(status.code, status.message, violationsOf(badRequests));
  }
  return verdict;
}

/** Converts the failure of a call. */
export function fromCallError(thrown: unknown): GatewayError {
  const error = ConnectError.from(thrown);
  return new GatewayError(error.code, error.rawMessage, violationsOf(error.findDetails(BadRequestSchema)));
}

function violationsOf(badRequests: BadRequest[]): FieldViolation[] {
  return badRequests.flatMap((bad) => bad.fieldViolations).map(({ field, description }) => ({ field, description }));
}
