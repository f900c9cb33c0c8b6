import { resolve } from "node:path";
import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import { MAX_TIMER_MS } from "../../core/duration.js";
import type { Environment } from "../../core/environment.js";
import { messageOf } from "../../core/errors.js";
import { LineSplitter } from "../../core/line-splitter.js";
import { describeEnding } from "../../workspace/command.js";
import { runProcess } from "../../workspace/process.js";
import { settledWithin } from "../../workspace/process-group.js";
import type { Sandbox } from "../../workspace/sandbox/sandbox.js";
import type { McpStdioServerConfig } from "./config.js";

/** Where a server's program runs. */
export interface ServerPlace {
  readonly cwd: string;
  /** Without provider keys. */
  readonly env: Environment;
  readonly sandbox?: Sandbox;
}

export const MAX_MESSAGE_MB = 64;
const TAIL_LENGTH = 2000;
/** How long a server gets to end by itself once its input is closed. */
const GRACE_MS = 500;

/** The SDK's own transport stops only its child, and so leaves the server behind `npx` running, and knows no sandbox. */
export class StdioTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  /** Why the program is gone, as a sentence. */
  ending: string | undefined;
  private readonly config: McpStdioServerConfig;
  private readonly place: ServerPlace;
  private readonly input = new PassThrough();
  private readonly stop = new AbortController();
  private done: Promise<void> = Promise.resolve();
  private log = "";

  constructor(config: McpStdioServerConfig, place: ServerPlace) {
    this.config = config;
    this.place = place;
  }

  /** The end of its stderr, and of what it wrote to stdout that was no message. */
  get tail(): string {
    // A line or word that was cut may be the rest of a secret, which could no longer be recognised.
    const whole = this.log.length < TAIL_LENGTH ? this.log : this.log.replace(/^.*\n(?=\s*\S)|^\S*/, "");
    return stripVTControlCharacters(whole).trim();
  }

  async start(): Promise<void> {
    const { config, place } = this;
    const lines = new LineSplitter(MAX_MESSAGE_MB << 20, (line) => this.read(line));
    const decoder = new TextDecoder();
    this.done = runProcess(config.command, config.args ?? [], {
      cwd: resolve(place.cwd, config.cwd ?? "."),
      env: { ...place.env, ...config.env },
      sandbox: place.sandbox,
      input: this.input,
      signal: this.stop.signal,
      timeoutMs: MAX_TIMER_MS,
      maxOutputBytes: TAIL_LENGTH,
      onOutput: (chunk, stream) =>
        stream === "stdout" ? lines.add(chunk) : this.note(decoder.decode(chunk, { stream: true })),
    })
      .then((result) => `It ${describeEnding(result)}.`, messageOf)
      .then((ending) => {
        lines.end();
        this.ending ??= ending;
        this.onclose?.();
      });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (this.ending !== undefined || this.input.writableEnded) throw new Error("It has been closed.");
    this.input.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.input.end();
    await settledWithin(this.done, GRACE_MS);
    this.stop.abort();
    await this.done;
  }

  private read(line: string | undefined): void {
    if (line === undefined) {
      // There is no telling which call it answered, and that one would wait out its time.
      this.ending ??= `It sent a message of over ${MAX_MESSAGE_MB} MB, and was stopped.`;
      this.stop.abort();
      return;
    }
    const message = messageIn(line);
    if (message) this.onmessage?.(message);
    else if (line) this.note(`${line}\n`);
  }

  private note(text: string): void {
    this.log = (this.log + text).slice(-TAIL_LENGTH);
  }
}

function messageIn(line: string): JSONRPCMessage | undefined {
  try {
    // A log line that was left open, such as "Loading...", runs into the next message.
    return parseJSONRPCMessage(JSON.parse(line.slice(line.indexOf("{"))));
  } catch {
    return undefined;
  }
}
