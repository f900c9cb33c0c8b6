import {
  isJSONRPCRequest,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { Environment } from "../../core/environment.js";
import { messageOf } from "../../core/errors.js";
import { proxiedFetch } from "../../core/proxied-fetch.js";
import { settledWithin } from "../../workspace/process-group.js";
import type { McpHttpServerConfig } from "./config.js";
import { MAX_MESSAGE_MB } from "./stdio-transport.js";

/** The code of the answer that we give in a server's place when its stream ends without one. */
export const STREAM_ENDED = -31_999;
const GOODBYE_MS = 1000;
const NEWLINE = 0x0a;

class StreamableTransport extends StreamableHTTPClientTransport {
  /** Left alone, a call whose server died would wait out its time. An answer that did come first wins. */
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    const onRequestStreamEnd = (): void => {
      const error = { code: STREAM_ENDED, message: "The connection ended before the answer came." };
      if (isJSONRPCRequest(message)) this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    };
    return super.send(message, { ...options, onRequestStreamEnd: options?.onRequestStreamEnd ?? onRequestStreamEnd });
  }

  override async close(): Promise<void> {
    await settledWithin(this.terminateSession(), GOODBYE_MS);
    await super.close();
  }
}

/** The SDK keeps whatever arrives until a message is whole. `onOverflow` is told of one that is cut off for its size. */
function boundedFetch(env: Environment, onOverflow: () => void): typeof fetch {
  const send = proxiedFetch(env);
  return async (input, init) => {
    const response = await send(input, init);
    if (!response.body || response.status >= 300) return response;
    const isStream = response.headers.get("content-type")?.includes("text/event-stream");
    let bytes = 0;
    const meter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        const lineEnd = isStream ? chunk.lastIndexOf(NEWLINE) : -1;
        bytes = lineEnd === -1 ? bytes + chunk.length : chunk.length - lineEnd;
        if (bytes > MAX_MESSAGE_MB << 20) {
          onOverflow();
          throw new Error("The message is too large.");
        }
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(meter), response);
  };
}

export function httpTransport(
  { type, url, headers }: McpHttpServerConfig,
  env: Environment,
  onOverflow: () => void,
): Transport {
  const options = {
    fetch: boundedFetch(env, onOverflow),
    requestInit: { headers },
    redirectPolicy: "same-origin",
  } as const;
  if (type !== "sse") return new StreamableTransport(new URL(url), options);
  const transport = new SSEClientTransport(new URL(url), options);
  // The stream is the session. The SDK would open another, and go on in a session that was never initialised.
  transport.onerror = (error) => {
    if (error instanceof SseError) void transport.close();
  };
  return transport;
}

export function statusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.status;
  if (error instanceof SseError) return error.code;
  return Number(/^Error POSTing to endpoint \(HTTP (\d+)\)/.exec(messageOf(error))?.[1]) || undefined;
}

/** Whether the server turned a request away for its session, and so cannot have run it. Many say so with a 400. */
export function isSessionLost(error: unknown, transport: Transport): boolean {
  const status = statusOf(error);
  const hasSession = transport.sessionId !== undefined || transport instanceof SSEClientTransport;
  return hasSession && (status === 404 || (status === 400 && /session/i.test(messageOf(error))));
}
