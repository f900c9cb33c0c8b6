import type { Environment } from "../core/environment.js";
import type { ImageBlock, ToolSpec } from "../core/messages.js";
import type { Spawn } from "../core/ports.js";
import type { Evidence, QualityGate } from "../core/quality-gates.js";
import { isRecord } from "../core/values.js";
import type { StoreOptions } from "../store/store-options.js";
import type { Sandbox } from "../workspace/sandbox/sandbox.js";
import type { LanguageServerOptions } from "./lsp/options.js";
import type { WebOptions } from "./web/options.js";

export interface Closable {
  close(): Promise<void>;
}

/** Where a call runs. Only `cwd` is needed, so that a tool can be called directly. */
export interface ToolContext extends Readonly<WebOptions> {
  /** The workspace. File tools stay inside it. */
  readonly cwd: string;
  /** Other folders that file tools may use. */
  readonly additionalDirectories?: readonly string[];
  readonly abortSignal?: AbortSignal;
  /** The environment for child processes. Default: this process's. Provider keys are removed either way. */
  readonly env?: Environment;
  /** @internal Confines child processes, and says what file tools may not read. */
  readonly sandbox?: Sandbox;
  readonly languageServers?: LanguageServerOptions["languageServers"];
  readonly sessionId?: string;
  readonly toolUseId?: string;
  readonly runtimeNamespace?: string;
  readonly store?: StoreOptions;
  /** @internal Starts a subagent, within the caller's budget and permissions. */
  readonly spawn?: Spawn;
  /**
   * @internal What `open` made when this key was first asked for, such as a connection. It is shared with the subagents that
   * the agent waits for, and closed with the session. Without it, open and close within the call.
   */
  readonly keep?: <Kept extends Closable>(key: string, open: () => Kept) => Kept;
  /** Call with the absolute path of each file that the tool wrote. */
  readonly onFileChanged?: (path: string) => void;
  /** Registers work for the end of the session, such as stopping what a command left running. */
  readonly onSessionEnd?: (cleanUp: () => Promise<void>) => void;
}

export interface ToolResult {
  readonly content: string;
  readonly images?: readonly ImageBlock[];
  readonly is_error?: boolean;
  /** They join the result's gates as asserted. A later one replaces an earlier one of its name. */
  readonly quality_gates?: readonly QualityGate[];
  readonly evidence?: readonly Evidence[];
}

/** What a tool can do, which is what permission modes go by. */
export interface ToolSafety {
  readonly read?: boolean;
  /** Changes files in the workspace. */
  readonly write?: boolean;
  readonly shell?: boolean;
  readonly network?: boolean;
  /** Changes something outside the workspace. */
  readonly externalState?: boolean;
  readonly destructive?: boolean;
  readonly approvalRequired?: boolean;
}

export interface ToolDefinition extends ToolSpec {
  /** Default: `read` for a read-only tool. Any other is taken to change external state and to need approval. */
  readonly safety?: ToolSafety;
  /** Keeps it out of the prompt until ToolSearch loads it, unless the options name it. */
  readonly shouldDefer?: boolean;
  /** @internal Asked before each prompt: the tool as this agent should see it, or `undefined` if it cannot work there. */
  offer?(context: ToolContext): ToolDefinition | undefined | Promise<ToolDefinition | undefined>;
  /** @internal Why this input must not run, in any permission mode. Asked last, of the input as it would run. */
  objection?(input: Readonly<Record<string, unknown>>, context: ToolContext): Promise<string | undefined>;
  /**
   * An expected failure is a result with `is_error`, worded for the model. If `call` throws, the agent reports the
   * message the same way. It should end soon after `abortSignal` fires.
   */
  call(input: Readonly<Record<string, unknown>>, context: ToolContext): Promise<ToolResult>;
  /** Whether it changes nothing, and so may be run again after a crash. Without `input`, for any input. Default: false. */
  isReadOnly?(input?: Readonly<Record<string, unknown>>): boolean;
  /** @internal Whether running the same call again, after a crash, only finishes what it began. Default: false. */
  readonly isResumable?: boolean;
  /** Calls run side by side only when their tools are both read-only and this. Default: false. */
  isConcurrencySafe?(): boolean;
}

/** The most that one result may add to a history. Built-in tools stay under it; the agent cuts any other. */
export const MAX_RESULT_BYTES = 50_000;

export function isTool(value: unknown): value is ToolDefinition {
  return (
    isRecord(value) && typeof value.name === "string" && typeof value.call === "function" && isRecord(value.inputSchema)
  );
}
