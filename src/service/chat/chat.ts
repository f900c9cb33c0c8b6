import { randomUUID } from "node:crypto";
import type { SDKMessage } from "../../agent/events.js";
import type { AgentOptions } from "../../agent/options.js";
import type { SessionEvent } from "../../agent/session-events.js";
import { Agent } from "../../client/agent.js";
import { settle } from "../../client/runs/operator.js";
import { agentOptionsOf } from "../../client/runs/options.js";
import { Deadline } from "../../core/deadline.js";
import { messageOf } from "../../core/errors.js";
import { once } from "../../core/values.js";
import type { JournalRecord } from "../../store/store.js";
import { Refusal } from "../errors.js";
import type { Service } from "../service.js";
import { liveEvents, pastEvents } from "./events.js";
import type { ChatHistory } from "./types.js";

const PREFIX = "chat_";
const MAX_CHATS = 8;
/** For each message. */
const LIMITS = { maxTurns: 25, maxBudgetTokens: 1_000_000, maxDurationMs: 10 * 60_000 } as const;
/** For the result of a message that ran out of time to be read. */
const GRACE_MS = 10_000;

const atWork = new WeakMap<Service, Set<Agent>>();

async function findChat({ runs, cwd }: Service, id: string): Promise<JournalRecord> {
  const record = id.startsWith(PREFIX) ? await runs.store.get({ namespace: runs.namespace, id }) : undefined;
  if (record?.kind === "session" && !record.parent && record.cwd === cwd) return record;
  throw new Refusal("NOT_FOUND", `This project has no chat "${id}". Leave out session_id to start one.`);
}

export async function historyOf(service: Service, id: string): Promise<ChatHistory> {
  const record = await findChat(service, id);
  const journal = (await service.runs.store.read(record)).map(({ event }) => event as SessionEvent);
  return { session_id: id, is_running: record.isOwned, events: pastEvents(journal) };
}

function optionsFor({ options }: Service, sessionId: string): AgentOptions {
  const { permissionMode = "default", maxTurns = LIMITS.maxTurns, maxBudgetUsd } = settle(options).agentOptions;
  return {
    ...agentOptionsOf(options),
    ...{ ...LIMITS, maxTurns, permissionMode, sessionId, includePartialMessages: true },
    maxBudgetUsd: options.maxBudgetUsd ?? maxBudgetUsd,
    maxBudgetTokens: options.maxBudgetTokens ?? LIMITS.maxBudgetTokens,
  };
}

/** Throws if the agent cannot start. The agent waits for a slow reader, and stops when `left` fires. */
export async function chat(
  service: Service,
  message: string,
  id: string | undefined,
  left: AbortSignal,
): Promise<Response> {
  if (id !== undefined) await findChat(service, id);
  if (service.draining.aborted) throw new Refusal("DRAINING", "The server is stopping. Try again when it is back.");
  const agents = atWork.get(service) ?? new Set();
  atWork.set(service, agents);
  if (agents.size >= MAX_CHATS)
    throw new Refusal("TOO_MANY", `${MAX_CHATS} chats are being answered already. Try again when one has ended.`);

  const abortController = new AbortController();
  const agent = new Agent({ ...optionsFor(service, id ?? PREFIX + randomUUID()), abortController });
  agents.add(agent);
  const deadline = new Deadline(left, LIMITS.maxDurationMs + GRACE_MS);
  const end: () => Promise<void> = once(async () => {
    deadline.dispose();
    service.draining.removeEventListener("abort", end);
    // Jobs that it started end with it.
    abortController.abort();
    await agent.close().catch((error: unknown) => service.log(`A chat did not close: ${messageOf(error)}`));
    agents.delete(agent);
  });
  for (const signal of [deadline.signal, service.draining]) signal.addEventListener("abort", end);

  const events = agent.query(message);
  async function next(): Promise<string | undefined> {
    for (;;) {
      const { done, value }: IteratorResult<SDKMessage, void> = await events.next().catch(async (error: unknown) => {
        await end();
        throw error;
      });
      if (done || value.type === "result") await end();
      if (done) return undefined;
      const frames = liveEvents(value).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
      if (frames.length > 0) return frames.join("");
    }
  }
  const first = await next();
  if (left.aborted) await end();
  const body = new ReadableStream<Uint8Array>({
    start: (stream) => stream.enqueue(Buffer.from(first ?? "")),
    async pull(stream) {
      const frames = await next();
      if (frames === undefined) stream.close();
      else stream.enqueue(Buffer.from(frames));
    },
    cancel: end,
  });
  return new Response(body, { headers: { "content-type": "text/event-stream", "cache-control": "no-store" } });
}
