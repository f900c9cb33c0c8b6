import { StringDecoder } from "node:string_decoder";
import { codeOf } from "./errors.js";
import {
  type Arrival,
  describe,
  HttpError,
  MAX_RESPONSE_LENGTH,
  type Post,
  type ResponseHead,
  watch,
} from "./http-call.js";
import { type Transport, transportFor } from "./http-transport.js";

export { type Arrival, HttpError, type Post, type ResponseHead } from "./http-call.js";

/** How long a server gets to end a response that is already `done`, so that its socket can be used again. */
const END_GRACE_MS = 250;

/**
 * Posts on a kept-alive connection and streams the response to its reader. Redirects are not followed.
 * Rejects with `HttpError`, with what the reader threw, or with the signal's reason.
 */
export async function post(call: Post): Promise<void> {
  if (call.fetch) return (await import("./http-fetch.js")).postWithFetch(call, call.fetch);
  const transport = await transportFor(call.url, call.proxy);
  // The rest of the pool may be just as stale, so the second try takes a connection of its own.
  if ((await exchange(call, transport, false)) === "stale") await exchange(call, transport, true);
}

function exchange(call: Post, transport: Transport, fresh: boolean): Promise<"ended" | "stale"> {
  return new Promise((resolve, reject) => {
    const { signal } = call;
    signal.throwIfAborted();
    const length = call.body.reduce((sum, part) => sum + part.length, 0);
    const headers = { ...call.headers, "content-length": length };
    const request = transport.open(call.url, headers, fresh);
    let phase: "connecting" | "waiting" | "reading" | "done" = "connecting";
    let read: ((text: string) => Arrival) | undefined;
    let grace: NodeJS.Timeout | undefined;

    const watchdog = watch(call, () => phase === "connecting", fail);
    const abort = (): void => fail(signal.reason);
    signal.addEventListener("abort", abort);

    function release(): void {
      read = undefined;
      watchdog.stop();
      clearTimeout(grace);
      signal.removeEventListener("abort", abort);
    }

    function succeed(outcome: "ended" | "stale"): void {
      release();
      resolve(outcome);
    }

    function fail(error: unknown): void {
      if (phase === "done") succeed("ended");
      else reject(error);
      release();
      request.destroy();
      transport.abandon?.(request);
    }

    function onNetworkError(cause: Error): void {
      const code = codeOf(cause);
      const unanswered = phase === "connecting" || phase === "waiting";
      if (request.reusedSocket && unanswered && (code === "ECONNRESET" || code === "EPIPE")) succeed("stale");
      else fail(new HttpError(phase === "connecting" ? "unreachable" : "broken", describe(cause), { cause }));
    }

    request.on("error", onNetworkError);
    // Left alone, a proxy's refusal to open a tunnel would pass for the server's own answer.
    if (call.proxy)
      request.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) fail(new HttpError("unreachable", `the proxy answered HTTP ${statusCode}`));
      });
    request.on("socket", (socket) => {
      // The pool's timeout is for idle sockets. Left on, it would be reset by every chunk.
      socket.setTimeout(0);
      if (request.reusedSocket) phase = "waiting";
      else socket.once(call.url.protocol === "https:" ? "secureConnect" : "connect", () => (phase = "waiting"));
    });
    request.on("response", (response) => {
      phase = "reading";
      watchdog.note("noise");
      let received = 0;
      const decoder = new StringDecoder();
      response.on("error", onNetworkError);
      response.on("end", () => succeed("ended"));
      try {
        read = call.onResponse({ status: response.statusCode ?? 0, headers: response.headers });
      } catch (error) {
        fail(error);
      }
      // With "data" or `setEncoding`, chunks that arrived together would be decoded one by one.
      response.on("readable", () => {
        for (let bytes = response.read(); bytes !== null; bytes = response.read()) take(decoder.write(bytes));
      });

      function take(text: string): void {
        if (!read || phase === "done" || request.destroyed) return;
        try {
          received += text.length;
          if (received > MAX_RESPONSE_LENGTH)
            throw new HttpError("broken", `the response is over ${MAX_RESPONSE_LENGTH >> 20} MiB, and does not end`);
          const arrival = read(text);
          watchdog.note(arrival);
          if (arrival !== "done") return;
          phase = "done";
          grace = setTimeout(fail, END_GRACE_MS);
        } catch (error) {
          fail(error);
        }
      }
    });

    for (const part of call.body) request.write(part);
    request.end(call.onSent);
  });
}

/** The wait that a response asks for, from `retry-after-ms` or from `Retry-After` as seconds or a date. */
export function retryAfterMs(headers: ResponseHead["headers"], nowMs: number = Date.now()): number | undefined {
  const isAmount = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);
  const exact = String(headers["retry-after-ms"]);
  if (isAmount(exact)) return Math.ceil(Number(exact));
  const value = headers["retry-after"] ?? "";
  if (isAmount(value)) return Math.ceil(Number(value) * 1000);
  // Date.parse alone would find a date in "-1".
  const dateMs = /\d:\d\d/.test(value) ? Date.parse(value) : Number.NaN;
  return Number.isNaN(dateMs) ? undefined : Math.max(0, dateMs - nowMs);
}
