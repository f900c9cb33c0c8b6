import { Conversation } from "../agent/conversation.js";
import type { AgentRunResult, Emit, QueryResult, SDKMessage, SDKResultMessage } from "../agent/events.js";
import {
  AGENT_RULES,
  type AgentOptions,
  checkAgentOptions,
  SESSION_RULES,
  type SessionOptions,
} from "../agent/options.js";
import type { PermissionMode } from "../agent/permissions.js";
import { underProfile, VERIFICATION_GATE } from "../agent/profiles/profiles.js";
import { type Prompt, promptBlocks } from "../agent/prompt.js";
import type { Query } from "../agent/query.js";
import { queryResultOf, runResultOf } from "../agent/results.js";
import { type LoadedSettings, withSettings } from "../agent/settings.js";
import { resolvePlace, resolveSetup, type SettledOptions, type Setup, withGiveUp } from "../agent/setup.js";
import { Channel } from "../core/channel.js";
import { checkOptions, overlay, rule } from "../core/check-options.js";
import { Deadline } from "../core/deadline.js";
import { BusyError, ConfigurationError } from "../core/errors.js";
import type { ApiType, Message } from "../core/messages.js";
import { isRecord } from "../core/values.js";
import { apiTypeOf, checkModelChange } from "../models/resolve-model.js";
import { jobsAt } from "./jobs/lazy-jobs.js";
import { improving } from "./retro/improving.js";

const FIXED_OPTIONS = ["store", "runtimeNamespace", "settingSources", "trustProjectSettings", "mcpConfig"] as const;

/** Options for one prompt. Those that say which session it is, and where, belong to the agent. */
export type PromptOptions<Output = unknown> = Omit<
  AgentOptions<Output>,
  keyof SessionOptions | (typeof FIXED_OPTIONS)[number]
>;

interface Running {
  readonly stop: AbortController;
  readonly done: Promise<unknown>;
}

/**
 * A conversation that takes one prompt at a time. A prompt that fails resolves with `status: "errored"`; only a
 * wrong call throws. `overrides` apply to that prompt alone.
 */
export class Agent<Output = unknown> {
  private readonly options: AgentOptions;
  /** Read once, so that an agent cannot change its own settings by editing a file. */
  private settings: LoadedSettings | undefined;
  /** What the setters and `clear` have changed. */
  private changes: AgentOptions = {};
  private conversation: Conversation;
  /** The options that say which host the key is for: the agent's if they name a model, else its first prompt's. */
  private keyOwner: AgentOptions | undefined;
  /** A new object for each `setPermissionMode`, by which a prompt, and a job that outlasts it, sees a later change. */
  private modeChange: { readonly mode: PermissionMode } | undefined;
  private current: Running | undefined;
  /** Conversations that `clear` left behind, until they have closed. */
  private closing: Promise<unknown> = Promise.resolve();

  constructor(options: AgentOptions<Output> = {}) {
    checkAgentOptions(options);
    this.options = options;
    this.conversation = new Conversation(options.resume ?? options.sessionId);
  }

  /** Streams the events of one prompt. The agent waits for the reader, and leaving the loop early stops it. */
  async *query<Value = Output>(
    prompt: Prompt,
    overrides: PromptOptions<Value> = {},
  ): AsyncGenerator<SDKMessage<Value>, void> {
    const stop = new AbortController();
    const channel = new Channel<SDKMessage<Value>>();
    // A stopped query no longer waits for its reader, who may be the one waiting in `close()`.
    stop.signal.addEventListener("abort", () => channel.release());
    const done = this.ask(prompt, overrides, stop, (event) => {
      const handled = channel.send(event);
      return stop.signal.aborted || event.type === "result" ? undefined : handled;
    }).finally(() => channel.close());
    const settled = done.catch(() => {});
    try {
      for await (const event of channel) {
        // By the time that the reader sees the result, the agent is free for the next prompt.
        if (event.type === "result") await settled;
        let isRead = false;
        try {
          yield event;
          isRead = true;
        } finally {
          if (!isRead) stop.abort();
        }
      }
      await done;
    } finally {
      await settled;
    }
  }

  /** Runs one prompt to its end. */
  async prompt<Value = Output>(prompt: Prompt, overrides: PromptOptions<Value> = {}): Promise<QueryResult<Value>> {
    const { conversation } = this;
    return queryResultOf(await this.ask(prompt, overrides, new AbortController(), () => {}), [
      ...conversation.messages,
    ]);
  }

  /** Like `prompt`, and keeps the events and timestamps too. */
  async run<Value = Output>(prompt: Prompt, overrides: PromptOptions<Value> = {}): Promise<AgentRunResult<Value>> {
    const { conversation } = this;
    const events: SDKMessage<Value>[] = [];
    const result = await this.ask(prompt, overrides, new AbortController(), (event) => void events.push(event));
    return runResultOf(result, [...conversation.messages], events);
  }

  /** The conversation so far. A resumed one is loaded by the first prompt; until then, use `getSessionMessages`. */
  getMessages(): Message[] {
    return [...this.conversation.messages];
  }

  getSessionId(): string {
    return this.conversation.id;
  }

  getApiType(): ApiType | "ai-sdk" {
    const options = this.optionsNow();
    return apiTypeOf(options, resolvePlace(options).env);
  }

  /** Applies from the next prompt. The history is kept, and made fit for the new model. A refusal changes nothing. */
  async setModel(model: NonNullable<AgentOptions["model"]>): Promise<void> {
    checkAgentOptions({ model: model ?? null });
    this.checkModel({ ...this.optionsNow(), model });
    await this.change("model", model);
  }

  /** Applies from the next tool call, in a running prompt or job too. */
  async setPermissionMode(mode: PermissionMode): Promise<void> {
    checkAgentOptions({ permissionMode: mode ?? null });
    this.modeChange = { mode };
    await this.change("permissionMode", mode);
  }

  /** Starts a new, empty session. The old one stays in the store, and a prompt that is running is aborted. */
  clear(): void {
    const old = this.conversation;
    this.conversation = new Conversation();
    this.changes = { ...this.changes, resume: undefined, sessionId: undefined, continue: undefined };
    this.closing = Promise.all([this.closing, this.interrupt().then(() => old.close())]);
  }

  /** Aborts the prompt that is running, if any. The conversation can go on afterwards. */
  async interrupt(): Promise<void> {
    const { current } = this;
    current?.stop.abort();
    await current?.done.catch(() => {});
  }

  /** Cancels a background job, or else stops a background command. Resolves false if there is neither. */
  async stopTask(id: string): Promise<boolean> {
    return (await jobsAt(this.optionsNow()).stop(String(id))) !== null || this.conversation.stopCommand(String(id));
  }

  /** Aborts the prompt that is running, ends the session, and stops whatever the agent's commands left running. */
  async close(): Promise<void> {
    await this.interrupt();
    await Promise.all([this.closing, this.conversation.close()]);
  }

  private async change<Name extends "model" | "permissionMode">(name: Name, value: AgentOptions[Name]): Promise<void> {
    this.changes = { ...this.changes, [name]: value };
    await this.conversation.announce({
      event: "ConfigChange",
      change: { [name]: typeof value === "object" ? value.modelId : value },
    });
  }

  private checkModel(next: AgentOptions): void {
    const own = this.settings?.options;
    const { env } = resolvePlace(next);
    if (own?.model ?? env.GATEWORK_MODEL?.trim()) this.keyOwner = own;
    checkModelChange(this.keyOwner, next, env);
  }

  private optionsNow(): SettledOptions {
    this.settings ??= withSettings(this.options);
    return { ...this.settings.options, ...this.changes };
  }

  private async ask<Value>(
    prompt: Prompt,
    overrides: PromptOptions<Value>,
    stop: AbortController,
    emit: Emit<SDKMessage<Value>>,
  ): Promise<SDKResultMessage<Value>> {
    const blocks = promptBlocks(prompt);
    const previous = this.current;
    if (previous && !previous.stop.signal.aborted)
      throw new BusyError("This agent is still working on a prompt. Wait for it, or call interrupt().");
    checkAgentOptions(overrides);
    const fixed = [...Object.keys(SESSION_RULES), ...FIXED_OPTIONS].find(
      (name) => (overrides as Record<string, unknown>)[name] !== undefined,
    );
    if (fixed)
      throw new ConfigurationError(`"${fixed}" cannot change from prompt to prompt. Give it to createAgent().`);
    const options = underProfile(
      overlay(this.optionsNow(), overrides),
      overlay({ ...this.options, ...this.changes }, overrides),
    );
    // Whoever gives a key or an address with the prompt means it.
    const isDeliberate = overrides.apiKey ?? overrides.authToken ?? overrides.baseURL;
    if ((overrides.model ?? this.changes.model) && !isDeliberate) this.checkModel(options);
    const setup = resolveSetup({ ...options, jobs: jobsAt(options) });
    if (!isDeliberate) this.keyOwner ??= options;

    const deadline = new Deadline(setup.options.abortController?.signal);
    stop.signal.addEventListener("abort", deadline.abort);
    const { conversation, modeChange } = this;
    // A prompt that was stopped, or a session that was cleared, may still be winding down.
    const done = Promise.allSettled([previous?.done, this.closing])
      .then(() =>
        improving(withGates, { setup, emit: emit as Emit<SDKMessage>, signal: deadline.signal }, (gated, instead) =>
          conversation.ask({
            ...gated,
            warnings: [...(this.settings?.warnings ?? []), ...(gated.warnings ?? [])],
            prompt: blocks,
            signal: deadline.signal,
            // The value has been checked against the schema that gave it this type.
            emit: emit as Emit<SDKMessage>,
            onStop: () => stop.abort(),
            permissionMode: () => (this.modeChange === modeChange ? undefined : this.modeChange?.mode),
            ...instead,
          }),
        ),
      )
      .finally(() => {
        if (this.current === running) this.current = undefined;
        deadline.dispose();
      });
    const running: Running = { stop, done };
    this.current = running;
    return done as Promise<SDKResultMessage<Value>>;
  }
}

/** The gates' code is loaded only for an agent that has gates. */
async function withGates<T>(
  setup: Setup,
  ask: (gated: Pick<Query, "setup" | "gateKeeper" | "warnings">) => Promise<T>,
): Promise<T> {
  const { gates } = setup.options;
  if (!gates?.length) return ask({ setup });
  const { AgentGates } = await import("./agent-gates.js");
  const gateKeeper = await AgentGates.plan(gates, setup).catch((error: unknown) => {
    // The caller asked for a profile and not for this gate, and the agent's report is still worth having.
    if (error instanceof ConfigurationError && gates.every((gate) => gate === VERIFICATION_GATE)) return error;
    throw error;
  });
  if (gateKeeper instanceof Error) {
    const warning = `The gate "${VERIFICATION_GATE.name}" cannot run, so this prompt will not pass. ${gateKeeper.message}`;
    return ask({ setup, warnings: [warning] });
  }
  const options = { ...setup.options, sandbox: gateKeeper.sandbox };
  return ask({ setup: withGiveUp({ ...setup, options }), gateKeeper }).finally(() => gateKeeper.close());
}

export function createAgent<Output = unknown>(options?: AgentOptions<Output>): Agent<Output> {
  return new Agent(options);
}

export interface RunInput<Output = unknown> {
  prompt: Prompt;
  options?: AgentOptions<Output>;
}

function agentFor<Output>(caller: string, input: RunInput<Output>): Agent<Output> {
  const misplaced = isRecord(input) && Object.keys(input).find((name) => Object.hasOwn(AGENT_RULES, name));
  if (misplaced || !isRecord(input)) {
    const call = caller.replace("()", `({ prompt, options: { ${misplaced || "…"} } })`);
    throw new ConfigurationError(
      `${misplaced ? `"${misplaced}" belongs in options` : `${caller} takes one object`}. Write ${call}.`,
    );
  }
  // The agent has more to say about a wrong prompt than a rule would.
  checkOptions<RunInput>(caller, input, { prompt: ["a prompt", () => true], options: rule.object });
  return new Agent(input.options);
}

/** One prompt, with an agent of its own. */
export async function run<Output = unknown>(input: RunInput<Output>): Promise<AgentRunResult<Output>> {
  const agent = agentFor("run()", input);
  try {
    return await agent.run(input.prompt);
  } finally {
    await agent.close();
  }
}

/** Like `run`, as a stream of events. */
export async function* query<Output = unknown>(input: RunInput<Output>): AsyncGenerator<SDKMessage<Output>, void> {
  const agent = agentFor("query()", input);
  try {
    yield* agent.query(input.prompt);
  } finally {
    await agent.close();
  }
}
