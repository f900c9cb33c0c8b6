import type { Arrival } from "../core/http.js";
import type { ApiType, AssistantMessage, Message } from "../core/messages.js";
import type { Usage } from "../core/spend.js";
import type { Delta, Effort, Prefix, StopReason, ThinkingConfig } from "./model.js";

export interface Credential {
  readonly kind: "apiKey" | "authToken";
  readonly secret: string;
  /** The option or variable that it came from, for error messages. */
  readonly source: string;
}

/** A model, where it is served, and what lets us in. */
export interface Target {
  readonly id: string;
  readonly apiType: ApiType;
  readonly baseURL: URL;
  /** The vendor's own API, as opposed to a gateway that may reject the newer fields. */
  readonly isVendor: boolean;
  /** Absent for a local server that needs none. */
  readonly credential: Credential | undefined;
  /** What the caller asked for. When absent, a wire uses the default that suits the model, which may be nothing. */
  readonly thinking?: ThinkingConfig;
  readonly effort?: Effort;
  readonly temperature?: number;
  /** The caller's or the catalog's; `undefined` when it is not known. */
  readonly maxOutputTokens?: number;
}

/** One vendor protocol. It does no I/O: connections, retries, tidying and prices are the same for all of them. */
export interface Wire {
  /** The call ids that the API takes. Others are replaced before the encoder sees them. */
  readonly callId: RegExp;
  url(target: Target): URL;
  headers(target: Target): Record<string, string>;
  encoder(target: Target, prefix: Prefix): RequestEncoder;
  reader(onDelta: ((delta: Delta) => void) | undefined): ReplyReader;
}

/** The requests of one conversation. */
export interface RequestEncoder {
  /** Called once for each message, in order, after `TidyHistory` has made it fit to send. */
  add(message: Message): void;
  /** The request for all that was added. Bytes that were handed out never change. */
  body(): Buffer[];
}

/** Folds the events of one response. */
export interface ReplyReader {
  /** Takes an event's JSON, or its text when it is not JSON. Errors (see `errorIn`) are dealt with by the caller. */
  read(event: unknown): Arrival;
  /** A short cut for the API's commonest event, which is offered as text. With `undefined` it goes to `read`. */
  readPlain?(data: string): Arrival | undefined;
  /** `undefined` when the stream ended before the reply did. */
  finish(): WireReply | undefined;
}

export interface WireReply {
  readonly content: AssistantMessage["content"];
  readonly stopReason: StopReason;
  readonly stopDetail: string;
  /** `undefined` when the server did not say. */
  readonly usage: Usage | undefined;
}

/** The URL of an API's `route`. A base that has no version by `hasVersion` gets `/v1`; a whole URL stays as it is. */
export function routeUrl(baseURL: URL, route: string, hasVersion: RegExp): URL {
  const url = new URL(baseURL);
  const path = url.pathname.replace(/\/+$/, "");
  url.pathname = path.endsWith(route) ? path : `${path}${hasVersion.test(path) ? "" : "/v1"}${route}`;
  return url;
}

/** Compatible servers put the version anywhere: `/api/paas/v4`, `/v1beta/openai`. */
export const VERSION_ANYWHERE = /\/v\d+((alpha|beta)\d*)?(\/|$)/;

export function bearer(credential: Credential | undefined): Record<string, string> {
  return credential ? { authorization: `Bearer ${credential.secret}` } : {};
}

const MAX_CACHE_KEY_LENGTH = 64;

/** OpenAI's `prompt_cache_key`, which some gateways refuse. */
export function promptCacheKey({ isVendor }: Target, { cacheKey }: Prefix): string | undefined {
  return isVendor ? cacheKey.slice(-MAX_CACHE_KEY_LENGTH) : undefined;
}
