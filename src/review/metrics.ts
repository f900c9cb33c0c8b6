import type { Spend } from "../core/spend.js";
import type { ExecutionMetrics } from "./result.js";

export function spendMetrics({ usage, costUsd }: Spend): Omit<ExecutionMetrics, "durationMs" | "toolCalls" | "model"> {
  return {
    inputTokens: usage.input_tokens,
    outputTokens: usage.output_tokens,
    cacheCreationTokens: usage.cache_creation_input_tokens,
    cacheReadTokens: usage.cache_read_input_tokens,
    totalEffectiveTokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.output_tokens,
    costUsd,
  };
}
