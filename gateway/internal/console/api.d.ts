// The parts of proto/dlq/v1 that the console uses, as they travel over REST.
declare namespace Api {
  type Int64 = string;
  /** RFC 3339, or absent when unset. */
  type Time = string | undefined;
  /** Seconds with an "s" suffix, or absent when unset. */
  type Duration = string | undefined;
  type Paged<T> = T & { nextPageToken: string };

  interface Caller { name: string; roles: string[]; version: string }

  type Counts = Record<
    "received" | "retrying" | "parked" | "dead" | "sending" | "inDoubt" | "sent" | "resolved" | "discarded" | "purged",
    Int64
  >;
  interface Route {
    name: string; broker: string; driver: string; source: string; deadLetters: string; owner: string;
    paused: boolean; removed: boolean; health: { state: string; message: string };
    counts: Counts; oldestDeadTime: Time; storedBytes: Int64; policy: RoutePolicy | undefined;
  }
  interface RoutePolicy {
    replayTo: string; confirms: boolean; idempotencyKey: string; orderingMode: string; orderingKey: string;
    inlineRetries: string[]; delayedRetries: string[]; replayRate: number; maxPerLetter: number;
    deadRetention: Duration; closedRetention: Duration; redact: string[];
  }
  interface Schema { version: string; format: string; definition: string; message: string }
  interface Activity { route: string; startTime: string; step: string; failures: Int64[] }
  interface Finding { severity: string; code: string; message: string; fix: string }

  interface Filter {
    ids?: string[]; state?: string[]; reason?: string[]; groupId?: string; errorType?: string;
    since?: string; until?: string; contains?: string; where?: string; all?: boolean;
  }
  interface Group {
    id: string; route: string; count: Int64; reason: string; failureClass: string; errorType: string;
    path: string; pattern: string; firstSeenTime: Time; lastSeenTime: Time; trend: Int64[];
  }
  interface Header {
    name: string; nameData: string; wireType: string; text?: string; data?: string; integer?: Int64;
    unsigned?: Int64; real?: number | string; boolean?: boolean; time?: string;
  }
  interface Message {
    id?: string; idData?: string; key?: string; keyData?: string; text?: string; data?: string;
    contentType: string; headers: Header[];
    origin: { address: string; partition?: number; position: string; consumer: string } | undefined;
  }
  interface Failure { type: string; message: string; stack: string }
  interface Violation { path: string; message: string }
  interface Event {
    kind: string; time: Time; send: number; reason: string; nativeReason: string; error: Failure | undefined;
    detail: string; actor: string; replayId: string; destination: string;
  }
  interface Letter {
    id: string; route: string; state: string; stateDetail: string; groupId: string; message: Message;
    payloadState: string; payloadSize: Int64; decodedPayload: string; reason: string; failureClass: string;
    nativeReason: string; error: Failure | undefined; violations: Violation[]; attempts?: number; replayCount: number;
    idempotencyKey: string; orderingKey: string; possibleDuplicate: boolean; firstFailureTime: Time;
    createTime: string; retryTime: Time; expireTime: Time; history: Event[];
  }

  type ReplayCounts = Record<
    "selected" | "pending" | "sent" | "skipped" | "failed" | "inDoubt" | "returned" | "resolved",
    Int64
  >;
  interface SkipCount { cause: string; count: Int64 }
  interface PatchPreview { letterId: string; before: string; after: string; violations: Violation[]; problem: string }
  interface Replay {
    id: string; route: string; state: string; stateDetail: string; counts: ReplayCounts; skips: SkipCount[];
    warnings: string[]; filter: Filter | undefined; rate: number; force: string[]; patch: string; destination: string;
    canary: { size: number } | undefined; note: string; creator: string; createTime: Time; endTime: Time;
    estimatedDuration: Duration; previews: PatchPreview[];
  }
  interface ReplayItem { letterId: string; state: string; skip: string; detail: string }

  interface Alert { id: string; route: string; owner: string; kind: string; groupId: string; summary: string; fireTime: Time }
  interface AuditEntry {
    id: string; time: Time; actor: string; action: string; route: string; target: string; count: Int64;
    note: string; detail: string;
  }
}
