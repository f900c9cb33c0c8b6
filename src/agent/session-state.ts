import type { Charge } from "../core/budget.js";
import {
  callsOf,
  type Message,
  type ToolResultBlock,
  type ToolUseBlock,
  textOf,
  type UserMessage,
} from "../core/messages.js";
import type { Evidence, QualityGate, QualityGateResult } from "../core/quality-gates.js";
import { addSpend, NO_SPEND, type Spend, totalTokens } from "../core/spend.js";
import { estimateTokens, prefixTokens } from "../models/estimate-usage.js";
import type { Prefix } from "../models/model.js";
import { GiveUpTool } from "../tools/give-up.js";
import { isBlank, withoutImages, withoutSignedThinking, withoutVendorData } from "./history.js";
import type { Ending, Repair, SessionEvent, Turn } from "./session-events.js";
import type { TraceRecords } from "./trace.js";

export interface OpenCall {
  readonly index: number;
  readonly call: ToolUseBlock;
  wasStarted: boolean;
  result?: ToolResultBlock;
}

/** One prompt and the turns that answer it. */
export interface QueryState {
  readonly key?: string;
  readonly request?: UserMessage;
  readonly trace: TraceRecords;
  spend: Spend;
  apiMs: number;
  /** The latest reply's text, joined to the one before if the output limit split them. */
  text: string;
  isTextUnfinished: boolean;
  /** The latest turn, until a nudge answers it. */
  lastTurn?: Turn;
  /** How many turns in a row were blank or cut off. */
  setbacks: number;
  /** How many times the answer did not fit the schema. */
  outputFaults: number;
  /** What was done to the history since the last turn. */
  repairs: Repair[];
  /** Set once the model has been told to wrap up. */
  wrapUp?: Ending;
  baseTree?: string;
  /** The gates' results, until the agent takes another turn. */
  gates?: readonly QualityGateResult[];
  gateRounds: number;
  /** What tools have reported: the latest gate of each name, and all evidence. */
  readonly reportedGates: Map<string, QualityGate>;
  readonly evidence: Evidence[];
  /** The agent's reason, if it declared the task impossible. */
  givenUp?: string;
  /** Whether it ended for lack of context before any reply, with its prompt still last in the history. */
  hasOverflowed?: boolean;
  isFinished: boolean;
}

export function newQuery(key?: string, request?: UserMessage): QueryState {
  const trace = { turns: [], tools: [], policy_decisions: [], concurrency_batches: [], compaction_count: 0 };
  const counts = { apiMs: 0, setbacks: 0, outputFaults: 0, gateRounds: 0 };
  return {
    key,
    request,
    trace,
    ...counts,
    spend: NO_SPEND,
    text: "",
    isTextUnfinished: false,
    repairs: [],
    reportedGates: new Map(),
    evidence: [],
    isFinished: false,
  };
}

/** A session, folded from its events. A live session and a reopened one go through the same `apply`. */
export class SessionState {
  messages: Message[] = [];
  frozen: { readonly prefix: Prefix; readonly source: string; readonly cwd?: string } | undefined;
  /** The calls of the last turn, until all have results. */
  openCalls: OpenCall[] = [];
  query: QueryState = newQuery();
  spend: Spend = NO_SPEND;
  /** What the latest compaction made of the turns that it removed. */
  summary: string | undefined;
  /** Of all its queries. Compaction does not lower it. */
  turnCount = 0;
  readonly notes = new Map<string, unknown>();
  /** The size of the next request by our own count. */
  estimatedTokens = 0;
  /** By how much the provider's last count was higher than ours. */
  private underestimate = 0;

  /** The larger of the two counts, because some servers report too few tokens, or none. */
  get contextTokens(): number {
    return this.estimatedTokens + this.underestimate;
  }

  apply(event: SessionEvent): void {
    const { query } = this;
    switch (event.type) {
      case "prefix.set":
        this.frozen = event;
        this.replaceHistory(this.messages.map(withoutSignedThinking));
        break;
      case "query.started":
        this.query = { ...newQuery(event.key, event.message), baseTree: event.baseTree };
        this.append(event.message);
        break;
      case "nudge.sent":
        query.lastTurn = undefined;
        query.wrapUp ??= event.ending;
        if (event.reason === "output") query.outputFaults += 1;
        this.append(event.message);
        break;
      case "turn.finished":
        this.addTurn(event);
        break;
      case "tool.started":
        this.openCall(event.call).wasStarted = true;
        break;
      case "tool.finished":
        this.addResult(event);
        break;
      case "gates.judged":
        query.gates = event.gates;
        query.gateRounds += 1;
        break;
      case "memory.traced":
        query.trace.memory = event.trace;
        break;
      case "note.kept":
        if (event.value === undefined) this.notes.delete(event.key);
        else this.notes.set(event.key, event.value);
        break;
      case "subagent.charged":
      case "summary.finished":
      case "attempt.failed":
        this.charge(event);
        break;
      case "history.compacted":
      case "history.copied":
        this.summary = event.summary;
        this.replaceHistory([...event.messages]);
        if (event.type === "history.copied") break;
        query.repairs.push("compaction");
        query.trace.compaction_count += 1;
        break;
      case "history.repaired":
        this.replaceHistory(this.messages.map(event.dropped === "images" ? withoutImages : withoutVendorData));
        query.repairs.push(event.dropped);
        break;
      case "query.finished":
        query.isFinished = true;
        query.hasOverflowed = event.errorKind === "context_overflow" && query.trace.turns.length === 0;
        break;
      case "prompt.withdrawn":
        query.hasOverflowed = false;
        this.replaceHistory(this.messages.slice(0, -1));
        break;
    }
  }

  private append(message: Message): void {
    this.messages.push(message);
    this.estimatedTokens += estimateTokens([message]);
  }

  private replaceHistory(messages: Message[]): void {
    this.messages = messages;
    this.estimatedTokens = estimateTokens(messages) + (this.frozen ? prefixTokens(this.frozen.prefix) : 0);
    this.underestimate = 0;
  }

  private charge({ spend, durationMs }: Charge): void {
    this.spend = addSpend(this.spend, spend);
    this.query.spend = addSpend(this.query.spend, spend);
    this.query.apiMs += durationMs;
  }

  private addTurn(turn: Turn): void {
    const { query } = this;
    const { message, model, stopReason, durationMs, spend } = turn;
    const calls = callsOf(message);
    const isCutOff = stopReason === "max_tokens" || calls.some((call) => call.unparsed !== undefined);
    this.turnCount += 1;
    this.charge(turn);
    this.append(message);
    this.underestimate = Math.max(0, totalTokens(spend.usage) - this.estimatedTokens);
    this.openCalls = calls.map((call, index) => ({ index, call, wasStarted: false }));
    query.text = (query.isTextUnfinished ? query.text : "") + textOf(message);
    query.isTextUnfinished = isCutOff && calls.length === 0;
    query.lastTurn = turn;
    query.hasOverflowed = false;
    query.setbacks = isCutOff || isBlank(message) ? query.setbacks + 1 : 0;
    query.repairs = [];
    query.gates = undefined;
    query.trace.turns.push({
      model,
      stop_reason: stopReason,
      duration_api_ms: durationMs,
      usage: spend.usage,
      tool_calls: calls.length,
    });
  }

  /** Results enter the history together and in call order, whatever order they finished in. */
  private addResult(event: SessionEvent & { type: "tool.finished" }): void {
    const { call, result, durationMs, decision, batchSize } = event;
    const { trace } = this.query;
    const open = this.openCall(call);
    open.result = result;
    trace.tools.push({
      tool_name: open.call.name,
      tool_use_id: open.call.id,
      duration_ms: durationMs,
      is_error: result.is_error ?? false,
    });
    if (open.call.name === GiveUpTool.name && !result.is_error) this.query.givenUp = result.content;
    for (const gate of event.quality_gates ?? []) this.query.reportedGates.set(gate.name, gate);
    this.query.evidence.push(...(event.evidence ?? []));
    if (decision) trace.policy_decisions.push(decision);
    if (batchSize) trace.concurrency_batches.push(batchSize);

    const results = this.openCalls.flatMap((other) => other.result ?? []);
    if (results.length < this.openCalls.length) return;
    this.append({ role: "user", content: results });
    this.openCalls = [];
  }

  private openCall(index: number): OpenCall {
    const open = this.openCalls[index];
    if (!open) throw new Error(`The session's journal names call ${index}, which its turn did not make.`);
    return open;
  }
}

export function foldSession(events: readonly SessionEvent[]): SessionState {
  const state = new SessionState();
  for (const event of events) state.apply(event);
  return state;
}
