import type { Charge } from "../core/budget.js";
import type { AssistantMessage, Message, ToolResultBlock, UserMessage } from "../core/messages.js";
import type { Evidence, QualityGate, QualityGateResult } from "../core/quality-gates.js";
import type { ModelErrorKind, Prefix, StopReason } from "../models/model.js";
import type { ResultSubtype } from "./events.js";
import type { MemoryTrace } from "./memory/trace.js";
import type { PolicyDecision } from "./trace.js";

export interface Turn extends Charge {
  readonly message: AssistantMessage;
  readonly stopReason: StopReason;
  readonly stopDetail: string;
  readonly isEstimated?: boolean;
}

export interface Ending {
  readonly subtype: ResultSubtype;
  readonly error?: string;
}

export interface Nudge {
  readonly message: UserMessage;
  readonly reason: "setback" | "output" | "hook" | "gate" | "wrap_up" | "mail";
  /** For a wrap-up: how the query ends after the next turn. */
  readonly ending?: Ending;
}

export type Repair = "compaction" | "thinking" | "images";

/** What a session's journal holds. Calls are named by their place in the turn, since vendors repeat ids. */
export type SessionEvent =
  /** `source` identifies the options that the system prompt was made from, of which `cwd` is one. */
  | { readonly type: "prefix.set"; readonly prefix: Prefix; readonly source: string; readonly cwd?: string }
  /** `key` identifies the request, so that asking it again after a crash continues it. `step` is the workflow step that asked, and `baseTree` what gates compare with. */
  | {
      readonly type: "query.started";
      readonly message: UserMessage;
      readonly key: string;
      readonly step?: string;
      readonly baseTree?: string;
    }
  | ({ readonly type: "nudge.sent" } & Nudge)
  | ({ readonly type: "turn.finished" } & Turn)
  | { readonly type: "tool.started"; readonly call: number }
  | {
      readonly type: "tool.finished";
      readonly call: number;
      readonly result: ToolResultBlock;
      readonly durationMs: number;
      readonly decision?: PolicyDecision;
      /** On the first call of a batch. */
      readonly batchSize?: number;
      readonly quality_gates?: readonly QualityGate[];
      readonly evidence?: readonly Evidence[];
    }
  /** Without `value`, the note is removed. */
  | { readonly type: "note.kept"; readonly key: string; readonly value?: unknown }
  /** What a subagent's model call cost. */
  | ({ readonly type: "subagent.charged" } & Charge)
  /** Replaces the query's memory trace. */
  | { readonly type: "memory.traced"; readonly trace: MemoryTrace }
  | { readonly type: "gates.judged"; readonly gates: readonly QualityGateResult[] }
  | ({ readonly type: "summary.finished" } & Charge)
  /** What the server had counted for an attempt at a model call that never got its reply. */
  | ({ readonly type: "attempt.failed" } & Charge)
  /** `messages` replaces the history. Its second message is the one that holds `summary`. */
  | { readonly type: "history.compacted"; readonly messages: readonly Message[]; readonly summary: string }
  /** The start of a fork. */
  | { readonly type: "history.copied"; readonly messages: readonly Message[]; readonly summary?: string }
  | { readonly type: "history.repaired"; readonly dropped: Exclude<Repair, "compaction"> }
  /** Takes the last message out: a prompt that did not fit in the context. */
  | { readonly type: "prompt.withdrawn" }
  | ({ readonly type: "query.finished"; readonly errorKind?: ModelErrorKind } & Ending);
