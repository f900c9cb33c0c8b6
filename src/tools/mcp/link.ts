import { Client, ProtocolError, type RequestOptions, type Transport } from "@modelcontextprotocol/client";
import { Deadline } from "../../core/deadline.js";
import { formatDuration, MAX_TIMER_MS } from "../../core/duration.js";
import { describe } from "../../core/http-call.js";
import { VERSION } from "../../core/package.js";
import { clip } from "../../core/text.js";
import { type ExternalServerConfig, isStdio } from "./config.js";
import { httpTransport, isSessionLost, STREAM_ENDED, statusOf } from "./http-transport.js";
import { MAX_MESSAGE_MB, type ServerPlace, StdioTransport } from "./stdio-transport.js";

const MAX_REASON_BYTES = 2000;

/** A request that got no answer, or `wasRefused`, an error for an answer. The message is one or more sentences. */
export class LinkError extends Error {
  wasRefused = false;
  isSessionLost = false;
}

/** One life of a server: one process, or one HTTP session. */
export class Link {
  /** Whether it is of no use for another request. */
  isSpent = false;
  private readonly config: ExternalServerConfig;
  private readonly place: ServerPlace;
  private readonly onToolsChanged: () => void;
  private readonly closing = new AbortController();
  private client!: Client;
  private transport: Transport | undefined;
  private requests = 0;
  private hasOverflowed = false;

  constructor(config: ExternalServerConfig, place: ServerPlace, onToolsChanged: () => void) {
    this.config = config;
    this.place = place;
    this.onToolsChanged = onToolsChanged;
  }

  async open(timeoutMs: number): Promise<void> {
    const deadline = new Deadline(this.closing.signal, timeoutMs);
    try {
      await deadline.race(this.negotiate(deadline.signal));
      this.client.onclose = () => {
        this.isSpent = true;
      };
    } catch (error) {
      const reason = this.explain(deadline.hasExpired ? tooSlow(timeoutMs, "startTimeoutMs") : error);
      await this.close();
      const advice = '\nIt ran in the sandbox. If it needs more than that allows, give it "sandbox": false.';
      throw new LinkError(reason + (this.place.sandbox ? advice : ""));
    } finally {
      deadline.dispose();
    }
  }

  /** Throws only `LinkError`. The server is told of a request that is aborted or out of time. */
  async request<T>(
    send: (client: Client, options: RequestOptions) => Promise<T>,
    limit: { readonly ms: number; readonly option: string; readonly signal?: AbortSignal },
  ): Promise<T> {
    const deadline = new Deadline(limit.signal, limit.ms);
    this.requests += 1;
    try {
      return await send(this.client, { signal: deadline.signal, timeout: MAX_TIMER_MS });
    } catch (error) {
      if (limit.signal?.aborted) throw new LinkError("The request was cancelled.");
      const failure = new LinkError(this.explain(deadline.hasExpired ? tooSlow(limit.ms, limit.option) : error));
      failure.wasRefused = error instanceof ProtocolError && error.code !== STREAM_ENDED;
      failure.isSessionLost = this.transport !== undefined && isSessionLost(error, this.transport);
      this.isSpent ||= failure.isSessionLost;
      throw failure;
    } finally {
      deadline.dispose();
      this.requests -= 1;
      // Requests alongside must get their own answers first, to know whether they can be sent again.
      if (this.isSpent && this.requests === 0) await this.close();
    }
  }

  async close(): Promise<void> {
    this.isSpent = true;
    this.closing.abort();
    await this.transport?.close();
  }

  /**
   * Over HTTP the newest revision is asked for first. A program is greeted in the old way first, since some exit or
   * stay silent on any other first message. Either is tried the other way if it objects.
   */
  private async negotiate(signal: AbortSignal): Promise<void> {
    const isStreamable = !isStdio(this.config) && this.config.type !== "sse";
    try {
      await this.connect(isStreamable ? "auto" : "legacy", signal);
    } catch (error) {
      if (!(isStreamable ? (statusOf(error) ?? 0) >= 500 : error instanceof ProtocolError)) throw error;
      await this.transport?.close();
      await this.connect(isStreamable ? "legacy" : "auto", signal);
    }
  }

  private connect(mode: "auto" | "legacy", signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { config } = this;
    this.transport = isStdio(config)
      ? new StdioTransport(config, this.place)
      : httpTransport(config, this.place.env, () => this.overflow());
    this.client = new Client(
      { name: "gatework", version: VERSION },
      {
        versionNegotiation: { mode },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: this.onToolsChanged } },
        logger: {},
      },
    );
    return this.client.connect(this.transport, { signal, timeout: MAX_TIMER_MS });
  }

  /** There is no telling which call the message answered, and that one would wait out its time. */
  private overflow(): void {
    this.hasOverflowed = true;
    this.close().catch(() => {});
  }

  private explain(error: unknown): string {
    if (this.hasOverflowed) return `It sent a message of over ${MAX_MESSAGE_MB} MB, and was cut off. Ask it for less.`;
    const { transport } = this;
    const isAnswer = error instanceof ProtocolError;
    const said = isAnswer ? error.message : describe(error).replace(/^[A-Z_]{8,} /, "");
    const reason = clip(said, MAX_REASON_BYTES).replace(/[\s.:]*$/, ".");
    if (transport instanceof StdioTransport) {
      const { ending, tail } = transport;
      return isAnswer ? reason : `${ending ?? reason}${tail && ` Its last output:\n${tail}`}`;
    }
    const status = statusOf(error);
    if (status === 401 || status === 403) return `It answered HTTP ${status}. Check the credentials in its headers.`;
    const advice = status === 404 || status === 405 ? ' Check its url, and whether its type is "http" or "sse".' : "";
    return status ? `It answered HTTP ${status}. ${reason}${advice}` : reason;
  }
}

function tooSlow(ms: number, option: string): Error {
  return new Error(`It did not answer within ${formatDuration(ms)}. If it needs longer, raise its ${option}.`);
}
