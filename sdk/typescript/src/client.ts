import type { SecureContextOptions } from "node:tls";

import type { DescMessage, DescMethodUnary, DescService, MessageShape } from "@bufbuild/protobuf";
import { type CallOptions, createClient, type Interceptor, type Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";

import { fromCallError } from "./errors.js";
import { fromPlain, type Plain } from "./plain.js";
import * as v1 from "./v1.js";

/** The defaults suit a bare `dlq serve`. */
export interface ClientOptions {
  /** A bearer token, or a function that returns the current one. */
  token?: string | (() => string | Promise<string>) | undefined;
  /** Turns TLS on. `{}` trusts the usual authorities. */
  tls?: SecureContextOptions | undefined;
}

/** A method for each RPC. A request with a field that the API lacks is refused before it is sent. */
export type ServiceClient<Service extends DescService> = {
  [Name in keyof Service["method"]]: Service["method"][Name] extends DescMethodUnary<infer Input, infer Output>
    ? (request: Request<Input>, options?: CallOptions) => Promise<MessageShape<Output>>
    : never;
};

type Request<Schema extends DescMessage> = Plain<MessageShape<Schema>>;

/** Calls the gRPC API of one gateway. A failed call rejects with a GatewayError and is not retried. */
export class Client {
  readonly messages: ServiceClient<typeof v1.MessageService>;
  readonly letters: ServiceClient<typeof v1.LetterService>;
  readonly replays: ServiceClient<typeof v1.ReplayService>;
  readonly routes: ServiceClient<typeof v1.RouteService>;
  readonly platform: ServiceClient<typeof v1.PlatformService>;
  readonly #session: Http2SessionManager;

  /** The address is host:port. The client connects at the first call. */
  constructor(address = "127.0.0.1:8081", { token, tls }: ClientOptions = {}) {
    const baseUrl = `${tls ? "https" : "http"}://${address}`;
    this.#session = new Http2SessionManager(baseUrl, { pingIntervalMs: 30_000 }, tls);
    const grpc = createGrpcTransport({ baseUrl, sessionManager: this.#session, interceptors: [bearer(token)] });
    // An interceptor cannot do this: Connect converts whatever one throws back to its own error.
    const transport: Transport = {
      ...grpc,
      unary: async (method, signal, timeoutMs, header, request, values) => {
        const message = fromPlain(method.input, request) as typeof request;
        return grpc.unary(method, signal, timeoutMs, header, message, values).catch((error: unknown) => {
          throw fromCallError(error);
        });
      },
    };
    const connect = <Service extends DescService>(service: Service): ServiceClient<Service> =>
      createClient(service, transport) as ServiceClient<Service>;
    this.messages = connect(v1.MessageService);
    this.letters = connect(v1.LetterService);
    this.replays = connect(v1.ReplayService);
    this.routes = connect(v1.RouteService);
    this.platform = connect(v1.PlatformService);
  }

  /** Ends the connection. Stop consumers first. */
  close(): void {
    this.#session.abort();
  }

  /** Iterates over every page of listLetters. */
  async *allLetters(request: Request<typeof v1.ListLettersRequestSchema>): AsyncGenerator<v1.Letter> {
    for await (const page of pages(this.letters.listLetters, request)) yield* page.letters;
  }

  /** Iterates over every page of listGroups. */
  async *allGroups(request: Request<typeof v1.ListGroupsRequestSchema>): AsyncGenerator<v1.Group> {
    for await (const page of pages(this.letters.listGroups, request)) yield* page.groups;
  }

  /** Iterates over every page of exportLetters. */
  async *allExportedLetters(request: Request<typeof v1.ExportLettersRequestSchema>): AsyncGenerator<v1.Letter> {
    for await (const page of pages(this.letters.exportLetters, request)) yield* page.letters;
  }

  /** Iterates over every page of listReplays. */
  async *allReplays(request: Request<typeof v1.ListReplaysRequestSchema>): AsyncGenerator<v1.Replay> {
    for await (const page of pages(this.replays.listReplays, request)) yield* page.replays;
  }

  /** Iterates over every page of listReplayItems. */
  async *allReplayItems(request: Request<typeof v1.ListReplayItemsRequestSchema>): AsyncGenerator<v1.ReplayItem> {
    for await (const page of pages(this.replays.listReplayItems, request)) yield* page.items;
  }

  /** Iterates over every page of listAuditEntries. */
  async *allAuditEntries(request: Request<typeof v1.ListAuditEntriesRequestSchema>): AsyncGenerator<v1.AuditEntry> {
    for await (const page of pages(this.platform.listAuditEntries, request)) yield* page.entries;
  }

  /** Iterates over every page of listApprovals. */
  async *allApprovals(request: Request<typeof v1.ListApprovalsRequestSchema>): AsyncGenerator<v1.Approval> {
    for await (const page of pages(this.platform.listApprovals, request)) yield* page.approvals;
  }
}

function bearer(token: ClientOptions["token"]): Interceptor {
  return (next) => async (request) => {
    const current = typeof token === "function" ? await token() : token;
    if (current) request.header.set("authorization", `Bearer ${current.trim()}`);
    return next(request);
  };
}

async function* pages<PageRequest, Page extends { nextPageToken: string }>(
  fetchPage: (request: PageRequest) => Promise<Page>,
  first: PageRequest,
): AsyncGenerator<Page> {
  let page = await fetchPage(first);
  yield page;
  while (page.nextPageToken) {
    page = await fetchPage({ ...first, pageToken: page.nextPageToken });
    yield page;
  }
}
