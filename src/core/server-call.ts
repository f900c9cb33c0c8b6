import type { IncomingMessage } from "node:http";
import { errorForStatus, NetworkError, SdkApiError, TimeoutError } from "./api-errors.js";
import { formatDuration } from "./duration.js";
import type { Environment } from "./environment.js";
import { ConfigurationError, GateworkError } from "./errors.js";
import { describe, MAX_RESPONSE_LENGTH } from "./http-call.js";
import { transportFor } from "./http-transport.js";
import { isLoopback } from "./loopback.js";
import { VERSION } from "./package.js";
import { proxyFor } from "./proxy.js";
import { isRecord, parseJson } from "./values.js";

export interface ServerChoice {
  /** A `gatework serve`. Default: `GATEWORK_SERVER_URL`. An empty one means none. */
  serverUrl?: string;
  /** Default: `GATEWORK_SERVER_TOKEN`. */
  serverToken?: string;
}

/** A Gatework server, as its callers know it. */
export interface ServerAccess {
  /** With no slash at its end. */
  readonly url: string;
  readonly token: string;
  /** For its proxy settings. */
  readonly env: Environment;
}

export interface ServerCall {
  /** Such as `/api/runs`, with its parts already encoded. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  /** Makes the call a POST. */
  readonly body?: unknown;
  readonly signal?: AbortSignal;
  /** For the whole exchange. Default: 20 seconds. */
  readonly timeoutMs?: number;
}

/** The `cause` of the error for a call that a server turned down, in the server's own words. */
export class ServerRefusal extends GateworkError {
  override readonly name: string = "ServerRefusal";
  readonly field: string | undefined;

  constructor(code: string, message: string, field?: string) {
    super(code, message);
    this.field = field;
  }
}

/** The largest body that a server takes. */
export const MAX_REQUEST_BYTES: number = 1 << 20;

const TIMEOUT_MS = 20_000;
const warned = new Set<string>();

/** `undefined` if no server is named. Throws `ConfigurationError` for a wrong address or token, and calls nothing. */
export function serverAccess({ serverUrl, serverToken }: ServerChoice, env: Environment): ServerAccess | undefined {
  const address = (serverUrl ?? env.GATEWORK_SERVER_URL)?.trim();
  if (!address) return undefined;
  const parsed = URL.parse(address);
  // The value is not quoted, since it can hold a password.
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password || /[?#]/.test(address))
    throw new ConfigurationError(
      `${serverUrl ? "serverUrl" : "GATEWORK_SERVER_URL"} must be like https://gatework.example.com, with no login, "?" or "#".`,
    );
  const url = parsed.href.replace(/\/+$/, "");
  const token = (serverToken ?? env.GATEWORK_SERVER_TOKEN)?.trim() ?? "";
  if (!/^[\x21-\x7e]+$/.test(token))
    throw new ConfigurationError(
      `The server at ${url} needs its token, which is ASCII with no spaces. Set GATEWORK_SERVER_TOKEN or serverToken.`,
    );
  return { url, token, env };
}

/** Resolves with the JSON that the server answered. It throws as `readServer` does. */
export async function callServer(server: ServerAccess, call: ServerCall): Promise<unknown> {
  const answer = parseJson((await readServer(server, call)).toString());
  if (answer !== undefined) return answer;
  throw new SdkApiError(`${server.url} did not answer with JSON. Check that it is a Gatework server.`);
}

/**
 * One exchange, never repeated or redirected. Rejects with the signal's reason, or with an error of api-errors.ts,
 * whose `cause` is a `ServerRefusal` if the server gave its reason.
 */
export async function readServer(server: ServerAccess, call: ServerCall): Promise<Buffer> {
  const { timeoutMs = TIMEOUT_MS } = call;
  const subject = `The server at ${server.url}`;
  const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(call.signal ? [call.signal] : [])]);
  try {
    const response = await send(server, call, signal);
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_RESPONSE_LENGTH)
        throw new SdkApiError(`${subject} sent over ${MAX_RESPONSE_LENGTH >> 20} MiB. Check the address.`);
      chunks.push(chunk);
    }
    const { statusCode = 0 } = response;
    if (statusCode >= 200 && statusCode < 300) return Buffer.concat(chunks);
    throw errorOf(subject, statusCode, Buffer.concat(chunks).toString());
  } catch (error) {
    call.signal?.throwIfAborted();
    if (error instanceof GateworkError) throw error;
    if (signal.aborted) throw new TimeoutError(`${subject} did not answer within ${formatDuration(timeoutMs)}.`);
    throw new NetworkError(`${subject} could not be reached (${describe(error)}). Check that it is running.`);
  }
}

async function send(server: ServerAccess, call: ServerCall, signal: AbortSignal): Promise<IncomingMessage> {
  const url = new URL(server.url + call.path);
  for (const [name, value] of Object.entries(call.query ?? {}))
    if (value !== undefined) url.searchParams.set(name, String(value));
  warnIfInTheClear(url);
  const transport = await transportFor(url, proxyFor(url, server.env));
  signal.throwIfAborted();
  const body = call.body === undefined ? undefined : JSON.stringify(call.body);
  const headers = {
    "user-agent": `gatework/${VERSION}`,
    authorization: `Bearer ${server.token}`,
    ...(body && { "content-type": "application/json", "content-length": Buffer.byteLength(body) }),
  };
  const request = transport.open(url, headers, true, body ? "POST" : "GET");
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason);
      request.destroy();
      transport.abandon?.(request);
    };
    signal.addEventListener("abort", abort);
    request.on("close", () => signal.removeEventListener("abort", abort));
    request.on("error", reject).on("response", resolve).end(body);
  });
}

function warnIfInTheClear(url: URL): void {
  if (url.protocol === "https:" || isLoopback(url) || warned.has(url.origin)) return;
  warned.add(url.origin);
  process.emitWarning(
    `${url.origin} is plain HTTP, so anyone on the way can read the server's token and change its answers. Use https.`,
    "GateworkWarning",
  );
}

function errorOf(subject: string, status: number, text: string): SdkApiError {
  const answer = parseJson(text);
  const { code, message, field } = isRecord(answer) && isRecord(answer.error) ? answer.error : ({} as never);
  if (typeof code !== "string" || typeof message !== "string") {
    const hint = status < 400 ? "A redirect is not followed: give the address that it leads to" : "Check the address";
    return errorForStatus(status, `${subject} answered HTTP ${status}. ${hint}.`);
  }
  const hint = status === 401 ? " Check GATEWORK_SERVER_TOKEN or serverToken." : "";
  const error = errorForStatus(status, `${subject} answered HTTP ${status}: ${message}${hint}`);
  error.cause = new ServerRefusal(code, message, typeof field === "string" ? field : undefined);
  return error;
}
