import type { SecureContextOptions } from "node:tls";

import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import { type Client as ServiceClient, createClient, type Interceptor, type Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";

import { fromCallError } from "./errors.js";
import * as v1 from "./v1.js";

/** The defaults suit a bare `dlq serve`. */
export interface ClientOptions {
  /** A bearer token, or a function that returns the current one. */
  token?: string | (() => string | Promise<string>) | undefined;
  /** Turns TLS on. `{}` trusts the usual authorities. */
  tls?: SecureContextOptions | undefined;
}

type Request<Schema extends DescMessage> = MessageInitShape<Schema>;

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
      unary: (...call) =>
        grpc.unary(...call).catch((error: unknown) => {
          throw fromCallError(error);
        }),
    };
    this.messages = createClient(v1.MessageService, transport);
    this.letters = createClient(v1.LetterService, transport);
    this.replays = createClient(v1.ReplayService, transport);
    this.routes = createClient(v1.RouteService, transport);
    this.platform = createClient(v1.PlatformService, transport);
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
