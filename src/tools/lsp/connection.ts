import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { PassThrough } from "node:stream";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { Deadline } from "../../core/deadline.js";
import { formatDuration } from "../../core/duration.js";
import { headline } from "../../core/text.js";
import { ProcessGroup, settledWithin } from "../../workspace/process-group.js";
import type { Sandbox } from "../../workspace/sandbox/sandbox.js";
import type { Launch } from "./launch.js";
import { lspError } from "./servers.js";

const STDERR_TAIL = 2000;
const DRAIN_MS = 200;
const MAX_MESSAGE_MB = 64;
const HEADER = "content-";

/** A server's process, and JSON-RPC over its standard streams. While idle, it does not keep this process alive. */
export class Connection {
  readonly rpc: MessageConnection;
  /** How messages name it. */
  readonly title: string;
  private readonly group: ProcessGroup | undefined;
  private readonly drained: Promise<unknown>;
  private readonly release: () => void;
  private readonly ended = new AbortController();
  private stderr = "";
  private closing: Promise<void> | undefined;

  constructor({ spec, command }: Launch, sandbox: Sandbox | undefined) {
    this.title = `The language server "${spec.name}" (${spec.command})`;
    const { program, args, cwd, env } = sandbox?.wrap(command) ?? command;
    const child = spawn(program, args, { cwd, env, detached: true });
    this.group = child.pid === undefined ? undefined : new ProcessGroup(child.pid);
    const streams = [child.stdin, child.stdout, child.stderr] as Socket[];
    for (const stream of streams) stream.on("error", () => {}).unref();
    child.unref();
    child.on("error", (error) => this.close(`could not be started: ${error.message}`));
    child.on("exit", (code, signal) => this.close(signal ? `was killed by ${signal}` : `exited with code ${code}`));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL);
    });
    this.drained = new Promise((resolve) => child.stderr.once("close", resolve));

    const onGarbage = (text: string): Promise<void> =>
      this.close(`wrote something that is not the Language Server Protocol (${headline(text, 200)})`);
    // The reader would wait for ever for the end of a header that is none.
    child.stdout.once("data", (chunk: Buffer) => {
      if (!HEADER.startsWith(chunk.toString("latin1", 0, HEADER.length).toLowerCase())) onGarbage(chunk.toString());
    });
    // Streams that never close come between, so that a death is reported once, by the exit, with its code.
    const [input, output] = [new PassThrough(), new PassThrough()];
    input.pipe(child.stdin);
    const reader = new StreamMessageReader(child.stdout.pipe(output, { end: false }));
    // Its timer for half a message renews itself for ever.
    reader.partialMessageTimeout = 0;
    reader.onError((error) => onGarbage(error.message));
    let unreadBytes = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      unreadBytes += chunk.length;
      if (unreadBytes > MAX_MESSAGE_MB << 20) this.close(`sent a message of over ${MAX_MESSAGE_MB} MB`);
    });
    this.rpc = createMessageConnection(reader, new StreamMessageWriter(input), undefined, {
      messageStrategy: {
        handleMessage(message, next) {
          unreadBytes = 0;
          return next(message);
        },
      },
    });
    this.rpc.listen();

    const forget = sandbox?.onClose(() => this.close());
    this.release = () => {
      forget?.();
      this.rpc.dispose();
      for (const stream of streams) stream.destroy();
    };
  }

  get isOpen(): boolean {
    return !this.ended.signal.aborted;
  }

  /** Throws once the server has ended, with the reason. */
  async requireOpen(): Promise<void> {
    if (this.isOpen) return;
    await this.closing;
    const stderr = this.stderr.trim() && `\nIts last error output:\n${this.stderr.trim()}`;
    throw lspError(`${this.title} ${this.ended.signal.reason}. The next call starts it again.${stderr}`);
  }

  /** Messages go out in order, and a server that has gone shows in the next request. */
  notify(method: string, params: object): void {
    if (this.isOpen) this.rpc.sendNotification(method, params).catch(() => {});
  }

  /** An abort cancels the request. A server that does not answer in time is stopped. */
  async request<Result>(method: string, params: object, timeoutMs: number, signal?: AbortSignal): Promise<Result> {
    const deadline = new Deadline(signal, timeoutMs);
    const cancellation = new CancellationTokenSource();
    this.ended.signal.addEventListener("abort", deadline.abort);
    try {
      return await deadline.race(this.rpc.sendRequest<Result>(method, params, cancellation.token));
    } catch (error) {
      if (deadline.hasExpired) this.close(`did not answer ${method} within ${formatDuration(timeoutMs)}`);
      await this.requireOpen();
      if (signal?.aborted) cancellation.cancel();
      throw error;
    } finally {
      this.ended.signal.removeEventListener("abort", deadline.abort);
      deadline.dispose();
    }
  }

  /** Ends the server and all that it started. The first reason stands. Never throws. */
  close(reason = "was stopped"): Promise<void> {
    this.ended.abort(reason);
    this.closing ??= (async () => {
      await this.group?.stop();
      await settledWithin(this.drained, DRAIN_MS);
      this.release();
    })();
    return this.closing;
  }
}
