import { setTimeout as sleep } from "node:timers/promises";
import type { Activity } from "../../../core/activity.js";
import { HeadAndTail, headline } from "../../../core/text.js";
import { isRecord } from "../../../core/values.js";
import { asCount } from "../../../models/vendor-values.js";
import { MAX_LINE_BYTES } from "../custom/run-agent.js";

const QUIET_MS = 250;
const MAX_REPLAY_MS = 10_000;

/** Follows a session's updates. Whatever comes before `begin` is history, and is dropped. */
export class Transcript {
  /** Of the whole session so far. */
  sessionUsd: number | undefined;
  hasActed = false;
  private readonly report: (activity: Activity) => void;
  private sessionId: string | undefined;
  private message = new HeadAndTail(MAX_LINE_BYTES);
  private lastMessage = "";
  private lastKind: unknown;
  private updates = 0;

  constructor(report: (activity: Activity) => void) {
    this.report = report;
  }

  get hasBegun(): boolean {
    return this.sessionId !== undefined;
  }

  /** What the agent said last. */
  get answer(): string {
    return this.message.toString().trim() || this.lastMessage;
  }

  /** Gemini CLI goes on replaying a session after it has answered `session/load`. */
  async replayEnded(): Promise<void> {
    let seen = -1;
    for (let waited = 0; seen !== this.updates && waited < MAX_REPLAY_MS; waited += QUIET_MS) {
      seen = this.updates;
      await sleep(QUIET_MS);
    }
  }

  begin(sessionId: string): void {
    this.sessionId = sessionId;
  }

  read(sessionId: unknown, update: Record<string, unknown>): void {
    this.updates++;
    if (!this.hasBegun || sessionId !== this.sessionId) return;
    const { sessionUpdate: kind, content, cost } = update;
    const text = isRecord(content) && typeof content.text === "string" ? content.text : "";
    if (kind === "agent_message_chunk") this.message.add(Buffer.from(text));
    else if (kind === "agent_thought_chunk" && this.lastKind !== kind) this.tell("thinking", text);
    else if (kind === "tool_call") this.noteCall(update);
    else if (kind === "usage_update" && isRecord(cost) && cost.currency === "USD")
      this.sessionUsd = asCount(cost.amount) ?? this.sessionUsd;
    this.lastKind = kind;
  }

  /** What was said before a tool call is commentary, not the answer. */
  noteCall({ kind, title }: { readonly kind?: unknown; readonly title?: unknown }): void {
    this.hasActed = true;
    this.tell("message", this.message.toString());
    [this.lastMessage, this.message] = [this.answer, new HeadAndTail(MAX_LINE_BYTES)];
    if (typeof title === "string") this.tell(kind === "execute" ? "command" : "tool", title);
  }

  private tell(kind: Activity["kind"], text: string): void {
    if (text.trim()) this.report({ kind, text: headline(text, 200) });
  }
}
