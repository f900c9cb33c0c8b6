import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import type { Environment } from "./environment.js";
import { transportFor } from "./http-transport.js";
import { proxyFor } from "./proxy.js";

const WITHOUT_BODY = [204, 205, 304];

/** A `fetch` for libraries, which heeds the proxy variables as Node's own does not. A proxied redirect is not followed. */
export function proxiedFetch(env: Environment): typeof fetch {
  return async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    const proxy = proxyFor(url, env);
    if (!proxy) return fetch(input, init);
    const request = new Request(input, init);
    const signal = init?.signal ?? request.signal;
    const [body, transport] = await Promise.all([request.arrayBuffer(), transportFor(url, proxy)]);
    signal.throwIfAborted();
    const headers = { ...Object.fromEntries(request.headers), "accept-encoding": "identity" };
    const outgoing = transport.open(url, headers, false, request.method);
    const abort = (): void => {
      outgoing.destroy(signal.reason);
      transport.abandon?.(outgoing);
    };
    signal.addEventListener("abort", abort);
    outgoing.on("close", () => signal.removeEventListener("abort", abort));
    // Once there is a response, its body reports the fault.
    outgoing.on("error", () => {});
    // Left alone, a proxy's refusal to open a tunnel would pass for the server's own answer.
    outgoing.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) outgoing.emit("error", new Error(`the proxy answered HTTP ${statusCode}`));
    });
    outgoing.end(Buffer.from(body));
    const [incoming] = await once(outgoing, "response", { signal }).catch((cause: unknown) => {
      abort();
      signal.throwIfAborted();
      throw new TypeError(`fetch failed through the proxy ${proxy.host}`, { cause });
    });
    return responseOf(incoming);
  };
}

function responseOf(incoming: IncomingMessage): Response {
  const { statusCode: status = 0, headersDistinct } = incoming;
  const headers = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(", "),
  ]);
  if (!WITHOUT_BODY.includes(status))
    return new Response(Readable.toWeb(incoming) as ReadableStream, { status, headers });
  incoming.resume();
  return new Response(null, { status, headers });
}
