import type { LanguageModelV4CallOptions, LanguageModelV4FunctionTool } from "@ai-sdk/provider";
import { formatDuration, MAX_TIMER_MS } from "../../core/duration.js";
import { ConfigurationError } from "../../core/errors.js";
import type { Arrival } from "../../core/http.js";
import type { ToolSpec } from "../../core/messages.js";
import { type Effort, type LanguageModelObject, ModelError, type ModelRequest, type ThinkingConfig } from "../model.js";
import { toolSchemaFor } from "../tool-schema.js";
import type { WireReply } from "../wire.js";
import { type PromptMessage, promptOf } from "./prompt.js";
import { providerError } from "./provider-error.js";
import { reasoningFor } from "./reasoning.js";
import { PartReader, type StreamPart } from "./stream.js";

export interface BridgeSettings {
  /** Only what the caller asked for: a setting that cannot be passed on is refused. */
  readonly thinking?: ThinkingConfig;
  readonly effort?: Effort;
  readonly temperature?: number;
  readonly maxOutputTokens?: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly idleTimeoutMs: number;
  readonly progressTimeoutMs: number;
  /** Kept out of error messages. */
  readonly secrets: readonly string[];
}

type CallOptions = Omit<LanguageModelV4CallOptions, "prompt"> & { prompt: PromptMessage[] };

const VERSIONS = ["v2", "v3", "v4"];

/**
 * Asks a language model of the AI SDK, once a call. Throws `ConfigurationError` at once for a model or setting that
 * cannot work. A call rejects with `ModelError`, with what `onDelta` threw, or with the signal's reason.
 */
export function bridgeAsk(
  model: LanguageModelObject,
  settings: BridgeSettings,
): (request: ModelRequest) => Promise<WireReply> {
  if (!VERSIONS.includes(model.specificationVersion))
    throw new ConfigurationError(
      `${model.provider} implements version ${model.specificationVersion} of the AI SDK's specification. ` +
        `Install a release of its package that implements one of ${VERSIONS.join(", ")}.`,
    );
  const reasoning = reasoningFor(model, settings.thinking, settings.effort);
  const { maxOutputTokens, temperature, headers, secrets } = settings;
  const fail = (error: unknown): never => {
    throw providerError(model, error, secrets);
  };

  async function* partsOf(options: CallOptions, signal: AbortSignal): AsyncGenerator<StreamPart> {
    try {
      const { stream } = (await model.doStream(options as never)) as { stream: ReadableStream<StreamPart> };
      const parts = stream.getReader();
      const cancel = (): void => void parts.cancel().catch(() => {});
      if (signal.aborted) cancel();
      else signal.addEventListener("abort", cancel);
      for (let next = await parts.read(); !next.done; next = await parts.read()) yield next.value;
    } catch (error) {
      fail(error);
    }
  }

  async function read(
    request: ModelRequest,
    signal: AbortSignal,
    note: (arrival: Arrival) => void,
  ): Promise<WireReply> {
    const { tools } = request.prefix;
    const options: CallOptions = {
      prompt: promptOf(model, request),
      ...(tools.length > 0 && { tools: tools.map(functionTool), toolChoice: { type: "auto" } }),
      ...(reasoning && { reasoning }),
      maxOutputTokens,
      temperature,
      headers,
      abortSignal: signal,
      // Raw chunks are the only sign of life while a model thinks in private.
      includeRawChunks: true,
    };
    const reader = new PartReader(request.onDelta);
    for await (const part of partsOf(options, signal)) {
      signal.throwIfAborted();
      if (part.type === "error") fail(part.error);
      if (reasoning && drops(part, "reasoning"))
        throw new ModelError(
          "invalid_request",
          `${model.modelId} cannot take this thinking or effort. Leave them out.`,
        );
      if (temperature !== undefined && drops(part, "temperature"))
        throw new ModelError("invalid_request", `${model.modelId} cannot take this temperature. Leave it out.`);
      const arrival = reader.read(part);
      if (arrival === "done") break;
      note(arrival);
    }
    const reply = reader.finish();
    if (reply) return reply;
    throw new ModelError("network", `${model.provider} ended the stream before the reply was complete. Try again.`);
  }

  return (request) => watched(model, settings, request.signal, (signal, note) => read(request, signal, note));
}

function functionTool({ name, description, inputSchema }: ToolSpec): LanguageModelV4FunctionTool {
  return { type: "function", name, description, inputSchema: toolSchemaFor("ai-sdk", inputSchema), strict: false };
}

function drops(part: StreamPart, feature: string): boolean {
  return (
    part.type === "stream-start" &&
    part.warnings.some((warning) => warning.type === "unsupported" && warning.feature === feature)
  );
}

/** Ends `work` on abort or silence, even if the provider ignores its signal. That signal always fires in the end. */
async function watched<Result>(
  { provider }: LanguageModelObject,
  { idleTimeoutMs, progressTimeoutMs }: BridgeSettings,
  outer: AbortSignal,
  work: (signal: AbortSignal, note: (arrival: Arrival) => void) => Promise<Result>,
): Promise<Result> {
  outer.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const clock = (what: string, ms: number, option: string): NodeJS.Timeout => {
    const message = `${provider} stalled: ${what} arrived for ${formatDuration(ms)}. If the model is only slow, raise ${option}.`;
    return setTimeout(() => controller.abort(new ModelError("stalled", message)), Math.min(ms, MAX_TIMER_MS));
  };
  const silence = clock("nothing", idleTimeoutMs, "streamIdleTimeoutMs");
  const noProgress = clock("only keep-alives", progressTimeoutMs, "streamProgressTimeoutMs");
  const abort = (): void => controller.abort(outer.reason);
  outer.addEventListener("abort", abort);
  try {
    return await new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      work(signal, (arrival) => {
        silence.refresh();
        if (arrival !== "noise") noProgress.refresh();
      }).then(resolve, reject);
    });
  } finally {
    clearTimeout(silence);
    clearTimeout(noProgress);
    outer.removeEventListener("abort", abort);
    controller.abort();
  }
}
