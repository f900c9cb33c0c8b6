import type { SDKResultMessage } from "../agent/events.js";
import type { Query } from "../agent/query.js";
import type { SessionEvent } from "../agent/session-events.js";
import type { SessionState } from "../agent/session-state.js";
import type { Charge } from "../core/budget.js";
import type { StopReason } from "../models/model.js";
import type { Store } from "../store/store.js";
import { Content, spendAttributes } from "./attributes.js";
import { callerSpan, stepSpan, within } from "./nesting.js";
import type { Span, SpanEnd, SpanRef, Tracer } from "./tracer.js";

const PROVIDERS: Readonly<Record<string, string>> = {
  "anthropic-messages": "anthropic",
  "openai-completions": "openai",
  "openai-responses": "openai",
  gemini: "gcp.gemini",
};

const FINISH_REASONS: Readonly<Record<StopReason, string>> = {
  end_turn: "stop",
  tool_use: "tool_call",
  max_tokens: "length",
  refusal: "content_filter",
  other: "other",
};

/** The spans of one query: the agent's, and under it one for each model call and each tool call. */
export class QuerySpans {
  private readonly agent: Span;
  private readonly content: Content;
  private readonly calls = new Map<number, Span>();
  private lastEventAt = Date.now();
  private input: string | undefined;

  private constructor(
    private readonly tracer: Tracer,
    private readonly query: Query,
    private readonly sessionId: string,
    parent: SpanRef | undefined,
  ) {
    const { setup, step } = query;
    const identity = step ? undefined : setup.options.parent?.identity;
    const name = identity?.teammate ?? identity?.agentType ?? "gatework";
    this.content = new Content(setup.redact);
    this.agent = tracer.start({
      name: `invoke_agent ${name}`,
      parent,
      attributes: {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": name,
        "gen_ai.conversation.id": sessionId,
        "gen_ai.request.model": setup.model.id,
        "gatework.run.id": step?.runId,
      },
    });
  }

  static async open(tracer: Tracer, query: Query, sessionId: string, store: Store | undefined): Promise<QuerySpans> {
    const { step, setup } = query;
    const ofStep = step && store && (await stepSpan(store, { namespace: setup.namespace, id: step.runId }, step.path));
    return new QuerySpans(tracer, query, sessionId, ofStep ?? callerSpan(tracer));
  }

  /** `state` has yet to take the event in. */
  see(event: SessionEvent, state: SessionState): void {
    const { content } = this;
    if (event.type === "query.started") this.input = content.messages(event.message);
    else if (event.type === "turn.finished") {
      const reason = FINISH_REASONS[event.stopReason];
      this.chat(event, event.message.origin?.apiType, {
        "gen_ai.response.finish_reasons": [reason],
        "gen_ai.input.messages": content.messages(state.messages.at(-1)),
        "gen_ai.output.messages": content.messages(event.message, reason),
      });
    } else if (event.type === "summary.finished") this.chat(event, undefined, { "gatework.compaction": true });
    else if (event.type === "tool.started") this.calls.set(event.call, this.startCall(event.call, state, Date.now()));
    else if (event.type === "tool.finished") {
      const { call, result, decision, durationMs } = event;
      const type = decision?.behavior === "deny" ? "permission_denied" : "tool_error";
      // A call that was refused never started.
      (this.calls.get(call) ?? this.startCall(call, state, Date.now() - durationMs)).end({
        attributes: { "gen_ai.tool.call.result": content.text(result.content) },
        error: result.is_error ? { type } : undefined,
      });
      this.calls.delete(call);
    } else if (event.type === "query.finished" && event.errorKind) {
      const error = { type: event.errorKind, message: content.text(event.error) };
      this.startChat(this.query.setup.model.id, undefined, this.lastEventAt).end({ error });
    }
    // These can come in the middle of a model call.
    if (event.type !== "subagent.charged" && event.type !== "note.kept" && event.type !== "attempt.failed")
      this.lastEventAt = Date.now();
  }

  withinCall<T>(call: number, work: () => T): T {
    return within(this.calls.get(call) ?? this.agent, work);
  }

  /** There is no result if the query threw. */
  end(result: SDKResultMessage | undefined): void {
    const { content } = this;
    for (const span of this.calls.values()) span.end({ error: { type: "interrupted" } });
    const type = result?.subtype ?? "error_during_execution";
    this.agent.end({
      attributes: {
        "gatework.turns": result?.num_turns,
        "gatework.total_cost_usd": result?.total_cost_usd ?? undefined,
        "gen_ai.input.messages": this.input,
        "gen_ai.output.messages": content.said("assistant", result?.result, type === "success" ? "stop" : "error"),
      },
      error: type === "success" ? undefined : { type, message: content.text(result?.errors?.join(" ")) },
    });
  }

  private chat({ model, spend, durationMs }: Charge, apiType: string | undefined, more: SpanEnd["attributes"]): void {
    // A duration is rounded, and must not make a call start before what led to it.
    const at = Math.max(this.lastEventAt, Date.now() - durationMs);
    this.startChat(model, apiType, at).end({ attributes: { ...spendAttributes(spend), ...more } });
  }

  private startChat(model: string, apiType: string = this.query.setup.model.apiType, at?: number): Span {
    return this.tracer.start({
      name: `chat ${model}`,
      kind: "client",
      parent: this.agent.ref,
      at,
      attributes: {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": PROVIDERS[apiType] ?? apiType,
        "gen_ai.request.model": model,
        "gen_ai.conversation.id": this.sessionId,
      },
    });
  }

  private startCall(index: number, { openCalls }: SessionState, at: number): Span {
    const call = openCalls.find((open) => open.index === index)?.call;
    const name = this.query.setup.redact(call?.name ?? "unknown");
    return this.tracer.start({
      name: `execute_tool ${name}`,
      parent: this.agent.ref,
      at,
      attributes: {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": call?.id,
        "gen_ai.tool.call.arguments": this.content.json(call?.input),
      },
    });
  }
}
